//! What a caller can ask of a reading.

/// How to read a page.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ReadOptions {
    /// How much of the page.
    pub mode: Mode,
    /// In what form.
    pub format: Format,
    /// Only the elements that match this CSS selector, whatever the mode.
    pub selector: Option<String>,
    /// Whether links keep their targets.
    pub links: bool,
    /// Whether images and other media are named.
    pub media: bool,
    /// Whether each image is named with its address, as inert text.
    pub image_urls: bool,
    /// Whether form fields show what they hold.
    pub fields: bool,
    /// Whether the content boundary applies. Without it, hidden text and invisible characters stay, and images are live.
    pub safe: bool,
}

impl Default for ReadOptions {
    fn default() -> Self {
        ReadOptions {
            mode: Mode::Article,
            format: Format::Markdown,
            selector: None,
            links: true,
            media: true,
            image_urls: false,
            fields: true,
            safe: true,
        }
    }
}

/// How much of a page is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mode {
    /// Its main content.
    #[default]
    Article,
    /// All of it.
    Full,
}

/// The form of a reading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Format {
    /// CommonMark with GFM tables, of what a person can see or open.
    #[default]
    Markdown,
    /// What is visible now, without markup.
    Text,
    /// The source, or the rendered tree, unreduced.
    RawHtml,
}

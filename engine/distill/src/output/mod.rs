//! The one buffer that a reading is written into, and the syntax of Markdown.
//!
//! Separators and markers wait until there is text to put after them, so empty elements leave no trace.

mod blocks;
mod emphasis;
mod escape;
mod inline;
mod tex;

pub use emphasis::Emphasis;
use emphasis::Marker;
use inline::Span;

use crate::reading::Frame;

/// Quotes and lists stop nesting at an indent this wide, or every line would grow with the depth.
const WIDEST_INDENT: usize = 32;

/// What separates the next text from the last, weakest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    #[default]
    None,
    /// The side of a box within a line: a space, unless punctuation clings to the box.
    Edge,
    Space,
    /// A line break within a paragraph.
    Break,
    /// A new line, as between the items of a list.
    Line,
    /// An empty line.
    Paragraph,
}

/// A construct that has one line for all that it holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OneLine {
    Heading,
    Cell,
    Note,
}

/// A quote, list item, heading or note that is open.
struct Container {
    /// The length of the indent outside it.
    outer_indent: usize,
    /// The gap that was due when it opened, for when it turns out to be empty.
    gap_before: Gap,
    outer_lead: usize,
}

/// Markdown or plain text, being written.
#[derive(Default)]
pub struct Output {
    text: String,
    frames: Vec<Frame>,
    is_markdown: bool,
    is_safe: bool,
    gap: Gap,
    containers: Vec<Container>,
    /// How many of the innermost containers have no text yet.
    empty_containers: usize,
    /// What starts each line.
    indent: String,
    /// What starts the next line: the indent, with the markers of the empty containers.
    lead: String,
    /// How much of the last line's indent is still open.
    shared_indent: usize,
    last_indent: usize,
    /// Where the text of the current line starts, if one is open.
    line: Option<usize>,
    /// Where the text of the current paragraph starts.
    paragraph: usize,
    one_line: Option<OneLine>,
    spans: Vec<Span>,
    markers: Vec<Marker>,
    scratch: String,
}

impl Output {
    pub fn new(is_markdown: bool, is_safe: bool, capacity: usize) -> Output {
        Output { text: String::with_capacity(capacity), is_markdown, is_safe, ..Output::default() }
    }

    pub fn finish(mut self) -> (String, Vec<Frame>) {
        self.end_line();
        (self.text, self.frames)
    }

    /// Grows with whatever is written.
    pub fn position(&self) -> usize {
        self.text.len()
    }

    pub fn is_one_line(&self) -> bool {
        self.one_line.is_some()
    }

    pub fn is_in_heading(&self) -> bool {
        self.one_line == Some(OneLine::Heading)
    }

    /// Whether the next text would be the first of its line.
    pub fn is_at_line_start(&self) -> bool {
        self.line.is_none() || self.gap > Gap::Space
    }

    /// Asks for at least this gap before the next text.
    #[inline]
    pub fn separate(&mut self, gap: Gap) {
        if self.empty_containers == 0 {
            self.gap = self.gap.max(if self.one_line.is_some() { gap.min(Gap::Space) } else { gap });
        }
    }

    /// A `<br>`. Two in a row end the paragraph.
    pub fn line_break(&mut self) {
        self.separate(match self.gap {
            _ if self.is_in_link() => Gap::Space,
            Gap::Break => Gap::Paragraph,
            _ => Gap::Break,
        });
    }

    /// Opens a container whose first line starts with `marker`, and its others with `indent`.
    fn open(&mut self, gap: Gap, marker: &str, indent: &str) {
        let container =
            Container { outer_indent: self.indent.len(), gap_before: self.gap, outer_lead: self.lead.len() };
        self.containers.push(container);
        if self.one_line.is_some() {
            self.separate(Gap::Space);
        } else {
            if self.empty_containers == 0 {
                self.gap = gap;
            }
            if self.indent.len() < WIDEST_INDENT {
                self.lead.push_str(marker);
                self.indent.push_str(indent);
            } else {
                // Without its marker, only an empty line sets it apart.
                self.separate(Gap::Paragraph);
            }
        }
        self.empty_containers += 1;
    }

    /// Closes the innermost quote or item.
    pub fn close(&mut self) {
        let Some(container) = self.containers.pop() else { return };
        self.indent.truncate(container.outer_indent);
        if self.empty_containers > 0 {
            self.empty_containers -= 1;
            self.lead.truncate(container.outer_lead);
            self.gap = container.gap_before;
        } else {
            self.lead.truncate(container.outer_indent);
            self.shared_indent = self.shared_indent.min(container.outer_indent);
        }
        self.separate(Gap::Paragraph);
    }

    /// Writes the gap and the markers that are due.
    #[inline]
    fn flush(&mut self) {
        if self.is_at_line_start() {
            self.start_line();
        } else if self.gap == Gap::Space || self.gap == Gap::Edge && !clings_to_next(self.current_line()) {
            self.text.push(' ');
        }
        self.gap = Gap::None;
        self.empty_containers = 0;
    }

    fn start_line(&mut self) {
        self.end_line();
        if self.one_line != Some(OneLine::Cell) {
            if !self.text.is_empty() {
                match self.gap {
                    Gap::Break if self.is_markdown => self.text.push_str("  \n"),
                    Gap::Break | Gap::Line => self.text.push('\n'),
                    _ => self.text.extend(["\n", self.indent[..self.shared_indent].trim_end(), "\n"]),
                }
            }
            self.text.push_str(&self.lead);
            self.lead.clone_from(&self.indent);
            (self.shared_indent, self.last_indent) = (self.indent.len(), self.indent.len());
        }
        if self.gap != Gap::Break {
            self.paragraph = self.text.len();
        }
        self.line = Some(self.text.len());
    }

    fn end_line(&mut self) {
        if let Some(start) = self.line.take() {
            self.suspend_spans();
            self.place_markers(start);
        }
    }
}

/// Whether `text` ends with punctuation that belongs to what follows it.
pub fn clings_to_next(text: &str) -> bool {
    text.ends_with(['(', '[', '“', '‘', '（', '「'])
}

/// Whether `text` starts with punctuation that belongs to what came before it. That of `.NET` does not.
pub fn clings_to_last(text: &str) -> bool {
    let rest = text.strip_prefix(['.', ',', ':', ';', '!', '?']);
    rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        || text.starts_with([')', ']', '”', '’', '）', '」', '，', '。', '、'])
        || text.starts_with("'s ")
}

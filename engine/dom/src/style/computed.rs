//! What the cascade has to say about one node.

/// How a node is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Computed {
    /// Whether a person can see it. For text, this is about its characters; for an element, about its own box.
    pub visibility: Visibility,
    /// Whether nothing at or under the node is visible or openable, so that a walk can skip it.
    pub is_blank: bool,
    /// The box that an element makes. For an openable one, the box it makes once it is open.
    pub display: Display,
    /// Whether line breaks and runs of spaces are kept. Inherited.
    pub white_space: WhiteSpace,
    /// The case that letters are shown in. Inherited.
    pub case: Case,
    /// What its own style does to it as the page stands, whether or not a person could open it.
    pub own: Own,
}

/// See [`Computed::own`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Own {
    /// What hides the node and all under it. Being folded away counts as [`Hidden::Display`].
    pub concealment: Option<Hidden>,
    /// `visibility`, where it is not inherited.
    pub is_visible: Option<bool>,
}

impl Own {
    /// Whether neither the node nor anything under it makes a box.
    pub fn is_undisplayed(self) -> bool {
        matches!(self.concealment, Some(Hidden::NotRendered | Hidden::Display | Hidden::Undecided))
    }
}

impl Computed {
    /// Whether a person can see it, now or once it is open.
    #[inline]
    pub fn is_shown(self) -> bool {
        !matches!(self.visibility, Visibility::Hidden(_))
    }
}

/// Whether a person can see a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    /// On screen now.
    #[default]
    Visible,
    /// Not now, but a person can open it or is about to see it.
    Openable,
    /// Not for people, and so not for agents.
    Hidden(Hidden),
}

/// Why a node is hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hidden {
    /// It never makes a box: a comment, a script, the fallback of a video, what a filter removes.
    NotRendered,
    /// `display: none`, `content-visibility: hidden` or the `hidden` attribute.
    Display,
    /// `visibility`.
    Visibility,
    /// `aria-hidden`.
    Aria,
    /// Its box is shrunk to nothing.
    Size,
    /// `opacity`, or a filter that does the same.
    Opacity,
    /// It is moved off the screen.
    OffScreen,
    /// `clip` or `clip-path`.
    Clip,
    /// Its letters are too small to see.
    FontSize,
    /// Its letters are transparent, or the colour of what lies behind them.
    Color,
    /// A limit ended the cascade before it got here.
    Undecided,
}

/// The kinds of box that matter to text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Display {
    /// Runs on with its neighbours; `contents` too.
    #[default]
    Inline,
    /// In the line, but a box apart: `inline-block`, `inline-flex`, a table cell, a flex or grid item.
    InlineBlock,
    /// On lines of its own.
    Block,
}

/// What becomes of white space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WhiteSpace {
    /// Collapsed.
    #[default]
    Collapse,
    /// Line breaks are kept.
    KeepLines,
    /// All of it is kept.
    Keep,
}

/// `text-transform`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Case {
    /// As it is written.
    #[default]
    Written,
    /// In capitals.
    Upper,
    /// In small letters.
    Lower,
    /// Each word begins with a capital.
    Title,
}

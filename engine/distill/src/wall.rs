//! Recognises pages that stand in front of the one that was asked for.

/// What keeps the reader from the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wall {
    /// A challenge or a refusal aimed at programs.
    Bot,
    /// A demand to sign in.
    Login,
}

//! Less than a whole reading: its outline, one section, the passages on a subject, or whether it says something.
//!
//! Each is made from the text alone, so it serves every kind of document, and is a reading that has pages like any other.

mod changes;
mod excerpts;
mod focus;
mod headings;
mod outline;
mod probe;
mod section;
mod terms;
mod topic;

pub use excerpts::{Excerpt, excerpts};
pub use focus::without_targets;
pub use probe::Pattern;
pub use section::Section;
pub use terms::{index_terms, query_terms};
pub use topic::Topic;

use super::{Reading, Syntax};
use crate::{markdown, safety};

impl Reading {
    /// The same text without Markdown's marks.
    pub fn without_markup(self) -> Reading {
        match self.syntax {
            Syntax::Markdown(_) => self.with_plain_text(markdown::plain(&self.text)),
            Syntax::Plain => self,
        }
    }

    /// This reading followed by the next parts of its document, without the title where they repeat it.
    pub fn followed_by(self, parts: &[Reading]) -> Reading {
        if parts.is_empty() {
            return self;
        }
        let title = self.text.split_inclusive('\n').next().filter(|line| line.starts_with("# ")).unwrap_or_default();
        let mut text = self.text.clone();
        for part in parts {
            text.extend(["\n\n", part.text.strip_prefix(title).unwrap_or(&part.text).trim_start_matches('\n')]);
        }
        self.with_text(text)
    }

    /// A reading of pieces of this one. What was inside code may be outside it now, so it is made safe again.
    fn with_text(&self, text: String) -> Reading {
        match self.syntax {
            Syntax::Markdown(_) => {
                let text = if self.is_safe { markdown::defang(text) } else { text };
                let frames = markdown::frames(&text);
                self.derived(text, Syntax::Markdown(frames))
            }
            Syntax::Plain => self.derived(text, Syntax::Plain),
        }
    }

    fn with_plain_text(&self, text: String) -> Reading {
        self.derived(if self.is_safe { safety::clean(&text) } else { text }, Syntax::Plain)
    }

    fn derived(&self, text: String, syntax: Syntax) -> Reading {
        Reading { total_tokens: crate::tokens::estimate(&text), text, syntax, ..*self }
    }
}

//! `section`, `focus`, `toc` and `must_contain`. Each takes what the one before has left.

use gleaner_actors::{Call, Code, Error};
use gleaner_distill::{Pattern, Reading, Section};

use super::about::About;

/// An index of headings and passages can take many times the memory of its text.
pub const LONGEST_TEXT: usize = 8 << 20;

#[derive(Clone)]
pub struct Narrowing {
    pub section: Option<String>,
    pub focus: Option<String>,
    pub is_outline: bool,
    pub probe: Option<Pattern>,
    /// Whether plain text was asked for. Headings are found in Markdown, so that is what was read.
    pub drops_markup: bool,
}

impl Narrowing {
    pub fn needs_headings(&self) -> bool {
        self.section.is_some() || self.focus.is_some() || self.is_outline
    }

    pub fn apply(&self, mut reading: Reading, about: &mut About, call: &Call) -> Result<Reading, Error> {
        if self.needs_headings() {
            if reading.text().len() > LONGEST_TEXT {
                let cause = format!("toc, section and focus take up to {} MiB of text", LONGEST_TEXT >> 20);
                return Err(Error::new(Code::TooLarge, cause, "use must_contain, selector or offset"));
            }
            about.field("source_tokens", reading.total_tokens());
        }
        if let Some(name) = &self.section {
            let Section { reading: section, namesakes } = reading.section(name).map_err(no_such_section)?;
            if namesakes > 0 {
                about.note(format!("{namesakes} later headings match too. For one of them, pass \"Outer > Inner\"."));
            }
            reading = section;
        }
        if let Some(query) = &self.focus {
            reading = reading.focus(query);
            if reading.text().is_empty() {
                about.note("No passage has the words of focus. Try other words, toc, or mode=full.");
            }
        }
        if self.is_outline {
            reading = reading.outline();
            about.note(match reading.text() {
                "" => "The text has no headings. Use focus, or read it without toc.",
                _ => "Sizes are in tokens. Pass a heading as section to read it.",
            });
        }
        if let Some(pattern) = &self.probe {
            let (is_match, answer) = reading.probe(pattern, &|| call.check().is_err()).ok_or_else(Error::deadline)?;
            about.field("matched", is_match);
            reading = answer;
        }
        Ok(if self.drops_markup { reading.without_markup() } else { reading })
    }
}

fn no_such_section(nearest: Vec<String>) -> Error {
    if nearest.is_empty() {
        return Error::bad_input("section matches nothing, as the text has no headings", "use focus, or mode=full");
    }
    let fix = "pass one of the nearest, which follow, or list them all with toc";
    Error::bad_input("section matches no heading", fix).with_detail(nearest.join("\n"))
}

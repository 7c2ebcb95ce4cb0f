//! TeX, which is written unescaped. It ignores spaces, so a space is what keeps Markdown in it from acting.

use super::inline::is_space;
use super::{Gap, OneLine, Output};

impl Output {
    /// A formula, in the line or on one of its own.
    pub fn formula(&mut self, tex: &str, is_display: bool) {
        let tex = self.cleaned(tex);
        let tex = tex.trim_matches(is_space);
        if tex.is_empty() {
            return;
        }
        let gap = if is_display { Gap::Paragraph } else { Gap::None };
        self.separate(gap);
        if self.is_markdown {
            let dollars = if is_display && !self.is_one_line() { "$$" } else { "$" };
            self.start_text();
            self.text.push_str(dollars);
            self.push_tex(tex);
            self.text.extend([if tex.ends_with('\\') { " " } else { "" }, dollars]);
        } else {
            self.text(tex);
        }
        self.separate(gap);
    }

    pub(super) fn push_tex(&mut self, tex: &str) {
        for character in tex.chars() {
            let previous = self.current_line().chars().next_back().unwrap_or(' ');
            match (previous, character) {
                (' ', _) if is_space(character) => {}
                _ if is_space(character) => self.text.push(' '),
                // It would open code, and so shift which later text is inside code.
                (_, '`') => self.text.push('‘'),
                ('\\', '|') if self.one_line == Some(OneLine::Cell) => self.text.push_str("Vert "),
                (_, '|') if self.one_line == Some(OneLine::Cell) => self.text.push_str("\\vert "),
                ('<', 'a'..='z' | 'A'..='Z' | '/' | '!' | '?') | ('!', '[') | (']', '(' | ':') => {
                    self.text.extend([' ', character]);
                }
                _ => self.text.push(character),
            }
        }
    }
}

/// Finds the formulas that wait in one piece of text for a script to typeset them.
#[derive(Default)]
pub(super) struct TexFinder {
    /// By delimiter: whether to stop looking, so that no text is searched twice in vain.
    has_failed: [bool; DELIMITERS.len()],
}

const DELIMITERS: [(&str, &str); 5] =
    [("$$", "$$"), ("\\(", "\\)"), ("\\[", "\\]"), ("\\begin{", "\\end{"), ("$", "$")];

impl TexFinder {
    /// The formula that `text` starts with, delimiters included.
    #[inline]
    pub fn formula_at<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        if !text.starts_with(['$', '\\']) {
            return None;
        }
        let kind =
            DELIMITERS.iter().position(|(open, _)| text.starts_with(open)).filter(|&kind| !self.has_failed[kind])?;
        let (open, close) = DELIMITERS[kind];
        let rest = &text[open.len()..];
        let found = if open == "\\begin{" { end_of_environment(rest) } else { rest.split_once(close) };
        let formula = found.filter(|(inner, after)| match open {
            "\\[" => has_tex_signs(inner),
            // Prices have dollars too.
            "$" => {
                has_tex_signs(inner) && inner.trim() == *inner && !after.starts_with(|next: char| next.is_ascii_digit())
            }
            _ => true,
        });
        self.has_failed[kind] = formula.is_none() && (open != "$" || found.is_none());
        formula.map(|(_, after)| &text[..text.len() - after.len()])
    }
}

fn end_of_environment(rest: &str) -> Option<(&str, &str)> {
    let (name, _) = rest.split_once('}')?;
    rest.split_once(&format!("\\end{{{name}}}"))
}

fn has_tex_signs(text: &str) -> bool {
    text.contains(['\\', '^', '_', '{', '='])
}

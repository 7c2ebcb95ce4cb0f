//! Whether a text says something.

use std::ops::Range;

use regex_automata::Input;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;

use crate::Reading;
use crate::markdown;
use crate::reading::Syntax;

const LONGEST_PATTERN: usize = 1000;
/// Matching costs at most this size times the length of the text.
const MOST_PROGRAM_BYTES: usize = 2 << 20;
/// The text is searched in windows of twice this length that overlap by half, so that a search can be stopped.
const LONGEST_MATCH: usize = 8 << 10;
const EXCERPTS: usize = 3;
const CONTEXT_BYTES: usize = 100;
const SHOWN_MATCH_BYTES: usize = 200;

/// Text, or a regular expression between slashes. Neither heeds case, and matching never backtracks.
#[derive(Clone, Debug)]
pub struct Pattern(Regex);

impl Pattern {
    /// The error says what is wrong with it.
    pub fn new(source: &str) -> Result<Pattern, String> {
        slashed(source).map_or_else(|| Pattern::text(source), |(body, flags)| Pattern::build(body, true, flags))
    }

    /// Text, even if it stands between slashes.
    pub fn text(text: &str) -> Result<Pattern, String> {
        check_length(text)?;
        Pattern::compile(&text.split_whitespace().map(regex_syntax::escape).collect::<Vec<_>>().join(r"\s+"), true, "")
    }

    /// A regular expression, which heeds case unless it is written as `/…/i`.
    pub fn regex(source: &str) -> Result<Pattern, String> {
        let (body, flags) = slashed(source).unwrap_or((source, ""));
        Pattern::build(body, flags.contains('i'), flags)
    }

    /// Whether it matches somewhere in a short text.
    pub fn is_in(&self, text: &str) -> bool {
        self.0.is_match(text)
    }

    fn build(expression: &str, ignores_case: bool, flags: &str) -> Result<Pattern, String> {
        check_length(expression)?;
        Pattern::compile(expression, ignores_case, flags)
    }

    fn compile(expression: &str, ignores_case: bool, flags: &str) -> Result<Pattern, String> {
        let syntax = syntax::Config::new().case_insensitive(ignores_case).multi_line(true).crlf(true);
        let built = Regex::builder()
            .syntax(syntax.dot_matches_new_line(flags.contains('s')))
            .configure(Regex::config().nfa_size_limit(Some(MOST_PROGRAM_BYTES)))
            .build(expression);
        built.map(Pattern).map_err(|error| match error.syntax_error() {
            Some(regex_syntax::Error::Parse(error)) => error.kind().to_string(),
            Some(regex_syntax::Error::Translate(error)) => error.kind().to_string(),
            _ => "its repetitions make it too large".to_owned(),
        })
    }
}

fn check_length(source: &str) -> Result<(), String> {
    if source.len() > LONGEST_PATTERN { Err(format!("it is longer than {LONGEST_PATTERN} bytes")) } else { Ok(()) }
}

/// The expression and the flags of `/…/flags`.
fn slashed(source: &str) -> Option<(&str, &str)> {
    let (body, flags) = source.trim().strip_prefix('/')?.rsplit_once('/')?;
    (!body.is_empty() && flags.chars().all(|flag| "gimsu".contains(flag))).then_some((body, flags))
}

impl Reading {
    /// Whether the text, less its markup, matches; and `MATCH` with excerpts, or `NO-MATCH`. `None` if it was stopped.
    pub fn probe(&self, pattern: &Pattern, should_stop: &dyn Fn() -> bool) -> Option<(bool, Reading)> {
        let plain = matches!(self.syntax, Syntax::Markdown(_)).then(|| markdown::plain(&self.text));
        let (text, mut excerpts, mut start) = (plain.as_deref().unwrap_or(&self.text), Vec::new(), 0);
        while excerpts.len() < EXCERPTS && start < text.len() {
            if should_stop() {
                return None;
            }
            let end = text.ceil_char_boundary(start + 2 * LONGEST_MATCH);
            start = match pattern.0.find(Input::new(text).span(start..end)) {
                Some(found) => {
                    let (excerpt, end) = excerpt(text, found.range());
                    excerpts.push(excerpt);
                    end.max(found.end()).max(text.ceil_char_boundary(start + 1))
                }
                None if end == text.len() => end,
                None => text.ceil_char_boundary(start + LONGEST_MATCH),
            };
        }
        let answer =
            if excerpts.is_empty() { "NO-MATCH".to_owned() } else { format!("MATCH\n- {}", excerpts.join("\n- ")) };
        Some((!excerpts.is_empty(), self.with_plain_text(answer)))
    }
}

/// The match within its line, and where that excerpt ends.
fn excerpt(text: &str, found: Range<usize>) -> (String, usize) {
    let shown_end = text.floor_char_boundary(found.end.min(found.start + SHOWN_MATCH_BYTES));
    let before = &text[text.ceil_char_boundary(found.start.saturating_sub(CONTEXT_BYTES))..found.start];
    let after = &text[shown_end..text.floor_char_boundary(shown_end + CONTEXT_BYTES)];
    let start = found.start - before.len() + before.rfind('\n').map_or(0, |newline| newline + 1);
    let end = shown_end + after.find('\n').unwrap_or(after.len());
    let opening = if start == 0 || text[..start].ends_with('\n') { "" } else { "…" };
    let closing = if end == text.len() || text[end..].starts_with('\n') { "" } else { "…" };
    ([opening, &text[start..end].split_whitespace().collect::<Vec<_>>().join(" "), closing].concat(), end)
}

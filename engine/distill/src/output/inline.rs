//! Text, links, code and labels within a line.

use std::borrow::Cow;

use super::{Emphasis, Gap, OneLine, Output, clings_to_last};
use crate::safety::strip_invisible;

/// A link or an emphasis that is open.
pub(super) struct Span {
    kind: SpanKind,
    state: State,
}

enum SpanKind {
    Emphasis(Emphasis),
    Link(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// It starts with the next text.
    Due,
    Started,
    /// A link whose line has ended. Its target is written once, however many blocks it holds.
    Spent,
}

impl Output {
    /// Page text, whose white space collapses.
    pub fn text(&mut self, text: &str) {
        let text = self.cleaned(text);
        let words = text.trim_start_matches(is_space);
        if words.len() < text.len() {
            self.separate(Gap::Space);
        }
        let trimmed = words.trim_end_matches(is_space);
        if !trimmed.is_empty() {
            if self.gap == Gap::Edge && clings_to_last(words) {
                self.gap = Gap::None;
            }
            self.start_text();
            self.push_escaped(trimmed);
            if trimmed.len() < words.len() {
                self.separate(Gap::Space);
            }
        }
    }

    /// Inline code.
    pub fn code(&mut self, code: &str) {
        let is_in_cell = self.one_line == Some(OneLine::Cell);
        let cleaned = self.cleaned(code);
        // Parsers disagree on whether `\\|` ends a cell, and with it the code.
        if !self.is_markdown || is_in_cell && cleaned.contains("\\|") {
            return self.text(code);
        }
        if cleaned.starts_with(is_space) {
            self.separate(Gap::Space);
        }
        let code = cleaned.trim_matches(is_space);
        if code.is_empty() {
            return;
        }
        self.start_text();
        // A paragraph that starts with `[…]:` is a definition, even if the colon is in code.
        if code.contains("]:") && self.text.as_bytes().get(self.paragraph) == Some(&b'[') {
            return self.text(cleaned.trim_start_matches(is_space));
        }
        if self.text.ends_with('`') {
            self.text.push(' ');
        }
        let ticks = longest_backtick_run(code) + 1;
        let padding = if code.starts_with('`') || code.ends_with('`') { " " } else { "" };
        self.text.extend((0..ticks).map(|_| "`").chain([padding]));
        for character in code.chars() {
            match character {
                '|' if is_in_cell => self.text.push_str("\\|"),
                _ if !is_space(character) => self.text.push(character),
                _ if !self.text.ends_with(' ') => self.text.push(' '),
                _ => {}
            }
        }
        self.text.extend([padding].into_iter().chain((0..ticks).map(|_| "`")));
        if cleaned.ends_with(is_space) {
            self.separate(Gap::Space);
        }
    }

    /// Something that is not text, such as `[image: a ferry]`.
    pub fn label(&mut self, kind: &str, description: &str) {
        self.bracketed(kind);
        let description = self.cleaned(description);
        let description = description.trim_matches(is_space);
        if !description.is_empty() {
            self.text.push_str(": ");
            self.push_escaped(&description.replace('[', "(").replace(']', ")"));
        }
        self.text.push(']');
    }

    /// An image that a viewer will load. Only for output that is not safe.
    pub fn live_image(&mut self, description: &str, target: &str) {
        self.start_text();
        self.text.push_str("![");
        self.push_escaped(&description.trim().replace(['[', ']'], ""));
        self.text.extend(["](", target, ")"]);
    }

    /// A reference to a footnote.
    pub fn note_reference(&mut self, label: &str) {
        self.bracketed("^");
        self.text.extend([label, "]"]);
    }

    /// `target` must be fit to stand in parentheses.
    pub fn open_link(&mut self, target: String) {
        self.spans.push(Span { kind: SpanKind::Link(target), state: State::Due });
    }

    /// False if the emphasis is in force already, and so must not be closed.
    pub fn open_emphasis(&mut self, emphasis: Emphasis) -> bool {
        let is_new = self.is_markdown
            && (self.one_line != Some(OneLine::Heading) || emphasis != Emphasis::Strong)
            && !self.spans.iter().any(|span| matches!(span.kind, SpanKind::Emphasis(open) if open == emphasis));
        if is_new {
            self.spans.push(Span { kind: SpanKind::Emphasis(emphasis), state: State::Due });
        }
        is_new
    }

    /// Closes the innermost link or emphasis.
    pub fn close_span(&mut self) {
        if let Some(mut span) = self.spans.pop() {
            self.end_span(&mut span);
        }
    }

    /// Whether the innermost link has no text yet.
    pub fn is_span_empty(&self) -> bool {
        self.spans.last().is_some_and(|span| span.state == State::Due)
    }

    pub(super) fn is_in_link(&self) -> bool {
        self.spans.iter().any(|span| matches!(span.kind, SpanKind::Link(_)) && span.state == State::Started)
    }

    /// Ends every span with its line. Emphasis starts again on the next.
    pub(super) fn suspend_spans(&mut self) {
        let mut spans = std::mem::take(&mut self.spans);
        spans.iter_mut().rev().for_each(|span| self.end_span(span));
        self.spans = spans;
    }

    fn end_span(&mut self, span: &mut Span) {
        match &span.kind {
            _ if span.state != State::Started => {}
            SpanKind::Emphasis(emphasis) => {
                self.mark_end(*emphasis);
                span.state = State::Due;
            }
            SpanKind::Link(target) => {
                self.text.extend(["](", target, ")"]);
                span.state = State::Spent;
            }
        }
    }

    #[inline]
    pub(super) fn start_text(&mut self) {
        self.flush();
        for index in 0..self.spans.len() {
            if self.spans[index].state == State::Due {
                self.spans[index].state = State::Started;
                match self.spans[index].kind {
                    SpanKind::Emphasis(emphasis) => self.mark_start(emphasis),
                    SpanKind::Link(_) => self.push_bracket(),
                }
            }
        }
    }

    fn bracketed(&mut self, start: &str) {
        self.start_text();
        self.push_bracket();
        self.text.push_str(start);
    }

    /// An opening bracket that a `!` before it cannot turn into an image.
    fn push_bracket(&mut self) {
        if self.is_markdown && self.current_line().ends_with('!') {
            self.escape_at(self.text.len() - 1);
        }
        self.text.push('[');
    }

    pub(super) fn cleaned<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.is_safe { strip_invisible(text) } else { Cow::Borrowed(text) }
    }
}

/// What collapses. The ideographic space does not, being part of how its scripts are set.
#[inline]
pub(super) fn is_space(character: char) -> bool {
    character.is_whitespace() && character != '\u{3000}'
}

pub(super) fn longest_backtick_run(text: &str) -> usize {
    let (mut longest, mut run, mut end) = (0, 0, 0);
    for at in memchr::memchr_iter(b'`', text.as_bytes()) {
        run = if at == end { run + 1 } else { 1 };
        (longest, end) = (longest.max(run), at + 1);
    }
    longest
}

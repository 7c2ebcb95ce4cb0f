//! Formatted text, in the pieces that `formatToParts` gives.

/// A piece of formatted text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// ECMA-402's name for what it is, such as `integer` or `month`.
    pub kind: &'static str,
    /// The text itself.
    pub text: String,
}

/// A piece of a range, and which end it is from: `startRange`, `endRange` or `shared`.
pub type RangePart = (Part, &'static str);

pub const LITERAL: &str = "literal";

/// The text of all the parts.
pub fn joined(parts: &[Part]) -> String {
    parts.iter().map(|part| part.text.as_str()).collect()
}

/// Adds text, to the last part if both are literal.
pub fn push(parts: &mut Vec<Part>, kind: &'static str, text: &str) {
    match parts.last_mut() {
        _ if text.is_empty() => {}
        Some(last) if kind == LITERAL && last.kind == LITERAL => last.text.push_str(text),
        _ => parts.push(Part { kind, text: text.to_owned() }),
    }
}

/// Adds text as a part of this kind, but for the spaces and direction marks around it.
pub fn push_trimmed(parts: &mut Vec<Part>, kind: &'static str, text: &str) {
    let is_blank = |character: char| character.is_whitespace() || "\u{61c}\u{200e}\u{200f}".contains(character);
    let rest = text.trim_start_matches(is_blank);
    let core = rest.trim_end_matches(is_blank);
    push(parts, LITERAL, &text[..text.len() - rest.len()]);
    push(parts, kind, core);
    push(parts, LITERAL, &rest[core.len()..]);
}

/// Puts `values` in the places of `{0}`, `{1}` and so on. The pattern's own text becomes parts of `kind`.
pub fn fill(pattern: &str, kind: &'static str, values: &[&[Part]]) -> Vec<Part> {
    let (mut parts, mut rest) = (Vec::new(), pattern);
    while let Some((before, after)) = rest.split_once('{')
        && let Some((index, after)) = after.split_once('}')
    {
        push_trimmed(&mut parts, kind, before);
        let value = index.parse().ok().and_then(|index: usize| values.get(index).copied());
        value.unwrap_or_default().iter().for_each(|part| push(&mut parts, part.kind, &part.text));
        rest = after;
    }
    push_trimmed(&mut parts, kind, rest);
    parts
}

/// Two ends with `separator` between them. Their first `head` and last `tail` parts are the same, and are written once.
pub fn range(start: &[Part], end: &[Part], (head, tail): (usize, usize), separator: &str) -> Vec<RangePart> {
    let separator = [Part { kind: LITERAL, text: separator.to_owned() }];
    let spans = [
        (&start[..head], "shared"),
        (&start[head..start.len() - tail], "startRange"),
        (&separator[..], "shared"),
        (&end[head..end.len() - tail], "endRange"),
        (&end[end.len() - tail..], "shared"),
    ];
    spans.into_iter().flat_map(|(parts, source)| parts.iter().map(move |part| (part.clone(), source))).collect()
}

/// A range whose ends read the same.
pub fn shared(parts: Vec<Part>) -> Vec<RangePart> {
    parts.into_iter().map(|part| (part, "shared")).collect()
}

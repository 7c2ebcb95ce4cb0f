//! Markup in plain text that a Markdown viewer would load or run. Only that is escaped; the rest stays as it is.

use std::borrow::Cow;

use memchr::{memchr3_iter, memmem};

/// Elements that are active even with no attribute.
const ACTIVE_TAGS: [&str; 5] = ["iframe", "img", "script", "style", "svg"];

/// How the names of attributes that load or run something start.
const ACTIVE_ATTRIBUTES: [&str; 12] = [
    "action",
    "background",
    "code",
    "data",
    "formaction",
    "href",
    "http-equiv",
    "on",
    "poster",
    "src",
    "style",
    "xlink",
];

/// Puts a backslash before each image, active tag and script link.
pub fn defang_text(text: &str) -> Cow<'_, str> {
    rewrite(text, |before, mark, out| {
        // After an odd number of backslashes the mark is text already.
        if before.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0 {
            out.push('\\');
        }
        out.push(mark);
    })
}

/// As [`defang_text`], but with JSON's own escapes, so that every value stays the same.
pub fn defang_json(json: &str) -> Cow<'_, str> {
    rewrite(json, |_, mark, out| out.push_str(&format!("\\u{:04x}", u32::from(mark))))
}

fn rewrite(text: &str, escape: impl Fn(&str, char, &mut String)) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    // An image needs a target, beside it or in a definition; `vec![1]` has none.
    let has_definitions = memmem::find(bytes, b"]:").is_some();
    let last_target = memmem::rfind(bytes, b"](").unwrap_or(0);
    let (mut out, mut copied) = (String::new(), 0);
    for at in memchr3_iter(b'<', b'[', b']', bytes) {
        let rest = &text[at + 1..];
        let at = match bytes[at] {
            b'<' if is_active_tag(rest) => at,
            b'[' if text[..at].ends_with('!') && (has_definitions || at < last_target) => at,
            b']' if rest.strip_prefix(['(', ':']).is_some_and(may_be_script) => at + 1,
            _ => continue,
        };
        out.push_str(&text[copied..at]);
        escape(&text[..at], char::from(bytes[at]), &mut out);
        copied = at + 1;
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(out + &text[copied..]) }
}

/// Whether what follows a `<` is a script address, or a tag that is active or has an attribute that could be.
fn is_active_tag(rest: &str) -> bool {
    let (name, after) =
        rest.split_at(rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'-').count());
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return false;
    }
    if after.starts_with(':') {
        return may_be_script(rest);
    }
    if !after.is_empty() && !after.starts_with(|next: char| next.is_ascii_whitespace() || matches!(next, '/' | '>')) {
        return false;
    }
    ACTIVE_TAGS.iter().any(|tag| name.eq_ignore_ascii_case(tag)) || has_active_attribute(after)
}

/// Reads up to the end of the tag. It never passes a `<`, so no text is read twice.
fn has_active_attribute(tag: &str) -> bool {
    let (mut quote, mut name_start, mut previous) = (None, 0, b' ');
    for (at, byte) in tag.bytes().enumerate() {
        match (quote, byte) {
            (Some(_), b'<') => return true,
            (Some(open), _) if byte == open => quote = None,
            (Some(_), _) => {}
            (None, b'<' | b'>') => return byte == b'<' && tag[..at].contains('='),
            (None, b'"' | b'\'') if previous == b'=' => quote = Some(byte),
            (None, b'=') if previous != b'=' => {
                let name = &tag.as_bytes()[name_start..at];
                let starts_with = |start: &&str| {
                    name.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start.as_bytes()))
                };
                if ACTIVE_ATTRIBUTES.iter().any(starts_with) {
                    return true;
                }
            }
            (None, _)
                if byte.is_ascii_alphabetic()
                    && at > 0
                    && matches!(tag.as_bytes()[at - 1], 0..=b' ' | b'/' | b'"' | b'\'') =>
            {
                name_start = at
            }
            _ => {}
        }
        if !byte.is_ascii_whitespace() {
            previous = byte;
        }
    }
    false
}

/// Whether a link's destination is, or could be decoded to, an address that runs or embeds something.
fn may_be_script(destination: &str) -> bool {
    let destination =
        destination.trim_start_matches(|next: char| next.is_ascii_whitespace() || matches!(next, '<' | '>'));
    let (scheme, after) = destination.split_at(destination.bytes().take_while(u8::is_ascii_alphabetic).count());
    let schemes = ["javascript", "vbscript", "data"];
    match after.bytes().next() {
        Some(b':') => schemes.iter().any(|own| scheme.eq_ignore_ascii_case(own)),
        Some(b'&') => true,
        Some(b'\\') => after.starts_with("\\:"),
        _ => false,
    }
}

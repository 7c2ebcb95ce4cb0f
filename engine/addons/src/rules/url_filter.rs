//! The syntax of `urlFilter`: `*` is anything, `^` a separator or the end, `|` an end of the address, and `||` the start
//! of a name in its host.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    Anywhere,
    Address,
    Name,
}

/// Where it may start, its body, and whether that must reach the end.
fn parts(filter: &str) -> (Start, &str, bool) {
    let (start, body) = match (filter.strip_prefix("||"), filter.strip_prefix('|')) {
        (Some(body), _) => (Start::Name, body),
        (_, Some(body)) => (Start::Address, body),
        _ => (Start::Anywhere, filter),
    };
    body.strip_suffix('|').map_or((start, body, false), |body| (start, body, true))
}

/// `host` is where that lies in `url`. Each piece is taken at its first place, which leaves the most for the rest.
pub fn matches(filter: &str, url: &[u8], host: Range<usize>) -> bool {
    let (start, body, reaches_end) = parts(filter);
    let (mut pieces, mut from, mut start) = (body.split('*').peekable(), 0, start);
    while let Some(piece) = pieces.next() {
        let may_start = |&at: &usize| match start {
            Start::Anywhere => true,
            Start::Address => at == 0,
            Start::Name => at == host.start || (host.contains(&at) && url[at - 1] == b'.'),
        };
        let last = match start {
            Start::Anywhere => url.len(),
            _ => host.end,
        };
        let mut ends = (from..=last).filter(may_start).filter_map(|at| end_of(piece.as_bytes(), url, at));
        let must_end = reaches_end && pieces.peek().is_none();
        let Some(end) = ends.find(|&end| !must_end || end == url.len()) else { return false };
        (from, start) = (end, Start::Anywhere);
    }
    true
}

/// Where the piece ends, if it stands at `at`.
fn end_of(piece: &[u8], url: &[u8], at: usize) -> Option<usize> {
    piece.iter().try_fold(at, |at, &own| match url.get(at) {
        None => (own == b'^').then_some(at),
        Some(&other) if own == b'^' => (!other.is_ascii_alphanumeric() && !b"_-.%".contains(&other)).then_some(at + 1),
        Some(&other) => (own == other).then_some(at + 1),
    })
}

/// The runs of letters and digits in an address.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

/// Those of its words that an address must have whole.
pub fn whole_words(filter: &str) -> impl Iterator<Item = &str> {
    let (start, body, reaches_end) = parts(filter);
    words(body).filter(move |word| {
        let at = word.as_ptr().addr() - body.as_ptr().addr();
        let (before, after) = (body[..at].bytes().next_back(), body.as_bytes().get(at + word.len()));
        before.map_or(start != Start::Anywhere, |it| it != b'*') && after.map_or(reaches_end, |&it| it != b'*')
    })
}

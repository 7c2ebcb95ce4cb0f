//! Keeps credentials out of replies and logs.

use std::ops::Range;

use gleaner_actors::Error;
use memchr::memmem;
use serde_json::Value;
use url::Url;

use crate::reply::Reply;
use crate::settings::SecretEnv;

const MASK: &str = "***";

/// Values that must not be shown, in the spellings in which a site might repeat them.
#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// Secrets as [`Secrets::spellings`] gave them.
    pub fn from_spellings(spellings: Vec<String>) -> Secrets {
        Secrets(spellings)
    }

    /// Every spelling of every value.
    pub fn spellings(&self) -> &[String] {
        &self.0
    }

    /// Adds the variables that belong to `url`'s origin. The site may remember one from another day or session.
    pub fn add_listed(&mut self, listed: &[SecretEnv], url: &Url) {
        listed.iter().filter(|entry| entry.belongs_to(url)).filter_map(SecretEnv::value).for_each(|it| self.add(&it));
    }

    /// Adds a value.
    pub fn add(&mut self, secret: &str) {
        let in_query: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        let in_html = secret.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let quoted = |double, single| in_html.replace('"', double).replace('\'', single);
        let in_attributes = [
            quoted("&quot;", "'"),
            quoted("&quot;", "&#x27;"),
            quoted("&quot;", "&#39;"),
            quoted("&quot;", "&#039;"),
            quoted("&#34;", "&#39;"),
        ];
        let in_script = in_query.replace('+', "%20");
        let in_component = ["!", "'", "(", ")", "~"]
            .iter()
            .fold(in_script.clone(), |text, mark| text.replace(&format!("%{:02X}", mark.as_bytes()[0]), mark));
        for spelling in [secret.to_owned(), in_script, in_component, in_query, in_html].into_iter().chain(in_attributes)
        {
            let spelling = spelling.replace('\\', "");
            if !spelling.is_empty() && !self.0.contains(&spelling) {
                self.0.push(spelling);
            }
        }
    }

    /// Where they stand in `text`, in order and apart, whatever backslashes Markdown or JSON has put into them.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let bare = text.replace('\\', "");
        let places = |secret| memmem::find_iter(bare.as_bytes(), secret).map(|at| at..at + String::len(secret));
        let mut found: Vec<Range<usize>> = self.0.iter().flat_map(places).collect();
        found.sort_by_key(|range| range.start);
        found.dedup_by(|next, kept| {
            let overlaps = next.start < kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        let mut backslashes = memchr::memchr_iter(b'\\', text.as_bytes()).peekable();
        let mut skipped = 0;
        let mut in_text = |position: usize| {
            while backslashes.next_if(|&backslash| backslash <= position + skipped).is_some() {
                skipped += 1;
            }
            position + skipped
        };
        found.into_iter().map(|range| in_text(range.start)..in_text(range.end - 1) + 1).collect()
    }

    /// `text` without them.
    pub fn mask(&self, text: &str) -> String {
        let mut result = String::with_capacity(text.len());
        let mut copied = 0;
        for range in self.find(text) {
            result.extend([&text[copied..range.start], MASK]);
            copied = range.end;
        }
        result + &text[copied..]
    }

    /// `text` without them, and then cut short, so that the cut divides none.
    pub fn excerpt(&self, text: &str, most_chars: usize) -> String {
        let mut text = self.mask(text);
        if let Some((end, _)) = text.char_indices().nth(most_chars) {
            text.replace_range(end.., "…");
        }
        text
    }

    /// `text` without them, if it has any.
    pub fn masked(&self, text: &str) -> Option<String> {
        let may_hold = text.contains('\\') || self.0.iter().any(|secret| text.contains(secret));
        may_hold.then(|| self.mask(text)).filter(|masked| masked != text)
    }

    /// Takes them out of all that a site can have written in `reply`.
    pub fn mask_reply(&self, reply: &mut Reply) {
        if self.0.is_empty() {
            return;
        }
        reply.content = self.mask(&reply.content);
        let mut values: Vec<_> = reply.details.values_mut().collect();
        while let Some(value) = values.pop() {
            match value {
                Value::String(text) => *text = self.mask(text),
                Value::Array(items) => values.extend(items),
                Value::Object(members) => values.extend(members.values_mut()),
                _ => {}
            }
        }
    }

    /// `error` without them. Only its detail can have come from a site.
    pub fn mask_error(&self, error: Error) -> Error {
        match error.detail().map(|detail| self.mask(detail)) {
            Some(detail) => error.with_detail(detail),
            None => error,
        }
    }
}

/// `text` without the user names, passwords and credential-like query values of the addresses in it.
pub fn mask_addresses(text: &str) -> String {
    let is_edge = |character: char| character.is_whitespace() || matches!(character, '"' | '\\');
    let mask_word = |piece: &str| {
        let word = piece.trim_end_matches(is_edge);
        let before_scheme = word.split_once("://")?.0.trim_end_matches(|it: char| it.is_ascii_alphanumeric());
        let address = &word[before_scheme.len()..];
        // One that is not valid is shown when it is refused, and may hold a password all the same.
        let shown = Url::parse(address).map(|url| gleaner_policy::mask::masked(&url));
        let shown = shown.ok().or_else(|| Some(format!("{MASK}@{}", address.rsplit_once('@')?.1)))?;
        Some([before_scheme, &shown, &piece[word.len()..]].concat())
    };
    text.split_inclusive(is_edge).map(|piece| mask_word(piece).unwrap_or_else(|| piece.to_owned())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_found_however_it_is_escaped() {
        let mut secrets = Secrets::default();
        secrets.add("ré_d/4&2");
        let text = r"a\_b ré_d/4&2, ré\_d\/4\&2, r%C3%A9_d%2F4%262, ré_d/4&amp;2\.";
        assert_eq!(secrets.mask(text), r"a\_b ***, ***, ***, ***\.");
    }

    #[test]
    fn addresses_lose_their_credentials() {
        let line = r#"url=https://ann:pw@a.test/?n=2&key=k1 {"to":"http://b.test/?sig=3"} socks5://ann:pw@:9"#;
        assert_eq!(mask_addresses(line), r#"url=https://a.test/?n=2&key=*** {"to":"http://b.test/?sig=***"} ***@:9"#);
    }

    #[test]
    fn no_text_keeps_a_secret() {
        const PIECES: [&str; 12] = ["a", "é", "\\", "aé", "://", "@", "?", "&", "key", "=", " ", "#"];
        let mut random = fastrand::Rng::with_seed(7);
        let mut secrets = Secrets::default();
        secrets.add("aéa");
        secrets.add("é@");
        for _ in 0..2000 {
            let text: String = (0..random.usize(..16)).map(|_| random.choice(PIECES).unwrap()).collect();
            let shown = secrets.mask(&mask_addresses(&text)).replace('\\', "");
            assert!(!shown.contains("aéa") && !shown.contains("é@"), "{text:?} became {shown:?}");
        }
    }
}

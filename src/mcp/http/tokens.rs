//! The file of `--auth-tokens`, and whose token a request shows.

use std::collections::HashMap;
use std::path::Path;

use gleaner_actors::{Error, Tenant};
use gleaner_dom::charset;
use hyper::HeaderMap;
use hyper::header::AUTHORIZATION;

const MOST_NAME_BYTES: usize = 64;

/// Only hashes are kept. They are all of one length, and their `==` takes constant time.
pub struct Tokens(Vec<(blake3::Hash, Tenant)>);

impl Tokens {
    pub fn load(path: &Path) -> Result<Tokens, Error> {
        let place = path.display();
        let unreadable = |error: std::io::Error| {
            Error::bad_input(format!("cannot read {place}: {}", error.kind()), "check the path of --auth-tokens")
        };
        let bytes = std::fs::read(path).map_err(unreadable)?;
        // The line itself is not quoted, as it may hold a token.
        let wrong = |why| Error::bad_input(format!("{place}{why}"), "write a name:token on each line");
        Tokens::parse(&charset::decode_text(&bytes, None).0).map_err(wrong)
    }

    fn parse(text: &str) -> Result<Tokens, String> {
        let (text, mut tokens, mut spellings) = (text.replace("\r\n", "\n"), HashMap::new(), HashMap::new());
        let lines = (1_u64..).zip(text.split(['\n', '\r']).map(str::trim));
        for (number, line) in lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
            let wrong = |why: &str| format!(", line {number}: {why}");
            let (name, token) = line.split_once(':').ok_or_else(|| wrong("there is no colon"))?;
            let (name, token) = (name.trim_end(), token.trim_start());
            if !is_name(name) {
                return Err(wrong("a name is up to 64 ASCII letters, digits and - _ . @, and starts with no dot"));
            } else if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
                return Err(wrong("a token is visible ASCII, with no spaces"));
            } else if *spellings.entry(name.to_ascii_lowercase()).or_insert(name) != name {
                // They would share a folder on some systems.
                return Err(wrong("the name differs from an earlier one only in letter case"));
            } else if *tokens.entry(token).or_insert(name) != name {
                return Err(wrong("another tenant has this token"));
            }
        }
        if tokens.is_empty() {
            return Err(" has no token".into());
        }
        Ok(Tokens(tokens.iter().map(|(token, name)| (blake3::hash(token.as_bytes()), Tenant::new(name))).collect()))
    }

    /// Each of them once, though one may have several tokens.
    pub fn tenants(&self) -> Vec<Tenant> {
        let mut tenants = Vec::from_iter(self.0.iter().map(|(_, tenant)| tenant.clone()));
        tenants.sort_by(|left, right| left.name().cmp(right.name()));
        tenants.dedup();
        tenants
    }

    /// It compares with every token, so its time says nothing of any.
    pub fn tenant(&self, headers: &HeaderMap) -> Option<Tenant> {
        let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
        let shown = scheme.eq_ignore_ascii_case("bearer").then(|| blake3::hash(token.trim().as_bytes()))?;
        self.0.iter().fold(None, |found, (hash, tenant)| if *hash == shown { Some(tenant) } else { found }).cloned()
    }
}

fn is_name(name: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.@".contains(&byte);
    (1..=MOST_NAME_BYTES).contains(&name.len()) && name.bytes().all(is_plain) && !name.starts_with('.')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tenant(tokens: &Tokens, authorization: &str) -> Option<Tenant> {
        tokens.tenant(&HeaderMap::from_iter([(AUTHORIZATION, authorization.parse().unwrap())]))
    }

    #[test]
    fn a_token_opens_its_own_tenant_and_nothing_near_it_opens_any() {
        let mut random = fastrand::Rng::with_seed(11);
        for _ in 0..100 {
            let word = |_| String::from_iter((0..random.usize(8..40)).map(|_| random.char('!'..='~')));
            let words = Vec::from_iter((0..4).map(word));
            let end = ["\n", "\r\n", "\r", "\n\n# note\n"][random.usize(..4)];
            let text = String::from_iter(words.iter().zip(0..).map(|(word, at)| format!(" t{} : {word}{end}", at / 2)));
            let tokens = Tokens::parse(&text).unwrap();
            assert_eq!(tokens.tenants().len(), 2);
            for (word, at) in words.iter().zip(0..) {
                assert_eq!(tenant(&tokens, &format!("bearer {word}")), Some(Tenant::new(&format!("t{}", at / 2))));
                for near in [format!("Bearer {word}x"), format!("Bearer {}", &word[1..]), format!("Basic {word}")] {
                    assert_eq!(tenant(&tokens, &near), None);
                }
            }
        }
    }

    #[test]
    fn a_bad_line_is_named_and_not_quoted() {
        for bad in ["hush", "b:", ":hush", "../b:hush", "b:hush hush", "b:hüsh", "A:hush", "b:first"] {
            let why = Tokens::parse(&format!("a:first\r\n\r\n{bad}\r\n")).err().unwrap();
            assert!(why.starts_with(", line 3: ") && !why.contains("hush"), "{why}");
        }
        assert!(Tokens::parse("# none\n").is_err());
    }
}

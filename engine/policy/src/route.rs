//! The patterns by which an agent picks requests to answer itself. They are Playwright's.

use regex_automata::meta::Regex;
use url::{Position, Url};

const LONGEST_PATTERN: usize = 2000;

/// A pattern for whole addresses: `*` stops at a slash, `**` does not, and `{a,b}` is either. `?` is itself.
#[derive(Clone, Debug)]
pub struct UrlPattern {
    source: String,
    regex: Regex,
}

impl UrlPattern {
    /// The error says what is wrong with it. One that starts with a slash matches on any origin.
    pub fn new(source: &str) -> Result<UrlPattern, &'static str> {
        if source.len() > LONGEST_PATTERN {
            return Err("it is too long");
        }
        let mut expression = String::from(if source.starts_with('/') { "^[^/]+//[^/]+" } else { "^" });
        let (mut rest, mut is_in_group) = (source.chars().peekable(), false);
        while let Some(character) = rest.next() {
            match character {
                '*' if rest.next_if_eq(&'*').is_none() => expression.push_str("[^/]*"),
                '*' if expression.ends_with('/') && rest.next_if_eq(&'/').is_some() => expression.push_str("(?:.*/)?"),
                '*' => expression.push_str(".*"),
                '{' | '}' if is_in_group == (character == '{') => return Err("its braces do not pair up"),
                '{' | '}' => {
                    is_in_group = !is_in_group;
                    expression.push_str(if is_in_group { "(?:" } else { ")" });
                }
                ',' if is_in_group => expression.push('|'),
                '\\' => expression.extend(rest.next().map(literal)),
                _ => expression.push_str(&literal(character)),
            }
        }
        // An origin is written without its slash as often as with it.
        let is_origin = Url::parse(source).is_ok_and(|url| url.path() == "/") && !source.ends_with('/');
        expression.push_str(if is_origin { "/?$" } else { "$" });
        let regex = Regex::new(&expression).map_err(|_| "its braces do not pair up")?;
        Ok(UrlPattern { source: source.to_owned(), regex })
    }

    /// The pattern as it was written.
    pub fn as_str(&self) -> &str {
        &self.source
    }

    /// Whether it fits `url`, less its fragment.
    pub fn matches(&self, url: &Url) -> bool {
        self.regex.is_match(&url[..Position::AfterQuery])
    }
}

fn literal(character: char) -> String {
    regex_syntax::escape(character.encode_utf8(&mut [0; 4]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, url: &str) -> bool {
        UrlPattern::new(pattern).unwrap().matches(&url.parse().unwrap())
    }

    #[test]
    fn stars_and_braces_mean_what_they_do_in_playwright() {
        let url = "https://a.test/api/pears.json?ripe=1#top";
        for pattern in ["**", "**/api/**", "**/*.{png,json}?ripe=1", "**pears*", "/api/*", "https://a.test/**/api/*"] {
            assert!(matches(pattern, url), "{pattern}");
        }
        for pattern in ["*", "**/api", "**/pears.json", "https://a.test/*", "**/pears.json.ripe=1", "/pears*"] {
            assert!(!matches(pattern, url), "{pattern}");
        }
        assert!(matches("https://a.test", "https://a.test/"));
    }

    #[test]
    fn any_text_is_a_pattern_or_is_refused() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..500 {
            let source: String = (0..random.usize(..10))
                .map(|_| random.choice("*/{},\\(a[?é".chars().collect::<Vec<_>>()).unwrap())
                .collect();
            let is_plain = !source.contains(['{', '}']);
            assert!(UrlPattern::new(&source).is_ok() || !is_plain, "{source}");
        }
    }
}

//! The value of `<meta http-equiv=refresh>` and of the `Refresh` header.

use url::Url;

/// A page's wish to be replaced after a while.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refresh {
    /// The delay, in whole seconds.
    pub seconds: u32,
    /// What to load, of any scheme. `None` reloads the page.
    pub url: Option<Url>,
}

impl Refresh {
    /// <https://html.spec.whatwg.org/multipage/semantics.html#shared-declarative-refresh-steps>
    pub fn parse(value: &str, base: &Url) -> Option<Refresh> {
        let value = value.trim_ascii_start();
        let rest = value.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let digits = &value[..value.len() - rest.len()];
        let seconds = match digits {
            "" if rest.starts_with('.') => 0,
            "" => return None,
            _ => digits.parse().unwrap_or(u32::MAX),
        };

        let rest = rest.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
        if rest.starts_with(|letter: char| !matches!(letter, ';' | ',') && !letter.is_ascii_whitespace()) {
            return None;
        }
        let rest = rest.trim_ascii_start();
        let rest = rest.strip_prefix([';', ',']).unwrap_or(rest).trim_ascii_start();
        if rest.is_empty() {
            return Some(Refresh { seconds, url: None });
        }
        let url = base.join(unquoted(after_label(rest).unwrap_or(rest))).ok()?;
        Some(Refresh { seconds, url: Some(url) })
    }
}

/// What follows `url=`.
fn after_label(text: &str) -> Option<&str> {
    let (_, rest) = text.split_at_checked(3).filter(|(label, _)| label.eq_ignore_ascii_case("url"))?;
    Some(rest.trim_ascii_start().strip_prefix('=')?.trim_ascii_start())
}

fn unquoted(text: &str) -> &str {
    match text.chars().next() {
        Some(quote @ ('"' | '\'')) => text[1..].split(quote).next().unwrap_or_default(),
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_that_browsers_take() {
        let base = "https://a.test/dir/".parse().unwrap();
        for (value, expected) in [
            ("5", Some((5, None))),
            ("0; URL='/news' ignored", Some((0, Some("/news")))),
            (" 1.9 ,url = \"b", Some((1, Some("/dir/b")))),
            (".5 b", Some((0, Some("/dir/b")))),
            ("0;urls.html", Some((0, Some("/dir/urls.html")))),
            ("99999999999;", Some((u32::MAX, None))),
            ("", None),
            ("-1; url=b", None),
            ("1s; url=b", None),
            ("0; url=http://[", None),
        ] {
            let refresh = Refresh::parse(value, &base);
            let found = refresh.as_ref().map(|refresh| (refresh.seconds, refresh.url.as_ref().map(Url::path)));
            assert_eq!(found, expected, "{value}");
        }
    }
}

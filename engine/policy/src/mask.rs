//! URLs made fit for logs and error messages.

use percent_encoding::percent_decode_str;
use url::{Position, Url};

/// A parameter is a secret if its name, in lower case, holds one of these…
const SECRET_PARTS: [&str; 10] =
    ["auth", "credential", "jwt", "key", "pass", "pwd", "secret", "sess", "signature", "token"];
/// …or has one of these as a whole word.
const SECRET_WORDS: [&str; 8] = ["assertion", "code", "hmac", "otp", "samlresponse", "sid", "sig", "ticket"];

/// `url` without its user name, password and fragment, and with `***` for each value that looks like a credential.
pub fn masked(url: &Url) -> String {
    let mut text = format!("{}:", url.scheme());
    if url.has_authority() {
        text.push_str("//");
    }
    text.push_str(&url[Position::BeforeHost..Position::AfterPort]);
    push_masked(&mut text, url.path(), &[';']);
    if let Some(query) = url.query() {
        text.push('?');
        push_masked(&mut text, query, &['&', ';']);
    }
    text
}

fn push_masked(text: &mut String, parameters: &str, separators: &[char]) {
    for parameter in parameters.split_inclusive(separators) {
        match parameter.split_once('=') {
            Some((name, value)) if is_secret_name(name) || holds_secret(value) => {
                text.extend([name, "=***", &value[value.trim_end_matches(separators).len()..]]);
            }
            _ => text.push_str(parameter),
        }
    }
}

/// Whether a parameter or a header of this name is likely to hold a credential.
pub fn is_secret_name(name: &str) -> bool {
    let name = percent_decode_str(name).decode_utf8_lossy().to_ascii_lowercase();
    SECRET_PARTS.iter().any(|part| name.contains(part))
        || name.split(|letter: char| !letter.is_ascii_alphabetic()).any(|word| SECRET_WORDS.contains(&word))
}

/// A JSON web token, or a URL within the URL that has a secret of its own.
fn holds_secret(value: &str) -> bool {
    let value = percent_decode_str(value).decode_utf8_lossy();
    let mut inner_names = value.split(['?', '&', '#']).filter_map(|parameter| Some(parameter.split_once('=')?.0));
    value.starts_with("eyJ") || inner_names.any(is_secret_name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_and_the_rest_is_kept() {
        for (url, expected) in [
            ("https://me:pw@a.test:81/p?q=tide&api_key=S#token=S", "https://a.test:81/p?q=tide&api_key=***"),
            (
                "https://a.test/?X-Amz-Signature=S&design=1&sig=S",
                "https://a.test/?X-Amz-Signature=***&design=1&sig=***",
            ),
            ("https://a.test/p;jsessionid=S?%74oken=S&flag", "https://a.test/p;jsessionid=***?%74oken=***&flag"),
            ("https://a.test/?next=%2Fb%3Ftoken%3DS&t=eyJhbGc", "https://a.test/?next=***&t=***"),
            ("mailto:a@b.test", "mailto:a@b.test"),
        ] {
            assert_eq!(masked(&url.parse().unwrap()), expected);
        }
    }
}

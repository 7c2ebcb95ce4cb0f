//! Whether a body is the one that a page expects. <https://w3c.github.io/webappsec-subresource-integrity/>

use crate::digest::Algorithm;

/// Why a body that does not match is refused.
pub const REFUSAL: &str = "blocked by Subresource Integrity: the content does not have the hash that the page expects";

/// Whether `body` has one of the strongest hashes in `metadata`. With none that is understood, any body will do.
pub fn matches(metadata: &str, body: &[u8]) -> bool {
    let Some(strongest) = hashes(metadata).map(|(algorithm, _)| algorithm).max() else { return true };
    let digest = strongest.digest_text(body);
    hashes(metadata).any(|(algorithm, listed)| algorithm == strongest && same(listed, &digest))
}

/// The hashes that are understood, each with its digest in base64.
pub fn hashes(metadata: &str) -> impl Iterator<Item = (Algorithm, &str)> {
    metadata.split_ascii_whitespace().filter_map(|item| hash(item.split('?').next()?))
}

/// Reads a word such as `sha256-…`.
pub(crate) fn hash(word: &str) -> Option<(Algorithm, &str)> {
    let (name, digest) = word.split_once('-')?;
    let algorithm = match name.to_ascii_lowercase().as_str() {
        "sha256" => Algorithm::Sha256,
        "sha384" => Algorithm::Sha384,
        "sha512" => Algorithm::Sha512,
        _ => return None,
    };
    is_base64(digest).then_some((algorithm, digest))
}

/// In either alphabet.
pub(crate) fn is_base64(text: &str) -> bool {
    let digits = text.trim_end_matches('=');
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/-_".contains(&byte))
}

/// Whether two digests are equal, whatever their alphabet and padding.
pub(crate) fn same(left: &str, right: &str) -> bool {
    fn digits(text: &str) -> impl Iterator<Item = u8> {
        text.trim_end_matches('=').bytes().map(|byte| match byte {
            b'-' => b'+',
            b'_' => b'/',
            other => other,
        })
    }
    digits(left).eq(digits(right))
}

#[cfg(test)]
mod tests {
    use super::*;

    const ABC: &str = "sha256-ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=";

    #[test]
    fn the_strongest_hash_that_is_understood_decides() {
        let url_safe = ABC.replace('+', "-").replace('/', "_").replace('=', "?option");
        for metadata in ["", "md5-AAAA sha256-!", ABC, &url_safe, &format!("sha256-AAAA\n{ABC}")] {
            assert!(matches(metadata, b"abc"), "{metadata}");
        }
        assert!(!matches(&format!("{ABC} sha512-AAAA"), b"abc"));
    }

    #[test]
    fn no_change_to_a_body_passes() {
        let mut random = fastrand::Rng::with_seed(11);
        for _ in 0..300 {
            let mut body: Vec<_> = (0..random.usize(1..200)).map(|_| random.u8(..)).collect();
            let choices = [("sha256", Algorithm::Sha256), ("SHA384", Algorithm::Sha384), ("sha512", Algorithm::Sha512)];
            let (name, algorithm) = choices[random.usize(..choices.len())];
            let metadata = format!("{name}-{}", algorithm.digest_text(&body));
            assert!(matches(&metadata, &body));
            let place = random.usize(..body.len());
            body[place] ^= random.u8(1..);
            assert!(!matches(&metadata, &body));
        }
    }
}

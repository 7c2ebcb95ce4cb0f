//! Which replies are downloads, and what their files may be called. <https://www.rfc-editor.org/rfc/rfc6266>

use percent_encoding::percent_decode_str;

const MAX_STEM_BYTES: usize = 100;
const MAX_EXTENSION_BYTES: usize = 16;

/// If this `Content-Disposition` makes a download, the name that it suggests, which may be empty.
pub fn attachment(disposition: &str) -> Option<String> {
    let mut is_quoted = false;
    let mut is_escaped = false;
    let mut parts = disposition.split(|character| {
        is_quoted ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        character == ';' && !is_quoted
    });
    parts.next().filter(|kind| kind.trim().eq_ignore_ascii_case("attachment"))?;
    let parameters: Vec<_> = parts.filter_map(|part| part.split_once('=')).collect();
    let value = |wanted| {
        let (_, value) = parameters.iter().find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted))?;
        Some(value.trim().trim_matches('"'))
    };
    let extended = value("filename*").and_then(|value| value.splitn(3, '\'').nth(2));
    Some(
        extended
            .or(value("filename"))
            .map(|name| percent_decode_str(name).decode_utf8_lossy().into())
            .unwrap_or_default(),
    )
}

/// A stem and an extension with its dot that, on any system, name an ordinary visible file in the folder itself.
pub fn safe_name(suggested: &str) -> (String, String) {
    let last = suggested.rsplit(['/', '\\']).next().unwrap_or_default();
    // The Hangul fillers are letters that show nothing.
    let is_shown = |it: char| it.is_alphanumeric() && !matches!(it, '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}');
    let plain: String = last.chars().map(|it| if is_shown(it) || matches!(it, '.' | '-') { it } else { '_' }).collect();
    let plain = plain.trim_matches(['.', '-', '_']);
    let dot = plain.rfind('.').filter(|dot| plain.len() - dot <= MAX_EXTENSION_BYTES);
    let (stem, extension) = plain.split_at(dot.unwrap_or(plain.len()));
    let stem = stem[..stem.floor_char_boundary(MAX_STEM_BYTES)].trim_end_matches('.');
    let stem = match stem {
        "" => "download".into(),
        _ if is_device(stem) => format!("download-{stem}"),
        _ => stem.into(),
    };
    (stem, extension.into())
}

/// Whether Windows takes a file of this name for a device.
pub(crate) fn is_device(name: &str) -> bool {
    let first = name.split('.').next().unwrap_or_default().to_ascii_lowercase();
    ["con", "prn", "aux", "nul", "com", "lpt"].contains(&first.trim_end_matches(char::is_numeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_header_suggests_a_name() {
        for (header, name) in [
            ("inline; filename=a.txt", None),
            ("Attachment", Some("")),
            (r#"attachment; size=3; FILENAME="a;b.txt""#, Some("a;b.txt")),
            ("attachment; filename=e.txt; filename*=UTF-8''%C3%A9.txt", Some("é.txt")),
        ] {
            assert_eq!(attachment(header).as_deref(), name, "{header}");
        }
    }

    #[test]
    fn any_name_becomes_one_plain_file() {
        let safe = |name: &str| <[String; 2]>::from(safe_name(name)).concat();
        let names = ["../../.bashrc", r"C:\a\-rf x.tar.gz", "..", "NUL.txt", "отчёт\u{202e}.csv"];
        assert_eq!(names.map(safe), ["bashrc", "rf_x.tar.gz", "download", "download-NUL.txt", "отчёт_.csv"]);

        let mut random = fastrand::Rng::with_seed(4);
        let pieces = ["a", ".", "..", "/", "\\", "\0", ":", " ", "-", &"é".repeat(90)];
        for _ in 0..2000 {
            let name = safe(&(0..random.usize(..8)).map(|_| random.choice(pieces).unwrap()).collect::<String>());
            assert!(name.starts_with(char::is_alphanumeric) && !name.ends_with('.') && name.len() < 128, "{name}");
            assert!(!name.contains(['/', '\\', '\0', ':', ' ']), "{name}");
        }
    }
}

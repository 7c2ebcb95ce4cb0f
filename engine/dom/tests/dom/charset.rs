use gleaner_dom::charset::{decode_html, decode_text};

#[track_caller]
fn check(bytes: &[u8], content_type: Option<&str>, ending: &str) {
    let (text, encoding) = decode_html(bytes, content_type);
    assert!(text.ends_with(ending), "{text:?} as {}", encoding.name());
}

#[test]
fn the_mark_beats_the_header_which_beats_the_meta() {
    check(b"\xef\xbb\xbf\xc3\xa9", Some("text/html; charset=koi8-r"), "é");
    check(b"\xff\xfe\xe9\x00", None, "é");
    check(b"<meta charset=utf-8>\xe9", Some("text/html; Charset=\"ISO-8859-1\""), "é");
    check(b"<meta charset=koi8-r>\xc1", Some("text/html; charset=bogus"), "а");
    check(b"<meta http-equiv=Content-Type content='text/html; charset=windows-1251'>\xe0", None, "а");
}

#[test]
fn only_a_real_meta_counts() {
    check(&[b"<script>", &[b' '; 5000][..], b"</script><meta charset=koi8-r>\xc1"].concat(), None, "а");
    check("<!-- <meta charset=koi8-r> --><script>'<meta charset=koi8-r>'</script>é".as_bytes(), None, "é");
    check("<title><meta charset=koi8-r></title>é".as_bytes(), None, "é");
    check("<meta charset=utf-16>é".as_bytes(), None, "é");
    assert!(decode_text("<meta charset=koi8-r>é".as_bytes(), None).0.ends_with('é'));
}

#[test]
fn an_xml_declaration_counts_where_nothing_else_does() {
    check(b"<?xml version='1.0' encoding = 'koi8-r'?><p>\xc1", None, "а");
    check(b"<?xml version='1.0' encoding='koi8-r'?><meta charset=latin1>\xe9", None, "é");
    check("<?xml version='1.0' encoding='utf-16'?>é".as_bytes(), None, "é");
}

#[test]
fn undeclared_text_is_detected() {
    check(&[b"\xa9 ", "Паром уходит в семь".as_bytes()].concat(), None, "\u{fffd} Паром уходит в семь");
    check("é".as_bytes(), None, "é");
    check(&"éé".as_bytes()[..3], None, "é\u{fffd}");
    check(b"Un caf\xe9 tr\xe8s serr\xe9", None, "Un café très serré");
    let sentence = "<p>これは日本語の文章です。港のフェリーは、朝の七時に出発します。</p>";
    for encoding in [encoding_rs::SHIFT_JIS, encoding_rs::EUC_JP] {
        check(&encoding.encode(sentence).0, None, sentence);
    }
}

#[test]
fn ascii_survives_any_bytes_after_it() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..300 {
        let bytes: Vec<_> =
            b"<p>start ".iter().copied().chain((0..random.usize(..64)).map(|_| random.u8(..))).collect();
        assert!(decode_html(&bytes, None).0.starts_with("<p>start "));
    }
}

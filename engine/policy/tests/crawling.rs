//! Page identity, traps, scope and the names of a mirror's files.

use std::collections::HashMap;
use std::path::Component;

use gleaner_policy::scope::{Paths, is_same_host, may_be_page};
use gleaner_policy::{identity, mirror, trap};
use url::Url;

fn url(text: &str) -> Url {
    Url::parse("https://example.com/").unwrap().join(text).unwrap()
}

fn any_url(random: &mut fastrand::Rng) -> Url {
    let long = "x".repeat(300);
    let pieces = [
        "a",
        "A",
        "/",
        "/",
        "..",
        "%2e%2e",
        "%2F",
        "%5C",
        "%00",
        ".md",
        "index",
        "con",
        "NUL.txt",
        "?",
        "&",
        "b=1",
        "#/",
        "é",
        "_",
        "-",
        " ",
        ";jsessionid=1",
        "utm_id=2",
        &long,
    ];
    url(&format!("/p{}", String::from_iter((0..random.usize(..9)).map(|_| random.choice(pieces).unwrap()))))
}

#[test]
fn spellings_of_one_page_have_one_key() {
    let is_same = |left, right| identity::key(&identity::tidy(url(left))) == identity::key(&identity::tidy(url(right)));
    for (left, right) in [
        ("/a#top", "HTTPS://me:pw@EXAMPLE.com:443/a?"),
        ("/a?x=1&y=2", "/a?y=2&UTM_source=z&x=1&fbclid=3"),
        ("/%7eann/é", "/~ann/%c3%a9"),
        ("/a;jsessionid=1F?PHPSESSID=9", "/a?sid=0123456789abcdef"),
        ("/(S(x1))/a?sid=0a1b2c3d", "/a?s=0123456789abcdef0123456789abcdef"),
        ("/#/", "/"),
        ("/shop;jsessionid=1F/item/7", "/shop/item/7"),
        ("/a?q=b+c", "/a?q=b%20c"),
    ] {
        assert!(is_same(left, right), "{left} {right}");
    }
    for (left, right) in [
        ("/a", "/A"),
        ("/a?tag=c%2B%2B", "/a?tag=c++"),
        ("/a?pk_id=1", "/a?pk_id=2"),
        ("/a/b", "/a%2Fb"),
        ("/a?sid=7", "/a?sid=8"),
        ("/a?x=1&x=2", "/a?x=2&x=1"),
        ("/a?x=1&y=2", "/a?x=1%26y=2"),
        ("/#/guide", "/#/api"),
    ] {
        assert!(!is_same(left, right), "{left} {right}");
    }
}

#[test]
fn growing_addresses_are_runaways() {
    for runaway in ["/en/up/up/up/up/", "/?ab=1&ab=1&ab=1&ab=1", &"/1".repeat(40), &"x".repeat(5000)] {
        assert!(trap::is_runaway(&url(runaway)), "{runaway}");
    }
    for real in ["/java/java/java.html", "/1/1/1/1/1", "/a/a/a/a/aaaa.png", &"x".repeat(2000)] {
        assert!(!trap::is_runaway(&url(real)), "{real}");
    }
}

#[test]
fn the_pages_of_a_series_share_a_shape() {
    let shape = |text| trap::series(&url(text));
    for (left, right) in [
        ("/events/2026/9", "/events/2027/10"),
        ("/termine?tag=20260101", "/termine?tag=20260102"),
        ("/on?m=3&y=2026", "/on?m=12&y=2025"),
        ("/2026/march", "/2026/April"),
        ("/on?start=1767225600", "/on?start=1767312000"),
        ("/files/x/x/", "/files/y/x/y/"),
        ("/calendar?offset=1", "/calendar?offset=-12"),
    ] {
        assert!(shape(left).is_some() && shape(left) == shape(right), "{left}");
    }
    assert_ne!(shape("/2026/01/pears"), shape("/2026/01/plums"));
    assert_eq!([shape("/p/2026"), shape("/list?page=3"), shape("/calendar")], [None, None, None]);
}

#[test]
fn globs_match_paths_and_what_is_under_them() {
    let paths = Paths::new(&["docs".into(), "/é/*.html".into()], &["*/old/*".into()]).unwrap();
    let allowed = ["/docs", "/docs/a/b?c", "/é/a/b.html", "/docs2", "/docs/old/a", "/"].map(|it| paths.allow(&url(it)));
    assert_eq!(allowed, [true, true, true, false, false, false]);
    assert!(!Paths::new(&[], &["/".into()]).unwrap().allow(&url("/")));
    assert!(Paths::new(&[], &["/".into()]).unwrap().allow(&url("/a")));
    assert!(Paths::new(&["/[".into()], &[]).is_err());
    assert!(is_same_host(&url("/"), &url("http://www.example.com/")));
    assert!(!is_same_host(&url("/"), &url("https://example.com:8443/")));
    assert_eq!(["/a.pdf", "/a.PNG", "mailto:a@b"].map(|it| may_be_page(&url(it))), [true, false, false]);
}

#[test]
fn each_address_has_a_plain_file_of_its_own() {
    let path = |text| mirror::path_of(&url(text)).display().to_string();
    assert_eq!(["/", "/a/b.html"].map(path), ["example.com/index.md", "example.com/a/b.html.md"]);

    let (mut random, mut owners) = (fastrand::Rng::with_seed(6), HashMap::new());
    for _ in 0..20_000 {
        let url = any_url(&mut random);
        let path = mirror::path_of(&url);
        let is_plain = |part| matches!(part, Component::Normal(name) if name.len() < 128 && name != "con");
        assert!(path.components().all(is_plain) && path.as_os_str().len() < 520, "{url}");
        assert!(path.ancestors().skip(1).all(|folder| folder.extension().is_none_or(|it| it != "md")), "{url}");
        assert_eq!(*owners.entry(path.display().to_string().to_lowercase()).or_insert(url.clone()), url);
    }
}

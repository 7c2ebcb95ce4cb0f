//! robots.txt, by RFC 9309.

use std::time::Duration;

use gleaner_policy::robots::Robots;
use url::Url;

fn url(path: &str) -> Url {
    format!("https://orchard.test{path}").parse().unwrap()
}

#[track_caller]
fn check(text: &str, allowed: &[&str], disallowed: &[&str]) {
    let robots = Robots::parse(text, "gleaner");
    for (paths, expected) in [(allowed, true), (disallowed, false)] {
        paths.iter().for_each(|path| assert_eq!(robots.allows(&url(path)), expected, "{path} under {text:?}"));
    }
}

#[test]
fn our_groups_are_merged_and_replace_everyones() {
    let text = "Disallow: /stray\nUser-agent: *\nDisallow: /every\nUser-agent: GLEANER/2\n\nUser-agent: other\n\
        Disallow: /a\nUser-agent: gleaner-news\nDisallow: /news\nuser-agent: gleaner\nSitemap: /m\ndisallow: /b";
    check(text, &["/stray", "/every", "/news"], &["/a", "/b"]);
    check("User-agent: *\nDisallow: /\nUser-agent: gleaner", &["/a"], &[]);
    check("User-agent: *\nCrawl-delay: 1\nUser-agent: other\nDisallow: /", &["/a"], &[]);
    check("User-agent: *\nDisallow:\nUser-agent: other\nDisallow: /", &["/a"], &[]);
}

#[test]
fn the_longest_rule_decides_and_allow_wins_a_tie() {
    check("User-agent: *\nAllow: /a/b\nDisallow: /a\nDisallow: /a/b/c", &["/a/b", "/A"], &["/ab", "/a/b/c"]);
    check("User-agent: *\nAllow: /a\nDisallow: /a\nDisallow: /", &["/a", "/robots.txt"], &["/"]);
    check("User-agent: *\nDisallow: *.gif$\nDisallow: /*?*id=", &["/a.gifs", "/id="], &["/a.gif#b", "/a?b&id=1"]);
}

#[test]
fn spellings_of_a_path_are_one() {
    check("User-agent: *\nDisallow: /é\nDisallow: /%62%2f", &["/b/"], &["/%c3%a9", "/é", "/b%2F", "/%62%2f"]);
    check("User-agent: *\nDisallow: /a%2A\nDisallow: /$b\nDisallow: /5%", &["/ab", "/b"], &["/a*", "/$b", "/5%"]);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = "\u{feff}User-Agent : * # all\rDisallow:\t/a # no\r\nCrawl-delay: 1.5\nCrawl-delay: -1\n\
        Crawl-delay: inf\nSITEMAP: https://orchard.test/map.xml";
    let robots = Robots::parse(text, "gleaner");
    assert_eq!(robots.patterns(false).collect::<Vec<_>>(), ["/a"]);
    assert_eq!(robots.crawl_delay, Some(Duration::from_millis(1500)));
    assert_eq!(robots.sitemaps, ["https://orchard.test/map.xml"]);
}

#[test]
fn the_size_limit_cuts_no_rule_in_two() {
    let head = "User-agent: *\nDisallow: /a\n";
    let padding = "\n".repeat((500 << 10) - head.len() - "Disallow: /".len());
    check(&format!("{head}{padding}Disallow: /late"), &["/", "/late"], &["/a"]);
}

#[test]
fn a_missing_file_allows_all_and_a_failing_server_nothing() {
    let allows = |status| Robots::for_status(status).allows(&url("/a"));
    assert_eq!([401, 404, 429, 503].map(allows), [true, true, false, false]);
}

#[test]
fn wildcards_match_as_backtracking_would() {
    fn slowly(pattern: &[u8], path: &[u8]) -> bool {
        match pattern {
            [] => true,
            [b'$'] => path.is_empty(),
            [b'*', rest @ ..] => (0..=path.len()).any(|skipped| slowly(rest, &path[skipped..])),
            [first, rest @ ..] => path.first() == Some(first) && slowly(rest, &path[1..]),
        }
    }
    let mut random = fastrand::Rng::with_seed(9309);
    for _ in 0..5000 {
        let mut word = |letters: &[u8]| -> String {
            (0..random.usize(..7)).map(|_| char::from(*random.choice(letters).unwrap())).collect()
        };
        let (pattern, path) = (format!("/{}", word(b"aab**$")), format!("/{}", word(b"aab$")));
        let robots = Robots::parse(&format!("User-agent: *\nDisallow: {pattern}"), "gleaner");
        assert_eq!(!robots.allows(&url(&path)), slowly(pattern.as_bytes(), path.as_bytes()), "{pattern} on {path}");
    }
}

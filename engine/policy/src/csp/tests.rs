use super::*;

const PAGE: &str = "https://page.example/start";
/// The hash of `abc`.
const HASH: &str = "sha256-ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=";

fn directive(sources: &str) -> Directive {
    Directive::parse(&format!("script-src {sources}")).unwrap()
}

fn allows(sources: &str, url: &str) -> bool {
    directive(sources).allows_url(&url.parse().unwrap(), &PAGE.parse().unwrap(), false)
}

fn voucher(nonce: &str, integrity: &str, is_dynamic: bool) -> Voucher {
    Voucher { nonce: nonce.to_owned(), integrity: integrity.to_owned(), is_dynamic }
}

#[test]
fn a_source_lists_what_the_standard_says() {
    for (sources, listed, unlisted) in [
        ("*", "wss://any.example:8/", "data:,"),
        ("'SELF'", "wss://page.example/live", "http://page.example/"),
        ("'self'", "https://page.example:443/a", "blob:https://page.example/1"),
        ("'none' blob: http:", "https://any.example/", "ws://any.example/"),
        ("cdn.example", "https://CDN.example/a", "http://cdn.example/a"),
        ("http://cdn.example", "https://cdn.example/", "https://cdn.example:444/"),
        ("*.cdn.example:*", "https://a.b.cdn.example:9/", "https://cdn.example/"),
        ("*.cdn.example", "https://a.cdn.example/", "https://evilcdn.example/"),
        ("cdn.example/", "https://cdn.example/a/b", "https://cdn.example.evil/"),
        ("cdn.example/js/", "https://cdn.example/js/a.js", "https://cdn.example/js"),
        ("cdn.example/%61.js?v=1", "https://cdn.example/a.js?v=2", "https://cdn.example/a.js/b"),
        ("http://127.0.0.1:81", "http://127.0.0.1:81/", "http://127.0.0.1/"),
    ] {
        assert!(allows(sources, listed) && !allows(sources, unlisted), "{sources}");
    }
    let elsewhere = "https://cdn.example/other".parse().unwrap();
    assert!(directive("cdn.example/js/").allows_url(&elsewhere, &PAGE.parse().unwrap(), true));
}

#[test]
fn a_nonce_or_a_hash_turns_unsafe_inline_off() {
    let plain = Voucher::default();
    assert!(directive("'unsafe-inline'").allows_inline("x", &plain));
    let strict = directive(&format!("'unsafe-inline' 'nonce-n1' '{HASH}'"));
    assert!(strict.allows_inline("abc", &plain) && strict.allows_inline("x", &voucher("n1", "", false)));
    assert!(!strict.allows_inline("x", &plain) && !strict.allows_inline("x", &voucher("N1", "", true)));
    assert!(!strict.allows_attribute("abc") && directive(&format!("'unsafe-hashes' '{HASH}'")).allows_attribute("abc"));
    assert!(!directive("'nonce-'").allows_inline("x", &plain));
}

#[test]
fn strict_dynamic_trusts_scripts_and_not_hosts() {
    let strict = directive(&format!("https: 'strict-dynamic' 'nonce-n1' '{HASH}'"));
    for vouched in [voucher("n1", "", false), voucher("", HASH, false), voucher("", "", true)] {
        assert_eq!(strict.for_script(&vouched), None);
    }
    assert_eq!(strict.for_script(&voucher("n2", &format!("{HASH} sha256-AAAA"), false)), Some(directive("")));
}

#[test]
fn each_policy_gives_its_most_specific_directive() {
    let mut policies = Policies::default();
    policies.add_header("default-src a; SCRIPT-SRC b; script-src c; connect-src é, img-src d");
    policies.add_meta("script-src-elem e; frame-ancestors f");
    let governing = |subject| policies.governing(subject).map(Directive::to_string).collect::<Vec<_>>();
    assert_eq!(governing(Subject::Script), ["script-src b", "script-src-elem e"]);
    assert_eq!(governing(Subject::Connection), ["default-src a"]);
    assert!(governing(Subject::Ancestor).is_empty() && governing(Subject::Form).is_empty());
}

#[test]
fn a_sandbox_runs_scripts_only_if_it_says_so() {
    for (header, limits) in [("sandbox allow-forms", 1), ("sandbox allow-scripts", 0)] {
        let mut policies = Policies::default();
        policies.add_header(header);
        assert_eq!(policies.script_limits(&voucher("n1", "", true)), vec!["script-src"; limits]);
    }
}

/// The worker hands directives to the server as text, so they have to survive that.
#[test]
fn any_directive_survives_printing_and_a_further_source_takes_no_address_away() {
    let parts = ["*", ".", ":", "/", "://", "'", " ", "-", "%", "?", "https", "cdn", "example", "self", "nonce", "443"];
    let urls =
        ["https://cdn.example/cdn", "wss://example:443/", "data:,", "file:///", PAGE].map(|url| url.parse().unwrap());
    let (mut random, page) = (fastrand::Rng::with_seed(5), PAGE.parse().unwrap());
    let mut sources = || (0..random.usize(..9)).map(|_| parts[random.usize(..parts.len())]).collect::<String>();
    for _ in 0..5000 {
        let (some, others) = (sources(), sources());
        let (narrow, wide) = (directive(&some), directive(&format!("{some} {others}")));
        assert_eq!(Directive::parse(&wide.to_string()).as_ref(), Some(&wide));
        for url in &urls {
            assert!(!narrow.allows_url(url, &page, false) || wide.allows_url(url, &page, true), "{wide} {url}");
        }
    }
}

use super::*;

const PAGE: &str = "https://page.example";

/// Headers from lines of `name: value`.
fn headers(lines: &str) -> Vec<(String, String)> {
    let pairs = lines.lines().map(|line| line.split_once(": ").unwrap());
    pairs.map(|(name, value)| (name.replace("aca-", "access-control-allow-"), value.to_owned())).collect()
}

#[test]
fn a_reply_must_name_the_origin() {
    let cases = [
        ("aca-origin: *", false, Ok(())),
        ("aca-origin: https://page.example", false, Ok(())),
        ("aca-origin: https://page.example\naca-credentials: true", true, Ok(())),
        ("", false, Err(Refusal::Origin)),
        ("aca-origin: https://page.example/", false, Err(Refusal::Origin)),
        ("aca-origin: null", false, Err(Refusal::Origin)),
        ("aca-origin: *\naca-origin: *", false, Err(Refusal::Origin)),
        ("aca-origin: *\naca-credentials: true", true, Err(Refusal::Credentials)),
        ("aca-origin: https://page.example\naca-credentials: TRUE", true, Err(Refusal::Credentials)),
    ];
    for (reply, with_credentials, expected) in cases {
        assert_eq!(check(&headers(reply), PAGE, with_credentials), expected, "{reply}");
    }
}

#[test]
fn only_what_a_form_could_send_goes_unasked() {
    let needs = |method, lines: &str| Preflight::needed(method, &headers(lines)).is_some();
    assert!(!needs("POST", "content-type: Text/Plain; charset=utf-8\naccept: */*\naccept-language: en-GB,en;q=0.8"));
    assert!(!needs("GET", "range: bytes=0-"));
    assert!(needs("DELETE", ""));
    assert!(needs("POST", "content-type: application/json"));
    assert!(needs("GET", "x-requested-with: XMLHttpRequest"));
    assert!(needs("GET", "range: bytes=-5"));
    assert!(needs("GET", "accept: \"quoted\""));
    assert!(needs("GET", &format!("accept: {}", "a".repeat(129))));
    assert!(needs("GET", &format!("accept: {}\n", "a".repeat(128)).repeat(9)));
}

#[test]
fn a_preflight_must_allow_the_method_and_each_header() {
    let preflight = Preflight::needed("PUT", &headers("x-tide: 1\nauthorization: made-up\nx-tide: 2")).unwrap();
    assert!(
        preflight.headers(PAGE).contains(&("access-control-request-headers".into(), "authorization,x-tide".into()))
    );
    let cases = [
        (204, "aca-methods: GET, PUT\naca-headers: X-Tide,Authorization", false, Ok(())),
        (204, "aca-methods: *\naca-headers: *\naca-headers: authorization", false, Ok(())),
        (204, "aca-methods: *\naca-headers: *", false, Err(Refusal::Header("authorization".into()))),
        (204, "aca-methods: *\naca-headers: x-tide, authorization", true, Err(Refusal::Method)),
        (204, "aca-methods: put", false, Err(Refusal::Method)),
        (301, "aca-methods: PUT", false, Err(Refusal::PreflightStatus(301))),
    ];
    for (status, lines, with_credentials, expected) in cases {
        let reply = headers(&format!("aca-origin: {PAGE}\naca-credentials: true\n{lines}"));
        assert_eq!(preflight.check(status, &reply, PAGE, with_credentials), expected, "{lines}");
    }
}

#[test]
fn cookies_are_never_exposed() {
    let names = |exposed: &str, with_credentials| {
        let reply = format!("content-type: a/b\nx-tide: 1\nset-cookie: a=b\naccess-control-expose-headers: {exposed}");
        Vec::from_iter(exposed_headers(&headers(&reply), with_credentials).into_iter().map(|(name, _)| name)).join(" ")
    };
    assert_eq!(names("X-Tide, Set-Cookie", true), "content-type x-tide");
    assert_eq!(names("*", true), "content-type");
    assert_eq!(names("*", false), "content-type x-tide access-control-expose-headers");
}

#[test]
fn taint_agrees_with_the_standard_on_any_chain() {
    let mut random = fastrand::Rng::with_seed(7);
    let origins = [PAGE, "https://page.example:8443", "https://other.example"];
    for _ in 0..500 {
        let chain: Vec<_> = (0..random.usize(1..5)).map(|_| origins[random.usize(..3)]).collect();
        let mut taint = Taint::new(Url::parse(PAGE).unwrap().origin());
        chain.iter().for_each(|hop| taint.visit(&Url::parse(hop).unwrap()));
        let was_sent_on = chain.windows(2).any(|pair| pair[0] != pair[1] && pair[0] != PAGE);
        assert_eq!(taint.origin_header(), if was_sent_on { "null" } else { PAGE }, "{chain:?}");
        assert_eq!(taint.is_cross_origin(), chain.iter().any(|hop| *hop != PAGE), "{chain:?}");
    }
}

#[test]
fn pages_cannot_speak_for_the_browser() {
    assert_eq!(
        ["get", "patch", "Trace", "GET /", ""].map(normalize_method),
        [Some("GET"), Some("patch"), None, None, None]
    );
    for (name, value) in [("cookie", "a=b"), ("sec-fetch-site", "none"), ("x-http-method-override", "GET, trace")] {
        assert!(is_forbidden_request_header(name, value), "{name}");
    }
    assert!(!is_forbidden_request_header("x-http-method-override", "DELETE"));
}

#[test]
fn documents_and_data_cannot_pass_for_scripts() {
    let cases = [
        ("content-type: application/x-javascript", "[1].map(go)", true),
        ("content-type: text/css; charset=utf-8", "[hidden] {}", true),
        ("content-type: text/plain", "var tide = 1", true),
        ("content-type: application/json", "/**/ jsonp_1({})", true),
        ("content-type: application/json\nx-content-type-options: nosniff", "jsonp_1({})", false),
        ("content-type: application/ld+json", "{\"secret\": 1}", false),
        ("content-type: text/html", "A secret (kept)", false),
        ("content-type: text/csv", "secret", false),
        ("", "\u{feff} <!doctype html>", false),
    ];
    for (reply, body, expected) in cases {
        assert_eq!(is_embeddable(200, &headers(reply), body.as_bytes()), expected, "{reply}");
    }
    assert!(!is_embeddable(404, &headers("content-type: text/javascript"), b""));
}

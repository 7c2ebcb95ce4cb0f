//! Declarative rules, by the examples of Chrome's reference and against a plain scan.

use std::sync::Arc;

use gleaner_addons::rules::{Rule, RuleSet, Verdict, decide};
use gleaner_addons::{Kind, Request};
use serde_json::{Value, json};
use url::Url;

const PAGE: &str = "https://www.page.test/a";

fn set_of(rules: &[Value]) -> Arc<RuleSet> {
    Arc::new(RuleSet::new("a", rules.iter().map(|rule| Rule::parse(&rule.to_string(), true).unwrap()).collect()))
}

fn outcome(set: &Arc<RuleSet>, url: &str) -> String {
    let [url, page, home] = [url, PAGE, "chrome-extension://abc/"].map(|text| Url::parse(text).unwrap());
    let request = Request { url: &url, initiator: Some(&page), method: "GET", kind: Kind::Script, tab: 7 };
    match decide(std::slice::from_ref(set), &request, &home, true) {
        Verdict::Send(changes) => format!("send {:?}", Vec::from_iter(changes.iter().map(|rule| rule.id()))),
        Verdict::Block(_) => "block".to_owned(),
        Verdict::Redirect(_, target) => target.into(),
    }
}

fn blocks(condition: Value, url: &str) -> bool {
    outcome(&set_of(&[json!({"id": 1, "action": {"type": "block"}, "condition": condition})]), url) == "block"
}

#[test]
fn a_url_filter_has_chrome_s_syntax() {
    for (filter, matched, missed) in [
        ("abc", "https://example.com/ABCD", "https://ab.com"),
        ("abc*d", "https://abcxyzd.com", "https://abc.com"),
        ("||a.example.com", "https://b.a.example.com/xyz", "https://ba.example.com/?a.example.com"),
        ("|https*", "https://example.com", "http://https.com"),
        ("example*^123|", "http://abc.com/example?123", "https://example.com/1234"),
        ("/a.js^", "https://example.com/a.js", "https://example.com/a.json"),
    ] {
        assert!(
            blocks(json!({"urlFilter": filter}), matched) && !blocks(json!({"urlFilter": filter}), missed),
            "{filter}"
        );
    }
}

#[test]
fn every_condition_counts() {
    for (name, holding, failing) in [
        ("regexFilter", json!("^https://cdn[.].*JS$"), json!("^cdn")),
        ("requestDomains", json!(["other.test", "ADS.test"]), json!(["s.test"])),
        ("excludedRequestDomains", json!(["www.ads.test"]), json!(["ads.test"])),
        ("initiatorDomains", json!(["page.test"]), json!(["ads.test"])),
        ("excludedDomains", json!(["ads.test"]), json!(["www.page.test"])),
        ("topDomains", json!(["page.test"]), json!(["ads.test"])),
        ("domainType", json!("thirdParty"), json!("firstParty")),
        ("resourceTypes", json!(["font", "script"]), json!(["main_frame"])),
        ("excludedResourceTypes", json!(["image"]), json!(["script"])),
        ("requestMethods", json!(["get"]), json!(["post"])),
        ("excludedRequestMethods", json!(["post"]), json!(["get"])),
        ("tabIds", json!([7]), json!([8])),
        ("excludedTabIds", json!([8]), json!([7])),
    ] {
        let url = "https://cdn.ads.test/a.js";
        assert!(blocks(json!({name: holding}), url) && !blocks(json!({name: failing}), url), "{name}");
    }
    assert!(!blocks(json!({"urlFilter": "A.js", "isUrlFilterCaseSensitive": true}), "https://ads.test/a.js"));
}

#[test]
fn priority_decides_and_then_the_kind_of_action() {
    let rule = |id: u32, priority: u32, kind: &str| {
        let change = [json!({"header": "a", "operation": "remove"})];
        let action = json!({"type": kind, "redirect": {"url": "https://b.test/"}, "requestHeaders": change});
        let condition = if kind == "allowAllRequests" {
            json!({"urlFilter": PAGE, "resourceTypes": ["main_frame"]})
        } else {
            json!({})
        };
        json!({"id": id, "priority": priority, "action": action, "condition": condition})
    };
    for (rules, expected) in [
        (vec![rule(1, 1, "block"), rule(2, 1, "allow")], "send []"),
        (vec![rule(1, 2, "block"), rule(2, 1, "allow")], "block"),
        (vec![rule(1, 1, "block"), rule(2, 1, "redirect")], "block"),
        (vec![rule(1, 1, "upgradeScheme"), rule(2, 1, "redirect")], "https://a.test/"),
        (vec![rule(1, 1, "block"), rule(2, 2, "redirect")], "https://b.test/"),
        (vec![rule(1, 1, "block"), rule(2, 1, "allowAllRequests")], "send []"),
        (vec![rule(1, 2, "block"), rule(2, 1, "allowAllRequests")], "block"),
        (vec![rule(1, 1, "block"), rule(2, 2, "modifyHeaders")], "block"),
        (vec![rule(1, 2, "modifyHeaders"), rule(2, 2, "allow"), rule(3, 3, "modifyHeaders")], "send [3]"),
    ] {
        assert_eq!(outcome(&set_of(&rules), "http://a.test/"), expected, "{rules:?}");
    }
}

#[test]
fn a_redirect_takes_each_form() {
    let query = json!({"removeParams": ["utm"], "addOrReplaceParams": [{"key": "b", "value": "x y"}, {"key": "c", "value": "3"}]});
    for (redirect, expected) in [
        (json!({"extensionPath": "/a.js"}), "chrome-extension://abc/a.js"),
        (json!({"regexSubstitution": r"https://\1.other/\2"}), "https://a.other/p?utm=1&b=2&d=%20"),
        (json!({"transform": {"scheme": "https", "host": "b.test", "port": "8", "query": ""}}), "https://b.test:8/p"),
        (json!({"transform": {"queryTransform": query}}), "http://a.test/p?b=x+y&d=%20&c=3"),
    ] {
        let action = json!({"type": "redirect", "redirect": redirect});
        let set =
            set_of(&[json!({"id": 1, "action": action, "condition": {"regexFilter": r"^http://(\w+)\.test/(p)"}})]);
        assert_eq!(outcome(&set, "http://a.test/p?utm=1&b=2&d=%20"), expected);
    }
}

#[test]
fn the_index_finds_what_a_regular_expression_does() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut join = |parts: &[&str], most| {
        String::from_iter((0..random.usize(1..most)).map(|_| parts[random.usize(..parts.len())]))
    };
    for _ in 0..1500 {
        let (start, body, end) =
            (join(&["", "|", "||"], 2), join(&["ab", "b", ".", "/", "^", "*", "js"], 5), join(&["", "|"], 2));
        if start == "||" && body.starts_with('*') {
            continue;
        }
        let anchor = ["", "^", r"^https://([^/]*\.)?"][start.len()];
        let pattern = body.replace('.', r"\.").replace('*', ".*").replace('^', r"([^\w.%-]|$)");
        let regex = regex::Regex::new(&format!("{anchor}{pattern}{}", end.replace('|', "$"))).unwrap();
        let set = set_of(&[
            json!({"id": 1, "action": {"type": "block"}, "condition": {"urlFilter": format!("{start}{body}{end}")}}),
        ]);
        for _ in 0..8 {
            let url = format!("https://{}js/{}", join(&["ab", "b", "b."], 4), join(&["ab", "b", "b.", "/", "js"], 5));
            assert_eq!(outcome(&set, &url) == "block", regex.is_match(&url), "{start}{body}{end} {url}");
        }
    }
}

#[test]
fn static_rules_that_are_not_valid_are_counted_and_skipped() {
    let blocking = |id: u32, condition| json!({"id": id, "action": {"type": "block"}, "condition": condition});
    let rules = json!([
        blocking(1, json!({})),
        blocking(1, json!({})),
        blocking(2, json!({"regexFilter": "("})),
        blocking(3, json!({"requestMethods": ["bogus"]})),
        blocking(4, json!({"resourceTypes": ["script"], "excludedResourceTypes": ["script"]})),
        {"id": 5, "action": {"type": "redirect", "redirect": {"url": "javascript:go()"}}, "condition": {}},
    ]);
    let (_, tally) = RuleSet::parse("a", &rules.to_string()).unwrap();
    assert_eq!((tally.rules, tally.skipped), (1, 5));
}

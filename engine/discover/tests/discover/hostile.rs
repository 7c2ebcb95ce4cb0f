//! Values and descriptions that try to get out of their places.

use fastrand::Rng;
use gleaner_discover::effects::{self, Effect};
use gleaner_discover::learned::{skill, with_arguments};
use gleaner_discover::published::graphql::Schema;
use gleaner_discover::published::{is_own, openapi, pages};
use gleaner_discover::{Body, Template, Values};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use url::Url;

const MARKS: [&str; 20] =
    ["a", "é", "/", "\\", ".", "..", "?", "#", "&", "=", "%2e", "%", "@", "\"", "{v}", "}", "\r\n", " ", "+", ":"];

fn url(text: &str) -> Url {
    text.parse().unwrap()
}

#[test]
fn a_value_arrives_whole_in_its_place_or_is_refused() {
    let pair = |name: &str| vec![(name.to_owned(), "{v}".to_owned())];
    let body = Some(Body::Json(json!({"query": "{{ tree(name: \"{v|quoted}\") }}", "name": "{v|value}"})));
    let template = Template {
        method: "POST".into(),
        origin: "https://a.test".into(),
        path: "/trees/{v}/rows".into(),
        query: pair("q"),
        headers: pair("x-q"),
        body,
    };
    let (mut random, mut sent) = (Rng::with_seed(10), 0);
    for _ in 0..3000 {
        let value: String = (0..random.usize(..6)).map(|_| random.choice(MARKS).unwrap()).collect();
        let Ok(request) = template.fill(&Values::from_iter([("v".into(), value.as_str().into())])) else { continue };
        let segments = Vec::from_iter(
            request.url.path_segments().unwrap().map(|it| percent_decode_str(it).decode_utf8().unwrap()),
        );
        assert_eq!(
            (request.url.host_str(), &segments[..]),
            (Some("a.test"), &["trees".into(), value.as_str().into(), "rows".into()][..])
        );
        assert!(
            request.url.query_pairs().eq([("q".into(), value.as_str().into())]) && request.url.fragment().is_none()
        );
        assert!(request.headers[0].1 == value && !value.contains('\n'));
        let body: Value = serde_json::from_str(&request.body.unwrap()).unwrap();
        assert_eq!(body, json!({"query": format!("{{ tree(name: {}) }}", json!(value)), "name": value}));
        sent += 1;
    }
    assert!(sent > 1000);
}

#[test]
fn arguments_go_into_an_address() {
    let arguments = json!({"id": "a/b", "q": "x&y", "tag": [1, 2]});
    let filled =
        with_arguments(&url("https://a.test/trees/{id}?q=old&z={{q}}"), arguments.as_object().unwrap()).unwrap();
    assert_eq!(filled.as_str(), "https://a.test/trees/a%2Fb?z=%7B%7Bq%7D%7D&q=x%26y&tag=1&tag=2");
}

#[test]
fn a_site_may_point_only_at_itself() {
    for (site, target, expected) in [
        ("https://www.a.test", "https://api.a.test/v1", true),
        ("http://a.test", "https://a.test", true),
        ("https://a.test", "https://a.test:6379", false),
        ("https://a.test", "https://b.test", false),
        ("https://a.test", "http://10.0.0.1", false),
        ("https://one.github.io", "https://two.github.io", false),
        ("http://127.0.0.1:1", "http://127.0.0.1:2", false),
        ("http://localhost:1", "http://db.localhost:1", false),
    ] {
        assert_eq!(is_own(&url(site), &url(target)), expected, "{site} to {target}");
    }
}

#[test]
fn a_request_that_may_change_something_is_no_read() {
    let graphql = |document: &str| json!({"query": document}).to_string();
    for (method, path, body, expected) in [
        ("GET", "/trees/7", String::new(), Effect::Read),
        ("GET", "/add-ons", String::new(), Effect::Read),
        ("GET", "/trees/delete/7", String::new(), Effect::Write),
        ("GET", "/index.php?action=logout", String::new(), Effect::Write),
        ("GET", "/gql?query=mutation{fell}", String::new(), Effect::Write),
        ("POST", "/search", graphql("mutation"), Effect::Read),
        ("POST", "/trees", graphql("pears"), Effect::Unknown),
        ("POST", "/gql", graphql("query Q($mutation: String = \"} mutation {\") { mutation }"), Effect::Read),
        ("POST", "/gql", graphql("# query\nquery A { a(b: \"\"\"{\"\"\") } mutation B { fell }"), Effect::Write),
        ("POST", "/gql", format!("[{}, {{}}]", graphql("{ a }")), Effect::Unknown),
        ("PUT", "/search", String::new(), Effect::Write),
    ] {
        assert_eq!(
            effects::of(method, &url(&format!("https://a.test{path}")), Some(body.as_bytes())),
            expected,
            "{path} {body}"
        );
    }
}

fn any_json(random: &mut Rng, depth: usize) -> Value {
    const KEYS: &str = "get parameters name in required schema $ref type items enum default anyOf properties servers url example \
        variables security kind ofType fields args defaultValue /a/{a} /é";
    const WORDS: &str = "path query header array object integer a é #/paths #/paths/~1é/get/parameters/0 {a} NON_NULL LIST OBJECT SCALAR Q Int first edges";
    let pick = |random: &mut Rng, list: &'static str| random.choice(Vec::from_iter(list.split_whitespace())).unwrap();
    match random.usize(..if depth == 0 { 2 } else { 5 }) {
        0 => pick(random, WORDS).into(),
        1 => true.into(),
        2 => (0..random.usize(..3)).map(|_| any_json(random, depth - 1)).collect(),
        _ => (0..random.usize(..9)).map(|_| (pick(random, KEYS), any_json(random, depth - 1))).collect(),
    }
}

#[test]
fn any_description_gives_only_reads_of_its_own_site() {
    let (mut random, home, mut tools) = (Rng::with_seed(10), url("https://a.test/"), 0);
    for _ in 0..600 {
        let mut any = || any_json(&mut random, 3);
        let parameters = json!([any(), {"name": "a", "in": "path", "example": 1, "schema": any()}, {"name": "b", "in": "query", "schema": any()}]);
        let paths = json!({"/é": any(), "/a/{a}": {"servers": any(), "get": {"parameters": parameters}}});
        let field = json!({"name": "a", "args": any(), "type": {"kind": "OBJECT", "name": "Q"}});
        let schema = json!({"data": {"__schema": {"queryType": {"name": "Q"}, "types": [{"name": "Q", "fields": [field, any()]}]}}});
        let described = openapi::read(&json!({"openapi": "3.1.0", "paths": paths}).to_string(), &home).unwrap();
        for tool in described.tools.into_iter().chain(Schema::of(schema).unwrap().tools(&home).tools) {
            let Ok(request) = tool.conform(&tool.example()).and_then(|values| tool.template().unwrap().fill(&values))
            else {
                continue;
            };
            assert!(is_own(&home, &request.url));
            assert_eq!(
                effects::of(&request.method, &request.url, request.body.as_deref().map(str::as_bytes)),
                Effect::Read
            );
            tools += 1;
        }
        let text = any().to_string();
        assert!(pages::opensearch(&text, &home).is_err() && skill::read_routes(&text).is_err());
    }
    assert!(tools > 600);
}

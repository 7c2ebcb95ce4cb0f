//! The score, and the tools that lead to pages.

use super::{Agent, names, parameter};
use crate::harness::{PROSE, Response, Site, json, page};

fn ready_site() -> Site {
    let site = Site::start();
    let head = r#"<link rel=search type="application/opensearchdescription+xml" href=/search.xml>
        <script type="application/ld+json">{"@type": "Farm", "name": "Orchard"}</script>"#;
    let forms =
        "<form action=/filter><input name=q aria-label=Words><select name=kind><option>pear<option>plum</select>
        <input type=hidden name=lang value=en></form><form action=/account/logout><input name=all></form>
        <form method=post action=/order><input name=count></form>";
    let search = r#"<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/"><Description>Searches trees</Description>
        <Url type="text/html" template="/find?words={searchTerms}&amp;page={startPage?}"/></OpenSearchDescription>"#;
    let entries = ["/trees/comice", "/trees/bosc", "/trees/seckel", "/private/a", "/private/b", "/private/c", "/about"];
    let entries = entries.map(|path| format!("<url><loc>{}</loc></url>", site.url(path))).concat();
    site.serve("/", Response::html(page(&format!("{head}<p>{PROSE}</p>{forms}"))))
        .serve("/search.xml", Response::new("application/opensearchdescription+xml", search))
        .serve("/robots.txt", Response::text("Sitemap: /map.xml"))
        .serve("/map.xml", Response::new("application/xml", format!("<urlset>{entries}</urlset>")))
        .serve("/llms.txt", Response::text("# Orchard"))
        .serve(
            "/.well-known/unbrowse.json",
            Response::json(json!({"version": 1, "openapi": "/v1/api.yaml", "exclude": ["/private"]})),
        )
        .serve("/v1/api.yaml", Response::text("\u{feff}openapi: 3.1.0\r\npaths: {}\r\n"))
        .serve("/mcp", Response::text("").status(401).header("www-authenticate", "Bearer resource_metadata=\"/oauth\""))
        .route("/find", |request| Response::html(page(&format!("Found {}", parameter(request, "words")))))
        .route("/filter", |request| Response::html(page(&format!("Filtered {}", request.query))));
    ["comice", "bosc"]
        .iter()
        .for_each(|name| _ = site.serve(&format!("/trees/{name}"), Response::html(page(&format!("All on {name}")))));
    site
}

#[test]
fn each_signal_earns_its_points_and_a_refresh_is_limited() {
    let (agent, site) = (Agent::start(&[]), ready_site());
    let score = |refresh| agent.ask("readiness", json!({"url": site.url("/"), "refresh": refresh}));
    let card = score(false);
    let points = Vec::from_iter(card["signals"].as_array().unwrap().iter().map(|it| it["points"].as_u64().unwrap()));
    assert_eq!((points, &card["score"]), (vec![20, 20, 10, 10, 10, 10, 10, 5, 5], &json!(100)), "{card:#}");
    let _ = [false, true, true].map(score);
    assert_eq!(site.hits("/").len(), 2);

    let printed = agent.run(&["site", "check", &site.url("/")]);
    assert!(
        printed.output().starts_with("Ready for agents: 100 of 105")
            && printed.output().contains("+5  Let clients list"),
        "{printed:?}"
    );
}

#[test]
fn a_shell_or_a_wall_earns_nothing() {
    let agent = Agent::start(&[]);
    let shell = Response::html(page("<div id=root></div><script>root.append('Hello')</script>"));
    for (reply, score) in
        [(shell, 10), (Response::html(page("Verify you are human")).status(403), 0), (Response::json(json!({})), 10)]
    {
        let site = Site::start();
        site.serve("*", reply);
        assert_eq!(agent.ask("readiness", json!({"url": site.url("/")}))["score"], score);
        assert_eq!(agent.tool_names(&site.url("/")), [""; 0]);
    }
    agent.call("readiness", json!({"url": "http://unlisted.invalid/"})).refused("blocked");
}

#[test]
fn searches_forms_and_patterns_become_tools() {
    let (agent, site) = (Agent::start(&[]), ready_site());
    let listed = agent.ask("site_tools", json!({"url": site.url("/")}));
    assert_eq!(names(&listed["tools"]), ["search", "search_filter_form", "read_trees"], "{listed:#}");
    assert!(
        ["behind OAuth", "excludes it", "changes something"]
            .iter()
            .all(|it| listed["skipped"].to_string().contains(it))
    );
    let call =
        |tool, arguments| agent.call("site_call", json!({"url": site.url("/"), "tool": tool, "arguments": arguments}));
    call("search", json!({"query": "a&page=9"})).has("Found a&page=9");
    call("search_filter_form", json!({"q": "ripe"})).has("q=ripe&kind=pear&lang=en");
    call("search_filter_form", json!({"kind": "fig"})).refused("bad_input");
    call("read_trees", json!({"id": "bosc"})).has("All on bosc");
    agent
        .call("get", json!({"intent": "search the trees", "url": site.url("/"), "arguments": {"query": "old"}}))
        .has("Found old");
    assert!(
        site.hits("/account/logout").is_empty() && site.hits("/order").is_empty() && site.hits("/private/a").is_empty()
    );
}

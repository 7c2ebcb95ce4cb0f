//! A route's life, on applications that are built in different ways.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::{Agent, app, names, orchard, parameter, trees};
use crate::ecosystem::bundle;
use crate::harness::{PROSE, Response, Site, json, page};

/// Learns from the first of `pages`. The others must then come by the route, with no page, as a render gives them.
#[track_caller]
fn check(agent: &Agent, site: &Site, pages: [&str; 3], session: Option<&str>) -> Value {
    let get = |path, refresh| {
        agent.ask(
            "get",
            json!({"intent": "list the trees", "url": site.url(path), "session": session, "refresh": refresh}),
        )
    };
    let first = get(pages[0], false);
    assert!(first["via"] == "render" && first["notes"].is_null(), "{first:#}");
    let documents = || {
        site.log()
            .iter()
            .filter(|request| request.header("accept").is_some_and(|it| it.starts_with("text/html")))
            .count()
    };
    let (before, routed) = (documents(), [pages[1], pages[2]].map(|path| get(path, false)));
    assert_eq!(documents(), before, "{routed:#?}");
    for (path, routed) in pages[1..].iter().zip(&routed) {
        let rendered = get(path, true);
        assert_eq!([&routed["via"], &rendered["via"]], ["route", "render"]);
        assert!(
            routed["result"] == rendered["result"] && routed["result"] != first["result"],
            "{routed:#} {rendered:#}"
        );
    }
    routed[1]["result"].clone()
}

fn bundled(entry: &str) -> Site {
    let site = Site::of(page("<div id=app></div><script src=/app.js></script>"));
    site.serve("/app.js", bundle(entry, "--format=iife"));
    site
}

#[test]
fn a_query_is_a_hole_and_the_route_lasts() {
    let (agent, site) = (Agent::start(&[]), orchard());
    let last =
        check(&agent, &site, ["/search?q=Comice", "/search?q=Bosc&utm_source=mail", "/search?q=a%26b+%C3%A9"], None);
    assert_eq!(last, json!({"items": trees("a&b é")}));
    assert_eq!(site.hits("/track").len(), 3);

    let agent = agent.restart(0);
    let by_argument =
        agent.ask("get", json!({"intent": "trees", "url": site.url("/search"), "arguments": {"q": "Anjou"}}));
    assert_eq!((&by_argument["via"], &by_argument["result"]["items"]), (&json!("route"), &trees("Anjou")));
    let tool = &agent.ask("site_tools", json!({"url": site.url("/")}))["tools"][0];
    let called =
        agent.ask("site_call", json!({"url": site.url("/"), "tool": tool["name"], "arguments": {"q": "Forelle"}}));
    assert_eq!((&tool["source"], &called["result"]["items"]), (&json!("learned"), &trees("Forelle")));
    assert_eq!(agent.restart(2).get(&site.url("/search?q=Anjou"))["via"], "render");
}

#[test]
fn a_path_is_a_hole_by_xhr() {
    let (agent, site) = (Agent::start(&[]), Site::start());
    let script = "const xhr = new XMLHttpRequest(); xhr.onload = () => show(JSON.parse(xhr.responseText));
        xhr.open('GET', `/data/rows/${location.pathname.split('/')[2]}.json?limit=10&_=${Date.now()}`); xhr.send()";
    site.route("*", move |request| match request.path.strip_prefix("/data/rows/") {
        Some(file) => Response::json(trees(&format!("Row {}", file.trim_end_matches(".json")))),
        None => app(script),
    });
    assert_eq!(check(&agent, &site, ["/rows/10", "/rows/7", "/rows/4096"], None), trees("Row 4096"));
    assert_eq!(parameter(&site.hits("/data/rows/7.json")[0], "limit"), "10");
    assert_eq!(
        agent.ask("get", json!({"intent": "trees", "url": site.url("/rows/10"), "arguments": {"id": 5}}))["result"],
        trees("Row 5")
    );
}

#[test]
fn a_page_number_becomes_an_offset_in_react() {
    let (agent, site) = (Agent::start(&[]), bundled("tests/apps/routed_react.jsx"));
    site.route("/api/trees", |request| {
        Response::json(json!({"items": trees(&format!("From{}", parameter(request, "offset")))}))
    });
    assert_eq!(check(&agent, &site, ["/?page=2", "/?page=1", "/?page=9"], None)["items"], trees("From24"));
}

#[test]
fn a_graphql_query_is_sent_by_post_in_vue() {
    let (agent, site) = (Agent::start(&[]), bundled("tests/apps/routed_vue.js"));
    site.route("/gql", |request| {
        let body: Value = serde_json::from_slice(&request.body).unwrap();
        Response::json(json!({"data": {"row": {"trees": trees(body["variables"]["name"].as_str().unwrap())}}}))
    });
    assert_eq!(
        check(&agent, &site, ["/#/rows/upper", "/#/rows/lower", "/#/rows/far"], None)["row"]["trees"],
        trees("far")
    );
}

#[test]
fn a_token_is_handed_from_one_reply_to_the_next_in_lit() {
    let (agent, site, issued) =
        (Agent::start(&[]), bundled("tests/apps/routed_lit.js"), Arc::new(Mutex::new(Vec::new())));
    let unused = issued.clone();
    site.route("/api/grant", move |_| {
        let ticket = format!("tk{:x}", fastrand::u64(..));
        issued.lock().unwrap().push(format!("Bearer {ticket}"));
        Response::json(json!({"grant": {"ticket": ticket}}))
    });
    site.route("/api/guarded", move |request| {
        match unused.lock().unwrap().pop().as_deref() == request.header("authorization") {
            true => Response::json(json!({"items": trees(&parameter(request, "kind"))})),
            false => Response::text("").status(403),
        }
    });
    check(&agent, &site, ["/?kind=Comice", "/?kind=Bosc", "/?kind=Seckel"], None);
    assert!(!agent.stored().contains(&site.hits("/api/guarded")[0].header("authorization").unwrap()[7..]));
}

#[test]
fn a_signed_in_route_uses_the_callers_own_session_and_keeps_nothing_of_it() {
    let (agent, site) = (Agent::start(&[]), Site::of(page("An orchard.")));
    site.route("/enter", |request| {
        let name = parameter(request, "as");
        let script =
            format!("<script>localStorage.auth = JSON.stringify({{ jwt: 'planted-token-{name}' }})</script>Welcome");
        Response::html(page(&script)).header("set-cookie", &format!("sid=planted-cookie-{name}"))
    });
    let script = "const headers = { authorization: 'Bearer ' + JSON.parse(localStorage.auth).jwt };
        const { id } = await json('/api/me', { headers }); show(await json(`/api/growers/${id}/trees?q=${q}`, { headers }))";
    site.route(
        "/mine",
        move |request| if request.header("cookie").is_some() { app(script) } else { Response::redirect("/login") },
    );
    site.serve(
        "/login",
        Response::html(page("<form method=post><input name=user><input type=password name=word></form>")),
    );
    let owner = |request: &crate::harness::Request| {
        let name = request.header("cookie")?.strip_prefix("sid=planted-cookie-")?;
        (request.header("authorization")?.ends_with(name)).then(|| name.to_owned())
    };
    site.route("*", move |request| match (owner(request), &*request.path) {
        (Some(name), "/api/me") => Response::json(json!({"id": 770_000 + name.len(), "mail": "planted@example.test"})),
        (Some(name), path) if path == format!("/api/growers/{}/trees", 770_000 + name.len()) => {
            Response::json(trees(&format!("{name} {}", parameter(request, "q"))))
        }
        _ => Response::text("").status(401),
    });
    let step = agent.get(&site.url("/mine?q=old"))["next_step"].take();
    agent.call(step["tool"].as_str().unwrap(), step["arguments"].clone()).has("password");

    agent.session("one").visit(&site.url("/enter?as=ann")).ok();
    agent.session("two").visit(&site.url("/enter?as=boris")).ok();
    check(&agent, &site, ["/mine?q=planted-search", "/mine?q=young", "/mine?q=old"], Some("one"));
    let other = agent.ask("get", json!({"intent": "trees", "url": site.url("/mine?q=old"), "session": "two"}));
    assert_eq!((&other["via"], &other["result"]), (&json!("route"), &trees("boris old")));
    assert!(agent.get(&site.url("/mine?q=old"))["result"].is_null());
    assert!(!agent.stored().contains("planted") && !agent.stored().contains("77000"));
    agent.run(&["routes", "export", "127.0.0.1", "unwritten"]).failed(1, "it needs a session");
}

#[test]
fn what_cannot_be_trusted_is_not_learned() {
    let (agent, site, loads) = (Agent::start(&[]), orchard(), AtomicU64::new(7_310_000));
    site.route("/once", move |_| {
        app(&format!("show((await json(`/api/trees?q=${{q}}&n=x{}`)).items)", loads.fetch_add(1, SeqCst)))
    });
    site.serve("/built", app("show((await json(`/_next/data/k3J9x0Qm2LpZ/trees?q=${q}`)).items)"));
    site.serve("/sliced", app("show((await json(`/api/trees?q=${q}`)).items.slice(1))"));
    site.serve("/posted", app("show((await json(`/api/pick?q=${q}`, { method: 'POST' })).items)"));
    site.serve("/closed", app("show((await json(`/private/trees?q=${q}`)).items)"));
    site.serve(
        "/merged",
        app("show([...(await json(`/api/trees?q=${q}`)).items, ...(await json(`/api/trees?q=other`)).items])"),
    );
    site.serve("/.well-known/unbrowse.json", Response::json(json!({"version": 1, "exclude": ["/private/"]})));
    for path in ["/_next/data/k3J9x0Qm2LpZ/trees", "/api/pick", "/private/trees"] {
        site.route(path, |request| Response::json(json!({"items": trees(&parameter(request, "q"))})));
    }
    let cases = [
        ("/once", "one-time"),
        ("/built", "hash"),
        ("/sliced", "only some"),
        ("/posted", "may change"),
        ("/closed", "no reply"),
        ("/merged", "several"),
    ];
    for (path, why) in cases {
        for kind in ["Comice", "Bosc"] {
            let got = agent.get(&site.url(&format!("{path}?q={kind}")));
            assert!(got["via"] == "render" && got["notes"].to_string().contains(why), "{path}: {got:#}");
            assert!(got["result"]["content"].to_string().contains(&format!("{kind} gnarled")));
        }
    }
    assert_eq!(site.hits("/api/pick").len(), 2);
    assert!(agent.run(&["routes", "list"]).output().starts_with("No route") && !agent.stored().contains("x7310"));
}

#[test]
fn a_token_that_a_replay_finds_spent_is_not_promoted() {
    let (agent, site, is_fresh) = (Agent::start(&[]), Site::start(), Arc::new(Mutex::new(false)));
    let own = is_fresh.clone();
    site.route("/search", move |_| {
        *own.lock().unwrap() = true;
        app("show(await json(`/api/trees?q=${q}&mode=once`))")
    });
    site.route("/api/trees", move |request| match std::mem::take(&mut *is_fresh.lock().unwrap()) {
        true => Response::json(trees(&parameter(request, "q"))),
        false => Response::json(trees("Stale")),
    });
    for kind in ["Comice", "Bosc"] {
        let got = agent.get(&site.url(&format!("/search?q={kind}")));
        assert_eq!((&got["via"], &got["result"]), (&json!("render"), &trees(kind)));
    }
    assert!(agent.run(&["routes", "list"]).output().starts_with("observed"));
}

#[test]
fn after_the_api_changes_the_caller_gets_what_the_page_shows() {
    let wrong = [
        Response::text("").status(404),
        Response::html(page("Moved")),
        Response::json(json!({"items": []})),
        Response::json(json!({"items": trees("Default")})),
        Response::json(json!({"items": [{"title": "Seckel", "baskets": 101}]})),
        Response::json(json!({"items": [{"name": "Seckel", "baskets": "many"}]})),
    ];
    let agent = Agent::start(&[]);
    for reply in wrong {
        let site = orchard();
        agent.get(&site.url("/search?q=Comice"));
        site.serve("/api/trees", reply).serve("/search", app("show(await json('/v2/trees?like=' + q))"));
        site.route("/v2/trees", |request| Response::json(trees(&parameter(request, "like"))));
        for (kind, via) in [("Seckel", "render"), ("Bosc", "route")] {
            let got = agent.get(&site.url(&format!("/search?q={kind}")));
            assert_eq!((&got["via"], &got["result"]), (&json!(via), &trees(kind)));
        }
    }
}

#[test]
fn a_route_outlives_an_empty_result_and_not_its_api() {
    let (agent, site) = (Agent::start(&[]), orchard());
    site.route("/api/trees", |request| Response::json(json!({"items": Some(parameter(request, "q")).filter(|it| it != "None").map_or(json!([]), |it| trees(&it))})));
    let vias = ["Comice", "None", "Bosc"].map(|kind| agent.get(&site.url(&format!("/search?q={kind}")))["via"].take());
    assert_eq!(vias, ["render", "render", "route"]);
    site.serve("/api/trees", Response::text("").status(410)).serve("/search", Response::html(page(PROSE)));
    assert!(agent.get(&site.url("/search?q=Bosc"))["result"]["content"].to_string().contains(PROSE));
    assert!(
        agent.run(&["routes", "list"]).output().starts_with("demoted")
            && names(&agent.ask("site_tools", json!({"url": site.url("/")}))["tools"]).is_empty()
    );
}

#[test]
fn an_argument_is_typed_where_the_address_does_not_take_it_and_nothing_is_written() {
    let (agent, site) = (Agent::start(&[]), orchard());
    let script = "fetch('/api/visits/1', { method: 'PUT' }).catch(() => {});
        const field = document.body.appendChild(Object.assign(document.createElement('input'), { name: 'kind' }));
        field.onkeydown = async () => { fetch('/api/recent', { method: 'POST' }).catch(() => {}); show((await json('/api/trees?q=' + field.value)).items) }";
    site.serve("/box", app(script));
    for (kind, via) in [("Comice", "render"), ("Bosc", "route")] {
        let got = agent.ask("get", json!({"intent": "trees", "url": site.url("/box"), "arguments": {"kind": kind}}));
        assert_eq!((&got["via"], &got["result"]["items"]), (&json!(via), &trees(kind)), "{got:#}");
    }
    assert!(site.hits("/api/visits/1").is_empty() && site.hits("/api/recent").is_empty());
}

#[test]
fn html_beats_a_render_and_a_bot_wall_is_a_gate() {
    let (agent, site) =
        (Agent::start(&[]), Site::of(page(&format!("<p>{PROSE} {PROSE}</p><script>fetch('/ran')</script>"))));
    assert!(agent.get(&site.url("/"))["via"] == "html" && site.hits("/ran").is_empty());
    site.serve("/wall", Response::html(page("Verify you are human")).status(403));
    assert_eq!(agent.get(&site.url("/wall"))["gate"]["type"], "deny");
    agent.call("get", json!({"intent": "trees", "url": site.url("/none")})).refused("fetch_failed").says("404");
    agent.call("get", json!({"intent": " ", "url": site.url("/")})).refused("bad_input");
}

#[test]
fn a_route_asks_as_its_page_would_for_any_value() {
    let agent = Agent::start(&[]);
    for (request, first, via) in [
        ("term=${q}&type=books", "books", ["render", "route", "route"]),
        ("q=${q}&fields=name,price", "price", ["render", "route", "route"]),
        ("q=${q}&region=${{ Oslo: 'north' }[q] ?? 'south'}", "Oslo", ["render", "render", "render"]),
        ("q=${q}&order=${['ripe'][0]}", "Oslo", ["render", "render", "route"]),
        ("f=title:${q} OR body:${q}", "planted", ["render", "render", "render"]),
        ("q=${q}&key=${{ own: 'planted-word' }.own}", "Oslo", ["render", "render", "render"]),
    ] {
        let site = Site::start();
        site.serve("/search", app(&format!("show(await json(`/api/trees?{request}`))")));
        site.route("/api/trees", |request| {
            Response::json(trees(&request.query.replace("%2C", ",").replace(['&', '=', '%'], " ")))
        });
        for (value, via) in [first, "Rome", "Bern"].into_iter().zip(via) {
            let got = agent.get(&site.url(&format!("/search?q={value}")));
            assert_eq!(got["via"], via, "{request} with {value}: {got:#}");
            let asked = site.hits("/api/trees").pop().unwrap().query;
            agent.read_full(&site.url(&format!("/search?q={value}")));
            assert_eq!(site.hits("/api/trees").pop().unwrap().query.replace("%2C", ","), asked.replace("%2C", ","));
        }
    }
    assert!(!agent.stored().contains("planted"));
}

#[test]
fn pages_from_zero_numbers_in_documents_and_unspaced_text_are_learned() {
    let (agent, site) = (Agent::start(&[]), Site::start());
    site.serve("/zero", app("show(await json(`/api/trees?page=${location.search.slice(6) - 1}`))"));
    site.serve("/inline", app("show(await json('/api/trees', { method: 'POST', body: JSON.stringify({ query: `{ row(id: ${location.search.slice(4)}) { name } }` }) }))"));
    site.serve(
        "/plain",
        app("list.append((await json(`/api/names?q=${q}`)).map((it) => `商品${it.name}です`).join(''))")
            .header("content-type", "text/html; charset=utf-8"),
    );
    site.route("/api/trees", |request| {
        Response::json(trees(
            &format!("{}{}", request.query, String::from_utf8_lossy(&request.body))
                .replace(|it: char| !it.is_ascii_digit(), ""),
        ))
    });
    site.route("/api/names", |request| {
        Response::json(json!([{"name": parameter(request, "q") + "の木"}, {"name": "古い林檎"}]))
    });
    check(&agent, &site, ["/zero?page=3", "/zero?page=1", "/zero?page=8"], None);
    check(&agent, &site, ["/inline?id=12", "/inline?id=7", "/inline?id=400"], None);
    check(&agent, &site, ["/plain?q=洋梨", "/plain?q=白桃", "/plain?q=甘柿"], None);
}

#[test]
fn a_sign_in_box_beside_the_content_is_no_wall_even_after_a_redirect() {
    let html =
        "<header><form><input type=password></form></header><main><p>The ferry leaves at noon on every day but Sunday.";
    let site = Site::of(page(html));
    site.serve("/old", Response::redirect("/"));
    let gleaner = crate::harness::Gleaner::start(&["--tools", "sites"]);
    for path in ["/", "/old"] {
        gleaner.call("get", json!({ "intent": "ferry", "url": site.url(path) })).has("at noon").lacks("next_step");
    }
}

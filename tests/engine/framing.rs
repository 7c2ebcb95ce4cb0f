//! What a reader gets of a page's frames and workers.

use crate::harness::{Gleaner, PROSE, Response, Site, json, page};

fn around(markup: &str) -> Site {
    Site::of(page(&format!("<p class=aside>Before</p>{markup}<p>After</p>")))
}

#[test]
fn a_frame_is_read_in_its_place_with_its_own_styles_and_base() {
    let site = around("<iframe src=/guides/soil></iframe>");
    let inner = "<style>.aside { display: none }</style><p>See <a href=clay>clay</a><p class=aside>Concealed";
    site.serve("/guides/soil", Response::html(inner));
    let expected = format!("Before\n\nSee [clay]({})\n\nAfter", site.url("/guides/clay"));
    Gleaner::start(&[]).read_full(&site.url("/")).has(&expected).lacks("Concealed");
}

#[test]
fn a_hidden_frame_hides_its_text() {
    let gleaner = Gleaner::start(&[]);
    for hiding in ["hidden", "width=0 height=0", "style=visibility:hidden", "style=opacity:0"] {
        let site = around(&format!("<iframe {hiding} srcdoc='<p style=visibility:visible>Concealed'></iframe>"));
        gleaner.read_full(&site.url("/")).has("After").lacks("Concealed");
    }
}

#[test]
fn a_frame_of_another_origin_is_named_and_never_fetched() {
    let other = Site::of(page("<p>Foreign</p>"));
    let site = around(&format!("<iframe title=Map src={}></iframe><iframe src=/away></iframe>", other.url("/")));
    site.serve("/away", Response::redirect(&other.url("/")));
    Gleaner::start(&[]).read_full(&site.url("/")).has("[frame: Map]").lacks("Foreign");
    assert!(other.log().is_empty());
}

#[test]
fn error_pages_and_documents_that_refuse_frames_are_left_out() {
    let (gleaner, unwanted) = (Gleaner::start(&[]), || Response::html("<p>Unwanted"));
    for response in [
        unwanted().status(404),
        unwanted().header("X-Frame-Options", "DENY"),
        unwanted().header("Content-Security-Policy", "img-src *; frame-ancestors 'none'"),
    ] {
        let site = around("<iframe src=/inner></iframe>");
        site.serve("/inner", response);
        gleaner.read_full(&site.url("/")).has("After").lacks("Unwanted");
    }
}

#[test]
fn a_refresh_in_a_frame_moves_only_that_frame() {
    let site = around("<iframe src=/first></iframe>");
    site.serve("/first", Response::html("<meta http-equiv=refresh content='0; url=/second'><p>Wait"));
    site.serve("/second", Response::html("<p>Arrived"));
    Gleaner::start(&[]).read_full(&site.url("/")).has("Before\n\nArrived").lacks("Wait");
}

#[test]
fn the_landmarks_of_a_frame_do_not_displace_the_article() {
    let form =
        "<main><h1>Newsletter</h1><p>Join the many who get our letter about gardens every single week.</p></main>";
    let article = format!("<h1>Soil</h1><div><p>{}</p></div>", [PROSE; 4].join("</p><p>"));
    let site = Site::of(page(&format!("{article}<iframe srcdoc='{form}'></iframe>")));
    Gleaner::start(&[]).read(json!({"url": site.url("/")})).has(PROSE.trim());
}

#[test]
fn a_press_in_a_frame_runs_its_scripts_and_a_link_navigates_it() {
    let site = around("<iframe src=/first></iframe>");
    let first = "<button onclick='this.after(location.pathname)'>Show</button> <a href=/second>Next</a>";
    site.serve("/first", Response::html(first)).serve("/second", Response::html("<p>Arrived"));
    let gleaner = Gleaner::start(&[]);
    gleaner.read(json!({"session": "tab", "url": site.url("/")})).ok();
    for (selector, expected) in [("button", "/first"), ("a", "Arrived")] {
        gleaner.call("interact", json!({"session": "tab", "selector": selector})).ok();
        gleaner.read(json!({"session": "tab", "mode": "full"})).has("Before").has(expected);
    }
}

#[test]
fn endless_frames_and_workers_cost_no_text() {
    let gleaner = Gleaner::start(&["--js-timeout", "1s"]);
    let breeding = "for (const _ of 'ab') document.write(`<iframe src=/breed?${Math.random()}></iframe>`)";
    for script in [breeding, "new Worker('/breed.js')", "new Worker('data:,for(;;);')"] {
        let site = around(&format!("<script>{script}</script>"));
        site.serve("/breed", Response::html(format!("<script>{breeding}</script>")));
        site.serve("/breed.js", Response::script("new Worker('/breed.js'); new Worker('/breed.js')"));
        gleaner.read_full(&site.url("/")).has("Before").has("After");
    }
}

#[test]
fn failures_in_frames_workers_and_modules_are_reported() {
    let gleaner = Gleaner::start(&[]);
    for (markup, error) in [
        ("<iframe srcdoc='<script>inFrame()</script>'></iframe>", "inFrame is not defined"),
        ("<script>new Worker('data:,inWorker()')</script>", "inWorker is not defined"),
        ("<script>new Worker('/missing.js')</script>", "missing.js: status 404"),
        ("<script type=module>await 0; inModule()</script>", "inModule is not defined"),
        ("<script type=module>import '/missing.json' with { type: 'json' }</script>", "missing.json: status 404"),
        ("<body onload='inHandler()'>", "inHandler is not defined"),
    ] {
        let reply = gleaner.read_full(&around(markup).url("/"));
        assert!(reply.has("After").details()["js_errors"].to_string().contains(error), "{markup}");
    }
}

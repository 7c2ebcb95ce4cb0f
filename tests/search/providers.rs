use super::{answering, asking, urls};
use crate::harness::{Gleaner, Response, Site, json};

const PEARS: &str = "https://a.example/pears";

/// Asks for page 2 of 25 results. There must be one, with "Ripe & sweet" in its snippet.
#[track_caller]
fn check(provider: &str, response: Response, request: &str, url: &str) {
    let site = answering(response);
    let gleaner = Gleaner::spawn(&mut asking(&[(provider, &site)]));
    let found = gleaner.call("search", json!({ "query": "pears & plums", "count": 25, "page": 2 })).record();
    assert_eq!(urls(&found), [url.replace("SITE", &site.url(""))]);
    assert!(found["results"][0]["title"].as_str().unwrap().contains("Pears"), "{found}");
    assert!(found["results"][0]["snippet"].as_str().unwrap().ends_with("Ripe & sweet"), "{found}");
    let asked = &site.log()[0];
    assert_eq!(format!("{}?{}", asked.path, asked.query), request.replace("WORDS", "pears+%26+plums"));
}

#[test]
fn each_api_is_asked_and_read_in_its_own_way() {
    let (plain, marked) = ("Ripe & sweet", "<strong>Ripe</strong> &amp; sweet");
    let searx = json!({ "results": [{ "title": "Pears", "url": PEARS, "content": plain }] });
    check("searxng", Response::json(searx), "/search?q=WORDS&format=json&pageno=2", PEARS);
    let brave = json!({ "web": { "results": [{ "title": "Pears", "url": PEARS, "description": marked }] } });
    check("brave", Response::json(brave), "/res/v1/web/search?q=WORDS&count=20&offset=1", PEARS);
    let github = json!({ "items": [{ "full_name": "a/Pears", "html_url": PEARS, "description": plain }] });
    check("github", Response::json(github), "/search/repositories?q=WORDS&per_page=25&page=2", PEARS);
    let news = json!({ "hits": [{ "title": "Pears", "url": null, "objectID": "7", "story_text": marked }] });
    let thread = "https://news.ycombinator.com/item?id=7";
    check("hackernews", Response::json(news), "/api/v1/search?query=WORDS&tags=story&hitsPerPage=25&page=1", thread);
    let wiki = json!({ "query": { "search": [{ "title": "Pears or not?", "snippet": marked }] } });
    let request = "/w/api.php?action=query&list=search&format=json&srsearch=WORDS&srlimit=25&sroffset=25";
    check("wikipedia", Response::json(wiki), request, "SITE/wiki/Pears_or_not%3F");
    let atom = format!(
        "<feed xmlns='http://www.w3.org/2005/Atom'><entry><title>On\n Pears</title><summary>Ripe &amp; sweet</summary>\
         <link href='{PEARS}' rel='alternate'/><link href='{PEARS}.pdf' rel='related'/></entry></feed>"
    );
    let request = "/api/query?search_query=all%3Apears+AND+all%3Aplums&start=25&max_results=25";
    check("arxiv", Response::text(atom), request, PEARS);
}

#[test]
fn result_pages_are_read_without_adverts_or_click_counters() {
    let bing = "<ol id=b_results><li class=b_ad><ul><li class=b_algo><h2><a href=https://ad.example/>Ad</a></h2></ul>\
        <li class=b_algo><h2><a href='https://www.bing.com/ck/a?p=1&u=a1aHR0cHM6Ly9hLmV4YW1wbGUvcGVhcnM'>Pears</a></h2>\
        <p><span class=algoSlug_icon>Web</span>Ripe &amp; sweet</ol>";
    check("bing", Response::html(bing), "/search?q=WORDS&pq=WORDS&first=11&FORM=PERE", PEARS);
    let mojeek =
        format!("<ul class=results-standard><li><h2><a href={PEARS}>Pears</a></h2><p class=s>Ripe &amp; sweet</ul>");
    check("mojeek", Response::html(mojeek), "/search?q=WORDS&s=10", PEARS);
    let duck = "<div id=links><div class='result result--ad'><h2><a href=https://ad.example/>Ad</a></h2></div>\
        <div class='result web-result'><h2><a href='//duckduckgo.com/l/?uddg=https%3A%2F%2Fa.example%2Fpears'>Pears</a></h2>\
        <a class=result__snippet>Ripe &amp; sweet</a></div><form><input name=vqd value=4-1></form></div>";
    check("duckduckgo", Response::html(duck), "/html/?q=WORDS", PEARS);
}

#[test]
fn duckduckgos_next_page_is_asked_for_with_its_own_form() {
    let site = Site::start();
    let form = |label, start| {
        format!("<form><input type=submit value={label}><input name=s value={start}><input name=vqd value=4-1></form>")
    };
    site.serve("*", Response::html(format!("<div id=links>{}{}</div>", form("Previous", 0), form("Next", 25))));
    Gleaner::spawn(&mut asking(&[("duckduckgo", &site)]))
        .call("search", json!({ "query": "!w pears", "page": 2 }))
        .says("Nothing");
    let [first, second] = &site.log()[..] else { panic!("{:#?}", site.log()) };
    assert_eq!((&*first.query, &*second.method, &second.body[..]), ("q=w+pears", "POST", &b"s=25&vqd=4-1"[..]));
}

#[test]
fn each_refusal_says_what_it_means() {
    let failing = json!({ "results": [], "unresponsive_engines": [["one", "timeout"]] });
    for (provider, response, code, words) in [
        ("searxng", Response::text("").status(403), "not_configured", "json is among search.formats"),
        ("searxng", Response::json(failing), "fetch_failed", "its own engines failed"),
        ("searxng", Response::html("<h1>Welcome"), "fetch_failed", "not a list of results"),
        ("brave", Response::text("SUBSCRIPTION_TOKEN_INVALID").status(422), "not_configured", "GLEANER_SEARCH_API_KEY"),
        ("github", Response::text("").status(403), "fetch_failed", "rate limit"),
        ("wikipedia", Response::json(json!({ "error": { "code": "x" } })), "bad_input", "refused the query"),
        ("bing", Response::html("<div class=captcha>").status(503), "fetch_failed", "challenge"),
        ("mojeek", Response::html("<h1>Welcome"), "fetch_failed", "not a list of results"),
    ] {
        let site = answering(response);
        Gleaner::spawn(&mut asking(&[(provider, &site)]))
            .call("search", json!({ "query": "pears" }))
            .refused(code)
            .says(words);
        assert_eq!(site.log().len(), 1, "{provider}");
    }
    let site = answering(Response::json(json!({ "type": "search" })));
    assert_eq!(
        Gleaner::spawn(&mut asking(&[("brave", &site)])).call("search", json!({ "query": "pears" })).record()["count"],
        0
    );
}

use super::{column, on};
use crate::harness::{Gleaner, PROSE, Response, Site, json, page};

#[test]
fn the_summary_has_the_pages_identity_structure_and_site() {
    let site = Site::of(format!(
        r#"<!doctype html><html lang=en><title>Orchard</title><meta name=description content="Pears and more">
        <meta property=og:site_name content=Hillside><link rel=canonical href=/orchard>
        <script type=application/ld+json>{{"author": {{"name": "Ann"}}, "datePublished": "2025-09-01"}}</script>
        <nav aria-label=Site><a href=/a>A</a><a href=/b>B</a></nav>
        <main><h1>Orchard</h1><p>{PROSE}<h2 id=sales>Sales</h2><form><button>Order</button></form></main>"#
    ));
    site.serve("/robots.txt", Response::text("User-agent: *\nDisallow: /\nCrawl-delay: 2\nSitemap: /map.xml"));
    let mut summary = on(&Gleaner::start(&[]), &site, "browse", json!({})).record();
    assert!(summary["excerpt"].take().as_str().unwrap().starts_with(&PROSE[..100]));
    let expected = json!({
        "final_url": site.url("/"), "status": 200, "title": "Orchard", "description": "Pears and more",
        "site_name": "Hillside", "lang": "en",
        "metadata": { "canonical": site.url("/orchard"), "author": "Ann", "published": "2025-09-01" },
        "counts": { "links": 2, "forms": 1, "images": 0, "headings": 2, "controls": 1 },
        "outline": "# Orchard\n## Sales",
        "headings": [{ "level": 1, "text": "Orchard" }, { "level": 2, "text": "Sales", "id": "sales" }],
        "excerpt": null,
        "regions": [
            { "role": "navigation", "label": "Site", "links": 2 },
            { "role": "main", "forms": 1, "controls": 1, "headings": 2 },
        ],
        "collections": [], "llms_txt": false,
        "robots": { "allowed_for_us": false, "crawl_delay": 2.0, "sitemaps": [site.url("/map.xml")] },
    });
    assert_eq!(summary, expected);
}

#[test]
fn a_long_page_costs_a_few_hundred_tokens_and_says_what_is_left_out() {
    let section =
        |it| format!("<section aria-label='Part {it}'><h2>Part {it}</h2><p>{PROSE} <a href=/{it}>More</a></section>");
    let site = Site::of(page(&(0..500).map(section).collect::<String>()));
    let reply = on(&Gleaner::start(&["--no-site-hints"]), &site, "browse", json!({}));
    assert!(gleaner_distill::tokens::estimate(&reply.text) < 750, "{}", reply.text);
    assert_eq!(reply.says("toc").record()["counts"]["headings"], 500);
    assert_eq!(site.log().len(), 1);
}

#[test]
fn a_collection_that_a_script_drew_goes_into_extract_as_it_stands() {
    let site = Site::of(page(
        "<main></main><script>document.querySelector('main').innerHTML = ['Bosc', 'Comice', 'Seckel', 'Anjou'].map(
           (name, at) => `<div class=pear><h3><a href=/${at}>${name}</a></h3><b class=cost>£${at + 1}</b></div>`).join('')
         </script>",
    ));
    let gleaner = Gleaner::start(&[]);
    let collection = on(&gleaner, &site, "browse", json!({})).record()["collections"][0].take();
    let records = on(&gleaner, &site, "extract", collection).record()["records"].take();
    assert_eq!(column(&records, "title"), json!(["Bosc", "Comice", "Seckel", "Anjou"]));
    assert_eq!(records[1], json!({ "title": "Comice", "link": "/1", "price": "£2" }));
}

#[test]
fn credentials_go_to_the_page_and_not_to_the_sites_files() {
    let site = Site::of(page(PROSE));
    let auth = json!({ "auth": { "type": "bearer", "token": "windfall" } });
    on(&Gleaner::start(&[]), &site, "browse", auth).ok();
    assert_eq!(site.hit("/").header("authorization"), Some("Bearer windfall"));
    assert_eq!(["/robots.txt", "/llms.txt"].map(|path| site.hit(path).header("authorization").is_some()), [false; 2]);
}

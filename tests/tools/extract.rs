use super::{column, on};
use crate::harness::{Gleaner, Site, json, page};

fn shop() -> Site {
    let item = |it| format!("<li class=product><a href='/p?n={it}&amp;a'>Pear {it}</a> <b class=unit-price>£{it}</b>");
    Site::of(page(&format!(
        "<h1>Shop</h1><ul>{}</ul><p class=spare hidden>Gone",
        (0..60).map(item).collect::<String>()
    )))
}

#[test]
fn records_have_text_and_verbatim_attributes_and_go_on_by_offset() {
    let (site, gleaner) = (shop(), Gleaner::start(&[]));
    let fields = json!({ "name": "a", "link": { "selector": "> a", "attr": "href" } });
    let first = on(&gleaner, &site, "extract", json!({ "root": ".product", "fields": fields }));
    let record = first.says("offset 50").record();
    assert_eq!((&record["count"], &record["truncated"]), (&json!(50), &json!(true)));
    assert_eq!(record["records"][7], json!({ "name": "Pear 7", "link": "/p?n=7&a" }));
    let rest = json!({ "root": ".product", "fields": fields.to_string(), "offset": 58, "limit": "999" });
    assert_eq!(
        column(&on(&gleaner, &site, "extract", rest).record()["records"], "name"),
        json!(["Pear 58", "Pear 59"])
    );
    let whole = on(&gleaner, &site, "extract", json!({ "fields": { "title": "title", "heading": "h1" } }));
    assert_eq!(whole.record()["records"], json!([{ "title": "Orchard", "heading": "Shop" }]));
}

#[test]
fn a_field_may_lie_in_a_sibling_or_a_shadow_tree() {
    let site = Site::of(page(
        "<dl><dt>Bosc<dd>Russet<dt>Comice<dd>Green</dl><x-pear><template shadowrootmode=open><b>£2</b></template></x-pear>",
    ));
    let gleaner = Gleaner::start(&[]);
    let records = |root, field| {
        let reply = on(&gleaner, &site, "extract", json!({ "root": root, "fields": { "value": field } }));
        column(&reply.record()["records"], "value")
    };
    assert_eq!((records("dt", "+ dd"), records("x-pear", "b")), (json!(["Russet", "Green"]), json!(["£2"])));
}

#[test]
fn a_miss_comes_with_what_would_have_matched() {
    let (site, gleaner) = (shop(), Gleaner::start(&[]));
    let extract = |root: &str, fields| on(&gleaner, &site, "extract", json!({ "root": root, "fields": fields }));
    let missed = extract("li", json!({ "name": "a", "price": ".price" })).record();
    assert_eq!(
        (&missed["records"][0], &missed["missed"]),
        (&json!({ "name": "Pear 0" }), &json!({ "price": ".unit-price" }))
    );
    assert_eq!(extract("li.products", json!({ "name": "a" })).refused("bad_input").content(), "li.product");
    assert_eq!(extract("article", json!({ "name": "a" })).refused("bad_input").content(), "li.product");
    extract(".spare", json!({ "name": "a" })).refused("bad_input").says("only hidden");
    let read = on(&gleaner, &site, "read", json!({ "selector": ".prodcut" }));
    assert_eq!(read.refused("bad_input").content(), ".product");
}

#[test]
fn wrong_arguments_are_refused_before_any_fetch() {
    let (site, gleaner) = (shop(), Gleaner::start(&[]));
    for (arguments, fix) in [
        (json!({}), "fields is missing"),
        (json!({ "fields": {} }), "pass fields such as"),
        (json!({ "fields": { "name": { "css": "a" } } }), "{selector, attr}"),
        (json!({ "fields": { "name": "a::attr(href)" } }), "\"attr\""),
        (json!({ "fields": { "name": "a:contains(Pear)" } }), "cannot match by text"),
        (json!({ "fields": { "name": "a" }, "root": "//li" }), "not XPath"),
    ] {
        on(&gleaner, &site, "extract", arguments).refused("bad_input").says(fix);
    }
    on(&gleaner, &site, "read", json!({ "selector": "//li" })).refused("bad_input").says("not XPath");
    assert!(site.log().is_empty());
}

//! `links`, `forms`, `controls`, `find` and `data`.

use super::{column, on};
use crate::harness::{Gleaner, Response, Site, json, page};

#[test]
fn links_are_absolute_and_keep_their_index_under_a_filter() {
    let site = Site::of(page(
        "<a href=pears>Pears</a><a href='javascript:go()'>Go</a><a href=https://example.com/pear rel=nofollow>Out</a>
         <a href=/plums><img alt=Plums src=p.png></a>",
    ));
    let gleaner = Gleaner::start(&[]);
    let links = |arguments| on(&gleaner, &site, "links", arguments);
    let expected = json!([
        { "index": 0, "text": "Pears", "href": site.url("/pears"), "internal": true },
        { "index": 1, "text": "Out", "href": "https://example.com/pear", "rel": "nofollow", "internal": false },
        { "index": 2, "text": "Plums", "href": site.url("/plums"), "internal": true },
    ]);
    assert_eq!(links(json!({})).record(), json!({ "count": 3, "total": 3, "truncated": false, "links": expected }));
    let indexes = |arguments| column(&links(arguments).record()["links"], "index");
    assert_eq!(indexes(json!({ "filter": "PEAR" })), json!([0, 1]));
    assert_eq!(indexes(json!({ "internal_only": true })), json!([0, 2]));
    assert_eq!(indexes(json!({ "limit": 1, "offset": 1 })), json!([1]));
    links(json!({ "limit": 2 })).says("1 more of 3: call again with offset 2");
    links(json!({ "filter": "quince" })).says("None of the page's 3 links");
}

#[test]
fn forms_have_their_fields_as_they_stand_but_for_passwords() {
    let site = Site::of(page(
        "<form id=order action=/buy method=post><label>Name <input name=who required placeholder=Ann></label>
         <input type=password name=pin value=hunter2><input type=hidden name=csrf value=a1b2>
         <select name=size><option value=s>Small<option selected>Large</select></form>
         <input form=order type=checkbox name=gift disabled><script>order.who.value = 'Bo'</script>",
    ));
    let fields = json!([
        { "name": "who", "type": "text", "label": "Name", "value": "Bo", "placeholder": "Ann", "required": true },
        { "name": "pin", "type": "password" },
        { "name": "csrf", "type": "hidden", "value": "a1b2" },
        { "name": "size", "type": "select", "value": "Large",
          "options": [{ "value": "s", "label": "Small" }, { "value": "Large", "selected": true }] },
        { "name": "gift", "type": "checkbox", "value": "on", "disabled": true, "checked": false },
    ]);
    let form = json!({
        "index": 0, "id": "order", "action": site.url("/buy"), "method": "POST",
        "enctype": "application/x-www-form-urlencoded", "fields": fields,
    });
    assert_eq!(on(&Gleaner::start(&[]), &site, "forms", json!({})).record()["forms"], json!([form]));
}

#[test]
fn controls_have_their_state_and_a_selector_that_reaches_into_shadow_trees() {
    let site = Site::of(page(
        "<button aria-expanded=false>Menu</button><div role=tab aria-selected=true id=pears>Pears</div><a href=/a>Away</a>
         <pay-box></pay-box><script>document.querySelector('pay-box').attachShadow({mode: 'open'}).innerHTML =
         '<button disabled>Pay</button>'</script>",
    ));
    let gleaner = Gleaner::start(&[]);
    let expected = json!([
        { "text": "Menu", "selector": "button", "kind": "button", "role": "button", "expanded": false },
        { "text": "Pears", "selector": "#pears", "kind": "tab", "role": "tab", "selected": true },
        { "text": "Pay", "selector": "pay-box >>> button", "kind": "button", "role": "button", "disabled": true },
    ]);
    assert_eq!(on(&gleaner, &site, "controls", json!({})).record()["controls"], expected);
    on(&gleaner, &site, "read", json!({ "selector": "pay-box >>> button" })).has("Pay").lacks("Menu");
    on(&gleaner, &site, "forms", json!({})).says("controls outside any form");
}

#[test]
fn find_searches_pages_markdown_and_text() {
    let site = Site::of(page("<h1>Year</h1><h2>Spring</h2><p>Late <b>fro</b>st.<h2>Autumn</h2><p>No late\nfrost."));
    site.serve("/notes.md", Response::new("text/markdown", "# Year\n\n## Spring\n\nLate **frost**."));
    site.serve("/notes.txt", Response::text("\u{feff}Spring\r\nLate\r\nfrost."));
    site.serve("/tree.png", Response::new("image/png", *b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01"));
    let gleaner = Gleaner::start(&[]);
    let find = |path| gleaner.call("find", json!({ "url": site.url(path), "query": "LATE frost" }));
    let paths = |path| column(&find(path).record()["hits"], "heading_path");
    assert_eq!(paths("/"), json!(["Year > Spring", "Year > Autumn"]));
    assert_eq!((paths("/notes.md"), paths("/notes.txt")), (json!(["Year > Spring"]), json!([""])));
    find("/tree.png").refused("unsupported_type");
    on(&gleaner, &site, "find", json!({ "query": "frost", "max_hits": 1 })).says("offset 1");
    on(&gleaner, &site, "find", json!({ "query": "frost late" })).says("focus");
    on(&gleaner, &site, "find", json!({ "query": " " })).refused("bad_input");
}

#[test]
fn data_goes_on_in_the_middle_of_a_table_under_its_headers() {
    let rows: String = (0..100).map(|it| format!("<tr><td>Row {it}<td>{it}")).collect();
    let site = Site::of(page(&format!(
        r#"<script type=application/ld+json>{{"@graph": [{{"name": "Pear"}}]}}</script>
        <script type=application/ld+json>{{{{oops</script><table><tr><th>Row<th>Tons{rows}</table>
        <p itemscope><b itemprop=name>Plum</b>"#
    )));
    let gleaner = Gleaner::start(&["--max-tokens", "300"]);
    let (mut offset, mut replies) = (json!(0), Vec::new());
    while !offset.is_null() {
        replies.push(on(&gleaner, &site, "data", json!({ "offset": offset })).says("not JSON").record());
        offset = replies.last().unwrap()["next_offset"].clone();
    }
    let all = |name| replies.iter().flat_map(move |reply| reply[name].as_array().unwrap());
    assert!(replies.len() > 2 && all("tables").all(|table| table["headers"] == json!(["Row", "Tons"])));
    let tons = all("tables").flat_map(|table| table["rows"].as_array().unwrap()).map(|row| row[1].as_str().unwrap());
    assert!(tons.eq((0..100).map(|it| it.to_string()).collect::<Vec<_>>().iter().map(String::as_str)));
    assert_eq!((all("jsonld").count(), all("microdata").count()), (1, 1));
    let only = on(&gleaner, &site, "data", json!({ "kind": "JSONLD" })).lacks("tables").record();
    assert_eq!((&only["jsonld"], &only["counts"]), (&json!([{ "name": "Pear" }]), &json!({ "jsonld": 1 })));
}

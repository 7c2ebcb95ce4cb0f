//! Our own parsers of untrusted input, one test a format.

mod addons;
mod pages;
mod sites;

use gleaner_dom::style::LinkedSheets;
use gleaner_dom::{Dom, Page, Source, parse};
use url::Url;

const HTML: &str = include_str!("../../seeds/page.html");

/// An address, which is on `a.test` unless it says otherwise.
fn url(address: &str) -> Url {
    Url::parse("https://a.test/").unwrap().join(address).unwrap()
}

fn dom() -> Dom {
    parse::document(HTML, &|| false).dom
}

fn source() -> Source {
    Source { url: url("/#more"), status: 200, html: "".into(), is_cut: false }
}

fn page(dom: Dom, sheets: &LinkedSheets) -> Page {
    Page::new(source(), dom, sheets, &|| false)
}

//! HTML that is not a document of its own: a piece of Markdown, the summary in a feed, or the text of a PDF.

use gleaner_dom::style::LinkedSheets;
use gleaner_dom::{Dom, Page, Source, parse};
use url::Url;

use crate::ReadOptions;
use crate::view::View;
use crate::write::Writer;

pub fn page(html: &str, url: &Url, should_stop: &dyn Fn() -> bool) -> Page {
    let parse::Parsed { dom, is_cut } = parse::document(html, should_stop);
    let source = Source { url: url.clone(), status: 200, html: html.into(), is_cut };
    Page::new(source, dom, &LinkedSheets::default(), should_stop)
}

/// All that `html` shows, with no title.
pub fn convert(html: &str, url: &Url, options: &ReadOptions, should_stop: &dyn Fn() -> bool) -> String {
    let page = page(html, url, should_stop);
    let mut writer = Writer::new(View::new(&page, options));
    writer.write(Dom::DOCUMENT);
    writer.finish().0
}

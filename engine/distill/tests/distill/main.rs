//! The readers, through the crate's public functions.

mod accessibility;
mod budgets;
mod crawling;
mod extraction;
mod feeds;
mod hostile;
mod inspect;
mod markdown;
mod narrowing;
mod options;
mod replies;

use gleaner_distill::{Mode, ReadOptions, Reading, read};
use gleaner_dom::Page;
use pulldown_cmark::{Event, Options, Parser, Tag};

fn full() -> ReadOptions {
    ReadOptions { mode: Mode::Full, ..ReadOptions::default() }
}

#[track_caller]
fn reading(html: &str, options: &ReadOptions) -> Reading {
    read(&Page::from_html(&format!("<!doctype html>{html}")), options).expect("the page can be read")
}

/// Reads each page, and reports every one that comes out otherwise.
#[track_caller]
fn check(options: &ReadOptions, cases: &[(&str, &str)]) {
    let fault = |(html, expected): &(&str, &str)| {
        let actual = reading(html, options).text().to_owned();
        (actual != *expected).then(|| format!("\n{html}\n  expected {expected:?}\n    actual {actual:?}"))
    };
    let faults: String = cases.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults}");
}

fn parsed(markdown: &str) -> Parser<'_> {
    Parser::new_ext(
        markdown,
        Options::ENABLE_GFM
            | Options::ENABLE_TABLES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_FOOTNOTES
            | Options::ENABLE_TASKLISTS,
    )
}

/// Fails if a viewer, with or without GFM, would find an image, HTML or a link that runs something.
#[track_caller]
fn assert_inert(markdown: &str) {
    for event in parsed(markdown).chain(Parser::new(markdown)) {
        let is_live = match &event {
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => true,
            Event::Start(Tag::Link { dest_url, .. }) => dest_url.starts_with("javascript:"),
            _ => false,
        };
        assert!(!is_live, "{event:?} in:\n{markdown}");
    }
}

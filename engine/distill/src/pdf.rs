//! A PDF's text as a Page, so that it is escaped, made safe and searched like any other.

use std::collections::BTreeMap;
use std::fmt::Write;

use gleaner_dom::Page;
use quick_xml::escape::minimal_escape;
use url::Url;

use crate::fragment;

/// What heads each page, before its number. The marks are headings of the lowest level, so that no section ends at one.
pub(crate) const PAGE_MARK: &str = "Page ";

/// A longer block is no heading, whatever its size.
const LONGEST_HEADING: usize = 200;

/// `pages` has the paragraphs of each page, with the size of their type. Type that is larger than most makes a heading.
pub fn pdf_page(title: &str, pages: &[Vec<(String, f32)>], should_stop: &dyn Fn() -> bool) -> Page {
    let mut amounts = BTreeMap::<u32, usize>::new();
    pages.iter().flatten().for_each(|(text, size)| *amounts.entry(size.round() as u32).or_default() += text.len());
    let usual = amounts.into_iter().max_by_key(|&(_, amount)| amount).map_or(1, |(size, _)| size.max(1)) as f32;

    let mut html = format!("<!doctype html><title>{0}</title><h1>{0}</h1>", minimal_escape(title));
    for (index, blocks) in pages.iter().enumerate() {
        _ = write!(html, "<h6>{PAGE_MARK}{}</h6>", index + 1);
        for (text, size) in blocks {
            let tag = match size / usual {
                _ if text.len() > LONGEST_HEADING || !text.contains(char::is_alphabetic) => "p",
                // Dots lead from a line of the contents to its page.
                _ if text.contains(". . .") || text.contains("....") => "p",
                1.6.. => "h2",
                1.3.. => "h3",
                1.15.. => "h4",
                0.85.. if is_numbered_heading(text) => "h4",
                _ => "p",
            };
            _ = write!(html, "<{tag}>{}</{tag}>", minimal_escape(text).replace('\n', "<br>"));
        }
    }
    fragment::page(&html, &Url::parse("about:blank").expect("the address is valid"), should_stop)
}

/// Papers set their headings no larger than their text, as in "3.2 Results" or "IV. METHOD".
fn is_numbered_heading(text: &str) -> bool {
    let Some((number, title)) = text.split_once(' ') else { return false };
    let is_number = |part: &str| matches!(part.len(), 1 | 2) && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_decimal = number.trim_end_matches('.').split('.').all(is_number);
    let is_roman = number.strip_suffix('.').is_some_and(|number| number.chars().all(|digit| "IVX".contains(digit)));
    let is_subsection = is_decimal && number.trim_end_matches('.').contains('.');
    // A line of the contents ends in the number of a page.
    title.len() <= 80
        && title.starts_with(char::is_uppercase)
        && title.ends_with(char::is_alphabetic)
        && !title.contains('\n')
        && (is_subsection || ((is_decimal || is_roman) && !title.contains(char::is_lowercase)))
}

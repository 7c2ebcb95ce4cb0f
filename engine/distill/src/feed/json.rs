//! <https://www.jsonfeed.org/version/1.1/>

use serde_json::Value;

use super::{Entry, Feed, MOST_ENTRIES, as_html};

pub fn parse(source: &str) -> Feed {
    match serde_json::from_str::<Value>(source) {
        Ok(feed) => {
            let entries = feed["items"].as_array().into_iter().flatten().take(MOST_ENTRIES + 1).map(entry).collect();
            Feed { head: entry(&feed), entries, broken_at: (!feed["items"].is_array()).then_some(1) }
        }
        Err(error) => Feed { broken_at: Some(error.line()), ..Feed::default() },
    }
}

fn entry(item: &Value) -> Entry {
    let first = |paths: &[&str]| {
        let mut texts = paths.iter().filter_map(|path| item.pointer(path)?.as_str());
        texts.find(|text| !text.is_empty()).unwrap_or_default().to_owned()
    };
    let html = Some(first(&["/content_html"])).filter(|html| !html.is_empty());
    Entry {
        title: as_html(&first(&["/title"])),
        link: first(&["/url", "/external_url", "/home_page_url"]),
        date: first(&["/date_published", "/date_modified"]),
        author: first(&["/authors/0/name", "/author/name"]),
        summary: as_html(&first(&["/summary", "/description"])),
        content: html.unwrap_or_else(|| as_html(&first(&["/content_text"]))),
        enclosure: first(&["/attachments/0/url"]),
    }
}

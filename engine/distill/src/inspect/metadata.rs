//! What a page declares about itself.

use gleaner_dom::Dom;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::Value;

use super::{Inspector, clip};

const LONGEST_WORDS: usize = 100;
const LONGEST_DESCRIPTION: usize = 200;
const LONGEST_ADDRESS: usize = 300;

#[derive(Debug, Serialize)]
pub struct Identity {
    title: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    description: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    site_name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    lang: String,
    metadata: Metadata,
}

#[derive(Debug, Serialize)]
struct Metadata {
    #[serde(skip_serializing_if = "Option::is_none")]
    canonical: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    image: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    author: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    published: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    modified: String,
}

impl Inspector<'_> {
    /// From `meta` and `link` elements, and for what they leave out from JSON-LD.
    pub(super) fn identity(&self, headline: &str) -> Identity {
        let (declared, linked) = (self.declarations(), self.json_ld().items);
        let first = |names: &[&str]| names.iter().find_map(|name| declared.get(*name).copied());
        let either =
            |names: &[&str], key: &str| first(names).or_else(|| linked.iter().find_map(|item| name_of(&item[key])));
        let words = |text: Option<&str>| clip(text.unwrap_or_default(), LONGEST_WORDS);
        let address = |text: Option<&str>| {
            self.targets().absolute(text?).map(String::from).filter(|url| url.len() <= LONGEST_ADDRESS)
        };
        let title = self.dom.title(Dom::DOCUMENT);
        let title = [&title, first(&["og:title"]).unwrap_or_default(), headline].into_iter().find(|it| !it.is_empty());
        let lang = self.dom.document_element(Dom::DOCUMENT).and_then(|html| self.dom.attribute_named(html, "lang"));
        let description = first(&["description", "og:description", "twitter:description"]);
        Identity {
            title: clip(title.unwrap_or_default(), LONGEST_DESCRIPTION),
            description: clip(description.unwrap_or_default(), LONGEST_DESCRIPTION),
            site_name: words(either(&["og:site_name", "application-name"], "publisher")),
            lang: clip(lang.or(first(&["content-language", "og:locale"])).unwrap_or_default(), 20),
            metadata: Metadata {
                canonical: address(first(&["canonical", "og:url"])),
                image: address(first(&["og:image", "twitter:image", "image_src"])),
                author: words(
                    either(&["author", "citation_author", "dc.creator"], "author").or(first(&["article:author"])),
                ),
                published: words(either(
                    &["article:published_time", "datepublished", "citation_publication_date", "dc.date", "date"],
                    "datePublished",
                )),
                modified: words(either(&["article:modified_time", "datemodified", "og:updated_time"], "dateModified")),
            },
        }
    }

    /// The first value under each name, in lower case.
    fn declarations(&self) -> FxHashMap<String, &str> {
        let mut declared = FxHashMap::default();
        for node in self.elements() {
            let (names, value): (&[&str], _) = match self.tag(node) {
                "meta" => (&["name", "property", "itemprop", "http-equiv"], "content"),
                "link" if matches!(self.attribute(node, "rel"), "canonical" | "image_src") => (&["rel"], "href"),
                "time" if self.shows(node) => (&["itemprop"], "datetime"),
                _ => continue,
            };
            let value = self.attribute(node, value).trim();
            for name in names.iter().map(|name| self.attribute(node, name)).filter(|_| !value.is_empty()) {
                declared.entry(name.to_ascii_lowercase()).or_insert(value);
            }
        }
        declared
    }
}

/// A JSON-LD value that is a string, a thing with a name, or a list of either.
fn name_of(value: &Value) -> Option<&str> {
    let value = value.get(0).unwrap_or(value);
    value.as_str().or(value["name"].as_str())
}

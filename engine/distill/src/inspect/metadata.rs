//! What a page declares about itself.

use gleaner_dom::{Dom, NodeId};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::Value;

use super::dates::Date;
use super::{Inspector, byline, clip};

const LONGEST_WORDS: usize = 100;
const LONGEST_DESCRIPTION: usize = 200;
const LONGEST_ADDRESS: usize = 300;

/// How many items of JSON-LD are searched for one that another refers to.
const MOST_ITEMS: usize = 100;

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
    /// The content's own title, where the page's is another or has more in it.
    #[serde(skip_serializing_if = "String::is_empty")]
    headline: String,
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
    /// From `meta` and `link` elements, JSON-LD, and the byline at `start`, where the main content begins.
    pub(super) fn identity(&self, headline: Option<NodeId>, start: NodeId) -> Identity {
        let byline = self.byline(headline.unwrap_or(start));
        let headline = &*headline.map(|node| self.text(node, LONGEST_DESCRIPTION)).unwrap_or_default();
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
        let title = clip(title.unwrap_or_default(), LONGEST_DESCRIPTION);
        let names = [headline.trim_end_matches(['¶', '§', ' ']), first(&["og:title"]).unwrap_or_default(), &title];
        let own_title = names.iter().find(|it| !it.is_empty()).and_then(|it| it.split(" | ").next());
        let site_name = either(&["og:site_name", "application-name"], "publisher");
        let linked_author = linked.iter().filter(|it| it["@type"] != "Review").find_map(|it| author_of(it, &linked));
        let meta_author = first(&["author", "citation_author", "dc.creator", "article:author"]);
        let authors = [linked_author, meta_author].into_iter().flatten().filter(|name| !name.contains('/'));
        let mut authors = authors.map(byline::without_lead_in).chain(self.shown_author(&byline));
        // Templates often put the site's name where they have no author's.
        let author = authors.clone().find(|&name| Some(name) != site_name).or(authors.next());
        let published = ["article:published_time", "datepublished", "citation_publication_date", "dc.date", "date"];
        let shown_date = || self.shown_date(&byline).or_else(|| Date::find(self.view.page.source.url.path()));
        let published = either(&published, "datePublished").map(date).or_else(|| Some(shown_date()?.to_string()));
        let modified = either(&["article:modified_time", "datemodified", "og:updated_time"], "dateModified");
        Identity {
            description: clip(description.unwrap_or_default(), LONGEST_DESCRIPTION),
            site_name: words(site_name),
            lang: clip(lang.or(first(&["content-language", "og:locale"])).unwrap_or_default(), 20),
            metadata: Metadata {
                headline: clip(own_title.filter(|&own| own != title).unwrap_or_default(), LONGEST_DESCRIPTION),
                canonical: address(first(&["canonical", "og:url"])),
                image: address(first(&["og:image", "twitter:image", "image_src"])),
                author: words(author),
                published: published.unwrap_or_default(),
                modified: modified.map(date).unwrap_or_default(),
            },
            title,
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

/// A declared date in ISO 8601, as it stands if it is that already or cannot be read.
fn date(declared: &str) -> String {
    let found = Date::find(declared).map(|date| date.to_string());
    found.filter(|date| !declared.starts_with(date)).unwrap_or_else(|| clip(declared, LONGEST_WORDS))
}

/// A JSON-LD value that is a string, a thing with a name, or a list of either.
fn name_of(value: &Value) -> Option<&str> {
    let value = value.get(0).unwrap_or(value);
    value.as_str().or(value["name"].as_str())
}

/// The name of an item's first author, who may be described elsewhere under an `@id`.
fn author_of<'a>(item: &'a Value, all: &'a [Value]) -> Option<&'a str> {
    let author = item["author"].get(0).unwrap_or(&item["author"]);
    let described = || author.get("@id").and_then(|id| all.iter().take(MOST_ITEMS).find(|it| it["@id"] == *id));
    name_of(author).or_else(|| name_of(described()?)).filter(|name| !name.trim().is_empty() && !name.contains('/'))
}

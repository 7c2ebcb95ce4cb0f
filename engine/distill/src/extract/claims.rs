//! What a page says of itself in its address, its `meta` elements and its JSON-LD.

use gleaner_dom::{NodeId, Tree, local_name};
use rustc_hash::FxHashSet;

use super::words::{Opening, Word};
use crate::view::View;

/// How much JSON-LD is read.
const MOST_DATA: usize = 128 << 10;

#[derive(Default)]
pub struct Claims {
    pub is_thread: bool,
    pub is_article: bool,
    pub is_product: bool,
    pub is_list: bool,
    /// How many parts the path has.
    pub path_depth: usize,
    /// How many words its last part has.
    pub slug_words: usize,
    /// How the title and the descriptions begin.
    pub summaries: FxHashSet<Word>,
    /// Their first words.
    pub topic: FxHashSet<Word>,
    /// How the strings in the JSON-LD begin.
    pub data: FxHashSet<Word>,
    data_read: usize,
}

impl Claims {
    pub fn of_address(view: View) -> Claims {
        let parts = || view.page.source.url.path().split(['/', '.']).filter(|part| !matches!(*part, "" | "html"));
        let mut claims = Claims {
            path_depth: parts().count(),
            slug_words: parts().map(|part| part.split(['-', '_']).count()).max().unwrap_or(0),
            ..Claims::default()
        };
        for part in parts() {
            match part {
                "forum" | "forums" | "thread" | "threads" | "showthread" | "viewtopic" | "comments" | "questions"
                | "discussion" | "discussions" | "issues" | "pull" | "topic" | "t" => claims.is_thread = true,
                "product" | "products" | "dp" | "itm" | "p" => claims.is_product = true,
                "collections" | "category" | "categories" | "tag" | "search" | "c" => claims.is_list = true,
                _ => {}
            }
        }
        claims
    }

    /// Takes in the head, or another element that shows nothing.
    pub fn add_unseen(&mut self, view: View, node: NodeId) {
        if view.dom.is(node, &local_name!("head")) {
            view.dom.children(node).for_each(|child| self.add_element(view, child));
        } else {
            self.add_element(view, node);
        }
    }

    /// Takes in a type of schema.org or Open Graph.
    pub fn add_type(&mut self, name: &str) {
        match name.rsplit('/').next().unwrap_or_default() {
            "DiscussionForumPosting" | "QAPage" => self.is_thread = true,
            "Article" | "NewsArticle" | "BlogPosting" | "TechArticle" | "Recipe" => self.is_article = true,
            "Product" | "ProductGroup" | "product" => self.is_product = true,
            "ItemList" | "CollectionPage" | "SearchResultsPage" | "product.group" => self.is_list = true,
            _ => {}
        }
    }

    fn add_summary(&mut self, text: &str) {
        self.summaries.insert(Opening::of(text).start());
        // Short words are the same on any topic.
        let words = text.split(' ').take(24).filter(|word| word.len() > 3);
        self.topic.extend(words.filter_map(|word| Opening::of(word).words().first().copied()));
    }

    fn add_element(&mut self, view: View, node: NodeId) {
        if view.dom.is(node, &local_name!("title")) {
            self.add_summary(view.dom.first_child(node).and_then(|text| view.dom.text(text)).unwrap_or_default());
        } else if view.dom.is(node, &local_name!("meta")) {
            let content = view.attribute(node, local_name!("content"));
            match view.attribute(node, local_name!("property")).max(view.attribute(node, local_name!("name"))) {
                "og:type" => self.add_type(content),
                "article:published_time" => self.is_article = true,
                "description" | "og:description" | "og:title" => self.add_summary(content),
                _ => {}
            }
        } else if view.dom.is(node, &local_name!("script"))
            && view.attribute(node, local_name!("type")) == "application/ld+json"
        {
            let json = view.dom.first_child(node).and_then(|text| view.dom.text(text)).unwrap_or_default();
            let json = &json[..json.floor_char_boundary(MOST_DATA - self.data_read)];
            self.data_read += json.len();
            // Only how each string begins is wanted, so whatever stands between quotes will do.
            for string in json.split('"').filter(|string| string.starts_with(char::is_alphanumeric)) {
                if string.contains(' ') {
                    self.data.insert(Opening::of(string).start());
                } else if string.len() < 24 {
                    self.add_type(string);
                }
            }
        }
    }
}

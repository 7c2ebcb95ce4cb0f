//! A page at a glance, in a few hundred tokens however large it is.

use gleaner_dom::{Dom, Edge, NodeId, Tree, local_name};
use serde::Serialize;

use super::metadata::Identity;
use super::{Collection, Inspector, clip, is_zero};
use crate::title::Title;
use crate::{extract, tokens};

/// What a summary may cost before its lists are cut down.
const MOST_TOKENS: usize = 620;

/// How many lines of outline, headings, regions and collections there may be, until the summary fits. A heading costs
/// three times its line.
const SIZES: [[usize; 4]; 6] =
    [[20, 20, 8, 3], [14, 10, 6, 3], [12, 4, 4, 2], [8, 2, 3, 2], [8, 2, 3, 1], [4, 1, 2, 1]];

const LONGEST_HEADING: usize = 70;
const LONGEST_EXCERPT: usize = 240;

/// What a page is, and what it offers.
#[derive(Debug, Serialize)]
pub struct Summary {
    final_url: String,
    status: u16,
    #[serde(flatten)]
    identity: Identity,
    counts: Counts,
    outline: String,
    headings: Vec<Heading>,
    excerpt: String,
    regions: Vec<Region>,
    collections: Vec<Collection>,
}

#[derive(Debug, Serialize)]
struct Counts {
    links: usize,
    forms: usize,
    images: usize,
    headings: usize,
    controls: usize,
}

#[derive(Debug, Serialize)]
pub(super) struct Heading {
    level: usize,
    pub text: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    id: String,
}

/// A landmark, and what is in it but in no landmark within it.
#[derive(Clone, Debug, Default, Serialize)]
struct Region {
    role: &'static str,
    #[serde(skip_serializing_if = "String::is_empty")]
    label: String,
    #[serde(skip_serializing_if = "is_zero")]
    links: usize,
    #[serde(skip_serializing_if = "is_zero")]
    forms: usize,
    #[serde(skip_serializing_if = "is_zero")]
    controls: usize,
    #[serde(skip_serializing_if = "is_zero")]
    headings: usize,
}

/// The landmarks of a page.
pub struct Landmarks {
    regions: Vec<Region>,
    /// By node: the innermost of them that it is in.
    innermost: Vec<Option<u32>>,
}

impl Landmarks {
    /// The role of the innermost landmark around the node, or nothing.
    pub fn role_at(&self, node: NodeId) -> &'static str {
        self.innermost[node.index()].map_or("", |region| self.regions[region as usize].role)
    }

    /// Whether the node is in what surrounds a page's content.
    pub fn is_peripheral(&self, node: NodeId) -> bool {
        matches!(self.role_at(node), "banner" | "navigation" | "contentinfo" | "complementary" | "dialog")
    }

    /// Counts `nodes`, in all and in each region.
    fn tally(&mut self, nodes: impl Iterator<Item = NodeId>, count: fn(&mut Region) -> &mut usize) -> usize {
        let regions = nodes.map(|node| self.innermost[node.index()]);
        regions.inspect(|region| region.iter().for_each(|&it| *count(&mut self.regions[it as usize]) += 1)).count()
    }
}

impl Summary {
    /// Whether the page has more headings than it lists.
    pub fn is_cut(&self) -> bool {
        self.headings.len() < self.counts.headings
    }
}

impl Inspector<'_> {
    /// The page at a glance.
    pub fn summary(&self) -> Summary {
        let (source, mut landmarks) = (&self.view.page.source, self.landmarks());
        let headline = Title::of(self.view).headline;
        let content = extract::main_content(self.view, headline);
        let headings: Vec<(NodeId, usize)> = self.headings().collect();
        let counts = Counts {
            links: landmarks.tally(self.link_targets().map(|(node, _)| node), |region| &mut region.links),
            forms: landmarks.tally(self.forms().into_iter(), |region| &mut region.forms),
            images: self.elements().filter(|&node| self.tag(node) == "img" && self.shows(node)).count(),
            headings: landmarks.tally(headings.iter().map(|(node, _)| *node), |region| &mut region.headings),
            controls: landmarks.tally(self.controls().into_iter(), |region| &mut region.controls),
        };
        let in_content = self.marks_of(&content);
        let start = self.content_nodes(&content).find(|&node| self.dom.text(node).is_some());
        let mut url = source.url.clone();
        let _ = (url.set_username(""), url.set_password(None));
        let mut summary = Summary {
            final_url: clip(url.as_str(), 2000),
            status: source.status,
            identity: self.identity(headline, start.unwrap_or(Dom::DOCUMENT)),
            counts,
            outline: String::new(),
            headings: Vec::new(),
            excerpt: self.excerpt(&content),
            regions: Vec::new(),
            collections: self.collections(&landmarks, &in_content),
        };
        let is_aside = |node: NodeId| Some(node) != headline && !in_content[node.index()];
        let main_headings = headings.iter().filter(|(node, _)| !is_aside(*node)).count();
        let size = |region: &Region| region.links + region.forms + region.controls + region.headings;
        for [most_lines, most_headings, most_regions, most_collections] in SIZES {
            let chosen = |most: usize| {
                // Where some must go, those around the content only distract.
                let most = if headings.len() > most && main_headings > 2 { most.min(main_headings) } else { most };
                let chosen = best(&headings, most, |&(node, level)| (is_aside(node), level));
                chosen.map(|&(node, level)| self.heading(node, level))
            };
            summary.headings = chosen(most_headings).collect();
            let lines = chosen(most_lines).map(|heading| format!("{} {}", "#".repeat(heading.level), heading.text));
            summary.outline = lines.collect::<Vec<_>>().join("\n");
            let regions = best(&landmarks.regions, most_regions, |it| (it.role != "main", usize::MAX - size(it)));
            summary.regions = regions.cloned().collect();
            summary.collections.truncate(most_collections);
            if serde_json::to_string(&summary).is_ok_and(|json| tokens::estimate(&json) <= MOST_TOKENS) {
                break;
            }
        }
        summary
    }

    /// The headings that have words, each with its level.
    pub(super) fn headings(&self) -> impl Iterator<Item = (NodeId, usize)> {
        let headings = self.elements().filter_map(|node| Some((node, self.view.heading_level(node)?)));
        headings.filter(|&(node, _)| !self.transcript().of(node).is_empty())
    }

    pub(super) fn heading(&self, node: NodeId, level: usize) -> Heading {
        // Generators put the id on the heading, on an anchor in it, or on the section that it opens.
        let section = self.dom.parent(node).filter(|&parent| self.tag(parent) == "section");
        let ids = self.view.glance(node).take(3).chain(section).map(|node| self.attribute(node, "id"));
        let id =
            ids.into_iter().find(|id| !id.is_empty()).filter(|id| id.len() <= LONGEST_HEADING && !id.contains(' '));
        let text = self.transcript().of(node);
        let words = Some(text.trim_matches(['¶', '§', '\n', ' '])).filter(|words| !words.is_empty());
        Heading { level, text: clip(words.unwrap_or(text), LONGEST_HEADING), id: id.unwrap_or_default().to_owned() }
    }

    /// By node: whether it is in the main content.
    pub(super) fn marks_of(&self, content: &extract::MainContent) -> Vec<bool> {
        let mut marks = vec![false; self.dom.node_count()];
        self.content_nodes(content).for_each(|node| marks[node.index()] = true);
        marks
    }

    fn content_nodes<'s>(&'s self, content: &'s extract::MainContent) -> impl Iterator<Item = NodeId> + 's {
        let (view, mut walk) = (self.view.without(&content.left_out), self.view.page.walk(content.root));
        std::iter::from_fn(move || {
            loop {
                match walk.next()? {
                    Edge::Open(node) if view.skips(node) => walk.skip_node(),
                    Edge::Open(node) => return Some(node),
                    Edge::Close(_) => {}
                }
            }
        })
    }

    /// The main content from its first real paragraph on. On a short page, from its start.
    fn excerpt(&self, content: &extract::MainContent) -> String {
        let transcript = self.transcript();
        if transcript.text().len() <= LONGEST_EXCERPT {
            return clip(transcript.text(), LONGEST_EXCERPT);
        }
        let is_prose = |&node: &NodeId| self.tag(node) == "p" && transcript.of(node).len() >= 80;
        let start = self.content_nodes(content).find(is_prose).map_or(0, |node| transcript.span(node).start);
        let spans = self.content_nodes(content).filter(|&node| self.dom.text(node).is_some());
        let (mut excerpt, mut end) = (String::new(), 0);
        for span in spans.map(|node| transcript.span(node)).filter(|span| span.start >= start && !span.is_empty()) {
            excerpt.extend([if span.start > end { " " } else { "" }, &transcript.text()[span.clone()]]);
            end = span.end;
            if excerpt.len() > 4 * LONGEST_EXCERPT {
                break;
            }
        }
        clip(if excerpt.is_empty() { transcript.text() } else { &excerpt }, LONGEST_EXCERPT)
    }

    pub(super) fn landmarks(&self) -> Landmarks {
        let mut landmarks = Landmarks { regions: Vec::new(), innermost: vec![None; self.dom.node_count()] };
        let mut is_sectioned = vec![false; self.dom.node_count()];
        for node in self.elements() {
            let parent = self.view.page.parent(node).unwrap_or(Dom::DOCUMENT).index();
            let role = self.landmark_role(node, is_sectioned[parent]).filter(|_| self.shows(node));
            is_sectioned[node.index()] =
                is_sectioned[parent] || role.is_some() || matches!(self.tag(node), "article" | "section");
            landmarks.innermost[node.index()] =
                role.map(|_| landmarks.regions.len() as u32).or(landmarks.innermost[parent]);
            landmarks.regions.extend(role.map(|role| Region {
                role,
                label: clip(&self.label(node), 40),
                ..Region::default()
            }));
        }
        landmarks
    }

    /// <https://www.w3.org/TR/html-aam/#html-element-role-mappings>
    fn landmark_role(&self, node: NodeId, is_sectioned: bool) -> Option<&'static str> {
        const ROLES: [&str; 8] =
            ["main", "navigation", "banner", "contentinfo", "complementary", "search", "dialog", "form"];
        let is_named = || self.has(node, local_name!("aria-label")) || self.has(node, local_name!("aria-labelledby"));
        match (self.role(node), self.tag(node)) {
            ("", "main") => Some("main"),
            ("", "nav") => Some("navigation"),
            ("", "aside") => Some("complementary"),
            ("", "search") => Some("search"),
            ("", "dialog") | ("alertdialog", _) => Some("dialog"),
            ("", "header") if !is_sectioned => Some("banner"),
            ("", "footer") if !is_sectioned => Some("contentinfo"),
            ("", "form") if is_named() => Some("form"),
            ("", "section") | ("region", _) if is_named() => Some("region"),
            (role, _) => ROLES.into_iter().find(|known| *known == role),
        }
    }
}

/// The `most` items of the lowest rank, in their own order.
fn best<T, Rank: Ord>(items: &[T], most: usize, rank: impl Fn(&T) -> Rank) -> impl Iterator<Item = &T> {
    let mut places: Vec<usize> = (0..items.len()).collect();
    if most < places.len() {
        places.select_nth_unstable_by_key(most, |&place| (rank(&items[place]), place));
        places.truncate(most);
        places.sort_unstable();
    }
    places.into_iter().map(|place| &items[place])
}

//! Filter lists in Adblock's syntax, on the `adblock` crate.

mod generic;
mod lines;
mod pattern;

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::sync::Arc;

use adblock::lists::ParseOptions;
use adblock::url_parser::{ResolvesDomain, set_domain_resolver};
use adblock::{Engine, FilterSet};
use generic::Generic;
use gleaner_dom::style::Sheet;
use gleaner_dom::{Dom, NodeId, local_name};
use gleaner_policy::site::registrable_domain;
use lines::Sorted;
use rustc_hash::FxHashSet;
use url::Url;

use crate::request::{Kind, Request, host_of};

/// Any number of lists, compiled together, so that one's exceptions apply to another's rules.
pub struct FilterLists {
    engine: Engine,
    generic: Generic,
    /// Each "blocks" the pages that an exception frees from all rules, and from cosmetic ones.
    unfiltered: Engine,
    unhidden: Engine,
    /// See [`Sorted`] for these two.
    spared: HashSet<String>,
    originals: HashMap<String, String>,
}

/// What became of one list's lines.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The rules that are in force.
    pub rules: usize,
    /// The lines that are malformed, or ask for what gleaner does not do.
    pub skipped: usize,
    /// One of those.
    pub example: Option<String>,
}

impl Tally {
    pub(crate) fn skip(&mut self, line: &str) {
        self.skipped += 1;
        self.example.get_or_insert_with(|| line[..line.floor_char_boundary(100)].to_owned());
    }
}

struct PublicSuffixes;

impl ResolvesDomain for PublicSuffixes {
    fn get_host_domain(&self, host: &str) -> (usize, usize) {
        (registrable_domain(host).map_or(0, |domain| host.len().saturating_sub(domain.len())), host.len())
    }
}

impl FilterLists {
    /// Compiles the texts, and says what became of each.
    pub fn new(texts: &[String]) -> (FilterLists, Vec<Tally>) {
        let _ = set_domain_resolver(Box::new(PublicSuffixes));
        let mut sorted = Sorted::default();
        let (plain, mut tallies): (Vec<_>, Vec<_>) = texts.iter().map(|text| sorted.take_in(text)).unzip();
        let engine = compile(plain);
        for (tally, source) in tallies.iter_mut().zip(engine.get_debug_info().source_info) {
            tally.rules += (source.network_filter_count + source.cosmetic_filter_count) as usize;
            source.invalid_lines.iter().for_each(|line| tally.skip(sorted.originals.get(line).unwrap_or(line)));
        }
        let Sorted { mut generic, spared, unfiltered, unhidden, originals } = sorted;
        generic.retain(|selector| !spared.contains(*selector));
        let [unfiltered, unhidden] = [unfiltered, unhidden].map(|text| compile(vec![text]));
        (FilterLists { engine, generic: Generic::new(&generic), unfiltered, unhidden, spared, originals }, tallies)
    }

    /// The rule that stops a page's request, if one does.
    pub fn rule_against(&self, request: &Request) -> Option<String> {
        let verdict = self.engine.check_network_request(&translated(request));
        let is_stopped = verdict.should_block() && !request.initiator.is_some_and(|page| has(&self.unfiltered, page));
        let rule = verdict.filter.filter(|_| is_stopped)?.raw_line.unwrap_or_default();
        Some(self.originals.get(&rule).cloned().unwrap_or(rule))
    }

    /// The sheets that hide what the lists name on this page. They hold only the rules that its names call for.
    pub fn sheets_for(&self, url: &Url, dom: &Dom) -> Vec<Arc<Sheet>> {
        if has(&self.unfiltered, url) || has(&self.unhidden, url) {
            return Vec::new();
        }
        let own = self.engine.url_cosmetic_resources(url.as_str());
        let (mut sheets, mut selectors) = (Vec::new(), Vec::from_iter(own.hide_selectors));
        if !own.generichide {
            sheets = self.generic.sheets_for(dom, &own.exceptions);
            selectors.extend(self.named_in(dom, &own.exceptions));
        }
        selectors.retain(|selector| !self.spared.contains(selector));
        sheets.extend((!selectors.is_empty()).then(|| hiding(&selectors)));
        sheets
    }

    /// The generic selectors that are a class or an id of the page.
    fn named_in(&self, dom: &Dom, exceptions: &HashSet<String>) -> Vec<String> {
        let (mut lists, mut ids) = (FxHashSet::default(), FxHashSet::default());
        for (name, value) in elements(dom).flat_map(|element| dom.attributes(element)) {
            match name.local {
                local_name!("class") => _ = lists.insert(value),
                local_name!("id") => _ = ids.insert(value),
                _ => {}
            }
        }
        let classes = FxHashSet::from_iter(lists.into_iter().flat_map(str::split_ascii_whitespace));
        self.engine.hidden_class_id_selectors(classes, ids, exceptions)
    }
}

/// Unoptimised, since rules that have been merged could not be named.
fn compile(texts: Vec<String>) -> Engine {
    let mut set = FilterSet::new(true);
    texts.into_iter().for_each(|text| _ = set.add_filter_list(text, ParseOptions::default()));
    Engine::new_with_filter_set_no_optimize(set)
}

fn has(pages: &Engine, url: &Url) -> bool {
    pages
        .check_network_request(&translated(&Request { initiator: Some(url), ..Request::for_page(url, -1) }))
        .should_block()
}

fn translated(request: &Request) -> adblock::request::Request {
    let kind = match request.kind {
        Kind::MainFrame => "document",
        Kind::SubFrame => "subdocument",
        Kind::Stylesheet => "stylesheet",
        Kind::Script => "script",
        Kind::Image => "image",
        Kind::Font => "font",
        Kind::Object => "object",
        Kind::Xmlhttprequest => "xhr",
        Kind::Ping => "ping",
        Kind::Media => "media",
        Kind::Websocket => "websocket",
        Kind::CspReport | Kind::Webtransport | Kind::Webbundle | Kind::Other => "other",
    };
    let (url, page) = (&request.url[..url::Position::AfterQuery], request.initiator.map_or("", host_of));
    adblock::request::Request::preparsed(
        url,
        host_of(request.url),
        page,
        kind,
        request.is_third_party(),
        request.method,
    )
}

fn elements(dom: &Dom) -> impl Iterator<Item = NodeId> {
    (0..dom.node_count()).map(NodeId::from_index).filter(|&node| dom.is_element(node))
}

/// A rule for each selector, so that one that is invalid spoils no other.
fn hiding(selectors: &[impl AsRef<str>]) -> Arc<Sheet> {
    let mut css = String::new();
    selectors.iter().for_each(|selector| _ = writeln!(css, "{}{{display:none!important}}", selector.as_ref()));
    Arc::new(Sheet::imposed(&css))
}

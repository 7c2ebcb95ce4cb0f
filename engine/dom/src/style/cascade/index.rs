//! The rules of each tree, filed by the name that they need an element to have.

use std::collections::HashMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use url::Url;

use super::sources::{Source, sources};
use crate::select::Budget;
use crate::style::css::{Entry, Motion};
use crate::style::{Imposed, LinkedSheets, Sheet};
use crate::{Dom, NodeId};

const DEEPEST_IMPORT: usize = 16;

/// Selectors and layers in all the trees of a page. It bounds the memory, since one sheet can be used many times.
const MOST_FILED: usize = 2 << 20;

/// Parsed sheets by their text.
#[derive(Default)]
pub struct Library {
    sheets: HashMap<Box<str>, Arc<Sheet>>,
    is_whole: bool,
    /// What they were parsed for.
    viewport: crate::style::Viewport,
}

/// The rules of the document and of each shadow tree.
#[derive(Default)]
pub struct Scopes {
    indexes: Vec<Index>,
    by_root: FxHashMap<NodeId, usize>,
    pub animations: HashMap<u32, Motion>,
    /// Whether a linked or imported sheet could not be had.
    pub lacks_sheets: bool,
    pub has_motion: bool,
    /// See [`Sheet::parse_whole`].
    pub is_whole: bool,
    filed: usize,
}

impl Scopes {
    /// Afterwards `library` holds just the sheets that are in use.
    pub fn new(
        dom: &Dom,
        document: NodeId,
        base_url: &Url,
        linked: &LinkedSheets,
        imposed: &Imposed,
        library: &mut Library,
        budget: &Budget,
    ) -> Scopes {
        let mut scopes = Scopes { is_whole: library.is_whole, ..Scopes::default() };
        if std::mem::replace(&mut library.viewport, dom.viewport()) != dom.viewport() {
            library.sheets.clear();
        }
        let mut earlier = Library { sheets: std::mem::take(&mut library.sheets), ..*library };
        let mut by_address = FxHashMap::default();
        let mut lists: FxHashMap<NodeId, Vec<Arc<Sheet>>> = FxHashMap::default();
        lists.extend((!imposed.top.is_empty()).then(|| (document, imposed.top.clone())));
        if !imposed.framed.is_empty() {
            lists.extend(dom.frame_roots().map(|root| (root, imposed.framed.clone())));
        }
        let sources = sources(dom, document, base_url);
        for (root, source) in sources.iter().take_while(|_| budget.spend(1)) {
            let sheet = match source {
                Source::Link(url) => linked.get(url).cloned(),
                // One adopted sheet serves every instance of a component, so its address saves hashing it.
                Source::Text(css) => {
                    let sheet = by_address.entry((css.as_ptr(), css.len()));
                    Some(sheet.or_insert_with(|| library.sheet(css, base_url, &mut earlier, budget)).clone())
                }
            };
            scopes.lacks_sheets |= sheet.is_none();
            lists.entry(*root).or_default().extend(sheet);
        }
        let mut by_sheets: HashMap<Vec<*const Sheet>, usize> = HashMap::new();
        for (root, sheets) in lists {
            let place = *by_sheets.entry(sheets.iter().map(Arc::as_ptr).collect()).or_insert_with(|| {
                let index = Builder::new(&mut scopes, linked, budget).build(&sheets);
                scopes.indexes.push(index);
                scopes.indexes.len() - 1
            });
            scopes.by_root.insert(root, place);
        }
        scopes
    }

    #[inline]
    pub fn of(&self, root: NodeId) -> Option<&Index> {
        self.by_root.get(&root).map(|&place| &self.indexes[place])
    }

    pub fn is_empty(&self) -> bool {
        self.indexes.is_empty()
    }
}

impl Library {
    pub fn of_whole_sheets() -> Library {
        Library { is_whole: true, ..Library::default() }
    }

    fn sheet(&mut self, css: &str, base_url: &Url, earlier: &mut Library, budget: &Budget) -> Arc<Sheet> {
        if let Some(sheet) = self.sheets.get(css) {
            return sheet.clone();
        }
        let (text, sheet) = earlier.sheets.remove_entry(css).unwrap_or_else(|| {
            budget.spend(css.len() / 4);
            (
                css.into(),
                Arc::new(if self.is_whole { Sheet::parse_whole } else { Sheet::parse }(css, base_url, self.viewport)),
            )
        });
        self.sheets.insert(text, sheet.clone());
        sheet
    }
}

/// A hash table with chains, so that filing never searches, whatever names a sheet picks.
#[derive(Default)]
pub struct Index {
    sheets: Vec<Arc<Sheet>>,
    /// In source order.
    filed: Vec<Filed>,
    heads: Vec<Option<u32>>,
    layer_ranks: Vec<u32>,
}

pub struct Filed {
    pub entry: Entry,
    sheet: u32,
    layer: u32,
    next: Option<u32>,
}

impl Index {
    /// The selectors that may be filed under `key`, each with its place in source order.
    #[inline]
    pub fn chain(&self, key: u32) -> impl Iterator<Item = (u32, &Filed)> {
        let at = |place: Option<u32>| place.map(|place| (place, &self.filed[place as usize]));
        std::iter::successors(at(self.heads[self.bucket(key)]), move |(_, filed)| at(filed.next))
    }

    pub fn sheet(&self, filed: &Filed) -> &Sheet {
        &self.sheets[filed.sheet as usize]
    }

    /// Higher for a layer that wins.
    pub fn layer_rank(&self, filed: &Filed) -> u32 {
        self.layer_ranks[filed.layer as usize]
    }

    #[inline]
    fn bucket(&self, key: u32) -> usize {
        (key ^ key >> 24) as usize & (self.heads.len() - 1)
    }
}

struct Builder<'a> {
    scopes: &'a mut Scopes,
    linked: &'a LinkedSheets,
    budget: &'a Budget<'a>,
    index: Index,
    /// The parent of each layer. The first stands for no layer.
    layer_parents: Vec<u32>,
    layers_by_name: HashMap<(u32, &'a str), u32>,
    importers: Vec<&'a Arc<Sheet>>,
}

impl<'a> Builder<'a> {
    fn new(scopes: &'a mut Scopes, linked: &'a LinkedSheets, budget: &'a Budget<'a>) -> Builder<'a> {
        let (index, layers_by_name, importers) = Default::default();
        Builder { scopes, linked, budget, index, layer_parents: vec![0], layers_by_name, importers }
    }

    fn build(mut self, sheets: &'a [Arc<Sheet>]) -> Index {
        sheets.iter().for_each(|sheet| self.add(sheet, 0));
        let mut index = self.index;
        index.layer_ranks = ranks(&self.layer_parents);
        index.heads = vec![None; (index.filed.len() * 2).next_power_of_two()];
        for place in 0..index.filed.len() {
            let bucket = index.bucket(index.filed[place].entry.subject);
            index.filed[place].next = index.heads[bucket].replace(place as u32);
        }
        index
    }

    /// Adds a sheet inside the layer `outer`, after all that it imports.
    fn add(&mut self, sheet: &'a Arc<Sheet>, outer: u32) {
        let size = 1 + sheet.entries.len() + sheet.layers.len() + sheet.animations.len() + sheet.imports().len();
        self.scopes.filed += size;
        if self.scopes.filed > MOST_FILED || sheet.is_cut {
            self.budget.exhaust();
        }
        if !self.budget.spend(size * 2) || self.importers.iter().any(|importer| Arc::ptr_eq(importer, sheet)) {
            return;
        }
        let mut layers = Vec::new();
        let layer_of = |layers: &[u32], own: Option<u32>| own.map_or(outer, |own| layers[own as usize]);
        self.importers.push(sheet);
        for (url, &(layer, declared_before)) in sheet.imports().iter().zip(&sheet.import_layers) {
            self.declare_layers(sheet, declared_before, outer, &mut layers);
            match self.linked.get(url).filter(|_| self.importers.len() < DEEPEST_IMPORT) {
                Some(imported) => self.add(imported, layer_of(&layers, layer)),
                None => self.scopes.lacks_sheets = true,
            }
        }
        self.importers.pop();
        self.declare_layers(sheet, sheet.layers.len(), outer, &mut layers);
        let place = self.index.sheets.len() as u32;
        let file = |&entry: &Entry| Filed { entry, sheet: place, layer: layer_of(&layers, entry.layer), next: None };
        self.index.filed.extend(sheet.entries.iter().map(file));
        self.index.sheets.push(sheet.clone());
        self.scopes.has_motion |= sheet.has_motion;
        self.scopes.animations.extend(sheet.animations.iter().copied());
    }

    /// Extends `layers`, which maps the sheet's layers to the tree's, to the sheet's first `count`.
    fn declare_layers(&mut self, sheet: &'a Sheet, count: usize, outer: u32, layers: &mut Vec<u32>) {
        for layer in &sheet.layers[layers.len()..count] {
            let parent = layer.parent.map_or(outer, |parent| layers[parent as usize]);
            let new = self.layer_parents.len() as u32;
            let own =
                layer.name.as_deref().map_or(new, |name| *self.layers_by_name.entry((parent, name)).or_insert(new));
            self.layer_parents.extend((own == new).then_some(parent));
            layers.push(own);
        }
    }
}

/// Each layer's place when those inside it come before it. Parents are listed before their children.
fn ranks(parents: &[u32]) -> Vec<u32> {
    let mut sizes = vec![1; parents.len()];
    (1..parents.len()).rev().for_each(|layer| sizes[parents[layer] as usize] += sizes[layer]);
    // The first rank that is still free inside each layer. Its own is the last.
    let mut free = vec![0; parents.len()];
    for layer in 1..parents.len() {
        free[layer] = free[parents[layer] as usize];
        free[parents[layer] as usize] += sizes[layer];
    }
    free
}

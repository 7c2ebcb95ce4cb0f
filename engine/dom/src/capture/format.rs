//! The reply as Chrome sends it: a column for each property of the nodes, and one table of strings.
//! <https://chromedevtools.github.io/devtools-protocol/tot/DOMSnapshot/>

use serde::Deserialize;

pub const ELEMENT: u8 = 1;
pub const TEXT: u8 = 3;

/// A place in [`Capture::strings`], or -1 for none.
pub type Text = i64;

/// The documents that one process shows in a tab. The first holds the others.
#[derive(Deserialize)]
pub struct Capture {
    pub(super) documents: Vec<Document>,
    strings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    #[serde(rename = "documentURL")]
    url: Text,
    #[serde(rename = "baseURL")]
    pub base_url: Text,
    pub nodes: Nodes,
    pub layout: Boxes,
    #[serde(default)]
    pub scroll_offset_x: f32,
    #[serde(default)]
    pub scroll_offset_y: f32,
    pub content_width: Option<f32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Nodes {
    parent_index: Vec<i64>,
    backend_node_id: Vec<u32>,
    shadow_root_type: Sparse,
    pub node_type: Vec<u8>,
    pub node_name: Vec<Text>,
    pub node_value: Vec<Text>,
    /// Names and values by turns.
    pub attributes: Vec<Vec<Text>>,
    pub text_value: Sparse,
    pub input_value: Sparse,
    pub input_checked: Sparse,
    pub option_selected: Sparse,
    pub content_document_index: Sparse,
    pub pseudo_type: Sparse,
}

/// A column in which few nodes have anything.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Sparse {
    pub index: Vec<usize>,
    value: Vec<i64>,
}

/// The nodes that were laid out.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Boxes {
    pub node_index: Vec<usize>,
    pub styles: Vec<Vec<Text>>,
    /// Left, top, width and height in the document.
    pub bounds: Vec<[f32; 4]>,
}

impl Capture {
    /// The address of its outermost document.
    pub fn url(&self) -> &str {
        self.documents.first().map_or("", |document| self.text(document.url))
    }

    pub(super) fn text(&self, text: Text) -> &str {
        usize::try_from(text).ok().and_then(|place| self.strings.get(place)).map_or("", String::as_str)
    }
}

impl Nodes {
    pub fn len(&self) -> usize {
        self.parent_index.len()
    }

    /// It always comes earlier, so whatever is sent is a tree.
    pub fn parent(&self, index: usize) -> Option<usize> {
        usize::try_from(*self.parent_index.get(index)?).ok().filter(|&parent| parent < index)
    }

    pub fn backend_id(&self, index: usize) -> usize {
        self.backend_node_id.get(index).map_or(0, |&id| id as usize)
    }

    pub fn in_shadow_trees(&self) -> Vec<bool> {
        let mut flags = vec![false; self.len()];
        self.shadow_root_type
            .index
            .iter()
            .for_each(|&index| flags.get_mut(index).into_iter().for_each(|it| *it = true));
        flags
    }
}

impl Sparse {
    pub fn entries(&self) -> impl Iterator<Item = (usize, i64)> {
        self.index.iter().copied().zip(self.value.iter().copied())
    }
}

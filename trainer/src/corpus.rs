//! Labelled pages, read from folders.

use std::fs;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use gleaner_distill::training::Blocks;
use gleaner_dom::style::LinkedSheets;
use gleaner_dom::{Page, Source, parse};
use rustc_hash::FxBuildHasher;
use serde::Deserialize;
use url::Url;

use crate::align::{self, Target};

pub struct Example {
    pub id: String,
    /// The name of its folder.
    pub set: String,
    /// The same for the pages of one site.
    pub site: u64,
    pub label: Label,
    pub page: Page,
    pub blocks: Blocks,
    /// By block.
    pub targets: Vec<Target>,
}

#[derive(Deserialize)]
pub struct Label {
    pub url: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub title: Option<String>,
    pub author: Option<String>,
    /// As `2024-07-05`.
    pub date: Option<String>,
    /// The main content.
    pub text: String,
    /// Phrases that an extraction should have.
    #[serde(default)]
    pub with: Vec<String>,
    /// Phrases that it should lack.
    #[serde(default)]
    pub without: Vec<String>,
}

pub fn load(folders: &[PathBuf]) -> Result<Vec<Example>, String> {
    let mut examples = Vec::new();
    for folder in folders {
        let entries = fs::read_dir(folder).map_err(|error| format!("cannot list {}: {error}", folder.display()))?;
        let paths = entries.flatten().map(|entry| entry.path());
        let mut labels: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "json")).collect();
        if labels.is_empty() {
            return Err(format!("{} has no labels; put ID.json beside each ID.html", folder.display()));
        }
        labels.sort();
        for path in labels {
            examples.push(Example::read(folder, &path)?);
        }
    }
    Ok(examples)
}

impl Example {
    fn read(folder: &Path, path: &Path) -> Result<Example, String> {
        let label = serde_json::from_str(&text_of(path)?)
            .map_err(|error| format!("{} is not a label with url, type and text: {error}", path.display()))?;
        let name = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Example::new(name(path), name(folder), label, &text_of(&path.with_extension("html"))?))
    }

    pub fn new(id: String, set: String, label: Label, html: &str) -> Example {
        let url = Url::parse(&label.url).ok();
        let site =
            FxBuildHasher.hash_one(url.as_ref().and_then(Url::host_str).and_then(psl::domain_str).unwrap_or(&id));
        let url = url.unwrap_or_else(|| Url::parse("https://example.com/").expect("the address is valid"));
        let parse::Parsed { dom, is_cut } = parse::document(html, &|| false);
        let source = Source { url, status: 200, html: html.into(), is_cut };
        let page = Page::new(source, dom, &LinkedSheets::default(), &|| false);
        let (blocks, texts) = Blocks::of(&page);
        let targets = align::targets(&texts, &label.text);
        Example { id, set, site, label, page, blocks, targets }
    }

    /// Which of this many folds its site is in.
    pub fn fold(&self, folds: u64) -> u64 {
        fastrand::Rng::with_seed(self.site).u64(..folds)
    }
}

fn text_of(path: &Path) -> Result<String, String> {
    let bytes = fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

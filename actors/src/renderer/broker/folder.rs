//! The files that a page opened from the command line may load: scripts and sheets, in its own folder or below.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use gleaner_dom::ResourceType;
use url::Url;

/// The folder of a local page.
#[derive(Clone)]
pub struct Folder {
    root: PathBuf,
    max_bytes: usize,
}

impl Folder {
    /// The folder that holds `page`, if that is a file.
    pub fn of(page: &Url, max_bytes: usize) -> Option<Folder> {
        Some(Folder { root: path_of(page)?.parent()?.to_owned(), max_bytes })
    }

    /// The file's content type and bytes.
    pub async fn read(&self, url: &Url, resource: ResourceType) -> io::Result<(&'static str, Bytes)> {
        let (folder, path) = (self.clone(), path_of(url).ok_or_else(refusal)?);
        tokio::task::spawn_blocking(move || folder.read_path(&path, resource)).await?
    }

    fn read_path(&self, path: &Path, resource: ResourceType) -> io::Result<(&'static str, Bytes)> {
        // Checked before the disk is touched, so that a page cannot learn what exists elsewhere, and again once links
        // are resolved.
        if !path.starts_with(&self.root) {
            return Err(refusal());
        }
        let path = path.canonicalize()?;
        let content_type = match (resource, path.extension().and_then(|extension| extension.to_str())) {
            (ResourceType::Script, Some("js" | "mjs" | "cjs")) => "text/javascript",
            (ResourceType::Stylesheet, Some("css")) => "text/css",
            _ => return Err(refusal()),
        };
        if !path.starts_with(self.root.canonicalize()?) || !path.is_file() {
            return Err(refusal());
        }
        let mut body = Vec::new();
        File::open(path)?.take((self.max_bytes as u64).saturating_add(1)).read_to_end(&mut body)?;
        if body.len() > self.max_bytes {
            return Err(io::Error::other("the file is larger than --max-body"));
        }
        Ok((content_type, body.into()))
    }
}

fn path_of(url: &Url) -> Option<PathBuf> {
    let path = (url.scheme() == "file").then(|| url.to_file_path().ok())??;
    // An encoded slash can bring back a step upward that the URL parser would have resolved.
    path.components().all(|part| part != std::path::Component::ParentDir).then_some(path)
}

fn refusal() -> io::Error {
    io::Error::other("a local page may load only .js and .css files from its own folder or below")
}

//! Replies that are files to keep, and not pages to go to.

use std::io::{self, Write};
use std::path::Path;

use gleaner_policy::download::safe_name;
use percent_encoding::percent_decode_str;

use super::{Content, Document, Download, Loaded, Opened, Scripts, Visit};
use crate::{Error, Tenant};

/// How many files of one name are kept.
const MAX_NAMESAKES: usize = 1000;

impl Visit<'_> {
    /// Reads a download. If it is HTML, it runs nothing and loads nothing.
    pub(super) async fn open_download(&self, document: Document) -> Result<Opened, Error> {
        let inert = Visit::new(self.parts, self.profile.clone(), Scripts::Declined, None, false, self.call);
        let content = match inert.load(&document).await? {
            Loaded::Page { page, .. } => Content::Page(page.into()),
            Loaded::Other(content) => *content,
        };
        let (download, is_repeatable) = (self.keep_download(&document).await?, document.is_repeatable);
        Ok(Opened {
            content,
            content_type: document.content_type,
            redirected: false,
            tab: None,
            is_repeatable,
            download,
        })
    }

    /// If `document` is a download, saves it where the operator wants such files. A named tenant has a folder there.
    pub async fn keep_download(&self, document: &Document) -> Result<Option<Download>, Error> {
        let Some(suggested) = &document.attachment else { return Ok(None) };
        let Some(folder) = self.parts.config.output_dir.clone() else { return Ok(Some(Download::Unsaved)) };
        if document.is_partial {
            return Ok(Some(Download::Failed(io::ErrorKind::UnexpectedEof)));
        }
        let name = match suggested.as_str() {
            "" => percent_decode_str(document.url.path()).decode_utf8_lossy().into_owned(),
            name => name.to_owned(),
        };
        let body = document.body.clone();
        let own = Some(&self.call.tenant).filter(|&tenant| *tenant != Tenant::default()).map(Tenant::name);
        let folder = folder.join(own.unwrap_or_default());
        let saved = self.parts.cpu.run(self.call, move || save(&folder, &name, &body)).await?;
        let saved = saved.map(|name| own.map_or(name.clone(), |own| format!("{own}/{name}")));
        Ok(Some(saved.map_or_else(|error| Download::Failed(error.kind()), Download::Saved)))
    }
}

/// Never replaces a file or follows a link that is there. The same bytes under the same name are saved once.
fn save(folder: &Path, suggested: &str, body: &[u8]) -> io::Result<String> {
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(body)?;
    let (stem, extension) = safe_name(suggested);
    for number in 1..=MAX_NAMESAKES {
        let name = if number == 1 { format!("{stem}{extension}") } else { format!("{stem}-{number}{extension}") };
        let path = folder.join(&name);
        let is_alike = path.symlink_metadata().is_ok_and(|old| old.is_file() && old.len() == body.len() as u64);
        if is_alike && std::fs::read(&path).is_ok_and(|old| old == body) {
            return Ok(name);
        }
        match file.persist_noclobber(path) {
            Ok(_) => return Ok(name),
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => file = taken.file,
            Err(failed) => return Err(failed.error),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

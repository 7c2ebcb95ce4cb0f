//! Files and standard input. Nothing else in the program reads a document from either.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use gleaner_actors::{Code, Error, Source};
use gleaner_policy::input::{InvalidUrl, parse_url};
use url::Url;

/// The document that `target` names, or `None` if that is on the web.
pub fn load(target: &Path, max_bytes: usize) -> Result<Option<Source>, Error> {
    if target == "-" {
        let bytes = read_all(io::stdin().lock(), "standard input", max_bytes)?;
        let url = Url::parse("about:blank").expect("the address is valid");
        return Ok(Some(Source::Local { bytes: bytes.into(), content_type: None, url }));
    }
    let Some(path) = as_file(target) else { return Ok(None) };
    let name = path.display().to_string();
    let file = File::open(&path).map_err(|error| unreadable(&name, &error))?;
    let bytes = read_all(file, &name, max_bytes)?;
    // A pipe such as /dev/fd/63 has no canonical path.
    let absolute = path.canonicalize().or_else(|_| std::path::absolute(&path));
    let url = absolute.ok().and_then(|path| Url::from_file_path(path).ok());
    let url = url.ok_or_else(|| unreadable(&name, &io::ErrorKind::InvalidFilename.into()))?;
    Ok(Some(Source::Local { bytes: bytes.into(), content_type: content_type(&path).map(Into::into), url }))
}

/// A file that exists wins over a host of the same name. One that does not is still meant if it cannot be a host.
fn as_file(target: &Path) -> Option<PathBuf> {
    let Some(text) = target.to_str().filter(|_| !target.exists() || target.is_dir()) else {
        return Some(target.to_owned());
    };
    if text.contains("://") {
        return Url::parse(text).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok();
    }
    let first = text.split('/').next().unwrap_or_default();
    let is_in_folder = !first.contains('.') && Path::new(first).is_dir();
    // Moldova has .md.
    let is_file_name = content_type(Path::new(first)).is_some() && !first.ends_with(".md");
    (is_in_folder || is_file_name || parse_url(text) == Err(InvalidUrl::Path)).then(|| target.to_owned())
}

fn content_type(path: &Path) -> Option<&'static str> {
    match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "html" | "htm" | "xhtml" => Some("text/html"),
        "md" | "markdown" => Some("text/markdown"),
        "json" => Some("application/json"),
        "pdf" => Some("application/pdf"),
        "rss" => Some("application/rss+xml"),
        "atom" => Some("application/atom+xml"),
        "txt" => Some("text/plain"),
        _ => None,
    }
}

fn read_all(input: impl Read, name: &str, max_bytes: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    input.take(max_bytes as u64 + 1).read_to_end(&mut bytes).map_err(|error| unreadable(name, &error))?;
    if bytes.len() > max_bytes {
        return Err(Error::new(Code::TooLarge, format!("{name} has more than {max_bytes} bytes"), "raise --max-body"));
    }
    Ok(bytes)
}

fn unreadable(name: &str, error: &io::Error) -> Error {
    Error::bad_input(format!("cannot read {name}: {error}"), "pass a file, or a URL that starts with https://")
}

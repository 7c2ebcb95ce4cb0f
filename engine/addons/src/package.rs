//! An extension's files, from a folder or an archive, with its manifest checked.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use gleaner_dom::charset;
use gleaner_policy::digest::Algorithm;
use json_comments::StripComments;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use crate::archive::{self, MOST_BYTES};
use crate::locale::{self, Message};
use crate::manifest::Manifest;

/// That of every extension's own addresses.
pub const SCHEME: &str = "chrome-extension";

const MANIFEST: &str = "manifest.json";

/// An extension that has been opened.
pub struct Package {
    /// Where it came from.
    pub path: PathBuf,
    /// As in Chrome: from the manifest's `key`, or else from its path. What it stores is kept under this.
    pub id: String,
    /// With its messages filled in.
    pub manifest: Manifest,
    /// The whole of that, as scripts get it.
    pub manifest_json: Value,
    /// In the operator's language, by their names in lower case.
    pub messages: HashMap<String, String>,
    files: Files,
}

/// Why an extension cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{} cannot be used: {cause}", file.display())]
pub struct PackageError {
    file: PathBuf,
    cause: String,
}

enum Files {
    Folder(PathBuf),
    Unpacked(HashMap<String, Bytes>),
}

impl Package {
    /// Opens a folder, `.zip`, `.xpi` or `.crx`. `language` is a tag such as `en-US`.
    pub fn open(path: &Path, language: &str) -> Result<Package, PackageError> {
        let failed = |cause: String| PackageError { file: path.to_owned(), cause };
        let whole = path.canonicalize().map_err(|error| failed(error.to_string()))?;
        let files = match whole.is_dir() {
            true => Files::Folder(whole.clone()),
            false => read_file(&whole)
                .map_err(|error| error.to_string())
                .and_then(|bytes| archive::unpack(&bytes))
                .map(Files::Unpacked)
                .map_err(failed)?,
        };
        let within = |name: &str| {
            let file = path.join(name);
            move |cause| PackageError { file, cause }
        };
        let (mut manifest, mut manifest_json) = (
            files.json::<Manifest>(MANIFEST).map_err(within(MANIFEST))?,
            files.json::<Value>(MANIFEST).map_err(within(MANIFEST))?,
        );
        let id = check(&manifest, &files).and_then(|()| id_of(&manifest, &whole)).map_err(within(MANIFEST))?;

        let mut messages = HashMap::from(
            [
                ("@@extension_id", id.clone()),
                ("@@ui_locale", language.replace('-', "_")),
                ("@@bidi_dir", "ltr".to_owned()),
            ]
            .map(|(name, text)| (name.to_owned(), text)),
        );
        let folders = manifest.default_locale.iter().flat_map(|default| locale::folders(default, language));
        for (place, name) in folders.map(|folder| format!("_locales/{folder}/messages.json")).enumerate() {
            if place == 0 || files.has(&name) {
                let own = files.json::<HashMap<String, Message>>(&name).map_err(within(&name))?;
                messages.extend(own.iter().map(|(name, message)| (name.to_ascii_lowercase(), message.text())));
            }
        }
        localise(&mut manifest_json, &messages);
        manifest.name = locale::localised(&manifest.name, &messages);
        Ok(Package { path: path.to_owned(), id, manifest, manifest_json, messages, files })
    }

    /// A file's bytes. No path leads out of the package.
    pub fn read(&self, path: &str) -> io::Result<Bytes> {
        self.files.read(path)
    }

    /// A file's text.
    pub fn text(&self, path: &str) -> io::Result<String> {
        self.files.text(path)
    }

    /// A style sheet's text, with its messages filled in.
    pub fn css(&self, path: &str) -> io::Result<String> {
        Ok(locale::localised(&self.text(path)?, &self.messages))
    }

    /// Whether it has this file.
    pub fn has(&self, path: &str) -> bool {
        self.files.has(path)
    }

    /// The address of one of its files.
    pub fn url(&self, path: &str) -> Url {
        let mut url = Url::parse(&format!("{SCHEME}://{}/", self.id)).expect("an id is letters");
        url.set_path(path);
        url
    }

    /// Changes when the manifest or the background's own files do, which makes a start an update.
    pub fn fingerprint(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        let names = self.manifest.background.files().iter().map(String::as_str).chain([MANIFEST]);
        names.filter_map(|name| self.read(name).ok()).for_each(|bytes| _ = hasher.update(&bytes));
        hasher.finalize().to_hex().to_string()
    }

    /// The error for one of its files.
    pub fn error(&self, file: &str, cause: impl ToString) -> PackageError {
        PackageError { file: self.path.join(file.trim_start_matches('/')), cause: cause.to_string() }
    }
}

impl Files {
    fn has(&self, path: &str) -> bool {
        normalised(path).is_some_and(|path| match self {
            Files::Folder(folder) => folder.join(path).is_file(),
            Files::Unpacked(files) => files.contains_key(&path),
        })
    }

    fn read(&self, path: &str) -> io::Result<Bytes> {
        let path = normalised(path).filter(|path| self.has(path));
        let path = path.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "there is no such file"))?;
        match self {
            Files::Folder(folder) => read_file(&folder.join(path)).map(Bytes::from),
            Files::Unpacked(files) => Ok(files[&path].clone()),
        }
    }

    fn text(&self, path: &str) -> io::Result<String> {
        Ok(charset::decode_text(&self.read(path)?, Some("text/plain;charset=utf-8")).0.into_owned())
    }

    /// Chrome allows comments in these.
    fn json<T: DeserializeOwned>(&self, path: &str) -> Result<T, String> {
        let (text, mut plain) = (self.text(path).map_err(|error| error.to_string())?, String::new());
        StripComments::new(text.as_bytes()).read_to_string(&mut plain).map_err(|_| "it is not valid JSON")?;
        serde_json::from_str(&plain).map_err(|error| error.to_string())
    }
}

/// `None` for a path that would leave the package on any platform.
fn normalised(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ if part.contains(['\\', ':']) => return None,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    if file.metadata()?.len() > MOST_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MiB", MOST_BYTES >> 20)));
    }
    file.take(MOST_BYTES).read_to_end(&mut bytes).map(|_| bytes)
}

fn check(manifest: &Manifest, files: &Files) -> Result<(), String> {
    if !matches!(manifest.manifest_version, 2 | 3) {
        return Err("manifest_version is neither 2 nor 3".to_owned());
    }
    let missing = manifest.files().find(|file| !files.has(file));
    missing.map_or(Ok(()), |file| Err(format!("it names {file:?}, which the extension does not hold")))
}

fn id_of(manifest: &Manifest, path: &Path) -> Result<String, String> {
    let key = manifest.key.as_ref().map(|key| BASE64_STANDARD.decode(key.split_whitespace().collect::<String>()));
    let key = key.transpose().map_err(|_| "key is not Base64")?;
    let digest = Algorithm::Sha256.digest(key.as_deref().unwrap_or(path.as_os_str().as_encoded_bytes()));
    Ok(digest[..16].iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|half| char::from(b'a' + half)).collect())
}

// The recursion ends at serde_json's limit on depth.
fn localise(value: &mut Value, messages: &HashMap<String, String>) {
    match value {
        Value::String(text) => *text = locale::localised(text, messages),
        Value::Array(items) => items.iter_mut().for_each(|item| localise(item, messages)),
        Value::Object(fields) => fields.values_mut().for_each(|field| localise(field, messages)),
        _ => {}
    }
}

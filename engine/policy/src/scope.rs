//! Which addresses belong to a crawl.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use percent_encoding::percent_decode_str;
use url::Url;

const MOST_GLOBS: usize = 100;
const LONGEST_GLOB: usize = 500;

/// Files that hold no text to read, or that only serve a page.
const UNREAD_EXTENSIONS: &[&str] = &[
    "7z", "apk", "avi", "avif", "bin", "bmp", "bz2", "css", "deb", "dmg", "doc", "docx", "eot", "epub", "exe", "flac",
    "gif", "gz", "ico", "iso", "jar", "jpeg", "jpg", "m4a", "mkv", "mov", "mp3", "mp4", "msi", "ogg", "otf", "png",
    "ppt", "pptx", "rar", "rpm", "svg", "tar", "tgz", "tif", "tiff", "ttf", "wasm", "wav", "webm", "webp", "whl",
    "woff", "woff2", "xls", "xlsx", "xz", "zip", "zst",
];

/// The paths that a crawl keeps to.
#[derive(Clone, Debug, Default)]
pub struct Paths {
    include: GlobSet,
    exclude: GlobSet,
}

/// Why globs cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum InvalidGlobs {
    /// There are too many, or one is too long.
    #[error("there may be {MOST_GLOBS} globs of {LONGEST_GLOB} bytes")]
    TooMany,
    /// One is malformed.
    #[error("{}", .0.kind())]
    Malformed(#[from] globset::Error),
}

impl Paths {
    /// `*` matches across slashes. A glob also matches all that is under a folder that it names.
    pub fn new(include: &[String], exclude: &[String]) -> Result<Paths, InvalidGlobs> {
        Ok(Paths { include: compile(include)?, exclude: compile(exclude)? })
    }

    /// Whether the path of `url` is included, if any are, and not excluded.
    pub fn allow(&self, url: &Url) -> bool {
        let path = percent_decode_str(url.path()).decode_utf8_lossy();
        (self.include.is_empty() || self.include.is_match(&*path)) && !self.exclude.is_match(&*path)
    }
}

fn compile(globs: &[String]) -> Result<GlobSet, InvalidGlobs> {
    if globs.len() > MOST_GLOBS || globs.iter().any(|glob| glob.len() > LONGEST_GLOB) {
        return Err(InvalidGlobs::TooMany);
    }
    let mut set = GlobSetBuilder::new();
    for glob in globs.iter().map(|glob| glob.trim()).filter(|glob| !glob.is_empty()) {
        let glob = percent_decode_str(glob).decode_utf8_lossy();
        let glob = if glob.starts_with(['/', '*']) { glob.into_owned() } else { format!("/{glob}") };
        let under = format!("{}/*", glob.trim_end_matches('/'));
        for glob in [Some(glob), Some(under).filter(|under| under != "/*")].into_iter().flatten() {
            set.add(GlobBuilder::new(&glob).backslash_escape(true).build()?);
        }
    }
    Ok(set.build()?)
}

/// Whether host and port agree, with or without `www.` and TLS.
pub fn is_same_host(left: &Url, right: &Url) -> bool {
    fn host(url: &Url) -> Option<&str> {
        url.host_str().map(|host| host.strip_prefix("www.").unwrap_or(host))
    }
    host(left) == host(right) && left.port() == right.port()
}

/// Whether it is on the web, and not named like an image, an archive or another file that has no text.
pub fn may_be_page(url: &Url) -> bool {
    let extension = url.path().rsplit_once('.').map(|(_, extension)| extension).unwrap_or_default();
    matches!(url.scheme(), "http" | "https") && !UNREAD_EXTENSIONS.iter().any(|it| it.eq_ignore_ascii_case(extension))
}

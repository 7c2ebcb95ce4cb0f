//! Where a page's file goes in a folder that mirrors a site.

use std::fmt::Write;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use url::Url;

use crate::digest::Algorithm;
use crate::download::is_device;

const LONGEST_NAME: usize = 80;
const LONGEST_FOLDERS: usize = 400;

/// A relative path that ends in `.md` and is plain on every system: `example.com/guide/start.html.md`. If it cannot
/// spell the whole address, it ends in a hash of that, so two addresses never share a file.
pub fn path_of(url: &Url) -> PathBuf {
    let host = url.host_str().unwrap_or_default();
    let site = match url.port_or_known_default() {
        Some(443) if url.scheme() == "https" => host.to_owned(),
        port => format!("{host}_{}", port.unwrap_or_default()),
    };
    let mut names: Vec<_> = url.path().split('/').skip(1).collect();
    let last = names.pop().unwrap_or_default();
    let mut is_exact = url.query().is_none() && url.fragment().is_none() && last != "index";
    let mut spell = |name: &str| {
        let plain = plain(&percent_decode_str(name).decode_utf8_lossy());
        // Some file systems take capitals for small letters.
        is_exact &= plain == name && !name.contains(|it: char| it.is_ascii_uppercase());
        plain
    };
    let (mut path, mut is_whole) = (PathBuf::new(), true);
    for name in [site.as_str()].into_iter().chain(names) {
        // No folder may have the name of a file.
        let folder = spell(name);
        let is_like_file = folder.to_ascii_lowercase().ends_with(".md");
        let fits = path.as_os_str().len() + folder.len() < LONGEST_FOLDERS;
        is_whole &= fits && !is_like_file;
        path.extend(fits.then(|| if is_like_file { folder + "_" } else { folder }));
    }
    let mut file = if last.is_empty() { "index".to_owned() } else { spell(last) };
    if !(is_exact && is_whole) {
        file.push('~');
        Algorithm::Sha256.digest(url.as_str().as_bytes())[..6].iter().for_each(|byte| _ = write!(file, "{byte:02x}"));
    }
    path.join(file + ".md")
}

fn plain(name: &str) -> String {
    let name: String =
        name.chars().map(|it| if it.is_alphanumeric() || ".-".contains(it) { it } else { '_' }).collect();
    let name = name[..name.floor_char_boundary(LONGEST_NAME)].trim_matches('.');
    if name.is_empty() || name.starts_with('-') || is_device(name) { format!("_{name}") } else { name.to_owned() }
}

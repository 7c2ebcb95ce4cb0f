//! Reads a `.zip`, `.xpi` or `.crx` into memory. Nothing is written to disk, so no name in it can reach a file.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use bytes::Bytes;
use zip::ZipArchive;

/// For the archive, and for all that is in it once unpacked. uBlock Origin takes 16 MiB.
pub const MOST_BYTES: u64 = 256 << 20;
const MOST_FILES: usize = 20_000;

/// The files by their paths. A folder that wraps them all is left out of those.
pub fn unpack(archive: &[u8]) -> Result<HashMap<String, Bytes>, String> {
    let zip = without_signature(archive).ok_or("its CRX header is damaged")?;
    let mut zip = ZipArchive::new(Cursor::new(zip)).map_err(|error| error.to_string())?;
    let too_large = || format!("it unpacks to more than {} MiB", MOST_BYTES >> 20);
    if zip.len() > MOST_FILES {
        return Err(format!("it holds more than {MOST_FILES} files"));
    } else if zip.decompressed_size().is_some_and(|claimed| claimed > MOST_BYTES.into()) {
        return Err(too_large());
    }
    let (mut files, mut room) = (HashMap::new(), MOST_BYTES);
    for index in 0..zip.len() {
        let entry = zip.by_index(index).map_err(|error| error.to_string())?;
        let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
        if name.starts_with('/') || name.contains(':') || name.split('/').any(|part| part == "..") {
            return Err(format!("its entry {name:?} lies outside its folder"));
        }
        if entry.is_dir() || name.starts_with("__MACOSX/") {
            continue;
        }
        let mut bytes = Vec::new();
        entry.take(room + 1).read_to_end(&mut bytes).map_err(|error| format!("its entry {name:?}: {error}"))?;
        room = room.checked_sub(bytes.len() as u64).ok_or_else(too_large)?;
        files.insert(name.trim_start_matches("./").to_owned(), Bytes::from(bytes));
    }
    let folders = files.keys().filter_map(|name| name.strip_suffix("manifest.json"));
    let wrapper = folders.min_by_key(|folder| folder.len()).filter(|folder| folder.ends_with('/'));
    let wrapper = wrapper.unwrap_or_default().to_owned();
    Ok(files.into_iter().filter_map(|(name, bytes)| Some((name.strip_prefix(&wrapper)?.to_owned(), bytes))).collect())
}

/// The signature is not checked: the operator vouches for the file.
fn without_signature(archive: &[u8]) -> Option<&[u8]> {
    let number = |at: usize| Some(u32::from_le_bytes(*archive.get(at..)?.first_chunk()?) as usize);
    match archive.starts_with(b"Cr24").then(|| number(4)) {
        None => Some(archive),
        Some(Some(2)) => archive.get(16..)?.get(number(8)?..)?.get(number(12)?..),
        Some(Some(3)) => archive.get(12..)?.get(number(8)?..),
        Some(_) => None,
    }
}

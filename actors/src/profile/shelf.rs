//! Where saved profiles are kept. Everything here blocks.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::SavedProfile;
use crate::{Code, Error, Tenant, state_dir};

const MAX_FILE_BYTES: u64 = 128 << 20;
const MAX_NAME_BYTES: usize = 64;
const MAX_NAMES_SHOWN: usize = 20;
const UNSAFE_IN_FOLDER: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

/// One tenant's folder of profiles.
pub struct Shelf(PathBuf);

impl Shelf {
    /// The folder in `state_dir`, or else in the platform's place for such files.
    pub fn of(tenant: &Tenant, state_dir: Option<&Path>) -> Result<Shelf, Error> {
        let state_dir = state_dir::find(state_dir).ok_or_else(state_dir::missing)?;
        Ok(Shelf(state_dir.join("profiles").join(utf8_percent_encode(tenant.name(), UNSAFE_IN_FOLDER).to_string())))
    }

    /// The profile of this name.
    pub fn load(&self, name: &str) -> Result<SavedProfile, Error> {
        let path = self.path(name)?;
        if !path.exists() {
            let names = self.names();
            let known = if names.is_empty() { String::new() } else { format!("use one of {}, or ", names.join(", ")) };
            let fix = format!("{known}sign in and call session with action=save");
            return Err(Error::bad_input(format!("there is no profile {name:?}"), fix));
        }
        let damaged = |why| Error::bad_input(format!("the profile {name:?} cannot be read: {why}"), "save it anew");
        read(&path).map_err(damaged)
    }

    /// Replaces the profile of this name in one step, so that a reader or a crash never meets half a file.
    pub fn save(&self, name: &str, profile: &SavedProfile) -> Result<(), Error> {
        let path = self.path(name)?;
        let write = || {
            state_dir::create_folder(&self.0)?;
            // It is its owner's alone from the start.
            let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
            file.write_all(&profile.to_json())?;
            file.as_file().sync_all()?;
            file.persist(path).map(drop).map_err(io::Error::from)
        };
        write().map_err(|error| {
            let fix = "ask the operator for a --state-dir that gleaner can write to";
            Error::new(Code::NotConfigured, format!("the profile cannot be written: {}", error.kind()), fix)
        })
    }

    pub fn path(&self, name: &str) -> Result<PathBuf, Error> {
        if !is_safe(name) {
            let fix =
                format!("use up to {MAX_NAME_BYTES} letters, digits and . _ - @, starting with a letter or digit");
            return Err(Error::bad_input("profile is not a plain name", fix));
        }
        Ok(self.0.join(format!("{name}.json")))
    }

    fn names(&self) -> Vec<String> {
        let name = |entry: fs::DirEntry| Some(entry.file_name().to_str()?.strip_suffix(".json")?.to_owned());
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries.filter_map(name).filter(|name| is_safe(name)).take(MAX_NAMES_SHOWN).collect();
        names.sort();
        names
    }
}

/// The profile in a file, or what is wrong with it.
pub fn read(path: &Path) -> Result<SavedProfile, String> {
    let mut bytes = Vec::new();
    let reading = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if reading.map_err(|error| error.kind().to_string())? as u64 > MAX_FILE_BYTES {
        return Err(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20));
    }
    SavedProfile::parse(&bytes)
}

fn is_safe(name: &str) -> bool {
    name.len() <= MAX_NAME_BYTES
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-@".contains(&byte))
        && !name.contains("..")
}

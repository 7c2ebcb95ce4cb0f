//! The folder for what outlasts the process. All in it is its owner's alone.

use std::fs::{DirBuilder, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use crate::{Code, Error};

/// The operator's choice, or else the platform's place for such files.
pub fn find(chosen: Option<&Path>) -> Option<PathBuf> {
    chosen.map(Path::to_owned).or_else(|| Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("gleaner")))
}

pub fn missing() -> Error {
    Error::new(Code::NotConfigured, "there is no folder for state", "ask the operator to set --state-dir")
}

pub fn create_folder(path: &Path) -> io::Result<()> {
    let mut folder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(path)
}

/// Makes an empty file and its folder, unless it exists. Gives its size.
pub fn create_private(path: &Path) -> io::Result<u64> {
    // Closing a file drops the locks that SQLite holds on it, so one that exists is not opened.
    if let Ok(existing) = path.metadata() {
        return Ok(existing.len());
    }
    path.parent().map_or(Ok(()), create_folder)?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path).map(|_| 0)
}

/// What tells this folder from every other. It is made on first need.
pub fn identity(given: Option<&Path>) -> Result<String, Error> {
    let path = find(given).ok_or_else(missing)?.join("identity");
    let read = || {
        if create_private(&path)? == 0 {
            std::fs::write(&path, crate::crawls::random_name())?;
        }
        std::fs::read_to_string(&path)
    };
    read().map_err(|error| {
        let cause = format!("{} cannot be written: {}", path.display(), error.kind());
        Error::new(Code::NotConfigured, cause, "use a --state-dir that gleaner can write to")
    })
}

//! The only places that tools write files to and read them from. No name leaves them, by `..` or by a link.

use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};
use gleaner_actors::{Code, Error, Tenant};
use gleaner_dom::submission::File;

use crate::settings::Settings;

/// Of the files of one call together. A form with more would not be sent.
const MOST_UPLOAD_BYTES: u64 = 15 << 20;
const MOST_UPLOADS: usize = 100;
const MOST_STATE_BYTES: u64 = 64 << 20;

/// Everything here blocks.
#[derive(Clone)]
pub struct Folders {
    /// Without `--output-dir`, a temporary folder is made when it is first needed. It outlasts the server.
    output: Arc<OnceLock<PathBuf>>,
    uploads: Option<PathBuf>,
}

impl Folders {
    pub fn new(settings: &Settings) -> Folders {
        Folders {
            output: Arc::new(settings.output_dir.clone().map_or_else(OnceLock::new, OnceLock::from)),
            uploads: settings.upload_dir.clone(),
        }
    }

    /// Writes a file that only its owner can read, since it may hold a sign-in, and gives its path. A file that had
    /// the name is kept under another, which comes second.
    pub fn write(&self, tenant: &Tenant, name: &str, bytes: &[u8]) -> Result<(PathBuf, Option<PathBuf>), Error> {
        let write = || {
            let root = self.output_of(tenant)?;
            let (folder, path) = within(&root, name)?;
            // If this fails, opening the file gives the better reason.
            let _ = path.parent().map(|parent| folder.create_dir_all(parent));
            let earlier = match folder.metadata(path) {
                Ok(old) if old.is_file() => Some(std::path::absolute(root.join(set_aside(&folder, path)?))?),
                Ok(_) => return Err(ErrorKind::IsADirectory.into()),
                Err(_) => None,
            };
            let mut options = OpenOptions::new();
            #[cfg(unix)]
            cap_std::fs::OpenOptionsExt::mode(&mut options, 0o600);
            io::Write::write_all(&mut folder.open_with(path, options.write(true).create(true).truncate(true))?, bytes)?;
            Ok((std::path::absolute(root.join(path))?, earlier))
        };
        write().map_err(|error| refusal("filename", "--output-dir", &error))
    }

    /// A file that a tool has written, or one of the operator's uploads.
    pub fn read_saved(&self, tenant: &Tenant, name: &str) -> Result<Vec<u8>, Error> {
        let saved = self.output_of(tenant).and_then(|root| read(&root, name, MOST_STATE_BYTES));
        let uploaded =
            |error| self.uploads.as_ref().and_then(|root| read(root, name, MOST_STATE_BYTES).ok()).ok_or(error);
        saved.or_else(uploaded).map_err(|error| refusal("filename", "--output-dir", &error))
    }

    pub fn uploads(&self, paths: &[String]) -> Result<Vec<File>, Error> {
        if paths.len() > MOST_UPLOADS {
            return Err(Error::bad_input(format!("paths has more than {MOST_UPLOADS} files"), "pass fewer"));
        }
        let mut room = MOST_UPLOAD_BYTES;
        let upload = |path: &String| {
            let fix = "ask the operator to start gleaner with --upload-dir";
            let root = self
                .uploads
                .as_ref()
                .ok_or_else(|| Error::new(Code::NotConfigured, "no folder is open for uploads", fix))?;
            let bytes = read(root, path, room).map_err(|error| refusal("a path", "--upload-dir", &error))?;
            room -= bytes.len() as u64;
            let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned();
            Ok(File { name, mime: mime_guess::from_path(path).first_raw().unwrap_or_default().to_owned(), bytes })
        };
        paths.iter().map(upload).collect()
    }

    /// A named tenant has a folder of its own in it.
    fn output_of(&self, tenant: &Tenant) -> io::Result<PathBuf> {
        if self.output.get().is_none() {
            let mut builder = tempfile::Builder::new();
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
            let made = builder.prefix("gleaner-output-").tempdir()?;
            self.output.get_or_init(|| made.keep());
        }
        let own = if *tenant == Tenant::default() { "" } else { tenant.name() };
        let root = self.output.wait().join(own);
        std::fs::create_dir_all(&root).map(|()| root)
    }
}

/// The folder, and `name` as a path in it. An absolute one must begin with the folder's own.
fn within<'a>(root: &Path, name: &'a str) -> io::Result<(Dir, &'a Path)> {
    let path = Path::new(name);
    let spellings = [std::path::absolute(root)?, root.canonicalize()?];
    Ok((
        Dir::open_ambient_dir(root, ambient_authority())?,
        spellings.iter().find_map(|own| path.strip_prefix(own).ok()).unwrap_or(path),
    ))
}

/// Moves a file to the first free name of `NAME.~1~`, `NAME.~2~` and so on, as `cp --backup` does, or else over the oldest.
fn set_aside(folder: &Dir, path: &Path) -> io::Result<PathBuf> {
    const MOST_KEPT: usize = 9;
    let names = (1..=MOST_KEPT).map(|number| PathBuf::from(format!("{}.~{number}~", path.display())));
    let written = |name: &PathBuf| folder.symlink_metadata(name).and_then(|it| it.modified()).ok();
    let name = names.min_by_key(written).expect("there are some");
    folder.rename(path, folder, &name).map(|()| name)
}

fn read(root: &Path, name: &str, most_bytes: u64) -> io::Result<Vec<u8>> {
    let ((folder, path), mut bytes) = (within(root, name)?, Vec::new());
    // Opening a pipe would wait for ever.
    if !folder.metadata(path)?.is_file() {
        return Err(ErrorKind::IsADirectory.into());
    }
    let length = folder.open(path)?.take(most_bytes + 1).read_to_end(&mut bytes)?;
    if length as u64 > most_bytes { Err(ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
}

fn refusal(argument: &str, flag: &str, error: &io::Error) -> Error {
    let fix = format!("name a file inside {flag}");
    match error.kind() {
        // The system has not refused it, so cap-std has.
        ErrorKind::PermissionDenied if error.raw_os_error().is_none() => {
            Error::new(Code::Blocked, format!("{argument} leads out of {flag}"), fix)
        }
        ErrorKind::FileTooLarge => Error::new(
            Code::TooLarge,
            "the files are too large",
            format!("upload {} MiB at most", MOST_UPLOAD_BYTES >> 20),
        ),
        ErrorKind::IsADirectory => Error::bad_input(format!("{argument} is not a plain file"), fix),
        ErrorKind::NotFound => Error::bad_input(format!("{argument} names no file in {flag}"), fix),
        kind => Error::bad_input(format!("{argument} cannot be used: {kind}"), fix),
    }
}

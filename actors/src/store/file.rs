//! Opens the file, brings its schema up to date, and words what goes wrong with it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use super::Place;
use crate::state_dir::create_private;
use crate::{Call, Code, Error};

const FILE_NAME: &str = "state.sqlite";

/// Marks the file as ours: "glnr".
const APPLICATION_ID: i32 = 0x676c_6e72;

/// Each takes the file from one version to the next, so their count is the version.
const MIGRATIONS: &[&str] = &[include_str!("schema.sql"), include_str!("schema_2.sql"), include_str!("schema_3.sql")];

/// A file up to this size is checked whole when it is opened. In a larger one, damage shows when it is met.
const MOST_CHECKED_BYTES: u64 = 64 << 20;

/// How long to wait for another process's transaction.
const PATIENCE: Duration = Duration::from_secs(10);

/// How many of SQLite's steps pass between two looks at the call.
const STEPS_A_LOOK: i32 = 100_000;

/// A crash of the machine may lose the last transactions, but never half of one.
const SETTINGS: &str = "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -49152; PRAGMA wal_autocheckpoint = 16000; \
    PRAGMA journal_size_limit = 4194304;";

pub struct Database {
    place: Place,
    connection: Option<Connection>,
}

enum Fault {
    Sqlite(rusqlite::Error),
    Unwritable(std::io::Error),
    Newer(usize),
    Foreign,
    Damaged,
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Fault {
        Fault::Sqlite(error)
    }
}

impl Database {
    pub fn new(place: Place) -> Database {
        Database { place, connection: None }
    }

    /// Runs `work` until it is done or `call` ends. A file that could not be opened is tried again each time.
    pub fn transact<T>(
        &mut self,
        behavior: TransactionBehavior,
        call: Call,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        let path = match &self.place {
            Place::Folder(folder) => Some(folder.as_ref().ok_or_else(crate::state_dir::missing)?.join(FILE_NAME)),
            Place::Scratch => None,
        };
        let attempt = || {
            let connection = match &mut self.connection {
                Some(connection) => connection,
                empty => empty.insert(open(path.as_deref())?),
            };
            connection.progress_handler(STEPS_A_LOOK, Some(move || call.check().is_err()))?;
            let transaction = connection.transaction_with_behavior(behavior)?;
            let result = work(&transaction)?;
            transaction.commit()?;
            Ok(result)
        };
        attempt().map_err(|fault| explain(fault, path))
    }
}

fn open(path: Option<&Path>) -> Result<Connection, Fault> {
    let bytes = path.map(create_private).transpose().map_err(Fault::Unwritable)?.unwrap_or_default();
    // A log that a crash has left would cover for a file that has been overwritten since.
    if path.filter(|_| bytes > 0).is_some_and(|path| !has_header(path)) {
        return Err(Fault::Damaged);
    }
    // Without a name, SQLite makes a file of its own once its cache is full.
    let mut connection = Connection::open(path.unwrap_or(Path::new("")))?;
    connection.busy_timeout(PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(64);
    // Until the file is known to be sound, not even closing it may write.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    let version = version_of(&connection)?;
    let is_sound = || connection.query_one("PRAGMA quick_check(1)", [], |row| Ok(row.get_ref(0)?.as_str()? == "ok"));
    if bytes <= MOST_CHECKED_BYTES && !is_sound()? {
        return Err(Fault::Damaged);
    }
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    if version < MIGRATIONS.len() {
        migrate(&mut connection)?;
    }
    connection.execute_batch(SETTINGS)?;
    Ok(connection)
}

/// A file that cannot be opened is left for SQLite to refuse.
fn has_header(path: &Path) -> bool {
    let mut start = [0; 16];
    File::open(path).map_or(true, |mut file| file.read_exact(&mut start).is_ok() && start == *b"SQLite format 3\0")
}

fn version_of(connection: &Connection) -> Result<usize, Fault> {
    let query = "SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_schema) \
        FROM pragma_application_id, pragma_user_version";
    match connection.query_one(query, [], |row| <(i32, i32, bool)>::try_from(row))? {
        (_, version, _) if version > MIGRATIONS.len() as i32 => Err(Fault::Newer(version as usize)),
        (APPLICATION_ID, version @ 1.., _) => Ok(version as usize),
        (0, 0, false) => Ok(0),
        _ => Err(Fault::Foreign),
    }
}

fn migrate(connection: &mut Connection) -> Result<(), Fault> {
    // When two processes change the journal's mode at once, one is refused without waiting.
    for tries_left in (0..100).rev() {
        match connection.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL") {
            Err(error) if tries_left > 0 && error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                std::thread::sleep(Duration::from_millis(20));
            }
            outcome => {
                outcome?;
                break;
            }
        }
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another process may have been first.
    MIGRATIONS[version_of(&transaction)?..].iter().try_for_each(|migration| transaction.execute_batch(migration))?;
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", MIGRATIONS.len() as i32)?;
    Ok(transaction.commit()?)
}

fn explain(fault: Fault, path: Option<PathBuf>) -> Error {
    const MOVE_IT: &str = "restore it, move it away, or use another --state-dir";
    const ANOTHER: &str = "use a --state-dir that gleaner can write to";
    let (what, fix) = match fault {
        Fault::Newer(version) => (
            format!("has version {version}, and this gleaner knows up to {}", MIGRATIONS.len()),
            "upgrade gleaner, or use another --state-dir",
        ),
        Fault::Foreign => ("belongs to another program".into(), MOVE_IT),
        Fault::Damaged | Fault::Sqlite(rusqlite::Error::FromSqlConversionFailure(..)) => ("is damaged".into(), MOVE_IT),
        Fault::Unwritable(error) => (format!("cannot be written: {}", error.kind()), ANOTHER),
        Fault::Sqlite(error) => match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => ("is damaged".into(), MOVE_IT),
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
                ("cannot be written, as its disk is full or failing".into(), "free some space, then resume")
            }
            Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => {
                ("cannot be written".into(), ANOTHER)
            }
            Some(ErrorCode::DatabaseBusy) => return Error::busy("another process holds the state file"),
            Some(ErrorCode::OperationInterrupted) => return Error::deadline(),
            _ => return Error::internal(format!("the store failed: {error}")),
        },
    };
    let file = path.map_or("a temporary file".into(), |path| format!("the state file {}", path.display()));
    Error::new(Code::NotConfigured, format!("{file} {what}"), fix)
}

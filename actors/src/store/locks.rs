//! One Crawler at a time runs a job. The system frees a dead process's lock, so that its leases can be taken back.

use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::{Place, Store};
use crate::state_dir::create_private;
use crate::{Call, Code, Error};

/// Another process may hold the lock for a moment to look at it, and a Crawler may be about to end.
const LOCK_TRIES: u32 = 50;
const LOCK_PAUSE: Duration = Duration::from_millis(20);

pub struct Locks {
    folder: Option<PathBuf>,
    /// The jobs that this process runs.
    held: Mutex<HashSet<i64>>,
}

/// The right to run a job.
pub struct Lock {
    locks: Arc<Locks>,
    job: i64,
    file: Option<File>,
}

impl Store {
    pub async fn lock(&self, job: i64, call: &Call) -> Result<Lock, Error> {
        let unusable = |error: std::io::Error| {
            let cause = format!("the job's lock cannot be taken: {}", error.kind());
            Error::new(Code::NotConfigured, cause, "use a --state-dir on a local disk that has room")
        };
        for _ in 0..LOCK_TRIES {
            if let Some(lock) = self.locks.take(job).map_err(unusable)? {
                return Ok(lock);
            }
            call.run(tokio::time::sleep(LOCK_PAUSE)).await?;
        }
        Err(Error::new(Code::Busy, "this crawl is running already", "wait for it to stop"))
    }

    /// Whether any process has the lock of `job`.
    pub fn is_locked(&self, job: i64) -> bool {
        self.locks.is_held(job)
    }
}

impl Locks {
    pub fn new(place: &Place) -> Locks {
        let folder = if let Place::Folder(Some(folder)) = place { Some(folder.join("locks")) } else { None };
        Locks { folder, held: Mutex::default() }
    }

    /// The lock, unless the job is being run.
    fn take(self: &Arc<Locks>, job: i64) -> io::Result<Option<Lock>> {
        if !self.held.lock().insert(job) {
            return Ok(None);
        }
        let mut lock = Lock { locks: self.clone(), job, file: None };
        let Some(path) = self.path(job) else { return Ok(Some(lock)) };
        create_private(&path)?;
        match lock.file.insert(File::open(path)?).try_lock() {
            Ok(()) => Ok(Some(lock)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    fn is_held(&self, job: i64) -> bool {
        let is_locked = |file: File| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        self.held.lock().contains(&job) || self.path(job).is_some_and(|path| File::open(path).is_ok_and(is_locked))
    }

    /// For a job that is gone. Its number is never used again.
    pub fn forget(&self, job: i64) {
        let _ = self.path(job).map(std::fs::remove_file);
    }

    fn path(&self, job: i64) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(job.to_string()))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A child that is being started shares the file for a moment, so closing it may not be enough.
        let _ = self.file.take().map(|file| file.unlock());
        self.locks.held.lock().remove(&self.job);
    }
}

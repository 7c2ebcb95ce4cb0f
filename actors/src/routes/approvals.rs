//! A person's consent to one request, once. An agent holds only the id, which is worth nothing until the host or a terminal
//! has approved it.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::SeqCst};
use std::time::Duration;

use crate::crawls::random_name;
use crate::{Budget, Cache, Config, Error, state_dir};

const APPROVED_FOR: Duration = Duration::from_mins(5);
/// How long a person has to answer.
const ASKED_FOR: Duration = Duration::from_mins(30);
const MOST_FILES: usize = 1000;
const ID_BYTES: usize = 16;
const TICKET_BYTES: usize = 256;

const ASKED: u8 = 0;
const GRANTED: u8 = 1;
const SPENT: u8 = 2;

/// The requests that wait for consent, or have it.
pub struct Approvals {
    tickets: Cache<String, Arc<Ticket>>,
    /// For `gleaner approve`, which is another process. `ID.asked` has a request's digest and text, and `ID.approved` its digest.
    folder: Option<PathBuf>,
    heeds_terminal: bool,
}

struct Ticket {
    digest: blake3::Hash,
    stage: AtomicU8,
}

impl Approvals {
    pub(crate) fn new(config: &Config, budget: &Budget) -> Approvals {
        let folder = state_dir::find(config.sessions.state_dir.as_deref()).map(|folder| folder.join("approvals"));
        Approvals {
            tickets: Cache::new("approvals", budget, 4 << 20),
            folder,
            heeds_terminal: config.terminal_approval,
        }
    }

    /// The id under which a person can approve the request that `text` shows. It blocks.
    pub(super) fn issue(&self, digest: blake3::Hash, text: &str) -> Result<String, Error> {
        let id = random_name();
        self.tickets.insert(id.clone(), Arc::new(Ticket { digest, stage: ASKED.into() }), TICKET_BYTES, ASKED_FOR);
        if self.heeds_terminal {
            let files = self.folder.iter().flat_map(fs::read_dir).flatten().flatten().map(|file| file.path());
            if files.filter(|path| is_younger(path, ASKED_FOR) || fs::remove_file(path).is_err()).count() >= MOST_FILES
            {
                return Err(Error::busy("too many requests wait for approval"));
            }
            let path = self.path(&id, "asked").ok_or_else(state_dir::missing)?;
            let written = state_dir::create_private(&path).and_then(|_| fs::write(&path, format!("{digest}\n{text}")));
            written.map_err(|_| state_dir::missing())?;
        }
        Ok(id)
    }

    /// Notes that the host's user has agreed.
    pub fn grant(&self, id: &str) {
        if let Some(ticket) =
            self.tickets.get(id).filter(|it| it.stage.compare_exchange(ASKED, GRANTED, SeqCst, SeqCst).is_ok())
        {
            self.tickets.insert(id.to_owned(), ticket, TICKET_BYTES, APPROVED_FOR);
        }
    }

    /// The request that waits under `id` for `gleaner approve`. It blocks.
    pub fn asked(&self, id: &str) -> Option<String> {
        Some(self.read(id, "asked", ASKED_FOR)?.split_once('\n')?.1.to_owned())
    }

    /// Notes that a person at a terminal has agreed. It blocks.
    pub fn approve(&self, id: &str) -> Option<()> {
        let (asked, (from, to)) =
            (self.read(id, "asked", ASKED_FOR)?, self.path(id, "asked").zip(self.path(id, "approved"))?);
        fs::write(&from, asked.lines().next()?).and_then(|()| fs::rename(from, to)).ok()
    }

    /// Whether `id` is still to be answered, and is for the request with this digest. It blocks.
    pub(super) fn is_open(&self, id: &str, digest: blake3::Hash) -> bool {
        self.tickets.get(id).is_some_and(|ticket| ticket.digest == digest && ticket.stage.load(SeqCst) == ASKED)
            && (!self.heeds_terminal || self.asked(id).is_some())
    }

    /// Uses up the consent to the request with this digest, if `id` has it. It blocks.
    pub(super) fn redeem(&self, id: &str, digest: blake3::Hash) -> bool {
        let (ticket, remove) =
            (self.tickets.get(id), |ending| self.path(id, ending).is_some_and(|path| fs::remove_file(path).is_ok()));
        let is_granted = |ticket: &Arc<Ticket>| {
            ticket.digest == digest && ticket.stage.compare_exchange(GRANTED, SPENT, SeqCst, SeqCst).is_ok()
        };
        let is_approved = || {
            self.heeds_terminal
                && self.read(id, "approved", APPROVED_FOR) == Some(digest.to_string())
                && remove("approved")
        };
        let has_consent = ticket.as_ref().is_some_and(is_granted) || is_approved();
        if has_consent {
            ticket.inspect(|ticket| ticket.stage.store(SPENT, SeqCst));
            let _ = ["asked", "approved"].map(remove);
        }
        has_consent
    }

    fn read(&self, id: &str, ending: &str, lifetime: Duration) -> Option<String> {
        fs::read_to_string(self.path(id, ending).filter(|path| is_younger(path, lifetime))?).ok()
    }

    fn path(&self, id: &str, ending: &str) -> Option<PathBuf> {
        let is_id = id.len() == ID_BYTES && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        Some(self.folder.as_ref().filter(|_| is_id)?.join(format!("{id}.{ending}")))
    }
}

fn is_younger(path: &std::path::Path, lifetime: Duration) -> bool {
    path.metadata().and_then(|file| file.modified()).is_ok_and(|time| super::age(time) < lifetime)
}

//! The worker's end of the wire.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use gleaner_wire::{self as wire, Load, RequestId, ToServer, ToWorker};

/// Reads the server's messages, so that it is never left waiting to write while a script runs.
pub struct Reader {
    messages: Sender<ToWorker>,
    unloads: Arc<AtomicU32>,
}

/// What the [`Reader`] has read.
pub struct Inbox {
    messages: Receiver<ToWorker>,
    /// How many unloads have been read and not yet carried out.
    unloads: Arc<AtomicU32>,
}

pub fn open() -> (Reader, Inbox) {
    let ((sender, receiver), unloads) = (mpsc::channel(), Arc::<AtomicU32>::default());
    (Reader { messages: sender, unloads: unloads.clone() }, Inbox { messages: receiver, unloads })
}

impl Reader {
    /// Returns when standard input closes.
    pub fn run(self) {
        let mut input = io::stdin().lock();
        while let Ok(message) = wire::read(&mut input) {
            if matches!(message, ToWorker::Unload) {
                self.unloads.fetch_add(1, Ordering::Relaxed);
            }
            if self.messages.send(message).is_err() {
                break;
            }
        }
    }
}

/// The rendering thread's line to the server.
pub struct Link {
    inbox: Inbox,
    /// Messages that came while another was awaited.
    set_aside: RefCell<VecDeque<ToWorker>>,
    last_request: Cell<RequestId>,
}

impl Link {
    pub fn new(inbox: Inbox) -> Link {
        Link { inbox, set_aside: RefCell::default(), last_request: Cell::default() }
    }

    /// False if the message is too long or the server has gone.
    pub fn send(&self, message: &ToServer) -> bool {
        let mut output = io::stdout().lock();
        wire::encode(message).and_then(|frame| output.write_all(&frame)).and_then(|()| output.flush()).is_ok()
    }

    pub fn new_request_id(&self) -> RequestId {
        self.last_request.update(|last| last + 1);
        self.last_request.get()
    }

    /// Whether the server has asked for the current page to be forgotten.
    #[inline]
    pub fn is_unloading(&self) -> bool {
        self.inbox.unloads.load(Ordering::Relaxed) > 0
    }

    /// Waits up to `patience` for the first message that is wanted. The rest keep their order for later.
    /// Gives up at once when the page is being unloaded.
    pub fn receive(&self, patience: Duration, is_wanted: impl Fn(&ToWorker) -> bool) -> Option<ToWorker> {
        let mut set_aside = self.set_aside.borrow_mut();
        if let Some(index) = set_aside.iter().position(&is_wanted) {
            return set_aside.remove(index);
        }
        let started = Instant::now();
        while !self.is_unloading() {
            match self.inbox.messages.recv_timeout(patience.saturating_sub(started.elapsed())).ok()? {
                message if is_wanted(&message) => return Some(message),
                other => set_aside.push_back(other),
            }
        }
        None
    }

    /// Waits up to `patience` for any message, which is kept for later.
    pub fn await_message(&self, patience: Duration) {
        self.set_aside.borrow_mut().extend(self.inbox.messages.recv_timeout(patience));
    }

    /// Whether a page is waiting.
    pub fn has_load(&self) -> bool {
        let mut set_aside = self.set_aside.borrow_mut();
        set_aside.extend(self.inbox.messages.try_iter());
        set_aside.iter().any(|message| matches!(message, ToWorker::Load(_)))
    }

    /// Waits for a page. What comes before it was meant for an earlier one.
    pub fn next_load(&self) -> Option<Load> {
        loop {
            if let ToWorker::Load(load) = self.next()? {
                return Some(*load);
            }
        }
    }

    /// Sleeps until the page is resumed or unloaded. Responses and events are kept for its next turn; other answers came too late,
    /// and must not be taken for the answers to later questions.
    pub fn pause(&self) -> Option<ToWorker> {
        let mut responses = VecDeque::new();
        loop {
            match self.next()? {
                response @ (ToWorker::Response(..) | ToWorker::Piece(..) | ToWorker::Event(_)) => {
                    responses.push_back(response)
                }
                resume @ ToWorker::Resume(_) => {
                    self.set_aside.replace(responses);
                    return Some(resume);
                }
                ToWorker::Unload => return Some(ToWorker::Unload),
                _ => {}
            }
        }
    }

    fn next(&self) -> Option<ToWorker> {
        let message = self.set_aside.borrow_mut().pop_front().or_else(|| self.inbox.messages.recv().ok())?;
        if matches!(message, ToWorker::Unload) {
            self.inbox.unloads.fetch_sub(1, Ordering::Relaxed);
        }
        Some(message)
    }
}

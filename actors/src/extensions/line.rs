//! The way from the server to an extension's code in one worker, and the answers that are awaited from there.

use std::collections::HashMap;
use std::sync::OnceLock;

use gleaner_wire::{Event, ExtensionId, FrameId, News};
use parking_lot::Mutex;
use serde_json::Value;

/// Past this many events that have not been answered, no more are sent. A paused page answers none.
const MOST_UNANSWERED: usize = 4096;
const MOST_UNANSWERED_BYTES: usize = 64 << 20;

/// Hands an event to a worker, for as long as it has the document that it had.
pub type Post = Box<dyn Fn(Event) + Send + Sync>;

/// Gets the answer, or `None` if the worker ends first or is too far behind.
type Waiter = Box<dyn FnOnce(Option<Value>) + Send>;

#[derive(Default)]
pub struct Line {
    post: OnceLock<Post>,
    asked: Mutex<Asked>,
}

#[derive(Default)]
struct Asked {
    /// Whom each ticket was for, the size of its event, and who waits.
    open: HashMap<u32, (ExtensionId, usize, Waiter)>,
    bytes: usize,
    last_ticket: u32,
}

impl Line {
    pub fn connect(&self, post: impl FnOnce() -> Post) {
        self.post.get_or_init(post);
    }

    /// Sends at once. `waiter` is called as the answer comes, and so before anything that the worker says later is heard.
    pub fn ask(
        &self,
        extension: ExtensionId,
        frame: FrameId,
        news: News,
        waiter: impl FnOnce(Option<Value>) + Send + 'static,
    ) {
        let bytes = match &news {
            News::Json(text) => text.len(),
            News::Code(injection, _) => injection.scripts.iter().map(|(_, source)| source.len()).sum(),
        };
        let mut asked = self.asked.lock();
        let has_room = asked.open.len() < MOST_UNANSWERED && asked.bytes + bytes <= MOST_UNANSWERED_BYTES;
        let Some(post) = self.post.get().filter(|_| has_room) else {
            drop(asked);
            return waiter(None);
        };
        let ticket = asked.last_ticket.wrapping_add(1);
        (asked.last_ticket, asked.bytes) = (ticket, asked.bytes + bytes);
        asked.open.insert(ticket, (extension, bytes, Box::new(waiter)));
        post(Event { extension, frame, ticket, news });
    }

    pub fn answer(&self, extension: ExtensionId, ticket: u32, value: Value) {
        let mut asked = self.asked.lock();
        if asked.open.get(&ticket).is_some_and(|open| open.0 == extension)
            && let Some((_, bytes, waiter)) = asked.open.remove(&ticket)
        {
            asked.bytes -= bytes;
            drop(asked);
            waiter(Some(value));
        }
    }

    /// Tells all who wait that no answer will come.
    pub fn hang_up(&self) {
        let open = std::mem::take(&mut self.asked.lock().open);
        open.into_values().for_each(|(.., waiter)| waiter(None));
    }
}

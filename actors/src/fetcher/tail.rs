//! What is still to come of a reply that was handed over before its end.

use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;

use super::body::Pieces;

/// How a caller wants its reply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Delivery {
    /// Once the body has ended.
    #[default]
    Whole,
    /// With a [`Tail`], if the body has no declared length and is slow to end.
    Streamed,
    /// With the connection as its [`Tail`], if the server switches protocols.
    Upgraded,
}

/// The rest of an exchange. It has no deadline and holds no turn of its host; dropping it closes the connection.
pub enum Tail {
    /// More of the body.
    Body(Pieces),
    /// The connection itself.
    Connection(reqwest::Upgraded),
}

/// Holds a [`Tail`] for the first who takes it, since a response can be cloned.
#[derive(Clone, Default)]
pub struct TailSlot(Option<Arc<Mutex<Option<Tail>>>>);

impl TailSlot {
    pub(super) fn new(tail: Option<Tail>) -> TailSlot {
        TailSlot(tail.map(|tail| Arc::new(Mutex::new(Some(tail)))))
    }

    /// `None` if the reply is whole.
    pub fn take(&self) -> Option<Tail> {
        self.0.as_ref()?.lock().take()
    }
}

impl fmt::Debug for TailSlot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(if self.0.is_some() { "Open" } else { "Ended" })
    }
}

//! Passes on what follows an open reply: the rest of its body, or a socket's messages in both directions.

use std::sync::Arc;

use futures_util::{FutureExt, SinkExt, StreamExt};
use gleaner_wire::Piece;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};

use super::Broker;
use crate::fetcher::{Pieces, Tail};

/// The bytes of one connection that may be on their way to a page. While that is paused, no more are read.
const INCOMING_BYTES: usize = 1 << 20;
/// The bytes that a page may have waiting to go out on one socket, and the most in one message either way.
const MESSAGE_BYTES: usize = 16 << 20;
/// What the shortest piece counts for, which bounds their number.
const LEAST_COST: usize = 256;
/// The code for a close that gave none.
const NO_STATUS: u16 = 1005;

/// Held for a piece until it has been written.
pub type Room = OwnedSemaphorePermit;

/// Takes the messages that a page sends on a socket.
pub struct Outgoing {
    queue: mpsc::UnboundedSender<(Piece, Room)>,
    room: Arc<Semaphore>,
}

/// The other end of an [`Outgoing`].
pub type Queued = mpsc::UnboundedReceiver<(Piece, Room)>;

impl Outgoing {
    pub fn new() -> (Outgoing, Queued) {
        let (queue, queued) = mpsc::unbounded_channel();
        (Outgoing { queue, room: Arc::new(Semaphore::new(MESSAGE_BYTES)) }, queued)
    }

    /// False if too much is waiting already.
    pub fn push(&self, piece: Piece) -> bool {
        let room =
            u32::try_from(cost(&piece)).ok().and_then(|cost| self.room.clone().try_acquire_many_owned(cost).ok());
        room.map(|room| self.queue.send((piece, room))).is_some()
    }
}

fn cost(piece: &Piece) -> usize {
    piece.size().max(LEAST_COST)
}

/// The way from one connection to its page.
pub struct Relay<'a, F> {
    broker: &'a Broker,
    room: Arc<Semaphore>,
    deliver: F,
}

impl<'a, F: Fn(Piece, Room)> Relay<'a, F> {
    pub fn new(broker: &'a Broker, deliver: F) -> Relay<'a, F> {
        Relay { broker, room: Arc::new(Semaphore::new(INCOMING_BYTES)), deliver }
    }

    /// Delivers every piece, down to one that ends the exchange. Gives the cause if that is a failure.
    pub async fn run(&self, tail: Tail, queued: Option<Queued>) -> Option<String> {
        let last = match (tail, queued) {
            (Tail::Body(pieces), _) => self.read_body(pieces).await,
            (Tail::Connection(connection), Some(queued)) => self.converse(connection, queued).await,
            (Tail::Connection(_), None) => Err("the server switched protocols unasked".to_owned()),
        };
        let failure = last.as_ref().err().cloned();
        self.pass(last.unwrap_or_else(Piece::Failure)).await;
        failure
    }

    async fn read_body(&self, mut pieces: Pieces) -> Result<Piece, String> {
        while let Some(bytes) = pieces.next().await? {
            self.charge_and_pass(Piece::Bytes(bytes)).await?;
        }
        Ok(Piece::End)
    }

    /// Reads and writes at once, as a server may not read until it has been heard.
    async fn converse(&self, connection: reqwest::Upgraded, mut queued: Queued) -> Result<Piece, String> {
        let failed = |error| format!("the socket failed: {error}");
        let most = Some(MESSAGE_BYTES.min(self.broker.fetcher.max_body()));
        let config = WebSocketConfig::default().read_buffer_size(8 << 10).max_message_size(most).max_frame_size(most);
        let (mut sink, mut stream) =
            WebSocketStream::from_raw_socket(connection, Role::Client, Some(config)).await.split();
        let writing = async {
            while let Some((piece, _room)) = queued.recv().await {
                self.charge(cost(&piece))?;
                // What is sent after the server has begun to close is dropped, and the reader tells how it ended.
                let _ = sink.send(message_of(piece)).await;
            }
            Err("the page has let go of the socket".to_owned())
        };
        let reading = async {
            loop {
                match stream.next().await.ok_or("the socket was cut off")?.map_err(failed)? {
                    Message::Text(text) => self.charge_and_pass(Piece::Text(text.as_str().to_owned())).await?,
                    Message::Binary(bytes) => self.charge_and_pass(Piece::Bytes(bytes)).await?,
                    Message::Close(None) => return Ok(Piece::Close(Some(NO_STATUS), String::new())),
                    Message::Close(Some(frame)) => {
                        return Ok(Piece::Close(Some(frame.code.into()), frame.reason.as_str().to_owned()));
                    }
                    _ => self.charge(LEAST_COST)?,
                }
            }
        };
        let last = tokio::select! {
            last = reading => last,
            last = writing => last,
        };
        // Sends the answer to the server's close, if the connection takes it at once.
        let _ = sink.flush().now_or_never();
        last
    }

    fn charge(&self, bytes: usize) -> Result<(), String> {
        self.broker.ledger.lock().charge_bytes(bytes)
    }

    async fn charge_and_pass(&self, piece: Piece) -> Result<(), String> {
        self.charge(cost(&piece))?;
        self.pass(piece).await;
        Ok(())
    }

    async fn pass(&self, piece: Piece) {
        if let Ok(room) = self.room.clone().acquire_many_owned(cost(&piece).min(INCOMING_BYTES) as u32).await {
            (self.deliver)(piece, room);
        }
    }
}

fn message_of(piece: Piece) -> Message {
    match piece {
        Piece::Bytes(bytes) => Message::Binary(bytes),
        Piece::Text(text) => Message::text(text),
        Piece::Close(Some(code), reason) => {
            Message::Close(Some(CloseFrame { code: code.into(), reason: reason.into() }))
        }
        Piece::Close(None, _) | Piece::End | Piece::Failure(_) => Message::Close(None),
    }
}

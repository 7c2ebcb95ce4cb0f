//! Carries messages between a Renderer and its worker, in both directions at once.

use std::sync::{Arc, OnceLock};
use std::{future, io};

use gleaner_wire::{self as wire, ToServer, ToWorker};
use ractor::ActorRef;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio_util::task::AbortOnDropHandle;

use super::{Message, process};

/// The bytes of a worker's messages that the server holds at once, and so the most in one message.
const CREDIT: usize = 96 << 20;
/// What the shortest message costs, which bounds their number.
const LEAST_COST: usize = CREDIT / 4096;
/// Longer messages are decoded off the async threads.
const DECODED_IN_PLACE: usize = 1 << 20;
/// How much of a worker's standard error is logged.
const LOGGED_BYTES: usize = 16 << 10;

/// Held for a worker's message until it has been dealt with and any immediate answer has been written. A worker that
/// floods the server, or does not read, runs out and is no longer heard.
pub type Credit = OwnedSemaphorePermit;

type Outgoing = (ToWorker, Option<Credit>);

/// Messages on their way to the worker.
pub struct Outbox(mpsc::UnboundedSender<Outgoing>);

impl Outbox {
    pub fn send(&self, message: ToWorker) {
        let _ = self.0.send((message, None));
    }

    pub fn answer(&self, message: ToWorker, credit: Credit) {
        let _ = self.0.send((message, Some(credit)));
    }
}

/// Starts a worker and the task that owns it. The actor is told why, when either pipe breaks.
pub fn connect(actor: ActorRef<Message>, process_id: Arc<OnceLock<u32>>) -> (Outbox, AbortOnDropHandle<()>) {
    let (outbox, outgoing) = mpsc::unbounded_channel();
    let task = tokio::spawn(async move {
        let reason = match attend(&actor, outgoing, &process_id).await {
            Err(error) if !matches!(error.kind(), io::ErrorKind::UnexpectedEof | io::ErrorKind::BrokenPipe) => {
                format!("the worker failed: {error}")
            }
            _ => "the worker died".to_owned(),
        };
        let _ = actor.cast(Message::Failed(reason));
    });
    (Outbox(outbox), AbortOnDropHandle::new(task))
}

async fn attend(
    actor: &ActorRef<Message>,
    outgoing: mpsc::UnboundedReceiver<Outgoing>,
    process_id: &OnceLock<u32>,
) -> io::Result<()> {
    let mut child = process::launch(process::WORKER_ARGUMENT).await?;
    process_id.get_or_init(|| child.id().unwrap_or_default());
    let (Some(input), Some(output), Some(errors)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(io::ErrorKind::BrokenPipe.into());
    };
    tokio::select! {
        biased;
        outcome = log(errors) => outcome,
        outcome = read(actor, BufReader::new(output)) => outcome,
        outcome = write(input, outgoing) => outcome,
    }
}

async fn read(actor: &ActorRef<Message>, mut output: impl AsyncRead + Unpin) -> io::Result<()> {
    let credit = Arc::new(Semaphore::new(CREDIT));
    loop {
        let (message, credit) = read_message(&mut output, &credit).await?;
        let _ = actor.cast(Message::Heard(message, credit));
    }
}

async fn read_message(
    output: &mut (impl AsyncRead + Unpin),
    credit: &Arc<Semaphore>,
) -> io::Result<(ToServer, Credit)> {
    let mut header = [0; wire::HEADER_BYTES];
    output.read_exact(&mut header).await?;
    let length = wire::body_length(header)?;
    if length > CREDIT {
        return Err(io::Error::other(format!("a message of {length} bytes is too long")));
    }
    let credit = credit.clone().acquire_many_owned(length.max(LEAST_COST) as u32).await.map_err(io::Error::other)?;
    let mut body = vec![0; length];
    output.read_exact(&mut body).await?;
    let decode = move || wire::decode(&body);
    let message = if length <= DECODED_IN_PLACE { decode() } else { tokio::task::spawn_blocking(decode).await? };
    Ok((message?, credit))
}

async fn write(mut input: ChildStdin, mut outgoing: mpsc::UnboundedReceiver<Outgoing>) -> io::Result<()> {
    while let Some((message, _credit)) = outgoing.recv().await {
        let frame = wire::encode(&message)?;
        drop(message);
        input.write_all(&frame).await?;
    }
    Ok(())
}

/// A worker that shared the server's standard error could write anything to the operator's terminal. Never returns but
/// with an error, so that the last messages of a worker that has ended are still read.
async fn log(mut errors: ChildStderr) -> io::Result<()> {
    let (mut chunk, mut logged) = ([0; 1024], 0);
    while let length @ 1.. = errors.read(&mut chunk).await? {
        logged += length;
        if logged > LOGGED_BYTES {
            return Err(io::Error::other("it wrote too much to standard error"));
        }
        tracing::debug!(text = ?String::from_utf8_lossy(&chunk[..length]), "a worker wrote to standard error");
    }
    future::pending().await
}

/// Starts a worker for the sake of its first message, which says which walls it is behind.
pub async fn try_worker() -> io::Result<wire::Ready> {
    let mut worker = super::launch(super::WORKER_ARGUMENT).await?;
    let mut output = worker.stdout.take().expect("it is piped");
    match read_message(&mut output, &Arc::new(Semaphore::new(CREDIT))).await?.0 {
        ToServer::Ready(ready) => Ok(ready),
        _ => Err(io::ErrorKind::InvalidData.into()),
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_flood_is_heard_only_as_fast_as_it_is_dealt_with() {
        let flood = wire::encode(&ToServer::GetCookies).unwrap().repeat(10_000);
        let (mut output, credit) = (&flood[..], Arc::new(Semaphore::new(CREDIT)));
        let mut next = || tokio::task::unconstrained(read_message(&mut output, &credit)).now_or_never();
        let mut held = Vec::from_iter(std::iter::from_fn(&mut next));
        assert_eq!(held.len(), CREDIT / LEAST_COST);
        held.clear();
        assert_eq!(credit.available_permits(), CREDIT);
    }

    #[tokio::test]
    async fn a_damaged_message_is_an_error_or_another_message() {
        let (mut random, credit) = (fastrand::Rng::with_seed(3), Arc::new(Semaphore::new(CREDIT)));
        let whole = wire::encode(&ToServer::SetCookie("tide=high".into())).unwrap();
        for _ in 0..2000 {
            let mut frame = whole.clone();
            frame[random.usize(wire::HEADER_BYTES..whole.len())] = random.u8(..);
            frame.truncate(random.usize(..=whole.len()));
            let outcome = read_message(&mut &frame[..], &credit).await;
            assert!(outcome.is_err() || frame.len() == whole.len());
        }
        let too_long = (CREDIT as u32 + 1).to_le_bytes();
        assert!(read_message(&mut &too_long[..], &credit).await.unwrap_err().to_string().contains("too long"));
        assert_eq!(credit.available_permits(), CREDIT);
    }
}

//! JSON-RPC, a message a line. It stands in for rmcp's own transport, which passes over a broken line in silence and so
//! leaves the client waiting.

use std::{fmt, io, mem};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ErrorData, JsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::streams::{Input, Output};

const MAX_LINE_BYTES: usize = 16 << 20;

/// Lines that may wait for the writer. Past that, their senders wait.
const QUEUED_LINES: usize = 16;

/// The transport.
pub struct Lines {
    input: BufReader<Input>,
    /// The line being read, up to a byte past the limit. It lives here because `receive` may be dropped at any await.
    line: Vec<u8>,
    /// The answer to a broken line, until there is room for it.
    refusal: Option<Vec<u8>>,
    /// One task writes whole lines, so a sender that is dropped cannot leave half of one.
    queue: mpsc::Sender<Vec<u8>>,
    has_asked: bool,
    hung_up: CancellationToken,
}

impl Lines {
    /// Also returns the writer, which ends once the transport is dropped and all is written. `hung_up` is cancelled
    /// when the input ends or the output breaks.
    pub fn new(input: Input, mut output: Output, hung_up: CancellationToken) -> (Lines, JoinHandle<()>) {
        let (queue, mut lines) = mpsc::channel::<Vec<u8>>(QUEUED_LINES);
        let on_exit = hung_up.clone().drop_guard();
        let writer = tokio::spawn(async move {
            let _on_exit = on_exit;
            while let Some(line) = lines.recv().await {
                if output.write_all(&line).await.is_err() || output.flush().await.is_err() {
                    break;
                }
            }
        });
        let input = BufReader::new(input);
        (Lines { input, line: Vec::new(), refusal: None, queue, has_asked: false, hung_up }, writer)
    }

    async fn read_line(&mut self) -> Option<Vec<u8>> {
        loop {
            let available = self.input.fill_buf().await.ok()?;
            if available.is_empty() {
                return Some(mem::take(&mut self.line)).filter(|last| !last.is_empty());
            }
            let end = memchr::memchr(b'\n', available);
            let piece = &available[..end.unwrap_or(available.len())];
            let room = MAX_LINE_BYTES + 1 - self.line.len();
            self.line.extend_from_slice(&piece[..piece.len().min(room)]);
            let used = piece.len() + usize::from(end.is_some());
            self.input.consume(used);
            if end.is_some() {
                return Some(mem::take(&mut self.line));
            }
        }
    }

    async fn next_message(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if self.refusal.is_some() {
                let slot = self.queue.reserve().await.ok()?;
                slot.send(self.refusal.take()?);
            }
            match parse(&self.read_line().await?) {
                // An answer to nothing would end rmcp's handshake.
                Ok(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)) if !self.has_asked => {}
                Ok(message) => return Some(message),
                Err(refusal) => self.refusal = refusal,
            }
        }
    }
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.has_asked |= matches!(message, JsonRpcMessage::Request(_));
        let queue = self.queue.clone();
        async move {
            let mut line = serde_json::to_vec(&message)?;
            line.push(b'\n');
            queue.send(line).await.map_err(|_| io::ErrorKind::BrokenPipe.into())
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let message = self.next_message().await;
        if message.is_none() {
            self.hung_up.cancel();
        }
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The message on a line, or else the line to answer with, if it calls for one.
fn parse(line: &[u8]) -> Result<ClientJsonRpcMessage, Option<Vec<u8>>> {
    let json = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    let parsed = (line.len() <= MAX_LINE_BYTES).then(|| serde_json::from_slice(json));
    if let Some(Ok(request @ JsonRpcMessage::Request(_))) = parsed {
        return Ok(request);
    }
    let envelope = Envelope::of(json);
    let error = match parsed {
        // With an id of the wrong type, a request would pass for a notification and never be answered.
        Some(Ok(message)) if envelope.is_response || !envelope.has_id => return Ok(message),
        _ if json.is_empty() || envelope.is_response => return Err(None),
        None => ErrorData::invalid_request(format!("the line is longer than {} MiB", MAX_LINE_BYTES >> 20), None),
        Some(Err(error)) if !error.is_data() => ErrorData::parse_error(format!("the line is not JSON: {error}"), None),
        Some(_) if envelope.has_method && !envelope.has_id => return Err(None),
        Some(_) => ErrorData::invalid_request("the line is not a JSON-RPC 2.0 request as MCP defines it", None),
    };
    tracing::info!("{}", error.message);
    Err(Some(format!("{}\n", serde_json::json!({ "jsonrpc": "2.0", "id": envelope.id, "error": error })).into()))
}

/// What can be told of a message from as much of its start as is sound.
#[derive(Default)]
struct Envelope {
    id: Option<RequestId>,
    has_id: bool,
    has_method: bool,
    is_response: bool,
}

impl Envelope {
    fn of(json: &[u8]) -> Envelope {
        let mut envelope = Envelope::default();
        let _ = serde_json::Deserializer::from_slice(json).deserialize_map(&mut envelope);
        envelope
    }
}

impl<'de> Visitor<'de> for &mut Envelope {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON-RPC message")
    }

    fn visit_map<Members: MapAccess<'de>>(self, mut members: Members) -> Result<(), Members::Error> {
        while let Some(name) = members.next_key::<String>()? {
            self.has_method |= name == "method";
            self.is_response |= name == "result" || name == "error";
            if name == "id" {
                self.has_id = true;
                self.id = serde_json::from_value(members.next_value()?).ok();
            } else {
                members.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}

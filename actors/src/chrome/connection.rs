//! One conversation with a browser: commands out, replies and events in. Each tab and frame has a session in it.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use futures_util::{Sink, SinkExt, Stream, StreamExt};
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::launch::Launched;
use crate::{Code, Error};

/// A longer message ends the connection.
pub const LONGEST_MESSAGE: usize = 256 << 20;
/// How long the browser gets to close what is ours, when we stop.
const CLOSING_TIME: Duration = Duration::from_millis(1500);

/// The session of commands that are for the browser itself.
pub const BROWSER: &str = "";

/// Hears the events of some sessions, on the task that reads them.
pub trait Listener: Send + Sync {
    fn hear(self: Arc<Self>, session: &str, method: &str, params: Value);
}

pub struct Connection {
    outbox: mpsc::UnboundedSender<String>,
    inbox: Arc<Inbox>,
    last_id: AtomicU64,
    /// Where it was found, with no credentials.
    place: String,
    version: OnceLock<Version>,
    /// The tabs that sessions have, each with whether it is ours to close.
    pub claims: Mutex<HashMap<String, bool>>,
    /// The last tabs that we have closed, which Chrome goes on listing for a moment.
    pub closing: Mutex<VecDeque<String>>,
    pub launched: Option<Launched>,
    _task: AbortOnDropHandle<()>,
}

#[derive(Default)]
struct Inbox {
    waiting: Mutex<HashMap<u64, Waiting>>,
    listeners: Mutex<HashMap<String, Weak<dyn Listener>>>,
    closed: CancellationToken,
}

struct Waiting {
    session: String,
    caller: oneshot::Sender<Result<Box<RawValue>, String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    product: String,
    user_agent: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u64>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
    method: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(default)]
    session_id: &'a str,
}

/// A command that has been sent. It takes effect whether or not this is awaited.
pub struct Sent {
    method: &'static str,
    reply: oneshot::Receiver<Result<Box<RawValue>, String>>,
    closed: CancellationToken,
}

impl Connection {
    /// Begins to talk. Both ends carry whole messages.
    pub fn over(
        mut sink: impl Sink<String> + Send + Unpin + 'static,
        mut stream: impl Stream<Item = Vec<u8>> + Send + Unpin + 'static,
        place: String,
        launched: Option<Launched>,
    ) -> Arc<Connection> {
        let ((outbox, mut queued), inbox) = (mpsc::unbounded_channel(), Arc::<Inbox>::default());
        let own = inbox.clone();
        let task = tokio::spawn(async move {
            let writing = async {
                while let Some(message) = queued.recv().await
                    && sink.send(message).await.is_ok()
                {}
            };
            let reading = async {
                while let Some(message) = stream.next().await {
                    own.receive(&message);
                }
            };
            tokio::select! {
                () = writing => {}
                () = reading => {}
            }
            own.closed.cancel();
        });
        let (last_id, version, claims, closing) = Default::default();
        Arc::new(Connection {
            outbox,
            inbox,
            last_id,
            place,
            version,
            claims,
            closing,
            launched,
            _task: AbortOnDropHandle::new(task),
        })
    }

    /// Fails unless a browser answers.
    pub async fn greet(&self) -> Result<(), Error> {
        let version: Version = self.send(BROWSER, "Browser.getVersion", json!({})).parsed().await?;
        if !is_browser(&version.product) {
            return Err(Error::new(
                Code::NotConfigured,
                "what answers is not a browser",
                "name Chrome's debugging port",
            ));
        }
        self.version.get_or_init(|| version);
        Ok(())
    }

    /// The browser's name and version, and where it is.
    pub fn description(&self) -> String {
        let product = self.version.get().map_or("", |version| &version.product);
        let plain = product.chars().filter(|it| it.is_ascii_alphanumeric() || "./".contains(*it)).take(40);
        format!("{}, {}", String::from_iter(plain), self.place)
    }

    pub fn is_headless(&self) -> bool {
        self.version.get().is_some_and(|it| it.user_agent.contains("Headless"))
            || self.launched.as_ref().is_some_and(|it| it.is_headless)
    }

    pub fn is_closed(&self) -> bool {
        self.inbox.closed.is_cancelled()
    }

    pub async fn closed(&self) {
        self.inbox.closed.cancelled().await;
    }

    pub fn listen(&self, session: &str, listener: Weak<dyn Listener>) {
        self.inbox.listeners.lock().insert(session.to_owned(), listener);
    }

    /// Chrome takes the commands of one session in order, so several may be sent before any is awaited.
    pub fn send(&self, session: &str, method: &'static str, params: Value) -> Sent {
        let (id, (caller, reply)) = (self.last_id.fetch_add(1, Relaxed) + 1, oneshot::channel());
        let mut message = json!({ "id": id, "method": method });
        message["params"] = params;
        if session != BROWSER {
            message["sessionId"] = session.into();
        }
        self.inbox.waiting.lock().insert(id, Waiting { session: session.to_owned(), caller });
        let _ = self.outbox.send(message.to_string());
        Sent { method, reply, closed: self.inbox.closed.clone() }
    }

    /// Ends a browser that we started. In any other, closes only the tabs that we opened.
    pub async fn close(&self) {
        let closing = async {
            if let Some(launched) = &self.launched {
                return launched.end(|| self.send(BROWSER, "Browser.close", json!({}))).await;
            }
            let claims = std::mem::take(&mut *self.claims.lock());
            for (target, _) in claims.into_iter().filter(|&(_, is_ours)| is_ours) {
                self.send(BROWSER, "Target.closeTarget", json!({ "targetId": target }));
            }
            // Its reply shows that all before it has been taken.
            let _ = self.send(BROWSER, "Browser.getVersion", json!({})).await;
        };
        let _ = tokio::time::timeout(CLOSING_TIME, closing).await;
        self.launched.iter().for_each(Launched::kill);
    }
}

impl Inbox {
    fn receive(&self, message: &[u8]) {
        let Ok(Incoming { id, result, error, method, params, session_id }) = serde_json::from_slice(message) else {
            return;
        };
        if let Some(Waiting { caller, .. }) = id.and_then(|id| self.waiting.lock().remove(&id)) {
            let refusal = || error.and_then(|error| Some(parse::<Value>(error)?["message"].as_str()?.to_owned()));
            let _ = caller.send(result.map(RawValue::to_owned).ok_or_else(|| refusal().unwrap_or_default()));
        }
        let Some(method) = method else { return };
        let params: Value = params.and_then(parse).unwrap_or_default();
        let mut listeners = self.listeners.lock();
        let hearers: Vec<_> = match params["sessionId"].as_str().filter(|_| method == "Target.detachedFromTarget") {
            Some(ended) => {
                self.waiting.lock().retain(|_, waiting| waiting.session != ended);
                Vec::from_iter(listeners.remove_entry(ended))
            }
            // What the browser says, such as that a download has begun, may concern any tab.
            None if session_id == BROWSER && method.starts_with("Browser.") => listeners.clone().into_iter().collect(),
            None => Vec::from_iter(listeners.get(session_id).map(|listener| (session_id.to_owned(), listener.clone()))),
        };
        drop(listeners);
        for (session, listener) in hearers {
            listener.upgrade().into_iter().for_each(|listener| listener.hear(&session, method, params.clone()));
        }
    }
}

impl Sent {
    /// The reply as it came, for one that is too large to parse on this thread.
    pub async fn raw(self) -> Result<Box<RawValue>, Error> {
        let Sent { method, reply, closed } = self;
        let refused = |why: String| {
            Error::new(
                Code::StaleRef,
                format!("Chrome refused {method}"),
                "the page may have changed, so take a snapshot and try again",
            )
            .with_detail(why)
        };
        match closed.run_until_cancelled(reply).await {
            Some(Ok(outcome)) => outcome.map_err(refused),
            Some(Err(_)) => Err(refused("The tab or frame has gone.".into())),
            None => Err(super::gone()),
        }
    }

    pub async fn parsed<T: DeserializeOwned>(self) -> Result<T, Error> {
        let method = self.method;
        parse(&self.raw().await?).ok_or_else(|| Error::internal(format!("Chrome's reply to {method} makes no sense")))
    }
}

impl IntoFuture for Sent {
    type Output = Result<Value, Error>;
    type IntoFuture = futures_util::future::BoxFuture<'static, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.parsed())
    }
}

/// Whether the product of `/json/version` is Chrome or its like, and not Node.js, which speaks the protocol too.
pub fn is_browser(product: &str) -> bool {
    ["Chrom", "Edg", "Brave"].iter().any(|name| product.contains(name))
}

/// A page's strings may hold half of a surrogate pair, which Chrome passes on and JSON's readers refuse.
pub fn parse<T: DeserializeOwned>(json: &RawValue) -> Option<T> {
    serde_json::from_str(json.get()).or_else(|_| serde_json::from_str(&without_lone_surrogates(json.get()))).ok()
}

fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(start) = rest.find('\\') {
        let escape = &rest[start..];
        let (length, is_lone) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, false),
            (Some(first), _) => (6, (0xd800..0xe000).contains(&first)),
            (None, _) => (escape.ceil_char_boundary(2), false),
        };
        mended.extend([&rest[..start], if is_lone { "\\ufffd" } else { &escape[..length] }]);
        rest = &escape[length..];
    }
    mended + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_character_does_not_spoil_a_reply() {
        const PIECES: [&str; 7] = ["\\ud83d", "\\ude00", "\\\\", "ud83d", "\\u0041", "é", "\\\""];
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..1000 {
            let text: String = (0..random.usize(..8)).map(|_| random.choice(PIECES).unwrap()).collect();
            let json = format!("\"{text}\"");
            let mended: String = serde_json::from_str(&without_lone_surrogates(&json)).expect(&json);
            assert!(serde_json::from_str::<String>(&json).ok().is_none_or(|whole| whole == mended), "{json}");
        }
    }
}

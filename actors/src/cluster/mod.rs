//! Crawl jobs that many machines share, kept in NATS JetStream.
//!
//! JetStream has no transactions. So every step can be done twice without harm, and the steps are in an order that loses
//! nothing: a page's links are queued, then the page is stored, and only then is its lease ended.

mod address;
mod frontier;
mod job;
mod log;
mod pace;
mod pages;
mod queue;
mod registry;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

pub use address::NatsUrl;
use async_nats::connection::State;
use async_nats::jetstream::context::CreateStreamErrorKind;
use async_nats::jetstream::{self, Context, kv, stream};
use async_nats::{Client, ConnectOptions};
pub use frontier::SharedFrontier;
pub use job::SharedJob;
pub use pace::SharedPace;
use parking_lot::Mutex;
pub use registry::Charter;
use tokio::sync::OnceCell;

use crate::fetcher::Trust;
use crate::{Code, Config, Error};

/// How long an answer from NATS may take.
const PATIENCE: Duration = Duration::from_secs(5);

/// The pause before another try, while NATS is in trouble.
pub const RETRY_PAUSE: Duration = Duration::from_millis(250);

/// How often the log repeats that.
const REMINDER: Duration = Duration::from_secs(30);

/// The way to NATS. It connects when first needed, and again whenever the connection is lost.
#[derive(Clone)]
pub struct Cluster(Arc<Connection>);

struct Connection {
    config: Arc<Config>,
    client: OnceCell<Client>,
    link: Mutex<Option<Arc<Link>>>,
    last_complaint: Mutex<Option<Instant>>,
}

/// What has been found or made since the connection last came up.
struct Link {
    connections: u64,
    jetstream: Context,
    jobs: kv::Store,
    paces: kv::Store,
}

impl Cluster {
    /// `None` without `--nats-url`.
    pub fn new(config: &Arc<Config>) -> Option<Cluster> {
        let (client, link, last_complaint) = Default::default();
        let connection = Connection { config: config.clone(), client, link, last_complaint };
        (!config.nats.servers.is_empty()).then(|| Cluster(Arc::new(connection)))
    }

    pub fn is_connected(&self) -> bool {
        self.current_link().is_some()
    }

    /// Fails unless NATS can be used just now.
    pub async fn check(&self) -> Result<(), Error> {
        self.link().await.map(drop)
    }

    /// Logs the start and the end of trouble, for work that goes on trying.
    pub fn note<T>(&self, outcome: Result<T, Error>) -> Option<T> {
        let mut last_complaint = self.0.last_complaint.lock();
        match &outcome {
            Ok(_) if last_complaint.take().is_some() => tracing::warn!("NATS answers again"),
            Err(error) if last_complaint.is_none_or(|last| last.elapsed() > REMINDER) => {
                *last_complaint = Some(Instant::now());
                tracing::warn!("{}; trying again", error.cause());
            }
            _ => {}
        }
        outcome.ok()
    }

    /// Tries `work` until it succeeds.
    pub async fn persist<T, Work: Future<Output = Result<T, Error>>>(&self, work: impl Fn() -> Work) -> T {
        loop {
            match self.note(work().await) {
                Some(output) => return output,
                None => tokio::time::sleep(RETRY_PAUSE).await,
            }
        }
    }

    fn current_link(&self) -> Option<Arc<Link>> {
        let client = self.0.client.get().filter(|client| client.connection_state() == State::Connected)?;
        self.0.link.lock().clone().filter(|link| link.connections == client.statistics().connects.load(Relaxed))
    }

    /// The buckets are looked for after each connection, since the server may be a new one.
    async fn link(&self) -> Result<Arc<Link>, Error> {
        if let Some(link) = self.current_link() {
            return Ok(link);
        }
        let client = self.0.client.get_or_try_init(|| Box::pin(self.connect())).await?;
        if client.connection_state() != State::Connected {
            return Err(self.unreachable("the connection was lost"));
        }
        let connections = client.statistics().connects.load(Relaxed);
        let mut jetstream = jetstream::new(client.clone());
        jetstream.set_timeout(PATIENCE);
        let jobs = Box::pin(self.bucket(&jetstream, "gleaner_jobs", Duration::ZERO)).await?;
        let paces = Box::pin(self.bucket(&jetstream, "gleaner_paces", pace::LONGEST_PAUSE)).await?;
        Ok(self.0.link.lock().insert(Arc::new(Link { connections, jetstream, jobs, paces })).clone())
    }

    async fn connect(&self) -> Result<Client, Error> {
        let Config { nats, fetch, .. } = &*self.0.config;
        let mut tls = Trust::new(fetch.ca_file.as_deref())?.client_config()?;
        tls.alpn_protocols.clear();
        let options = ConnectOptions::new()
            .name("gleaner")
            .tls_client_config(tls)
            .tls_optional()
            .request_timeout(Some(PATIENCE))
            .ping_interval(PATIENCE)
            .reconnect_delay_callback(|tries| if tries > 1 { RETRY_PAUSE } else { Duration::ZERO });
        let addresses = Vec::from_iter(nats.servers.iter().map(NatsUrl::to_string));
        nats.servers[0].sign_in(options).connect(addresses).await.map_err(|error| self.unreachable(error))
    }

    /// The library's own way to make one first asks about the account, and cannot read what NATS 2.9 answers.
    async fn bucket(&self, jetstream: &Context, name: &str, max_age: Duration) -> Result<kv::Store, Error> {
        let config = stream::Config {
            name: format!("KV_{name}"),
            subjects: vec![format!("$KV.{name}.>")],
            max_messages_per_subject: 1,
            max_age,
            num_replicas: self.0.config.nats.replicas,
            discard: stream::DiscardPolicy::New,
            allow_direct: true,
            allow_rollup: true,
            ..Default::default()
        };
        jetstream.get_or_create_stream(config).await.map_err(|error| match error.kind() {
            CreateStreamErrorKind::JetStreamUnavailable => {
                Error::new(Code::NotConfigured, "NATS has no JetStream", "start nats-server with -js")
            }
            _ => trouble(error),
        })?;
        jetstream.get_key_value(name).await.map_err(trouble)
    }

    fn unreachable(&self, why: impl std::fmt::Display) -> Error {
        let cause = format!("NATS at {} cannot be reached: {why}", self.0.config.nats.servers[0]);
        Error::new(Code::Busy, cause, "check that server and --nats-url, then try again")
    }
}

/// Whatever NATS answers or fails to, it may pass.
fn trouble(error: impl std::fmt::Display) -> Error {
    Error::new(Code::Busy, format!("NATS failed: {error}"), "check its log and its storage, then try again")
}

fn encode(value: &impl serde::Serialize) -> bytes::Bytes {
    serde_json::to_vec(value).expect("records have only strings as keys").into()
}

fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    let unreadable = "NATS holds a record that this gleaner cannot read";
    serde_json::from_slice(bytes).map_err(|_| Error::new(Code::NotConfigured, unreadable, "upgrade gleaner"))
}

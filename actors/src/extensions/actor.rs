//! Keeps one extension's background running, in a worker of its own.

use std::fmt::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use gleaner_wire::HEARTBEAT;
use ractor::{Actor, ActorProcessingErr, ActorRef, SupervisionEvent};
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::background::Run;
use super::{Extension, Extensions, Party, state};
use crate::renderer::{Broker, BytecodeCache, Job, Renderer};
use crate::{Backoff, Budget, Call, Child, Config, Fetcher, Profile, faults};

/// A background may make the requests of one render in this time.
const ALLOWANCE_PERIOD: Duration = Duration::from_mins(1);
/// To reload more often than this is to fail.
const RELOAD_PERIOD: Duration = Duration::from_secs(10);
/// One that hangs at every start must not keep a core busy.
const LONGEST_DELAY: Duration = Duration::from_secs(20);

pub fn child(
    extensions: &Arc<Extensions>,
    extension: &Arc<Extension>,
    config: &Arc<Config>,
    fetcher: &Fetcher,
    budget: &Budget,
) -> Child {
    let actor = ExtensionActor {
        extensions: extensions.clone(),
        extension: extension.clone(),
        config: config.clone(),
        fetcher: fetcher.clone(),
        bytecode: BytecodeCache::new("bytecode", budget, 0),
    };
    Child::new("extension", move |_| (actor.clone(), ())).1
}

#[derive(Clone)]
struct ExtensionActor {
    extensions: Arc<Extensions>,
    extension: Arc<Extension>,
    config: Arc<Config>,
    fetcher: Fetcher,
    bytecode: BytecodeCache,
}

enum Message {
    Launch,
    Reload,
    Failed(&'static str),
}

struct State {
    worker: Option<Worker>,
    backoff: Backoff,
    last_reload: Option<Instant>,
}

/// The process ends when this drops.
struct Worker {
    renderer: Renderer,
    run: Arc<Run>,
    has_failed: bool,
    _watch: AbortOnDropHandle<()>,
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.renderer.stop();
        self.run.end();
        self.run.extension.background.restart(self.has_failed);
    }
}

impl Actor for ExtensionActor {
    type Msg = Message;
    type State = State;
    type Arguments = ();

    async fn pre_start(&self, myself: ActorRef<Message>, (): ()) -> Result<State, ActorProcessingErr> {
        myself.cast(Message::Launch)?;
        Ok(State { worker: None, backoff: Backoff::new("extension").up_to(LONGEST_DELAY), last_reload: None })
    }

    async fn handle(
        &self,
        myself: ActorRef<Message>,
        message: Message,
        state: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        faults::strike("extension");
        let failure = match message {
            Message::Launch => {
                let (renderer, run) = (
                    Renderer::spawn(myself.get_cell(), self.bytecode.clone())?,
                    Run::new(&self.extensions, &self.extension),
                );
                let watching = self.clone().watch(renderer.clone(), run.clone());
                let watch = tokio::spawn(async move { _ = myself.cast(watching.await) });
                state.worker = Some(Worker { renderer, run, has_failed: true, _watch: AbortOnDropHandle::new(watch) });
                return Ok(());
            }
            Message::Reload => {
                let last = state.last_reload.replace(Instant::now());
                last.filter(|last| last.elapsed() < RELOAD_PERIOD).map(|_| "it keeps reloading itself")
            }
            Message::Failed(reason) => Some(reason),
        };
        state.worker.take().into_iter().for_each(|mut worker| worker.has_failed = failure.is_some());
        let name = &self.extension.package.manifest.name;
        let delay = failure.map_or(Duration::ZERO, |reason| state.backoff.failed(&format!("{name}: {reason}")));
        myself.send_after(delay, || Message::Launch);
        Ok(())
    }

    /// The watch tells of a worker's end.
    async fn handle_supervisor_evt(
        &self,
        _: ActorRef<Message>,
        _: SupervisionEvent,
        _: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        Ok(())
    }
}

impl ExtensionActor {
    /// Runs the background, and says how that ended.
    async fn watch(self, renderer: Renderer, run: Arc<Run>) -> Message {
        state::restore(&self.extensions, &self.extension).await;
        let (url, html) = self.document();
        let broker =
            Broker::new(url, &Profile::default(), &self.fetcher, &self.config.render, &Call::new(Duration::MAX));
        let broker = Arc::new(broker.with_party(Some(Party::Background(run.clone()))));
        let job = Job {
            binding: None,
            broker: broker.clone(),
            html: html.into(),
            encoding: "UTF-8",
            referrer: String::new(),
            policies: Vec::new(),
            wait: None,
            stays_live: false,
            is_driven: false,
        };
        let running = async { renderer.start(job.load(&self.config, Duration::MAX), &job).await?.await.ok() };
        // Some built-ins cannot be interrupted, and then the worker says nothing more.
        let longest_silence = gleaner_wire::longest_task(self.config.render.timeout).saturating_add(HEARTBEAT * 2);
        let stuck = async {
            let mut renewed = Instant::now();
            while run.silence() < longest_silence {
                tokio::time::sleep(HEARTBEAT).await;
                if renewed.elapsed() >= ALLOWANCE_PERIOD {
                    broker.begin_turn(&self.config.render);
                    renewed = Instant::now();
                }
            }
        };
        tokio::select! {
            () = run.reload.notified() => Message::Reload,
            () = stuck => Message::Failed("it hangs"),
            end = running => Message::Failed(match end {
                Some(end) if end.is_spent => "it ran out of memory (--js-memory-limit)",
                Some(_) => "a task ran out of time (--js-timeout)",
                None => "its worker died",
            }),
        }
    }

    /// The page that the background is, or is started from.
    fn document(&self) -> (Url, String) {
        let package = &self.extension.package;
        let (background, mut html) = (&package.manifest.background, "<!doctype html><body>".to_owned());
        match (&background.service_worker, &background.page) {
            (Some(_), _) => {}
            (_, Some(page)) => return (package.url(page), package.text(page).unwrap_or_default()),
            _ => {
                let kind = if background.is_module() { "module" } else { "text/javascript" };
                // An address has its quotation marks encoded.
                let sources = background.scripts.iter().map(|path| package.url(path).as_str().replace('&', "&amp;"));
                sources.for_each(|source| _ = write!(html, r#"<script type="{kind}" src="{source}"></script>"#));
            }
        }
        (package.url("_generated_background_page.html"), html)
    }
}

//! Chrome, Edge or Brave, over the DevTools protocol.
//!
//! The actor keeps one `connection` a browser, which `discovery` finds or `launch` starts behind a `gate`. A visitor takes
//! a `seat` there, with a `context` for its cookies, and opens a `tab` in that.

mod connection;
mod context;
mod discovery;
mod gate;
mod launch;
mod seat;
mod tab;

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use connection::Connection;
pub(crate) use context::{Context, Target};
pub use launch::find_chrome_program;
use parking_lot::Mutex;
use ractor::{Actor, ActorProcessingErr, ActorRef, RpcReplyPort};
pub(crate) use seat::Seat;
pub use tab::{ChromeTab, ImageType, Mouse, Shot};
use tokio::sync::{OnceCell, Semaphore, SemaphorePermit};
use url::Url;

use crate::{Address, Backoff, Browser, Call, Child, Code, Config, Error, Fetcher, Tenant, faults};

/// Pages that are read in Chrome at once.
const MOST_READINGS: usize = 8;

/// Which browser is wanted.
#[derive(Clone, Debug, Default)]
pub struct Summons {
    /// One of the places that the flags allow. Without it, the first that has a browser.
    pub endpoint: Option<Url>,
    /// Whether none is to be started, even under `--launch`.
    pub forbids_launch: bool,
    /// The user's tab to begin in.
    pub choice: Choice,
}

/// Picks one of the tabs that the user has open. With nothing set, a session opens its own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choice {
    /// A part of its address, in any case.
    pub url: Option<String>,
    /// A part of its title.
    pub title: Option<String>,
    /// Its place among those that fit.
    pub index: Option<usize>,
}

/// The handle of the actor that keeps the connections.
pub(crate) struct Chrome {
    address: Address<Message>,
    config: Arc<Config>,
    fetcher: Fetcher,
    readings: Semaphore,
    /// Unlike the actor's slots, this outlives a restart, as the connections that sessions hold do.
    attached: Mutex<Vec<Weak<Connection>>>,
}

/// The endpoint that was named, and whether a browser may be started.
type Key = (Option<Url>, bool);

/// Whoever finds it empty connects, and the others wait. If that caller leaves, the next takes over.
type Slot = Arc<OnceCell<Arc<Connection>>>;

struct Message(Key, RpcReplyPort<Slot>);

impl Chrome {
    /// The handle, and the child for [`Root`](crate::Root) to run. Nothing is contacted until it is needed.
    pub fn new(config: &Arc<Config>, fetcher: &Fetcher) -> (Chrome, Child) {
        let (address, child) = Child::new("chrome", |_| (ChromeActor, ()));
        (
            Chrome {
                address,
                config: config.clone(),
                fetcher: fetcher.clone(),
                readings: Semaphore::new(MOST_READINGS),
                attached: Mutex::default(),
            },
            child,
        )
    }

    pub async fn reading_turn(&self) -> Option<SemaphorePermit<'_>> {
        self.readings.acquire().await.ok()
    }

    async fn connect(&self, summons: &Summons, call: &Call) -> Result<Arc<Connection>, Error> {
        let config = &self.config.chrome;
        // One tenant's agent must not find the operator's own browser by chance.
        if !config.is_configured && call.tenant != Tenant::default() {
            return Err(Error::needs_chrome("this"));
        }
        let endpoint = summons.endpoint.as_ref().map(|wanted| discovery::allowed(config, wanted)).transpose()?;
        let may_launch = config.launch && !summons.forbids_launch && endpoint.is_none();
        let key = (endpoint.clone(), may_launch);
        let find = async || {
            let places = endpoint.map_or_else(|| discovery::places(config), |endpoint| vec![endpoint]);
            match discovery::attach(&places, &self.fetcher).await {
                Err(_) if may_launch => launch::launch(&self.config, &self.fetcher).await,
                outcome => outcome.map(|connection| self.only_one(connection)),
            }
        };
        let slot = call.run(self.address.ask_again_if_lost(|caller| Message(key.clone(), caller))).await??;
        call.run(Box::pin(slot.get_or_try_init(find))).await?.cloned()
    }

    /// A browser that is found in two ways has one connection, which knows the tabs that are taken.
    fn only_one(&self, new: Arc<Connection>) -> Arc<Connection> {
        let mut attached = self.attached.lock();
        attached.retain(|known| known.upgrade().is_some_and(|known| !known.is_closed()));
        let same = attached.iter().filter_map(Weak::upgrade).find(|known| known.description() == new.description());
        same.unwrap_or_else(|| {
            attached.push(Arc::downgrade(&new));
            new
        })
    }
}

impl Browser {
    /// Connects to Chrome, and says which browser that is and where. It starts one unless that is forbidden.
    pub async fn find_chrome(&self, summons: &Summons, call: &Call) -> Result<String, Error> {
        Ok(self.0.chrome.connect(summons, call).await?.description())
    }
}

struct ChromeActor;

struct Browsers {
    slots: HashMap<Key, Slot>,
    /// Counts the browsers that were lost.
    losses: Backoff,
}

impl Actor for ChromeActor {
    type Msg = Message;
    type State = Browsers;
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<Message>, (): ()) -> Result<Browsers, ActorProcessingErr> {
        Ok(Browsers { slots: HashMap::new(), losses: Backoff::new("chrome") })
    }

    async fn handle(
        &self,
        _: ActorRef<Message>,
        Message(key, caller): Message,
        browsers: &mut Browsers,
    ) -> Result<(), ActorProcessingErr> {
        faults::strike("chrome");
        let slot = browsers.slots.entry(key).or_default();
        if slot.get().is_some_and(|connection| connection.is_closed()) {
            browsers.losses.failed("the browser has gone");
            *slot = Slot::default();
        }
        let _ = caller.send(slot.clone());
        Ok(())
    }

    async fn post_stop(&self, _: ActorRef<Message>, browsers: &mut Browsers) -> Result<(), ActorProcessingErr> {
        futures_util::future::join_all(browsers.slots.values().filter_map(|slot| slot.get()).map(|it| it.close()))
            .await;
        Ok(())
    }
}

fn gone() -> Error {
    Error::new(
        Code::NoCurrentPage,
        "Chrome has closed or crashed, and its tabs with it",
        "call browser_navigate, which connects again",
    )
}

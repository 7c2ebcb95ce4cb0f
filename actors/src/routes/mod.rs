//! Sites as tools.
//!
//! A `survey` finds what a `site` has published, `remote` MCP servers among it, and `proving` decides which of those tools
//! are offered. `get` takes the cheapest way to an answer: such a tool, a route, the HTML, or a render that is `observed` so as
//! to learn a route. `writes` wait for `approvals`, and the `library` moves routes between machines. All goes by a `Courier`.
//!
//! The actor lets one survey of a site run at a time, and stores the writes that sessions make, in order.

mod approvals;
mod courier;
mod get;
mod library;
mod observed;
mod proving;
mod remote;
mod site;
mod survey;
mod writes;

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, SystemTime};

pub use approvals::Approvals;
pub use courier::Asker;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
pub use get::{Got, Via, Wish};
use gleaner_discover::learned::{Route, Write};
pub use library::{Export, Library};
pub use proving::{Listing, Yield};
use ractor::{Actor, ActorProcessingErr, ActorRef, RpcReplyPort};
pub use site::{Refresh, Site};
use tokio::sync::{Mutex, OwnedMutexGuard};
pub use writes::Prepared;

use crate::fetcher::Request;
use crate::store::{SiteRecord, Store};
use crate::{Address, Budget, Cache, Call, Child, Error, Tenant, faults};

/// After this long, a survey is made again, a tool is proven again, and a route's page is rendered again.
const A_DAY: Duration = Duration::from_hours(24);
const CACHE_BYTES: usize = 128 << 20;
const STORING_TIME: Duration = Duration::from_secs(15);

type Key = (Tenant, String);
type Storing = Shared<BoxFuture<'static, ()>>;

/// The handle of the actor.
#[derive(Clone)]
pub(crate) struct Routes {
    address: Address<Message>,
    sites: Cache<Key, Arc<Site>>,
}

enum Message {
    Survey(Key, RpcReplyPort<Arc<Mutex<()>>>),
    Seen(Box<Request>, Tenant),
    Flush(RpcReplyPort<Storing>),
}

impl Routes {
    /// The handle, and the child for [`Root`](crate::Root) to run.
    pub fn new(store: &Store, budget: &Budget) -> (Routes, Child) {
        let store = store.clone();
        let (address, child) = Child::new("routes", move |_| (RoutesActor(store.clone()), ()));
        (Routes { address, sites: Cache::new("sites", budget, CACHE_BYTES) }, child)
    }

    /// Tells of a request by a session's page that may have changed something.
    pub fn witness(&self, request: Request, tenant: &Tenant) {
        self.address.tell(Message::Seen(Box::new(request), tenant.clone()));
    }

    /// Waits until all that has been told of is in the Store.
    pub async fn flush(&self, call: &Call) -> Result<(), Error> {
        call.run(call.run(self.address.ask_again_if_lost(Message::Flush)).await??).await
    }

    async fn turn_to_survey(&self, key: &Key, call: &Call) -> Result<OwnedMutexGuard<()>, Error> {
        let turn = call.run(self.address.ask_again_if_lost(|caller| Message::Survey(key.clone(), caller))).await??;
        call.run(turn.lock_owned()).await
    }
}

impl SiteRecord for Route {
    const KIND: &str = "route";
    const MOST: u32 = 200;
}

impl SiteRecord for Write {
    const KIND: &str = "write";
    const MOST: u32 = 100;
}

struct RoutesActor(Store);

struct Desk {
    surveys: HashMap<Key, Weak<Mutex<()>>>,
    /// The last write's, which waits for the one before.
    storing: Storing,
}

impl Actor for RoutesActor {
    type Msg = Message;
    type State = Desk;
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<Message>, (): ()) -> Result<Desk, ActorProcessingErr> {
        Ok(Desk { surveys: HashMap::new(), storing: async {}.boxed().shared() })
    }

    async fn handle(&self, _: ActorRef<Message>, message: Message, desk: &mut Desk) -> Result<(), ActorProcessingErr> {
        faults::strike("routes");
        match message {
            Message::Survey(key, caller) => {
                desk.surveys.retain(|_, turn| turn.strong_count() > 0);
                let turn = desk.surveys.get(&key).and_then(Weak::upgrade).unwrap_or_default();
                desk.surveys.insert(key, Arc::downgrade(&turn));
                let _ = caller.send(turn);
            }
            Message::Seen(request, tenant) => {
                let Some((site, write)) = writes::seen_in(&request) else { return Ok(()) };
                let (store, earlier) = (self.0.clone(), desk.storing.clone());
                let task = tokio::spawn(async move {
                    earlier.await;
                    let call = Call { tenant, ..Call::new(STORING_TIME) };
                    or_without(store.keep(&site, &write.name.clone(), Arc::new(write), &call).await);
                });
                desk.storing = task.map(drop).boxed().shared();
            }
            Message::Flush(caller) => _ = caller.send(desk.storing.clone()),
        }
        Ok(())
    }
}

/// Without the state file, a site's tools and `get` still work, and only remember less.
fn or_without<T: Default>(outcome: Result<T, Error>) -> T {
    outcome
        .inspect_err(|error| tracing::warn!(%error, "what is known of a site was not read or kept"))
        .unwrap_or_default()
}

fn age(since: SystemTime) -> Duration {
    since.elapsed().unwrap_or_default()
}

//! The one writer of the SQLite file. SQLite blocks, so the actor owns a thread, and each message is one transaction.

mod excerpts;
mod extensions;
mod file;
mod frontier;
mod jobs;
mod locks;
mod memos;
mod readings;
mod sites;
mod urls;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

pub use excerpts::Hit;
pub use extensions::Item;
use file::Database;
pub use jobs::{JobKind, JobState, Record, StoredJob, deleted};
pub use locks::Lock;
use locks::Locks;
use ractor::{Actor, ActorProcessingErr, ActorRef};
pub use readings::Earlier;
use rusqlite::{Connection, TransactionBehavior};
pub use sites::{Kept, SiteRecord};
use tokio::sync::oneshot;
pub use urls::Listed;

use crate::{Address, Call, Child, Error, faults};

/// Where a Store keeps its tables.
#[derive(Clone)]
pub enum Place {
    /// In this folder, if the platform has one.
    Folder(Option<PathBuf>),
    /// In memory and a temporary file, for as long as the process lasts.
    Scratch,
}

/// The handle of the actor. Nothing is opened until the first call.
#[derive(Clone)]
pub struct Store {
    address: Address<Task>,
    locks: Arc<Locks>,
}

pub struct Task(Box<dyn FnOnce(&mut Database) + Send>);

impl Store {
    pub fn new(place: Place) -> (Store, Child) {
        let locks = Arc::new(Locks::new(&place));
        let (address, child) = Child::new("store", move |_| (StoreActor(place.clone()), ()));
        (Store { address, locks }, child)
    }

    async fn read<T: Send + 'static>(
        &self,
        call: &Call,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        self.transact(TransactionBehavior::Deferred, call, work).await
    }

    /// All of `work` is kept or none of it, whatever happens to the process.
    async fn write<T: Send + 'static>(
        &self,
        call: &Call,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        self.transact(TransactionBehavior::Immediate, call, work).await
    }

    async fn transact<T: Send + 'static>(
        &self,
        behavior: TransactionBehavior,
        call: &Call,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        let own_call = call.clone();
        let task = |caller: ractor::RpcReplyPort<_>| {
            Task(Box::new(move |database| {
                if !caller.is_closed() {
                    let _ = caller.send(database.transact(behavior, own_call, work));
                }
            }))
        };
        self.address.ask(call, task).await?
    }
}

struct StoreActor(Place);

struct Thread {
    /// The thread ends when this drops.
    tasks: mpsc::Sender<Task>,
    closed: oneshot::Receiver<()>,
}

impl Actor for StoreActor {
    type Msg = Task;
    type State = Option<Thread>;
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<Task>, (): ()) -> Result<Self::State, ActorProcessingErr> {
        Ok(None)
    }

    async fn handle(&self, _: ActorRef<Task>, task: Task, thread: &mut Self::State) -> Result<(), ActorProcessingErr> {
        faults::strike("store");
        let thread = match thread {
            Some(thread) => thread,
            None => thread.insert(start_thread(Database::new(self.0.clone()))?),
        };
        thread.tasks.send(task).map_err(|_| "the thread has ended".into())
    }

    /// Closing folds the log into the file, so that the file alone is a whole backup.
    async fn post_stop(&self, _: ActorRef<Task>, thread: &mut Self::State) -> Result<(), ActorProcessingErr> {
        if let Some(Thread { tasks, closed }) = thread.take() {
            drop(tasks);
            let _ = closed.await;
        }
        Ok(())
    }
}

fn start_thread(mut database: Database) -> std::io::Result<Thread> {
    let ((tasks, queue), (closing, closed)) = (mpsc::channel(), oneshot::channel());
    let serve = move || {
        // A panic rolls its transaction back, and fails only its caller.
        queue.iter().for_each(|Task(task)| _ = catch_unwind(AssertUnwindSafe(|| task(&mut database))));
        drop((database, closing));
    };
    std::thread::Builder::new().name("store".into()).spawn(serve)?;
    Ok(Thread { tasks, closed })
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("records have only strings as keys")
}

fn from_json<T: serde::de::DeserializeOwned>(row: &rusqlite::Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(|error| damaged(column, error))
}

fn damaged(column: usize, error: impl std::error::Error + Send + Sync + 'static) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, error.into())
}

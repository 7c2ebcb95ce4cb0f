//! The registry's mailbox. It supervises the Sessions, and restarts none: what one held cannot be made again.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use metrics::counter;
use parking_lot::Mutex;
use ractor::{Actor, ActorId, ActorProcessingErr, ActorRef, RpcReplyPort, SupervisionEvent};

use super::tombstones::{Fate, Tombstones};
use super::{IfMissing, Key};
use crate::profile::SavedProfile;
use crate::session::{Borrower, KeptPages, Overview, SessionHandle};
use crate::{Budget, Code, Error, Profile, Share, Shares, Tenant, faults};

pub enum Message {
    Enter(Key, IfMissing, Borrower),
    /// The borrower is the new session's first. The reply is false if the name is taken.
    Start(Key, Profile, Borrower, RpcReplyPort<bool>),
    Close(Key, RpcReplyPort<bool>),
    List(Tenant, RpcReplyPort<Vec<Overview>>),
}

#[derive(Clone)]
pub struct Registry {
    pub ttl: Duration,
    pub cap: usize,
    /// The places of the cap.
    pub places: Shares,
    pub budget: Budget,
    pub tenants: usize,
    pub first_state: Option<Arc<SavedProfile>>,
    /// Outlives the registry's restarts, which end every session.
    pub tombstones: Arc<Mutex<Tombstones>>,
}

pub struct Live {
    sessions: HashMap<Key, Entry>,
    keys: HashMap<ActorId, Key>,
    kept: HashMap<Tenant, KeptPages>,
    tombstones: Arc<Mutex<Tombstones>>,
}

struct Entry {
    session: SessionHandle,
    last_use: Instant,
    _place: Share,
}

impl Actor for Registry {
    type Msg = Message;
    type State = Live;
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<Message>, (): ()) -> Result<Live, ActorProcessingErr> {
        Ok(Live {
            sessions: HashMap::new(),
            keys: HashMap::new(),
            kept: HashMap::new(),
            tombstones: self.tombstones.clone(),
        })
    }

    async fn handle(
        &self,
        myself: ActorRef<Message>,
        message: Message,
        live: &mut Live,
    ) -> Result<(), ActorProcessingErr> {
        faults::strike("sessions");
        match message {
            Message::Enter(key, if_missing, borrower) => {
                if live.find(&key).is_none() {
                    if let Some(refusal) = self.refusal(&key, if_missing) {
                        let _ = borrower.send(Err(refusal));
                        return Ok(());
                    }
                    let profile = Profile::for_session(None);
                    self.first_state.iter().for_each(|saved| saved.restore(&profile));
                    self.start(key.clone(), profile, &myself, live).await?;
                }
                live.lend(&key, borrower);
            }
            Message::Start(key, profile, borrower, caller) => {
                let is_new = live.find(&key).is_none();
                if is_new {
                    self.start(key.clone(), profile, &myself, live).await?;
                    live.lend(&key, borrower);
                }
                let _ = caller.send(is_new);
            }
            Message::Close(key, caller) => {
                let is_known = live.sessions.contains_key(&key) || self.tombstones.lock().get(&key).is_some();
                if let Some(session) = live.remove(&key, None) {
                    let cause = format!("session {:?} was closed during the call", key.1);
                    session.end(Error::new(Code::UnknownSession, cause, "start another with session(action=new)"));
                }
                let _ = caller.send(is_known);
            }
            Message::List(tenant, caller) => {
                let own = live.sessions.iter().filter(|(key, entry)| key.0 == tenant && entry.session.is_running());
                let mut overviews: Vec<_> = own.map(|(_, entry)| entry.session.overview()).collect();
                overviews.sort_by(|left, right| left.id.cmp(&right.id));
                let _ = caller.send(overviews);
            }
        }
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        _: ActorRef<Message>,
        event: SupervisionEvent,
        live: &mut Live,
    ) -> Result<(), ActorProcessingErr> {
        let (session, fate) = match event {
            SupervisionEvent::ActorTerminated(session, ..) => (session, Fate::Idle),
            SupervisionEvent::ActorFailed(session, _) => {
                counter!("gleaner_actor_restarts_total", "actor" => "session").increment(1);
                (session, Fate::Crashed)
            }
            _ => return Ok(()),
        };
        if let Some(key) = live.keys.get(&session.get_id()).cloned() {
            live.remove(&key, Some(fate));
        }
        Ok(())
    }
}

impl Registry {
    async fn start(
        &self,
        key: Key,
        profile: Profile,
        myself: &ActorRef<Message>,
        live: &mut Live,
    ) -> Result<(), ActorProcessingErr> {
        let _place = loop {
            if let Some(place) = self.places.take(&key.0, 1) {
                break place;
            }
            let victim = live.victim_for(&key.0).ok_or("the cap leaves room for no session")?;
            let error = self.expired(&victim, Fate::Evicted);
            live.remove(&victim, Some(Fate::Evicted)).into_iter().for_each(|session| session.end(error.clone()));
        };
        let kept = live.kept.entry(key.0.clone()).or_insert_with(|| KeptPages::new(&self.budget, self.tenants));
        let session = SessionHandle::start(key.1.clone(), profile, kept, self.ttl, myself.get_cell()).await?;
        self.tombstones.lock().remove(&key);
        live.keys.insert(session.id(), key.clone());
        live.sessions.insert(key, Entry { session, last_use: Instant::now(), _place });
        Ok(())
    }

    /// Why a session that is not live is not started either.
    fn refusal(&self, key: &Key, if_missing: IfMissing) -> Option<Error> {
        let fate = self.tombstones.lock().get(key);
        fate.map(|fate| self.expired(key, fate)).or_else(|| {
            let fix = "start it by reading a url with this session, or see session(action=list)";
            let unknown = || Error::new(Code::UnknownSession, format!("there is no session {:?}", key.1), fix);
            (if_missing == IfMissing::Refuse).then(unknown)
        })
    }

    fn expired(&self, Key(_, id): &Key, fate: Fate) -> Error {
        let cause = match fate {
            Fate::Idle => format!("session {id:?} ended after {:?} without a call (--session-ttl)", self.ttl),
            Fate::Evicted => {
                format!("session {id:?} was your least recently used when --session-cap {} left no room", self.cap)
            }
            Fate::Crashed => format!("session {id:?} was lost in a crash"),
        };
        Error::new(Code::SessionExpired, cause, "start it again with session(action=new), and sign in anew")
    }
}

impl Live {
    /// A session may have stopped, with the news still in the mailbox.
    fn find(&mut self, key: &Key) -> Option<&Entry> {
        if !self.sessions.get(key)?.session.is_running() {
            self.remove(key, Some(Fate::Idle));
        }
        self.sessions.get(key)
    }

    fn lend(&mut self, key: &Key, borrower: Borrower) {
        if let Some(entry) = self.sessions.get_mut(key) {
            entry.last_use = Instant::now();
            entry.session.lend(borrower);
        }
    }

    /// Without a `fate`, its owner ended it, and the name is free.
    fn remove(&mut self, key: &Key, fate: Option<Fate>) -> Option<SessionHandle> {
        match fate {
            Some(fate) => self.tombstones.lock().add(key, fate),
            None => self.tombstones.lock().remove(key),
        }
        if let Some(fate @ (Fate::Idle | Fate::Evicted)) = fate {
            let kind = if matches!(fate, Fate::Idle) { "session_idle" } else { "session" };
            counter!("gleaner_evictions_total", "kind" => kind).increment(1);
        }
        let Entry { session, .. } = self.sessions.remove(key)?;
        self.keys.remove(&session.id());
        Some(session)
    }

    /// A tenant makes room from its own sessions. It has none only if the cap is less than the number of tenants, and
    /// then the tenant with the most gives way.
    fn victim_for(&self, newcomer: &Tenant) -> Option<Key> {
        self.least_used(newcomer).or_else(|| {
            let mut counts: HashMap<&Tenant, usize> = HashMap::new();
            self.sessions.keys().for_each(|key| *counts.entry(&key.0).or_default() += 1);
            self.least_used(counts.into_iter().max_by_key(|&(_, count)| count)?.0)
        })
    }

    fn least_used(&self, tenant: &Tenant) -> Option<Key> {
        let own = self.sessions.iter().filter(|(key, _)| key.0 == *tenant);
        own.min_by_key(|(_, entry)| (entry.session.is_in_use(), entry.last_use)).map(|(key, _)| key.clone())
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        let mut tombstones = self.tombstones.lock();
        self.sessions.keys().for_each(|key| tombstones.add(key, Fate::Crashed));
    }
}

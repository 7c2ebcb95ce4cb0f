//! The registry of sessions: it finds them by tenant and name, starts them, and keeps their number under the cap.

mod registry;
mod tombstones;

use std::sync::Arc;

use registry::{Message, Registry};

use crate::profile::{SavedProfile, shelf};
use crate::session::{Overview, Session};
use crate::{Address, Browser, Budget, Call, Child, Code, Config, Credentials, Error, Profile, Shares, Tenant};

const MAX_ID_BYTES: usize = 256;

/// The handle of the registry, with what all sessions share.
pub(crate) struct Sessions {
    address: Address<Message>,
    /// The operator's `--storage-state`.
    first_state: Option<Arc<SavedProfile>>,
}

/// What to do about a session that does not exist.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfMissing {
    /// Fail with `unknown_session`.
    Refuse,
    /// Start it, unless it has expired.
    Start,
}

/// What a session starts with.
#[derive(Default)]
pub struct Setup {
    /// Headers, and the address whose origin they go to.
    pub credentials: Option<(url::Url, Credentials)>,
    /// The name of a saved profile.
    pub profile: Option<String>,
    /// The name of one of the operator's proxies.
    pub proxy: Option<String>,
}

/// A session's name within its tenant.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key(Tenant, Arc<str>);

impl Sessions {
    /// The handle, and the child for [`Root`](crate::Root) to run.
    pub fn new(config: &Config, budget: &Budget) -> Result<(Sessions, Child), Error> {
        let unreadable = |why| Error::bad_input(format!("--storage-state cannot be read: {why}"), "name another file");
        let first_state = config.sessions.storage_state.as_deref().map(shelf::read).transpose().map_err(unreadable)?;
        let (first_state, budget, tenants) = (first_state.map(Arc::new), budget.clone(), config.tenants);
        let (ttl, cap) = (config.sessions.ttl, config.sessions.cap);
        let places = Shares::new(cap, config.tenants);
        let registry = Registry {
            ttl,
            cap,
            places,
            budget,
            tenants,
            first_state: first_state.clone(),
            tombstones: Arc::default(),
        };
        let (address, child) = Child::new("sessions", move |_| (registry.clone(), ()));
        Ok((Sessions { address, first_state }, child))
    }
}

impl Browser {
    /// The session `id`, once the calls that came before this one have done with it.
    pub async fn session(&self, id: &str, if_missing: IfMissing, call: &Call) -> Result<Session, Error> {
        let key = Key::new(id, call)?;
        let enter = |caller| Message::Enter(key.clone(), if_missing, caller);
        // An idle session may stop with this in its mailbox. Asking again then finds that it has expired.
        let loan = call.run(self.0.sessions.address.ask_again_if_lost(enter)).await???;
        Ok(Session::new(self.clone(), loan))
    }

    /// A visitor for [`Browser::start_session`].
    pub async fn visitor(&self, setup: Setup, call: &Call) -> Result<Profile, Error> {
        let proxies = || self.0.config.fetch.named_proxies.iter().map(|(name, _)| name.as_str());
        if setup.proxy.as_deref().is_some_and(|name| proxies().all(|known| known != name)) {
            // The name is not repeated: it may be a proxy's URL, with its password.
            let fix = match proxies().collect::<Vec<_>>().join(", ").as_str() {
                "" => "ask the operator to start gleaner with --proxy NAME=URL".to_owned(),
                names => format!("use one of {names}, which --proxy lists"),
            };
            return Err(Error::new(Code::NotConfigured, "there is no proxy of that name", fix));
        }
        let mut profile = Profile::for_session(setup.proxy.as_deref());
        if let Some((url, credentials)) = setup.credentials {
            profile = profile.showing(&url, credentials);
        }
        if let Some(name) = setup.profile {
            let (shelf, profile) = (self.shelf(call)?, profile.clone());
            self.cpu().run(call, move || shelf.load(&name).map(|saved| saved.restore(&profile))).await??;
        } else if let Some(saved) = &self.0.sessions.first_state {
            saved.restore(&profile);
        }
        Ok(profile)
    }

    /// Starts the session `id` as `visitor`, even if one of that name has expired. `None` if one is live.
    pub async fn start_session(&self, id: &str, visitor: Profile, call: &Call) -> Result<Option<Session>, Error> {
        let key = Key::new(id, call)?;
        let (lender, loan) = tokio::sync::oneshot::channel();
        let is_new = self.0.sessions.address.ask(call, |caller| Message::Start(key, visitor, lender.into(), caller));
        if !is_new.await? {
            return Ok(None);
        }
        let loan = call.run(loan).await?.map_err(|_| Error::internal("the session did not start"))??;
        Ok(Some(Session::new(self.clone(), loan)))
    }

    /// Ends the session `id` at once, with any call that is using it. False if there neither is nor was one.
    pub async fn close_session(&self, id: &str, call: &Call) -> Result<bool, Error> {
        let key = Key::new(id, call)?;
        self.0.sessions.address.ask(call, |caller| Message::Close(key, caller)).await
    }

    /// The tenant's sessions by name, each as its last call left it. This keeps none of them alive.
    pub async fn sessions(&self, call: &Call) -> Result<Vec<Overview>, Error> {
        self.0.sessions.address.ask(call, |caller| Message::List(call.tenant.clone(), caller)).await
    }

    /// Where the tenant's profile of this name is saved. It fails if no profile can have that name.
    pub fn profile_path(&self, name: &str, call: &Call) -> Result<std::path::PathBuf, Error> {
        self.shelf(call)?.path(name)
    }

    pub(crate) fn shelf(&self, call: &Call) -> Result<shelf::Shelf, Error> {
        shelf::Shelf::of(&call.tenant, self.0.config.sessions.state_dir.as_deref())
    }
}

impl Key {
    fn new(id: &str, call: &Call) -> Result<Key, Error> {
        if id.len() > MAX_ID_BYTES {
            return Err(Error::bad_input(format!("session is longer than {MAX_ID_BYTES} bytes"), "pass a short name"));
        }
        Ok(Key(call.tenant.clone(), id.into()))
    }
}

#[cfg(test)]
mod tests;

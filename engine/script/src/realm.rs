//! All that the scripts of one global object can reach: the page's, a frame's, a worker's or an extension's.

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use gleaner_dom::{Dom, NodeId};
use gleaner_wire::ExtensionId;

use crate::bridge::{Bridge, Native};
use crate::extensions::Extensions;
use crate::frames::{Frame, Frames};
use crate::link::Link;
use crate::loader::Loader;
use crate::page::{Budget, Console, Driving, Environment, EventLoop, Network, Security, Timers};
use crate::quickjs::{Context, Exception, Host, Import, Key, Module, ModuleRequest, Result, Value};
use crate::web::{self, WebState};

/// A tab makes no more realms than this, for frames and workers together. Each takes some 200 kB until the tab is left.
const MOST_REALMS: usize = 512;

/// A global object with its document. What is behind an `Rc` is shared by all the realms of a tab.
///
/// A realm is used only while its context is current, so another is reached through [`Context::enter`].
/// Scripts re-enter all of this, so no borrow of any part is held while one runs.
pub struct Realm {
    pub context: Context,
    pub place: Place,
    document: Cell<NodeId>,
    is_closed: Cell<bool>,
    /// Whether an `error` event is being fired at the global object.
    pub(crate) is_reporting: Cell<bool>,
    /// Changed only through [`Realm::edit`] and by the parser.
    pub(crate) tree: Rc<RefCell<Dom>>,
    pub link: Rc<Link>,
    pub bridge: Bridge,
    pub budget: Rc<Budget>,
    pub console: Rc<Console>,
    pub driving: Rc<Driving>,
    pub environment: Environment,
    pub event_loop: Rc<EventLoop>,
    pub extensions: Extensions,
    pub frames: Rc<Frames>,
    pub loader: Loader,
    pub network: Rc<Network>,
    pub security: Security,
    pub timers: Rc<Timers>,
    pub web: WebState,
}

/// Whose global object a realm is.
pub enum Place {
    Top,
    Frame(Rc<Frame>),
    /// `object` is the `Worker` that the realm `owner` made.
    Worker {
        owner: Context,
        object: Value,
    },
    /// That of one extension's content scripts in a window.
    World {
        window: Context,
        extension: ExtensionId,
    },
}

impl Context {
    /// Runs `body` in this context's realm.
    pub fn enter<T>(self, body: impl FnOnce(&Realm) -> T) -> T {
        self.with_host(body)
    }
}

impl Realm {
    /// The realm of a tab's own document. It is built before its page is known, and serves that page alone.
    pub fn new(link: Rc<Link>) -> Realm {
        let mut tree = Dom::default();
        tree.record_effects();
        Realm {
            context: Context::current(),
            place: Place::Top,
            document: Cell::new(Dom::DOCUMENT),
            is_closed: Cell::default(),
            is_reporting: Cell::default(),
            tree: Rc::new(RefCell::new(tree)),
            link,
            bridge: Bridge::new(),
            budget: Rc::default(),
            console: Rc::default(),
            driving: Rc::default(),
            environment: Environment::default(),
            event_loop: Rc::default(),
            extensions: Extensions::default(),
            frames: Rc::default(),
            loader: Loader::default(),
            network: Rc::default(),
            security: Security::default(),
            timers: Rc::default(),
            web: WebState::default(),
        }
    }

    /// Makes another realm in this tab. Its global object is still bare.
    pub fn add_sibling(&self, place: Place, document: NodeId) -> Result<Context> {
        if Context::count() >= MOST_REALMS {
            return Err(Exception::dom(c"QuotaExceededError", "The page has made too many frames and workers."));
        }
        Context::new(|| Realm {
            context: Context::current(),
            place,
            document: Cell::new(document),
            is_closed: Cell::default(),
            is_reporting: Cell::default(),
            tree: self.tree.clone(),
            link: self.link.clone(),
            bridge: self.bridge.for_sibling(),
            budget: self.budget.clone(),
            console: self.console.clone(),
            driving: self.driving.clone(),
            environment: self.environment.for_sibling(),
            event_loop: self.event_loop.clone(),
            extensions: Extensions::default(),
            frames: self.frames.clone(),
            loader: self.loader.for_sibling(),
            network: self.network.clone(),
            security: self.security.for_sibling(),
            timers: self.timers.clone(),
            web: self.web.for_sibling(),
        })
    }

    #[inline]
    pub fn document(&self) -> NodeId {
        self.document.get()
    }

    /// A frame keeps its window when its first, blank document gives way to another.
    pub fn replace_document(&self, document: NodeId) {
        self.document.set(document);
    }

    /// Whether its frame has gone or moved on, or its worker has ended. Its objects still work, but it gets no more tasks.
    #[inline]
    pub fn is_closed(&self) -> bool {
        self.is_closed.get()
    }

    pub fn close(&self) {
        self.is_closed.set(true);
        self.timers.clear_all(self.context);
        self.abort_all_fetches();
        for context in Context::all() {
            context.enter(|other| {
                if !other.is_closed() && matches!(other.place, Place::Worker { owner, .. } | Place::World { window: owner, .. } if owner == self.context) {
                    other.close();
                }
            });
        }
    }

    /// Does, while the worker is idle, what every page would otherwise wait for.
    pub fn prepare(&self) -> Result<()> {
        self.declare_globals(|_| true)?;
        web::set_up_language(self)?;
        web::set_up_window(self)?;
        ["HTMLElement", "Text"].into_iter().try_for_each(|interface| self.global(interface).map(drop))
    }

    #[inline]
    pub fn dom(&self) -> Ref<'_, Dom> {
        self.tree.borrow()
    }

    /// Keeps a node's id valid. Whatever holds one beyond a single call needs this, or the node's wrapper.
    pub fn pin(&self, node: NodeId) {
        self.tree.borrow_mut().pin(node);
    }
}

impl Host for Realm {
    #[inline]
    fn call(&self, number: u16, this: &Value, arguments: &[Value]) -> Result<Value> {
        self.charge_call()?;
        if self.frames.are_in_use()
            && let Some(node) = this.as_handle()
        {
            return self.in_realm_of(NodeId::from_index(node), |realm| Native::call(number, realm, this, arguments));
        }
        Native::call(number, self, this, arguments)
    }

    fn should_interrupt(&self) -> bool {
        self.must_stop()
    }

    fn track_rejection(&self, promise: &Value, reason: &Value, is_handled: bool) {
        if is_handled {
            self.note_handled_rejection(promise)
        } else {
            self.note_rejection(promise, reason)
        };
    }

    fn resolve_module(&self, referrer: &str, specifier: &str) -> Result<String> {
        self.module_name(referrer, specifier)
    }

    fn load_module(&self, name: &str) -> Result<Module> {
        self.instantiate_module(name)
    }

    fn import(&self, referrer: &str, request: ModuleRequest, import: Import) {
        self.import_module(referrer, &request, import);
    }

    fn own_property(&self, object: &Value, key: Key) -> Result<Option<Value>> {
        match object.as_handle() {
            Some(node) => self.in_realm_of(NodeId::from_index(node), |realm| web::own_property(realm, object, key)),
            None => web::own_property(self, object, key),
        }
    }

    fn set_index(&self, object: &Value, index: usize, value: &Value) -> Result<bool> {
        let Some(node) = object.as_handle().map(NodeId::from_index) else { return Ok(false) };
        web::set_member(self, node, index, value)
    }

    fn own_length(&self, object: &Value) -> usize {
        web::own_length(self, object)
    }

    fn own_names(&self, object: &Value) -> Vec<String> {
        web::own_names(self, object)
    }

    fn is_list(&self, object: &Value) -> bool {
        web::List::of(object).is_some()
    }
}

//! All that one page's scripts can reach.

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use gleaner_dom::{Dom, NodeId};

use crate::bridge::{Bridge, Native};
use crate::link::Link;
use crate::loader::Loader;
use crate::page::{Budget, Console, Environment, EventLoop, Network, Timers};
use crate::quickjs::{Host, Import, Key, Module, Result, Value};
use crate::web::{self, WebState};

/// A global object with its document. It is built before its page is known, and serves that page alone.
///
/// Scripts re-enter all of this, so no borrow of any part is held while one runs.
pub struct Realm {
    /// Changed only through [`Realm::edit`] and by the parser.
    pub(crate) tree: Rc<RefCell<Dom>>,
    pub link: Rc<Link>,
    pub bridge: Bridge,
    pub budget: Budget,
    pub console: Console,
    pub environment: Environment,
    pub event_loop: EventLoop,
    pub loader: Loader,
    pub network: Network,
    pub timers: Timers,
    pub web: WebState,
}

impl Realm {
    pub fn new(link: Rc<Link>) -> Realm {
        let mut tree = Dom::default();
        tree.record_effects();
        Realm {
            tree: Rc::new(RefCell::new(tree)),
            link,
            bridge: Bridge::new(),
            budget: Budget::default(),
            console: Console::default(),
            environment: Environment::default(),
            event_loop: EventLoop::default(),
            loader: Loader::default(),
            network: Network::default(),
            timers: Timers::default(),
            web: WebState::default(),
        }
    }

    /// Does, while the worker is idle, what every page would otherwise wait for.
    pub fn prepare(&self) -> Result<()> {
        self.declare_globals()?;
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
        Native::call(number, self, this, arguments)
    }

    fn should_interrupt(&self) -> bool {
        self.must_stop()
    }

    fn track_rejection(&self, promise: &Value, reason: &Value, is_handled: bool) {
        self.event_loop.track_rejection(promise, reason, is_handled);
    }

    fn resolve_module(&self, referrer: &str, specifier: &str) -> Result<String> {
        self.module_name(referrer, specifier)
    }

    fn load_module(&self, name: &str) -> Result<Module> {
        self.instantiate_module(name)
    }

    fn import(&self, referrer: &str, specifier: &str, import: Import) {
        self.import_module(referrer, specifier, import);
    }

    fn own_property(&self, object: &Value, key: Key) -> Result<Option<Value>> {
        web::own_property(self, object, key)
    }

    fn own_length(&self, object: &Value) -> usize {
        web::own_length(self, object)
    }
}

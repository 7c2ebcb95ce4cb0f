//! Script elements: when each is fetched and run. <https://html.spec.whatwg.org/#prepare-the-script-element>

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use gleaner_dom::charset;
use gleaner_dom::{Dom, NodeId, ResourceType, local_name};
use gleaner_wire::{Credentials, Mode, Request, Response, ResponseKind};
use rustc_hash::FxHashSet;
use url::Url;

use crate::page::plain_request;
use crate::quickjs::{Exception, Module, Result, Script, Value};
use crate::realm::Realm;

#[derive(Default)]
pub(super) struct Scripts {
    /// Run in order when parsing ends.
    deferred: Queue,
    /// Inserted with `async = false`: run in order as they come.
    ordered: Queue,
    /// Those on which a script has set `async`.
    not_forced_async: RefCell<FxHashSet<NodeId>>,
    /// How many the `load` event waits for.
    outstanding: Cell<usize>,
    current: Cell<Option<NodeId>>,
    external_depth: Cell<usize>,
}

type Queue = RefCell<VecDeque<(NodeId, Rc<RefCell<Option<Obtained>>>)>>;

pub(super) type Obtained = std::result::Result<Code, Failure>;

pub(super) enum Code {
    Classic(Box<Response>),
    /// Its whole graph has been compiled.
    Module(String),
}

#[derive(Clone)]
pub(super) enum Failure {
    /// What could not be fetched, and why.
    Network(String),
    Syntax(Exception),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Classic,
    Module,
    ImportMap,
}

/// What a script element holds. `None` for data, and for a fallback that browsers with modules skip.
pub(super) fn kind_of(dom: &Dom, script: NodeId) -> Option<Kind> {
    let language = || {
        dom.attribute(script, &local_name!("language"))
            .filter(|name| !name.is_empty())
            .map(|name| format!("text/{name}"))
    };
    let kind = dom.attribute(script, &local_name!("type")).map(str::to_owned).or_else(language).unwrap_or_default();
    match kind.trim_ascii().to_ascii_lowercase().as_str() {
        "module" => Some(Kind::Module),
        "importmap" => Some(Kind::ImportMap),
        _ if dom.attribute_named(script, "nomodule").is_some() => None,
        kind => (kind.is_empty() || is_javascript(kind)).then_some(Kind::Classic),
    }
}

/// <https://mimesniff.spec.whatwg.org/#javascript-mime-type>
pub fn is_javascript(essence: &str) -> bool {
    match essence.split_once('/') {
        Some(("text" | "application", "javascript" | "ecmascript" | "x-javascript" | "x-ecmascript")) => true,
        Some(("text", name)) => matches!(name, "jscript" | "livescript") || name.starts_with("javascript1."),
        _ => false,
    }
}

/// The request that an element's `crossorigin` attribute asks for.
pub(super) fn element_request(
    dom: &Dom,
    element: NodeId,
    url: Url,
    resource: ResourceType,
    is_module: bool,
) -> Request {
    let (mode, credentials) = match dom.attribute(element, &local_name!("crossorigin")) {
        Some(value) if value.eq_ignore_ascii_case("use-credentials") => (Mode::Cors, Credentials::Include),
        None if !is_module => (Mode::NoCors, Credentials::Include),
        _ => (Mode::Cors, Credentials::SameOrigin),
    };
    plain_request(url, resource, mode, credentials)
}

pub fn content_type(response: &Response) -> &str {
    response.headers.iter().find(|(name, _)| name == "content-type").map_or("", |(_, value)| value)
}

/// A script element that is about to be fetched or run.
struct Prepared {
    element: NodeId,
    is_module: bool,
    source: Source,
}

enum Source {
    Inline(String),
    External(Url),
}

impl Realm {
    /// For a script element whose end tag the parser has just read.
    pub(super) fn prepare_parsed_script(&self, element: NodeId) -> Result<()> {
        let Some(script) = self.prepare_element(element) else { return Ok(()) };
        let has = |name| self.dom().has_attribute(element, &name);
        match script.source {
            Source::Inline(source) if !script.is_module => {
                return self.with_insertion_point(|| self.run_inline(element, source));
            }
            _ if has(local_name!("async")) => self.run_on_arrival(script),
            _ if script.is_module || has(local_name!("defer")) => {
                self.run_in_turn(script, &self.loader.scripts.deferred)
            }
            _ => {
                self.block_parser();
                self.obtain(script, move |realm, code| realm.resume_parser(|| realm.execute(element, code)));
            }
        }
        Ok(())
    }

    /// For a script element that a script has inserted or changed.
    pub fn prepare_inserted_script(&self, element: NodeId) -> Result<()> {
        let Some(script) = self.prepare_element(element) else { return Ok(()) };
        match script.source {
            Source::Inline(source) if !script.is_module => return self.run_inline(element, source),
            _ if self.is_async_script(element) => self.run_on_arrival(script),
            _ => self.run_in_turn(script, &self.loader.scripts.ordered),
        }
        Ok(())
    }

    /// `None` if the element has nothing to fetch or run, now or ever.
    fn prepare_element(&self, element: NodeId) -> Option<Prepared> {
        let dom = self.dom();
        if dom.has_started(element)
            || !dom.is_connected(element)
            || dom.document_of(element) != self.document()
            || !self.runs_scripts()
        {
            return None;
        }
        let (src, text) = (dom.attribute(element, &local_name!("src")).map(str::to_owned), dom.child_text(element));
        let kind = kind_of(&dom, element).filter(|_| src.is_some() || !text.is_empty())?;
        drop(dom);
        self.pin(element);
        self.tree.borrow_mut().set_started(element, true);
        if kind == Kind::ImportMap {
            self.add_import_map(&text);
            return None;
        }
        let source = match src.map(|src| self.resolve(&src).filter(|_| !src.is_empty())) {
            None => Source::Inline(text),
            Some(Some(url)) => Source::External(url),
            Some(None) => {
                self.queue_event(element, "error");
                return None;
            }
        };
        Some(Prepared { element, is_module: kind == Kind::Module, source })
    }

    fn run_on_arrival(&self, script: Prepared) {
        let element = script.element;
        self.obtain(script, move |realm, code| realm.execute(element, code));
    }

    fn run_in_turn(&self, script: Prepared, queue: &Queue) {
        let slot = Rc::new(RefCell::new(None));
        queue.borrow_mut().push_back((script.element, slot.clone()));
        self.obtain(script, move |realm, code| {
            slot.replace(Some(code));
            realm.run_arrived(&realm.loader.scripts.ordered).map(drop)
        });
    }

    /// False if some are still to come.
    pub(super) fn run_deferred_scripts(&self) -> Result<bool> {
        self.run_arrived(&self.loader.scripts.deferred)
    }

    fn run_arrived(&self, queue: &Queue) -> Result<bool> {
        let take_first = || {
            let code = queue.borrow().front()?.1.take()?;
            Some((queue.borrow_mut().pop_front()?.0, code))
        };
        while !self.environment.is_leaving()
            && let Some((element, code)) = take_first()
        {
            self.execute(element, code)?;
        }
        Ok(queue.borrow().is_empty())
    }

    /// Gets a script's code. `then` runs in a later task.
    fn obtain(&self, script: Prepared, then: impl FnOnce(&Realm, Obtained) -> Result<()> + 'static) {
        self.delay_load_event();
        let then = move |realm: &Realm, code| {
            realm.loader.scripts.outstanding.update(|count| count - 1);
            then(realm, code)?;
            realm.advance_loading()
        };
        let url = match script.source {
            Source::Inline(source) => return self.obtain_inline_module(source, then),
            Source::External(url) => url,
        };
        let request = element_request(&self.dom(), script.element, url, ResourceType::Script, script.is_module);
        if script.is_module {
            return self.obtain_module(request.url.into(), request.credentials, then);
        }
        self.fetch_script(request, |realm, response| {
            then(realm, response.map(|response| Code::Classic(Box::new(response))))
        });
    }

    /// <https://html.spec.whatwg.org/#execute-the-script-element>
    fn execute(&self, element: NodeId, code: Obtained) -> Result<()> {
        let scripts = &self.loader.scripts;
        scripts.external_depth.update(|depth| depth + 1);
        let result = match code {
            Ok(Code::Classic(response)) => {
                self.as_current_script(Some(element), || self.run_classic(&response)).map(|()| "load")
            }
            Ok(Code::Module(name)) => {
                self.as_current_script(None, || self.enter(|| Module::evaluate(&name)).map(drop)).map(|()| "load")
            }
            Err(Failure::Syntax(exception)) => self.enter(|| Err(exception)).map(|_| "load"),
            Err(Failure::Network(why)) => {
                self.console.error(&format!("Failed to load script {why}"));
                Ok("error")
            }
        };
        scripts.external_depth.update(|depth| depth - 1);
        let event = result?;
        let is_external = self.dom().has_attribute(element, &local_name!("src"));
        if is_external || event == "error" { self.fire(self.wrap(element)?, event, false) } else { Ok(()) }
    }

    fn run_classic(&self, response: &Response) -> Result<()> {
        let encoding = charset::labelled(content_type(response)).unwrap_or(self.environment.encoding());
        let run = || self.compile_classic(&response.body, encoding, response.url.as_str())?.run();
        // An error may quote a file that the page is not allowed to read.
        let mute = |exception: Exception| {
            if response.kind != ResponseKind::Opaque || exception.is_interruption() {
                return Err(exception);
            }
            self.log_exception("Uncaught", &exception);
            Ok(Value::UNDEFINED)
        };
        self.enter(|| run().or_else(mute)).map(drop)
    }

    fn run_inline(&self, element: NodeId, source: String) -> Result<()> {
        self.as_current_script(Some(element), || self.run_inline_script(source))
    }

    /// Runs source that stands in the document itself.
    pub fn run_inline_script(&self, source: String) -> Result<()> {
        self.enter(|| Script::compile(source, self.environment.url().as_str())?.run()).map(drop)
    }

    fn as_current_script(&self, element: Option<NodeId>, run: impl FnOnce() -> Result<()>) -> Result<()> {
        let outer = self.loader.scripts.current.replace(element);
        let result = run();
        self.loader.scripts.current.set(outer);
        result
    }

    pub fn current_script(&self) -> Option<NodeId> {
        self.loader.scripts.current.get()
    }

    pub fn is_async_script(&self, element: NodeId) -> bool {
        self.dom().has_attribute(element, &local_name!("async"))
            || !self.loader.scripts.not_forced_async.borrow().contains(&element)
    }

    /// From now on the element's `async` attribute decides.
    pub fn stop_forcing_async(&self, element: NodeId) {
        self.loader.scripts.not_forced_async.borrow_mut().insert(element);
    }

    pub(super) fn is_running_external_script(&self) -> bool {
        self.loader.scripts.external_depth.get() > 0
    }

    /// Holds the `load` event back until [`Realm::stop_delaying_load_event`].
    pub fn delay_load_event(&self) {
        self.loader.scripts.outstanding.update(|count| count + 1);
    }

    pub fn stop_delaying_load_event(&self) {
        self.loader.scripts.outstanding.update(|count| count - 1);
        self.queue_task(Realm::advance_loading);
    }

    pub(super) fn awaits_scripts(&self) -> bool {
        self.loader.scripts.outstanding.get() > 0
    }
}

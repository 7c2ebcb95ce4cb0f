//! Script elements: when each is fetched and run. <https://html.spec.whatwg.org/#prepare-the-script-element>

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use gleaner_dom::charset::{self, Encoding};
use gleaner_dom::{NodeId, ResourceType, local_name};
use gleaner_wire::{Request, Response, ResponseKind};
use rustc_hash::FxHashSet;
use url::Url;

use super::markup::{Kind, address_of, content_type, element_request, essence, is_javascript, kind_of};
use crate::quickjs::{Exception, Result, Script, Value};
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

type Queue = RefCell<VecDeque<(Origin, Rc<RefCell<Option<Obtained>>>)>>;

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

/// A script element that is about to be fetched or run.
struct Prepared {
    origin: Origin,
    is_module: bool,
    source: Source,
    /// What the page's policy holds its addresses to, and those of its imports.
    limits: Vec<String>,
}

/// A script's element, and what was true of it when it was prepared.
#[derive(Clone, Copy)]
struct Origin {
    element: NodeId,
    document: NodeId,
    is_external: bool,
    /// For a response that names none.
    encoding: &'static Encoding,
}

enum Source {
    Inline(String),
    External(Url),
}

/// A classic script may be of any type, unless that is clearly not code or its server insists on it.
/// <https://fetch.spec.whatwg.org/#should-response-to-request-be-blocked-due-to-mime-type?>
pub(super) fn classic(response: Response) -> Obtained {
    let kind = essence(&response);
    let options = response.headers.iter().find(|(name, _)| name == "x-content-type-options");
    let insists = options
        .and_then(|(_, list)| list.split(',').next())
        .is_some_and(|own| own.trim().eq_ignore_ascii_case("nosniff"));
    let is_other = ["audio/", "image/", "video/", "text/csv"].iter().any(|start| kind.starts_with(start));
    if is_other || (insists && !is_javascript(&kind)) {
        return Err(Failure::Network(format!("{}: its type, {kind:?}, is not that of a script", response.url)));
    }
    Ok(Code::Classic(Box::new(response)))
}

impl Realm {
    /// For a script element whose end tag the parser has just read.
    pub(super) fn prepare_parsed_script(&self, element: NodeId) -> Result<()> {
        let Some(script) = self.prepare_element(element, false) else { return Ok(()) };
        self.stop_forcing_async(element);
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
                let (parser, origin) = (self.block_parser(), script.origin);
                self.obtain(script, move |realm, code| realm.resume_parser(parser, || realm.execute(origin, code)));
            }
        }
        Ok(())
    }

    /// For a script element that a script has inserted or changed.
    pub fn prepare_inserted_script(&self, element: NodeId) -> Result<()> {
        let Some(script) = self.prepare_element(element, true) else { return Ok(()) };
        match script.source {
            Source::Inline(source) if !script.is_module => return self.run_inline(element, source),
            _ if self.is_async_script(element) => self.run_on_arrival(script),
            _ => self.run_in_turn(script, &self.loader.scripts.ordered),
        }
        Ok(())
    }

    /// `None` if the element has nothing to fetch or run, now or ever.
    fn prepare_element(&self, element: NodeId, is_dynamic: bool) -> Option<Prepared> {
        let dom = self.dom();
        if !dom.is_script(element)
            || dom.has_started(element)
            || !dom.is_connected(element)
            || dom.document_of(element) != self.document()
            || !self.runs_scripts()
        {
            return None;
        }
        let (src, text) = (address_of(&dom, element).map(str::to_owned), dom.child_text(element));
        let kind = kind_of(&dom, element).filter(|_| src.is_some() || !text.is_empty())?;
        let label = dom.attribute(element, &local_name!("charset")).unwrap_or_default();
        let encoding = Encoding::for_label(label.as_bytes()).unwrap_or_else(|| self.environment.encoding());
        let origin = Origin { element, document: self.document(), is_external: src.is_some(), encoding };
        drop(dom);
        self.pin(element);
        self.tree.borrow_mut().set_started(element, true);
        let voucher = self.voucher_of(element, is_dynamic);
        if src.is_none() && !self.may_run_inline(element, &text, &voucher) {
            return None;
        }
        if kind == Kind::ImportMap && src.is_none() {
            self.add_import_map(&text);
            return None;
        }
        let source = match src.map(|src| self.resolve(&src).filter(|_| !src.is_empty() && kind != Kind::ImportMap)) {
            None => Source::Inline(text),
            Some(Some(url)) => Source::External(url),
            Some(None) => {
                self.queue_event(element, "error");
                return None;
            }
        };
        Some(Prepared {
            origin,
            is_module: kind == Kind::Module,
            source,
            limits: self.policies().script_limits(&voucher),
        })
    }

    fn run_on_arrival(&self, script: Prepared) {
        let origin = script.origin;
        self.obtain(script, move |realm, code| realm.execute(origin, code));
    }

    fn run_in_turn(&self, script: Prepared, queue: &Queue) {
        let slot = Rc::new(RefCell::new(None));
        queue.borrow_mut().push_back((script.origin, slot.clone()));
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
            && let Some((origin, code)) = take_first()
        {
            self.execute(origin, code)?;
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
        let Prepared { origin, is_module, source, limits } = script;
        let request = |url| Request {
            limits,
            ..element_request(&self.dom(), origin.element, url, ResourceType::Script, is_module)
        };
        match source {
            Source::Inline(source) => self.obtain_inline_module(source, request(self.environment.url()), then),
            Source::External(url) if is_module => self.obtain_module(url.to_string(), request(url), then),
            Source::External(url) => {
                self.fetch_script(request(url), |realm, response| then(realm, response.and_then(classic)))
            }
        }
    }

    /// <https://html.spec.whatwg.org/#execute-the-script-element>
    fn execute(&self, Origin { element, document, is_external, encoding }: Origin, code: Obtained) -> Result<()> {
        if self.dom().document_of(element) != document || document != self.document() {
            return Ok(());
        }
        let scripts = &self.loader.scripts;
        scripts.external_depth.update(|depth| depth + 1);
        let result = match code {
            Ok(Code::Classic(response)) => {
                self.as_current_script(Some(element), || self.run_classic(&response, encoding)).map(|()| "load")
            }
            Ok(Code::Module(name)) => self.as_current_script(None, || self.run_module(&name)).map(|()| "load"),
            Err(Failure::Syntax(exception)) => self.enter(|| Err(exception)).map(|_| "load"),
            Err(Failure::Network(why)) => {
                self.console.error(&format!("Failed to load script {why}"));
                Ok("error")
            }
        };
        scripts.external_depth.update(|depth| depth - 1);
        let event = result?;
        if is_external || event == "error" { self.fire(self.wrap(element)?, event, false) } else { Ok(()) }
    }

    pub(super) fn run_classic(&self, response: &Response, encoding: &'static Encoding) -> Result<()> {
        let encoding = charset::labelled(content_type(response)).unwrap_or(encoding);
        let run = || self.compile_classic(&response.body, encoding, response.url.as_str())?.run();
        // An error may quote a file that the page is not allowed to read.
        let mute = |exception: Exception| {
            if response.kind != ResponseKind::Opaque || exception.is_interruption() {
                return Err(exception);
            }
            self.report_muted(&exception);
            Ok(Value::UNDEFINED)
        };
        self.enter(|| run().or_else(mute)).map(drop)
    }

    fn run_inline(&self, element: NodeId, source: String) -> Result<()> {
        self.as_current_script(Some(element), || self.run_inline_script(source))
    }

    /// Runs source that stands in the document itself.
    pub fn run_inline_script(&self, source: String) -> Result<()> {
        self.provide_for(source.as_bytes())?;
        self.enter(|| Script::compile(source, self.environment.url().as_str())?.run()).map(drop)
    }

    fn as_current_script(&self, element: Option<NodeId>, run: impl FnOnce() -> Result<()>) -> Result<()> {
        let is_in_shadow_tree = |&element: &NodeId| self.dom().host(self.dom().root(element)).is_some();
        let outer = self.loader.scripts.current.replace(element.filter(|element| !is_in_shadow_tree(element)));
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
        self.pin(element);
        self.loader.scripts.not_forced_async.borrow_mut().insert(element);
    }

    /// For a parser that is given up.
    pub(super) fn forget_deferred_scripts(&self) {
        self.loader.scripts.deferred.take();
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

//! Module graphs. Each is fetched in parallel and compiled whole before any of it runs.
//! <https://html.spec.whatwg.org/#fetching-scripts>

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gleaner_dom::ResourceType;
use gleaner_wire::{Credentials, Mode, Request, Response};
use rustc_hash::{FxHashMap, FxHashSet};
use url::Url;

use super::import_map::ImportMap;
use super::markup::{essence, is_javascript};
use super::scripts::{Code, Failure, Obtained};
use crate::bridge::Native;
use crate::page::plain_request;
use crate::quickjs::{CompiledModule, Exception, Import, Module, ModuleRequest, Result, Value};
use crate::realm::Realm;

type Callback = Box<dyn FnOnce(&Realm, Obtained) -> Result<()>>;
type Compilation = std::result::Result<Rc<Compiled>, Failure>;

thread_local! {
    static REPORT: Native = Native::new(1, |realm, _, list| {
        realm.report(&Exception(list.first().cloned().unwrap_or(Value::UNDEFINED)));
        Ok(Value::UNDEFINED)
    });
}

const FILE: &str = "html/modules.js";

#[derive(Default)]
pub(super) struct Modules {
    /// By name: the URL that was asked for, after its type and a space if that is not JavaScript.
    states: RefCell<FxHashMap<String, State>>,
    import_map: RefCell<ImportMap>,
}

enum State {
    Fetching(Vec<Rc<Graph>>),
    Done(Compilation),
}

struct Compiled {
    module: CompiledModule,
    /// Where it came from, after redirects.
    url: Url,
    /// The name of the module that each specifier means.
    imports: FxHashMap<String, String>,
    /// What a JSON or CSS module exports.
    value: Option<Value>,
}

impl Compiled {
    /// The names of the modules that it imports, in order.
    fn imported(&self) -> impl DoubleEndedIterator<Item = &String> {
        self.module.imports.iter().filter_map(|request| self.imports.get(&request.specifier))
    }
}

/// A module's type, which is empty for JavaScript, and its URL.
fn parts(name: &str) -> (&str, &str) {
    name.split_once(' ').filter(|(kind, _)| matches!(*kind, "css" | "json")).unwrap_or(("", name))
}

/// The fetch of one module and all that it imports.
struct Graph {
    root: String,
    /// The terms on which all are fetched. Its hash is only the root's.
    request: Request,
    seen: RefCell<FxHashSet<String>>,
    outstanding: Cell<usize>,
    callback: Cell<Option<Callback>>,
}

impl Realm {
    pub(super) fn add_import_map(&self, json: &str) {
        if let Err(error) = self.loader.modules.import_map.borrow_mut().add(json, &self.base_url()) {
            let message = format!("Failed to parse an import map: {error}");
            self.report(&if error.is_data() {
                Exception::type_error(&message)
            } else {
                Exception::syntax_error(&message)
            });
        }
    }

    pub(super) fn obtain_inline_module(
        &self,
        source: String,
        request: Request,
        then: impl FnOnce(&Realm, Obtained) -> Result<()> + 'static,
    ) {
        let name = format!("{}#module-{}", self.environment.url(), self.loader.modules.states.borrow().len());
        let compiled = self.with_imports(CompiledModule::compile(source, &name), self.base_url(), None);
        self.loader.modules.states.borrow_mut().insert(name.clone(), State::Done(compiled));
        self.obtain_module(name, request, then);
    }

    /// `then` runs in a later task.
    pub(super) fn obtain_module(
        &self,
        root: String,
        request: Request,
        then: impl FnOnce(&Realm, Obtained) -> Result<()> + 'static,
    ) {
        let callback = Cell::new(Some(Box::new(then) as Callback));
        let seen = RefCell::new(FxHashSet::from_iter([root.clone()]));
        self.visit(&Rc::new(Graph { root: root.clone(), request, seen, outstanding: Cell::new(1), callback }), root);
    }

    /// Takes the graph on from a module that it has counted as outstanding.
    fn visit(&self, graph: &Rc<Graph>, name: String) {
        let mut pending = vec![name];
        while let Some(name) = pending.pop() {
            match self.loader.modules.states.borrow_mut().entry(name.clone()).or_insert(State::Fetching(Vec::new())) {
                State::Fetching(waiting) => {
                    if waiting.is_empty() {
                        self.fetch_module(name, graph);
                    }
                    waiting.push(graph.clone());
                }
                State::Done(Err(_)) => graph.outstanding.update(|count| count - 1),
                State::Done(Ok(compiled)) => {
                    let before = pending.len();
                    let is_new = |name: &&String| graph.seen.borrow_mut().insert((*name).clone());
                    pending.extend(compiled.imported().rev().filter(is_new).cloned());
                    graph.outstanding.update(|count| count + pending.len() - before - 1);
                }
            }
        }
        if graph.outstanding.get() == 0
            && let Some(then) = graph.callback.take()
        {
            let code = self.first_failure(&graph.root).map_or_else(|| Ok(Code::Module(graph.root.clone())), Err);
            self.queue_task(move |realm| then(realm, code));
        }
    }

    /// What is wrong with a graph that has arrived whole. A missing file comes before any syntax error.
    fn first_failure(&self, root: &String) -> Option<Failure> {
        let states = self.loader.modules.states.borrow();
        let (mut pending, mut seen, mut first) = (vec![root], FxHashSet::default(), None);
        while let Some(name) = pending.pop() {
            match states.get(name).filter(|_| seen.insert(name)) {
                Some(State::Done(Ok(compiled))) => pending.extend(compiled.imported().rev()),
                Some(State::Done(Err(failure @ Failure::Network(_)))) => return Some(failure.clone()),
                Some(State::Done(Err(failure))) => first = first.or(Some(failure)),
                _ => {}
            }
        }
        first.cloned()
    }

    fn fetch_module(&self, name: String, graph: &Graph) {
        let Ok(url) = Url::parse(parts(&name).1) else { return };
        let own = Some(&graph.request.integrity).filter(|own| name == graph.root && !own.is_empty());
        let integrity = own.cloned().unwrap_or_else(|| self.loader.modules.import_map.borrow().integrity(&url));
        self.fetch_script(Request { url, integrity, ..graph.request.clone() }, move |realm, response| {
            let compiled = response.and_then(|response| realm.compile_response(&name, response));
            let before = realm.loader.modules.states.borrow_mut().insert(name.clone(), State::Done(compiled));
            if let Some(State::Fetching(waiting)) = before {
                waiting.iter().for_each(|graph| realm.visit(graph, name.clone()));
            }
            Ok(())
        });
    }

    fn compile_response(&self, name: &str, response: Response) -> Compilation {
        let text = || encoding_rs::UTF_8.decode_with_bom_removal(&response.body).0.into_owned();
        let ((kind, url), essence) = (parts(name), essence(&response));
        let value = match kind {
            "" if is_javascript(&essence) => {
                return self.with_imports(self.compile_module(&response.body, name), response.url, None);
            }
            "json" if essence.ends_with("+json") || matches!(&*essence, "application/json" | "text/json") => {
                Value::from_json(text(), url)
            }
            "css" if essence == "text/css" => Value::string(&text().replace('\0', "\u{fffd}"))
                .and_then(|css| self.call_library(FILE, "styleSheet", &[css])),
            _ => {
                let wanted = if kind.is_empty() { "JavaScript" } else { kind };
                return Err(Failure::Network(format!("{url}: the module must be {wanted}, not {essence:?}")));
            }
        };
        let value = value.map_err(Failure::Syntax)?;
        let module = CompiledModule::compile("export default import.meta.value".to_owned(), name);
        self.with_imports(module, response.url, Some(value))
    }

    fn with_imports(&self, module: Result<CompiledModule>, url: Url, value: Option<Value>) -> Compilation {
        let module = module.map_err(Failure::Syntax)?;
        let imports =
            module.imports.iter().map(|request| Ok((request.specifier.clone(), self.name_for(request, &url)?)));
        let imports = imports.collect::<Result<_>>().map_err(Failure::Syntax)?;
        Ok(Rc::new(Compiled { module, url, imports, value }))
    }

    fn name_for(&self, request: &ModuleRequest, base: &Url) -> Result<String> {
        let url = self.resolve_specifier(&request.specifier, base)?;
        match request.kind.as_deref() {
            None => Ok(url),
            Some(kind @ ("css" | "json")) => Ok(format!("{kind} {url}")),
            Some(kind) => Err(Exception::type_error(&format!("{kind:?} is not a type of module."))),
        }
    }

    pub fn resolve_specifier(&self, specifier: &str, base: &Url) -> Result<String> {
        let url = self.loader.modules.import_map.borrow().resolve(specifier, base);
        url.map(String::from)
            .ok_or_else(|| Exception::type_error(&format!("Failed to resolve module specifier {specifier:?}.")))
    }

    /// Runs a module whose graph has been obtained. What it throws, now or after an `await`, is reported.
    pub(super) fn run_module(&self, name: &str) -> Result<()> {
        let report = self.function("", REPORT.with(|native| *native))?;
        self.enter(|| Module::evaluate(name)?.catch(&report).map(|()| Value::UNDEFINED)).map(drop)
    }

    fn compiled(&self, name: &str) -> Option<Rc<Compiled>> {
        match self.loader.modules.states.borrow().get(name)? {
            State::Done(Ok(compiled)) => Some(compiled.clone()),
            _ => None,
        }
    }

    /// For QuickJS, as it links. A root has no referrer, and is asked for by its name.
    pub fn module_name(&self, referrer: &str, specifier: &str) -> Result<String> {
        let name = self.compiled(referrer).and_then(|compiled| compiled.imports.get(specifier).cloned());
        Ok(name.unwrap_or_else(|| specifier.to_owned()))
    }

    pub fn instantiate_module(&self, name: &str) -> Result<Module> {
        let compiled =
            self.compiled(name).ok_or_else(|| Exception::type_error(&format!("{name} has not been fetched.")))?;
        let url = Value::string(compiled.url.as_str())?;
        compiled.module.instantiate(match &compiled.value {
            Some(value) => vec![("value", value.clone())],
            None => vec![("url", url.clone()), ("resolve", self.call_library(FILE, "resolver", &[url])?)],
        })
    }

    /// `referrer` is a module's name, a classic script's URL, or no URL at all for `eval`.
    pub fn import_module(&self, referrer: &str, request: &ModuleRequest, import: Import) {
        let external =
            || Url::parse(referrer).ok().filter(|url| *url != self.environment.url() && !url.cannot_be_a_base());
        let base = self.compiled(referrer).map(|compiled| compiled.url.clone()).or_else(external);
        let name = match self.name_for(request, &base.unwrap_or_else(|| self.base_url())) {
            Ok(name) => name,
            Err(exception) => return import.finish(Err(exception)),
        };
        let limits = self.policies().script_limits(&self.voucher_for_import());
        let terms = plain_request(self.environment.url(), ResourceType::Script, Mode::Cors, Credentials::SameOrigin);
        self.obtain_module(name.clone(), Request { limits, ..terms }, move |realm, code| {
            let evaluate = || match code {
                Ok(_) => Module::evaluate(&name),
                Err(Failure::Syntax(exception)) => Err(exception),
                Err(Failure::Network(why)) => {
                    Err(Exception::type_error(&format!("Failed to fetch dynamically imported module: {why}")))
                }
            };
            realm
                .enter(|| {
                    import.finish(evaluate());
                    Ok(Value::UNDEFINED)
                })
                .map(drop)
        });
    }
}

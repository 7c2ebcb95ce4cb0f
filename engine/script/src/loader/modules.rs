//! Module graphs. Each is fetched in parallel and compiled whole before any of it runs.
//! <https://html.spec.whatwg.org/#fetching-scripts>

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gleaner_dom::ResourceType;
use gleaner_wire::{Credentials, Mode, Response};
use rustc_hash::{FxHashMap, FxHashSet};
use url::Url;

use super::import_map::ImportMap;
use super::scripts::{Code, Failure, Obtained, content_type, is_javascript};
use crate::page::plain_request;
use crate::quickjs::{CompiledModule, Exception, Import, Module, Result, Value};
use crate::realm::Realm;

type Callback = Box<dyn FnOnce(&Realm, Obtained) -> Result<()>>;
type Compilation = std::result::Result<Rc<Compiled>, Failure>;

#[derive(Default)]
pub(super) struct Modules {
    /// By name: the URL that was asked for.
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
}

/// The fetch of one module and all that it imports.
struct Graph {
    root: String,
    credentials: Credentials,
    seen: RefCell<FxHashSet<String>>,
    outstanding: Cell<usize>,
    callback: Cell<Option<Callback>>,
}

impl Realm {
    pub(super) fn add_import_map(&self, json: &str) {
        if let Err(error) = self.loader.modules.import_map.borrow_mut().add(json, &self.base_url()) {
            self.console.error(&format!("Failed to parse an import map: {error}"));
        }
    }

    pub(super) fn obtain_inline_module(
        &self,
        source: String,
        then: impl FnOnce(&Realm, Obtained) -> Result<()> + 'static,
    ) {
        let name = format!("{}#module-{}", self.environment.url(), self.loader.modules.states.borrow().len());
        let compiled = self.with_imports(CompiledModule::compile(source, &name), self.base_url());
        self.loader.modules.states.borrow_mut().insert(name.clone(), State::Done(compiled));
        self.obtain_module(name, Credentials::SameOrigin, then);
    }

    /// `then` runs in a later task.
    pub(super) fn obtain_module(
        &self,
        root: String,
        credentials: Credentials,
        then: impl FnOnce(&Realm, Obtained) -> Result<()> + 'static,
    ) {
        let callback = Cell::new(Some(Box::new(then) as Callback));
        let seen = RefCell::new(FxHashSet::from_iter([root.clone()]));
        self.visit(
            &Rc::new(Graph { root: root.clone(), credentials, seen, outstanding: Cell::new(1), callback }),
            root,
        );
    }

    /// Takes the graph on from a module that it has counted as outstanding.
    fn visit(&self, graph: &Rc<Graph>, name: String) {
        let finish = |code| {
            if let Some(then) = graph.callback.take() {
                self.queue_task(move |realm| then(realm, code));
            }
        };
        let mut pending = vec![name];
        while let Some(name) = pending.pop() {
            match self.loader.modules.states.borrow_mut().entry(name.clone()).or_insert(State::Fetching(Vec::new())) {
                State::Fetching(waiting) => {
                    if waiting.is_empty() {
                        self.fetch_module(name, graph.credentials);
                    }
                    waiting.push(graph.clone());
                }
                State::Done(Err(failure)) => return finish(Err(failure.clone())),
                State::Done(Ok(compiled)) => {
                    let before = pending.len();
                    let names = compiled.module.imports.iter().filter_map(|specifier| compiled.imports.get(specifier));
                    pending.extend(names.rev().filter(|&name| graph.seen.borrow_mut().insert(name.clone())).cloned());
                    graph.outstanding.update(|count| count + pending.len() - before - 1);
                }
            }
        }
        if graph.outstanding.get() == 0 {
            finish(Ok(Code::Module(graph.root.clone())));
        }
    }

    fn fetch_module(&self, name: String, credentials: Credentials) {
        let Ok(url) = Url::parse(&name) else { return };
        self.fetch_script(plain_request(url, ResourceType::Script, Mode::Cors, credentials), move |realm, response| {
            let compiled = response.and_then(|response| realm.compile_response(&name, response));
            let before = realm.loader.modules.states.borrow_mut().insert(name.clone(), State::Done(compiled));
            if let Some(State::Fetching(waiting)) = before {
                waiting.iter().for_each(|graph| realm.visit(graph, name.clone()));
            }
            Ok(())
        });
    }

    fn compile_response(&self, name: &str, response: Response) -> Compilation {
        let essence = content_type(&response).split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        if !is_javascript(&essence) {
            return Err(Failure::Network(format!("{name}: a module must be JavaScript, not {essence:?}")));
        }
        self.with_imports(self.compile_module(&response.body, name), response.url)
    }

    fn with_imports(&self, module: Result<CompiledModule>, url: Url) -> Compilation {
        let module = module.map_err(Failure::Syntax)?;
        let imports =
            module.imports.iter().map(|specifier| Ok((specifier.clone(), self.resolve_specifier(specifier, &url)?)));
        let imports = imports.collect::<Result<_>>().map_err(Failure::Syntax)?;
        Ok(Rc::new(Compiled { module, url, imports }))
    }

    fn resolve_specifier(&self, specifier: &str, base: &Url) -> Result<String> {
        let url = self.loader.modules.import_map.borrow().resolve(specifier, base);
        url.map(String::from)
            .ok_or_else(|| Exception::type_error(&format!("Failed to resolve module specifier {specifier:?}.")))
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
        compiled.module.instantiate(compiled.url.as_str())
    }

    /// `referrer` is a module's name, a classic script's URL, or no URL at all for `eval`.
    pub fn import_module(&self, referrer: &str, specifier: &str, import: Import) {
        let external =
            || Url::parse(referrer).ok().filter(|url| *url != self.environment.url() && !url.cannot_be_a_base());
        let base = self.compiled(referrer).map(|compiled| compiled.url.clone()).or_else(external);
        let name = match self.resolve_specifier(specifier, &base.unwrap_or_else(|| self.base_url())) {
            Ok(name) => name,
            Err(exception) => return import.finish(Err(exception)),
        };
        self.obtain_module(name.clone(), Credentials::SameOrigin, move |realm, code| {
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

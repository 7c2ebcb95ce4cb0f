//! A worker's scripts. Each worker is a realm that takes turns on the tab's one event loop.
//! <https://html.spec.whatwg.org/#worker-processing-model>

use encoding_rs::UTF_8;
use gleaner_dom::{DocumentMode, ResourceType};
use gleaner_policy::csp::Subject;
use gleaner_policy::site::is_same_origin;
use gleaner_wire::{Credentials, Mode, Request, ResponseKind};
use url::Url;

use super::markup::{essence, is_javascript};
use super::scripts::{Code, Failure, Obtained, classic};
use crate::page::{Address, plain_request};
use crate::quickjs::{Exception, Result, Value};
use crate::realm::{Place, Realm};
use crate::web;

const FILE: &str = "html/worker_scope.js";

impl Realm {
    /// Makes the realm of a new `Worker` object and starts to fetch its script. Gives what `setUp` makes of `link`.
    pub fn start_worker(&self, object: Value, url: Url, is_module: bool, link: Value) -> Result<Value> {
        if url.scheme() != "data" && url.scheme() != "blob" && !is_same_origin(&url, &self.environment.load().url) {
            return Err(Exception::dom(c"SecurityError", &format!("The worker's script, {url}, has another origin.")));
        }
        let limits = self.policies().limits(Subject::Worker);
        let request = |mode| Request {
            limits,
            ..plain_request(url.clone(), ResourceType::Script, mode, Credentials::SameOrigin)
        };
        // Every realm has a document. No script of a worker can reach its own.
        let document = self.tree.borrow_mut().create_document(DocumentMode::Standard);
        self.add_sibling(Place::Worker { owner: self.context, object }, document)?.enter(|worker| {
            let address = Address { url: url.clone(), base: None, referrer: String::new(), encoding: UTF_8 };
            worker.environment.set_address(address);
            web::set_up_worker(worker)?;
            if !url.has_host() {
                worker.set_policies(self.policies().clone())?;
            }
            let controls = worker.call_library(FILE, "setUp", &[link])?;
            worker.set_up_service_worker(&url)?;
            if self.is_closed() {
                worker.close();
            } else if is_module {
                worker.obtain_module(url.to_string(), request(Mode::Cors), Realm::run_worker);
            } else {
                worker.fetch_script(request(Mode::SameOrigin), |worker, response| {
                    worker.run_worker(response.and_then(classic))
                });
            }
            Ok(controls)
        })
    }

    fn run_worker(&self, code: Obtained) -> Result<()> {
        let has_run = code.is_ok();
        match code {
            Ok(Code::Classic(response)) => {
                self.environment.set_url(response.url.clone());
                self.set_policies(self.policies_for(&response))?;
                self.run_classic(&response, UTF_8)?;
            }
            Ok(Code::Module(name)) => self.run_module(&name)?,
            Err(Failure::Syntax(exception)) => self.log_exception("Uncaught", &exception),
            Err(Failure::Network(why)) => self.console.error(&format!("Failed to load worker {why}")),
        }
        self.note_worker_has_run();
        self.call_library(FILE, if has_run { "begin" } else { "fail" }, &[]).map(drop)
    }

    /// Fetches and runs one script of `importScripts`. What it throws goes to the caller.
    pub fn import_script(&self, url: Url) -> Result<()> {
        let failure = |why: &str| Exception::dom(c"NetworkError", &format!("Failed to import {url}: {why}"));
        let request = plain_request(url.clone(), ResourceType::Script, Mode::NoCors, Credentials::Include);
        let request = Request { limits: self.policies().script_limits(&self.voucher_for_import()), ..request };
        let response = self.fetch_now(request).map_err(|why| failure(&why))?;
        if !(200..300).contains(&response.status) {
            return Err(failure(&format!("status {}", response.status)));
        }
        if url.has_host() && !is_javascript(&essence(&response)) {
            return Err(failure("it is not JavaScript"));
        }
        match self.compile_classic(&response.body, UTF_8, response.url.as_str()).and_then(|script| script.run()) {
            // An error may quote a file that the page is not allowed to read.
            Err(exception) if response.kind == ResponseKind::Opaque && !exception.is_interruption() => {
                self.log_exception("Uncaught", &exception);
                Err(failure("it threw an exception"))
            }
            result => result.map(drop),
        }
    }
}

//! What a page gets from someone who drives it: answers to dialogs, files, new tabs, and functions to run.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use gleaner_dom::submission::File;
use gleaner_dom::{NodeId, ResourceType};
use gleaner_wire::{Appeals, Credentials, Download, Errand, Mode, Navigation, Prompt, Resume, ToServer, ToWorker};
use url::Url;

use super::action::{FILE, files_value};
use super::plain_request;
use crate::quickjs::{Script, Value};
use crate::realm::Realm;

/// In one turn, for tabs and for downloads.
const MOST_APPEALS: usize = 8;
const MOST_DOWNLOAD_BYTES: usize = 32 << 20;
const LONGEST_MESSAGE: usize = 1000;
const LONGEST_RESULT: usize = 16 << 20;
/// While a function's promise is open, the clock is wound by this much at most.
const MOST_SKIPPED: Duration = Duration::from_mins(1);

#[derive(Default)]
pub struct Driving {
    is_driven: Cell<bool>,
    is_offline: Cell<bool>,
    appeals: RefCell<Appeals>,
    /// The input whose file chooser is open. It need not be in the document.
    chooser: Cell<Option<NodeId>>,
    /// Counts the functions that have been evaluated, so that a late result is not taken for a later one's.
    evaluation: Cell<i32>,
}

impl Driving {
    pub fn is_driven(&self) -> bool {
        self.is_driven.get()
    }

    pub fn is_offline(&self) -> bool {
        self.is_offline.get()
    }

    /// True if the network has come or gone.
    pub(super) fn begin_turn(&self, is_driven: bool, is_offline: bool) -> bool {
        self.is_driven.set(is_driven);
        self.is_offline.replace(is_offline) != is_offline
    }

    pub(super) fn take_appeals(&self) -> Appeals {
        self.appeals.take()
    }

    pub(super) fn note_overdue(&self, is_overdue: bool) {
        self.appeals.borrow_mut().is_overdue = is_overdue;
    }

    pub fn open_pop_up(&self, navigation: Navigation) {
        let pop_ups = &mut self.appeals.borrow_mut().pop_ups;
        if pop_ups.len() < MOST_APPEALS && matches!(navigation.url.scheme(), "http" | "https") {
            pop_ups.push(navigation);
        }
    }

    pub fn traverse(&self, distance: i32) {
        self.appeals.borrow_mut().traversal = distance.signum() as i8;
    }

    pub fn give_result(&self, evaluation: i32, result: Result<String, String>) {
        if evaluation == self.evaluation.get() {
            let is_too_long = result.as_ref().unwrap_or_else(|thrown| thrown).len() > LONGEST_RESULT;
            let result = if is_too_long { Err("RangeError: the result is larger than 16 MiB".into()) } else { result };
            self.appeals.borrow_mut().result = Some(result);
        }
    }
}

impl Realm {
    /// Whether the page may ask for what browsers give only in answer to a person.
    pub fn may_appeal(&self) -> bool {
        self.driving.is_driven() && self.environment.is_acted_on()
    }

    /// Ends the turn with a dialog open, and sleeps until its answer begins the next. `None` is Cancel.
    pub fn ask(&self, mut dialog: Prompt, default: String) -> Option<String> {
        dialog.message.truncate(dialog.message.floor_char_boundary(LONGEST_MESSAGE));
        self.driving.appeals.borrow_mut().dialog = Some(dialog);
        self.link.send(&ToServer::Rendered(Box::new(super::report(self, None, None))));
        // A live page is never unloaded: its worker ends with it.
        let Some(ToWorker::Resume(resume)) = self.link.pause() else { std::process::exit(0) };
        let Resume { errand, storage, time, .. } = *resume;
        self.budget.start(time, None);
        self.environment.begin_turn(storage, true);
        match errand {
            Errand::Answer(answer) if answer.accepts => Some(answer.text.unwrap_or(default)),
            _ => None,
        }
    }

    pub fn open_chooser(&self, input: NodeId) {
        if self.may_appeal() {
            self.pin(input);
            self.driving.chooser.set(Some(input));
            self.driving.appeals.borrow_mut().chooser = Some(self.dom().attribute_named(input, "multiple").is_some());
        }
    }

    pub(super) fn pick(&self, files: &[File]) {
        if let Some(input) = self.driving.chooser.take() {
            let function = if files.is_empty() { "cancelChooser" } else { "attach" };
            self.in_realm_of(input, |realm| realm.act_out(function, || Ok([realm.wrap(input)?, files_value(files)?])));
        }
    }

    pub fn download(&self, url: Url, name: String) {
        let request = plain_request(url.clone(), ResourceType::Fetch, Mode::NoCors, Credentials::Include);
        let Ok(own) = self.network.blobs.answer(&request).transpose() else { return };
        let bytes = own.map(|response| response.body);
        // A `data:` address is the file over again.
        let url = if bytes.is_some() { self.environment.url() } else { url };
        let downloads = &mut self.driving.appeals.borrow_mut().downloads;
        let size: usize = downloads.iter().flat_map(|it| &it.bytes).chain(&bytes).map(|bytes| bytes.len()).sum();
        if downloads.len() < MOST_APPEALS && size <= MOST_DOWNLOAD_BYTES {
            downloads.push(Download { url, name, bytes });
        }
    }

    /// Calls the function, and runs the page until its promise is kept or nothing could keep it.
    pub(super) fn evaluate(&self, source: String, this: Option<NodeId>) {
        self.driving.evaluation.update(|last| last.wrapping_add(1));
        let number = self.driving.evaluation.get();
        let call = |realm: &Realm| {
            let this = this.map_or(Ok(Value::UNDEFINED), |element| realm.wrap(element))?;
            match Script::compile(format!("({source})"), "evaluate").and_then(Script::run) {
                Ok(function) => {
                    realm.enter(|| {
                        realm.call_library(FILE, "evaluate", &[function, this, Value::number(number.into())])
                    })?;
                }
                Err(thrown) => realm.driving.give_result(number, Err(thrown.0.to_text()?)),
            }
            Ok(())
        };
        self.in_realm_of(this.unwrap_or(self.document()), |realm| realm.run_task(call));

        let most_skipped = self.timers.skipped() + MOST_SKIPPED;
        let is_open = || self.driving.appeals.borrow().result.is_none();
        while is_open() && !self.environment.is_leaving() && !self.must_stop() {
            if self.run_next_task() || self.run_next_response(Duration::ZERO) || self.run_due_timer() {
                continue;
            }
            let until_timer = self.timers.until_next();
            match until_timer.filter(|&until| self.timers.skipped() + until <= most_skipped) {
                Some(until) if self.network.least_wait().is_none() => self.timers.skip(until),
                None if self.network.least_wait().is_none() && !self.network.has_polls() => break,
                _ => _ = self.run_next_response(until_timer.unwrap_or(Duration::MAX).min(self.budget.time_left())),
            }
        }
    }
}

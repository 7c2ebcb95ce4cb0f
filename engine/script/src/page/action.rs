//! Does to a page what a person would. The events themselves are in `js/input`.

use std::time::Duration;

use gleaner_dom::NodeId;
use gleaner_dom::submission::File;
use gleaner_wire::{Action, Entry, Gesture};

use super::settle::{Aim, Lines};
use crate::quickjs::{Result, Value};
use crate::realm::Realm;

const FILE: &str = "input/action.js";

/// Between a move and a press, or a press and its release, the clock is wound by a little more than a frame.
const PAUSE: Duration = Duration::from_millis(20);
/// So that a page which is never idle still gets the whole gesture.
const MOST_TASKS_IN_A_PAUSE: usize = 32;

impl Realm {
    pub(super) fn perform(&self, Action { target, entry, gesture }: Action) {
        let before = Lines::of(self);
        self.pin(target);
        self.network.forget_repeats();
        let has_entry = entry.is_some();
        self.run_task(|realm| realm.call_library("cssom/observers.js", "renewRounds", &[]).map(drop));
        if let Some(entry) = entry {
            self.in_realm_of(target, |realm| realm.enter_into(target, entry));
            // Some frameworks take in what was typed only at their next frame.
            self.settle(&Aim::CatchUp, &mut None);
        }
        let is_done = self.environment.is_leaving() || (has_entry && gesture == Gesture::Input);
        if !is_done {
            let (event, key) = gesture.parts();
            self.in_realm_of(target, |realm| {
                realm.act_out(event, || Ok([realm.wrap(target)?, Value::string(key)?, Value::boolean(has_entry)]));
            });
        }
        self.settle(&Aim::Response(before), &mut None);
    }

    fn enter_into(&self, control: NodeId, entry: Entry) {
        match entry {
            Entry::Text(text) => {
                self.act_out("selectAll", || Ok([self.wrap(control)?]));
                // Editors learn of the focus and the selection in tasks of their own.
                self.settle(&Aim::CatchUp, &mut None);
                self.act_out("type", || Ok([self.wrap(control)?, Value::string(&text)?]));
            }
            Entry::Choice(option) => self.act_out("choose", || Ok([self.wrap(control)?, self.wrap(option)?])),
            Entry::Tick(is_ticked) => self.act_out("tick", || Ok([self.wrap(control)?, Value::boolean(is_ticked)])),
            Entry::Files(files) => {
                let parts = |File { name, mime, bytes }: &File| {
                    Value::array(vec![Value::string(name)?, Value::string(mime)?, Value::buffer(bytes)?])
                };
                let picked = || Value::array(files.iter().map(parts).collect::<Result<_>>()?);
                self.act_out("attach", || Ok([self.wrap(control)?, picked()?]));
            }
        }
    }

    /// Runs a function of [`FILE`] to its end, and the page in its pauses.
    fn act_out<const N: usize>(&self, function: &str, arguments: impl FnOnce() -> Result<[Value; N]>) {
        let mut steps = Value::UNDEFINED;
        self.run_task(|realm| realm.call_library(FILE, function, &arguments()?).map(|given| steps = given));
        let may_go_on = || !self.environment.is_leaving() && !self.must_stop();
        while may_go_on() {
            let mut has_paused = false;
            let advance = |realm: &Realm| realm.call_library(FILE, "advance", std::slice::from_ref(&steps));
            self.run_task(|realm| advance(realm).map(|paused| has_paused = paused.to_bool()));
            if !has_paused {
                break;
            }
            self.timers.skip(PAUSE);
            for _ in 0..MOST_TASKS_IN_A_PAUSE {
                if !may_go_on() || !(self.run_next_task() || self.run_due_timer()) {
                    break;
                }
            }
        }
    }
}

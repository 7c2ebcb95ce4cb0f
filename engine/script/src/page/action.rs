//! Does to a page what a person would. The events themselves are in `js/input`.

use std::time::Duration;

use gleaner_dom::submission::File;
use gleaner_dom::{Dom, NodeId};
use gleaner_wire::{Action, Cargo, Entry, Gesture, Press};

use super::settle::{Aim, Lines};
use crate::bridge::{IntoJs, record};
use crate::quickjs::{Result, Value};
use crate::realm::Realm;

pub(super) const FILE: &str = "input/action.js";

/// Between a move and a press, or a press and its release, the clock is wound by a little more than a frame.
const PAUSE: Duration = Duration::from_millis(20);
/// So that a page which is never idle still gets the whole gesture.
const MOST_TASKS_IN_A_PAUSE: usize = 32;

impl Realm {
    /// Does something to the page, and lets it settle on its response.
    pub(super) fn respond_to(&self, deed: impl FnOnce()) {
        let before = Lines::of(self);
        self.network.forget_repeats();
        self.run_task(|realm| realm.call_library("cssom/observers.js", "renewRounds", &[]).map(drop));
        deed();
        self.driving.note_overdue(self.budget.is_exceeded());
        self.settle(&Aim::Response(before), &mut None);
    }

    pub(super) fn perform(&self, Action { target, entry, gesture }: Action) {
        let focused = || self.dom().focused.or_else(|| self.dom().body(Dom::DOCUMENT));
        let target = Some(target).filter(|&target| target != Dom::DOCUMENT).or_else(focused).unwrap_or(target);
        self.pin(target);
        self.respond_to(|| {
            let has_entry = entry.is_some();
            if let Some(entry) = entry {
                self.in_realm_of(target, |realm| realm.enter_into(target, entry));
                // Some frameworks take in what was typed only at their next frame.
                self.settle(&Aim::CatchUp, &mut None);
            }
            let is_done = self.environment.is_leaving() || (has_entry && gesture == Gesture::Input);
            if !is_done {
                self.in_realm_of(target, |realm| realm.make_gesture(target, &gesture, has_entry));
            }
        });
    }

    fn make_gesture(&self, target: NodeId, gesture: &Gesture, has_entry: bool) {
        let function = match gesture {
            Gesture::Click => "click",
            Gesture::Hover => "hover",
            Gesture::Focus => "focus",
            Gesture::Input => "input",
            Gesture::Change => "change",
            Gesture::KeyDown(_) => "keydown",
            Gesture::KeyUp(_) => "keyup",
            Gesture::KeyPress(_) => "keypress",
            Gesture::Submit => "submit",
            Gesture::Press(_) => "press",
            Gesture::Typing(_) => "typing",
            Gesture::DragTo(_) => "drag",
            Gesture::Drop(_) => "drop",
        };
        let detail = || match gesture {
            Gesture::KeyDown(text) | Gesture::KeyUp(text) | Gesture::KeyPress(text) | Gesture::Typing(text) => {
                Value::string(text)
            }
            Gesture::Press(Press { button, count, modifiers }) => record([
                ("button", Value::number((*button as u8).into())),
                ("count", Value::number((*count).into())),
                ("modifiers", modifiers.clone().into_js(self)?),
            ]),
            Gesture::DragTo(end) => self.wrap(*end),
            Gesture::Drop(Cargo { files, data }) => {
                record([("files", files_value(files)?), ("data", data.clone().into_js(self)?)])
            }
            _ => Ok(Value::UNDEFINED),
        };
        self.act_out(function, || Ok([self.wrap(target)?, detail()?, Value::boolean(has_entry)]));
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
            Entry::Choices(options) => self.act_out("chooseOnly", || Ok([self.wrap(control)?, options.into_js(self)?])),
            Entry::Files(files) => self.act_out("attach", || Ok([self.wrap(control)?, files_value(&files)?])),
        }
    }

    /// Runs a function of [`FILE`] to its end, and the page in its pauses.
    pub(super) fn act_out<const N: usize>(&self, function: &str, arguments: impl FnOnce() -> Result<[Value; N]>) {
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

pub(super) fn files_value(files: &[File]) -> Result<Value> {
    let parts = |File { name, mime, bytes }: &File| {
        Value::array(vec![Value::string(name)?, Value::string(mime)?, Value::buffer(bytes)?])
    };
    Value::array(files.iter().map(parts).collect::<Result<_>>()?)
}

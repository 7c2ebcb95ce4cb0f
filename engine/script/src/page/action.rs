//! Does to a page what a person would. The events themselves are in `js/input`.

use gleaner_wire::{Action, Entry, Gesture};

use super::settle::{Aim, Lines};
use crate::quickjs::{Result, Value};
use crate::realm::Realm;

const FILE: &str = "input/action.js";

impl Realm {
    pub(super) fn perform(&self, Action { target, entry, gesture }: Action) {
        let before = Lines::of(self);
        self.pin(target);
        self.network.forget_repeats();
        let has_entry = entry.is_some();
        self.run_task(|realm| realm.call_library("cssom/observers.js", "renewRounds", &[]).map(drop));
        if let Some(entry) = entry {
            if matches!(entry, Entry::Text(_)) {
                self.run_task(|realm| realm.call_library(FILE, "selectAll", &[realm.wrap(target)?]).map(drop));
                // Editors learn of the focus and the selection in tasks of their own.
                self.settle(&Aim::CatchUp, &mut None);
            }
            self.run_task(|realm| realm.enter_into(realm.wrap(target)?, entry));
            // Some frameworks take in what was typed only at their next frame.
            self.settle(&Aim::CatchUp, &mut None);
        }
        let is_done = self.environment.is_leaving() || (has_entry && gesture == Gesture::Input);
        if !is_done {
            let (event, key) = gesture.parts();
            let gesture = |realm: &Realm| {
                let arguments = [realm.wrap(target)?, Value::string(key)?, Value::boolean(has_entry)];
                realm.call_library(FILE, event, &arguments).map(drop)
            };
            self.in_realm_of(target, |realm| realm.run_task(gesture));
        }
        self.settle(&Aim::Response(before), &mut None);
    }

    fn enter_into(&self, control: Value, entry: Entry) -> Result<()> {
        let (function, argument) = match entry {
            Entry::Text(text) => ("type", Value::string(&text)?),
            Entry::Choice(option) => ("choose", self.wrap(option)?),
            Entry::Tick(is_ticked) => ("tick", Value::boolean(is_ticked)),
        };
        self.call_library(FILE, function, &[control, argument]).map(drop)
    }
}

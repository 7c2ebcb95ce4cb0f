//! The life of a page: its limits, clock, event loop and requests, from load to snapshot.

mod budget;
mod console;
mod effects;
mod environment;
mod event_loop;
mod framework;
mod network;
mod settle;
mod timers;
mod wait;

pub use budget::Budget;
pub use console::Console;
pub use effects::Author;
pub use environment::Environment;
pub use event_loop::EventLoop;
use gleaner_dom::snapshot::Snapshot;
use gleaner_wire::{Load, Rendered};
pub use network::{Network, Outcome, plain_request};
pub use timers::{Handler, Timers};

use crate::realm::Realm;

/// Loads a document, and runs it until it settles or a limit is reached.
pub fn render(realm: &Realm, mut load: Load) -> Rendered {
    let html = std::mem::take(&mut load.html);
    let mut wait = load.wait.take().map(wait::Wait::new);
    realm.start_budget(load.limits, wait.as_ref().map(|wait| wait.deadline));
    realm.timers.start_clock();
    realm.environment.adopt(load);
    realm.run_task(|realm| realm.load_document(&html));
    drop(html);
    realm.settle(&mut wait);
    realm.finish_parsing_without_scripts();
    let wait_met = wait.map(|mut wait| wait.check(realm));
    let (console, errors) = realm.console.finish();
    let framework = framework::detect(realm).map(str::to_owned);
    Rendered {
        snapshot: Snapshot::of(&realm.dom()),
        url: realm.environment.url(),
        navigation: realm.environment.take_navigation(),
        storage: realm.environment.changed_storage(),
        console,
        errors,
        framework,
        wait_met,
        budget_hit: realm.budget.is_exceeded(),
        net_pending: realm.network.unanswered() as u32,
        is_spent: realm.is_spent(),
    }
}

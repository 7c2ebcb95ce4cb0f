//! The life of a page: its limits, clock, event loop and requests, from load to snapshot, and then turn by turn.

mod action;
mod budget;
mod console;
mod driving;
mod effects;
mod environment;
mod errors;
mod event_loop;
mod framework;
mod local;
mod network;
mod rejections;
mod security;
mod settle;
mod timers;
mod wait;

pub use budget::Budget;
pub use console::Console;
pub use driving::Driving;
pub use effects::Author;
pub use environment::{Address, Environment};
pub use event_loop::EventLoop;
use gleaner_dom::NodeId;
use gleaner_dom::snapshot::Snapshot;
use gleaner_wire::{Errand, Load, Navigation, Rendered, Resume, Role};
pub use network::{Network, OnPiece, Outcome, plain_request};
pub use security::{Security, policy_in};
use settle::Aim;
pub use timers::{Handler, Timers};
use url::Url;
use wait::Wait;

use crate::quickjs::Value;
use crate::realm::Realm;

/// Loads a document, and runs it until it settles or a limit is reached.
pub fn render(realm: &Realm, mut load: Load) -> Rendered {
    let html = std::mem::take(&mut load.html);
    let mut wait = load.wait.take().map(Wait::new);
    realm.limit_memory(load.limits.memory);
    realm.budget.start(load.limits.time, wait.as_ref().map(|wait| wait.deadline));
    realm.timers.start_clock();
    realm.driving.begin_turn(load.is_driven, load.is_offline);
    realm.environment.adopt(load);
    realm.run_task(|realm| {
        realm.adopt_viewport(realm.environment.load().viewport)?;
        realm.set_policies(realm.policies_in(realm.environment.load().policies.iter()))?;
        realm.set_up_background()?;
        realm.load_document(&html)
    });
    drop(html);
    match realm.environment.load().role {
        Role::Background { .. } => realm.serve_as_background(),
        _ => realm.settle(&Aim::Content, &mut wait),
    }
    conclude(realm, wait, None)
}

/// Runs a paused page for one more turn. Its clock has kept real time meanwhile, as a sleeping computer's does.
pub fn resume(realm: &Realm, Resume { errand, storage, is_driven, is_offline, time }: Resume) -> Rendered {
    let seen = matches!(errand, Errand::CatchUp { has_page: true }).then(|| Marks::of(realm));
    let mut wait = if let Errand::Wait(wait) = &errand { Some(Wait::new(wait.clone())) } else { None };
    realm.budget.start(time, wait.as_ref().map(|wait| wait.deadline));
    realm.environment.begin_turn(storage, matches!(errand, Errand::Act(_) | Errand::Evaluate(..) | Errand::Pick(_)));
    if realm.driving.begin_turn(is_driven, is_offline) {
        realm
            .queue_task(move |realm| realm.fire(Value::global(), if is_offline { "offline" } else { "online" }, false));
    }
    realm.network.begin_turn();
    realm.timers.begin_turn();
    match errand {
        Errand::Act(action) => realm.perform(action),
        Errand::Evaluate(source, this) => realm.respond_to(|| realm.evaluate(source, this)),
        Errand::Pick(files) => realm.respond_to(|| realm.pick(&files)),
        Errand::Resize(viewport) => realm.respond_to(|| realm.run_task(|realm| realm.resize(viewport))),
        Errand::Wait(_) | Errand::CatchUp { .. } | Errand::Answer(_) => {
            realm.for_each_window(|realm| realm.run_task(Realm::end_abandoned_parsing));
            realm.settle(&Aim::CatchUp, &mut wait);
        }
    }
    conclude(realm, wait, seen)
}

/// What tells whether anything has happened that a reader could notice.
#[derive(PartialEq)]
struct Marks {
    tree: u64,
    focused: Option<NodeId>,
    url: Url,
    requests: u64,
}

impl Marks {
    fn of(realm: &Realm) -> Marks {
        let dom = realm.dom();
        Marks {
            tree: dom.version(),
            focused: dom.focused,
            url: realm.environment.url(),
            requests: realm.network.changes(),
        }
    }
}

/// `seen` marks the state that the server has already.
fn conclude(realm: &Realm, wait: Option<Wait>, seen: Option<Marks>) -> Rendered {
    realm.for_each_window(Realm::finish_parsing_without_scripts);
    let wait_met = wait.map(|mut wait| wait.check(realm));
    let framework = framework::detect(realm).map(str::to_owned);
    Rendered { framework, wait_met, ..report(realm, realm.environment.take_navigation(), seen) }
}

/// The page as it stands. This runs none of its code, so it may be in the middle of a script.
fn report(realm: &Realm, navigation: Option<Navigation>, seen: Option<Marks>) -> Rendered {
    let ((console, errors, prompts), budget_hit) = (realm.console.finish(), realm.budget.is_exceeded());
    let is_quiet = console.is_empty() && navigation.is_none() && !budget_hit;
    let is_known = is_quiet && seen.is_some_and(|seen| seen == Marks::of(realm));
    Rendered {
        snapshot: (!is_known).then(|| Snapshot::of(&realm.dom())),
        url: realm.environment.url(),
        navigation,
        storage: realm.environment.take_changed_storage(),
        console,
        errors,
        prompts,
        appeals: realm.driving.take_appeals(),
        framework: None,
        wait_met: None,
        budget_hit,
        net_pending: realm.network.unanswered() as u32,
        is_spent: realm.is_spent(),
    }
}

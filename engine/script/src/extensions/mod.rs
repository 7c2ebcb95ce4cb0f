//! WebExtensions: the worker's half of them. The APIs themselves are in `js/extensions`.
//!
//! `content` runs content scripts in a page, each extension's in a world of its own. `background` is the event loop of
//! a worker that runs nothing but one extension's own code.

mod background;
mod content;

use std::cell::{Cell, RefCell};

use bytes::Bytes;
use gleaner_dom::NodeId;
use gleaner_policy::match_pattern::MatchPattern;
use gleaner_wire::{ContentScript, Event, ExtensionId, FrameId, News, Role, Topic};
use url::Url;

use crate::bridge::Table;
use crate::page::Outcome;
use crate::quickjs::{Context, Exception, Key, Result, Value};
use crate::realm::{Place, Realm};
use crate::web;

const CHANNEL: &str = "extensions/channel.js";

/// What one realm has to do with extensions.
#[derive(Default)]
pub struct Extensions {
    /// Set once a window's document has been announced to them.
    frame: Cell<Option<FrameId>>,
    /// Its scripts whose moment has not come, each with the ticket for its result if one is awaited.
    due: RefCell<Vec<(ContentScript, Option<u32>)>>,
    moment: Cell<Option<gleaner_wire::Moment>>,
    worlds: RefCell<Vec<(ExtensionId, Context)>>,
    /// The page's own realm counts the tab's frames, and holds a background's state.
    last_frame: Cell<FrameId>,
    background: background::Background,
}

impl Realm {
    /// Hands an event to the code that it is for.
    pub fn receive_event(&self, Event { extension, frame, ticket, news }: Event) {
        let is_it = |realm: &Realm| !realm.is_closed() && realm.extensions.frame.get() == Some(frame);
        let window = Context::all().find(|context| context.enter(is_it));
        let home = match self.environment.load().role {
            Role::Background { .. } => {
                self.budget.start(self.environment.load().limits.time, None);
                self.extensions.background.home.get()
            }
            _ => window.and_then(|window| window.enter(|realm| realm.existing_world(extension))),
        };
        match (news, window, home) {
            (News::Code(injection, moment), Some(window), _) => window.enter(|realm| {
                realm.run_task(|realm| realm.inject(ContentScript { extension, moment, injection }, ticket));
            }),
            (News::Json(json), _, Some(home)) => home.enter(|realm| {
                realm.run_task(|realm| {
                    let arguments = [Value::number(ticket.into()), Value::string(&json)?];
                    realm.enter(|| realm.call_library(CHANNEL, "receive", &arguments)).map(drop)
                });
            }),
            _ => self.leave_unanswered(extension, ticket),
        }
    }

    /// Tells the server that nobody is there for an event.
    fn leave_unanswered(&self, extension: ExtensionId, ticket: u32) {
        self.call_server(0, Topic::Api(extension, "answer".to_owned(), format!("[{ticket},null]")), |_, _| Ok(()));
    }

    /// Whose code runs in this realm, and in which frame.
    fn caller(&self) -> (ExtensionId, FrameId) {
        match self.place {
            Place::World { window, extension } => {
                (extension, window.enter(|realm| realm.extensions.frame.get()).unwrap_or_default())
            }
            _ => (0, 0),
        }
    }
}

pub fn define_host(table: &mut Table) {
    let text = |outcome: Outcome| {
        outcome.map(|response| response.body).map(|body: Bytes| String::from_utf8_lossy(&body).into_owned())
    };
    let mut host = table.on::<Value>();
    host.method("callServer", move |realm, _, (name, arguments, callback): (String, String, Value)| {
        let (extension, frame) = realm.caller();
        realm.call_server(frame, Topic::Api(extension, name, arguments), move |realm, outcome| {
            let outcome = text(outcome);
            let (Ok(said) | Err(said)) = &outcome;
            realm
                .invoke(&callback, &Value::UNDEFINED, &[Value::boolean(outcome.is_ok()), Value::string(said)?])
                .map(drop)
        });
    });
    host.method("callServerNow", move |realm, _, name: String| -> Result<String> {
        let (extension, frame) = realm.caller();
        text(realm.call_server_now(frame, Topic::Api(extension, name, "[]".to_owned())))
            .map_err(|why| Exception::type_error(&why))
    });
    host.method("whenQuiet", |realm, _, (callback, longest, near, slow): (Value, usize, usize, usize)| {
        realm.when_quiet(callback, [longest, near, slow]);
    });
    host.method("hasNamed", |realm, _, (holder, name): (Value, String)| -> Result<bool> {
        let key = name.parse().map_or(Key::Name(name), Key::Index);
        Ok(match holder.as_handle() {
            Some(node) => web::node_property(realm, NodeId::from_index(node), key)?,
            None => web::own_window_property(realm, key)?,
        }
        .is_some())
    });
    host.method("matchesPattern", |_, _, (pattern, url): (String, Url)| {
        pattern.parse::<MatchPattern>().is_ok_and(|pattern| pattern.matches(&url))
    });
}

//! Content scripts. <https://developer.chrome.com/docs/extensions/develop/concepts/content-scripts>
//!
//! A world is a realm with the language's built-ins and no web APIs of its own. It sees its window's through
//! `js/extensions/membrane.js`, which lets none of its objects out: from any of them a page could reach `chrome`. For the
//! same reason all that deals with both is here, and not in the window's library, which the page can tamper with.

use encoding_rs::UTF_8;
use gleaner_dom::DocumentMode;
use gleaner_wire::{self as wire, ContentScript, ExtensionId, Milestone, Moment, Role, Topic};

use crate::quickjs::{self, Context, Exception, Result, Value};
use crate::realm::{Place, Realm};
use crate::web;

const STAGE: &str = "extensions/stage.js";
const WORLD: &str = "extensions/world.js";
const MEMBRANE: &str = "gleaner:extensions/membrane.js";

/// These hold nothing of the page, so a world has its own.
const OWN_GLOBALS: [&str; 4] = ["Date", "Intl", "WebAssembly", "console"];

impl Realm {
    pub fn hosts_extensions(&self) -> bool {
        matches!(self.environment.load().role, Role::Host(_))
    }

    /// Announces a new document, which has its root element, and runs the scripts that come before its own.
    pub fn begin_hosting(&self) -> Result<()> {
        let own = &self.extensions;
        own.worlds.take().into_iter().for_each(|(_, world)| world.enter(Realm::close));
        let parent = self.frame().map(|frame| frame.parent.enter(|parent| parent.extensions.frame.get().unwrap_or(0)));
        let next_frame = |top: &Realm| top.extensions.last_frame.replace(top.extensions.last_frame.get() + 1) + 1;
        let frame = parent.map_or(0, |_| Context::FIRST.enter(next_frame));
        if own.frame.replace(Some(frame)).is_none() {
            self.parts_of_the_platform()?.iter().try_for_each(|part| self.keep_original(part))?;
        }

        let answer = self.call_server_now(frame, self.milestone(Milestone::Committed(parent)));
        let scripts =
            answer.ok().and_then(|answer| wire::decode::<Vec<_>>(answer.body.get(wire::HEADER_BYTES..)?).ok());
        own.due.replace(scripts.unwrap_or_default().into_iter().map(|script| (script, None)).collect());
        self.reach_moment(Moment::Start)?;
        self.checkpoint();
        // What backgrounds have sent on hearing of it.
        self.run_waiting_events();
        Ok(())
    }

    /// Notes an interface or a library's exports as they are before the page has seen them.
    pub fn keep_original(&self, part: &Value) -> Result<()> {
        match self.extensions.frame.get() {
            Some(_) => self.call_library(STAGE, "remember", std::slice::from_ref(part)).map(drop),
            None => Ok(()),
        }
    }

    /// Tells extensions how far the document has come.
    pub fn reach_milestone(&self, milestone: Milestone) {
        if let Some(frame) = self.extensions.frame.get() {
            self.call_server(frame, self.milestone(milestone), |_, _| Ok(()));
        }
    }

    fn milestone(&self, milestone: Milestone) -> Topic {
        let title = if self.frame().is_none() { self.dom().title(self.document()) } else { String::new() };
        Topic::Milestone(milestone, self.environment.url(), title)
    }

    /// Runs the scripts that have waited for this.
    pub fn reach_moment(&self, moment: Moment) -> Result<()> {
        self.extensions.moment.set(Some(moment));
        let due =
            Vec::from_iter(self.extensions.due.borrow_mut().extract_if(.., |(script, _)| script.moment <= moment));
        due.into_iter().try_for_each(|(script, ticket)| self.run_content_script(script, ticket))
    }

    pub(super) fn inject(&self, script: ContentScript, ticket: u32) -> Result<()> {
        if Some(script.moment) <= self.extensions.moment.get() {
            return self.run_content_script(script, Some(ticket));
        }
        self.extensions.due.borrow_mut().push((script, Some(ticket)));
        Ok(())
    }

    fn run_content_script(
        &self,
        ContentScript { extension, injection, .. }: ContentScript,
        ticket: Option<u32>,
    ) -> Result<()> {
        let run = |realm: &Realm| {
            let mut last = Value::UNDEFINED;
            for (name, source) in &injection.scripts {
                last = realm.enter(|| realm.compile_classic(source.as_bytes(), UTF_8, name)?.run())?;
            }
            Ok::<_, Exception>(last)
        };
        let result = if injection.is_in_main_world { run(self)? } else { self.world(extension)?.enter(run)? };
        let Some(ticket) = ticket else { return Ok(()) };
        let arguments = [Value::number(ticket.into()), result, Value::boolean(injection.is_in_main_world)];
        self.world(extension)?.enter(|world| world.call_library(WORLD, "giveResult", &arguments).map(drop))
    }

    pub(super) fn existing_world(&self, extension: ExtensionId) -> Option<Context> {
        self.extensions.worlds.borrow().iter().find(|(own, _)| *own == extension).map(|&(_, world)| world)
    }

    fn world(&self, extension: ExtensionId) -> Result<Context> {
        if let Some(world) = self.existing_world(extension) {
            return Ok(world);
        }
        let Role::Host(ids) = &self.environment.load().role else { return Err(Exception::interruption()) };
        let (id, stage) = (Value::string(&ids[usize::from(extension)])?, self.require(STAGE)?);
        // Every realm has a document. No script of a world can reach its own.
        let document = self.tree.borrow_mut().create_document(DocumentMode::Standard);
        let world = self.add_sibling(Place::World { window: self.context, extension }, document)?;
        world.enter(|realm| {
            realm.declare_globals(|name| OWN_GLOBALS.contains(&name))?;
            web::set_up_language(realm)?;
            realm.call_library(WORLD, "setUp", &[stage, id])
        })?;
        self.extensions.worlds.borrow_mut().push((extension, world));
        Ok(world)
    }

    /// Whether the native function that is running was called by a content script. What that puts into the page is
    /// not for the page's policy to refuse.
    pub fn is_called_by_extension(&self) -> bool {
        self.extensions.frame.get().is_some() && quickjs::nearest_script(0).is_some_and(|name| name == MEMBRANE)
    }
}

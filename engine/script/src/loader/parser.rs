//! Drives the parser between scripts, and takes what they write. <https://html.spec.whatwg.org/#parsing>

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use gleaner_dom::Tree;
use gleaner_dom::parse::{Input, Parser, Pause, Scripting};
use gleaner_wire::{Milestone, Moment};

use crate::page::Author;
use crate::quickjs::{Result, Value};
use crate::realm::Realm;

/// As in Chromium, writes nested deeper than this are ignored.
const DEEPEST_WRITE: usize = 21;

/// How long the rest of the HTML may take to parse once a limit has stopped the scripts.
const GRACE: Duration = Duration::from_millis(150);

#[derive(Default)]
pub(super) struct Parsing {
    parser: RefCell<Option<Parser>>,
    /// The document's own text, then what each script wrote. The last is read first.
    inputs: RefCell<Vec<Input>>,
    /// For each running script that may write, which of the inputs is its own.
    insertion_points: RefCell<Vec<usize>>,
    /// Whether a script must be fetched and run before the parser goes on.
    is_blocked: Cell<bool>,
    /// Between `document.open` and `document.close`.
    is_held_open: Cell<bool>,
    stage: Cell<Stage>,
    /// Counts parsers, so that a script can tell that the one that waited for it is gone.
    serial: Cell<u32>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Parsing,
    Deferring,
    /// `DOMContentLoaded` has been fired.
    AwaitingScripts,
    Complete,
}

impl Realm {
    pub fn load_document(&self, html: &str) -> Result<()> {
        self.preload_scripts(html);
        if self.hosts_extensions() {
            self.start_parser_for_extensions(html)?;
        } else {
            self.start_parser(html);
        }
        self.parse(0)
    }

    /// The first content scripts run as soon as there is a root element. No script of the page can end before that.
    fn start_parser_for_extensions(&self, html: &str) -> Result<()> {
        let push = |text| self.loader.parsing.inputs.borrow_mut().iter_mut().take(1).for_each(|input| input.push(text));
        let (mut tags, mut parsed) = (html.split_inclusive('>'), 0);
        self.start_parser("");
        while self.dom().document_element(self.document()).is_none() && !self.must_stop() {
            let Some(tag) = tags.next() else { break };
            parsed += tag.len();
            push(tag);
            self.run_parser(&|| self.must_stop());
        }
        self.run_effects(Author::Parser)?;
        push(&html[parsed..]);
        self.begin_hosting()
    }

    /// For a document that was made whole, with nothing to load.
    pub fn mark_complete(&self) {
        self.loader.parsing.stage.set(Stage::Complete);
    }

    /// Unlike HTML, it is parsed whole before its scripts run.
    pub fn load_xml(&self, text: &str) -> Result<()> {
        self.charge_tree(text.len())?;
        crate::web::fill_with_xml(&mut self.tree.borrow_mut(), self.document(), text);
        self.loader.parsing.stage.set(Stage::Parsing);
        let mut dom = self.tree.borrow_mut();
        dom.subtree(self.document()).collect::<Vec<_>>().into_iter().for_each(|node| dom.set_started(node, false));
        drop(dom);
        self.run_effects(Author::Script)?;
        self.after_parsing()
    }

    fn start_parser(&self, html: &str) {
        let (parsing, mut input) = (&self.loader.parsing, Input::default());
        input.push(html);
        parsing.inputs.replace(vec![input]);
        parsing.insertion_points.take();
        parsing.is_held_open.set(false);
        parsing.is_blocked.set(false);
        parsing.serial.update(|serial| serial.wrapping_add(1));
        let scripting = if self.runs_scripts() { Scripting::On } else { Scripting::Off };
        parsing.parser.replace(Some(Parser::for_document(self.tree.clone(), self.document(), scripting)));
        parsing.stage.set(Stage::Parsing);
    }

    /// Parses until the input at `floor` is used up, or a script has to be waited for.
    fn parse(&self, floor: usize) -> Result<()> {
        let (parsing, serial) = (&self.loader.parsing, self.loader.parsing.serial.get());
        while !parsing.is_blocked.get() && !self.environment.is_leaving() && !self.is_closed() && !self.must_stop() {
            let Some(pause) = self.run_parser(&|| self.must_stop()) else { break };
            let top = parsing.inputs.borrow().len() - 1;
            self.run_effects(Author::Parser)?;
            match pause {
                _ if parsing.serial.get() != serial => break,
                Pause::Script(script) => {
                    self.checkpoint();
                    self.prepare_parsed_script(script)?;
                }
                Pause::Element(withheld) => {
                    let element = self.construct_for_parser(&withheld)?;
                    parsing.parser.borrow().iter().for_each(|parser| parser.place(element));
                    self.run_effects(Author::Parser)?;
                }
                Pause::Drained if top > floor => parsing.inputs.borrow_mut().truncate(top),
                Pause::Cut if self.must_stop() => break,
                Pause::Drained | Pause::Cut => {
                    return if parsing.insertion_points.borrow().is_empty() { self.end_parsing() } else { Ok(()) };
                }
            }
        }
        Ok(())
    }

    fn run_parser(&self, should_stop: &dyn Fn() -> bool) -> Option<Pause> {
        let parsing = &self.loader.parsing;
        Some(parsing.parser.borrow_mut().as_mut()?.run(parsing.inputs.borrow_mut().last_mut()?, should_stop))
    }

    /// A script that looped, or was never delivered, must not cost the text that follows it.
    pub fn finish_parsing_without_scripts(&self) {
        let (parsing, deadline) = (&self.loader.parsing, Instant::now() + GRACE);
        if parsing.is_held_open.get() && self.frame().is_some() {
            return;
        }
        while let Some(pause) = self.run_parser(&|| self.link.is_unloading() || Instant::now() > deadline) {
            if matches!(pause, Pause::Drained | Pause::Cut) {
                parsing.inputs.borrow_mut().pop();
            }
        }
        parsing.parser.take().into_iter().for_each(Parser::finish);
    }

    /// Lets a live page whose parsing was finished that way go on to `DOMContentLoaded`.
    pub fn end_abandoned_parsing(&self) -> Result<()> {
        let parsing = &self.loader.parsing;
        if parsing.stage.get() != Stage::Parsing || parsing.parser.borrow().is_some() {
            return Ok(());
        }
        parsing.is_held_open.set(false);
        parsing.insertion_points.take();
        self.after_parsing()
    }

    /// Makes the parser wait for [`Realm::resume_parser`], and gives its serial number.
    pub(super) fn block_parser(&self) -> u32 {
        self.loader.parsing.is_blocked.set(true);
        self.loader.parsing.serial.get()
    }

    /// Runs the script that the parser waited for, and parses on.
    pub(super) fn resume_parser(&self, serial: u32, script: impl FnOnce() -> Result<()>) -> Result<()> {
        if serial != self.loader.parsing.serial.get() {
            return Ok(());
        }
        self.loader.parsing.is_blocked.set(false);
        self.with_insertion_point(script)?;
        self.parse(0)
    }

    /// Runs a script whose writes land where the parser stands.
    pub(super) fn with_insertion_point(&self, script: impl FnOnce() -> Result<()>) -> Result<()> {
        let parsing = &self.loader.parsing;
        parsing.insertion_points.borrow_mut().push(parsing.inputs.borrow().len());
        parsing.inputs.borrow_mut().push(Input::default());
        let result = script();
        parsing.insertion_points.borrow_mut().pop();
        result
    }

    pub(super) fn write_own_document(&self, html: &str) -> Result<()> {
        let parsing = &self.loader.parsing;
        if parsing.parser.borrow().is_none() && !self.is_running_external_script() {
            self.open_own_document()?;
        }
        let points = parsing.insertion_points.borrow();
        let Some(&point) = points.last().filter(|_| points.len() <= DEEPEST_WRITE) else { return Ok(()) };
        drop(points);
        parsing.inputs.borrow_mut().get_mut(point).into_iter().for_each(|input| input.push(html));
        self.parse(point)
    }

    pub(super) fn open_own_document(&self) -> Result<()> {
        let parsing = &self.loader.parsing;
        let is_in_parsed_script = parsing.insertion_points.borrow().len() > usize::from(parsing.is_held_open.get());
        // Whether a timer beats the parser is a matter of chance, which must not cost a page its text.
        let is_page_arriving = self.frame().is_none() && !parsing.is_held_open.get();
        if parsing.parser.borrow().is_some() && (is_in_parsed_script || is_page_arriving) {
            return Ok(());
        }
        self.cancel_frame_navigation();
        self.erase_listeners()?;
        self.forget_deferred_scripts();
        self.start_parser("");
        parsing.insertion_points.replace(vec![0]);
        parsing.is_held_open.set(true);
        self.empty_document(self.document())
    }

    pub(super) fn close_own_document(&self) -> Result<()> {
        let parsing = &self.loader.parsing;
        if parsing.insertion_points.borrow().len() != 1 || !parsing.is_held_open.replace(false) {
            return Ok(());
        }
        parsing.insertion_points.take();
        self.parse(0)
    }

    /// <https://html.spec.whatwg.org/#the-end>
    fn end_parsing(&self) -> Result<()> {
        let parsing = &self.loader.parsing;
        let Some(parser) = parsing.parser.take() else { return Ok(()) };
        parser.finish();
        self.after_parsing()
    }

    fn after_parsing(&self) -> Result<()> {
        let parsing = &self.loader.parsing;
        parsing.inputs.take();
        self.run_effects(Author::Parser)?;
        self.find_target();
        parsing.stage.set(Stage::Deferring);
        self.fire(self.wrap(self.document())?, "readystatechange", false)?;
        self.advance_loading()
    }

    /// Runs the deferred scripts that have come, and fires the events whose time it is.
    pub(super) fn advance_loading(&self) -> Result<()> {
        let stage = &self.loader.parsing.stage;
        if stage.get() == Stage::Deferring && self.run_deferred_scripts()? && stage.get() == Stage::Deferring {
            stage.set(Stage::AwaitingScripts);
            self.queue_task(|realm| {
                realm.reach_moment(Moment::End)?;
                realm.fire(realm.wrap(realm.document())?, "DOMContentLoaded", true)?;
                realm.reach_milestone(Milestone::Parsed);
                realm.reach_moment(Moment::Idle)
            });
        }
        self.queue_task(|realm| {
            if !realm.awaits_scripts() {
                realm.hasten_load_event();
            }
            Ok(())
        });
        Ok(())
    }

    /// Queues the `load` event without waiting for more scripts. False if it is not the next thing to come.
    pub fn hasten_load_event(&self) -> bool {
        let stage = &self.loader.parsing.stage;
        if stage.get() != Stage::AwaitingScripts {
            return false;
        }
        stage.set(Stage::Complete);
        self.queue_task(|realm| {
            realm.fire(realm.wrap(realm.document())?, "readystatechange", false)?;
            realm.fire(Value::global(), "load", false)?;
            realm.fire_page_transition("pageshow")?;
            realm.reach_milestone(Milestone::Completed);
            realm.announce_frame_load()
        });
        true
    }

    pub fn fire_page_transition(&self, kind: &str) -> Result<()> {
        self.call_library("dom/event_target.js", "firePageTransition", &[Value::string(kind)?]).map(drop)
    }

    /// Whether `DOMContentLoaded` is still to come.
    pub fn is_parsing_or_deferring(&self) -> bool {
        matches!(self.loader.parsing.stage.get(), Stage::Parsing | Stage::Deferring)
            && !self.loader.parsing.is_held_open.get()
    }

    pub fn ready_state(&self) -> &'static str {
        match self.loader.parsing.stage.get() {
            Stage::Parsing => "loading",
            Stage::Deferring | Stage::AwaitingScripts => "interactive",
            Stage::Complete => "complete",
        }
    }
}

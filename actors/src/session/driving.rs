//! A session that is driven as a person drives a browser. Whatever a page then asks for is followed up here.

use std::collections::HashMap;
use std::sync::Arc;

use gleaner_distill::accessibility::Refs;
use gleaner_dom::style::Viewport;
use gleaner_wire::{Errand, Navigation, Prompt, PromptKind};
use parking_lot::Mutex;
use url::Url;

use super::{Direction, Session, Sight, Step};
use crate::browser::{Document, first_request, onward_request};
use crate::chrome::Seat;
use crate::{
    Budget, Call, Code, Download, Error, Function, Manner, Mouse, Profile, Rules, Scripts, Summons, Tap, Tenant, Turn,
};

const UNRUN: &str = "The page's scripts crash or hang, so this is its HTML alone, and nothing in it can be acted on.";

/// What a session has only for being driven.
#[derive(Default)]
pub struct Driving {
    pub rules: Arc<Mutex<Rules>>,
    pub refs: Arc<Mutex<Refs>>,
    /// Who pays for its tabs' journals. `None` until it is first driven.
    pub journal: Option<(Budget, Tenant)>,
    /// The size of new tabs.
    pub viewport: Option<Viewport>,
    /// The visitor of each isolated context, by name.
    pub contexts: HashMap<String, Profile>,
    /// What has been typed into password fields.
    pub passwords: Vec<String>,
    /// Set once it has moved to Chrome.
    pub summons: Option<Summons>,
    pub seat: Option<Seat>,
}

/// Says whether a page's request for a document holds a secret, and fails if that may not go there.
pub type Vet<'a> = &'a (dyn Fn(&Navigation, &Session) -> Result<bool, Error> + Sync);

/// What has come of a step, beside the page.
#[derive(Default)]
pub struct Effects {
    /// What scripts threw.
    pub errors: Vec<String>,
    /// Why the page refused a form or a drop.
    pub complaints: Vec<String>,
    /// What an evaluated function gave or threw.
    pub result: Option<Result<String, String>>,
    /// The files that the page has handed over.
    pub downloads: Vec<Download>,
    /// How many tabs it has opened.
    pub new_tabs: usize,
    /// Why a pop-up or a download failed.
    pub failures: Vec<Error>,
    /// Whether the tab has closed itself.
    pub has_closed: bool,
}

impl Session {
    /// Readies it for being driven. Under `--browser chrome`, it moves there when it next needs a tab.
    pub fn begin_driving(&mut self, call: &Call) {
        // A call that was given up may have left one.
        self.drop_blank_tab();
        let (parts, state) = (&self.browser.0, self.loan.state_mut());
        if state.driving.journal.replace((parts.budget.clone(), call.tenant.clone())).is_none() {
            state
                .windows
                .iter()
                .filter_map(|window| window.profile.tap())
                .for_each(|tap| tap.turn_on(&parts.budget, &call.tenant));
            let config = &parts.config.chrome;
            state.driving.summons =
                config.is_default.then(|| Summons { choice: config.choice.clone(), ..Summons::default() });
        }
    }

    /// Goes to an address, which may also be `about:blank` or a `data:` one. An open dialog is dismissed.
    pub async fn navigate(&mut self, url: Url, call: &Call) -> Result<Effects, Error> {
        if let Some(tab) = self.chrome_tab(true, call).await? {
            let visit = self.driven_visit(call);
            let turn = self
                .unless_closed(async {
                    tab.navigate(&url, &visit).await?;
                    tab.look(&visit).await
                })
                .await?;
            return self.follow_up(turn, &|_, _| Ok(false), call).await;
        }
        let browser = self.browser.clone();
        let visit = browser.visit(self.profile(), Scripts::Driven, None, call);
        let document = match Document::inline(&url) {
            Some(document) => document,
            None => self.ask_for(&visit, first_request(url, self.profile(), false)).await?,
        };
        let opened = self.arrive(&visit, document, None).await?;
        Ok(Effects { downloads: Vec::from_iter(opened.download), ..Effects::default() })
    }

    /// Asks for the current document again.
    pub async fn reload(&mut self, call: &Call) -> Result<Effects, Error> {
        if let Some(tab) = self.chrome_tab(false, call).await? {
            let visit = self.driven_visit(call);
            let turn = self
                .unless_closed(async {
                    tab.reload(&visit).await?;
                    tab.look(&visit).await
                })
                .await?;
            return self.follow_up(turn, &|_, _| Ok(false), call).await;
        }
        let (opened, place) = (self.last_seen().map_err(|_| no_page())?, self.history_mut().position());
        match place.filter(|_| opened.is_repeatable) {
            Some(place) => {
                self.fetch_again(opened.url().clone(), place, Scripts::Driven, call).await.map(|_| Effects::default())
            }
            None if Document::inline(opened.url()).is_some() => {
                Box::pin(self.navigate(opened.url().clone(), call)).await
            }
            None => Err(Error::bad_input(
                "the page answered a POST, which is never sent twice",
                "navigate to its address instead",
            )),
        }
    }

    /// Goes back or forward. A step that the document has made itself is taken within it.
    pub async fn travel(&mut self, direction: Direction, call: &Call) -> Result<Effects, Error> {
        self.chrome_tab(false, call).await?;
        let tab = self.last_seen().map_err(|_| no_page())?.tab;
        if !self.is_in_chrome() && tab.is_some_and(|tab| tab.is_live() && tab.dialog().is_none()) {
            let turn = self.run(Function::traverse(direction.distance()).on(None), call).await?;
            if turn.appeals.traversal == 0 {
                return self.follow_up(turn, &|_, _| Ok(false), call).await;
            }
        }
        Box::pin(self.retrace(direction, Scripts::Driven, call)).await.map(|_| Effects::default())
    }

    /// Brings the current tab's Page up to date. It comes before any errand that names a node.
    pub async fn look(&mut self, vet: Vet<'_>, call: &Call) -> Result<Effects, Error> {
        self.chrome_tab(false, call).await?;
        let Some(tab) = self.last_seen().map_err(|_| no_page())?.tab else { return Ok(Effects::default()) };
        let woken =
            self.unless_closed(async { Ok(tab.wake(&self.browser, Scripts::Driven, call).await?.finish()) }).await;
        match woken {
            Err(error) if error.code() == Code::JsRequired => {
                self.notes.push(UNRUN);
                Ok(Effects::default())
            }
            turn => {
                let turn = self.drop_lost_tabs().and(turn)?;
                self.follow_up(turn, vet, call).await
            }
        }
    }

    /// Runs an errand in the current tab, and goes where the page then asks.
    pub async fn drive(&mut self, errand: Errand, vet: Vet<'_>, call: &Call) -> Result<Effects, Error> {
        let turn = self.run(errand, call).await;
        self.conclude(turn, vet, call).await
    }

    /// Moves Chrome's mouse by coordinates.
    pub async fn point(&mut self, mouse: Mouse, call: &Call) -> Result<Effects, Error> {
        let tab = self.tab_with_pixels(call).await?;
        let turn = self.unless_closed(tab.point(mouse, &self.driven_visit(call))).await;
        self.conclude(turn, &|_, _| Ok(false), call).await
    }

    /// Gives the current tab, and those that are opened later, another size.
    pub fn set_viewport(&mut self, viewport: Viewport) {
        self.state_mut().driving.viewport = Some(viewport);
        self.tap().set_viewport(viewport);
    }

    /// Changes the routes or the network state of all its tabs.
    pub async fn change_rules<T>(&mut self, call: &Call, change: impl FnOnce(&mut Rules) -> T) -> Result<T, Error> {
        let outcome = change(&mut self.tap().rules());
        for tab in self.state().windows.iter().filter_map(|window| window.chrome.as_ref()) {
            call.run(tab.apply_rules()).await?;
        }
        Ok(outcome)
    }

    /// The current tab's journal, and the session's rules.
    pub fn tap(&self) -> &Tap {
        self.profile().tap().expect("every tab has one")
    }

    /// Whether the current tab's scripts are running.
    pub fn is_live(&self) -> bool {
        self.state().window().history.current().and_then(|opened| opened.tab.as_ref()).is_some_and(|tab| tab.is_live())
    }

    /// The dialog that the current tab waits in.
    pub fn dialog(&self) -> Option<Prompt> {
        self.state().window().history.current()?.tab.as_ref()?.dialog()
    }

    /// Set if the current tab has a file chooser open: whether that takes several files.
    pub fn chooser(&self) -> Option<bool> {
        let window = self.state().window();
        let run = window.history.current()?.tab.as_ref()?.page().run();
        window.chooser.filter(|(own, _)| *own == run).map(|(_, takes_several)| takes_several)
    }

    /// The refs of all its tabs.
    pub fn refs(&self) -> &Arc<Mutex<Refs>> {
        &self.state().driving.refs
    }

    /// What has been typed into its password fields.
    pub fn passwords(&mut self) -> &mut Vec<String> {
        &mut self.state_mut().driving.passwords
    }

    /// What the agent has been shown of the current tab.
    pub fn sight(&self) -> &Sight {
        &self.state().window().sight
    }

    /// Keeps that, and forgets the refs of documents that no tab shows any more.
    pub fn set_sight(&mut self, sight: Sight, call: &Call) -> Result<(), Error> {
        let state = self.loan.state_mut();
        let pages: Vec<_> =
            state.windows.iter().filter_map(|window| Some(window.history.current()?.tab.as_ref()?.page())).collect();
        let mut refs = state.driving.refs.lock();
        refs.retain(&Vec::from_iter(pages.iter().map(|page| &**page)));
        let texts = sight.told.iter().map(|(_, text)| text).chain(&sight.baseline);
        let bytes = refs.bytes() + texts.map(|text| text.len()).sum::<usize>();
        drop(refs);
        let window = state.window_mut();
        (window.sight, window.memory) = (sight, None);
        window.memory = Some(self.browser.budget().pin(&call.tenant, bytes)?);
        Ok(())
    }

    async fn run(&mut self, errand: Errand, call: &Call) -> Result<Turn, Error> {
        let tab = self.tab()?;
        if !matches!(errand, Errand::Answer(_)) {
            tab.check_dialog()?;
        }
        if matches!(errand, Errand::Act(_) | Errand::Pick(_)) {
            self.state_mut().window_mut().chooser = None;
        }
        let mut awake = tab.take_up(&self.browser, Scripts::Driven, call);
        if self.unless_closed(awake.perform(errand)).await? {
            return Some(awake.finish()).filter(|turn| !turn.appeals.is_overdue).ok_or_else(Error::script_overdue);
        }
        let cause =
            "the page's scripts crashed, hung or ran out of memory, so the action may have had only part of its effect";
        Err(Error::new(Code::Timeout, cause, "take a snapshot, which loads the page again"))
    }

    /// A page may well close its own tab in answer to a click.
    async fn conclude(&mut self, turn: Result<Turn, Error>, vet: Vet<'_>, call: &Call) -> Result<Effects, Error> {
        let has_closed = self.state().window().chrome.as_ref().is_some_and(|tab| tab.has_closed());
        match self.drop_lost_tabs() {
            Err(_) if has_closed => Ok(Effects { has_closed, ..Effects::default() }),
            remaining => self.follow_up(remaining.and(turn)?, vet, call).await,
        }
    }

    async fn follow_up(&mut self, turn: Turn, vet: Vet<'_>, call: &Call) -> Result<Effects, Error> {
        let Turn { page, notes, navigation, errors, prompts, appeals } = turn;
        let complaints = prompts.into_iter().filter(|it| it.kind == PromptKind::Invalid).map(|it| it.message).collect();
        let mut effects = Effects { errors, complaints, result: appeals.result, ..Effects::default() };
        self.notes.extend(notes);
        let window = self.state_mut().window_mut();
        window.chooser = appeals.chooser.map(|takes_several| (page.run(), takes_several)).or(window.chooser);
        if window.chrome.as_ref().is_some_and(|tab| tab.has_opened_window()) {
            effects.new_tabs = Box::pin(self.adopt_pop_ups(true, call)).await?;
        }
        let step = |navigation, session: &Session| {
            let manner = Manner { holds_secret: vet(&navigation, session)?, ..Manner::default() };
            Ok::<_, Error>(Step { navigation, manner, download: None })
        };
        for download in appeals.downloads {
            match Box::pin(self.download(download, &page.source.url, vet, call)).await {
                Ok(saved) => effects.downloads.extend(saved),
                Err(error) => effects.failures.push(error),
            }
        }
        for pop_up in appeals.pop_ups {
            match async { Box::pin(self.open_pop_up(step(pop_up, self)?, &page.source.url, call)).await }.await {
                Ok(Some(download)) => effects.downloads.push(download),
                Ok(None) => effects.new_tabs += 1,
                Err(error) => effects.failures.push(error),
            }
        }
        if let Some(navigation) = navigation {
            effects.downloads.extend(Box::pin(self.go(step(navigation, self)?, Scripts::Driven, call)).await?.download);
        } else if appeals.traversal != 0 {
            // With nowhere to go, a browser does nothing.
            let direction = if appeals.traversal < 0 { Direction::Back } else { Direction::Forward };
            let outcome = Box::pin(self.retrace(direction, Scripts::Driven, call)).await;
            effects.failures.extend(outcome.err().filter(|error| error.code() != Code::BadInput));
        }
        Ok(effects)
    }

    /// Loads a document into a new tab behind the current one, unless it turns out to be a download.
    async fn open_pop_up(&mut self, step: Step, opener: &Url, call: &Call) -> Result<Option<Download>, Error> {
        let state = self.state_mut();
        let (window, current) = (state.new_window(state.window().context.clone()), state.current);
        state.current = state.add_window(window)?;
        let outcome = self.go_from(opener.clone(), step, Scripts::Driven, call).await;
        self.drop_blank_tab();
        self.state_mut().current = current;
        Ok(outcome?.download)
    }

    async fn download(
        &self,
        asked: gleaner_wire::Download,
        from: &Url,
        vet: Vet<'_>,
        call: &Call,
    ) -> Result<Option<Download>, Error> {
        let (visit, navigation) = (self.driven_visit(call), Navigation { url: asked.url, post: None });
        let document = match (asked.bytes, onward_request(&navigation, from, self.profile())) {
            (Some(bytes), _) => Document::local(bytes, None, navigation.url, 0),
            (None, Some(request)) => {
                self.unless_closed(async {
                    vet(&navigation, self)?;
                    visit.fetch(request).await
                })
                .await?
            }
            (None, None) => return Ok(None),
        };
        if !document.is_success() {
            return Err(Error::new(
                Code::FetchFailed,
                format!("the site answered with status {}", document.status),
                "check the link",
            ));
        }
        let name = document.attachment.clone().filter(|name| !name.is_empty()).unwrap_or(asked.name);
        visit.keep_download(&Document { attachment: Some(name), ..document }).await
    }
}

pub fn no_page() -> Error {
    Error::new(Code::NoCurrentPage, "no tab is open", "call browser_navigate first")
}

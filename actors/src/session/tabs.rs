//! A session's tabs: listing, opening, choosing and closing them.

use std::time::Duration;

use gleaner_dom::Dom;
use tokio::time::Instant;

use super::history::History;
use super::window::Window;
use super::{Session, State};
use crate::chrome::Target;
use crate::{Call, ChromeTab, Error, Profile, Tap};

const MOST_TABS: usize = 32;
/// How long Chrome may take to show a window that a page has opened.
const POP_UP_TIME: Duration = Duration::from_millis(500);

/// One line of the list of tabs. Its address and title come from the web.
pub struct TabSummary {
    /// Its address.
    pub url: String,
    /// Its title.
    pub title: String,
    /// Whether the tools act on it.
    pub is_current: bool,
    /// Whether the user opened it.
    pub is_users: bool,
    /// The name of its isolated context.
    pub context: Option<String>,
}

impl State {
    /// A tab that is like the current one, in the context of this name. It is not in the list yet.
    pub(super) fn new_window(&mut self, context: Option<String>) -> Window {
        let visitor = match &context {
            None => &self.profile,
            Some(name) => self
                .driving
                .contexts
                .entry(name.clone())
                .or_insert_with(|| Profile::for_session(self.profile.proxy().map(|it| &**it))),
        };
        let tap = Tap::new(&self.driving.rules);
        self.driving.viewport.into_iter().for_each(|viewport| tap.set_viewport(viewport));
        self.driving.journal.iter().for_each(|(budget, tenant)| tap.turn_on(budget, tenant));
        Window::new(History::new(self.kept.clone()), visitor.in_tab(tap), context)
    }

    /// Takes a tab out. There is always one left, if only a blank one.
    pub(super) fn remove_window(&mut self, index: usize) {
        self.windows.remove(index);
        if self.windows.is_empty() {
            let blank = self.new_window(None);
            self.windows.push(blank);
        }
        if self.current > index || self.current == self.windows.len() {
            self.current -= 1;
        }
    }

    /// Gives its place.
    pub(super) fn add_window(&mut self, window: Window) -> Result<usize, Error> {
        if self.windows.len() >= MOST_TABS {
            return Err(Error::bad_input(format!("the session has {MOST_TABS} tabs"), "close some with browser_tabs"));
        }
        self.windows.push(window);
        Ok(self.windows.len() - 1)
    }
}

impl Session {
    /// Its own tabs, and then any of the user's that it could take.
    pub async fn tabs(&mut self, call: &Call) -> Result<Vec<TabSummary>, Error> {
        let _ = self.drop_lost_tabs();
        self.adopt_pop_ups(false, call).await?;
        let targets = self.users_targets(call).await?;
        let state = self.state_mut();
        state.windows.iter_mut().for_each(|window| window.history.catch_up());
        let own = state.windows.iter().enumerate().filter_map(|(index, window)| {
            let opened = window.history.current()?;
            let title = opened.page().map(|page| page.dom().title(Dom::DOCUMENT)).unwrap_or_default();
            let (is_current, is_users) =
                (index == state.current, window.chrome.as_ref().is_some_and(ChromeTab::is_users));
            Some(TabSummary {
                url: opened.url().to_string(),
                title,
                is_current,
                is_users,
                context: window.context.clone(),
            })
        });
        let others = targets.into_iter().map(|Target { url, title, .. }| TabSummary {
            url,
            title,
            is_current: false,
            is_users: true,
            context: None,
        });
        Ok(own.chain(others).collect())
    }

    /// How many tabs it has.
    pub fn tab_count(&self) -> usize {
        self.state().windows.iter().filter(|window| !window.is_blank()).count()
    }

    /// Makes a blank tab current, which is to be sent somewhere. Gives the place of the one that was current.
    pub fn open_tab(&mut self, context: Option<String>) -> Result<usize, Error> {
        let state = self.state_mut();
        let previous = state.current;
        if context.as_ref().is_some_and(|name| !state.driving.contexts.contains_key(name))
            && state.driving.contexts.len() >= MOST_TABS
        {
            return Err(Error::bad_input(
                format!("the session has {MOST_TABS} isolated contexts"),
                "use one of them again",
            ));
        }
        let window = state.new_window(context);
        state.add_window(window)?;
        state.current = state.windows.len() - 1;
        if state.windows[0].is_blank() {
            state.remove_window(0);
        }
        Ok(previous)
    }

    /// Undoes [`Session::open_tab`].
    pub fn drop_new_tab(&mut self, previous: usize) {
        let state = self.state_mut();
        state.remove_window(state.current);
        state.current = previous.min(state.windows.len() - 1);
    }

    /// Closes the current tab if it has got nowhere.
    pub fn drop_blank_tab(&mut self) {
        let state = self.state_mut();
        if state.window().is_blank() && state.windows.len() > 1 {
            state.remove_window(state.current);
        }
    }

    /// Makes the tab at this place of [`Session::tabs`] current.
    pub async fn select_tab(&mut self, index: usize, call: &Call) -> Result<(), Error> {
        match index.checked_sub(self.tab_count()) {
            None => self.state_mut().current = index,
            Some(among_users) => {
                let targets = self.users_targets(call).await?;
                let target = targets.get(among_users).ok_or_else(no_such_tab)?;
                self.adopt_users_tab(target, call).await?;
            }
        }
        self.state().window().chrome.iter().for_each(ChromeTab::bring_to_front);
        Ok(())
    }

    /// Closes the tab at this place, or the current one. False if that is the user's, which is only let go.
    pub async fn close_tab(&mut self, index: Option<usize>, call: &Call) -> Result<bool, Error> {
        let index = index.unwrap_or(self.state().current);
        if let Some(among_users) = index.checked_sub(self.tab_count()) {
            return self.users_targets(call).await?.get(among_users).map(|_| false).ok_or_else(no_such_tab);
        }
        let state = self.state_mut();
        let is_users = state.windows[index].chrome.as_ref().is_some_and(ChromeTab::is_users);
        state.remove_window(index);
        Ok(!is_users)
    }

    /// Closes all its tabs. Cookies and local storage stay.
    pub fn close_tabs(&mut self) {
        let state = self.state_mut();
        (0..state.windows.len()).rev().for_each(|index| state.remove_window(index));
    }

    /// Takes out the tabs that have closed or crashed in Chrome. It fails, once, if the current one is among them.
    pub(super) fn drop_lost_tabs(&mut self) -> Result<(), Error> {
        let (state, mut outcome) = (self.state_mut(), Ok(()));
        let current = state.current;
        for index in (0..state.windows.len()).rev() {
            if let Some(loss) = state.windows[index].chrome.as_ref().and_then(ChromeTab::loss) {
                state.remove_window(index);
                outcome = if index == current { Err(loss) } else { outcome };
            }
        }
        outcome
    }

    /// Takes in the tabs that its pages have opened in Chrome, and counts them. If one `is_due`, it is waited for.
    pub(super) async fn adopt_pop_ups(&mut self, is_due: bool, call: &Call) -> Result<usize, Error> {
        let Some(opener) = self.state().window().chrome.clone() else { return Ok(0) };
        let (context, end) = (opener.context().clone(), Instant::now() + POP_UP_TIME);
        let tabs = self.state().windows.iter().filter_map(|window| window.chrome.as_ref());
        let own = Vec::from_iter(tabs.filter(|tab| !tab.is_users()).map(|tab| tab.id().to_owned()));
        // What a tab of the user's has opened is theirs too.
        let is_ours = |tab: &Target| !context.is_users() || tab.opener_id.as_ref().is_some_and(|id| own.contains(id));
        let is_new = |(target, is_taken): &(Target, bool)| {
            !is_taken && (is_ours(target) || (is_due && target.opener_id.as_deref() == Some(opener.id())))
        };
        let mut found = Vec::new();
        loop {
            found.extend(call.run(context.tabs()).await??.into_iter().filter(is_new));
            if !found.is_empty() || !is_due || Instant::now() > end {
                break;
            }
            tokio::time::sleep(POP_UP_TIME / 25).await;
        }
        let before = self.tab_count();
        for (target, _) in &found {
            let (state, browser) = (self.loan.state_mut(), &self.browser);
            let mut window = state.new_window(state.window().context.clone());
            let attaching = ChromeTab::attach(context.clone(), &target.id, is_ours(target), window.profile.clone());
            // It may have closed itself already.
            let Ok(tab) = call.run(attaching).await? else { continue };
            window.move_to_chrome(tab.clone());
            // One too many is closed again.
            if state.add_window(window).is_err() {
                continue;
            }
            // For its address and title. What goes wrong there is told when it is chosen.
            let _ = Box::pin(tab.look(&browser.visit(tab.profile(), crate::Scripts::Driven, None, call))).await;
        }
        Ok(self.tab_count() - before)
    }
}

fn no_such_tab() -> Error {
    Error::bad_input("there is no tab at that index", "see them with browser_tabs action=list")
}

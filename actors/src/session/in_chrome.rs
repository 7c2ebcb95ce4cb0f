//! A session that has moved to Chrome. Each of its tabs goes there when it is next needed.

use std::sync::Arc;

use bytes::Bytes;

use super::{Session, State};
use crate::browser::Visit;
use crate::chrome::{Context, Seat, Target};
use crate::{Call, Choice, ChromeTab, Code, Error, Exchange, Scripts, Shot, Summons};

impl Session {
    /// Whether it has moved to Chrome, or will when it first needs a tab.
    pub fn is_in_chrome(&self) -> bool {
        self.state().driving.summons.is_some()
    }

    /// The browser that it is in and where that is, and whether it is there as the user.
    pub fn chrome(&self) -> Option<(String, bool)> {
        self.state()
            .driving
            .seat
            .as_ref()
            .filter(|seat| !seat.is_lost())
            .map(|seat| (seat.description(), seat.is_user()))
    }

    /// Moves it to Chrome, or to another one. If that fails, it stays where it is.
    pub async fn connect(&mut self, summons: Summons, call: &Call) -> Result<(), Error> {
        self.state().forget_users_past();
        let (parts, state, choice) = (&self.browser.0, self.loan.state_mut(), summons.choice.clone());
        let mut seat = Seat::take(parts, summons.clone(), &state.profile, true, call).await?;
        if choice != Choice::default() {
            let context = seat.context(parts, None, &state.profile, call).await?;
            choice.pick(&free_tabs(&context, call).await?)?;
        }
        let stays = state
            .driving
            .seat
            .as_ref()
            .is_some_and(|own| own.is_beside(&seat) && (own.is_user() || choice == Choice::default()));
        if !stays {
            let in_other = (0..state.windows.len()).rev().filter(|&index| state.windows[index].chrome.is_some());
            in_other.collect::<Vec<_>>().into_iter().for_each(|index| state.remove_window(index));
            state.driving.seat = Some(seat);
        }
        state.driving.summons = Some(summons);
        self.take_chosen_tab(call).await
    }

    /// The current tab if it is in Chrome, once it has been brought there. With `is_leaving`, its page need not come along,
    /// and one is opened if there is none.
    pub(super) async fn chrome_tab(&mut self, is_leaving: bool, call: &Call) -> Result<Option<ChromeTab>, Error> {
        if !self.is_in_chrome() {
            return Ok(None);
        }
        self.drop_lost_tabs().or_else(|loss| if is_leaving { Ok(()) } else { Err(loss) })?;
        self.take_chosen_tab(call).await?;
        let window = self.state().window();
        if window.chrome.is_some() || (window.is_blank() && !is_leaving) {
            return Ok(window.chrome.clone());
        }
        let page = window
            .history
            .current()
            .filter(|opened| opened.is_repeatable && !is_leaving)
            .map(|opened| opened.url().clone());
        let tab = self.context(call).await?.open_tab(self.profile(), call).await?;
        self.state_mut().window_mut().move_to_chrome(tab.clone());
        if let Some(url) = page {
            self.unless_closed(tab.navigate(&url, &self.driven_visit(call))).await?;
        }
        Ok(Some(tab))
    }

    /// The current tab's context in Chrome. After a crash, this is what connects again.
    pub(super) async fn context(&mut self, call: &Call) -> Result<Arc<Context>, Error> {
        let name = self.state().window().context.clone();
        self.context_named(name, call).await
    }

    async fn context_named(&mut self, name: Option<String>, call: &Call) -> Result<Arc<Context>, Error> {
        let (parts, state) = (&self.browser.0, self.loan.state_mut());
        if state.driving.seat.as_ref().is_some_and(Seat::is_lost) {
            state.forget_users_past();
        }
        let seat = match state.driving.seat.take().filter(|seat| !seat.is_lost()) {
            Some(seat) => seat,
            None => {
                Seat::take(parts, state.driving.summons.clone().unwrap_or_default(), &state.profile, true, call).await?
            }
        };
        let visitor = name.as_ref().and_then(|name| state.driving.contexts.get(name)).unwrap_or(&state.profile).clone();
        state.driving.seat.insert(seat).context(parts, name, &visitor, call).await
    }

    /// The user's tabs that no session has, if it is there as the user.
    pub(super) async fn users_targets(&mut self, call: &Call) -> Result<Vec<Target>, Error> {
        let config = &self.browser.0.config.chrome;
        // A browser is not started only to find that it has no tabs.
        if !self.is_in_chrome() || (config.launch && self.chrome().is_none()) {
            return Ok(Vec::new());
        }
        free_tabs(&*self.context_named(None, call).await?, call).await
    }

    pub(super) async fn adopt_users_tab(&mut self, target: &Target, call: &Call) -> Result<(), Error> {
        let (context, mut window) = (self.context_named(None, call).await?, self.state_mut().new_window(None));
        window.move_to_chrome(call.run(ChromeTab::attach(context, &target.id, false, window.profile.clone())).await??);
        let state = self.state_mut();
        state.current = state.add_window(window)?;
        if state.windows[0].is_blank() {
            state.remove_window(0);
        }
        Ok(())
    }

    /// A choice holds until it has been met once.
    async fn take_chosen_tab(&mut self, call: &Call) -> Result<(), Error> {
        let choice = self.state().driving.summons.as_ref().map(|summons| summons.choice.clone()).unwrap_or_default();
        if choice == Choice::default() {
            return Ok(());
        }
        self.context_named(None, call).await?;
        let targets = self.users_targets(call).await?;
        self.state_mut().driving.summons.iter_mut().for_each(|summons| summons.choice = Choice::default());
        self.adopt_users_tab(choice.pick(&targets)?, call).await
    }

    /// Fails on the built-in engine, which draws nothing.
    pub fn check_pixels(&self) -> Result<(), Error> {
        let fix = "start gleaner with --browser chrome, or move the session there with browser_connect";
        let unable =
            || Error::new(Code::NotConfigured, "this needs Chrome, and the session is on the built-in engine", fix);
        self.is_in_chrome().then_some(()).ok_or_else(unable)
    }

    /// The current tab, for what only Chrome can do.
    pub(super) async fn tab_with_pixels(&mut self, call: &Call) -> Result<ChromeTab, Error> {
        self.check_pixels()?;
        let tab = self.chrome_tab(false, call).await?.ok_or_else(super::driving::no_page)?;
        self.tab()?.check_dialog().map(|()| tab)
    }

    /// A picture of the current tab, in Base64.
    pub async fn screenshot(&mut self, shot: Shot, call: &Call) -> Result<String, Error> {
        let tab = self.tab_with_pixels(call).await?;
        self.unless_closed(tab.screenshot(shot, &self.driven_visit(call))).await
    }

    /// The current tab as a PDF, in Base64.
    pub async fn pdf(&mut self, call: &Call) -> Result<String, Error> {
        let tab = self.tab_with_pixels(call).await?;
        self.unless_closed(tab.pdf(&self.driven_visit(call))).await
    }

    /// The start of the body of a reply in the current tab's journal, if that is still to be had.
    pub async fn response_body(&self, exchange: &Exchange, call: &Call) -> Result<Option<Bytes>, Error> {
        match &self.state().window().chrome {
            Some(tab) => call.run(tab.response_body(exchange)).await?,
            None => Ok(exchange.response_body.clone()),
        }
    }

    pub(super) fn driven_visit<'a>(&'a self, call: &'a Call) -> Visit<'a> {
        self.browser.visit(self.profile(), Scripts::Driven, None, call)
    }
}

impl State {
    /// While it is there as the user, its profile holds a copy of their cookies, which are no past of its own.
    fn forget_users_past(&self) {
        if self.driving.seat.as_ref().is_some_and(Seat::is_user) {
            self.profile.remove_cookies(|_| true);
            *self.profile.local_storage() = Default::default();
        }
    }
}

/// The user's tabs that no session has.
async fn free_tabs(context: &Context, call: &Call) -> Result<Vec<Target>, Error> {
    let tabs = call.run(context.tabs()).await??.into_iter();
    let mut free = Vec::from_iter(tabs.filter(|(_, is_taken)| !is_taken && context.is_users()).map(|(tab, _)| tab));
    // Chrome lists them in no lasting order.
    free.sort_by(|left, right| (&left.url, &left.id).cmp(&(&right.url, &right.id)));
    Ok(free)
}

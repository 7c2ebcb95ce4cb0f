//! How a session gets from one document to another.

use gleaner_policy::site::referrer;
use gleaner_wire::Navigation;
use url::Url;

use super::Session;
use crate::browser::{Document, Visit, first_request, onward_request};
use crate::fetcher::{Manner, Request};
use crate::{Call, Code, Error, Open, Opened, Scripts, Source};

const STAYED: &str = "The site answered with no content, so the session stays on the page where it was.";
const FIX_AFTER_POST: &str =
    "the form may have arrived and was not sent again, so check its effect before you repeat it";

/// A link that is followed, or a form that is sent, from the current page.
pub struct Step {
    /// Where to, and with what.
    pub navigation: Navigation,
    /// How it is asked for.
    pub manner: Manner,
    /// A link's `download` attribute.
    pub download: Option<String>,
}

/// A way through the history.
#[derive(Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Direction {
    Back,
    Forward,
}

impl Direction {
    pub(super) fn distance(self) -> isize {
        if self == Direction::Back { -1 } else { 1 }
    }
}

impl Session {
    /// Goes to an address, as if it were typed. `open`'s credentials hold for this document alone.
    pub async fn open(&mut self, open: Open, call: &Call) -> Result<Opened, Error> {
        let Open { source: Source::Url(url), scripts, wait, credentials, prefer_markdown, .. } = open else {
            return Err(Error::bad_input("a session cannot open a file", "pass a web address"));
        };
        if self.is_in_chrome() {
            if !credentials.is_empty() {
                return Err(Error::bad_input(
                    "a session in Chrome takes no headers or auth for one call",
                    "start a session with them",
                ));
            }
            Box::pin(self.navigate(url, call)).await?;
            return if wait.is_some() { self.current(scripts, wait, call).await } else { self.last_seen() };
        }
        let (browser, profile) = (self.browser.clone(), self.profile().showing(&url, credentials));
        let visit = browser.visit(&profile, browser.scripts_for(scripts, wait.as_ref())?, wait, call);
        let document = self.ask_for(&visit, first_request(url, &profile, prefer_markdown)).await?;
        self.arrive(&visit, document, None).await
    }

    /// Follows a link or sends a form. A POST goes out once, whatever comes of it.
    pub async fn go(&mut self, step: Step, scripts: Scripts, call: &Call) -> Result<Opened, Error> {
        let from = self.last_seen()?.url().clone();
        match (self.is_in_chrome(), &step.navigation) {
            (false, _) => self.go_from(from, step, scripts, call).await,
            (true, Navigation { url, post: None }) => {
                Box::pin(self.navigate(url.clone(), call)).await.and_then(|_| self.last_seen())
            }
            (true, _) => Err(Error::bad_input("in Chrome, only the page can send its form", "leave render out")),
        }
    }

    pub(super) async fn go_from(
        &mut self,
        from: Url,
        step: Step,
        scripts: Scripts,
        call: &Call,
    ) -> Result<Opened, Error> {
        let browser = self.browser.clone();
        let visit = browser.visit(self.profile(), browser.scripts_for(scripts, None)?, None, call);
        let request = onward_request(&step.navigation, &from, self.profile());
        let mut request =
            request.ok_or_else(|| Error::bad_input("no form sends this type of body", "use submit_form"))?;
        request.manner = step.manner;
        let warn = |error: Error| match error.code() {
            Code::Timeout | Code::FetchFailed if step.navigation.post.is_some() => error.with_fix(FIX_AFTER_POST),
            _ => error,
        };
        let mut document = self.ask_for(&visit, request).await.map_err(warn)?;
        if !step.manner.hides_referrer {
            document.referrer = referrer(&from, &document.url).unwrap_or_default();
        }
        if document.is_success() && document.attachment.as_ref().is_none_or(String::is_empty) {
            document.attachment = step.download.or(document.attachment);
        }
        self.arrive(&visit, document, None).await.map_err(warn)
    }

    /// Takes one step through the history. A document that is no longer in memory is fetched again, unless a POST
    /// brought it.
    pub async fn retrace(&mut self, direction: Direction, scripts: Scripts, call: &Call) -> Result<Opened, Error> {
        self.last_seen()?;
        let offset = direction.distance();
        let nowhere = || {
            let cause = format!("there is no {} page", if offset < 0 { "earlier" } else { "later" });
            Error::bad_input(
                cause,
                if scripts == Scripts::Driven { "use browser_navigate" } else { "see session(action=history)" },
            )
        };
        if let Some(tab) = self.state().window().chrome.clone() {
            let has_moved = self.unless_closed(tab.retrace(offset, &self.driven_visit(call))).await?;
            return if has_moved { self.current(Scripts::Driven, None, call).await } else { Err(nowhere()) };
        }
        let history = self.history_mut();
        // A driven document has been through its own entries by now.
        let own = history.position().and_then(|now| history.entries()[now].run).filter(|_| scripts == Scripts::Driven);
        let places = std::iter::successors(history.position(), |place| place.checked_add_signed(offset)).skip(1);
        let mut entries = places.map_while(|place| Some((place, history.entries().get(place)?)));
        let (place, entry) = entries.find(|(_, entry)| own.is_none() || entry.run != own).ok_or_else(nowhere)?;
        match (entry.kept(), entry.url.clone()) {
            (Some(opened), _) => {
                self.make_room(&opened, call)?;
                self.history_mut().move_to(place, opened);
                self.tap().begin_document();
                let opened = self.current(scripts, None, call).await;
                // That its scripts start anew is no news on the way back.
                self.notes.clear();
                opened
            }
            (None, url) if entry.is_repeatable => self.fetch_again(url, place, scripts, call).await,
            (None, _) => {
                let cause = "that page answered a POST, which is never sent twice, and it is no longer in memory";
                Err(Error::bad_input(cause, "read one of the urls in session(action=history) instead"))
            }
        }
    }

    /// Asks for the tab's next document.
    pub(super) async fn ask_for(&self, visit: &Visit<'_>, request: Request) -> Result<Document, Error> {
        self.tap().begin_document();
        self.unless_closed(visit.fetch(request)).await
    }

    pub(super) async fn fetch_again(
        &mut self,
        url: Url,
        place: usize,
        scripts: Scripts,
        call: &Call,
    ) -> Result<Opened, Error> {
        let browser = self.browser.clone();
        let visit = browser.visit(self.profile(), browser.scripts_for(scripts, None)?, None, call);
        let document = self.ask_for(&visit, Request::for_page(url, self.profile())).await?;
        self.arrive(&visit, document, Some(place)).await
    }

    /// Loads `document` and makes it current: at `place` in the history, or else as a new entry.
    pub(super) async fn arrive(
        &mut self,
        visit: &Visit<'_>,
        document: Document,
        place: Option<usize>,
    ) -> Result<Opened, Error> {
        let has_page = self.history_mut().current().is_some();
        let is_empty = matches!(document.status, 204 | 205) && has_page;
        if !is_empty && document.attachment.is_none() {
            // First, or the new tab would push out another session's while the old one is still counted.
            self.history_mut().current().and_then(|left| left.tab.as_ref()).inspect(|tab| tab.close());
        }
        let opened = self.unless_closed(visit.open_document(document)).await?;
        if is_empty {
            self.notes.push(STAYED);
        } else if opened.download.is_none() {
            self.make_room(&opened, visit.call)?;
            match place {
                Some(place) => self.history_mut().move_to(place, opened.clone()),
                None => self.history_mut().push(opened.clone()),
            }
        }
        Ok(opened)
    }
}

//! Reading a page in Chrome: when the agent asks for that, or when our own engine leaves an empty shell.

use std::sync::Arc;

use gleaner_dom::Page;
use url::Url;

use super::{Content, Document, Loaded, Opened, Visit, first_request, survey};
use crate::chrome::{Seat, Summons};
use crate::{Code, Error, Scripts, Tap};

/// A page that shows less than this has no more to say than that it is loading.
const NOTICE: usize = 40;

impl Visit<'_> {
    /// Chrome asks for the document itself, as the user if it is theirs. What is no HTML is then fetched as usual.
    pub(super) async fn open_in_chrome(&self, url: Url) -> Result<Opened, Error> {
        self.heed_robots(&url, &self.loading).await?;
        let Some(page) = self.render_in_chrome(&url, self.profile.is_anonymous()).await? else {
            let own = Visit::new(self.parts, self.profile.clone(), Scripts::On, self.wait.clone(), false, self.call);
            return own.open_document(own.fetch(first_request(url, &self.profile, false)).await?).await;
        };
        let (redirected, content) = (page.source.url != url, Content::Page(Arc::new(page)));
        Ok(Opened {
            content,
            content_type: Some("text/html".into()),
            redirected,
            tab: None,
            is_repeatable: true,
            download: None,
        })
    }

    /// For a document that we have fetched. Chrome asks for it again, so one that came by POST is ours to run.
    pub(super) async fn load_in_chrome(&self, document: &Document) -> Result<Loaded, Error> {
        let may_ask_again = document.is_repeatable && document.is_html();
        match if may_ask_again { self.render_in_chrome(&document.url, false).await? } else { None } {
            Some(page) => Ok(loaded(page)),
            None => self.load_here(document).await,
        }
    }

    pub(super) async fn load_or_escalate(&self, document: &Document) -> Result<Loaded, Error> {
        let own = self.load_here(document).await?;
        let Loaded::Page { page, onward: None, .. } = &own else { return Ok(own) };
        let has_failed = |page: &Page| page.render.as_ref().is_some_and(|it| it.budget_hit || !it.errors.is_empty());
        let is_empty = page.shown_text() < NOTICE || (has_failed(page) && survey::is_shell(page.dom()));
        if page.render.is_none() || !is_empty || !document.is_repeatable {
            return Ok(own);
        }
        let better = self.render_in_chrome(&document.url, false).await;
        let better =
            better.inspect_err(|error| tracing::warn!(%error, "an empty shell could not be rendered in Chrome"));
        Ok(better.ok().flatten().filter(|better| better.shown_text() > page.shown_text()).map_or(own, loaded))
    }

    /// `None` if the address holds no HTML.
    async fn render_in_chrome(&self, url: &Url, may_be_user: bool) -> Result<Option<Page>, Error> {
        let _turn = self.loading.run(self.parts.chrome.reading_turn()).await?;
        let mut seat = Seat::take(self.parts, Summons::default(), &self.profile, may_be_user, &self.loading).await?;
        let profile = self.profile.in_tab(Tap::new(&Arc::default()));
        profile.tap().into_iter().for_each(|tap| tap.turn_on(&self.parts.budget, &self.call.tenant));
        let context = seat.context(self.parts, None, &self.profile, &self.loading).await?;
        let tab = context.open_tab(&profile, &self.loading).await?;
        match tab.navigate(url, self).await {
            Err(error) if error.code() == Code::UnsupportedType => return Ok(None),
            outcome => outcome?,
        };
        let page = if tab.shows_html() { Some(tab.read(self).await?) } else { None };
        if self.profile.session().is_some() {
            self.loading.run(context.pull_cookies(&self.profile)).await??;
        }
        Ok(page)
    }
}

fn loaded(page: Page) -> Loaded {
    Loaded::Page { page: Box::new(page), onward: None, is_final: true, live: None }
}

//! What the page tools have in common: the way to an [`Inspector`], and what to say of a page that is not whole.

use gleaner_actors::{Call, Content, Error};
use gleaner_distill::inspect::{Inspector, clip};
use gleaner_dom::{Page, RenderReport};
use gleaner_policy::input::strip_userinfo;
use url::Url;

use super::record::Record;
use crate::reply::Reply;
use crate::server::Server;
use crate::settings::Settings;
use crate::tools::caveats;
use crate::tools::target::{Found, Needs, Target};

const DEFAULT_TOKENS: usize = 12_000;
const MOST_TOKENS: usize = 200_000;
const LONGEST_ADDRESS: usize = 2000;

/// How one call looks at a page.
#[derive(Clone, Copy)]
pub struct Survey {
    /// Whether the content boundary applies.
    pub is_safe: bool,
    pub max_tokens: usize,
}

impl Survey {
    /// For a call that names no number of items.
    pub fn new(settings: &Settings) -> Survey {
        Survey::up_to(None, settings)
    }

    /// A caller who asks for `limit` items gets them, unless the operator has set a budget.
    pub fn up_to(limit: Option<usize>, settings: &Settings) -> Survey {
        let default = if limit.is_some() { MOST_TOKENS } else { DEFAULT_TOKENS };
        let set = settings.token_budget(None).map(|tokens| MOST_TOKENS.min(tokens as usize));
        Survey { is_safe: !settings.no_safe_output, max_tokens: set.unwrap_or(default) }
    }

    /// The whole of a tool that is a pure function of a Page.
    pub async fn run(
        self,
        target: Target,
        server: &Server,
        call: &Call,
        job: impl FnOnce(&Inspector, &mut Record) -> Result<(), Error> + Send + 'static,
    ) -> Result<Reply, Error> {
        let found = target.aim(Needs::default(), server)?.open(server, call).await?;
        let answer = move |found: &Found| {
            let inspector = self.inspector(found.page()?);
            let mut record = self.record_of(&inspector);
            job(&inspector, &mut record)?;
            Ok(record.into_reply())
        };
        found.answer(server, call, answer).await
    }

    pub fn inspector(self, page: &Page) -> Inspector<'_> {
        Inspector::new(page, self.is_safe)
    }

    /// An empty record.
    pub fn record(self) -> Record {
        Record::new(self.max_tokens)
    }

    /// A record that says why the page may not be the one that was meant, or not all of it.
    pub fn record_of(self, inspector: &Inspector) -> Record {
        let page = inspector.page();
        let mut record = self.record_of_reply(page.source.status, page.source.is_cut);
        record.notes.extend(inspector.wall().map(|wall| caveats::wall(wall).to_owned()));
        if let Some(target) = &page.pending_navigation {
            record.set("pending_navigation", shown_address(target));
            record.note(caveats::PENDING_NAVIGATION);
        }
        let Some(render) = &page.render else { return record };
        if render.budget_hit || render.net_pending > 0 {
            record.note("The page was still loading. To wait for more, use read's wait_for or wait_text in a session.");
        }
        if render.discarded {
            record.note(caveats::DISCARDED);
        }
        if !render.errors.is_empty() {
            record.note("Some scripts failed, so content may be missing. console has the errors.");
        }
        record
    }

    /// As [`Survey::record_of`], for any kind of document.
    pub fn record_of_content(self, content: &Content) -> Record {
        match content {
            Content::Page(page) => self.record_of(&self.inspector(page)),
            Content::Bytes { status, is_cut, .. } => self.record_of_reply(*status, *is_cut),
        }
    }

    fn record_of_reply(self, status: u16, is_cut: bool) -> Record {
        let mut record = self.record();
        if let Some(note) = caveats::status(status) {
            record.set("status", status);
            record.note(note);
        }
        if is_cut {
            record.note(caveats::CUT);
        }
        record
    }
}

/// An address without its user name and password, at a length fit for a reply.
pub fn shown_address(url: &Url) -> String {
    let mut url = url.clone();
    strip_userinfo(&mut url);
    clip(url.as_str(), LONGEST_ADDRESS)
}

/// What the page's scripts left, or else a note on why there is nothing.
pub fn render_of<'a>(page: &'a Page, record: &mut Record) -> Option<&'a RenderReport> {
    if page.render.is_none() {
        record.note("No script ran: the page has none, or render or --tier turned them off.");
    }
    page.render.as_ref()
}

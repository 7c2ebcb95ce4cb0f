//! The `browse` tool, and the summary with which it and every step of a session answer.

use std::collections::BTreeMap;

use gleaner_actors::{Call, Content, Error};
use schemars::JsonSchema;
use serde::Deserialize;

use super::record::Record;
use super::survey::shown_address;
use super::{Survey, site};
use crate::reply::Reply;
use crate::server::Server;
use crate::tools::auth::Auth;
use crate::tools::target::{Found, Needs, Target};
use crate::tools::{Effect, Preset, Tool};

/// Sums up a page in a few hundred tokens: metadata, outline, regions, and collections for extract.
#[derive(Deserialize, JsonSchema)]
pub struct Browse {
    #[serde(flatten)]
    target: Target,
    headers: Option<BTreeMap<String, String>>,
    auth: Option<Auth>,
}

impl Tool for Browse {
    const NAME: &str = "browse";
    const EFFECT: Effect = Effect::READS_THE_WEB;
    const PRESET: Preset = Preset::Core;

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let aim = self.target.aim(Needs { headers: self.headers, auth: self.auth, ..Needs::default() }, server)?;
        let found = aim.open(server, call).await?;
        let url = &found.page()?.source.url;
        let hints = match server.settings.no_site_hints {
            true => None,
            false => Some(site::hints(url, &aim.visitor(server, call).await?, server, call).await),
        };
        let survey = Survey::new(&server.settings);
        let answer = move |found: &Found| {
            let mut record = survey.summary(found);
            record.merge(hints);
            Ok(record.into_reply())
        };
        found.answer(server, call, answer).await
    }
}

impl Survey {
    /// A page at a glance. Of any other document, what and where it is.
    pub fn summary(self, found: &Found) -> Record {
        let mut record = self.record_of_content(&found.opened.content);
        match &found.opened.content {
            Content::Page(page) => {
                let summary = self.inspector(page).summary();
                if summary.is_cut() {
                    record.note("For all the headings, use read with toc.");
                }
                record.merge(summary);
            }
            Content::Bytes { kind, url, status, body, .. } => {
                record.set("final_url", shown_address(url));
                record.set("status", status);
                record.set("kind", kind.name());
                record.set("bytes", body.len());
                record.note("This is not HTML. For its content, use read.");
            }
        }
        record
    }
}

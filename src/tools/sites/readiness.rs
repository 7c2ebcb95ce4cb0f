//! The `readiness` tool.

use std::time::SystemTime;

use gleaner_actors::{Call, Error, Refresh};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{members, site_address};
use crate::reply::Reply;
use crate::server::Server;
use crate::tools::{Effect, Preset, Tool};

/// Scores from 0 to 105 how ready a site is for agents, and says what would raise that.
#[derive(Deserialize, JsonSchema)]
pub struct Readiness {
    url: String,
    refresh: Option<bool>,
}

impl Tool for Readiness {
    const NAME: &str = "readiness";
    const EFFECT: Effect = Effect::READS_THE_WEB;
    const PRESET: Preset = Preset::Sites;

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let (refresh, asked) =
            (if self.refresh == Some(true) { Refresh::Limited } else { Refresh::No }, SystemTime::now());
        let site = Box::pin(server.browser.site(&site_address(&self.url)?, refresh, call)).await?;
        let signals = site.signals();
        let fields = members(json!({ "score": signals.iter().map(|signal| signal.points).sum::<u32>() }));
        let minutes = asked.duration_since(site.surveyed).ok().map(|age| age.as_secs() / 60);
        let notes = [
            minutes.map(|minutes| {
                format!("This was found {minutes} minutes ago. refresh looks again, at most once in 10 minutes.")
            }),
            site.is_partial().then(|| "Some places did not answer in time, so the score may be too low.".into()),
        ];
        let mut record = members(json!({ "signals": signals }));
        let flaws = Vec::from_iter(site.skipped().iter().filter(|skip| skip.name.starts_with("http")));
        record.extend((!flaws.is_empty()).then(|| ("skipped".into(), json!(flaws))));
        Ok(Reply { fields, notes: notes.into_iter().flatten().collect(), ..Reply::of_record(record) })
    }
}

//! The `links` tool.

use gleaner_actors::{Call, Error};
use gleaner_distill::inspect::Link;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Survey;
use crate::reply::Reply;
use crate::server::Server;
use crate::tools::target::Target;
use crate::tools::{Effect, Preset, Tool};

const DEFAULT_LIMIT: usize = 200;

/// Lists a page's links.
#[derive(Deserialize, JsonSchema)]
pub struct Links {
    #[serde(flatten)]
    target: Target,
    /// Part of the text or URL
    #[serde(default)]
    filter: String,
    #[serde(default)]
    internal_only: bool,
    #[schemars(range(min = 1, max = 1000))]
    limit: Option<usize>,
    #[serde(default)]
    #[schemars(range(min = 0, max = u32::MAX))]
    offset: usize,
}

impl Tool for Links {
    const NAME: &str = "links";
    const EFFECT: Effect = Effect::READS_THE_WEB;
    const PRESET: Preset = Preset::Standard;

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let Links { target, filter, internal_only, limit, offset } = self;
        let filter = filter.trim().to_lowercase();
        let is_wanted = move |link: &Link| {
            let mentions = |text: &str| filter.is_empty() || text.to_lowercase().contains(&filter);
            (link.internal || !internal_only) && (mentions(&link.text) || mentions(&link.href))
        };
        let survey = Survey::up_to(limit, &server.settings);
        let list = survey.run(target, server, call, move |inspector, record| {
            let mut links = inspector.links();
            let all = links.len();
            links.retain(is_wanted);
            if links.is_empty() && all > 0 {
                record.note(format!("None of the page's {all} links passes filter and internal_only."));
            }
            record.list("links", links.len(), offset, links.iter().skip(offset).take(limit.unwrap_or(DEFAULT_LIMIT)));
            Ok(())
        });
        list.await
    }
}

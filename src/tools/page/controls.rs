//! The `controls` tool.

use gleaner_actors::{Call, Error};
use gleaner_distill::inspect::Inspector;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Survey;
use super::record::Record;
use crate::reply::Reply;
use crate::server::Server;
use crate::tools::target::Target;
use crate::tools::{Effect, Preset, Tool};

/// Lists a page's buttons, inputs, tabs and menus, each with a selector for interact.
#[derive(Deserialize, JsonSchema)]
pub struct Controls {
    #[serde(flatten)]
    target: Target,
    #[serde(default)]
    #[schemars(range(min = 0, max = u32::MAX))]
    offset: usize,
}

impl Tool for Controls {
    const NAME: &str = "controls";
    const EFFECT: Effect = Effect::READS_THE_WEB;
    const PRESET: Preset = Preset::Standard;

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let Controls { target, offset } = self;
        let job = move |inspector: &Inspector, record: &mut Record| {
            let nodes = inspector.controls();
            record.list(
                "controls",
                nodes.len(),
                offset,
                nodes.iter().skip(offset).map(|&node| inspector.control(node)),
            );
            Ok(())
        };
        Survey::new(&server.settings).run(target, server, call, job).await
    }
}

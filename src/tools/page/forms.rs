//! The `forms` tool.

use gleaner_actors::{Call, Error};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Survey;
use crate::reply::Reply;
use crate::server::Server;
use crate::tools::target::Target;
use crate::tools::{Effect, Preset, Tool};

/// Lists a page's forms and their fields, for submit_form.
#[derive(Deserialize, JsonSchema)]
pub struct Forms {
    #[serde(flatten)]
    target: Target,
    #[serde(default)]
    #[schemars(range(min = 0, max = u32::MAX))]
    offset: usize,
}

impl Tool for Forms {
    const NAME: &str = "forms";
    const EFFECT: Effect = Effect::READS_THE_WEB;
    const PRESET: Preset = Preset::Standard;

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let Forms { target, offset } = self;
        let list = Survey::new(&server.settings).run(target, server, call, move |inspector, record| {
            let (total, mut is_cut) = (inspector.forms().len(), false);
            record.list(
                "forms",
                total,
                offset,
                inspector.describe_forms(offset).inspect(|form| is_cut |= form.is_cut()),
            );
            if is_cut {
                record.note("Where more_fields or more_options is set, extract can list the rest.");
            } else if total == 0 && !inspector.controls().is_empty() {
                record.note("The page has controls outside any form. The controls tool lists them.");
            }
            Ok(())
        });
        list.await
    }
}

//! The `console` tool.

use gleaner_actors::{Call, Error};
use gleaner_dom::ConsoleLevel;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Survey;
use super::survey::render_of;
use crate::reply::Reply;
use crate::server::Server;
use crate::tools::target::Target;
use crate::tools::{Effect, Need, Preset, Tool};

/// Lists what a page's scripts logged and threw.
#[derive(Deserialize, JsonSchema)]
pub struct Console {
    #[serde(flatten)]
    target: Target,
    /// This and graver
    level: Option<Level>,
    #[serde(default)]
    #[schemars(range(min = 0, max = u32::MAX))]
    offset: usize,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Level {
    Debug,
    Log,
    Info,
    Warn,
    Error,
}

impl Tool for Console {
    const NAME: &str = "console";
    const EFFECT: Effect = Effect::READS_THE_WEB;
    const PRESET: Preset = Preset::Standard;
    const NEEDS: Option<Need> = Some(Need::Scripts);

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let Console { target, level, offset } = self;
        let least = match level {
            None | Some(Level::Debug) => ConsoleLevel::Debug,
            // Browsers show the two as one level.
            Some(Level::Log | Level::Info) => ConsoleLevel::Log,
            Some(Level::Warn) => ConsoleLevel::Warn,
            Some(Level::Error) => ConsoleLevel::Error,
        };
        let list = Survey::new(&server.settings).run(target, server, call, move |inspector, record| {
            let render = render_of(inspector.page(), record);
            let messages = render.iter().flat_map(|it| &it.console).filter(|message| message.level >= least);
            record.list("messages", messages.clone().count(), offset, messages.skip(offset));
            Ok(())
        });
        list.await
    }
}

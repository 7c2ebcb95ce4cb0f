//! Several steps in one call.

use std::time::{Duration, Instant};

use gleaner_actors::{Call, Error};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Driver, PREFIX, Prepared, Step, prepare};
use crate::reply::{Fence, Reply, error_text};
use crate::server::Server;
use crate::tools::{Entry, nearest};

const MOST_STEPS: usize = 100;
/// What is kept of the call for telling how far the batch has come.
const TIME_TO_TELL: Duration = Duration::from_millis(300);

/// Runs several of these tools in one call, and shows the last one's reply.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Batch {
    steps: Vec<Order>,
    /// Default true
    stop_on_error: Option<bool>,
    /// Milliseconds between steps
    #[schemars(range(min = 1, max = 10_000))]
    settle: Option<u32>,
    /// Other steps to show, from 1
    include: Option<Vec<usize>>,
}

#[derive(Deserialize, JsonSchema)]
struct Order {
    #[schemars(length(min = 1))]
    tool: String,
    args: Option<Map<String, Value>>,
}

impl Step for Batch {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let (count, shown) = (self.steps.len(), self.include.unwrap_or_default());
        if count == 0 || count > MOST_STEPS {
            return Err(Error::bad_input(format!("steps has {count} entries"), format!("pass from 1 to {MOST_STEPS}")));
        }
        let time: Call = driver.call.within(driver.call.remaining().saturating_sub(TIME_TO_TELL));
        let (mut lines, mut whole, mut successes) = (Vec::new(), Reply::default(), 0);
        for (number, Order { tool, args }) in (1..).zip(self.steps) {
            let (began, tool) = (Instant::now(), find(&tool, driver.server));
            let name = tool.as_ref().map_or("?", |tool| tool.name.trim_start_matches(PREFIX));
            driver.is_quiet = number < count && !shown.contains(&number);
            let pause = self.settle.filter(|_| number > 1).map(|it| Duration::from_millis(it.into()));
            let outcome = time.run(take(tool, args.unwrap_or_default(), pause, driver)).await.flatten();
            let outcome = if driver.is_quiet && outcome.is_ok() { outcome } else { driver.finish(outcome) };
            lines.push(format!(
                "{number}. {name} {} {}ms",
                if outcome.is_ok() { "ok" } else { "failed" },
                began.elapsed().as_millis()
            ));
            match outcome {
                Ok(mut reply) => {
                    successes += 1;
                    if driver.is_quiet {
                        lines.extend(reply.fields.get("status").map(|status| format!("The site answered {status}.")));
                    } else {
                        whole.image = reply.image.take().or(whole.image);
                        // The advice of the last step is what the agent acts on, so it stands outside the fence.
                        whole.notes = if number == count { std::mem::take(&mut reply.notes) } else { Vec::new() };
                        lines.extend(Some(reply.text(&Fence::none())).filter(|text| !text.is_empty()));
                    }
                }
                Err(error) => {
                    lines.push(error_text(&error, &Fence::none()));
                    if self.stop_on_error != Some(false) || time.check().is_err() {
                        break;
                    }
                }
            }
        }
        driver.is_quiet = false;
        let Reply { content, notes, .. } = driver.text_reply(lines.join("\n"), "Include fewer steps.");
        let mut reply = driver.with_effects(Reply { content, notes: [whole.notes, notes].concat(), ..whole });
        reply.notes.dedup();
        reply.notes.push(format!("{successes}/{count} ok"));
        Ok(reply)
    }
}

async fn take(
    tool: Result<&Entry, Error>,
    arguments: Map<String, Value>,
    pause: Option<Duration>,
    driver: &mut Driver<'_>,
) -> Result<Reply, Error> {
    let (Prepared(step), session) = prepare(tool?, arguments)?;
    if session.is_some_and(|name| name != driver.id) {
        return Err(Error::bad_input("a step cannot name another session", "pass session beside steps"));
    }
    if let Some(pause) = pause.filter(|_| driver.session.dialog().is_none()) {
        driver.wait(pause, None).await?;
    }
    step(driver).await
}

/// Only a tool that is on offer can be reached.
fn find(name: &str, server: &Server) -> Result<&'static Entry, Error> {
    let bare = name.strip_prefix(PREFIX).or_else(|| name.strip_prefix(&server.settings.browser.prefix)).unwrap_or(name);
    let steps =
        || server.tools.iter().copied().filter(|tool| tool.is_step()).map(|tool| (&tool.name[PREFIX.len()..], tool));
    match steps().find(|(own, _)| [bare, name].contains(own)) {
        Some(("batch", _)) => Err(Error::bad_input("a batch cannot hold another", "put its steps in this one")),
        Some((_, tool)) => Ok(tool),
        None => {
            let fix = nearest(bare, steps().map(|(own, _)| own))
                .map_or("name one that is listed".into(), |near| format!("did you mean {near:?}?"));
            Err(Error::bad_input(
                format!("{:?} is not one of these tools, or is switched off", format!("{name:.64}")),
                fix,
            ))
        }
    }
}

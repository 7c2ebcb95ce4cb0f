//! The `read_many` tool.

use std::sync::Arc;

use futures_util::future::join_all;
use gleaner_actors::{Call, Error};
use schemars::JsonSchema;
use serde::Deserialize;

use super::cursor::{Reader, Window};
use super::document::Document;
use super::shaping::{Plan, Shaping};
use super::snapshot::Snapshot;
use crate::reply::{Batch, Reply};
use crate::server::Server;
use crate::tools::target::{Target, loading};
use crate::tools::{Effect, Preset, Tool};

const MOST_URLS: usize = 10;

/// As read, for up to 10 urls sharing max_tokens.
#[derive(Deserialize, JsonSchema)]
#[schemars(transform = leave_undescribed)]
pub struct ReadMany {
    urls: Vec<String>,
    render: Option<bool>,
    #[serde(flatten)]
    shaping: Shaping,
}

/// For a tool whose arguments another tool describes.
pub fn leave_undescribed(schema: &mut schemars::Schema) {
    let properties = schema.get_mut("properties").and_then(|properties| properties.as_object_mut());
    for property in properties.into_iter().flat_map(|all| all.values_mut()).filter_map(|one| one.as_object_mut()) {
        property.shift_remove("description");
    }
}

impl Tool for ReadMany {
    const NAME: &str = "read_many";
    const EFFECT: Effect = Effect::READS_THE_WEB;
    const PRESET: Preset = Preset::Standard;

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        if !(1..=MOST_URLS).contains(&self.urls.len()) {
            let cause = format!("urls has {} addresses", self.urls.len());
            return Err(Error::bad_input(cause, format!("pass from 1 to {MOST_URLS} in one call")));
        }
        let (plan, window) = (self.shaping.plan(&server.settings)?, self.shaping.window(&server.settings));
        // A page that runs out of time must not take the call with it.
        let each = loading(call);
        let taken = join_all(self.urls.iter().map(|url| self.take(url, plan.clone(), server, &each))).await;

        let snapshots = server.cursors(call).snapshots.clone();
        let answer = move || {
            let sizes: Vec<_> = taken.iter().flatten().map(|(_, snapshot)| snapshot.reading.total_tokens()).collect();
            let window = Window { max_tokens: fair_share(sizes, window.max_tokens), ..window };
            let first_page = |(reader, snapshot)| snapshots.turn_page(reader, Arc::new(snapshot), window);
            let pages = self.urls.into_iter().zip(taken).map(|(url, taken)| (url, taken.and_then(first_page)));
            Reply { batch: Some(Batch::new(pages)), ..Reply::default() }
        };
        server.browser.cpu().run(call, answer).await
    }
}

impl ReadMany {
    async fn take(&self, url: &str, plan: Plan, server: &Server, call: &Call) -> Result<(Reader, Snapshot), Error> {
        let target = Target { url: Some(url.to_owned()), render: self.render, ..Target::default() };
        let aim = target.aim(self.shaping.needs(&server.settings), server)?;
        let document = Document::fetch(&aim, &plan, server, call).await?;
        let own_call = call.clone();
        let snapshot = server.browser.cpu().run(call, move || Snapshot::take(&document, &plan, &own_call)).await??;
        Ok((Reader::new(&call.tenant, &aim), snapshot))
    }
}

/// The most that any one text may have. What the short ones leave of their shares goes to the long ones.
fn fair_share(mut sizes: Vec<usize>, mut budget: usize) -> usize {
    sizes.sort_unstable();
    for (index, &size) in sizes.iter().enumerate() {
        let share = budget / (sizes.len() - index);
        if size > share {
            return share.max(1);
        }
        budget -= size;
    }
    usize::MAX
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shares_come_to_the_budget_and_no_more() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..1000 {
            let sizes: Vec<_> = (0..random.usize(1..=MOST_URLS)).map(|_| random.usize(..3000)).collect();
            let budget = random.usize(MOST_URLS..10_000);
            let share = fair_share(sizes.clone(), budget);
            let spent: usize = sizes.iter().map(|&size| size.min(share)).sum();
            assert!(spent <= budget && spent + MOST_URLS > budget.min(sizes.iter().sum()), "{sizes:?} in {budget}");
        }
    }
}

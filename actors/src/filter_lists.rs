//! The operator's filter lists. They are compiled beside the start, and the first page that needs them waits.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use gleaner_addons::{FilterLists, Tally};
use gleaner_dom::charset;

use crate::Error;

/// EasyList takes 2 MiB.
const MOST_BYTES: u64 = 64 << 20;

#[derive(Clone, Default)]
pub struct Lists(Option<Shared<BoxFuture<'static, Option<Compiled>>>>);

type Compiled = (Arc<FilterLists>, Arc<[Tally]>);

impl Lists {
    pub fn load(paths: &[PathBuf]) -> Result<Lists, Error> {
        if paths.is_empty() {
            return Ok(Lists::default());
        }
        let (files, paths) = (paths.iter().map(|path| read(path)).collect::<Result<Vec<_>, _>>()?, paths.to_vec());
        let compiling = tokio::task::spawn_blocking(move || {
            let texts = Vec::from_iter(files.into_iter().map(|file| charset::decode_text(&file, None).0.into_owned()));
            let (lists, tallies) = FilterLists::new(&texts);
            paths.iter().zip(&tallies).for_each(|(path, tally)| log(path, tally));
            (Arc::new(lists), tallies.into())
        });
        Ok(Lists(Some(compiling.map(Result::ok).boxed().shared())))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub async fn get(&self) -> Option<Arc<FilterLists>> {
        Some(self.0.clone()?.await?.0)
    }

    /// What became of each list's lines.
    pub async fn tallies(&self) -> Option<Arc<[Tally]>> {
        Some(self.0.clone()?.await?.1)
    }
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let bytes = path.metadata().and_then(|file| match file.len() {
        ..=MOST_BYTES => std::fs::read(path),
        _ => Err(std::io::Error::other(format!("it is larger than {} MiB", MOST_BYTES >> 20))),
    });
    bytes.map_err(|error| {
        let cause = format!("--filter-list {} cannot be read ({error})", path.display());
        Error::bad_input(cause, "give a file of rules in Adblock's syntax, such as EasyList")
    })
}

/// For a file of rules of any kind.
pub fn log(path: &Path, Tally { rules, skipped, example }: &Tally) {
    match example {
        Some(example) => tracing::warn!(file = %path.display(), rules, skipped, example, "some rules were skipped"),
        None => tracing::info!(file = %path.display(), rules, "rules were loaded"),
    }
}

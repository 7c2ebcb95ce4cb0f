//! What a process and its children take, from `/proc`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::Outcome;

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// With those that have ended and not been waited for.
    pub processes: usize,
    /// Proportional set size, in which a shared page counts once in all.
    pub mebibytes: f64,
    /// Of the threads that are alive.
    pub cpu: Duration,
    pub descriptors: usize,
}

impl Usage {
    pub fn of(root: u32) -> Outcome<Usage> {
        let root = root.to_string();
        let mut usage = Usage { descriptors: fs::read_dir(format!("/proc/{root}/fd"))?.count(), ..Usage::default() };
        for process in entries(Path::new("/proc")) {
            let field = |file, name: &str| {
                let text = fs::read_to_string(process.join(file)).ok()?;
                Some(text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.to_owned())
            };
            if !process.ends_with(&root) && field("status", "PPid:").as_ref() != Some(&root) {
                continue;
            }
            usage.processes += 1;
            usage.mebibytes += field("smaps_rollup", "Pss:").map_or(Ok(0.0), |size| size.parse::<f64>())? / 1024.0;
            usage.cpu += entries(&process.join("task")).filter_map(|thread| time_on_cpu(&thread)).sum::<Duration>();
        }
        Ok(usage)
    }
}

/// A process may end while it is being looked at.
fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn time_on_cpu(thread: &Path) -> Option<Duration> {
    let figures = fs::read_to_string(thread.join("schedstat")).ok()?;
    Some(Duration::from_nanos(figures.split(' ').next()?.parse().ok()?))
}

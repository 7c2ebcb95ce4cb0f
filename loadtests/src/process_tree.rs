//! What a process and its descendants take, from `/proc`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::time::Duration;

use crate::Outcome;

/// A process that is killed when this drops.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// The ids of a process's children.
pub fn children(parent: u32) -> Vec<String> {
    let lists =
        entries(Path::new(&format!("/proc/{parent}/task"))).flat_map(|it| fs::read_to_string(it.join("children")));
    String::from_iter(lists).split_whitespace().map(str::to_owned).collect()
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// With those that have ended and not been waited for.
    pub processes: usize,
    /// Proportional set size, in which a shared page counts once in all.
    pub mebibytes: f64,
    /// The sum of the largest resident size that each has had.
    pub peak_mebibytes: f64,
    /// Of the threads that are alive.
    pub cpu: Duration,
    pub descriptors: usize,
}

impl Usage {
    pub fn of(root: u32) -> Outcome<Usage> {
        let mut usage = Usage { descriptors: fs::read_dir(format!("/proc/{root}/fd"))?.count(), ..Usage::default() };
        let mut waiting = vec![root.to_string()];
        while let Some(id) = waiting.pop() {
            waiting.extend(children(id.parse()?));
            let process = Path::new("/proc").join(id);
            usage.processes += 1;
            usage.mebibytes += mebibytes(&process.join("smaps_rollup"), "Pss:")?;
            usage.peak_mebibytes += mebibytes(&process.join("status"), "VmHWM:")?;
            usage.cpu += entries(&process.join("task")).filter_map(|thread| time_on_cpu(&thread)).sum::<Duration>();
        }
        Ok(usage)
    }
}

fn mebibytes(file: &Path, label: &str) -> Outcome<f64> {
    let sizes = fs::read_to_string(file).unwrap_or_default();
    let size = sizes.lines().find_map(|line| line.strip_prefix(label)?.split_whitespace().next());
    Ok(size.map_or(Ok(0.0), str::parse::<f64>)? / 1024.0)
}

/// A process may end while it is being looked at.
fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn time_on_cpu(thread: &Path) -> Option<Duration> {
    let figures = fs::read_to_string(thread.join("schedstat")).ok()?;
    Some(Duration::from_nanos(figures.split(' ').next()?.parse().ok()?))
}

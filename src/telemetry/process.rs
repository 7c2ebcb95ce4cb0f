//! What the server and its workers take, from `/proc`. The recorder's counters are whole numbers, so it is written here.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use procfs::ProcResult;
use procfs::process::{LimitValue, Process};

pub fn render() -> ProcResult<String> {
    static WORKER_TICKS: AtomicU64 = AtomicU64::new(0);
    let server = Process::myself()?;
    let (own, limits) = (server.stat()?, server.limits()?);
    let children = server.tasks()?.flatten().flat_map(|thread| thread.children().unwrap_or_default());
    // One may end while it is being looked at.
    let measure = |id: u32| Process::new(id as i32).and_then(|it| Ok((it.stat()?, it.statm()?))).ok();
    let workers = Vec::from_iter(children.filter_map(measure));
    let ticks = workers.iter().map(|(stat, _)| stat.utime + stat.stime).sum::<u64>() + (own.cutime + own.cstime) as u64;
    // Such a one is in neither sum, and a counter that falls reads as a restart.
    let ticks = WORKER_TICKS.fetch_max(ticks, Relaxed).max(ticks);
    let private_pages = workers.iter().map(|(_, pages)| pages.resident.saturating_sub(pages.shared)).sum();
    let most_files = if let LimitValue::Value(most) = limits.max_open_files.soft_limit { most } else { u64::MAX };

    let seconds = |ticks: u64| ticks as f64 / procfs::ticks_per_second() as f64;
    let bytes = |pages: u64| (pages * procfs::page_size()) as f64;
    let started = procfs::boot_time_secs()? as f64 + seconds(own.starttime);
    let series = [
        ("process_cpu_seconds_total", "The server's CPU time.", seconds(own.utime + own.stime)),
        ("process_resident_memory_bytes", "The server's resident memory.", bytes(own.rss)),
        ("process_open_fds", "The server's open descriptors.", server.fd_count()? as f64),
        ("process_max_fds", "The most that it may have.", most_files as f64),
        ("process_start_time_seconds", "When the server started.", started),
        ("gleaner_worker_cpu_seconds_total", "The CPU time of all workers, living or not.", seconds(ticks)),
        ("gleaner_worker_memory_bytes", "The workers' resident memory that is not shared.", bytes(private_pages)),
        ("gleaner_worker_processes", "Workers of all kinds.", workers.len() as f64),
    ];
    let write = |(name, help, value): (&str, _, _)| {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        format!("\n# HELP {name} {help}\n# TYPE {name} {kind}\n{name} {value}\n")
    };
    Ok(series.map(write).concat())
}

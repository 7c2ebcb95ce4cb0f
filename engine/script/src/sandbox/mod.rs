//! Confines a worker before any page code reaches it.
//!
//! A sealed process can read and write the three standard descriptors, take memory, read clocks and start threads. It
//! has no other descriptor and can make none, not even by `dup`. Outside Linux nothing here has any effect.

#[cfg(target_os = "linux")]
mod filter;
#[cfg(target_os = "linux")]
mod process;
#[cfg(all(test, target_os = "linux"))]
mod tests;

use std::sync::LazyLock;

use gleaner_wire::Ready;

/// The IANA name of the zone that the C library uses, from the path of its file.
static TIME_ZONE: LazyLock<Option<String>> =
    LazyLock::new(|| Some(std::fs::read_link("/etc/localtime").ok()?.to_str()?.split_once("zoneinfo/")?.1.to_owned()));

/// The name of the local time zone, if the system has one for it.
pub fn time_zone() -> Option<&'static str> {
    TIME_ZONE.as_deref()
}

/// Seals this process for good, and says which walls the kernel put up. Call it while there is only one thread.
#[cfg(target_os = "linux")]
pub fn seal() -> Ready {
    process::load_time_zone();
    LazyLock::force(&TIME_ZONE);
    process::close_inherited_descriptors();
    process::drop_capabilities();
    process::tie_to_parent();
    // Landlock needs a descriptor for a moment, so it comes before the limit on them.
    let landlock = filter::deny_files();
    process::forbid_files_and_cores();
    Ready { landlock, seccomp: filter::allow_only_computing().is_ok() }
}

/// Seals this process for good, and says which walls the kernel put up.
#[cfg(not(target_os = "linux"))]
pub fn seal() -> Ready {
    Ready { landlock: false, seccomp: false }
}

/// Has the kernel refuse memory once the process is far past a page's budget of `bytes`. This is the backstop for what
/// the engine does not count, so it leaves room of its own. It works after [`seal`], and can only ever lower the limit.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn limit_memory(bytes: usize) {
    // The room is for stacks, replies that wait to be read, the snapshot, and vectors in the middle of doubling.
    #[cfg(target_os = "linux")]
    process::limit_data(bytes.saturating_mul(2).saturating_add(256 << 20));
}

//! Has the system run a flood's work only in the time that other work leaves. It cannot be undone without privileges,
//! so it is done to threads and workers that serve nothing else. Outside Linux it does nothing.

#[cfg(target_os = "linux")]
use rustix::process::{Pid, setpriority_pgrp, setpriority_process};

#[cfg(target_os = "linux")]
const LOWEST: i32 = 19;

pub fn demote_this_thread() {
    #[cfg(target_os = "linux")]
    let _ = setpriority_process(None, LOWEST);
}

/// A worker leads a group of its own, which takes in all its threads.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn demote_worker(id: u32) {
    #[cfg(target_os = "linux")]
    let _ = Pid::from_raw(id as i32).map(|group| setpriority_pgrp(Some(group), LOWEST));
}

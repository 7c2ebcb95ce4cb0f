//! What a worker gives up through plain system calls. Each is a further wall, so a refusal is not fatal.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;

/// Standard input, output and error.
pub const DESCRIPTORS: u32 = 3;

/// The C library opens the zone file the first time that it is asked for local time.
pub fn load_time_zone() {
    let mut time = MaybeUninit::uninit();
    // SAFETY: both pointers are valid for the call, and the result is not read.
    unsafe { libc::localtime_r(&0, time.as_mut_ptr()) };
}

/// Whoever started the server may have left it descriptors that outlive an exec.
pub fn close_inherited_descriptors() {
    // SAFETY: a new worker has opened nothing, so no Rust value owns one of these. Where the call is missing, the
    // seccomp filter still keeps the worker from using them.
    unsafe { libc::syscall(libc::SYS_close_range, DESCRIPTORS, u32::MAX, 0) };
}

/// Under root, a capability would let the worker raise its limits again.
pub fn drop_capabilities() {
    const VERSION_3: u32 = 0x2008_0522;
    let (mut header, sets) = ([VERSION_3, 0], [0u32; 6]);
    // SAFETY: these have the layout of the kernel's header (version, this thread) and its two triples of empty sets.
    unsafe { libc::syscall(libc::SYS_capset, header.as_mut_ptr(), sets.as_ptr()) };
}

/// Has the kernel kill the worker when the server ends, even if it has stopped reading its input, and names it.
pub fn tie_to_parent() {
    // SAFETY: the first takes a number, and the second a string that ends in NUL.
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
        libc::prctl(libc::PR_SET_NAME, c"gleaner-worker".as_ptr());
    }
}

pub fn forbid_files_and_cores() {
    set_limit(libc::RLIMIT_CORE as _, 0);
    set_limit(libc::RLIMIT_NOFILE as _, DESCRIPTORS.into());
}

/// Unlike a limit on address space, this one does not count what an allocator merely reserves.
pub fn limit_data(bytes: usize) {
    set_limit(libc::RLIMIT_DATA as _, bytes as libc::rlim_t);
}

fn set_limit(resource: libc::c_int, most: libc::rlim_t) {
    // SAFETY: the pointer is valid for the call.
    unsafe { libc::setrlimit(resource as _, &libc::rlimit { rlim_cur: most, rlim_max: most }) };
}

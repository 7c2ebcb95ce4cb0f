//! How much freed memory the C library keeps.

#![allow(unsafe_code)]

/// By default glibc gives a page's buffers back to the kernel after each read, and the next one faults them in again.
/// That is a tenth of the time for a large page.
pub fn keep_enough_for_a_page() {
    // SAFETY: both take plain numbers, and no other thread exists yet.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 8 << 20);
    }
}

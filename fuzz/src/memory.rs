//! An allocator that stops a thread which takes more than it is allowed.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

thread_local! {
    /// The bytes that this thread may still take, and what to set when it wants more.
    static ROOM: Cell<Option<(usize, &'static AtomicBool)>> = const { Cell::new(None) };
}

/// Runs `work`. If that ever wants to hold more than `most_bytes`, it sets `alarm` and never returns.
pub fn capped<T>(most_bytes: usize, alarm: &'static AtomicBool, work: impl FnOnce() -> T) -> T {
    ROOM.set(Some((most_bytes, alarm)));
    let outcome = work();
    ROOM.set(None);
    outcome
}

/// An allocator must not unwind, and to fail would end the process.
pub fn stop() -> ! {
    loop {
        std::thread::sleep(Duration::from_hours(1));
    }
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call is passed to `System` as it is, and the counting neither allocates nor unwinds.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if let Some((room, alarm)) = ROOM.get() {
            let Some(room) = room.checked_sub(layout.size()) else {
                alarm.store(true, SeqCst);
                stop()
            };
            ROOM.set(Some((room, alarm)));
        }
        // SAFETY: the caller's promises are those that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        ROOM.set(ROOM.get().map(|(room, alarm)| (room.saturating_add(layout.size()), alarm)));
        // SAFETY: `alloc` had this pointer from `System`, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

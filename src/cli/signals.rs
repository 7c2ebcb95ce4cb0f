//! The signals that ask the program to stop.

pub fn stop_signal() -> impl Future<Output = ()> {
    signal(true)
}

/// A service may be run under `nohup`, which a handler for hang-ups would undo.
pub fn service_stop_signal() -> impl Future<Output = ()> {
    signal(false)
}

/// Signals are caught from the call on, not from the first poll.
#[cfg(unix)]
fn signal(heeds_hang_up: bool) -> impl Future<Output = ()> {
    use tokio::signal::unix::{SignalKind, signal};

    let kinds =
        [SignalKind::terminate(), SignalKind::interrupt()].into_iter().chain(heeds_hang_up.then(SignalKind::hangup));
    let mut signals: Vec<_> = kinds.filter_map(|kind| signal(kind).ok()).collect();
    std::future::poll_fn(move |context| match signals.iter_mut().any(|signal| signal.poll_recv(context).is_ready()) {
        true => std::task::Poll::Ready(()),
        false => std::task::Poll::Pending,
    })
}

#[cfg(not(unix))]
async fn signal(_heeds_hang_up: bool) {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}

//! Fetching, as an agent meets it.

mod bodies;
mod caching;
mod failures;
mod fingerprint;
mod guard;
mod proxies;
mod redirects;
mod tls;

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::harness::{Request, Response};

/// A route that gives these responses in turn, and then the last one for ever.
fn in_turn<const N: usize>(responses: [Response; N]) -> impl Fn(&Request) -> Response + Send + Sync {
    let next = AtomicUsize::new(0);
    move |_| responses[next.fetch_add(1, Ordering::SeqCst).min(N - 1)].clone()
}

fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}

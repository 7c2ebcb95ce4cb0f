//! How many of a crawl's leases each host may hold, and which hosts have stopped answering. When a request may go is the
//! HostLimiter's to say: this only keeps a slow host from holding all the leases.

use std::collections::HashMap;
use std::time::{Duration, Instant};

pub const FIRST_SHARE: usize = 8;
const LARGEST_SHARE: usize = 64;

/// A visit that takes longer shrinks its host's share, and no other waits for it.
pub const SLOW: Duration = Duration::from_secs(2);

/// Hosts that hold no lease are forgotten past this many.
const MOST_HOSTS: usize = 1024;

#[derive(Default)]
pub struct Hosts(HashMap<i64, Host>);

struct Host {
    share: usize,
    held: usize,
    /// Failures in a row. Visits that were under way together count as one.
    failures: u32,
    last_failure: Option<Instant>,
}

impl Hosts {
    pub fn began(&mut self, host: i64) {
        if self.0.len() > MOST_HOSTS {
            self.0.retain(|_, host| host.held > 0);
        }
        self.0.entry(host).or_insert(Host { share: FIRST_SHARE, held: 0, failures: 0, last_failure: None }).held += 1;
    }

    /// `asked` is when the request went, if one did.
    pub fn ended(&mut self, host: i64, took: Duration, asked: Option<Instant>, has_failed: bool) {
        let Some(host) = self.0.get_mut(&host) else { return };
        host.held -= 1;
        let Some(asked) = asked else { return };
        host.share = if took > SLOW { host.share - 1 } else { host.share + 1 }.clamp(FIRST_SHARE, LARGEST_SHARE);
        if !has_failed {
            host.failures = 0;
        } else if host.last_failure.is_none_or(|last| asked >= last) {
            (host.failures, host.last_failure) = (host.failures + 1, Some(Instant::now()));
        }
    }

    pub fn failures(&self, host: i64) -> u32 {
        self.0.get(&host).map_or(0, |host| host.failures)
    }

    /// How many more leases each may have.
    pub fn room(&self) -> HashMap<i64, usize> {
        self.0.iter().map(|(&id, host)| (id, host.share.saturating_sub(host.held))).collect()
    }
}

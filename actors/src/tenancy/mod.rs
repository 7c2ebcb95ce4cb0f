//! How tenants divide what they must share, so that one's flood is no other's trouble.
//!
//! What is held for long is refused past a limit, by [`Shares`]. What is held for a moment is waited for, in [`Turns`].

mod gate;
pub(crate) mod priority;
mod shares;
mod turns;

use std::sync::Arc;

pub(crate) use gate::Gate;
pub use shares::{Share, Shares};
pub(crate) use turns::Turns;

/// Whom a call belongs to. Nothing private passes between tenants. The default is the one client on stdio.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tenant(Arc<str>);

impl Tenant {
    const DEFAULT_NAME: &str = "default";

    /// The tenant of this name.
    pub fn new(name: &str) -> Tenant {
        if name == Tenant::DEFAULT_NAME { Tenant::default() } else { Tenant(name.into()) }
    }

    /// The size of each one's own cache, where one tenant alone would have `bytes`. It is at least an eighth of that,
    /// since the budget bounds them all.
    pub fn part_of(bytes: usize, tenants: usize) -> usize {
        bytes / tenants.clamp(1, 8)
    }

    /// Its name. That of the one client on stdio is `default`.
    pub fn name(&self) -> &str {
        if self.0.is_empty() { Tenant::DEFAULT_NAME } else { &self.0 }
    }
}

//! Routes: how to get a page's data without the page, learned from one render of it.
//!
//! `compile` keeps the `traffic` whose replies supplied what was `shown`, and `explain`s each of its `slots` as a part of
//! the page's `address`, as something handed on, or as one of the `constants`. The `route` is then put to use by a `replay`,
//! and travels as a `skill`. The `writes` that sessions make are kept in the same way, and never replayed.

mod address;
mod compile;
mod constants;
mod explain;
mod replay;
mod route;
mod shown;
pub mod skill;
mod slots;
mod traffic;
mod writes;

pub use address::with_arguments;
pub use compile::{Learned, Observation, compile};
pub use replay::{Drift, Replay};
pub use route::{Operation, Route, State};
pub use shown::has_gaps;
pub use traffic::{Belongings, Exchange, is_excluded};
pub use writes::Write;

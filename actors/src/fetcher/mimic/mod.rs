//! `--tls-mimic`: requests that look like Chrome's, at each layer as far as its library allows.

mod client;
mod headers;
mod hello;

pub use client::{ChromeClient, Unresolved};
pub use headers::dress;
pub use hello::{SIGNATURE_SCHEMES, adjust, put_in_order};

//! A site's real interface, from what it [`published`] or from what its pages were seen to ask for ([`learned`]).
//!
//! Either way a request is a [`Template`] with holes, which alone decides how a value is written into its place.
//! Everything here is a pure function.

pub mod effects;
pub mod intent;
pub mod json;
pub mod learned;
mod parameter;
pub mod published;
pub mod readiness;
mod template;
mod tool;
mod words;

pub use parameter::{Misfit, Parameter, Values};
pub use template::{Body, Outgoing, Template};
pub use tool::{Action, Catalog, SiteTool, Skip, Source, strict_name};

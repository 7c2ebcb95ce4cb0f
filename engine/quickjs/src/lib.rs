//! rquickjs, on a QuickJS that was built with `patches/`.
//!
//! A crate's library is linked before those of its dependencies, so whoever takes rquickjs from here gets this build,
//! and the one in rquickjs-sys is left out. Neither the interface nor the bytecode differs.

pub use rquickjs::*;

#[cfg(test)]
mod tests;

//! Descriptions and templates, through the crate's public functions. Routes are tested through the binary.

mod examples;
mod hostile;

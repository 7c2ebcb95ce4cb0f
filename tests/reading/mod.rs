//! What `read` and `read_many` do beyond reading one HTML page whole.

mod archive;
mod files;
mod many;
mod parts;
pub mod pdf;
mod stitch;

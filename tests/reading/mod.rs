//! What `read` and `read_many` do beyond reading one HTML page whole.

mod archive;
mod files;
mod many;
mod parts;
mod pdf;
mod stitch;

//! The tools that take in a whole site: `map`, `crawl` and `crawl_job`.

mod call;
mod job;
mod map;
mod results;
mod scope;

pub use call::Crawl;
pub use job::CrawlJob;
pub use map::{Map, SiteMap};
pub use scope::{address, plan};

//! The rules of the web as pure functions: addresses, origins, cookies, CORS and CSP.

pub mod address;
pub mod caching;
pub mod cookies;
pub mod cors;
pub mod csp;
pub mod digest;
pub mod download;
pub mod hosts;
pub mod identity;
pub mod input;
pub mod integrity;
pub mod mask;
pub mod match_pattern;
pub mod mirror;
pub mod refresh;
pub mod robots;
pub mod route;
pub mod scope;
pub mod site;
pub mod socket;
pub mod trap;

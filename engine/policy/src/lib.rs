//! The rules of the web as pure functions: addresses, origins, cookies, CORS and CSP.

pub mod cors;

pub mod address;
pub mod caching;
pub mod cookies;
pub mod csp;
pub mod digest;
pub mod download;
pub mod hosts;
pub mod input;
pub mod integrity;
pub mod mask;
pub mod refresh;
pub mod robots;
pub mod site;
pub mod socket;

//! The rules of the web as pure functions: addresses, origins, cookies and CORS.

pub mod cors;

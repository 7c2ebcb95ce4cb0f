//! Everything that gleaner reads from the network comes through here.
#![allow(dead_code)]

mod failure;
mod request;
mod response;

pub use request::{Purpose, Request};
pub use reqwest::{Method, StatusCode, header};
pub use response::{Response, ResponseId};

use crate::{Budget, Call, Child, Error, FetchConfig};

/// The handle of the actor that fetches.
#[derive(Clone)]
pub struct Fetcher;

impl Fetcher {
    /// Checks the settings, and gives the handle and the child for [`Root`](crate::Root) to run.
    pub fn new(_config: FetchConfig, _budget: &Budget) -> Result<(Fetcher, Child), Error> {
        Err(Error::internal("fetching is not built yet"))
    }

    /// Fetches a resource. Any status is a response. Dropping the future closes the connection.
    pub async fn fetch(&self, _request: Request, _call: &Call) -> Result<Response, Error> {
        Err(Error::internal("fetching is not built yet"))
    }
}

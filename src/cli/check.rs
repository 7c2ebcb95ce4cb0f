//! `--check`: which browser the flags lead to.

use std::process::ExitCode;

use gleaner_actors::{Call, Summons};

use super::{fail, print};
use crate::reply::{Fence, error_text};
use crate::server::Server;

pub async fn run(server: &Server) -> ExitCode {
    match server.browser.find_chrome(&Summons::default(), &Call::new(server.settings.timeout_tool)).await {
        Ok(description) => print(&description),
        Err(error) => fail(ExitCode::FAILURE, error_text(&error, &Fence::none())),
    }
}

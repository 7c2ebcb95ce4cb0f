//! `gleaner worker`: a node that does nothing but take part in crawls.

use std::process::ExitCode;

use clap::Command;
use gleaner_actors::Error;

use super::service_stop_signal;
use crate::server::Server;
use crate::settings::Settings;
use crate::telemetry::log::announce;

pub const NAME: &str = "worker";

pub fn command() -> Command {
    Command::new(NAME).about("Take part in every crawl job that the NATS at --nats-url has")
}

pub fn check(settings: &Settings) -> Result<(), Error> {
    match settings.nats_url.is_empty() {
        true => Err(Error::bad_input("a worker needs --nats-url", "pass one such as nats://127.0.0.1:4222")),
        false => Ok(()),
    }
}

pub async fn run(server: &Server) -> ExitCode {
    let signal = service_stop_signal();
    server.browser.join_crawls();
    announce(&server.settings, &format!("waiting for crawls at {}", server.settings.nats_url[0]));
    signal.await;
    server.begin_draining();
    ExitCode::SUCCESS
}

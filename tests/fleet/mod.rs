//! `gleaner serve`: its transport, its tenants, its faults and its monitoring.

mod conformance;
mod faults;
mod monitoring;
mod requests;
mod serving;
mod tenants;

use std::ops::Deref;
use std::process::Command;
use std::sync::Arc;

use rmcp::model::ProtocolVersion;
use rmcp::service::ClientLifecycleMode;
use tempfile::TempDir;

use crate::harness::{Gleaner, LOOPBACK, Process, command, eventually};

/// A server with the tenants `red` and `blue`, in a folder of its own.
struct Fleet {
    process: Arc<Process>,
    folder: TempDir,
}

impl Fleet {
    fn start(flags: &[&str]) -> Fleet {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("tokens"), "\u{feff}red:token-of-red\r\n\r\nblue:token-of-blue\r\n").unwrap();
        Fleet::start_in(folder, flags)
    }

    fn start_in(folder: TempDir, flags: &[&str]) -> Fleet {
        let mut command = serve();
        command.current_dir(folder.path()).env("GLEANER_TEST_FAULTS", folder.path());
        command.args(["--auth-tokens", "tokens", "--state-dir", "state", "--structured-output"]).args(flags);
        Fleet { process: Process::start(&mut command).into(), folder }
    }

    /// A client with a protocol session.
    fn agent(&self, tenant: &str) -> Gleaner {
        Gleaner::connect(&self.process, &format!("token-of-{tenant}"), ClientLifecycleMode::Initialize)
    }

    /// One with a protocol session, and one without.
    fn agents(&self, tenant: &str) -> [Gleaner; 2] {
        let newest = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
        [self.agent(tenant), Gleaner::connect(&self.process, &format!("token-of-{tenant}"), newest)]
    }

    #[track_caller]
    fn comes_to(&self, metric: &str, value: u32) {
        eventually(&format!("{metric} to be {value}"), || self.metric(metric, &[]) == f64::from(value));
    }
}

impl Deref for Fleet {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.process
    }
}

fn serve() -> Command {
    let mut command = command();
    command.args(["serve", "--listen", "127.0.0.1:0"]).args(LOOPBACK);
    command
}

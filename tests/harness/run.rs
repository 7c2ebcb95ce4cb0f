//! A program that is run to its end.

use std::io::Write;
use std::process::{Command, Stdio};

/// What a program did.
#[derive(Debug)]
pub struct Run {
    /// Its exit code, unless a signal ended it.
    pub code: Option<i32>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Run {
    /// Runs `command` with an empty input.
    pub fn of(command: &mut Command) -> Run {
        Run::fed(command, "")
    }

    /// Runs `command` with `input`.
    pub fn fed(command: &mut Command, input: impl AsRef<[u8]>) -> Run {
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut process = spawned.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let (mut stdin, input) = (process.stdin.take().unwrap(), input.as_ref().to_vec());
        std::thread::spawn(move || stdin.write_all(&input));
        let output = process.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).expect("UTF-8");
        Run { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Asserts that it succeeded, and gives its output.
    #[track_caller]
    pub fn output(&self) -> &str {
        assert_eq!(self.code, Some(0), "{self:#?}");
        &self.stdout
    }

    /// Asserts that it exited with `code` and had `phrase` to say on standard error.
    #[track_caller]
    pub fn failed(&self, code: i32, phrase: &str) -> &Run {
        assert!(self.code == Some(code) && self.stderr.contains(phrase), "expected {code} and {phrase:?}: {self:#?}");
        self
    }
}

/// Sends a signal, such as `-KILL`, to processes that a test has started.
pub fn signal(name: &str, pids: &[u32]) {
    let kill =
        Command::new("sh").args(["-c", r#"kill "$@""#, "sh", name]).args(pids.iter().map(u32::to_string)).status();
    assert!(kill.unwrap().success());
}

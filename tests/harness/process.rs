//! A program that goes on running: the built binary, or a server that it works with.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::{PATIENCE, eventually};

/// Dropping it ends the process.
pub struct Process {
    pub(super) child: Mutex<Child>,
    /// How long it then gets to end by itself.
    pub(super) grace: Duration,
    stderr: Arc<Mutex<String>>,
}

impl Process {
    /// Starts `command`, and keeps its standard error.
    pub fn start(command: &mut Command) -> Process {
        let spawned = command.stderr(Stdio::piped()).spawn();
        let mut child = spawned.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}; see scripts/test"));
        let stderr = Arc::new(Mutex::new(String::new()));
        let (lines, log) = (BufReader::new(child.stderr.take().unwrap()).lines(), stderr.clone());
        std::thread::spawn(move || lines.map_while(Result::ok).for_each(|line| *log.lock().unwrap() += &(line + "\n")));
        Process { child: child.into(), grace: Duration::ZERO, stderr }
    }

    /// Ends it without warning.
    pub fn kill(&self) {
        super::signal("-KILL", &[self.pid()]);
    }

    /// What it has written to standard error so far.
    pub fn stderr(&self) -> String {
        self.stderr.lock().unwrap().clone()
    }

    /// Waits for it to write `phrase`.
    #[track_caller]
    pub fn says(&self, phrase: &str) {
        eventually(phrase, || self.stderr().contains(phrase));
    }

    /// The host and port that it announces after `phrase`.
    #[track_caller]
    pub fn address_after(&self, phrase: &str) -> String {
        self.says(phrase);
        self.stderr().split_once(phrase).unwrap().1.split(['/', '"', '\n', ' ']).next().unwrap().to_owned()
    }

    /// Where `serve` or `--metrics-listen` is.
    #[track_caller]
    pub fn address(&self) -> String {
        self.address_after(" on http://")
    }

    /// Its process id.
    pub fn pid(&self) -> u32 {
        self.child.lock().unwrap().id()
    }

    /// The process ids of the server's living children.
    pub fn workers(&self) -> Vec<u32> {
        let parent = self.pid().to_string();
        let child = |entry: std::fs::DirEntry| {
            let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
            let mut fields = stat.rsplit_once(") ")?.1.split(' ');
            (fields.next()? != "Z" && fields.next()? == parent).then(|| entry.file_name().to_str()?.parse().ok())?
        };
        std::fs::read_dir("/proc").expect("Linux's /proc").flatten().filter_map(child).collect()
    }

    /// All that `/metrics` shows. The server needs `serve` or `--metrics-listen 127.0.0.1:0`.
    pub fn metrics(&self) -> String {
        let (status, body) = get(&self.address(), "/metrics");
        assert_eq!(status, 200, "{body}");
        body
    }

    /// The sum of the series of the metric `name` that have all of `labels`, each written as `key="value"`.
    pub fn metric(&self, name: &str, labels: &[&str]) -> f64 {
        let is_wanted = |line: &&str| {
            line.split(['{', ' ']).next() == Some(name) && labels.iter().all(|label| line.contains(label))
        };
        let value = |line: &str| line.rsplit_once(' ').unwrap().1.parse::<f64>().unwrap();
        self.metrics().lines().filter(is_wanted).map(value).sum()
    }

    /// Waits for it to exit.
    pub fn wait(&self) -> ExitStatus {
        let mut child = self.child.lock().unwrap();
        eventually("the process to exit", || child.try_wait().unwrap().is_some());
        child.wait().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let child = self.child.get_mut().unwrap_or_else(|poisoned| poisoned.into_inner());
        let deadline = Instant::now() + self.grace;
        while matches!(child.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(2));
        }
        let _ = child.kill();
        let _ = child.wait();
        if std::thread::panicking() {
            eprintln!("The standard error of a process:\n{}", self.stderr());
        }
    }
}

/// The status and the body at `path`.
pub fn get(address: &str, path: &str) -> (u16, String) {
    let (status, response) = exchange(address, format!("GET {path} HTTP/1.0\r\nHost: {address}\r\n\r\n"));
    (status, response.split_once("\r\n\r\n").unwrap().1.to_owned())
}

/// Sends `request` as it is, and gives the status and all that comes until the connection ends.
pub fn exchange(address: &str, request: impl AsRef<[u8]>) -> (u16, String) {
    let (mut connection, mut response) = (TcpStream::connect(address).unwrap(), String::new());
    connection.set_read_timeout(Some(PATIENCE)).unwrap();
    connection.write_all(request.as_ref()).unwrap();
    connection.read_to_string(&mut response).unwrap();
    (response.split(' ').nth(1).map_or(0, |status| status.parse().unwrap()), response)
}

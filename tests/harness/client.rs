//! The built binary behind rmcp's client.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientRequest, ProgressNotificationParam, ServerResult, Tool,
};
use rmcp::service::{
    ClientLifecycleMode, ClientServiceExt, NotificationContext, PeerRequestOptions, RequestHandle, RunningService,
};
use rmcp::{ClientHandler, RoleClient};
use serde_json::Value;
use tokio::process::{ChildStdin, ChildStdout};
use tokio::runtime::Runtime;

use super::{PATIENCE, Reply, eventually};

/// The flags that let a server reach loopback and nothing else.
pub const LOOPBACK: [&str; 4] = ["--allow-private", "--js-allow-private", "--only-hosts", "127.0.0.1,localhost"];

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().expect("a runtime"));

/// The built binary with no arguments, out of reach of the developer's own settings and proxies.
pub fn command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gleaner"));
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        if upper.starts_with("GLEANER_") || upper == "UNBLINK_SEARCH_API_KEY" || upper.ends_with("_PROXY") {
            command.env_remove(name);
        }
    }
    command
}

/// A running server. Threads may share it, and dropping it ends the process.
pub struct Gleaner {
    client: RunningService<RoleClient, Listener>,
    process: Child,
    stderr: Arc<Mutex<String>>,
}

/// Keeps the figures of progress notifications.
#[derive(Default)]
struct Listener(Mutex<Vec<f64>>);

impl ClientHandler for Listener {
    async fn on_progress(&self, notification: ProgressNotificationParam, _: NotificationContext<RoleClient>) {
        self.0.lock().unwrap().push(notification.progress);
    }
}

impl Gleaner {
    /// Starts a server with [`LOOPBACK`] and `flags`.
    pub fn start(flags: &[&str]) -> Gleaner {
        Gleaner::spawn(command().args(LOOPBACK).args(flags))
    }

    /// Starts a [`command`] as it is.
    pub fn spawn(command: &mut Command) -> Gleaner {
        Gleaner::spawn_with(command, ClientLifecycleMode::Initialize)
    }

    /// Starts a [`command`] and opens the conversation in the given style.
    pub fn spawn_with(command: &mut Command, lifecycle: ClientLifecycleMode) -> Gleaner {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let stderr = Arc::new(Mutex::new(String::new()));
        let (lines, log) = (BufReader::new(process.stderr.take().unwrap()).lines(), stderr.clone());
        std::thread::spawn(move || lines.map_while(Result::ok).for_each(|line| *log.lock().unwrap() += &(line + "\n")));
        let client = patiently(async {
            let output = ChildStdout::from_std(process.stdout.take().unwrap()).unwrap();
            let input = ChildStdin::from_std(process.stdin.take().unwrap()).unwrap();
            Listener::default().serve_with_lifecycle((output, input), lifecycle).await
        });
        let client = client.unwrap_or_else(|error| panic!("{error}\n{}", stderr.lock().unwrap()));
        Gleaner { client, process, stderr }
    }

    /// Calls `read`.
    pub fn read(&self, arguments: Value) -> Reply {
        self.call("read", arguments)
    }

    /// Calls `read` for the whole of a page: in mode `full`, with nothing else set.
    pub fn read_full(&self, url: &str) -> Reply {
        self.read(serde_json::json!({ "url": url, "mode": "full" }))
    }

    /// Calls a tool and waits for its reply.
    pub fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.begin(tool, arguments).wait()
    }

    /// Calls a tool without waiting.
    pub fn begin(&self, tool: &str, arguments: Value) -> Pending {
        let Value::Object(arguments) = arguments else { panic!("arguments are an object") };
        let request = CallToolRequest::new(CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments));
        let request = ClientRequest::CallToolRequest(request);
        Pending(patiently(self.client.send_cancellable_request(request, PeerRequestOptions::no_options())).unwrap())
    }

    /// The listed tools.
    pub fn tools(&self) -> Vec<Tool> {
        patiently(self.client.list_all_tools()).unwrap()
    }

    /// The progress that all calls have reported so far.
    pub fn progress(&self) -> Vec<f64> {
        self.client.service().0.lock().unwrap().clone()
    }

    /// Ends the server without warning.
    pub fn kill(&self) {
        super::signal("-KILL", &[self.pid()]);
    }

    /// What the server has written to standard error so far.
    pub fn stderr(&self) -> String {
        self.stderr.lock().unwrap().clone()
    }

    /// The server's process id.
    pub fn pid(&self) -> u32 {
        self.process.id()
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

    /// All that `/metrics` shows. The server needs `--metrics-listen 127.0.0.1:0`.
    pub fn metrics(&self) -> String {
        const ANNOUNCEMENT: &str = "metrics on http://";
        eventually("the address of the metrics", || self.stderr().contains(ANNOUNCEMENT));
        let stderr = self.stderr();
        let address = stderr.split_once(ANNOUNCEMENT).unwrap().1.split_once('/').unwrap().0;
        let mut connection = TcpStream::connect(address).unwrap();
        write!(connection, "GET /metrics HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n").unwrap();
        let mut response = String::new();
        connection.read_to_string(&mut response).unwrap();
        assert!(response.starts_with("HTTP/1.1 200"), "{response}");
        response.split_once("\r\n\r\n").unwrap().1.to_owned()
    }

    /// The sum of the series of the metric `name` that have all of `labels`, each written as `key="value"`.
    pub fn metric(&self, name: &str, labels: &[&str]) -> f64 {
        let is_wanted = |line: &&str| {
            line.split(['{', ' ']).next() == Some(name) && labels.iter().all(|label| line.contains(label))
        };
        let value = |line: &str| line.rsplit_once(' ').unwrap().1.parse::<f64>().unwrap();
        self.metrics().lines().filter(is_wanted).map(value).sum()
    }

    /// Closes the server's input, as a client does when it is done.
    pub fn hang_up(&self) {
        self.client.cancellation_token().cancel();
    }

    /// Waits for the server to exit.
    pub fn wait(&mut self) -> ExitStatus {
        eventually("the server to exit", || self.process.try_wait().unwrap().is_some());
        self.process.wait().unwrap()
    }
}

impl Drop for Gleaner {
    fn drop(&mut self) {
        self.hang_up();
        let deadline = Instant::now() + Duration::from_secs(1);
        while matches!(self.process.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(2));
        }
        let _ = self.process.kill();
        let _ = self.process.wait();
        if std::thread::panicking() {
            eprintln!("The server's standard error:\n{}", self.stderr());
        }
    }
}

/// A call that has been sent.
pub struct Pending(RequestHandle<RoleClient>);

impl Pending {
    /// Waits for the reply.
    pub fn wait(self) -> Reply {
        match patiently(self.0.await_response()) {
            Ok(ServerResult::CallToolResult(result)) => result.into(),
            other => panic!("expected a tool's result, got {other:?}"),
        }
    }

    /// Tells the server that the reply is no longer wanted.
    pub fn cancel(self) {
        patiently(self.0.cancel(None)).unwrap();
    }
}

fn patiently<T>(future: impl Future<Output = T>) -> T {
    RUNTIME.block_on(async { tokio::time::timeout(PATIENCE, future).await }).expect("an answer from the server")
}

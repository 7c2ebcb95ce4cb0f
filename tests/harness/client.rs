//! The built binary behind rmcp's client.

use std::ops::Deref;
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientConfig, ClientRequest, ElicitRequestParams, ElicitResult,
    ElicitationAction, ProgressNotificationParam, ServerResult, Tool,
};
use rmcp::service::{
    ClientLifecycleMode, ClientServiceExt, NotificationContext, PeerRequestOptions, RequestContext, RequestHandle,
    RunningService,
};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{ClientHandler, ErrorData, RoleClient};
use serde_json::Value;
use tokio::process::{ChildStdin, ChildStdout};
use tokio::runtime::Runtime;

use super::{PATIENCE, Process, Reply};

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

/// A client of a running server. Threads may share it, and the server ends with its last one.
pub struct Gleaner {
    client: RunningService<RoleClient, Listener>,
    process: Arc<Process>,
}

/// Keeps the figures of progress notifications, and plays the host's user.
#[derive(Default)]
struct Listener {
    progress: Mutex<Vec<f64>>,
    /// Without one, nobody is there to ask.
    answer: Mutex<Option<bool>>,
    question: Mutex<String>,
}

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        let mut config = ClientConfig::default();
        config.capabilities.elicitation = Some(Default::default());
        config
    }

    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        let agrees =
            self.answer.lock().unwrap().take().ok_or_else(|| ErrorData::internal_error("nobody is there", None))?;
        *self.question.lock().unwrap() = serde_json::json!(request)["message"].as_str().unwrap().to_owned();
        Ok(ElicitResult::new(if agrees { ElicitationAction::Accept } else { ElicitationAction::Decline }))
    }

    async fn on_progress(&self, notification: ProgressNotificationParam, _: NotificationContext<RoleClient>) {
        self.progress.lock().unwrap().push(notification.progress);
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
        let mut process = Process::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        process.grace = Duration::from_secs(1);
        let child = process.child.get_mut().unwrap();
        let client = patiently(async {
            let output = ChildStdout::from_std(child.stdout.take().unwrap()).unwrap();
            let input = ChildStdin::from_std(child.stdin.take().unwrap()).unwrap();
            Listener::default().serve_with_lifecycle((output, input), lifecycle).await
        });
        Gleaner { client: client.unwrap(), process: process.into() }
    }

    /// One more client of a `serve`.
    pub fn connect(process: &Arc<Process>, token: &str, lifecycle: ClientLifecycleMode) -> Gleaner {
        #[expect(deprecated, reason = "the client needs a provider, and uses no TLS")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let config = StreamableHttpClientTransportConfig::with_uri(format!("http://{}/mcp", process.address()));
        let client = patiently(async {
            let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
            let transport = StreamableHttpClientTransport::with_client(http, config.auth_header(token));
            Listener::default().serve_with_lifecycle(transport, lifecycle).await
        });
        Gleaner { client: client.unwrap(), process: process.clone() }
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

    /// Calls a tool that asks the host's user, who `agrees` or not. Gives the question too.
    pub fn call_and_answer(&self, tool: &str, arguments: Value, agrees: bool) -> (Reply, String) {
        *self.client.service().answer.lock().unwrap() = Some(agrees);
        let request =
            CallToolRequestParams::new(tool.to_owned()).with_arguments(serde_json::from_value(arguments).unwrap());
        let reply = patiently(self.client.call_tool(request)).unwrap().into();
        (reply, std::mem::take(&mut self.client.service().question.lock().unwrap()))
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
        self.client.service().progress.lock().unwrap().clone()
    }

    /// Closes the server's input, as a client does when it is done.
    pub fn hang_up(&self) {
        self.client.cancellation_token().cancel();
    }
}

impl Deref for Gleaner {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.process
    }
}

impl Drop for Gleaner {
    fn drop(&mut self) {
        self.hang_up();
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

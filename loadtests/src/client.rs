//! MCP over stdio, one call at a time and with nothing in between, so that the times are the server's.

use std::env;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::process_tree::{Running, Usage};
use crate::{Outcome, web};

/// A server, which is killed when this drops.
pub struct Client {
    server: Running,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    last_id: u64,
}

/// The project's folder.
pub fn project() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// The binary with its defaults, but for being allowed to reach loopback and nothing else.
pub fn gleaner() -> Outcome<Command> {
    let program = env::var_os("GLEANER_BIN").map_or_else(|| project().join("target/release/gleaner"), PathBuf::from);
    let fix = "run cargo build --release, or set GLEANER_BIN";
    let mut command =
        Command::new(program.canonicalize().map_err(|error| format!("{}: {error}; {fix}", program.display()))?);
    let hosts = Vec::from_iter((1..=web::MOST_HOSTS).map(|host| format!("127.0.0.{host}"))).join(",");
    command.args(["--allow-private", "--js-allow-private", "--only-hosts", &hosts]).env_clear();
    Ok(command)
}

/// The parameters of `initialize`.
pub fn hello() -> Value {
    let own = json!({"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")});
    json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": own})
}

/// The text of a tool's result, unless that is an error.
pub fn text_of(mut result: Value) -> Outcome<String> {
    match result.pointer_mut("/content/0/text").map(Value::take) {
        Some(Value::String(text)) if result["isError"] != true => Ok(text),
        text => Err(format!("a call failed: {}", text.unwrap_or(result)).into()),
    }
}

impl Client {
    pub fn start() -> Outcome<Client> {
        Client::start_from(&mut gleaner()?)
    }

    pub fn start_from(command: &mut Command) -> Outcome<Client> {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = server.stdin.take().zip(server.stdout.take()).expect("both are piped");
        let mut client = Client { server: Running(server), input, output: BufReader::new(output), last_id: 0 };
        client.ask("initialize", hello())?;
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(client)
    }

    /// The text of a tool's reply, which must hold `expected`.
    pub fn call(&mut self, tool: &str, arguments: Value, expected: &str) -> Outcome<String> {
        match text_of(self.ask("tools/call", json!({"name": tool, "arguments": arguments}))?)? {
            text if text.contains(expected) => Ok(text),
            text => Err(format!("expected {expected:?} from {tool}, and got {text:.1000}").into()),
        }
    }

    /// What a model is shown of the tools.
    pub fn listing(&mut self) -> Outcome<String> {
        let shown = |tool: &Value| json!([tool["name"], tool["description"], tool["inputSchema"]]).to_string();
        Ok(self.ask("tools/list", json!({}))?["tools"].as_array().into_iter().flatten().map(shown).collect())
    }

    /// The one object in a tool's reply.
    pub fn record(&mut self, tool: &str, arguments: Value) -> Outcome<Value> {
        let text = self.call(tool, arguments, "{")?;
        Ok(serde_json::from_str(text.lines().find(|line| line.starts_with('{')).unwrap_or_default())?)
    }

    /// What the server and its workers take now.
    pub fn usage(&self) -> Outcome<Usage> {
        Usage::of(self.server.0.id())
    }

    /// Hangs up, and waits for the server to end by itself.
    pub fn finish(mut self) -> Outcome<()> {
        drop(self.input);
        Ok(self.server.0.wait().map(drop)?)
    }

    fn ask(&mut self, method: &str, params: Value) -> Outcome<Value> {
        self.last_id += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}))?;
        for line in (&mut self.output).lines() {
            let mut message: Value = serde_json::from_str(&line?)?;
            if message["id"] == self.last_id {
                return message.get_mut("result").map(Value::take).ok_or_else(|| message.to_string().into());
            }
        }
        Err("the server has exited".into())
    }

    fn send(&mut self, message: Value) -> Outcome<()> {
        Ok(self.input.write_all(format!("{message}\n").as_bytes())?)
    }
}

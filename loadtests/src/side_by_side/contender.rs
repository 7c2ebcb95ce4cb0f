//! How each server is installed, started and asked for a page.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::site::{Page, READY};
use crate::client::{gleaner, project};
use crate::{Outcome, run};

const PYTHON_PACKAGES: [&str; 3] = ["lightpanda==1.0.2", "mcp-server-fetch==2026.10.24", "readabilipy==0.3.0"];
const PLAYWRIGHT: &str = "@playwright/mcp@0.0.86";
/// The fetch server would install these during its first read.
const READABILITY: [&str; 3] = ["@mozilla/readability@0.6.0", "jsdom@26.1.0", "minimist@1.2.8"];

/// A way to call a server's tools, which gives the text of each reply.
pub type Caller<'a> = &'a mut dyn FnMut(&str, Value) -> Outcome<String>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contender {
    Gleaner,
    Lightpanda,
    Playwright,
    Fetch,
}

/// What is asked of a page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ask {
    MainContent,
    Everything,
    EverythingWhenReady,
}

impl Contender {
    pub const ALL: [Contender; 4] =
        [Contender::Gleaner, Contender::Lightpanda, Contender::Playwright, Contender::Fetch];

    pub fn name(self) -> &'static str {
        ["gleaner", "Lightpanda", "Playwright MCP", "fetch"][self as usize]
    }

    /// The server on standard input and output, able to reach loopback only.
    pub fn command(self) -> Outcome<Command> {
        let mut command = match self {
            Contender::Gleaner => return gleaner(),
            Contender::Lightpanda => Command::new(python_package("lightpanda")?.join("lightpanda")),
            Contender::Playwright => playwright(),
            Contender::Fetch => Command::new(folder().join("bin/python")),
        };
        match self {
            Contender::Lightpanda => {
                let blocked = ["0.0.0.0/0", "::/0", "-127.0.0.0/24"].map(|range| ["--block-cidrs", range]);
                command.arg("mcp").args(blocked.as_flattened()).env("LIGHTPANDA_DISABLE_TELEMETRY", "true")
            }
            Contender::Playwright => command.arg("--snapshot-mode=none"),
            _ => command.args(["-m", "mcp_server_fetch", "--allow-private-ips", "--ignore-robots-txt"]),
        };
        Ok(confined(command))
    }

    /// The server over HTTP, if it can be.
    pub fn command_on(self, port: u16) -> Outcome<Option<Command>> {
        let mut command = self.command()?;
        match self {
            Contender::Gleaner => command.args(["serve", "--listen", &format!("127.0.0.1:{port}")]),
            Contender::Fetch => return Ok(None),
            _ => command.args(["--host", "127.0.0.1", "--port", &port.to_string()]),
        };
        Ok(Some(command))
    }

    /// With all the calls that it needs for that.
    pub fn read(self, call: Caller, Page { url, .. }: &Page, ask: Ask) -> Outcome<String> {
        let (is_whole, waits) = (ask != Ask::MainContent, ask == Ask::EverythingWhenReady);
        match self {
            Contender::Gleaner => {
                let (mode, wait) = (if is_whole { "full" } else { "article" }, waits.then_some(READY));
                call("read", json!({"url": url, "mode": mode, "max_tokens": 200_000, "wait_text": wait}))
            }
            Contender::Lightpanda => {
                let strip = json!({"invisible": true, "clutter": !is_whole});
                let text = call("markdown", json!({"url": url, "strip": strip}))?;
                if !waits || text.contains(READY) {
                    return Ok(text);
                }
                call("waitForSelector", json!({"selector": "body.ready"}))?;
                call("markdown", json!({"strip": strip}))
            }
            Contender::Playwright => {
                call("browser_navigate", json!({"url": url}))?;
                if waits {
                    call("browser_wait_for", json!({"text": READY}))?;
                }
                call("browser_snapshot", json!({}))
            }
            Contender::Fetch => call("fetch", json!({"url": url, "max_length": 999_999})),
        }
    }
}

/// Playwright MCP with its defaults, on a headless Chromium that reaches loopback only.
pub fn playwright() -> Command {
    let mut command = Command::new("node");
    command.args(["node_modules/@playwright/mcp/cli.js", "--config=playwright.json", "--isolated"]);
    command.env("PLAYWRIGHT_MCP_PING_TIMEOUT_MS", "0");
    confined(command)
}

fn confined(mut command: Command) -> Command {
    command.current_dir(folder()).env("HOME", folder()).env("NO_PROXY", "*").stderr(Stdio::null());
    command
}

fn folder() -> PathBuf {
    project().join("target/peers")
}

fn python_package(name: &str) -> Outcome<PathBuf> {
    Ok(fs::read_dir(folder().join("lib"))?.next().ok_or("no Python")??.path().join("site-packages").join(name))
}

/// Puts the peers in `target/peers`, unless they are there.
pub fn install_peers() -> Outcome<()> {
    let settings = folder().join("playwright.json");
    if settings.exists() {
        return Ok(());
    }
    let npm = |prefix: &Path, packages: &[&str]| {
        run(Command::new("npm")
            .args(["install", "--silent", "--ignore-scripts", "--prefix"])
            .arg(prefix)
            .args(packages))
    };
    run(Command::new("python3").args(["-m", "venv"]).arg(folder()))?;
    run(Command::new(folder().join("bin/pip")).args(["install", "--quiet"]).args(PYTHON_PACKAGES))?;
    fs::set_permissions(python_package("lightpanda")?.join("lightpanda"), PermissionsExt::from_mode(0o755))?;
    npm(&python_package("readabilipy")?.join("javascript"), &READABILITY)?;
    npm(&folder(), &[PLAYWRIGHT])?;
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let chromium = std::env::split_paths(&folders).map(|folder| folder.join("chromium")).find(|path| path.exists());
    let options = json!({
        "executablePath": chromium.ok_or("Playwright MCP needs chromium on PATH")?,
        "headless": true,
        // Its sandbox refuses to run as root.
        "chromiumSandbox": fs::metadata("/proc/self")?.uid() != 0,
        "args": ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*"],
    });
    Ok(fs::write(settings, json!({"browser": {"browserName": "chromium", "launchOptions": options}}).to_string())?)
}

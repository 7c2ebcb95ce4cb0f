//! Starts a browser of our own.
//!
//! It is spoken to through a pipe, so no other program can reach it, and it exits when the pipe closes, however we end.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::ready;
use futures_util::{SinkExt, StreamExt};
use parking_lot::Mutex;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead, FramedWrite};

use super::connection::{Connection, LONGEST_MESSAGE};
use super::gate::Gate;
use crate::{Code, Config, Error, FetchConfig, Fetcher};

const PROGRAMS: [&str; 10] = [
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "brave-browser",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "/Applications/Brave Browser.app/Contents/MacOS/Brave Browser",
];

const FLAGS: &str = "--remote-debugging-pipe --no-startup-window --no-first-run --no-default-browser-check \
    --disable-background-networking --disable-component-update --disable-sync --disable-breakpad --disable-crash-reporter \
    --disable-default-apps --disable-component-extensions-with-background-pages --disable-dev-shm-usage \
    --disable-background-timer-throttling --disable-backgrounding-occluded-windows --disable-renderer-backgrounding \
    --disable-back-forward-cache --disable-smooth-scrolling --disable-hang-monitor --disable-search-engine-choice-screen \
    --disable-features=HttpsUpgrades,MediaRouter,OptimizationHints,PaintHolding,Translate \
    --disable-quic --webrtc-ip-handling-policy=disable_non_proxied_udp --proxy-bypass-list=<-loopback>";

/// Chrome wants the pipe as descriptors 3 and 4, which a shell can arrange and safe Rust cannot.
const WITH_PIPE: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >&2"#;

const START_TIME: Duration = Duration::from_secs(30);

/// A browser that we started. It is killed when this drops.
pub struct Launched {
    pub gate: Gate,
    pub is_headless: bool,
    /// Whether its profile is the operator's, and lasts.
    pub keeps_profile: bool,
    process: Mutex<Option<Child>>,
    #[cfg_attr(not(unix), expect(dead_code))]
    group: Mutex<Option<u32>>,
    scratch: TempDir,
}

pub async fn launch(config: &Config, fetcher: &Fetcher) -> Result<Arc<Connection>, Error> {
    let failed = |cause: String, fix: &'static str| Error::new(Code::NotConfigured, cause, fix);
    let unable = |error: std::io::Error| {
        failed(format!("Chrome could not be started: {}", error.kind()), "check --executable-path")
    };
    if !cfg!(unix) {
        return Err(failed(
            "--launch needs Linux or macOS".into(),
            "start Chrome with --remote-debugging-port=9222, and leave it out",
        ));
    }
    let (own, scratch) =
        (&config.chrome, tempfile::Builder::new().prefix("gleaner-chrome-").tempdir().map_err(unable)?);
    let program = find_chrome_program(own.executable.as_deref()).ok_or_else(|| {
        failed(
            "no Chrome, Chromium, Edge or Brave was found to start".into(),
            "install one, or name it with --executable-path",
        )
    })?;
    let gate = Gate::open(fetcher).await.map_err(unable)?;

    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", WITH_PIPE])
        .arg(program)
        .args(flags(config, scratch.path(), gate.port))
        .env("TMPDIR", scratch.path());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    #[cfg(unix)]
    command.process_group(0);
    let mut process = command.spawn().map_err(unable)?;
    let (Some(input), Some(output), Some(log)) = (process.stdin.take(), process.stdout.take(), process.stderr.take())
    else {
        return Err(Error::internal("Chrome's pipes are missing"));
    };
    let last_words = tokio::spawn(async move {
        let (mut lines, mut last) = (BufReader::new(log).split(b'\n'), Vec::new());
        while let Ok(Some(line)) = lines.next_segment().await {
            last = line;
        }
        String::from_utf8_lossy(&last).into_owned()
    });

    let codec = || AnyDelimiterCodec::new_with_max_length(vec![0], vec![0], LONGEST_MESSAGE);
    let sink = FramedWrite::new(input, codec()).with(|text: String| ready(Ok::<_, AnyDelimiterCodecError>(text)));
    let stream = FramedRead::new(output, codec()).scan((), |(), message| ready(message.ok().map(Vec::from)));
    let (is_headless, keeps_profile) = (own.headless, own.user_data_dir.is_some());
    let launched = Launched {
        gate,
        is_headless,
        keeps_profile,
        group: process.id().into(),
        process: Some(process).into(),
        scratch,
    };
    let connection = Connection::over(sink, stream, "started by gleaner".into(), Some(launched));
    if let Ok(Ok(())) = tokio::time::timeout(START_TIME, connection.greet()).await {
        return Ok(connection);
    }
    drop(connection);
    let last_words = tokio::time::timeout(Duration::from_secs(1), last_words).await.ok().and_then(Result::ok);
    let fix = match (own.headless, keeps_profile) {
        (false, _) => "pass --headless if there is no display, and close any browser that has the same --user-data-dir",
        (true, true) => "close any browser that has the same --user-data-dir",
        (true, false) => "check that --executable-path is Chrome, Chromium, Edge or Brave",
    };
    let error = failed("the browser did not start".into(), fix);
    Err(last_words.filter(|line| !line.is_empty()).into_iter().fold(error, Error::with_detail))
}

fn flags(Config { chrome, fetch, .. }: &Config, scratch: &Path, gate: u16) -> Vec<String> {
    let profile = chrome.user_data_dir.clone().unwrap_or_else(|| scratch.join("profile"));
    let languages: Vec<_> = fetch.accept_language.split(',').filter_map(|item| item.split(';').next()).collect();
    let mut flags = Vec::from_iter(FLAGS.split(' ').map(str::to_owned));
    flags.extend([
        format!("--user-data-dir={}", profile.display()),
        format!("--proxy-server=socks5://127.0.0.1:{gate}"),
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1".to_owned(),
        format!("--accept-lang={}", languages.join(",")),
    ]);
    flags.extend(
        (fetch.user_agent != FetchConfig::default().user_agent).then(|| format!("--user-agent={}", fetch.user_agent)),
    );
    let switches = [
        ("--headless", chrome.headless),
        // Nothing of a temporary profile is worth a prompt for the user's keys.
        ("--password-store=basic", chrome.user_data_dir.is_none()),
        ("--use-mock-keychain", chrome.user_data_dir.is_none()),
        // Its sandbox refuses to run as root.
        #[cfg(unix)]
        ("--no-sandbox", rustix::process::geteuid().is_root()),
    ];
    flags.extend(switches.into_iter().filter(|&(_, is_on)| is_on).map(|(flag, _)| flag.to_owned()));
    flags
}

/// The program that `--launch` would start: the one that is `named`, or else the first of the usual ones.
pub fn find_chrome_program(named: Option<&Path>) -> Option<PathBuf> {
    named.map_or_else(|| PROGRAMS.iter().find_map(|name| on_path(name.as_ref())), on_path)
}

/// The file that a shell would run for `program`.
fn on_path(program: &Path) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let as_given = (program.components().count() > 1).then(|| program.to_owned());
    as_given
        .into_iter()
        .chain(std::env::split_paths(&folders).map(|folder| folder.join(program)))
        .find(|path| path.is_file())
}

impl Launched {
    /// Ends it and waits for that. A profile that lasts has to be written first, which `ask_to_close` sees to.
    pub async fn end<T>(&self, ask_to_close: impl FnOnce() -> T) {
        if self.keeps_profile {
            drop(ask_to_close())
        } else {
            self.kill()
        }
        let process = self.process.lock().take();
        if let Some(mut process) = process {
            let _ = process.wait().await;
        }
    }

    /// Kills all its processes, and removes what they wrote.
    pub fn kill(&self) {
        #[cfg(unix)]
        if let Some(group) = self.group.lock().take().and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?))
        {
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
        let _ = std::fs::remove_dir_all(self.scratch.path());
    }
}

impl Drop for Launched {
    fn drop(&mut self) {
        self.kill();
    }
}

//! Starts worker processes.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{OnceLock, mpsc};
use std::{env, io, thread};

use tokio::process::{Child, Command};
use tokio::runtime::Handle;
use tokio::sync::oneshot;

/// The argument that makes the binary a worker.
pub const WORKER_ARGUMENT: &str = "__render-worker";

type Order = (&'static str, Handle, oneshot::Sender<io::Result<Child>>);

/// Starts the worker that `argument` names, with all three standard streams piped. It is killed when the `Child` drops.
///
/// Linux kills a worker when the *thread* that started it ends, so one thread starts them all and never ends. That also
/// keeps the wait for `exec` off the async threads.
pub async fn launch(argument: &'static str) -> io::Result<Child> {
    static LAUNCHER: OnceLock<mpsc::Sender<Order>> = OnceLock::new();
    let launcher = match LAUNCHER.get() {
        Some(launcher) => launcher,
        None => {
            let (launcher, orders) = mpsc::channel();
            thread::Builder::new().name("launcher".into()).spawn(|| serve(orders))?;
            LAUNCHER.get_or_init(|| launcher)
        }
    };
    let (caller, child) = oneshot::channel();
    launcher.send((argument, Handle::current(), caller)).map_err(io::Error::other)?;
    child.await.map_err(io::Error::other)?
}

fn serve(orders: mpsc::Receiver<Order>) {
    for (argument, runtime, caller) in orders.into_iter().filter(|(.., caller)| !caller.is_closed()) {
        let _inside = runtime.enter();
        let _ = caller.send(spawn(argument));
    }
}

fn spawn(argument: &str) -> io::Result<Child> {
    let mut command = Command::new(own_program()?);
    command.arg(argument).env_clear().kill_on_drop(true);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // In a group of its own, a worker does not take the terminal's Ctrl-C for a crash.
    #[cfg(unix)]
    command.arg0("gleaner").process_group(0);
    command.spawn()
}

/// The link in `/proc` still leads to this build after an upgrade has replaced the file.
fn own_program() -> io::Result<PathBuf> {
    let link = Path::new("/proc/self/exe");
    if link.exists() { Ok(link.to_owned()) } else { env::current_exe() }
}

/// The resident memory of a process that no file backs, which is what it adds to the others of this binary. A worker is
/// not asked, since it could lie.
pub fn private_bytes(id: u32) -> Option<usize> {
    let status = std::fs::read_to_string(format!("/proc/{id}/status")).ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("RssAnon:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<usize>().ok()? << 10)
}

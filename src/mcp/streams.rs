//! Standard input and output, on the reactor where their kind allows it, which saves two thread hops a message.

use tokio::io::{AsyncRead, AsyncWrite};

pub type Input = Box<dyn AsyncRead + Send + Unpin>;
pub type Output = Box<dyn AsyncWrite + Send + Unpin>;

/// Sockets and pipes are polled. Files and terminals go through the blocking pool.
pub fn open() -> (Input, Output) {
    #[cfg(unix)]
    if let Some(sockets) = sockets() {
        return sockets;
    }
    let (input, output) = rmcp::transport::io::stdio_pipes();
    (Box::new(input), Box::new(output))
}

/// Clients built on Node.js, which are most, hand their children sockets instead of pipes.
#[cfg(unix)]
fn sockets() -> Option<(Input, Output)> {
    use std::os::fd::{AsFd, BorrowedFd};
    use std::os::unix::net::UnixStream;

    let socket = |stream: BorrowedFd| {
        Some(UnixStream::from(stream.try_clone_to_owned().ok()?)).filter(|socket| socket.local_addr().is_ok())
    };
    let polled = |socket: UnixStream| {
        socket.set_nonblocking(true).ok()?;
        tokio::net::UnixStream::from_std(socket).ok()
    };
    let (input, output) = (socket(std::io::stdin().as_fd())?, socket(std::io::stdout().as_fd())?);
    Some((Box::new(polled(input)?), Box::new(polled(output)?)))
}

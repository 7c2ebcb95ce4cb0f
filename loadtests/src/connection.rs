//! Just enough HTTP/1.1. Under overload most of the generator's work is being refused, and a general client would take
//! for that a good part of the cores that it shares with the server.

use std::net::SocketAddr;

use httparse::Status;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::Outcome;

pub struct Connection(TcpStream);

pub struct Response {
    pub session: Option<String>,
    pub body: String,
}

impl Connection {
    pub async fn open(address: SocketAddr) -> Outcome<Connection> {
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        Ok(Connection(stream))
    }

    pub async fn send(&mut self, request: &str) -> Option<()> {
        self.0.write_all(request.as_bytes()).await.ok()
    }

    /// `None` if the connection ends first, or the answer is no success.
    pub async fn ask(&mut self, request: &str) -> Option<Response> {
        self.send(request).await?;
        let mut received = Vec::new();
        loop {
            received.reserve(received.len().max(1000));
            self.0.read_buf(&mut received).await.ok().filter(|&bytes| bytes > 0)?;
            if let Status::Complete(response) = parse(&received)? {
                return Some(response);
            }
        }
    }
}

fn parse(received: &[u8]) -> Option<Status<Response>> {
    let mut headers = [httparse::EMPTY_HEADER; 16];
    let mut head = httparse::Response::new(&mut headers);
    let Status::Complete(length) = head.parse(received).ok()? else { return Some(Status::Partial) };
    head.code.filter(|&code| code < 300)?;
    let header = |name| str::from_utf8(head.headers.iter().find(|it| it.name.eq_ignore_ascii_case(name))?.value).ok();
    let (mut rest, mut body) = (&received[length..], Vec::new());
    match header("content-length") {
        Some(length) if rest.len() < length.parse().ok()? => return Some(Status::Partial),
        Some(_) => body.extend_from_slice(rest),
        None if !received.ends_with(b"\r\n0\r\n\r\n") => return Some(Status::Partial),
        None => {
            while let Status::Complete((start, size @ 1..)) = httparse::parse_chunk_size(rest).ok()? {
                let (chunk, after) = rest[start..].split_at_checked(size as usize)?;
                body.extend_from_slice(chunk);
                rest = after.get(2..)?;
            }
        }
    }
    Some(Status::Complete(Response {
        session: header("mcp-session-id").map(Into::into),
        body: String::from_utf8(body).ok()?,
    }))
}

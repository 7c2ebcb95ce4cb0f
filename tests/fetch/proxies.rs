//! HTTP and SOCKS proxies. Names under `.invalid` resolve nowhere, so only a proxy can have reached them.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, channel};
use std::thread;

use crate::harness::{Gleaner, Response, Site, command};

pub const HOSTS: [&str; 2] = ["--only-hosts", "site.invalid,127.0.0.1"];

/// A proxy for one connection, which it joins to `target` whatever is asked for. It gives what `handshake` heard.
pub fn tunnel(
    target: SocketAddr,
    handshake: fn(&mut TcpStream) -> io::Result<String>,
) -> (SocketAddr, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, (tell, heard)) = (listener.local_addr().unwrap(), channel());
    thread::spawn(move || -> io::Result<u64> {
        let (mut client, _) = listener.accept()?;
        let _ = tell.send(handshake(&mut client)?);
        let server = TcpStream::connect(target)?;
        thread::scope(|scope| {
            scope.spawn(|| io::copy(&mut &client, &mut &server));
            io::copy(&mut &server, &mut &client)
        })
    });
    (address, heard)
}

pub fn take(client: &mut TcpStream, count: u8) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; count.into()];
    client.read_exact(&mut bytes).map(|()| bytes)
}

/// RFC 1928, for a client that asks for a name and has no password.
fn socks5(client: &mut TcpStream) -> io::Result<String> {
    let methods = take(client, 2)?[1];
    take(client, methods)?;
    client.write_all(&[5, 0])?;
    let length = take(client, 5)?[4];
    let name = take(client, length)?;
    take(client, 2)?;
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
    Ok(String::from_utf8_lossy(&name).into())
}

#[test]
fn an_http_proxy_gets_the_whole_url_and_its_own_password() {
    let proxy = Site::start();
    proxy.serve("http://site.invalid/", Response::html("<p>Hello"));
    let flag = proxy.named_url("").replace("//", "//me:made-up@");
    let gleaner = Gleaner::spawn(command().args(HOSTS).args(["--proxy", &flag]));
    gleaner.read_full("http://site.invalid/").has("Hello");
    assert_eq!(proxy.hit("http://site.invalid/").header("proxy-authorization"), Some("Basic bWU6bWFkZS11cA=="));
    // Trusting the proxy's address does not open it to reads.
    gleaner.read_full(&proxy.url("/")).refused("blocked");
}

#[test]
fn the_environment_chooses_a_proxy_and_its_exceptions() {
    let (proxy, near) = (Site::start(), Site::of("<p>Direct"));
    proxy.serve("*", Response::html("<p>Proxied"));
    let variables = [("http_proxy", proxy.url("")), ("NO_PROXY", "127.0.0.0/8".into())];
    let gleaner = Gleaner::spawn(command().args(HOSTS).arg("--allow-private").envs(variables));
    gleaner.read_full("http://site.invalid/").has("Proxied");
    gleaner.read_full(&near.url("/")).has("Direct");
}

#[test]
fn a_socks_proxy_resolves_the_name() {
    let site = Site::of("<p>Hello");
    let (proxy, heard) = tunnel(site.address(), socks5);
    let gleaner = Gleaner::spawn(command().args(HOSTS).args(["--proxy", &format!("socks5://{proxy}")]));
    gleaner.read_full("http://site.invalid/").has("Hello");
    assert_eq!(heard.recv().unwrap(), "site.invalid");
}

#[test]
fn a_proxy_that_refuses_is_named_as_the_cause() {
    let proxy = Site::start();
    let gleaner = Gleaner::spawn(command().args(HOSTS).args(["--proxy", &proxy.url("")]));
    gleaner.read_full("https://site.invalid/").refused("fetch_failed").says("proxy");
    assert_eq!(proxy.hit("site.invalid:443").method, "CONNECT");
}

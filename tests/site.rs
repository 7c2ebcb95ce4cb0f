//! The loopback site itself, since every other test believes what it logs.

use std::io::{Read, Write};
use std::net::TcpStream;

use crate::harness::{Response, Site};

#[test]
fn one_connection_carries_several_requests() {
    let site = Site::start();
    site.route("/echo", |request| Response::text(request.body.clone()));
    let mut connection = TcpStream::connect(site.address()).unwrap();
    let requests =
        "POST /echo?n=1 HTTP/1.1\r\nContent-Length: 4\r\n\r\nahoyGET /gone HTTP/1.1\r\nConnection: close\r\n\r\n";
    connection.write_all(requests.as_bytes()).unwrap();
    let mut replies = String::new();
    connection.read_to_string(&mut replies).unwrap();
    assert!(replies.starts_with("HTTP/1.1 200") && replies.contains("\r\n\r\nahoyHTTP/1.1 404"), "{replies}");
    assert_eq!((site.hit("/echo").query.as_str(), site.log().len()), ("n=1", 2));
}

//! HTTPS, HTTP/2 and certificates.

use std::io::{self, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;

use rcgen::{BasicConstraints, Certificate, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, date_time_ymd};
use rustls::ServerConfig;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_rustls::TlsAcceptor;

use super::{block_on, proxies};
use crate::harness::{Gleaner, Site, command, eventually};

/// Each has an HTTP client of its own.
const CLIENTS: [&str; 2] = ["--tls-mimic=false", "--tls-mimic"];

/// A certificate authority, in a file for `--ca-file`.
struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    file: PathBuf,
}

impl Authority {
    fn new() -> Authority {
        let mut params = CertificateParams::new(["localhost".to_owned()]).unwrap();
        params.distinguished_name.push(DnType::CommonName, "Test authority");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        let file = PathBuf::from(format!("{}/{:x}.pem", env!("CARGO_TARGET_TMPDIR"), fastrand::u64(..)));
        std::fs::write(&file, issuer.pem()).unwrap();
        Authority { issuer, file }
    }

    fn flags(&self) -> [&str; 2] {
        ["--ca-file", self.file.to_str().unwrap()]
    }

    /// Starts a site with a certificate for `name` that is good until `last_year`.
    fn site(&self, name: &str, last_year: i32, protocol: &str) -> SocketAddr {
        let (mut params, key) = (CertificateParams::new([name.to_owned()]).unwrap(), KeyPair::generate().unwrap());
        params.not_after = date_time_ymd(last_year, 12, 31);
        serve(&params.signed_by(&key, &self.issuer).unwrap(), &key, protocol)
    }
}

impl Drop for Authority {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.file);
    }
}

/// Answers every request by naming the protocol, and over HTTP/2 the number of the connection.
fn serve(certificate: &Certificate, key: &KeyPair, protocol: &str) -> SocketAddr {
    let key = key.serialize_der().try_into().unwrap();
    #[expect(deprecated, reason = "the build has one provider, which this finds")]
    let config = ServerConfig::builder().with_no_client_auth().with_single_cert(vec![certificate.der().clone()], key);
    let mut config = config.unwrap();
    config.alpn_protocols = vec![protocol.into()];
    listen(TlsAcceptor::from(Arc::new(config)))
}

fn listen(acceptor: TlsAcceptor) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || {
        for (number, stream) in listener.incoming().flatten().enumerate() {
            let acceptor = acceptor.clone();
            thread::spawn(move || block_on(converse(stream, acceptor, number)));
        }
    });
    address
}

async fn converse(stream: TcpStream, acceptor: TlsAcceptor, number: usize) -> Option<()> {
    stream.set_nonblocking(true).ok()?;
    let mut stream = acceptor.accept(tokio::net::TcpStream::from_std(stream).ok()?).await.ok()?;
    if stream.get_ref().1.alpn_protocol() != Some(b"h2") {
        stream.read(&mut [0; 4096]).await.ok().filter(|&read| read > 0)?;
        // The body ends with the connection, and without TLS's goodbye.
        stream.write_all(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\nHTTP/1.1").await.ok()?;
        return stream.flush().await.ok();
    }
    let mut connection = h2::server::handshake(stream).await.ok()?;
    loop {
        let (_, mut respond) = connection.accept().await?.ok()?;
        let mut body = respond.send_response(Default::default(), false).ok()?;
        body.send_data(format!("HTTP/2 on connection {number}").into(), true).ok()?;
    }
}

fn url(site: SocketAddr) -> String {
    format!("localhost:{}/", site.port())
}

#[test]
fn https_speaks_http_2_on_one_connection_and_falls_back_to_http_1() {
    let authority = Authority::new();
    for client in CLIENTS {
        let gleaner = Gleaner::start(&[&authority.flags()[..], &[client]].concat());
        let modern = url(authority.site("localhost", 2999, "h2"));
        for path in ["a", "b"] {
            gleaner.read_full(&format!("{modern}{path}")).has("HTTP/2 on connection 0");
        }
        gleaner.read_full(&url(authority.site("localhost", 2999, "http/1.1"))).has("HTTP/1.1").lacks("end is missing");
    }
}

#[test]
fn a_bad_certificate_says_what_is_wrong_with_it() {
    let authority = Authority::new();
    let gleaners = CLIENTS.map(|client| Gleaner::start(&[&authority.flags()[..], &[client]].concat()));
    for (site, cause) in [
        (Authority::new().site("localhost", 2999, "h2"), "--ca-file"),
        (authority.site("other.invalid", 2999, "h2"), "another name"),
        (authority.site("localhost", 2001, "h2"), "expired"),
    ] {
        for gleaner in &gleaners {
            gleaner.read_full(&url(site)).refused("fetch_failed").says("certificate").says(cause);
        }
    }
}

#[test]
fn a_self_signed_certificate_is_trusted_only_if_listed_and_only_for_its_name() {
    let (listed, unlisted) = (Authority::new(), Authority::new());
    let gleaner = Gleaner::start(&listed.flags());
    let [listed, unlisted] = [&listed, &unlisted].map(|it| serve(it.issuer.as_ref(), it.issuer.key(), "h2"));
    gleaner.read_full(&url(listed)).has("HTTP/2");
    gleaner.read_full(&format!("https://{listed}/")).refused("fetch_failed").says("another name");
    gleaner.read_full(&url(unlisted)).refused("fetch_failed").says("not trusted");
}

#[test]
fn https_to_a_plain_server_suggests_http() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || -> io::Result<u64> {
        let (mut client, _) = listener.accept()?;
        client.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n")?;
        io::copy(&mut client, &mut io::sink())
    });
    Gleaner::start(&[]).read_full(&url(address)).refused("fetch_failed").says("use http://");
}

#[test]
fn https_is_tunnelled_through_a_proxy() {
    let authority = Authority::new();
    for flag in CLIENTS {
        let (proxy, heard) = proxies::tunnel(authority.site("site.invalid", 2999, "h2"), |client| {
            let mut head = Vec::new();
            while !head.ends_with(b"\r\n\r\n") {
                head.extend(proxies::take(client, 1)?);
            }
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").map(|()| String::from_utf8_lossy(&head).into())
        });
        let gleaner = Gleaner::spawn(
            command().args(proxies::HOSTS).args(authority.flags()).arg(flag).env("HTTPS_PROXY", proxy.to_string()),
        );
        gleaner.read_full("site.invalid").has("HTTP/2");
        assert!(heard.recv().unwrap().starts_with("CONNECT site.invalid:443 "));
    }
}

#[test]
fn the_system_s_roots_wait_for_the_first_https_request() {
    let authority = Authority::new();
    let gleaner = Gleaner::start(&[&authority.flags()[..], &["--log-level", "debug"]].concat());
    gleaner.read_full(&Site::of("<p>Hello").url("/")).has("Hello");
    eventually("the fetch to be logged", || gleaner.stderr().contains("fetched"));
    assert!(!gleaner.stderr().contains("root certificates"));
    gleaner.read_full(&url(authority.site("localhost", 2999, "h2"))).has("HTTP/2");
    eventually("the roots to load", || gleaner.stderr().contains("root certificates"));
}

#[test]
fn both_clients_guard_the_addresses_that_a_name_has() {
    let site = Site::start();
    for client in CLIENTS {
        let gleaner = Gleaner::spawn(command().args([client, "--only-hosts", "localhost,site.invalid"]));
        gleaner.read_full(&url(site.address())).refused("blocked").says("--allow-private");
        gleaner.read_full("site.invalid").refused("fetch_failed").says("DNS");
    }
}

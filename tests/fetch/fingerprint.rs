//! `--tls-mimic` beside real Chromium, as a server on loopback sees the two.

use std::collections::BTreeMap;
use std::net::TcpListener;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread;

use gleaner_policy::digest::Algorithm;
use rustls::ServerConfig;
use tokio::io::{AsyncReadExt, join, split};
use tokio_rustls::TlsAcceptor;

use super::block_on;
use crate::harness::{Gleaner, Response, Run, Site, json};

const PAGE: &str = r#"<!doctype html><link rel=stylesheet href=/sheet.css><script src=/script.js></script>
    <iframe src=/frame></iframe><p id=out></p><script>
    out.textContent = `webdriver is ${navigator.webdriver}`;
    const json = { method: "POST", body: "{}", headers: { "content-type": "application/json" } };
    onload = () => Promise.all([fetch("/get"), fetch("/post", json)]).then(() => document.title = "Done");
    </script>"#;
const PATHS: [&str; 6] = ["/", "/sheet.css", "/script.js", "/frame", "/get", "/post"];

type Headers = Vec<(String, String)>;

/// What the server has seen of one client.
#[derive(Default)]
struct Seen {
    hello: Hello,
    /// As Akamai writes them: the settings, then the connection's added window.
    http_2: String,
    requests: BTreeMap<String, Headers>,
}

/// Without GREASE.
#[derive(Default)]
struct Hello {
    suites: Vec<u16>,
    extensions: Vec<u16>,
    groups: Vec<u16>,
    schemes: Vec<u16>,
}

fn numbers(bytes: &[u8]) -> Vec<u16> {
    bytes.as_chunks().0.iter().map(|pair| u16::from_be_bytes(*pair)).filter(|it| it & 0x0f0f != 0x0a0a).collect()
}

/// Takes a field that begins with its length in `width` bytes.
fn field<'a>(bytes: &mut &'a [u8], width: usize) -> &'a [u8] {
    let length = bytes.split_off(..width).unwrap().iter().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
    bytes.split_off(..length).unwrap()
}

impl Hello {
    fn parse(record: &[u8]) -> Hello {
        let mut rest = &record[38..];
        let [_session, suites, _compression, mut extensions] = [1, 2, 1, 2].map(|width| field(&mut rest, width));
        let mut hello = Hello { suites: numbers(suites), ..Hello::default() };
        while let Some(kind) = extensions.split_off(..2).map(numbers) {
            let body = field(&mut extensions, 2);
            match kind[..] {
                [10] => hello.groups = numbers(&body[2..]),
                [13] => hello.schemes = numbers(&body[2..]),
                _ => {}
            }
            hello.extensions.extend(kind);
        }
        hello.extensions.sort_unstable();
        hello
    }

    /// For TLS 1.3 with a server's name and HTTP/2. <https://github.com/FoxIO-LLC/ja4>
    fn ja4(&self) -> String {
        let list = |numbers: &[u16]| Vec::from_iter(numbers.iter().map(|it| format!("{it:04x}"))).join(",");
        let hash = |text: String| {
            String::from_iter(Algorithm::Sha256.digest(text.as_bytes())[..6].iter().map(|byte| format!("{byte:02x}")))
        };
        let (mut suites, mut extensions) = (self.suites.clone(), self.extensions.clone());
        suites.sort_unstable();
        extensions.retain(|kind| !matches!(kind, 0 | 16));
        let hashes = [list(&suites), format!("{}_{}", list(&extensions), list(&self.schemes))].map(hash);
        format!("t13d{:02}{:02}h2_{}", suites.len(), self.extensions.len(), hashes.join("_"))
    }
}

fn reply_to(path: &str) -> (&'static str, &'static str) {
    match path {
        "/" => ("text/html", PAGE),
        "/sheet.css" => ("text/css", ""),
        "/script.js" => ("text/javascript", ""),
        _ => ("text/html", ""),
    }
}

/// Gives what `visit` shows of itself, which gets the site's address and the file of its certificate.
fn watch(visit: impl FnOnce(&str, &str)) -> Seen {
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, made.cert.pem()).unwrap();
    let key = made.signing_key.serialize_der().try_into().unwrap();
    #[expect(deprecated, reason = "the build has one provider, which this finds")]
    let config = ServerConfig::builder().with_no_client_auth().with_single_cert(vec![made.cert.der().clone()], key);
    let mut config = config.unwrap();
    (config.alpn_protocols, config.send_tls13_tickets) = (vec![b"h2".into()], 0);
    let (acceptor, seen) = (TlsAcceptor::from(Arc::new(config)), Arc::new(Mutex::new(Seen::default())));
    let (listener, notes) = (TcpListener::bind("127.0.0.1:0").unwrap(), seen.clone());
    let url = format!("https://localhost:{}/", listener.local_addr().unwrap().port());
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let (acceptor, seen) = (acceptor.clone(), notes.clone());
            thread::spawn(move || block_on(converse(stream, acceptor, &seen)));
        }
    });
    visit(&url, file.path().to_str().unwrap());
    std::mem::take(&mut seen.lock().unwrap())
}

async fn converse(stream: std::net::TcpStream, acceptor: TlsAcceptor, seen: &Mutex<Seen>) -> Option<()> {
    stream.set_nonblocking(true).ok()?;
    let (mut input, output) = tokio::net::TcpStream::from_std(stream).ok()?.into_split();
    let mut record = vec![0; 5];
    input.read_exact(&mut record).await.ok()?;
    record.resize(5 + usize::from(u16::from_be_bytes([record[3], record[4]])), 0);
    input.read_exact(&mut record[5..]).await.ok()?;
    seen.lock().unwrap().hello = Hello::parse(&record[5..]);

    let (mut input, output) = split(acceptor.accept(join(record.chain(input), output)).await.ok()?);
    // After the preface come SETTINGS and WINDOW_UPDATE.
    let (mut start, mut parts) = (vec![0; 24], Vec::new());
    input.read_exact(&mut start).await.ok()?;
    for _ in 0..2 {
        let mut head = [0; 9];
        input.read_exact(&mut head).await.ok()?;
        let mut body = vec![0; usize::from(u16::from_be_bytes([head[1], head[2]]))];
        input.read_exact(&mut body).await.ok()?;
        let number = |bytes: &[u8]| u32::from_be_bytes(*bytes.last_chunk().unwrap()).to_string();
        let setting =
            |bytes: &[u8]| if head[3] == 4 { format!("{}:{}", bytes[1], number(bytes)) } else { number(bytes) };
        parts.push(Vec::from_iter(body.chunks(6).map(setting)).join(";"));
        start.extend(head.into_iter().chain(body));
    }
    seen.lock().unwrap().http_2 = parts.join("|");

    let mut connection = h2::server::handshake(join(start.chain(input), output)).await.ok()?;
    loop {
        let (request, mut respond) = connection.accept().await?.ok()?;
        let headers = request.headers().iter().map(|(name, value)| (name.to_string(), value.to_str().unwrap().into()));
        seen.lock().unwrap().requests.insert(request.uri().path().to_owned(), headers.collect());
        let (content_type, body) = reply_to(request.uri().path());
        let response = hyper::Response::builder().header("content-type", content_type).header("set-cookie", "a=1");
        respond.send_response(response.body(()).unwrap(), false).ok()?.send_data(body.into(), true).ok()?;
    }
}

fn in_chromium(url: &str) {
    Run::of(Command::new("node").arg("tests/clients/visit.js").arg(url)).output();
}

/// Without the values that tell the version, the build or the port.
fn comparable(headers: &Headers) -> Vec<String> {
    let varies = |name: &str, value: &str| {
        ["user-agent", "sec-ch-ua", "host", "origin", "referer"].contains(&name) || value.starts_with("text/html,")
    };
    headers
        .iter()
        .map(|(name, value)| if varies(name, value) { name.clone() } else { format!("{name}: {value}") })
        .collect()
}

#[test]
fn over_tls_it_differs_from_chromium_only_as_the_manual_says() {
    let chromium = watch(|url, _| in_chromium(url));
    let own = watch(|url, certificate| {
        let gleaner = Gleaner::start(&["--tls-mimic", "--ca-file", certificate]);
        gleaner.read(json!({"url": url, "mode": "full"})).has("webdriver is false");
    });
    for (name, Seen { hello, http_2, .. }) in [("Chromium", &chromium), ("gleaner", &own)] {
        let Hello { suites, extensions, groups, schemes } = hello;
        println!("{name}: {} {http_2}\n{suites:04x?}\n{extensions:04x?}\n{groups:04x?}\n{schemes:04x?}", hello.ja4());
    }
    assert_eq!(own.http_2, chromium.http_2);
    for path in PATHS {
        assert_eq!(comparable(&own.requests[path]), comparable(&chromium.requests[path]), "{path}");
    }

    // rustls signals safe renegotiation by a suite, and Chromium by an extension.
    let (own, theirs) = (&own.hello, &chromium.hello);
    assert_eq!(own.suites, [&theirs.suites[..9], &[0x00ff]].concat());
    assert!(theirs.schemes.ends_with(&own.schemes) && theirs.groups.ends_with(&own.groups));
    assert!(own.extensions.iter().all(|kind| theirs.extensions.contains(kind)));
    let manual = include_str!("../../docs/fingerprints.md");
    assert!(manual.contains(&own.ja4()) && manual.contains(&chromium.http_2.replace('|', "\\|")));
}

#[test]
fn over_http_1_its_headers_are_chromium_s_too() {
    let [chromium, own] = [Site::start(), Site::start()];
    for site in [&chromium, &own] {
        site.route("*", |request| {
            let (content_type, body) = reply_to(&request.path);
            Response::new(content_type, body).header("Set-Cookie", "a=1")
        });
    }
    in_chromium(&chromium.named_url("/"));
    Gleaner::start(&["--tls-mimic"]).read_full(&own.named_url("/")).ok();
    for path in PATHS {
        assert_eq!(comparable(&own.hit(path).headers), comparable(&chromium.hits(path)[0].headers), "{path}");
    }
    assert!(!own.hit("/").header("user-agent").unwrap().contains("gleaner"));
}

#[test]
fn by_default_it_names_itself() {
    let site = Site::of(PAGE);
    Gleaner::start(&[]).read_full(&site.url("/")).has("webdriver is true");
    assert!(site.hit("/").header("user-agent").unwrap().ends_with(concat!(" gleaner/", env!("CARGO_PKG_VERSION"))));
    assert_eq!(site.hit("/").header("sec-ch-ua"), None);
}

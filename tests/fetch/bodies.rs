//! Content codings, and bodies that are too long or cut short.

use async_compression::Level::Fastest;
use async_compression::tokio::bufread::{BrotliEncoder, DeflateEncoder, GzipEncoder, ZlibEncoder, ZstdEncoder};
use tokio::io::{AsyncRead, AsyncReadExt};

use super::block_on;
use crate::harness::{Gleaner, Response, Site, eventually, json};

const NEWS: &[u8] = b"The south pier reopens on Thursday.";

fn encode(coding: &str, bytes: &[u8]) -> Vec<u8> {
    let mut encoder: Box<dyn AsyncRead + Unpin> = match coding {
        "gzip" => Box::new(GzipEncoder::with_quality(bytes, Fastest)),
        "deflate" => Box::new(ZlibEncoder::with_quality(bytes, Fastest)),
        "bare deflate" => Box::new(DeflateEncoder::with_quality(bytes, Fastest)),
        "br" => Box::new(BrotliEncoder::with_quality(bytes, Fastest)),
        "zstd" => Box::new(ZstdEncoder::with_quality(bytes, Fastest)),
        other => panic!("{other} is offered but not tested"),
    };
    let mut coded = Vec::new();
    block_on(encoder.read_to_end(&mut coded)).unwrap();
    coded
}

fn coded(coding: &str, body: impl Into<Vec<u8>>) -> Response {
    Response::text(body).header("Content-Encoding", coding)
}

/// Text that compresses badly enough to fill several blocks of any coding.
fn long_text() -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    let lines = (0..20_000).flat_map(|_| format!("\n{:x}", random.u64(..)).into_bytes());
    NEWS.iter().copied().chain(lines).collect()
}

#[test]
fn every_offered_coding_is_decoded_however_it_arrives() {
    let (gleaner, site) = (Gleaner::start(&[]), Site::of("Hello"));
    gleaner.read_full(&site.url("/")).has("Hello");
    let offered = site.hit("/").header("accept-encoding").unwrap().to_owned();
    let mut cases: Vec<_> = offered.split(", ").map(|coding| (coding, encode(coding, NEWS))).collect();
    assert_eq!(cases.len(), 4);
    let (start, end) = NEWS.split_at(9);
    cases.extend([
        ("deflate", encode("bare deflate", NEWS)),
        ("X-GZIP", [encode("gzip", start), encode("gzip", b""), encode("gzip", end), vec![0; 9]].concat()),
        ("zstd", [encode("zstd", start), encode("zstd", end)].concat()),
        ("gzip, identity, br", encode("br", &encode("gzip", NEWS))),
        ("gzip", NEWS.to_vec()),
        ("UTF-8", NEWS.to_vec()),
    ]);

    for (number, (coding, body)) in cases.into_iter().enumerate() {
        site.serve("/whole", coded(coding, body.clone()));
        let head = format!(
            "HTTP/1.1 200 OK\r\nContent-Encoding: {coding}\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n"
        );
        let chunks = body.iter().flat_map(|&byte| [b'1', b'\r', b'\n', byte, b'\r', b'\n']);
        site.serve("/bytewise", Response::raw(head.bytes().chain(chunks).chain(*b"0\r\n\r\n").collect::<Vec<_>>()));
        for path in ["/whole", "/bytewise"] {
            let url = site.url(&format!("{path}?{number}"));
            gleaner.read_full(&url).has(str::from_utf8(NEWS).unwrap()).lacks("end is missing");
        }
    }
}

#[test]
fn a_truncated_stream_gives_what_could_be_read_and_says_so() {
    let (gleaner, site) = (Gleaner::start(&[]), Site::start());
    for coding in ["gzip", "deflate", "br", "zstd"] {
        let mut body = encode(coding, &long_text());
        body.truncate(body.len() * 3 / 4);
        site.serve(&format!("/{coding}"), coded(coding, body));
        gleaner.read_full(&site.url(&format!("/{coding}"))).has("south pier").says("end is missing");
    }
    site.serve("/", coded("gzip", [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff]));
    gleaner.read_full(&site.url("/")).refused("fetch_failed").says("compression");
}

#[test]
fn a_body_that_keeps_breaking_off_is_read_as_far_as_it_goes_and_not_cached() {
    let (gleaner, site) = (Gleaner::start(&["--retries", "1"]), Site::start());
    site.serve(
        "/",
        Response::raw("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 999\r\n\r\n<p>The start"),
    );
    gleaner.read_full(&site.url("/")).has("The start").says("end is missing");
    assert_eq!(site.hits("/").len(), 2);
    site.serve("/", Response::html("<p>The whole"));
    gleaner.read_full(&site.url("/")).has("The whole").lacks("end is missing");
}

#[test]
fn a_body_that_drips_for_ever_is_read_up_to_the_timeout() {
    let (gleaner, site) = (Gleaner::start(&["--timeout", "2"]), Site::start());
    let drip = Response::stream("text/html", |body| {
        loop {
            body.write_all(b"<p>Drip")?;
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    });
    site.serve("/", drip);
    gleaner.read_full(&site.url("/")).has("Drip").says("end is missing");
    eventually("the connection to close", || site.abandoned() == 1);
}

#[test]
fn max_body_stops_a_download_however_its_size_is_hidden() {
    let (gleaner, site) = (Gleaner::start(&["--max-body", "1"]), Site::start());
    let mebibyte = vec![b' '; 1 << 20];
    let endless = |piece: Vec<u8>| {
        Response::stream("text/plain", move |body| std::iter::repeat(()).try_for_each(|()| body.write_all(&piece)))
    };
    // Stored blocks of no bytes: a deflate stream that never gives any.
    let nothing = [0, 0, 0, 0xff, 0xff].repeat(1 << 18);
    let cases = [
        Response::raw("HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n"),
        endless(mebibyte.clone()),
        endless(encode("gzip", &mebibyte)).header("Content-Encoding", "gzip"),
        endless(nothing.clone()).header("Content-Encoding", "deflate"),
        coded("deflate, gzip", encode("gzip", &nothing)),
        coded("br", encode("br", &mebibyte.repeat(2))),
        coded("zstd", encode("zstd", &[&mebibyte[..], b"!"].concat())),
    ];
    for case in cases {
        site.serve("/", case);
        gleaner.read_full(&site.url("/")).refused("too_large").says("--max-body");
    }
    eventually("the endless downloads to stop", || site.abandoned() == 3);

    site.serve("/", coded("zstd", encode("zstd", &[NEWS, &mebibyte[NEWS.len()..]].concat())));
    gleaner.read(json!({ "url": site.url("/") })).has("south pier");
}

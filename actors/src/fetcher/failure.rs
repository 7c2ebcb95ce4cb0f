//! The wording of every way in which a fetch fails. Addresses go in the detail, as a site may have chosen them.

use std::error::Error as StdError;
use std::io::{self, ErrorKind};

use gleaner_policy::address::Special;
use gleaner_policy::mask::masked;
use rustls::CertificateError;
use url::Url;

use super::Request;
use super::body::Cut;
use super::dns::OutOfReach;
use super::mimic::Unresolved;
use crate::{Code, Error};

/// An error with its sources.
type Layers = dyn StdError + 'static;

const TRY_LATER: &str = "try again later";

/// An error, and whether another try might escape it.
pub struct Failure {
    pub error: Error,
    pub is_transient: bool,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure { error, is_transient: false }
    }
}

pub fn scheme(url: &Url) -> Error {
    Error::new(Code::Blocked, "the address is not http or https", "only web addresses are fetched")
        .with_detail(masked(url))
}

pub fn bad_redirect(location: &str) -> Error {
    Error::new(Code::FetchFailed, "the site redirects to an invalid address", "try another page of the site")
        .with_detail(location)
        .lasting()
}

pub fn secret_redirected(target: &Url) -> Error {
    let cause = "the site wants the form sent on to another origin, and the form holds a secret";
    Error::new(Code::Blocked, cause, "sign in on that origin's own page").with_detail(masked(target))
}

pub fn too_many_redirects(url: &Url, is_loop: bool, limit: usize) -> Error {
    let cause = if is_loop {
        format!("the site redirects in a loop (stopped after {limit} redirects)")
    } else {
        format!("the site redirects more than {limit} times")
    };
    Error::new(Code::FetchFailed, cause, "it may want a sign-in; pass credentials or try another page")
        .with_detail(masked(url))
        .lasting()
}

pub fn host_not_listed(url: &Url) -> Error {
    let fix = "read a host that is listed, or have the operator add this one";
    Error::new(Code::Blocked, "the host is not in --only-hosts", fix).with_detail(masked(url))
}

pub fn bad_port(url: &Url) -> Error {
    Error::new(Code::Blocked, "the port belongs to another protocol", "browsers refuse it too").with_detail(masked(url))
}

pub fn guarded(request: &Request, special: Special) -> Error {
    let flag = if request.is_pages_own() { "--js-allow-private" } else { "--allow-private" };
    let subject = if request.trail.is_empty() { "the host has" } else { "the site redirects to" };
    let cause = format!("{subject} a {special} address, which is not on the public internet");
    Error::new(Code::Blocked, cause, format!("if that is intended, start gleaner with {flag}"))
        .with_detail(masked(&request.url))
}

pub fn offline(url: &Url) -> Error {
    Error::new(Code::FetchFailed, "the session is offline", "call browser_network_state_set with state=online")
        .with_detail(masked(url))
}

pub fn timeout(url: &Url) -> Error {
    let fix = "try again later, or raise --timeout and --timeout-tool";
    Error::new(Code::Timeout, "the site did not answer in time", fix).with_detail(masked(url))
}

pub fn no_turn(url: &Url) -> Error {
    let cause = "time ran out in the queue for the host (its rate limit, Retry-After or open requests)";
    Error::new(Code::Timeout, cause, "make fewer calls to it at once, or raise --rate-limit").with_detail(masked(url))
}

pub fn body(url: &Url, cut: Cut, max_bytes: usize) -> Failure {
    let error = match cut {
        Cut::TooLarge => {
            let limit = if max_bytes.is_multiple_of(1 << 20) {
                format!("{} MiB", max_bytes >> 20)
            } else {
                format!("{max_bytes} bytes")
            };
            let cause = format!("the reply is larger than {limit}, counted after decompression");
            Error::new(Code::TooLarge, cause, "read a smaller resource, or raise --max-body")
        }
        Cut::Stalled => timeout(url),
        Cut::Broken => Error::new(Code::FetchFailed, "the connection broke during the reply", TRY_LATER),
        Cut::Undecodable => Error::new(Code::FetchFailed, "the reply's compression is corrupt", TRY_LATER).lasting(),
    };
    Failure { error: error.with_detail(masked(url)), is_transient: cut == Cut::Broken }
}

/// How far a request got.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Building,
    Resolving,
    Connecting,
    Talking,
    TimedOut,
}

/// Finds the cause among the client's layers of errors.
pub fn explain(error: reqwest::Error, request: &Request, is_proxied: bool) -> Failure {
    let stage = match &error {
        error if error.is_timeout() => Stage::TimedOut,
        error if error.is_builder() => Stage::Building,
        error if error.is_dns() => Stage::Resolving,
        error if error.is_connect() => Stage::Connecting,
        _ => Stage::Talking,
    };
    explain_at(stage, &error, request, is_proxied)
}

/// The same for the client of `--tls-mimic`.
pub fn explain_own(error: &hyper_util::client::legacy::Error, request: &Request, is_proxied: bool) -> Failure {
    let stage = match find::<Unresolved>(error) {
        Some(_) => Stage::Resolving,
        None if error.is_connect() => Stage::Connecting,
        None => Stage::Talking,
    };
    explain_at(stage, error, request, is_proxied)
}

fn explain_at(stage: Stage, error: &Layers, request: &Request, is_proxied: bool) -> Failure {
    if let Some(OutOfReach(special)) = find(error) {
        return guarded(request, *special).into();
    }
    if stage == Stage::TimedOut {
        return timeout(&request.url).into();
    }
    let is_connect = matches!(stage, Stage::Resolving | Stage::Connecting);
    let is_broken = !is_connect
        || matches!(
            io_kind(error),
            Some(ErrorKind::ConnectionReset | ErrorKind::ConnectionAborted | ErrorKind::UnexpectedEof)
        );
    let mut is_transient = false;
    let (cause, fix) = if let Some(error) = find(error) {
        tls(error)
    } else if stage == Stage::Building {
        ("the address cannot be sent in an HTTP request", "shorten or correct it")
    } else if is_proxied && is_connect {
        (
            "the proxy could not be reached, or would not connect to the site",
            "check --proxy or HTTPS_PROXY, and the URL",
        )
    } else if stage == Stage::Resolving {
        ("the host's name was not found in DNS", "check its spelling and the network")
    } else if find(error).is_some_and(hyper::Error::is_parse) {
        ("the reply is not valid HTTP, or its headers are too large", "check the URL's scheme and port")
    } else if io_kind(error) == Some(ErrorKind::ConnectionRefused) {
        ("the connection was refused", "check the port, and that the server is running")
    } else if is_broken {
        is_transient = true;
        ("the connection broke before a reply came", TRY_LATER)
    } else {
        ("the host cannot be reached", "check the URL and the network")
    };
    let is_lasting = stage == Stage::Building || find::<rustls::Error>(error).is_some();
    let deepest = causes(error).last().map(ToString::to_string).unwrap_or_default();
    let detail = format!("{}: {deepest}", masked(&request.url));
    let error = Error::new(Code::FetchFailed, cause, fix).with_detail(detail);
    Failure { error: if is_lasting { error.lasting() } else { error }, is_transient }
}

fn tls(error: &rustls::Error) -> (&'static str, &'static str) {
    use CertificateError::*;
    match error {
        rustls::Error::InvalidCertificate(
            Expired | ExpiredContext { .. } | NotValidYet | NotValidYetContext { .. },
        ) => ("the site's TLS certificate has expired or is not valid yet", "check this machine's clock, or try later"),
        rustls::Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. }) => {
            ("the site's TLS certificate is for another name", "check the host, with and without www")
        }
        rustls::Error::InvalidCertificate(_) => {
            ("the site's TLS certificate is not trusted", "if its issuer is one of yours, pass that in --ca-file")
        }
        rustls::Error::General(_) => {
            ("no TLS certificate can be checked", "install the system's root certificates, or pass --ca-file")
        }
        rustls::Error::InvalidMessage(_) => ("the server does not speak TLS", "if it is plain HTTP, use http://"),
        _ => ("the TLS handshake failed", "check the host; the server must offer TLS 1.2 or later"),
    }
}

/// The innermost kind of I/O error.
pub fn io_kind(error: &Layers) -> Option<ErrorKind> {
    causes(error).filter_map(|cause| cause.downcast_ref::<io::Error>()).last().map(io::Error::kind)
}

fn find<T: StdError + 'static>(error: &Layers) -> Option<&T> {
    causes(error).find_map(|cause| cause.downcast_ref())
}

fn causes(error: &Layers) -> impl Iterator<Item = &Layers> {
    std::iter::successors(error.source(), |&cause| match cause.downcast_ref::<io::Error>() {
        // Its `source` skips the error that it wraps.
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as _),
        None => cause.source(),
    })
}

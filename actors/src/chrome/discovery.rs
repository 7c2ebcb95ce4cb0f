//! Finds a browser that is running, and opens its socket.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::ready;
use futures_util::{SinkExt, StreamExt};
use gleaner_policy::site::is_localhost;
use gleaner_policy::socket::{self, Handshake};
use reqwest::{Client, RequestBuilder};
use serde_json::Value;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{self, Message};
use url::{Position, Url};

use super::connection::{Connection, LONGEST_MESSAGE, is_browser};
use crate::{ChromeConfig, Code, Error, Fetcher};

const HOST: &str = "127.0.0.1";
const PORT: u16 = 9222;
const LAST_PORT: u16 = 9245;
/// Where the browsers keep their profiles, under the platform's folder for settings.
const PROFILES: [&str; 8] = [
    "google-chrome",
    "chromium",
    "microsoft-edge",
    "Google/Chrome",
    "Chromium",
    "Microsoft Edge",
    "Microsoft/Edge",
    "BraveSoftware/Brave-Browser",
];

const PROBE_TIME: Duration = Duration::from_secs(2);
/// A user's own browser may first ask them whether to allow it.
const CONSENT_TIME: Duration = Duration::from_secs(20);
const LONGEST_VERSION: usize = 64 << 10;

const FIX: &str = "start Chrome with --remote-debugging-port=9222 and a --user-data-dir of its own, name its port with \
    --cdp-endpoint, or pass --launch";

/// Where to look, in order. The usual places count only if the operator has named none and wants none started, so that
/// nobody's own browser is taken in place of the one that was meant.
pub fn places(config: &ChromeConfig) -> Vec<Url> {
    let at = |host: &str, port: u16| Url::parse(&format!("http://{host}:{port}")).ok();
    let is_any_named = config.endpoint.is_some()
        || config.host.is_some()
        || config.port.is_some()
        || config.user_data_dir.is_some()
        || !config.ports.is_empty();
    let is_usual = !is_any_named && !config.launch;
    let has_address = is_usual || config.host.is_some() || config.port.is_some();
    let address = at(config.host.as_deref().unwrap_or(HOST), config.port.unwrap_or(PORT)).filter(|_| has_address);
    let profiles = if is_usual { usual_profiles() } else { Vec::from_iter(config.user_data_dir.clone()) };
    let ports = config.ports.iter().cloned().chain(is_usual.then_some(PORT + 1..=LAST_PORT)).flatten();
    let by_file = profiles.iter().filter_map(|profile| active_port(profile));
    config
        .endpoint
        .clone()
        .into_iter()
        .chain(address)
        .chain(by_file)
        .chain(ports.filter_map(|port| at(HOST, port)))
        .collect()
}

/// The place that an agent means by `wanted`, if the flags have it.
pub fn allowed(config: &ChromeConfig, wanted: &Url) -> Result<Url, Error> {
    let address = |url: &Url| {
        (
            url.host_str().map(|host| if is_localhost(host) { HOST } else { host }.to_owned()),
            url.port_or_known_default(),
        )
    };
    places(config).into_iter().find(|place| address(place) == address(wanted)).ok_or_else(|| {
        let fix = "leave it out, or ask the operator to add it with --cdp-endpoint or --cdp-ports";
        Error::new(Code::Blocked, "the flags do not allow that endpoint", fix)
    })
}

/// Connects to the first of `places` that has a browser.
pub async fn attach(places: &[Url], fetcher: &Fetcher) -> Result<Arc<Connection>, Error> {
    let mut outcome = "no place to look for one is named";
    for place in places {
        match try_place(place, &fetcher.direct_client()?).await {
            Ok(connection) => return Ok(connection),
            Err(why) => outcome = why,
        }
    }
    let cause = match places {
        [] => format!("no browser was found: {outcome}"),
        [place] => format!("there is no browser at {}: {outcome}", address_of(place)),
        [first, rest @ ..] => {
            format!("there is no browser at {}, nor at {} other places", address_of(first), rest.len())
        }
    };
    Err(Error::new(Code::NotConfigured, cause, FIX))
}

async fn try_place(place: &Url, client: &Client) -> Result<Arc<Connection>, &'static str> {
    const SILENT: &str = "it does not answer";
    let (address, patience) = match socket::http_url(place) {
        Some(address) => (address, CONSENT_TIME),
        None => (timeout(PROBE_TIME, socket_of(place, client)).await.map_err(|_| SILENT)??, PROBE_TIME * 2),
    };
    let connect = async {
        let connection = open_socket(&address, client).await?;
        connection.greet().await.ok().map(|()| connection)
    };
    timeout(patience, connect).await.map_err(|_| SILENT)?.ok_or("it does not speak Chrome's DevTools protocol")
}

/// The host stays the one that was asked, whatever the reply says.
async fn socket_of(place: &Url, client: &Client) -> Result<Url, &'static str> {
    const OTHER: &str = "what listens there is not Chrome, Edge or Brave";
    let mut address = place.clone();
    address.set_path(&format!("{}/json/version", place.path().trim_end_matches('/')));
    let mut reply = get(&address, client)
        .send()
        .await
        .map_err(|error| if error.is_connect() { "nothing listens there" } else { OTHER })?;
    let mut body = Vec::new();
    while let Some(piece) = reply.chunk().await.map_err(|_| OTHER)?.filter(|_| body.len() < LONGEST_VERSION) {
        body.extend_from_slice(&piece);
    }
    let version: Value = serde_json::from_slice(&body).map_err(|_| OTHER)?;
    let named =
        version["webSocketDebuggerUrl"].as_str().filter(|_| version["Browser"].as_str().is_some_and(is_browser));
    address.set_path(named.and_then(|named| Url::parse(named).ok()).ok_or(OTHER)?.path());
    Ok(address)
}

async fn open_socket(address: &Url, client: &Client) -> Option<Arc<Connection>> {
    let mut nonce = [0; 16];
    getrandom::fill(&mut nonce).ok()?;
    // Chrome refuses any origin that it was not started with.
    let headers = Handshake::new(&[], nonce).headers("").collect::<Vec<_>>();
    let reply = headers
        .into_iter()
        .fold(get(address, client), |request, (name, value)| request.header(name, value))
        .send()
        .await
        .ok()?;
    let config =
        WebSocketConfig::default().max_message_size(Some(LONGEST_MESSAGE)).max_frame_size(Some(LONGEST_MESSAGE));
    let (sink, stream) =
        WebSocketStream::from_raw_socket(reply.upgrade().await.ok()?, Role::Client, Some(config)).await.split();
    let sink = sink.with(|text: String| ready(Ok::<_, tungstenite::Error>(Message::text(text))));
    let stream = stream.scan((), |(), message| ready(message.ok().map(|message| message.into_data().into())));
    Some(Connection::over(sink, stream, format!("at {}", address_of(address)), None))
}

/// Chrome answers only to an IP address or `localhost`, and a container is reached by a bare name.
fn get(address: &Url, client: &Client) -> RequestBuilder {
    let request = client.get(address.clone());
    if address.domain().is_some_and(|name| !name.contains('.')) { request.header("host", "localhost") } else { request }
}

fn address_of(place: &Url) -> &str {
    &place[Position::BeforeHost..Position::AfterPort]
}

fn usual_profiles() -> Vec<PathBuf> {
    let folder = |name| Some(dirs::config_local_dir()?.join(name).join(if cfg!(windows) { "User Data" } else { "" }));
    PROFILES.into_iter().filter_map(folder).collect()
}

/// A browser that is being debugged writes its port and its socket's path into its profile.
fn active_port(profile: &Path) -> Option<Url> {
    let file = std::fs::read_to_string(profile.join("DevToolsActivePort")).ok()?;
    let mut lines = file.lines().map(str::trim);
    let mut url = Url::parse(&format!("ws://{HOST}:{}", lines.next()?.parse::<u16>().ok()?)).ok()?;
    url.set_path(lines.next()?);
    Some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn addresses(config: &ChromeConfig) -> Vec<String> {
        places(config)
            .iter()
            .filter(|place| place.scheme() == "http")
            .map(|place| address_of(place).to_owned())
            .collect()
    }

    #[test]
    fn the_usual_places_count_only_if_none_is_named() {
        let usual = addresses(&ChromeConfig::default());
        assert_eq!((usual.len(), &*usual[0], &*usual[23]), (24, "127.0.0.1:9222", "127.0.0.1:9245"));
        assert!(addresses(&ChromeConfig { launch: true, ..ChromeConfig::default() }).is_empty());
        let endpoint = "http://a.test:1".parse().ok();
        let named = ChromeConfig { endpoint, port: Some(2), ports: vec![3..=4], ..ChromeConfig::default() };
        assert_eq!(addresses(&named), ["a.test:1", "127.0.0.1:2", "127.0.0.1:3", "127.0.0.1:4"]);

        let find = |wanted: &str| allowed(&named, &wanted.parse().unwrap()).map(String::from).ok();
        assert_eq!(find("ws://localhost:3/elsewhere").as_deref(), Some("http://127.0.0.1:3/"));
        assert!(["http://127.0.0.1:9222", "http://b.test:1", "http://a.test:2"].iter().all(|it| find(it).is_none()));
    }
}

//! The only way out for a browser that we started: a SOCKS5 proxy on loopback, with the address guard in it.
//!
//! Every connection of every frame, worker and socket passes it, and Chrome leaves names to it to resolve. So the
//! address that is checked is the address that is connected to. <https://www.rfc-editor.org/rfc/rfc1928>

use std::collections::VecDeque;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use crate::{Error, Fetcher};

const MOST_REMEMBERED: usize = 256;
const GRANTED: u8 = 0;
const REFUSED: u8 = 2;

pub struct Gate {
    pub port: u16,
    failures: Arc<Mutex<Failures>>,
    _task: AbortOnDropHandle<()>,
}

/// By host and port, the latest last.
type Failures = VecDeque<(String, Error)>;

impl Gate {
    pub async fn open(fetcher: &Fetcher) -> io::Result<Gate> {
        let (listener, failures) =
            (TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?, Arc::<Mutex<Failures>>::default());
        let (port, fetcher, own) = (listener.local_addr()?.port(), fetcher.clone(), failures.clone());
        let task = tokio::spawn(async move {
            let mut tunnels = JoinSet::new();
            loop {
                match listener.accept().await {
                    Ok((browser, _)) => _ = tunnels.spawn(serve(browser, fetcher.clone(), own.clone())),
                    // Descriptors have run out, until a tunnel ends.
                    Err(_) => tokio::time::sleep(std::time::Duration::from_millis(50)).await,
                }
                while tunnels.try_join_next().is_some() {}
            }
        });
        Ok(Gate { port, failures, _task: AbortOnDropHandle::new(task) })
    }

    /// Why the last connection to `url`'s host failed. Chrome knows only that it did.
    pub fn failure(&self, url: &Url) -> Option<Error> {
        self.failures.lock().iter().find(|(place, _)| *place == place_of(url)).map(|(_, error)| error.clone())
    }
}

async fn serve(mut browser: TcpStream, fetcher: Fetcher, failures: Arc<Mutex<Failures>>) -> io::Result<()> {
    browser.set_nodelay(true)?;
    let url = read_request(&mut browser).await?;
    failures.lock().retain(|(place, _)| *place != place_of(&url));
    let outcome = fetcher.tunnel(&url).await.map_err(|error| remember(&mut failures.lock(), &url, error));
    browser.write_all(&[5, if outcome.is_ok() { GRANTED } else { REFUSED }, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
    let Ok(mut site) = outcome else { return Ok(()) };
    site.set_nodelay(true)?;
    tokio::io::copy_bidirectional_with_sizes(&mut browser, &mut site, 16 << 10, 64 << 10).await.map(drop)
}

/// The host and port that the browser wants, as an address for the guard.
async fn read_request(browser: &mut TcpStream) -> io::Result<Url> {
    async fn counted(browser: &mut TcpStream) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; browser.read_u8().await?.into()];
        browser.read_exact(&mut bytes).await.map(|_| bytes)
    }
    let (_version, _methods) = (browser.read_u8().await?, counted(browser).await?);
    browser.write_all(&[5, 0]).await?;
    let host = match browser.read_u32().await?.to_be_bytes() {
        [5, 1, _, 1] => Ipv4Addr::from(browser.read_u32().await?).to_string(),
        [5, 1, _, 3] => String::from_utf8_lossy(&counted(browser).await?).into_owned(),
        [5, 1, _, 4] => Ipv6Addr::from(browser.read_u128().await?).to_string(),
        _ => return Err(io::ErrorKind::Unsupported.into()),
    };
    let host = host.parse::<Ipv6Addr>().map_or(host, |address| format!("[{address}]"));
    let (host, port) = (url::Host::parse(&host).map_err(io::Error::other)?, browser.read_u16().await?);
    Url::parse(&format!("{}://{host}:{port}", if port == 80 { "http" } else { "https" })).map_err(io::Error::other)
}

fn place_of(url: &Url) -> String {
    format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default())
}

fn remember(list: &mut Failures, url: &Url, error: Error) {
    let place = place_of(url);
    list.retain(|(own, _)| *own != place);
    list.push_back((place, error));
    if list.len() > MOST_REMEMBERED {
        list.pop_front();
    }
}

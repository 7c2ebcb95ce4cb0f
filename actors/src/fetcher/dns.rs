//! Name resolution with the address guard in it, so that the address checked is the address connected to.

use std::error::Error;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::time::Duration;

use gleaner_policy::address::{Special, classify};
use gleaner_policy::site::is_localhost;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use tokio::sync::Semaphore;

/// Behind a proxy there may be no DNS to answer at all.
const PROXIED_LOOKUP_TIMEOUT: Duration = Duration::from_secs(3);

/// A look-up holds a thread and cannot be cancelled, so names that never resolve must not take all of tokio's.
static LOOKUPS: Semaphore = Semaphore::const_new(128);

/// Where a request may go. As a resolver, it hands out only such addresses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reach {
    Public,
    Any,
}

/// A name that resolves only to addresses out of reach.
#[derive(Debug, thiserror::Error)]
#[error("the name resolves to a {0} address")]
pub struct OutOfReach(pub Special);

impl Reach {
    /// The addresses of `name` that are within reach, with no port.
    pub async fn addresses(self, name: &str) -> Result<Vec<SocketAddr>, Box<dyn Error + Send + Sync>> {
        let mut addresses = look_up(name).await?;
        if let (Reach::Public, Some(special)) = (self, first_special(&addresses)) {
            addresses.retain(|address| classify(address.ip()).is_none());
            if addresses.is_empty() {
                return Err(OutOfReach(special).into());
            }
        }
        Ok(addresses)
    }
}

impl Resolve for Reach {
    fn resolve(&self, name: Name) -> Resolving {
        let reach = *self;
        Box::pin(async move { Ok(Box::new(reach.addresses(name.as_str()).await?.into_iter()) as Addrs) })
    }
}

/// Checks a name that a proxy will resolve for itself. The proxy may pick any of its addresses, so all must be public.
pub async fn check_for_proxy(name: &str) -> Result<(), OutOfReach> {
    match tokio::time::timeout(PROXIED_LOOKUP_TIMEOUT, look_up(name)).await {
        Ok(Ok(addresses)) => first_special(&addresses).map(OutOfReach).map_or(Ok(()), Err),
        _ => Ok(()),
    }
}

fn first_special(addresses: &[SocketAddr]) -> Option<Special> {
    addresses.iter().find_map(|address| classify(address.ip()))
}

/// Special-use names never go to a name server (RFC 6761 and 7686).
async fn look_up(name: &str) -> io::Result<Vec<SocketAddr>> {
    if is_localhost(name) {
        Ok(vec![(Ipv4Addr::LOCALHOST, 0).into(), (Ipv6Addr::LOCALHOST, 0).into()])
    } else if matches!(name.trim_end_matches('.').rsplit('.').next(), Some("invalid" | "onion")) {
        Err(io::ErrorKind::NotFound.into())
    } else {
        let (permit, name) = (LOOKUPS.acquire().await, name.to_owned());
        let holding_permit = move || {
            let _permit = permit;
            (name, 0).to_socket_addrs().map(Iterator::collect)
        };
        tokio::task::spawn_blocking(holding_permit).await?
    }
}

//! What the operator chooses. The defaults are the flags' defaults.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use gleaner_policy::hosts::HostPattern;
use url::Url;

use crate::{Choice, NatsUrl};

/// The settings of all actors.
#[derive(Clone, Debug)]
pub struct Config {
    /// How to fetch.
    pub fetch: FetchConfig,
    /// How to run scripts.
    pub render: RenderConfig,
    /// How long sessions last, and what they start from.
    pub sessions: SessionConfig,
    /// Where Chrome is, for what needs it.
    pub chrome: ChromeConfig,
    /// The filter lists and extensions.
    pub addons: AddonConfig,
    /// Where downloads are saved. Without it they are only read.
    pub output_dir: Option<PathBuf>,
    /// Whether a document that robots.txt disallows is refused.
    pub respect_robots: bool,
    /// Whether the writes that sessions make are noted, to be offered behind the gate.
    pub notes_writes: bool,
    /// Whether `gleaner approve` can approve one.
    pub terminal_approval: bool,
    /// Bytes for caches, Pages and downloads together.
    pub max_memory: usize,
    /// How many tenants share the limits.
    pub tenants: usize,
    /// Where crawl jobs are shared with other machines.
    pub nats: NatsConfig,
}

impl Default for Config {
    fn default() -> Config {
        Config {
            fetch: FetchConfig::default(),
            render: RenderConfig::default(),
            sessions: SessionConfig::default(),
            chrome: ChromeConfig::default(),
            addons: AddonConfig::default(),
            output_dir: None,
            respect_robots: false,
            notes_writes: false,
            terminal_approval: false,
            max_memory: 2048 << 20,
            tenants: 1,
            nats: NatsConfig { servers: Vec::new(), replicas: 1 },
        }
    }
}

/// The settings of the Fetcher and its HostLimiters.
#[derive(Clone, Debug)]
pub struct FetchConfig {
    /// Whether documents may come from private addresses.
    pub allow_private: bool,
    /// Whether pages' own requests may go to private addresses.
    pub js_allow_private: bool,
    /// The hosts that may be contacted. Empty means any.
    pub only_hosts: Vec<HostPattern>,
    /// Requests a second for each host. `None` and 0 mean no limit.
    pub rate_limit: Option<f64>,
    /// Requests that may go at once before the rate limit applies.
    pub rate_burst: u32,
    /// Further tries of a GET or HEAD.
    pub retries: u32,
    /// For one fetch, with its redirects and retries.
    pub timeout: Duration,
    /// Bytes in one reply, after decoding.
    pub max_body: usize,
    /// The URL of an HTTP or SOCKS proxy. Without one, the environment's applies.
    pub proxy: Option<String>,
    /// The proxies that a session may pick: each name with its URL.
    pub named_proxies: Vec<(String, String)>,
    /// A PEM file of roots to trust beside the system's.
    pub ca_file: Option<PathBuf>,
    /// The `User-Agent` header.
    pub user_agent: String,
    /// Whether requests are to look like Chrome's.
    pub tls_mimic: bool,
    /// The `Accept-Language` header.
    pub accept_language: String,
    /// Whether scripts and style sheets are cached.
    pub asset_cache: bool,
}

impl Default for FetchConfig {
    fn default() -> FetchConfig {
        FetchConfig {
            allow_private: false,
            js_allow_private: false,
            only_hosts: Vec::new(),
            rate_limit: None,
            rate_burst: 10,
            retries: 2,
            timeout: Duration::from_secs(30),
            max_body: 32 << 20,
            proxy: None,
            named_proxies: Vec::new(),
            ca_file: None,
            user_agent: FetchConfig::default_user_agent(false),
            tls_mimic: false,
            accept_language: "en-US,en;q=0.9".to_owned(),
            asset_cache: true,
        }
    }
}

impl FetchConfig {
    /// Sites choose their markup and scripts by the browser's tokens. Unless it mimics Chrome, a last one says who we are.
    pub fn default_user_agent(tls_mimic: bool) -> String {
        [CHROME, if tls_mimic { "" } else { concat!(" gleaner/", env!("CARGO_PKG_VERSION")) }].concat()
    }
}

/// The settings of the RendererPool and its Renderers.
#[derive(Clone, Debug)]
pub struct RenderConfig {
    /// Whether no script ever runs.
    pub disable_js: bool,
    /// Whether scripts can make no requests. Those that the HTML itself names are still loaded.
    pub no_network: bool,
    /// Whether scripts may read other origins' replies without their consent.
    pub allow_cross_origin: bool,
    /// Whether pages' Content-Security-Policy is ignored.
    pub no_csp: bool,
    /// Whether `integrity` is ignored.
    pub no_sri: bool,
    /// For one render.
    pub timeout: Duration,
    /// Bytes that one render may send and receive. 0 is no cap.
    pub max_bytes: usize,
    /// Requests that one render may make. 0 is no cap.
    pub max_requests: usize,
    /// Bytes for one page's scripts and tree. 0 is no cap.
    pub memory_limit: usize,
    /// The most idle workers that are kept once scripts have been needed.
    pub prewarm: usize,
    /// Renders that compute at once. `None` follows the cores.
    pub concurrency: Option<usize>,
    /// Tabs whose scripts are kept between calls.
    pub max_live: usize,
}

impl Default for RenderConfig {
    fn default() -> RenderConfig {
        RenderConfig {
            disable_js: false,
            no_network: false,
            allow_cross_origin: false,
            no_csp: false,
            no_sri: false,
            timeout: Duration::from_secs(5),
            max_bytes: 64 << 20,
            max_requests: 0,
            memory_limit: 1024 << 20,
            prewarm: 4,
            concurrency: None,
            max_live: 16,
        }
    }
}

/// The settings of the Sessions.
#[derive(Clone, Debug)]
pub struct SessionConfig {
    /// How long a session lasts without a call.
    pub ttl: Duration,
    /// The most sessions of all tenants together.
    pub cap: usize,
    /// Where profiles are saved. `None` is the platform's place.
    pub state_dir: Option<PathBuf>,
    /// The profile of every session that names none.
    pub storage_state: Option<PathBuf>,
}

impl Default for SessionConfig {
    fn default() -> SessionConfig {
        SessionConfig { ttl: Duration::from_mins(30), cap: 256, state_dir: None, storage_state: None }
    }
}

/// The settings of Chrome. With no place named and no launch, the usual ports and the user's profiles are tried.
#[derive(Clone, Debug)]
pub struct ChromeConfig {
    /// Whether the operator has asked for Chrome at all.
    pub is_configured: bool,
    /// Whether a session moves there when it is first driven.
    pub is_default: bool,
    /// A DevTools address, by HTTP or WebSocket.
    pub endpoint: Option<Url>,
    /// The host of the debugging port.
    pub host: Option<String>,
    /// That port.
    pub port: Option<u16>,
    /// Further ports, on loopback.
    pub ports: Vec<RangeInclusive<u16>>,
    /// Whether a browser is started if none of the named places has one.
    pub launch: bool,
    /// Whether that has no windows.
    pub headless: bool,
    /// The program to start.
    pub executable: Option<PathBuf>,
    /// The profile to start it with, or to find it by.
    pub user_data_dir: Option<PathBuf>,
    /// The user's tab that a session begins in.
    pub choice: Choice,
    /// Whether requests are logged.
    pub captures_network: bool,
    /// How long timers and changes may hold up the reply to an action.
    pub settle: Duration,
}

impl Default for ChromeConfig {
    fn default() -> ChromeConfig {
        ChromeConfig {
            is_configured: false,
            is_default: false,
            endpoint: None,
            host: None,
            port: None,
            ports: Vec::new(),
            launch: false,
            headless: false,
            executable: None,
            user_data_dir: None,
            choice: Choice::default(),
            captures_network: false,
            settle: Duration::from_millis(500),
        }
    }
}

/// What the operator adds to the browser.
#[derive(Clone, Debug, Default)]
pub struct AddonConfig {
    /// Files in Adblock's syntax.
    pub filter_lists: Vec<PathBuf>,
    /// Folders and archives.
    pub extensions: Vec<PathBuf>,
    /// A folder of those.
    pub extensions_dir: Option<PathBuf>,
}

/// The settings of crawls across machines.
#[derive(Clone, Debug)]
pub struct NatsConfig {
    /// The servers of one cluster. With none, jobs stay on this machine.
    pub servers: Vec<NatsUrl>,
    /// How many of them keep a copy of a new job.
    pub replicas: usize,
}

const CHROME: &str =
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36";

//! What the operator chooses. Each field of [`Settings`] is a flag, a variable and a key of the config file.

mod browser;
mod layers;
mod search;
mod secret_env;
mod units;

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

pub use browser::{BrowserSettings, ConsoleLevel, SnapshotMode, endpoint};
use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, Args, Command, ValueEnum, ValueHint, value_parser};
use gleaner_actors::{AddonConfig, Config, FetchConfig, NatsConfig, NatsUrl, RenderConfig, SessionConfig};
use gleaner_policy::hosts::HostPattern;
use gleaner_policy::input::parse_url;
pub use layers::flags_beneath;
pub use secret_env::SecretEnv;
use tracing::level_filters::LevelFilter;
use url::Url;

use crate::tools::read::Tier;

// The doc comments are the help text.
#[derive(Args, Clone, Debug)]
#[group(skip)]
pub struct Settings {
    /// A TOML file whose keys are these flags
    #[arg(long, value_name = "FILE", help_heading = "Server")]
    pub config: Option<PathBuf>,
    /// Tools and presets to offer: core, read-only, standard, browser, browser-all, sites, full
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = "standard")]
    pub tools: Vec<String>,
    /// Tools and presets to leave out
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub disable_tools: Vec<String>,
    /// Time for one call of any tool; a bare number is milliseconds
    #[arg(long, value_name = "TIME", default_value = "50s", value_parser = units::milliseconds)]
    pub timeout_tool: Duration,
    /// Calls that may run or wait at once
    #[arg(long, value_name = "N", default_value = "1024", value_parser = value_parser!(u32).range(1..))]
    pub max_in_flight: u32,
    /// Memory for caches and pages together; a bare number is MiB
    #[arg(long, value_name = "SIZE", default_value = "2048", value_parser = units::size)]
    pub max_memory: usize,
    /// Serve /metrics, /healthz and /readyz at this host and port
    #[arg(long, value_name = "ADDRESS", value_parser = socket_address)]
    pub metrics_listen: Option<SocketAddr>,
    /// One of off, error, warn, info, debug, trace
    #[arg(long, value_name = "LEVEL", default_value = "warn")]
    pub log_level: LevelFilter,
    /// The form of the log on standard error
    #[arg(long, value_name = "FORMAT", default_value = "text", ignore_case = true)]
    pub log_format: LogFormat,

    /// Where `serve` listens; port 0 picks a free one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8931", value_parser = socket_address, help_heading = "Fleet")]
    pub listen: SocketAddr,
    /// Lines of name:token, one of which `serve` then asks of every client
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub auth_tokens: Option<PathBuf>,
    /// The names by which clients reach `serve`, beside localhost and IP addresses
    #[arg(long, value_name = "HOSTS", value_delimiter = ',')]
    pub allowed_hosts: Vec<HostPattern>,
    /// The NATS servers whose JetStream keeps crawl jobs, in which every node then takes part
    #[arg(long, value_name = "URL", value_delimiter = ',')]
    pub nats_url: Vec<NatsUrl>,
    /// How many servers of a NATS cluster keep a copy of each new job
    #[arg(long, value_name = "N", default_value = "1", value_parser = value_parser!(u8).range(1..=5))]
    pub nats_replicas: u8,

    /// The budget of a reply, up to 200000 [default: 6000, and none for `gleaner read`]
    #[arg(long, visible_alias = "max-output-tokens", value_name = "N", help_heading = "Replies")]
    pub max_tokens: Option<u32>,
    /// Add every field of a reply as structuredContent
    #[arg(long)]
    pub structured_output: bool,
    /// Ask sites for text/markdown before HTML
    #[arg(long)]
    pub prefer_markdown: bool,
    /// Drop the fence, and keep hidden text and live images
    #[arg(long)]
    pub no_safe_output: bool,
    /// Keep browse from asking for robots.txt and llms.txt
    #[arg(long)]
    pub no_site_hints: bool,

    /// Read pages at private addresses, such as localhost
    #[arg(long, help_heading = "Network")]
    pub allow_private: bool,
    /// The only hosts to contact, such as example.com or *.example.com
    #[arg(long, value_name = "HOSTS", value_delimiter = ',')]
    pub only_hosts: Vec<HostPattern>,
    /// Refuse the documents that a site's robots.txt disallows
    #[arg(long)]
    pub respect_robots: bool,
    /// A variable that token_env, password_env and {{NAME}} may name, and where it may be sent
    #[arg(long, value_name = "NAME[=ORIGIN]", value_delimiter = ',')]
    pub secret_env: Vec<SecretEnv>,
    /// Requests a second for each host
    #[arg(long, value_name = "RATE", default_value = "off", value_parser = units::rate)]
    pub rate_limit: f64,
    /// Requests that may go at once before the rate limit applies
    #[arg(long, value_name = "N", default_value = "10", value_parser = value_parser!(u32).range(1..))]
    pub rate_burst: u32,
    /// Further tries after a 429, a 5xx or a broken connection
    #[arg(long, value_name = "N", default_value = "2")]
    pub retries: u32,
    /// Time for one fetch, retries included; a bare number is seconds
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = units::seconds)]
    pub timeout: Duration,
    /// The largest response, after decompression; a bare number is MiB
    #[arg(long, value_name = "SIZE", default_value = "32", value_parser = units::size)]
    pub max_body: usize,
    /// An HTTP or SOCKS proxy; one with a name is for sessions to pick [default: from HTTPS_PROXY, HTTP_PROXY and NO_PROXY]
    #[arg(long, value_name = "[NAME=]URL")]
    pub proxy: Vec<String>,
    /// PEM certificates to trust beside the system's
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub ca_file: Option<PathBuf>,
    /// The User-Agent header [default: Chrome's, followed by gleaner/VERSION]
    #[arg(long, value_name = "TEXT")]
    pub user_agent: Option<String>,
    /// Send Chrome's headers and HTTP/2 settings, and a ClientHello near to its own
    #[arg(long)]
    pub tls_mimic: bool,
    /// The Accept-Language header, which scripts see too
    #[arg(long, value_name = "LANGUAGES", default_value = "en-US,en;q=0.9")]
    pub accept_language: String,
    /// The Wayback Machine that read's archive asks
    #[arg(long, value_name = "URL", default_value = "https://archive.org", value_parser = parse_url)]
    pub archive_endpoint: Url,

    /// Who answers search: searxng, brave, duckduckgo, bing, mojeek, github, arxiv, hackernews, wikipedia, or web for all that need no set-up
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = "Search")]
    pub search_provider: Vec<search::Providers>,
    /// Where a provider is asked
    #[arg(long, value_name = "[NAME=]URL")]
    pub search_endpoint: Vec<search::Endpoint>,

    /// How long a session lasts without a call; a bare number is seconds
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = units::seconds, help_heading = "Sessions")]
    pub session_ttl: Duration,
    /// The most sessions; past it, the least recently used ends [default: 256, and 4096 under `serve`]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub session_cap: Option<u32>,
    /// Where saved profiles and crawls are kept [default: the platform's folder for state]
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub state_dir: Option<PathBuf>,
    /// A Playwright storage state that every session starts from
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub storage_state: Option<PathBuf>,
    /// Where downloads are saved, and all that a tool writes [default: none for downloads, else a temporary folder]
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub output_dir: Option<PathBuf>,
    /// The only folder that files are uploaded from
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub upload_dir: Option<PathBuf>,
    /// Let `gleaner approve` approve a site's writes; an agent with a shell could run it too
    #[arg(long)]
    pub terminal_approval: bool,

    /// Run scripts, which is the default
    #[arg(long, default_value = "true", help_heading = "Scripts")]
    pub js: bool,
    /// Run no scripts, whatever a call asks for
    #[arg(long)]
    pub disable_js: bool,
    /// Run scripts never (1), always (2), when the HTML looks like an empty shell (auto), or in Chrome (chrome)
    #[arg(long, default_value = "2", ignore_case = true)]
    pub tier: Tier,
    /// Run scripts, but let them make no requests
    #[arg(long)]
    pub js_no_network: bool,
    /// Let pages' own requests reach private addresses
    #[arg(long)]
    pub js_allow_private: bool,
    /// Let scripts read other origins without CORS
    #[arg(long)]
    pub js_allow_cross_origin: bool,
    /// Ignore pages' Content-Security-Policy
    #[arg(long)]
    pub no_csp: bool,
    /// Run scripts that do not match their integrity hash
    #[arg(long)]
    pub no_sri: bool,
    /// Time for one render; a bare number is seconds
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = units::seconds)]
    pub js_timeout: Duration,
    /// Traffic for one render; a bare number is MiB, and 0 is no cap
    #[arg(long, value_name = "SIZE", default_value = "64", value_parser = units::size_or_zero)]
    pub js_max_bytes: usize,
    /// Requests for one render; 0 is no cap
    #[arg(long, value_name = "N", default_value = "0")]
    pub js_max_requests: usize,
    /// Memory for one page; a bare number is MiB, and 0 is no cap
    #[arg(long, value_name = "SIZE", default_value = "1024", value_parser = units::size_or_zero)]
    pub js_memory_limit: usize,
    /// The most workers kept ready once scripts have been needed
    #[arg(long, value_name = "N", default_value = "4")]
    pub js_prewarm: u16,
    /// Renders at once; auto follows the cores, from 4 to 16
    #[arg(long, value_name = "N", default_value = "auto", value_parser = units::count_or_auto)]
    pub js_concurrency: u16,
    /// Tabs whose scripts stay live between calls; the least recently used goes first
    #[arg(long, value_name = "N", default_value = "16", value_parser = clap::value_parser!(u16).range(1..))]
    pub js_max_live: u16,
    /// Cache scripts and style sheets, which is the default
    #[arg(long, default_value = "true")]
    pub js_asset_cache: bool,

    /// A list in Adblock's syntax, such as EasyList, whose rules stop requests and hide elements
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Blocking")]
    pub filter_list: Vec<PathBuf>,
    /// A WebExtension: a folder, or a .zip, .xpi or .crx
    #[arg(long, value_name = "PATH", value_hint = ValueHint::FilePath)]
    pub extension: Vec<PathBuf>,
    /// A folder, each extension in which is loaded
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub extensions_dir: Option<PathBuf>,

    #[command(flatten)]
    pub browser: BrowserSettings,
}

/// How the log is written.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

impl Settings {
    /// The budget that a call asks for, or else `--max-tokens`, unless that is 0.
    pub fn token_budget(&self, asked: Option<u32>) -> Option<u32> {
        asked.or(self.max_tokens).filter(|&tokens| tokens > 0)
    }

    /// Adds the flags to `command`.
    pub fn define(command: Command) -> Command {
        let mut heading = None;
        Settings::augment_args(command).args_override_self(true).mut_args(|flag| {
            // A heading holds until the next.
            heading = flag.get_help_heading().map(str::to_owned).or(heading.take());
            let flag = flag.help_heading(heading.clone().unwrap_or_default());
            match flag.get_action() {
                // A switch takes `=false`, so that a flag can undo what a variable or the file turned on.
                ArgAction::SetTrue => switch(flag.value_parser(BoolishValueParser::new())),
                _ => flag,
            }
        })
    }

    /// The part that is the actors' to apply.
    pub fn actors(&self) -> Config {
        let fetch = FetchConfig {
            allow_private: self.allow_private,
            js_allow_private: self.js_allow_private,
            only_hosts: self.only_hosts.clone(),
            rate_limit: Some(self.rate_limit).filter(|&rate| rate > 0.0),
            rate_burst: self.rate_burst,
            retries: self.retries,
            timeout: self.timeout,
            max_body: self.max_body,
            proxy: self.proxy.iter().rfind(|proxy| named(proxy).is_none()).cloned(),
            named_proxies: self.proxy.iter().filter_map(|proxy| named(proxy)).collect(),
            ca_file: self.ca_file.clone(),
            user_agent: self.user_agent.clone().unwrap_or_else(|| FetchConfig::default_user_agent(self.tls_mimic)),
            tls_mimic: self.tls_mimic,
            accept_language: self.accept_language.clone(),
            asset_cache: self.js_asset_cache,
        };
        let render = RenderConfig {
            disable_js: !self.runs_scripts(),
            no_network: self.js_no_network,
            allow_cross_origin: self.js_allow_cross_origin,
            no_csp: self.no_csp,
            no_sri: self.no_sri,
            timeout: self.js_timeout,
            max_bytes: self.js_max_bytes,
            max_requests: self.js_max_requests,
            memory_limit: self.js_memory_limit,
            max_live: self.js_max_live.into(),
            prewarm: self.js_prewarm.into(),
            concurrency: Some(self.js_concurrency.into()).filter(|&count| count > 0),
        };
        let sessions = SessionConfig {
            ttl: self.session_ttl,
            cap: self.session_cap.map_or(SessionConfig::default().cap, |cap| cap as usize),
            state_dir: self.state_dir.clone(),
            storage_state: self.storage_state.clone(),
        };
        Config {
            fetch,
            render,
            sessions,
            chrome: self.browser.chrome(),
            addons: AddonConfig {
                filter_lists: self.filter_list.clone(),
                extensions: self.extension.clone(),
                extensions_dir: self.extensions_dir.clone(),
            },
            output_dir: self.output_dir.clone(),
            respect_robots: self.respect_robots,
            notes_writes: false,
            terminal_approval: self.terminal_approval,
            max_memory: self.max_memory,
            tenants: 1,
            nats: NatsConfig { servers: self.nats_url.clone(), replicas: self.nats_replicas.into() },
        }
    }

    /// Whether any script may run.
    pub fn runs_scripts(&self) -> bool {
        self.js && !self.disable_js
    }
}

/// Makes `flag` mean true by itself, and take `=true` or `=false`.
pub fn switch(flag: Arg) -> Arg {
    let flag = if flag.get_default_values().is_empty() { flag.default_value("false") } else { flag };
    flag.action(ArgAction::Set)
        .required(false)
        .num_args(0..=1)
        .require_equals(true)
        .default_missing_value("true")
        .value_name("BOOL")
        .hide_possible_values(true)
        .hide_default_value(true)
}

/// The two halves of `NAME=URL`. A password may hold a `=` too, but a colon comes before it.
fn named(text: &str) -> Option<(String, String)> {
    let (name, url) = text.split_once('=').filter(|(name, _)| !name.contains([':', '/', '@']))?;
    Some((name.trim().to_owned(), url.to_owned()))
}

fn socket_address(text: &str) -> Result<SocketAddr, &'static str> {
    let first = text.to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
    first.ok_or("expected a host and a port, such as 127.0.0.1:9464")
}

#[cfg(test)]
pub mod tests {
    use clap::FromArgMatches;

    use super::*;

    pub fn settings(flags: &[&str]) -> Settings {
        let command = Settings::define(Command::new("gleaner").no_binary_name(true));
        Settings::from_arg_matches(&command.try_get_matches_from(flags).unwrap()).unwrap()
    }

    #[test]
    fn the_defaults_are_the_actors_own() {
        assert_eq!(format!("{:#?}", settings(&[]).actors()), format!("{:#?}", Config::default()));
    }

    #[test]
    fn the_manual_has_every_flag_with_its_default_and_no_other() {
        let rows = include_str!("../../docs/configuration.md").lines().filter(|line| line.starts_with("| `--"));
        let documented: Vec<(&str, &str)> =
            rows.map(|row| (row[5..].split([' ', '`']).next().unwrap(), row.split(" | ").nth(1).unwrap())).collect();
        let command = Settings::define(Command::new("gleaner"));
        let names: Vec<&str> = command.get_arguments().filter_map(Arg::get_long).collect();
        assert_eq!(documented.iter().map(|(name, _)| *name).collect::<Vec<_>>(), names);
        for (flag, (name, default)) in command.get_arguments().zip(documented) {
            if let [value] = flag.get_default_values() {
                assert_eq!(default, format!("`{}`", value.display()), "the default of --{name}");
            }
        }
    }
}

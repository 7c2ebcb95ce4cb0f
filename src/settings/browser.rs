//! The settings of the `browser_*` tools and of Chrome.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum, ValueHint, value_parser};
use gleaner_actors::{Choice, ChromeConfig};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::units;

const MOST_PORTS: u16 = 256;

// The doc comments are the help text.
#[derive(Args, Clone, Debug)]
#[group(skip)]
pub struct BrowserSettings {
    /// What the browser_* tools drive [default: chrome with --cdp-endpoint or --launch, else builtin]
    #[arg(long, value_name = "BACKEND", ignore_case = true, help_heading = "Driving pages")]
    pub browser: Option<Backend>,
    /// What stands before the names of those tools
    #[arg(long, value_name = "TEXT", default_value = "browser_")]
    pub prefix: String,
    /// How much a snapshot shows unless the call says
    #[arg(long, value_name = "MODE", default_value = "interactive", ignore_case = true)]
    pub snapshot_mode: SnapshotMode,
    /// Give each line of a snapshot its element's box, in Chrome
    #[arg(long)]
    pub snapshot_boxes: bool,
    /// The least grave messages that console_messages lists unless the call says
    #[arg(long, value_name = "LEVEL", default_value = "info", ignore_case = true)]
    pub console_level: ConsoleLevel,
    /// Whether a screenshot is attached to its reply, or only saved
    #[arg(long, value_name = "CHOICE", default_value = "allow", ignore_case = true)]
    pub image_responses: ImageResponses,
    /// Add each call's time to its reply's _meta
    #[arg(long)]
    pub debug: bool,

    /// Chrome's DevTools address, such as http://127.0.0.1:9222 or a ws:// one
    #[arg(long, value_name = "URL", value_parser = endpoint, help_heading = "Chrome")]
    pub cdp_endpoint: Option<Url>,
    /// The host of its debugging port [default: 127.0.0.1]
    #[arg(long, visible_alias = "host", value_name = "HOST", value_parser = host)]
    pub cdp_host: Option<String>,
    /// That port [default: 9222]
    #[arg(long, visible_alias = "port", value_name = "PORT", value_parser = value_parser!(u16).range(1..))]
    pub cdp_port: Option<u16>,
    /// Further ports to try on loopback [default: 9222-9245, unless a place is named or --launch is given]
    #[arg(long, value_name = "PORTS", value_delimiter = ',', value_parser = ports)]
    pub cdp_ports: Vec<RangeInclusive<u16>>,
    /// Start a browser if no place that is named has one
    #[arg(long)]
    pub launch: bool,
    /// Start it without windows
    #[arg(long)]
    pub headless: bool,
    /// The program to start [default: Chrome, Chromium, Edge or Brave, whichever is installed]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub executable_path: Option<PathBuf>,
    /// The profile to start it with, or to find it by [default: a temporary one]
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub user_data_dir: Option<PathBuf>,
    /// Begin in an open tab whose address has this text
    #[arg(long, value_name = "TEXT")]
    pub match_url: Option<String>,
    /// Begin in an open tab whose title has this text
    #[arg(long, value_name = "TEXT")]
    pub match_title: Option<String>,
    /// Which of the open tabs that fit, from 0
    #[arg(long, value_name = "N")]
    pub match_index: Option<usize>,
    /// Log Chrome's requests, for network_requests
    #[arg(long)]
    pub network_capture: bool,
    /// How long timers and changes may hold up the reply to an action; a bare number is milliseconds
    #[arg(long, value_name = "TIME", default_value = "500ms", value_parser = units::milliseconds)]
    pub timeout_settle: Duration,
    /// Print the browser that can be reached, and exit
    #[arg(long)]
    pub check: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Backend {
    Builtin,
    Chrome,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum SnapshotMode {
    Interactive,
    Full,
    Minimal,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ConsoleLevel {
    Error,
    Warning,
    Info,
    Debug,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ImageResponses {
    Allow,
    Omit,
}

impl BrowserSettings {
    /// Whether the operator has asked for Chrome, even if not for every session.
    pub fn has_chrome(&self) -> bool {
        self.browser == Some(Backend::Chrome) || self.cdp_endpoint.is_some() || self.launch
    }

    pub fn attaches_images(&self) -> bool {
        self.image_responses == ImageResponses::Allow
    }

    /// The part that is the actors' to apply.
    pub fn chrome(&self) -> ChromeConfig {
        ChromeConfig {
            is_configured: self.has_chrome(),
            is_default: self.has_chrome() && self.browser != Some(Backend::Builtin),
            endpoint: self.cdp_endpoint.clone(),
            host: self.cdp_host.clone(),
            port: self.cdp_port,
            ports: self.cdp_ports.clone(),
            launch: self.launch,
            headless: self.headless,
            executable: self.executable_path.clone(),
            user_data_dir: self.user_data_dir.clone(),
            choice: Choice { url: self.match_url.clone(), title: self.match_title.clone(), index: self.match_index },
            captures_network: self.network_capture,
            settle: self.timeout_settle,
        }
    }
}

/// A DevTools address as people write it.
pub fn endpoint(text: &str) -> Result<Url, &'static str> {
    let url =
        if text.contains("://") { Url::parse(text.trim()) } else { Url::parse(&format!("http://{}", text.trim())) };
    url.ok()
        .filter(|url| matches!(url.scheme(), "http" | "https" | "ws" | "wss"))
        .ok_or("expected an address such as http://127.0.0.1:9222")
}

fn host(text: &str) -> Result<String, &'static str> {
    let host = Host::parse(text.trim()).or_else(|_| Host::parse(&format!("[{}]", text.trim())));
    host.map(|host| host.to_string()).map_err(|_| "expected a host's name or address, with no port")
}

fn ports(text: &str) -> Result<RangeInclusive<u16>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = first.trim().parse::<u16>().ok().zip(last.trim().parse::<u16>().ok());
    let range =
        range.filter(|&(first, last)| first > 0 && last.checked_sub(first).is_some_and(|more| more < MOST_PORTS));
    range.map(|(first, last)| first..=last).ok_or("expected a port, or up to 256 of them such as 9222-9245")
}

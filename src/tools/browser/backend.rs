//! Which browser a session is in, how to get another, and what the server is set to.

use gleaner_actors::{Choice, Code, Error, Summons};
use gleaner_dom::Dom;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use url::Position;

use super::{Driver, Step};
use crate::reply::Reply;
use crate::settings::endpoint;
use crate::tools::page::shown_address;

const HOW_TO_REACH: &str = "Nothing has to be installed: the built-in engine does all but screenshots, PDFs and coordinates. \
    For those, or for the user's own sign-ins, the operator either starts gleaner with --launch, which runs an installed \
    Chrome, Chromium, Edge or Brave, or starts one with --remote-debugging-port=9222 and a --user-data-dir of its own. Then \
    pass --browser chrome, or call browser_connect.";

/// Moves the session to Chrome, or to a tab that the user has open there.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Connect {
    /// One that the server's flags allow
    #[schemars(length(min = 1))]
    cdp_endpoint: Option<String>,
    #[schemars(length(min = 1))]
    host: Option<String>,
    #[schemars(range(min = 1, max = 65535))]
    port: Option<u16>,
    #[schemars(length(min = 1))]
    match_url: Option<String>,
    #[schemars(length(min = 1))]
    match_title: Option<String>,
    /// Among the tabs that match, from 0
    index: Option<usize>,
    allow_launch: Option<bool>,
}

impl Step for Connect {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let settings = &driver.server.settings.browser;
        let by_parts = (self.host.is_some() || self.port.is_some()).then(|| {
            let host = self.host.as_deref().or(settings.cdp_host.as_deref()).unwrap_or("127.0.0.1");
            format!("{host}:{}", self.port.or(settings.cdp_port).unwrap_or(9222))
        });
        let wanted = self.cdp_endpoint.or(by_parts).as_deref().map(endpoint).transpose();
        let endpoint = wanted.map_err(|fix| Error::bad_input("the endpoint is not an address", fix))?;
        let choice = Choice { url: self.match_url, title: self.match_title, index: self.index };
        let summons = Summons { endpoint, forbids_launch: self.allow_launch == Some(false), choice };
        let may_not_launch = self.allow_launch == Some(true) && !settings.launch;
        Box::pin(driver.session.connect(summons, &driver.loading)).await.map_err(|error| match error.code() {
            Code::NotConfigured if may_not_launch => error.with_fix("allowLaunch needs the operator's --launch"),
            _ => error,
        })?;
        driver.forget_page();
        let has_page = driver.session.tab_count() > 0;
        if has_page {
            driver.catch_up().await?;
        }
        let mut reply = driver.tell_tabs(has_page).await?;
        reply.fields.extend(driver.backend());
        Ok(reply)
    }
}

impl Driver<'_> {
    fn backend(&self) -> Map<String, Value> {
        let mut fields = object(json!({ "backend": if self.session.is_in_chrome() { "chrome" } else { "builtin" } }));
        if self.session.is_in_chrome() {
            fields.insert("connected".into(), self.session.chrome().is_some().into());
        }
        fields.extend(
            self.session
                .chrome()
                .into_iter()
                .flat_map(|(name, is_user)| object(json!({ "browser": name, "as_user": is_user }))),
        );
        fields
    }
}

/// Says how to make Chrome reachable. Nothing needs installing.
#[derive(Deserialize, JsonSchema)]
pub struct Install {}

impl Step for Install {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        Ok(Reply { fields: driver.backend(), ..Reply::of_note(HOW_TO_REACH) })
    }
}

/// Gives the backend, the current tab and what is buffered.
#[derive(Deserialize, JsonSchema)]
pub struct Status {}

impl Step for Status {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let (mut fields, session) = (driver.backend(), &driver.session);
        let (routes, is_offline) = {
            let rules = session.tap().rules();
            (rules.routes.len(), rules.is_offline)
        };
        fields.extend(object(json!({
            "session": driver.id, "tabs": session.tab_count(), "live": session.is_live(),
            "dialog": session.dialog().map(|dialog| dialog.kind), "file_chooser": session.chooser().is_some(),
            "console_messages": session.tap().messages(true).len(), "network_requests": session.tap().exchanges(true).len(),
            "routes": routes, "offline": is_offline,
        })));
        let tab = driver.session.last_seen().ok().map(|opened| {
            let title = opened.page().map(|page| gleaner_distill::inspect::clip(&page.dom().title(Dom::DOCUMENT), 200));
            object(json!({ "url": shown_address(opened.url()), "title": title.unwrap_or_default() }))
        });
        Ok(Reply { fields, ..Reply::of_record(tab.unwrap_or_default()) })
    }
}

/// Gives the server's settings for these tools, without secrets.
#[derive(Deserialize, JsonSchema)]
pub struct GetConfig {}

impl Step for GetConfig {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let (all, own) = (&driver.server.settings, &driver.server.settings.browser);
        // An endpoint's path or query is often its token.
        let endpoint = own
            .cdp_endpoint
            .as_ref()
            .map(|url| format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPort]));
        let ports: Vec<_> = own.cdp_ports.iter().map(|range| format!("{}-{}", range.start(), range.end())).collect();
        let path = |path: &Option<std::path::PathBuf>| path.as_ref().map(|path| path.display().to_string());
        let of_tools = json!({
            "browser": if own.chrome().is_default { "chrome" } else { "builtin" }, "prefix": own.prefix,
            "snapshot_mode": own.snapshot_mode, "snapshot_boxes": own.snapshot_boxes, "console_level": own.console_level,
            "image_responses": own.image_responses, "output_dir": path(&all.output_dir), "upload_dir": path(&all.upload_dir),
            "max_tokens": all.token_budget(None).unwrap_or(crate::tools::read::DEFAULT_TOKENS),
            "timeout_tool_ms": all.timeout_tool.as_millis() as u64, "js_timeout_ms": all.js_timeout.as_millis() as u64,
            "allow_private": all.allow_private, "has_only_hosts": !all.only_hosts.is_empty(),
        });
        let of_chrome = json!({
            "cdp_endpoint": endpoint, "cdp_host": own.cdp_host, "cdp_port": own.cdp_port, "cdp_ports": ports,
            "launch": own.launch, "headless": own.headless, "executable_path": path(&own.executable_path),
            "user_data_dir": path(&own.user_data_dir), "match_url": own.match_url, "match_title": own.match_title,
            "match_index": own.match_index, "network_capture": own.network_capture,
            "timeout_settle_ms": own.timeout_settle.as_millis() as u64,
        });
        let fields =
            object(of_tools).into_iter().chain(object(of_chrome)).filter(|(_, value)| !value.is_null()).collect();
        Ok(Reply { fields, ..Reply::of_record(Map::new()) })
    }
}

fn object(value: Value) -> Map<String, Value> {
    serde_json::from_value(value).unwrap_or_default()
}

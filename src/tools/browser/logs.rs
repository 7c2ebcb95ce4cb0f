//! What a tab has logged and asked for.

use gleaner_actors::{Code, Error, Exchange};
use gleaner_distill::Pattern;
use gleaner_dom::{ConsoleLevel as Level, ConsoleMessage, charset};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Driver, Step};
use crate::reply::Reply;
use crate::settings::ConsoleLevel;

impl Driver<'_> {
    /// A log can be read whatever state its tab is in.
    async fn catch_up_if_able(&mut self) {
        let _ = self.catch_up().await;
    }

    async fn exchanges(&mut self, all: bool) -> Result<Vec<Exchange>, Error> {
        if self.session.is_in_chrome() && !self.server.settings.browser.network_capture {
            let fix = "ask the operator to start gleaner with --network-capture";
            return Err(Error::new(Code::NotConfigured, "Chrome's requests are not logged", fix));
        }
        self.catch_up_if_able().await;
        Ok(self.session.tap().exchanges(all))
    }

    /// Lines that hold values, or `none` if there are none.
    pub async fn list(
        &mut self,
        lines: Vec<String>,
        none: &str,
        filename: Option<String>,
        advice: &str,
    ) -> Result<Reply, Error> {
        if lines.is_empty() && filename.is_none() {
            return Ok(Reply::of_note(none));
        }
        let secrets = self.secrets();
        let text = self.compute(move || secrets.mask(&lines.join("\n"))).await?;
        self.deliver(text, filename, advice).await
    }
}

/// Lists what the page has logged and thrown.
#[derive(Deserialize, JsonSchema)]
pub struct ConsoleMessages {
    /// This and graver
    #[schemars(required, extend("forgiven" = true))]
    level: Option<ConsoleLevel>,
    /// Earlier pages too
    all: Option<bool>,
    #[schemars(length(min = 1))]
    filename: Option<String>,
}

impl Step for ConsoleMessages {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        driver.catch_up_if_able().await;
        let least = [Level::Error, Level::Warn, Level::Log, Level::Debug]
            [self.level.unwrap_or(driver.server.settings.browser.console_level) as usize];
        let line = |ConsoleMessage { level, text }: ConsoleMessage| {
            let name = ["DEBUG", "LOG", "INFO", "WARNING", "ERROR"][level as usize];
            format!("[{name}] {}", text.replace('\n', "\n  "))
        };
        let messages = driver.session.tap().messages(self.all == Some(true)).into_iter();
        let lines = messages.filter(|message| message.level >= least).map(line).collect();
        driver.list(lines, "No messages.", self.filename, "Pass a graver level, or filename.").await
    }
}

/// Lists the page's requests, by number.
#[derive(Deserialize, JsonSchema)]
pub struct NetworkRequests {
    /// Scripts, styles and images too
    #[schemars(required, extend("forgiven" = true))]
    r#static: Option<bool>,
    /// A regex for URLs
    #[schemars(length(min = 1))]
    filter: Option<String>,
    /// Earlier pages too
    all: Option<bool>,
    #[schemars(length(min = 1))]
    filename: Option<String>,
}

impl Step for NetworkRequests {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        // A path begins and may end with a slash, and is no literal with flags.
        let filter = self.filter.as_deref().map(|source| Pattern::regex(&format!("(?:{source})"))).transpose();
        let filter = filter
            .map_err(|why| Error::bad_input(format!("filter cannot be used: {why}"), "pass a regex such as /api/"))?;
        let (exchanges, secrets) = (driver.exchanges(self.all == Some(true)).await?, driver.secrets());
        let is_routine =
            |exchange: &Exchange| exchange.is_static && exchange.error.is_none() && exchange.status < Some(400);
        let fitting =
            exchanges.iter().filter(|it| filter.as_ref().is_none_or(|filter| filter.is_in(&secrets.mask(&it.url))));
        let (left_out, listed): (Vec<_>, Vec<_>) =
            fitting.partition(|it| self.r#static != Some(true) && is_routine(it));
        let mut reply = driver
            .list(listed.into_iter().map(summary).collect(), "No requests.", self.filename, "Pass filter or filename.")
            .await?;
        reply.notes.extend(
            (!left_out.is_empty())
                .then(|| format!("{} static requests are left out. To see them, pass static=true.", left_out.len())),
        );
        Ok(reply)
    }
}

fn summary(Exchange { number, method, url, status, error, .. }: &Exchange) -> String {
    let outcome = match (error, status) {
        (Some(error), _) => format!("[FAILED] {error}"),
        (None, Some(status)) => format!("[{status}]"),
        (None, None) => "[PENDING]".into(),
    };
    format!("{number}. [{method}] {url} => {outcome}")
}

/// Gives one request's headers, or one part of it.
#[derive(Deserialize, JsonSchema)]
pub struct NetworkRequest {
    /// Its number in the list
    index: usize,
    part: Option<Part>,
    #[schemars(length(min = 1))]
    filename: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Part {
    RequestHeaders,
    RequestBody,
    ResponseHeaders,
    ResponseBody,
}

impl Step for NetworkRequest {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let exchange = driver.exchanges(true).await?.into_iter().find(|exchange| exchange.number == self.index);
        let exchange = exchange.ok_or_else(|| {
            Error::bad_input("no request that is kept has that number", "see browser_network_requests")
        })?;
        let lines = |headers: &[(String, String)]| {
            Vec::from_iter(headers.iter().map(|(name, value)| format!("{name}: {value}")))
        };
        let (body, headers) = match self.part {
            Some(Part::RequestBody) => (exchange.request_body.clone(), &exchange.request_headers),
            Some(Part::ResponseBody) => {
                (driver.session.response_body(&exchange, &driver.loading).await?, &exchange.response_headers)
            }
            part => {
                let (asked, answered) = (lines(&exchange.request_headers), lines(&exchange.response_headers));
                let lines = match part {
                    Some(Part::RequestHeaders) => asked,
                    Some(_) => answered,
                    None => [
                        vec![summary(&exchange), "\nRequest headers:".into()],
                        asked,
                        vec!["\nResponse headers:".into()],
                        answered,
                    ]
                    .concat(),
                };
                return driver.list(lines, "No headers.", self.filename, "Pass filename.").await;
            }
        };
        let body = body.unwrap_or_default();
        let content_type = headers.iter().find(|(name, _)| name == "content-type").map(|(_, value)| value.as_str());
        let mut reply = match (body.contains(&0), self.filename) {
            (true, Some(name)) => driver.save(name, body.to_vec()).await?,
            (true, None) => Reply::of_note(format!(
                "The body is {} bytes that are not text. To save it, pass filename.",
                body.len()
            )),
            (false, filename) => {
                let text =
                    Some(charset::decode_text(&body, content_type).0.into_owned()).filter(|text| !text.is_empty());
                driver
                    .list(
                        Vec::from_iter(text),
                        "There is no body, or it is no longer kept.",
                        filename,
                        "Pass filename.",
                    )
                    .await?
            }
        };
        reply.notes.extend(
            (body.len() == Exchange::LONGEST_BODY)
                .then(|| format!("Only the first {} bytes of a body are kept.", body.len())),
        );
        Ok(reply)
    }
}

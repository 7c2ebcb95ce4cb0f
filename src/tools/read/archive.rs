//! `archive`: when a capture of the Wayback Machine stands in for a page.

use gleaner_actors::{Call, Capture, Code, Content, Error};
use gleaner_distill::ReadOptions;
use gleaner_policy::mask::is_secret_name;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use super::document::Document;
use crate::server::Server;
use crate::tools::target::{Aim, Found, loading};

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Archive {
    #[default]
    Off,
    Auto,
    Only,
}

/// Which capture a document is.
pub struct Archived {
    pub date: String,
    pub url: Url,
}

impl Archive {
    /// The live document or its capture.
    pub async fn open(self, aim: &Aim, server: &Server, call: &Call) -> Result<Document, Error> {
        match (self, public_address(aim)) {
            (Archive::Off, _) => aim.open(server, call).await.map(Document::new),
            (Archive::Only, Some(url)) => capture(url, server, call).await,
            (Archive::Only, None) => Err(Error::bad_input(
                "the archive is asked only about a public web address, with no credentials or session",
                "read without archive, or without them",
            )),
            (Archive::Auto, Some(url)) => Box::pin(live_or_capture(aim, url, server, call)).await,
            (Archive::Auto, None) => {
                let mut found = aim.open(server, call).await?;
                if is_gone(&found, server, call).await? {
                    found.notes.push("The archive was not asked, since the call has credentials or a session.".into());
                }
                Ok(Document::new(found))
            }
        }
    }
}

/// The address, if a third party may be told of it.
fn public_address(aim: &Aim) -> Option<&Url> {
    let has_secret = |url: &Url| url.query_pairs().any(|(name, _)| is_secret_name(&name));
    aim.url().filter(|url| aim.is_anonymous() && matches!(url.scheme(), "http" | "https") && !has_secret(url))
}

async fn live_or_capture(aim: &Aim, url: &Url, server: &Server, call: &Call) -> Result<Document, Error> {
    // A site that never answers must leave time for the archive.
    let live = aim.open(server, &call.within(call.remaining().mul_f32(0.6))).await;
    let is_lost = match &live {
        Ok(found) => is_gone(found, server, call).await?,
        Err(error) => matches!(error.code(), Code::FetchFailed | Code::Timeout),
    };
    if !is_lost {
        return live.map(Document::new);
    }
    match (capture(url, server, call).await, live) {
        (Ok(mut document), _) => {
            document.found.notes.push("The live page is gone or walled.".into());
            Ok(document)
        }
        (Err(miss), Ok(mut found)) => {
            found.notes.push(format!("No capture could stand in: {}.", miss.cause()));
            Ok(Document::new(found))
        }
        (Err(miss), Err(error)) => {
            let cause = format!("{}, and no capture could stand in ({})", error.cause(), miss.cause());
            let both = Error::new(error.code(), cause, error.fix().to_owned());
            Err(error.detail().into_iter().fold(both, Error::with_detail))
        }
    }
}

async fn is_gone(found: &Found, server: &Server, call: &Call) -> Result<bool, Error> {
    let page = match &found.opened.content {
        Content::Bytes { status, .. } => return Ok(*status >= 400),
        Content::Page(page) => page.clone(),
    };
    let is_walled = |page: &_| gleaner_distill::read(page, &ReadOptions::default()).is_ok_and(|it| it.wall.is_some());
    server.browser.cpu().run(call, move || page.source.status >= 400 || is_walled(&page)).await
}

async fn capture(url: &Url, server: &Server, call: &Call) -> Result<Document, Error> {
    let call = loading(call);
    let Capture { opened, date, url } = server.browser.capture(&server.settings.archive_endpoint, url, &call).await?;
    let found = Found { opened, secrets: Default::default(), notes: Vec::new() };
    Ok(Document { archived: Some(Archived { date, url }), ..Document::new(found) })
}

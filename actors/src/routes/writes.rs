//! Requests that change something: noted when a session's page makes one, and sent again only with a person's consent.

use std::sync::Arc;

use gleaner_discover::learned::{Exchange, Write};
use gleaner_discover::{Outgoing, Values, json};
use serde_json::Value;
use url::Url;

use super::courier::{Courier, text_of};
use super::{Approvals, Asker};
use crate::fetcher::{Request, pairs};
use crate::{Browser, Call, Error};

/// A write that is ready to be sent.
pub struct Prepared {
    /// All of it but what the session adds to any request.
    pub request: Outgoing,
    /// The values in it that come from the session.
    pub secrets: Vec<String>,
    /// Of the request, the tenant and the session.
    digest: blake3::Hash,
    site: Url,
    asker: Asker,
}

/// The site and the write, if the request is one.
pub fn seen_in(request: &Request) -> Option<(String, Write)> {
    let (page, asker) = (request.initiator.as_ref()?, Asker { profile: request.profile.clone(), ..Asker::default() });
    let exchange = Exchange {
        method: request.method.to_string(),
        url: request.url.clone(),
        request_headers: pairs(&request.headers),
        request_body: request.body.clone(),
        status: 200,
        response_headers: Vec::new(),
        response_body: Default::default(),
    };
    Some((page.origin().ascii_serialization(), Write::of(&exchange, page, &asker.belongings(page))?))
}

impl Prepared {
    /// Fills in `write`, for a caller on the site of `url`.
    pub fn new(write: &Write, url: &Url, arguments: &Values, asker: &Asker, call: &Call) -> Result<Prepared, Error> {
        let (request, secrets) = write.fill(arguments, &asker.belongings(url))?;
        let digest =
            blake3::hash(serde_json::json!([call.tenant.name(), asker.session, request]).to_string().as_bytes());
        Ok(Prepared { request, secrets, digest, site: url.join("/").unwrap_or(url.clone()), asker: asker.clone() })
    }
}

impl Browser {
    /// The writes that the tenant's sessions have made on the site of `url`.
    pub async fn writes(&self, url: &Url, call: &Call) -> Result<Vec<Arc<Write>>, Error> {
        self.0.routes.flush(call).await?;
        let kept = self.0.store.site_records::<Write>(Some(&url.origin().ascii_serialization()), call).await?;
        Ok(kept.into_iter().map(|kept| kept.value).collect())
    }

    /// The requests that wait for consent, or have it.
    pub fn approvals(&self) -> &Approvals {
        &self.0.approvals
    }

    /// The id under which a person can approve `write`, which `text` shows them. That is `given`, if it is still open.
    pub async fn ask_approval(
        &self,
        write: &Prepared,
        text: String,
        given: Option<String>,
        call: &Call,
    ) -> Result<String, Error> {
        let (browser, digest) = (self.clone(), write.digest);
        let issue = move || {
            given
                .filter(|id| browser.approvals().is_open(id, digest))
                .map_or_else(|| browser.approvals().issue(digest, &text), Ok)
        };
        self.0.cpu.run(call, issue).await?
    }

    /// Sends `write` if a person has approved it under `id`, and gives the status and the reply.
    pub async fn send_approved(
        &self,
        write: &Prepared,
        id: String,
        call: &Call,
    ) -> Result<Option<(u16, Value)>, Error> {
        let (browser, digest, courier) = (self.clone(), write.digest, Courier::new(&self.0, &write.asker, call));
        if !courier.compute(move || browser.approvals().redeem(&id, digest)).await? {
            return Ok(None);
        }
        let response = courier.send_from(&write.site, &write.request, false).await;
        let response = response
            .map_err(|error| error.with_fix("it may have had its effect, so look at the site before asking again"))?;
        let read = move || {
            let text = text_of(&response);
            // A page may hold text that nobody sees.
            let plain = || if text.trim_start().starts_with('<') { Value::Null } else { text.as_str().into() };
            Some((response.status, json::parse(&text).unwrap_or_else(|_| plain())))
        };
        courier.compute(read).await
    }
}

//! Asks one search provider one question.

use gleaner_distill::search::{Answer, Provider, Question, Refusal};
use gleaner_dom::charset;
use url::Url;

use super::Browser;
use crate::fetcher::header::{ACCEPT, CONTENT_TYPE, HeaderValue};
use crate::fetcher::{Method, Purpose, Request};
use crate::{Call, Code, Credentials, Error, Profile};

/// No list of results is longer.
const MOST_BYTES: usize = 4 << 20;

/// A provider as the operator has set it up.
#[derive(Clone)]
pub struct SearchService {
    /// Which it is.
    pub provider: Provider,
    /// Where it is asked.
    pub endpoint: Url,
    /// Whether the operator chose that place, which may then be private.
    pub is_moved: bool,
    /// Its key. It goes to the endpoint's origin alone.
    pub credentials: Credentials,
}

impl Browser {
    /// What the service answers. Its refusal is an error.
    pub async fn search(&self, service: &SearchService, question: &Question, call: &Call) -> Result<Answer, Error> {
        let SearchService { provider, endpoint, is_moved, credentials } = service;
        let url = provider.address(endpoint, question).map_err(refused)?;
        let mut request = Request::new(url, Purpose::Document, &Profile::new(endpoint, credentials.clone()));
        request.headers.insert(ACCEPT, HeaderValue::from_static(provider.accepts()));
        request.trusted_origin = is_moved.then(|| endpoint.origin());
        (request.is_tried_once, request.bypasses_cache) = (provider.is_page(), true);
        let mut answer = self.ask_provider(*provider, request.clone(), call).await?;
        for _ in (1..question.page).filter(|_| *provider == Provider::DuckDuckGo) {
            let Some(form) = answer.next_page else { return Ok(Answer::default()) };
            request.url.set_query(None);
            request.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"));
            (request.method, request.body) = (Method::POST, Some(form.into()));
            (request.initiator, request.manner.is_by_agent) = (Some(request.url.clone()), true);
            answer = self.ask_provider(*provider, request.clone(), call).await?;
        }
        Ok(answer)
    }

    async fn ask_provider(&self, provider: Provider, request: Request, call: &Call) -> Result<Answer, Error> {
        let (response, own_call) = (self.0.fetcher.fetch(request, call).await?, call.clone());
        let read = move || {
            let start = &response.body[..response.body.len().min(MOST_BYTES)];
            let decode = if provider.is_page() { charset::decode_html } else { charset::decode_text };
            let (text, _) = decode(start, response.content_type());
            provider.read(response.status, &text, &response.url, &|| own_call.check().is_err())
        };
        self.cpu().run(call, read).await?.map_err(refused)
    }
}

fn refused(refusal: Refusal) -> Error {
    let (code, fix) = match refusal {
        Refusal::JsonIsOff | Refusal::BadKey => (Code::NotConfigured, "ask the operator to correct that"),
        Refusal::BadQuery | Refusal::NoSuchPage(_) => (Code::BadInput, "shorten the query, or ask for an earlier page"),
        _ => (Code::FetchFailed, "try again later"),
    };
    Error::new(code, refusal.to_string(), fix)
}

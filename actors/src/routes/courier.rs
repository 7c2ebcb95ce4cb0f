//! Sends a tool's or a route's requests, under the same guards as any other.

use std::time::Duration;

use gleaner_discover::effects::{self, Effect};
use gleaner_discover::learned::{Belongings, Exchange};
use gleaner_discover::published::is_own;
use gleaner_discover::{Misfit, Outgoing};
use gleaner_dom::charset;
use gleaner_policy::mask::masked;
use gleaner_policy::site::is_same_origin;
use url::Url;

use crate::browser::{Parts, Visit};
use crate::fetcher::header::{HeaderName, HeaderValue, ORIGIN};
use crate::fetcher::{Purpose, Request, Response, pairs};
use crate::{Call, Code, Error, Manner, Profile, Scripts};

/// On whose behalf a site is asked. The default is nobody's.
#[derive(Clone, Default)]
pub struct Asker {
    /// The name of its session.
    pub session: Option<String>,
    /// Its cookies, credentials and storage.
    pub profile: Profile,
    /// What has been typed for it.
    pub secrets: Vec<String>,
}

impl Asker {
    pub(super) fn belongings(&self, url: &Url) -> Belongings {
        let (cookies, storage) = (self.profile.cookies(None).into_iter(), self.profile.storage(url));
        Belongings {
            cookies: cookies
                .filter(|cookie| cookie.is_for_host(url))
                .map(|cookie| (cookie.name, cookie.value))
                .collect(),
            storage: [storage.local, storage.session].concat(),
            credentials: self.profile.credentials_for(url).map(pairs).unwrap_or_default(),
            secrets: self.secrets.clone(),
        }
    }

    /// Someone with no past, who goes by the same proxy.
    pub(super) fn stranger(&self) -> Asker {
        Asker {
            profile: self.profile.proxy().map(|it| Profile::for_session(Some(it))).unwrap_or_default(),
            ..Asker::default()
        }
    }
}

/// Nothing that it fetches comes from a cache, or is tried twice.
#[derive(Clone)]
pub struct Courier<'a> {
    pub parts: &'a Parts,
    pub asker: Asker,
    pub call: Call,
}

impl<'a> Courier<'a> {
    pub fn new(parts: &'a Parts, asker: &Asker, call: &Call) -> Courier<'a> {
        Courier { parts, asker: asker.clone(), call: call.clone() }
    }

    pub fn within(&self, time: Duration) -> Courier<'a> {
        Courier { call: self.call.within(time), ..self.clone() }
    }

    pub fn visit(&self, scripts: Scripts) -> Visit<'_> {
        Visit {
            bypasses_cache: true,
            ..Visit::new(self.parts, self.asker.profile.clone(), scripts, None, false, &self.call)
        }
    }

    /// As the agent's own request.
    pub async fn send(&self, outgoing: &Outgoing) -> Result<Response, Error> {
        let response = self.follow(self.request(outgoing, Purpose::Document)?).await?;
        let cut = || Error::new(Code::FetchFailed, "the reply broke off", "try again later");
        if response.is_partial { Err(cut()) } else { Ok(response) }
    }

    /// As a script of `page` would. A redirect could make a write happen twice, so only reads follow one.
    pub async fn send_from(&self, page: &Url, outgoing: &Outgoing, is_read: bool) -> Result<Response, Error> {
        let mut request = self.request(outgoing, Purpose::Data)?;
        request.initiator = Some(page.clone());
        request.manner = Manner { is_by_agent: true, ..Manner::default() };
        if outgoing.method != "GET" || !is_same_origin(page, &outgoing.url) {
            request
                .headers
                .extend(HeaderValue::try_from(page.origin().ascii_serialization()).map(|origin| (ORIGIN, origin)));
        }
        if is_read { self.follow(request).await } else { self.parts.fetcher.fetch(request, &self.call).await }
    }

    /// A redirect may lead neither off the site nor to an address that changes something.
    async fn follow(&self, mut request: Request) -> Result<Response, Error> {
        let (first, visit) = (request.url.clone(), self.visit(Scripts::Off));
        loop {
            if request.purpose == Purpose::Document {
                visit.heed_robots(&request.url, &self.call).await?;
            }
            let response = self.parts.fetcher.fetch(request.clone(), &self.call).await?;
            if !request.follow(&response)? {
                return Ok(response);
            } else if !is_own(&first, &request.url) || effects::of("GET", &request.url, None) != Effect::Read {
                let cause = "the site redirects to another host, or to an address that may change something";
                return Err(Error::new(Code::Blocked, cause, "use read").with_detail(masked(&request.url)));
            }
        }
    }

    /// The text of a successful reply to a GET, and where it came from.
    pub async fn text_at(&self, url: &Url, accept: &str) -> Result<Option<(String, Url)>, Error> {
        let response = self.send(&Outgoing::get(url.clone(), accept)).await?;
        let read = move || is_success(&response).then(|| (text_of(&response), response.url));
        self.compute(read).await
    }

    pub async fn compute<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
        self.parts.cpu.run(&self.call, job).await
    }

    fn request(&self, Outgoing { method, url, headers, body }: &Outgoing, purpose: Purpose) -> Result<Request, Error> {
        let invalid =
            || Error::bad_input("the request's method or one of its headers is not valid", "check the arguments");
        let mut request = Request::new(url.clone(), purpose, &self.asker.profile);
        for (name, value) in headers {
            let (name, value) =
                HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok()).ok_or_else(invalid)?;
            request.headers.append(name, value);
        }
        (request.method, request.body) = (method.parse().map_err(|_| invalid())?, body.clone().map(Into::into));
        (request.is_tried_once, request.bypasses_cache, request.follow_redirects) = (true, true, false);
        Ok(request)
    }
}

pub fn is_success(response: &Response) -> bool {
    (200..300).contains(&response.status)
}

pub fn text_of(response: &Response) -> String {
    charset::decode_text(&response.body, response.content_type()).0.into_owned()
}

/// A reply as the learner takes it.
pub fn exchange(outgoing: Outgoing, response: Response) -> Exchange {
    Exchange {
        method: outgoing.method,
        url: outgoing.url,
        request_headers: outgoing.headers,
        request_body: outgoing.body.map(Into::into),
        status: response.status,
        response_headers: pairs(&response.headers),
        response_body: response.body,
    }
}

impl From<Misfit> for Error {
    fn from(Misfit { cause, detail }: Misfit) -> Error {
        let error = Error::bad_input(cause, "pass arguments as the input_schema in site_tools has them");
        if detail.is_empty() { error } else { error.with_detail(detail) }
    }
}

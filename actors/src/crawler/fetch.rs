//! How a crawl asks for an address: in its host's turn, and at each redirect only as far as robots.txt and the scope allow.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use gleaner_policy::caching::retry_after;
use parking_lot::Mutex;
use url::{Origin, Url};

use super::Memo;
use crate::cluster::SharedPace;
use crate::fetcher::header::{HeaderValue, IF_MODIFIED_SINCE, IF_NONE_MATCH};
use crate::fetcher::{Request, Response, StatusCode};
use crate::{Browser, Call, Code, Error, Profile, RobotsTxt, Tenant};

/// RFC 9309 allows a day.
const ROBOTS_LIFETIME: Duration = Duration::from_hours(1);
const MOST_ROBOTS: usize = 64;

/// A visit's stages give up a little before its call ends. So the call outlasts the crawl, which then drops the visit
/// and stores no page that was cut short.
const PAST_DEADLINE: Duration = Duration::from_secs(5);

/// Why an address gave nothing.
pub enum Miss {
    Skipped(String),
    /// The server will not or cannot read it.
    Refused(Error),
    Failed(Error),
    Status(u16),
    /// An error of the page's own, which has not had its second try.
    Flaky(u16),
    /// The host is in trouble, which may pass.
    Trouble(Error),
    /// The host asks for fewer requests, perhaps for a time.
    Throttled(u16, Option<Duration>),
}

impl From<Error> for Miss {
    fn from(error: Error) -> Miss {
        match error.code() {
            _ if error.may_pass() => Miss::Trouble(error),
            Code::Blocked | Code::UnsupportedType => Miss::Refused(error),
            _ => Miss::Failed(error),
        }
    }
}

impl Miss {
    pub fn reason(&self) -> String {
        match self {
            Miss::Skipped(reason) => reason.clone(),
            Miss::Refused(error) | Miss::Failed(error) | Miss::Trouble(error) => error.cause().into(),
            Miss::Status(status) | Miss::Flaky(status) | Miss::Throttled(status, _) => answered(*status),
        }
    }
}

fn answered(status: u16) -> String {
    let reason = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
    format!("the site answered {status} {}", reason.unwrap_or_default()).trim_end().into()
}

/// What all the visits of one run share.
pub struct Courier {
    pub browser: Browser,
    pub pace: Option<SharedPace>,
    pub tenant: Tenant,
    pub deadline: Option<Instant>,
    pub respects_robots: bool,
    pub robots: Mutex<HashMap<Origin, (Arc<RobotsTxt>, Instant)>>,
}

impl Courier {
    /// The time for one step of a visit.
    pub fn call(&self) -> Call {
        let config = &self.browser.0.config;
        let time = config.fetch.timeout.saturating_add(config.render.timeout).saturating_add(4 * PAST_DEADLINE);
        let call = Call { tenant: self.tenant.clone(), ..Call::new(time) };
        Call { deadline: self.deadline.map_or(call.deadline, |own| call.deadline.min(own + PAST_DEADLINE)), ..call }
    }

    /// A reply that is no error. `asked` is set when the request goes.
    pub async fn fetch(
        &self,
        url: &Url,
        visitor: &Profile,
        mut memo: Option<&Memo>,
        may_go_to: impl Fn(&Url) -> bool,
        asked: &mut Option<Instant>,
    ) -> Result<Response, Miss> {
        let (fetcher, mut request) = (&self.browser.0.fetcher, Request::for_page(url.clone(), visitor));
        (request.follow_redirects, request.bypasses_cache) = (false, true);
        let validators = memo.iter().flat_map(|it| [(IF_NONE_MATCH, &it.etag), (IF_MODIFIED_SINCE, &it.last_modified)]);
        let header = |(name, value): (_, &Option<String>)| Some((name, HeaderValue::from_str(value.as_ref()?).ok()?));
        request.headers.extend(validators.filter_map(header));
        loop {
            let delay = self.permission(&request.url).await.inspect_err(|miss| {
                *asked = (!matches!(miss, Miss::Skipped(_))).then(Instant::now);
            })?;
            let _turn = fetcher.crawl_turn(&request.url, &self.tenant, delay).await?;
            if let Some(pace) = &self.pace {
                Box::pin(pace.wait(&request.url, delay)).await;
                // The Fetcher's own second tries would come out of turn.
                request.is_tried_once = true;
            }
            *asked = Some(Instant::now());
            let response = fetcher.fetch(request.clone(), &self.call()).await?;
            if !request.follow(&response)? {
                return self.shared(judged(response, memo.is_some()), &request.url).await;
            } else if !may_go_to(&request.url) {
                return Err(Miss::Skipped("it redirects out of the crawl's scope".into()));
            }
            // They are of the page that used to be at the first address.
            request.headers.remove(IF_NONE_MATCH);
            request.headers.remove(IF_MODIFIED_SINCE);
            memo = None;
        }
    }

    /// Where other machines crawl too, tells them of a pause, and leaves second tries to the Crawler.
    async fn shared(&self, outcome: Result<Response, Miss>, url: &Url) -> Result<Response, Miss> {
        match (&self.pace, &outcome) {
            (Some(pace), &Err(Miss::Throttled(_, Some(wait)))) => Box::pin(pace.pause(url, wait)).await,
            (Some(_), &Err(Miss::Status(status @ (500 | 506..)))) => return Err(Miss::Flaky(status)),
            _ => {}
        }
        outcome
    }

    /// If it may be fetched, the pause that its site asks for.
    async fn permission(&self, url: &Url) -> Result<Duration, Miss> {
        if !self.respects_robots {
            return Ok(Duration::ZERO);
        }
        let robots = self.robots(url).await?;
        match robots.rules.allows(url) {
            true => Ok(robots.rules.crawl_delay.unwrap_or_default()),
            false if robots.is_present => Err(Miss::Skipped("robots.txt disallows it".into())),
            false if robots.status == 429 => Err(Miss::Throttled(robots.status, None)),
            false => {
                let cause = format!("{} for robots.txt, which closes it to crawlers", answered(robots.status));
                Err(Miss::Trouble(Error::new(Code::RobotsDisallowed, cause, "try again in a minute")))
            }
        }
    }

    /// The rules of `url`'s origin. If they cannot be had again, the last that could still hold.
    pub async fn robots(&self, url: &Url) -> Result<Arc<RobotsTxt>, Error> {
        let known = self.robots.lock().get(&url.origin()).cloned();
        if let Some((robots, _)) = known.clone().filter(|(_, since)| since.elapsed() < ROBOTS_LIFETIME) {
            return Ok(robots);
        }
        let fetched = Box::pin(self.browser.robots_txt(url, &Profile::default(), &self.call())).await;
        let sound = fetched.clone().ok().filter(|robots| robots.status != 429 && robots.status < 500);
        let Some(robots) = sound.or(known.map(|(robots, _)| robots)) else { return fetched };
        let mut all = self.robots.lock();
        if all.len() >= MOST_ROBOTS {
            all.clear();
        }
        all.insert(url.origin(), (robots.clone(), Instant::now()));
        Ok(robots)
    }
}

fn judged(response: Response, is_conditional: bool) -> Result<Response, Miss> {
    let asked = response.header("retry-after");
    let wait = asked.and_then(|value| retry_after(value, response.header("date"), SystemTime::now()));
    let trouble = |cause: String| Err(Miss::Trouble(Error::new(Code::FetchFailed, cause, "try again later")));
    match response.status {
        200..=203 if response.is_partial => trouble("the reply broke off".into()),
        200..=203 => Ok(response),
        304 if is_conditional => Ok(response),
        status @ (429 | 503) if status == 429 || wait.is_some() => Err(Miss::Throttled(status, wait)),
        status @ (408 | 502..=504) => trouble(answered(status)),
        status => Err(Miss::Status(status)),
    }
}

//! One intent, one result, by the cheapest way that can be trusted. A route's whole life is lived here.

use std::sync::Arc;

use gleaner_discover::intent::Choice;
use gleaner_discover::learned::{self, Belongings, Drift, Learned, Observation, Replay, Route, State};
use gleaner_discover::published::is_description;
use gleaner_discover::{Values, json};
use gleaner_distill::Wall;
use gleaner_distill::inspect::Inspector;
use gleaner_dom::Page;
use serde::Serialize;
use url::Url;

use super::courier::{Courier, exchange};
use super::observed::Sighting;
use super::proving::status_error;
use super::{A_DAY, Asker, Refresh, Yield, age, or_without};
use crate::store::Kept;
use crate::{Browser, Call, Content, Error, Opened, Scripts};

/// Up to here, reading a reply costs less than handing it to another thread.
const SMALL_REPLY: usize = 16 << 10;

/// What is wanted of a site.
pub struct Wish {
    /// In the agent's words.
    pub intent: String,
    /// The site, or its page.
    pub url: Url,
    /// For a tool, or for the page's address.
    pub arguments: Values,
    /// Whether to render the page whatever is known.
    pub refresh: bool,
}

/// The way that a result came by.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs)]
pub enum Via {
    Api,
    Route,
    Html,
    Render,
}

/// What a wish came to.
pub enum Got {
    /// With why a render has left no route, if it has left none.
    Result(Via, Yield, Option<&'static str>),
    /// Something stands in the way, at this address.
    Wall(Wall, Url),
    /// The site has tools on the subject, and none is plainly the one.
    Unsure,
}

/// A stored route that a page fits, with the values of its holes.
struct Known {
    kept: Kept<Route>,
    values: Values,
}

/// What a sighting has shown.
pub(super) struct Lesson {
    pub opened: Opened,
    pub is_rendered: bool,
    pub wall: Option<Wall>,
    pub learned: Result<Learned, &'static str>,
    /// Whether the page made the requests of the route that was known.
    pub bears_out: bool,
}

impl Browser {
    /// A published API beats a route, which beats the HTML, which beats a render.
    pub async fn get(&self, mut wish: Wish, asker: &Asker, call: &Call) -> Result<Got, Error> {
        let is_root = is_description(&wish.url)
            || (wish.url.path() == "/" && wish.url.query().is_none() && wish.url.fragment().is_none());
        let home =
            if is_description(&wish.url) { wish.url.clone() } else { wish.url.join("/").unwrap_or(wish.url.clone()) };
        let Ok(site) = self.site(&home, Refresh::No, &call.within(call.remaining() / 3)).await else {
            return self.get_page(wish, &[], asker, call).await;
        };
        // What is published is the same for everyone, and someone who is signed in wants their own.
        if !wish.refresh && !site.tools().is_empty() && !asker.belongings(&wish.url).is_someone() {
            let (own, intent, url, arguments) =
                (site.clone(), wish.intent.clone(), wish.url.clone(), wish.arguments.clone());
            let choose = move || {
                own.index()
                    .choose(own.tools(), &intent, &url, &arguments, |place| !own.is_down(&own.tools()[place].name))
            };
            match self.0.cpu.run(call, choose).await? {
                Choice::Sure(place, values) => {
                    match Box::pin(self.call_tool(&site, &site.tools()[place], &values, asker, call)).await {
                        // The page may still know.
                        Err(_) if !is_root => {}
                        outcome => return outcome,
                    }
                }
                Choice::Unsure if is_root && self.known_route(&mut wish, asker, call).await?.is_none() => {
                    return Ok(Got::Unsure);
                }
                _ => {}
            }
        }
        self.get_page(wish, &site.survey.exclude, asker, call).await
    }

    pub(super) async fn get_page(
        &self,
        mut wish: Wish,
        exclude: &[String],
        asker: &Asker,
        call: &Call,
    ) -> Result<Got, Error> {
        let (known, courier) = (self.known_route(&mut wish, asker, call).await?, Courier::new(&self.0, asker, call));
        let is_trusted = |Known { kept, .. }: &&Known| {
            kept.value.state == State::Promoted && age(kept.touched) < A_DAY && !kept.value.is_excluded(exclude)
        };
        if let Some(Known { kept, values }) =
            known.as_ref().filter(is_trusted).filter(|it| !wish.refresh && it.kept.value.answers(&wish.intent))
        {
            courier.visit(Scripts::Off).heed_robots(&wish.url, call).await?;
            match replay(&kept.value, values, &wish.url, &courier.within(call.remaining() / 2)).await {
                Ok(replay) => return Ok(Got::Result(Via::Route, Yield::Data(replay.into_result()), None)),
                Err(drift) => tracing::info!(%drift, "a route gave no result, so its page is rendered"),
            }
        }
        let old = known.as_ref().map(|known| (known.kept.value.clone(), known.values.clone()));
        let Lesson { opened, is_rendered, wall, learned, bears_out } =
            Box::pin(self.study(&wish, old, exclude, &courier)).await?;
        if let Some(wall) = wall {
            return Ok(Got::Wall(wall, opened.url().clone()));
        } else if opened.status() >= 400 {
            return Err(status_error(opened.status()));
        }
        let old = known.map(|known| known.kept.value);
        if let Some(old) = old.as_ref().filter(|old| old.state == State::Promoted && !bears_out) {
            self.keep_route(old.in_state(State::Demoted), call).await;
        }
        let learned = match (learned, &opened.content) {
            (Ok(learned), _) => learned,
            (Err(why), _) if is_rendered => return Ok(Got::Result(Via::Render, Yield::Document(opened), Some(why))),
            (_, Content::Bytes { body, .. }) if let Some(data) = self.data_in(body.clone(), call).await? => {
                return Ok(Got::Result(Via::Api, Yield::Data(data), None));
            }
            _ => return Ok(Got::Result(Via::Html, Yield::Document(opened), None)),
        };
        let (learned, route) = Box::pin(self.validate(learned, old.as_deref(), &wish.url, &courier)).await?;
        let why = match route.state {
            State::Promoted => None,
            _ if route.doubted.is_some() => Some("a page with other values must first confirm it"),
            _ => Some("a replay of its requests did not give what it showed"),
        };
        let answer = if route.answers(&wish.intent) { Yield::Data(learned.result) } else { Yield::Document(opened) };
        self.keep_route(route, call).await;
        Ok(Got::Result(Via::Render, answer, why))
    }

    /// Looks at the page, and works out what that says of routes.
    pub(super) async fn study(
        &self,
        wish: &Wish,
        known: Option<(Arc<Route>, Values)>,
        exclude: &[String],
        courier: &Courier<'_>,
    ) -> Result<Lesson, Error> {
        let is_signed_in = courier.asker.belongings(&wish.url).is_someone();
        let must_render = wish.refresh || known.as_ref().is_some_and(|(route, _)| route.answers(&wish.intent));
        let Sighting { opened, render } = self.sight(&wish.url, &wish.arguments, must_render, courier).await?;
        let (url, visitor, exclude) = (wish.url.clone(), courier.asker.belongings(&wish.url), exclude.to_vec());
        let conclude = move || {
            let (page, traffic) = (opened.page().ok(), render.as_ref().map_or(&[][..], |render| &render.traffic));
            let learned = page.zip(render.as_ref()).map_or(Err("the page was not rendered"), |(page, render)| {
                let (unscripted, code) = (&*render.unscripted, &*render.code);
                learned::compile(&Observation {
                    url: &url,
                    page,
                    unscripted,
                    traffic,
                    code,
                    visitor: &visitor,
                    is_signed_in,
                    exclude: &exclude,
                })
            });
            let is_refused = traffic.iter().any(|it| it.status == 401);
            let wall = page
                .filter(|_| learned.is_err())
                .and_then(|page| wall(page, is_elsewhere(&url, &page.source.url), is_refused));
            let wall = wall.or((opened.status() == 401).then_some(Wall::Login));
            // A route for a part of the page is not put in doubt by the rest of it being read as HTML.
            let bears_out = (!must_render && render.is_none())
                || known.is_some_and(|(route, values)| {
                    Replay::new(route, values, &visitor).is_ok_and(|it| it.is_borne_out_by(traffic))
                });
            Lesson { is_rendered: render.is_some(), wall, learned, bears_out, opened }
        };
        courier.compute(conclude).await
    }

    /// A capture alone proves nothing, so the route is replayed: by a stranger, unless it needs a session.
    pub(super) async fn validate(
        &self,
        learned: Learned,
        old: Option<&Route>,
        url: &Url,
        courier: &Courier<'_>,
    ) -> Result<(Learned, Route), Error> {
        let mut route = Route::clone(&learned.route);
        let asker = if route.needs_session { courier.asker.clone() } else { courier.asker.stranger() };
        let replayed = replay(
            &learned.route,
            &learned.values,
            url,
            &Courier { asker, ..courier.within(courier.call.remaining() / 2) },
        )
        .await;
        let (is_confirmed, learned) =
            courier.compute(move || (replayed.is_ok_and(|it| learned.is_confirmed_by(&it)), learned)).await?;
        let old = old.filter(|old| old.id() == route.id());
        if old.is_some_and(|old| old.dispels_doubt_of(&route)) {
            route.doubted = None;
        }
        route.state = match old {
            _ if is_confirmed && route.doubted.is_none() => State::Promoted,
            Some(old) if old.state != State::Observed => State::Demoted,
            _ => State::Observed,
        };
        // A reply that has once gone without a value does not always repeat it.
        let pairs = route.operations.iter_mut().zip(old.map_or(&[][..], |old| &old.operations));
        pairs
            .filter(|(new, old)| new.request == old.request)
            .for_each(|(new, old)| new.echoes.retain(|name| old.echoes.contains(name)));
        Ok((learned, route))
    }

    pub(super) async fn keep_route(&self, route: Route, call: &Call) {
        let route = Arc::new(route);
        or_without(self.0.store.keep(route.origin(), &route.id(), route.clone(), call).await);
    }

    /// Puts the arguments into the wish's address, and finds the narrowest route that this fits.
    async fn known_route(&self, wish: &mut Wish, asker: &Asker, call: &Call) -> Result<Option<Known>, Error> {
        let (origin, is_signed_in) =
            (wish.url.origin().ascii_serialization(), asker.belongings(&wish.url).is_someone());
        let mut routes = or_without(self.0.store.site_records::<Route>(Some(&origin), call).await);
        routes.retain(|kept| kept.value.needs_session == is_signed_in);
        // An argument may name a hole of the path, which only a route knows of.
        let in_holes = |kept: &Kept<Route>| {
            let mut values =
                kept.value.bind(&wish.url).filter(|own| wish.arguments.keys().all(|name| own.contains_key(name)))?;
            values.extend(wish.arguments.clone());
            kept.value.page_for(&values).ok()
        };
        let by_route = routes.iter().filter(|_| !wish.arguments.is_empty()).find_map(in_holes);
        wish.url = by_route.map_or_else(|| learned::with_arguments(&wish.url, &wish.arguments), Ok)?;
        let fitting = routes.into_iter().filter_map(|kept| Some(Known { values: kept.value.bind(&wish.url)?, kept }));
        Ok(fitting.min_by_key(|known| (known.kept.value.state != State::Promoted, known.values.len())))
    }

    async fn data_in(&self, body: bytes::Bytes, call: &Call) -> Result<Option<serde_json::Value>, Error> {
        self.0.cpu.run(call, move || json::parse(str::from_utf8(&body).ok()?).ok()).await
    }
}

async fn replay(route: &Arc<Route>, values: &Values, page: &Url, courier: &Courier<'_>) -> Result<Replay, Drift> {
    const UNSENT: Drift = Drift("a request could not be sent, or was not answered");
    let visitor = if route.needs_session { courier.asker.belongings(page) } else { Belongings::default() };
    let mut replay = Replay::new(route.clone(), values.clone(), &visitor)?;
    while let Some(request) = replay.next_request()? {
        let response = courier.send_from(page, &request, true).await.map_err(|_| UNSENT)?;
        let is_small = response.body.len() <= SMALL_REPLY;
        let take = move || replay.take(&exchange(request, response)).map(|()| replay);
        replay = if is_small { take()? } else { courier.compute(take).await.map_err(|_| UNSENT)?? };
    }
    Ok(replay)
}

/// A form to sign in with is a wall if the site has sent us to it, or has refused the page its data.
pub(super) fn wall(page: &Page, is_redirected: bool, is_refused: bool) -> Option<Wall> {
    let inspector = Inspector::new(page, true);
    let is_login =
        || is_refused && page.shown_text() < 200 || (is_redirected || is_refused) && inspector.asks_to_sign_in();
    inspector.wall().or_else(|| is_login().then_some(Wall::Login))
}

/// A change of scheme, of `www.` or of a last slash leads to the same page.
fn is_elsewhere(asked: &Url, reached: &Url) -> bool {
    let [asked, reached] = [asked, reached].map(|url| {
        (url.host_str().unwrap_or_default().trim_start_matches("www."), url.path().trim_end_matches('/'), url.query())
    });
    asked != reached
}

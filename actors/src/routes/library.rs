//! A tenant's routes as a whole: listing, forgetting, exporting and importing them.

use std::sync::Arc;

use gleaner_discover::Values;
use gleaner_discover::learned::{Route, State, Write};
use url::{Position, Url};

use super::courier::Courier;
use super::get::Lesson;
use super::{Asker, Wish, survey};
use crate::store::Kept;
use crate::{Browser, Call, Error};

/// The routes and the writes of a host, or of all.
#[expect(missing_docs)]
pub struct Library {
    pub routes: Vec<Kept<Route>>,
    pub writes: Vec<Kept<Write>>,
}

/// What of a library may be published.
#[derive(Default)]
pub struct Export {
    /// Those that may.
    pub routes: Vec<Route>,
    /// The names of the others, each with why not.
    pub withheld: Vec<(String, &'static str)>,
}

impl Browser {
    /// `subject` is a host with or without its port, an address, or the name of one route or write.
    pub async fn library(&self, subject: Option<&str>, call: &Call) -> Result<Library, Error> {
        let host = subject.map(|it| {
            Url::parse(it)
                .ok()
                .filter(Url::has_host)
                .map_or(it.to_lowercase(), |url| url[Position::BeforeHost..Position::AfterPort].into())
        });
        let is_meant = |site: &str, name: &str| {
            let names = Url::parse(site).map(|url| {
                [Position::AfterHost, Position::AfterPort].map(|end| url[Position::BeforeHost..end].to_owned())
            });
            subject == Some(name) || host.as_ref().is_none_or(|host| names.is_ok_and(|names| names.contains(host)))
        };
        let (mut routes, mut writes) = (
            self.0.store.site_records::<Route>(None, call).await?,
            self.0.store.site_records::<Write>(None, call).await?,
        );
        routes.retain(|kept| is_meant(&kept.site, &kept.value.name));
        writes.retain(|kept| is_meant(&kept.site, &kept.name));
        Ok(Library { routes, writes })
    }

    /// Deletes all that is in `library`.
    pub async fn forget(&self, library: &Library, call: &Call) -> Result<(), Error> {
        for Kept { site, name, .. } in &library.routes {
            self.0.store.forget::<Route>(site, Some(name), call).await?;
        }
        for Kept { site, name, .. } in &library.writes {
            self.0.store.forget::<Write>(site, Some(name), call).await?;
        }
        Ok(())
    }

    /// Each site is asked what it excludes now. If it cannot be asked, its routes stay here.
    pub async fn export(&self, library: &Library, call: &Call) -> Export {
        let (mut export, mut last) = (Export::default(), None);
        for Kept { site, value: route, .. } in &library.routes {
            if last.as_ref().is_none_or(|(own, _)| *own != site) {
                last = Some((site, self.exclusions(site, call).await.ok()));
            }
            let why = match last.as_ref().and_then(|(_, exclude)| exclude.as_ref()) {
                _ if route.state != State::Promoted => Some("it is not promoted"),
                None => Some("the site could not be asked what it excludes"),
                Some(exclude) if route.is_excluded(exclude) => Some("the site's manifest excludes it"),
                Some(_) => route.why_private(),
            };
            match why {
                Some(why) => export.withheld.push((route.name.clone(), why)),
                None => export.routes.push(Route::clone(route)),
            }
        }
        export.withheld.extend(library.writes.iter().map(|write| (write.name.clone(), "it is a write")));
        export
    }

    /// Renders one of the route's pages, and keeps what that bears out. None of the route's own requests is sent on its word.
    /// It stays `observed` if the page has no data for the trial's values, and the first `get` then decides.
    pub async fn import(&self, route: Route, call: &Call) -> Result<State, Error> {
        let (route, courier) = (Arc::new(route), Courier::new(&self.0, &Asker::default(), call));
        let (values, exclude) = (route.trial(), self.exclusions(route.origin(), call).await?);
        let refuse = |cause| Err(Error::bad_input(cause, "learn it again with get"));
        if route.is_excluded(&exclude) {
            return refuse("the site's manifest excludes the route");
        }
        let wish =
            Wish { intent: String::new(), url: route.page_for(&values)?, arguments: Values::new(), refresh: true };
        let Lesson { opened, learned, bears_out, .. } =
            Box::pin(self.study(&wish, Some((route.clone(), values)), &exclude, &courier)).await?;
        let route = match learned {
            _ if !bears_out && opened.status() < 400 => {
                return refuse("the site's page does not make the route's requests");
            }
            Ok(learned) if learned.route.id() == route.id() => {
                Box::pin(self.validate(learned, None, &wish.url, &courier)).await?.1
            }
            _ => Route::clone(&route),
        };
        let own = self.0.store.site_records::<Route>(Some(route.origin()), call).await?;
        if route.state != State::Promoted
            && own.iter().any(|it| it.name == route.id() && it.value.state == State::Promoted)
        {
            return Ok(State::Promoted);
        }
        let route = Arc::new(route);
        self.0.store.keep(route.origin(), &route.id(), route.clone(), call).await.map(|()| route.state)
    }

    async fn exclusions(&self, origin: &str, call: &Call) -> Result<Vec<String>, Error> {
        let site = Url::parse(origin)
            .map_err(|_| Error::bad_input("the route has no valid origin", "learn it again with get"))?;
        Ok(survey::manifest(&site, &Courier::new(&self.0, &Asker::default(), call)).await?.unwrap_or_default().exclude)
    }
}

//! The `interact` tool.
//!
//! The selector's matches become a `plan`, the session's tab carries it out, and the `outcome` is told.

pub mod aim;
pub mod keys;
mod locate;
mod outcome;
pub mod plan;

use gleaner_actors::{Call, Error, Gesture, Manner, Opened, Scripts, Session, Step, Tab, Turn};
use locate::Locator;
use outcome::Outcome;
use plan::Plan;
use schemars::JsonSchema;
use serde::Deserialize;

use super::page::Survey;
use super::session::{enter, fill_in, guard};
use super::target::{Found, loading, scripts};
use super::{Effect, Need, Preset, Tool};
use crate::reply::Reply;
use crate::secrets::Secrets;
use crate::server::Server;

pub const MOST_VALUE_BYTES: usize = 1 << 20;

/// Acts on an element of a session's live page, and says what changed.
#[derive(Deserialize, JsonSchema)]
pub struct Interact {
    #[schemars(length(min = 1))]
    session: String,
    /// CSS, as from controls
    #[schemars(length(min = 1))]
    selector: String,
    event: Option<Event>,
    /// Typed or chosen first
    value: Option<String>,
    /// Default Enter
    #[schemars(length(min = 1))]
    key: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Event {
    Click,
    Hover,
    Focus,
    Input,
    Change,
    KeyDown,
    KeyUp,
    KeyPress,
    Submit,
}

impl Tool for Interact {
    const NAME: &str = "interact";
    const EFFECT: Effect = Effect { is_read_only: false, is_destructive: true, is_open_world: true };
    const PRESET: Preset = Preset::Standard;
    const NEEDS: Option<Need> = Some(Need::Scripts);

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let (locator, gesture) = (Locator::new(self.selector.clone(), server)?, self.gesture()?);
        if self.value.as_ref().is_some_and(|value| value.len() > MOST_VALUE_BYTES) {
            return Err(Error::bad_input(format!("value is longer than {MOST_VALUE_BYTES} bytes"), "shorten it"));
        }
        let mut session = enter(server, &self.session, call).await?;
        let (tab, wish) = (session.tab()?, Wish { locator, gesture, value: self.value });

        let (before, turn) = Box::pin(wish.carry_out(&tab, &mut session, server, call)).await?;
        let Turn { notes, navigation, errors, prompts, .. } = turn;
        session.notes.extend(notes);
        let has_posted = navigation.as_ref().is_some_and(|navigation| navigation.post.is_some());
        let outcome = Outcome { before, is_leaving: navigation.is_some() && !has_posted, errors, prompts, has_posted };
        let arrival = match navigation.filter(|_| has_posted) {
            Some(navigation) => {
                let step = Step { navigation, manner: Manner::default(), download: None };
                Box::pin(post(step, &mut session, server, call)).await
            }
            None => session.last_seen(),
        };
        let after = Found::in_session(arrival, &mut session, server, call).await?;
        let survey = Survey::new(&server.settings);
        after.answer(server, call, move |after| outcome.tell(after, survey)).await
    }
}

impl Interact {
    /// A key without an event is pressed.
    fn gesture(&self) -> Result<Gesture, Error> {
        let key = || keys::chord(self.key.as_deref().unwrap_or("Enter"));
        Ok(match self.event.unwrap_or(if self.key.is_some() { Event::KeyPress } else { Event::Click }) {
            Event::Click => Gesture::Click,
            Event::Hover => Gesture::Hover,
            Event::Focus => Gesture::Focus,
            Event::Input => Gesture::Input,
            Event::Change => Gesture::Change,
            Event::KeyDown => Gesture::KeyDown(key()?),
            Event::KeyUp => Gesture::KeyUp(key()?),
            Event::KeyPress => Gesture::KeyPress(key()?),
            Event::Submit => Gesture::Submit,
        })
    }
}

/// What the agent asks for, before the page has been looked at.
#[derive(Clone)]
struct Wish {
    locator: Locator,
    gesture: Gesture,
    value: Option<String>,
}

impl Wish {
    /// The page just before the action, and what the action came to.
    async fn carry_out(
        self,
        tab: &Tab,
        session: &mut Session,
        server: &Server,
        call: &Call,
    ) -> Result<(Found, Turn), Error> {
        if tab.is_static() {
            // A mistake is not worth a worker.
            self.clone().plan(session.last_seen()?, session, server, call).await?;
        }
        let loading = loading(call);
        let awake = session.unless_closed(tab.wake(&server.browser, Scripts::On, &loading)).await?;
        let (before, Plan { action, notes }) = match self.plan(session.last_seen()?, session, server, call).await {
            Ok(planned) => planned,
            // What was asked for may have gone with the tab's script state.
            Err(error) => return Err(with_notes(error, &awake.finish().notes)),
        };
        let turn = match action {
            Some(action) => session.unless_closed(awake.act(action)).await?,
            None => Turn { navigation: None, errors: Vec::new(), prompts: Vec::new(), ..awake.finish() },
        };
        Ok((Found { notes, ..before }, turn))
    }

    /// The selector meets the page without its secrets, so that it cannot spell one out.
    async fn plan(
        self,
        page: Opened,
        session: &mut Session,
        server: &Server,
        call: &Call,
    ) -> Result<(Found, Plan), Error> {
        // Only now, since a tab that has been reloaded may have been redirected.
        let secret = self.value.as_deref().map(|value| fill_in(value, page.url(), session, server)).transpose()?;
        let value = secret.flatten().or(self.value);
        let secrets = Secrets::from_spellings(session.secrets().to_vec());
        let (found, own_call) = (Found::new(Ok(page), secrets, server, call).await?, call.clone());
        let plan = move || {
            let page = found.page()?;
            let plan = Plan::new(page, &self.locator.matches(page, &own_call)?, self.gesture, value)?;
            Ok((found, plan))
        };
        server.browser.cpu().run(call, plan).await?
    }
}

fn with_notes(error: Error, notes: &[&str]) -> Error {
    let fix = [&[error.fix()], notes].concat().join(". ");
    error.with_fix(fix)
}

/// Sends a form's POST, unless it would take a secret to an origin that it is not for.
async fn post(mut step: Step, session: &mut Session, server: &Server, call: &Call) -> Result<Opened, Error> {
    step.manner.holds_secret = guard(&step.navigation, session, server)?;
    session.go(step, scripts(None, server.settings.tier), &loading(call)).await
}

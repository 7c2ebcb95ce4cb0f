//! Fills a form in on a page whose scripts are running, so that they see each change and decide what is sent.

use std::sync::Arc;

use gleaner_actors::{Action, Awake, Code, Entry, Errand, Error, Gesture, Manner, PromptKind, Turn};
use gleaner_dom::charset::UTF_8;
use gleaner_dom::{NodeId, Page, local_name};
use url::{Origin, Url};

use super::draft::{Draft, disabled_button, invalid_fields};
use super::order::{Content, Order};
use super::send;
use crate::secrets::Secrets;
use crate::tools::session::journey::{End, Journey};

const ALTERED: &str = "The page's scripts changed or refused some of the values as they were entered.";

/// The form, and how far its filling has come.
struct Progress {
    order: Arc<Order>,
    /// The snapshot that `form` is a node of.
    page: Arc<Page>,
    form: NodeId,
    /// The places in the order of the fields that are still to be entered.
    pending: Vec<usize>,
    /// Those of the fields that name a button.
    buttons: Vec<usize>,
    secrets: Secrets,
    is_safe: bool,
}

/// What to do next, with nodes of [`Progress::page`].
struct Move {
    entries: Vec<(NodeId, Entry)>,
    /// Set once all fields are in.
    press: Option<Action>,
    /// Where the form would go now, if to a web address.
    destination: Option<Url>,
    /// Whether, with all fields in, one does not hold what it was given.
    is_altered: bool,
    /// The name of the button in `press`, if the agent left the choice open.
    default_button: Option<String>,
}

pub async fn submit(
    mut awake: Awake<'_>,
    Draft { page, form, secrets, .. }: Draft,
    order: Arc<Order>,
    hides_referrer: bool,
    journey: &mut Journey<'_>,
) -> Result<End, Error> {
    let (before, pending, is_safe) = (awake.page().clone(), (0..order.fields.len()).collect(), journey.is_safe());
    let progress = Progress { order: order.clone(), page, form, pending, buttons: Vec::new(), secrets, is_safe };
    let outcome = fill_and_press(&mut awake, progress, journey).await;
    let mut turn = awake.finish();
    journey.session.notes.append(&mut turn.notes);
    let first_destination = outcome?;
    let Some(navigation) = turn.navigation.take() else { return unsent(before, turn) };
    // The page may have written its own action, so only the one that the agent could see is the agent's choice.
    let is_by_agent = first_destination == Some(navigation.url.origin());
    send(navigation, Manner { is_by_agent, hides_referrer, holds_secret: order.has_secrets() }, journey).await
}

/// Gives the origin that the form was aimed at before anything was entered.
async fn fill_and_press(
    awake: &mut Awake<'_>,
    mut progress: Progress,
    journey: &mut Journey<'_>,
) -> Result<Option<Origin>, Error> {
    let (server, order) = (journey.server, progress.order.clone());
    // A tab that has been reloaded may have been redirected.
    order.check_destination(&awake.page().source.url, server)?;
    let mut chosen = None;
    loop {
        let now = awake.page().clone();
        let next;
        (next, progress) = server.browser.cpu().run(journey.call, move || (progress.next(now), progress)).await?;
        let Move { entries, press, destination, is_altered, default_button } = next?;
        journey.note_button(default_button);
        journey.session.notes.extend(is_altered.then_some(ALTERED));
        if let Some(url) = &destination {
            order.check_destination(url, server)?;
            chosen.get_or_insert_with(|| url.origin());
        }
        for (control, entry) in entries {
            let again = |node| awake.page().successor(&progress.page, node).ok_or_else(redrawn);
            let entry = if let Entry::Choice(option) = entry { Entry::Choice(again(option)?) } else { entry };
            let action = Action { target: again(control)?, entry: Some(entry), gesture: Gesture::Change };
            if !journey.session.unless_closed(awake.perform(Errand::Act(action))).await? {
                return Err(lost());
            }
        }
        if let Some(press) = press {
            journey.session.unless_closed(awake.perform(Errand::Act(press))).await?;
            return Ok(chosen);
        }
        // The last field has sent the form by itself, as a list of sort orders does.
        let is_complete = progress.pending.is_empty() && progress.buttons.is_empty() && order.submitter.is_none();
        if is_complete && awake.is_leaving() {
            return Ok(chosen);
        }
    }
}

impl Progress {
    /// Takes the first field that can be entered `now`. One that cannot may be waiting for another: a list of regions
    /// for its country.
    fn next(&mut self, now: Arc<Page>) -> Result<Move, Error> {
        let same = now.successor(&self.page, self.form).filter(|&form| now.dom().is(form, &local_name!("form")));
        self.form = same.map_or_else(|| self.order.form_in(&now, self.is_safe, &self.secrets), Ok)?;
        self.page = now;
        let (order, mut draft) = (&self.order, Draft::new(self.page.clone(), self.form, self.secrets.clone()));
        let places: Vec<_> = self.page.dom().form_controls(self.form).collect();
        let name = |&control: &NodeId| self.page.dom().attribute_named(control, "name");
        let place = |&field: &usize| places.iter().position(|it| name(it) == Some(&order.fields[field].name));
        self.pending.sort_by_cached_key(|field| place(field).unwrap_or(usize::MAX));

        let mut refusal = None;
        for (place, &field) in self.pending.iter().enumerate() {
            match draft.fill(&order.fields[field]) {
                Ok(entries) => {
                    self.buttons.extend(draft.pressed.map(|_| field));
                    self.pending.remove(place);
                    let submitter = draft.submitter(order.submitter.as_deref()).unwrap_or_default();
                    return Ok(Move {
                        entries,
                        press: None,
                        destination: destination(&draft, submitter),
                        is_altered: false,
                        default_button: None,
                    });
                }
                Err(error) => _ = refusal.get_or_insert(error),
            }
        }
        if let Some(error) = refusal {
            return Err(error);
        }
        self.buttons.iter().try_for_each(|&field| draft.fill(&order.fields[field]).map(drop))?;
        let submitter = draft.submitter(order.submitter.as_deref())?;
        let (target, gesture) = match submitter {
            Some(button) if draft.is_disabled(button) => return Err(disabled_button()),
            Some(button) => (button, Gesture::Click),
            None => (self.form, Gesture::Submit),
        };
        let press = Some(Action { target, entry: None, gesture });
        let destination = destination(&draft, submitter);
        let default_button = draft.default_button(order, self.is_safe);
        let mut values = order.fields.iter().filter(|field| matches!(field.content, Content::Values(_)));
        let is_altered = values.any(|field| draft.fill(field).is_ok_and(|entries| !entries.is_empty()));
        Ok(Move { entries: Vec::new(), press, destination, is_altered, default_button })
    }
}

fn destination(draft: &Draft, submitter: Option<NodeId>) -> Option<Url> {
    draft.navigation(submitter, UTF_8).ok().map(|navigation| navigation.url)
}

/// The page asked for no other document.
fn unsent(before: Arc<Page>, turn: Turn) -> Result<End, Error> {
    let complaints = turn.prompts.iter().filter(|prompt| prompt.kind == PromptKind::Invalid);
    let complaints: Vec<_> = complaints.map(|prompt| prompt.message.as_str()).collect();
    if complaints.is_empty() {
        return Ok(End::Handled { before, turn });
    }
    Err(invalid_fields(&complaints.join("\n")))
}

fn redrawn() -> Error {
    Error::new(
        Code::StaleRef,
        "the page replaced a field while it was filled in, and the form was not sent",
        "call again",
    )
}

fn lost() -> Error {
    let cause = "the page's scripts crashed or hung while the form was filled in, and it was not sent";
    Error::new(Code::JsRequired, cause, "pass render=false to send it without them")
}

//! What `click` and `submit_form` share: whether the page's scripts have a say, the step itself, and the reply.

use std::sync::Arc;

use gleaner_actors::{Awake, Call, Code, Error, Opened, Prompt, Scripts, Session, Step, Tab, Turn};
use gleaner_distill::inspect::Inspector;
use gleaner_distill::{Change, Wall};
use gleaner_dom::{Dom, NodeId, Page};
use serde_json::{Value, json};

use super::enter;
use crate::reply::Reply;
use crate::secrets::Secrets;
use crate::server::Server;
use crate::tools::target::{Found, loading, scripts};
use crate::tools::{caveats, page, read};

const HANDLED: &str = "The page's scripts dealt with it, and asked for no other document.";
const UNCHANGED: &str = "The page's scripts held it back, and nothing changed. With render=false they have no say.";
const DISMISSED: &str = "The page opened a dialog, which was dismissed. With render=false its scripts have no say.";
const REFUSED: &str = "The sign-in was refused: the site asks for it again. Check the values before another try.";
const STILL_ASKED: &str = "The page still asks for a sign-in, so it may have been refused.";
const FIRST_BUTTON: &str =
    "The form has several buttons, and the first was pressed (pressed). submitter picks another.";
const MOST_ERRORS: usize = 5;

/// One call that leaves a session's page by a link or a form.
pub struct Journey<'a> {
    pub session: Session,
    pub tab: Tab,
    pub server: &'a Server,
    pub call: &'a Call,
    /// The form that is sent, if it goes by one.
    pub form: Option<SentForm>,
    scripts: Scripts,
}

/// What the reply tells of a form.
pub struct SentForm {
    /// The page that it stood on.
    pub page: Arc<Page>,
    pub is_sign_in: bool,
    /// The name of the button that was pressed, if the agent left the choice open.
    pub pressed: Option<String>,
}

/// How a journey ends.
pub enum End {
    /// At this document, which may be the one where it began.
    At(Opened),
    /// In the hands of the page's scripts, which took it from `before` to `turn`.
    Handled { before: Arc<Page>, turn: Turn },
}

impl<'a> Journey<'a> {
    pub async fn begin(id: &str, render: Option<bool>, server: &'a Server, call: &'a Call) -> Result<Self, Error> {
        let mut session = enter(server, id, call).await?;
        let scripts = scripts(render, server.settings.tier);
        Ok(Journey { tab: session.tab()?, session, server, call, form: None, scripts })
    }

    /// What no reply about the page may show.
    pub fn secrets(&self) -> Secrets {
        let mut secrets = super::secrets_of(&self.session);
        secrets.add_listed(&self.server.settings.secret_env, &self.tab.page().source.url);
        secrets
    }

    /// Whether the content boundary applies.
    pub fn is_safe(&self) -> bool {
        !self.server.settings.no_safe_output
    }

    /// The tab, ready to be acted on, if a script may care. `has_handlers` tells of `on…` attributes in the way.
    pub async fn wake<'t>(&self, tab: &'t Tab, has_handlers: bool, call: &'t Call) -> Result<Option<Awake<'t>>, Error>
    where
        'a: 't,
    {
        let may_run = matches!(self.scripts, Scripts::On | Scripts::Auto);
        if !may_run || !(tab.has_kept_scripts() || (has_handlers && tab.is_static())) {
            return Ok(None);
        }
        match self.session.unless_closed(tab.wake(&self.server.browser, Scripts::On, call)).await {
            Err(error) if error.code() == Code::JsRequired => Ok(None),
            woken => woken.map(Some),
        }
    }

    /// Remembers the button that was chosen for the agent.
    pub fn note_button(&mut self, name: Option<String>) {
        if let Some(form) = &mut self.form {
            form.pressed = name;
        }
    }

    /// Goes on to another document.
    pub async fn go(&mut self, step: Step) -> Result<End, Error> {
        Box::pin(self.session.go(step, self.scripts, &loading(self.call))).await.map(End::At)
    }

    /// The summary of the page where it ended, or the text of a download.
    pub async fn tell(self, end: Result<End, Error>) -> Result<Reply, Error> {
        let (is_safe, survey) = (self.is_safe(), page::Survey::new(&self.server.settings));
        let Journey { mut session, server, call, form, .. } = self;
        let (outcome, handled) = match end {
            Ok(End::At(opened)) => (Ok(opened), None),
            Ok(End::Handled { before, turn }) => (session.last_seen(), Some((before, turn))),
            Err(error) => (Err(error), None),
        };
        let found = Found::in_session(outcome, &mut session, server, call).await?;
        if found.opened.download.is_some() {
            return Box::pin(read::first_page(found, &session.overview().id, server, call)).await;
        }
        let tell = move |found: &Found| {
            let mut record = survey.summary(found);
            let mask = |text: &str| found.secrets.mask(text);
            let messages = found.page().map(|page| survey.inspector(page).messages(mask)).unwrap_or_default();
            if !messages.is_empty() {
                record.set("messages", messages);
            }
            if let Some(form) = form {
                form.describe(found, handled.is_some(), is_safe, &mut record);
            }
            if let Some((before, Turn { errors, prompts, .. })) = handled {
                let change = change_since(&before, found, is_safe)?;
                record.set("changed", change.is_changed);
                record.note(match (prompts.is_empty(), change.is_changed) {
                    (false, _) => DISMISSED,
                    (true, true) => HANDLED,
                    (true, false) => UNCHANGED,
                });
                let dialog = |Prompt { kind, message }| json!({ "type": kind, "message": message });
                let told: [(&str, Value); _] = [
                    ("added", change.added.into()),
                    ("dialogs", prompts.into_iter().map(dialog).collect()),
                    ("js_errors", errors.into_iter().take(MOST_ERRORS).collect()),
                ];
                for (name, value) in told.into_iter().filter(|(_, value)| *value != "" && *value != json!([])) {
                    record.set(name, value);
                }
            }
            Ok(record.into_reply())
        };
        found.answer(server, call, tell).await
    }
}

impl SentForm {
    /// With `is_handled`, the page's scripts took the form, and what changed is told with the rest of what they did.
    fn describe(self, found: &Found, is_handled: bool, is_safe: bool, record: &mut page::Record) {
        if !is_handled
            && let Ok(Change { added, .. }) = change_since(&self.page, found, is_safe)
            && !added.is_empty()
        {
            record.set("added", added);
        }
        if let Some(name) = self.pressed {
            record.set("pressed", name);
            record.note(FIRST_BUTTON);
        }
        let advice = record.notes.iter_mut().find(|note| *note == caveats::wall(Wall::Login));
        // A wall without a password field may be the next step, such as a code.
        let asks_again = || found.page().is_ok_and(|page| Inspector::new(page, is_safe).asks_to_sign_in());
        if let Some(advice) = advice.filter(|_| self.is_sign_in && asks_again()) {
            *advice = if is_handled { STILL_ASKED } else { REFUSED }.into();
        }
    }
}

fn change_since(before: &Page, found: &Found, is_safe: bool) -> Result<Change, Error> {
    let masked = before.masked(&|text| found.secrets.masked(text));
    Ok(Change::between(masked.as_ref().unwrap_or(before), found.page()?, is_safe))
}

/// Whether the markup gives an element a handler.
pub fn has_handler(dom: &Dom, element: NodeId) -> bool {
    dom.attributes(element).any(|(name, _)| name.local.starts_with("on"))
}

/// Whether a link or a form has `rel=noreferrer`.
pub fn hides_referrer(dom: &Dom, element: NodeId) -> bool {
    let words = dom.attribute_named(element, "rel").unwrap_or_default();
    words.split_ascii_whitespace().any(|word| word.eq_ignore_ascii_case("noreferrer"))
}

/// Names from a page, as the detail of an error: the one most like `wanted`, then all that there is room for.
pub fn offer<'n>(wanted: &str, names: impl IntoIterator<Item = &'n str>, secrets: &Secrets) -> String {
    const LONGEST: usize = 60;
    const MOST_COMPARED: usize = 5000;
    let names = names.into_iter().filter(|name| !name.is_empty()).take(MOST_COMPARED);
    let mut names: Vec<_> = names.map(|name| secrets.excerpt(name, LONGEST)).collect();
    names.dedup();
    let lowered: Vec<_> = names.iter().map(|name| name.to_lowercase()).collect();
    let near = crate::tools::nearest(wanted, lowered.iter().map(String::as_str));
    let near = near.and_then(|near| names.get(lowered.iter().position(|name| name == near)?));
    let all: Vec<_> = names.iter().take(100).map(|name| format!("{name:?}")).collect();
    let all = if all.is_empty() { "There are none.".into() } else { format!("All: {}", all.join(", ")) };
    near.map_or_else(String::new, |near| format!("Nearest: {near:?}. ")) + &all
}

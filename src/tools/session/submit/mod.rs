//! The `submit_form` tool.
//!
//! The arguments become an `order`. A `draft` of the page is filled in from it, and is sent as it stands unless the page
//! has scripts: then each change in the draft is made in the `live` tab as a person would make it.

mod constraints;
mod draft;
mod live;
mod order;
mod pattern;

use std::sync::Arc;

use draft::Draft;
use gleaner_actors::{Call, Error, Manner, Navigation, Step};
use gleaner_distill::is_sign_in_form;
use gleaner_dom::Tree;
use order::{Order, Upload};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::journey::{End, Journey, SentForm, has_handler, hides_referrer};
use super::placeholder;
use crate::reply::Reply;
use crate::server::Server;
use crate::tools::target::loading;
use crate::tools::{Effect, Preset, Tool};

/// Fills in and sends a form of a session's page. {{NAME}} is a server's secret.
#[derive(Deserialize, JsonSchema)]
pub struct SubmitForm {
    #[schemars(length(min = 1))]
    session: String,
    /// Id, name or index
    form: Option<String>,
    /// Name: value or list
    values: Option<Map<String, Value>>,
    /// The button
    #[schemars(length(min = 1))]
    submitter: Option<String>,
    files: Option<Vec<Upload>>,
    render: Option<bool>,
}

impl Tool for SubmitForm {
    const NAME: &str = "submit_form";
    const EFFECT: Effect = Effect { is_read_only: false, is_destructive: true, is_open_world: true };
    const PRESET: Preset = Preset::Standard;

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let (values, files) = (self.values.unwrap_or_default(), self.files.unwrap_or_default());
        let order = Order::new(self.form, values, self.submitter, files)?;
        let mut journey = Journey::begin(&self.session, self.render, server, call).await?;
        let end = Box::pin(submit(order, &mut journey)).await;
        journey.tell(end).await
    }
}

async fn submit(mut order: Order, journey: &mut Journey<'_>) -> Result<End, Error> {
    let (tab, server, call) = (journey.tab.clone(), journey.server, journey.call);
    order.fill_in_secrets(&tab.page().source.url, &mut journey.session, server)?;
    let order = Arc::new(order);
    let (page, own_order, secrets, is_safe) = (tab.page(), order.clone(), journey.secrets(), journey.is_safe());
    let choose = move || {
        let (dom, form) = (page.dom(), own_order.form_in(&page, is_safe, &secrets)?);
        let is_scripted = dom.attribute_named(form, "action").is_some_and(|it| it.trim().starts_with("javascript:"));
        let has_handlers = page.lineage(form).chain(dom.form_controls(form)).any(|it| has_handler(dom, it));
        Ok::<_, Error>((Draft::new(page, form, secrets), is_scripted || has_handlers))
    };
    let (mut draft, has_handlers) = server.browser.cpu().run(call, choose).await??;
    let hides_referrer = hides_referrer(draft.page.dom(), draft.form);
    let sent =
        SentForm { page: draft.page.clone(), is_sign_in: is_sign_in_form(draft.page.dom(), draft.form), pressed: None };
    journey.form = Some(sent);

    let loading = loading(call);
    if let Some(awake) = journey.wake(&tab, has_handlers, &loading).await? {
        return live::submit(awake, draft, order, hides_referrer, journey).await;
    }
    let (own_order, own_call) = (order.clone(), call.clone());
    let complete = move || {
        for field in &own_order.fields {
            own_call.check()?;
            draft.fill(field)?;
        }
        let submitter = draft.submitter(own_order.submitter.as_deref())?;
        draft.check(submitter, &own_call)?;
        Ok::<_, Error>((draft.navigation(submitter, tab.encoding())?, draft.default_button(&own_order, is_safe)))
    };
    let (navigation, pressed) = server.browser.cpu().run(call, complete).await??;
    journey.note_button(pressed);
    order.check_destination(&navigation.url, server)?;
    send(navigation, Manner { is_by_agent: true, hides_referrer, holds_secret: order.has_secrets() }, journey).await
}

/// Goes where a form or a script asks, unless that would take a secret to an origin that it is not for.
pub async fn send(navigation: Navigation, mut manner: Manner, journey: &mut Journey<'_>) -> Result<End, Error> {
    manner.holds_secret |= placeholder::guard(&navigation, &journey.session, journey.server)?;
    journey.go(Step { navigation, manner, download: None }).await
}

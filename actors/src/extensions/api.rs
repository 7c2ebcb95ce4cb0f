//! The few functions on which `engine/script/js/extensions` builds the extension APIs.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use futures_util::FutureExt;
use gleaner_addons::{RunAt, World, rules};
use gleaner_wire::{FrameId, Injection, News};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::background::Run;
use super::extension::{moment, sources};
use super::page::Hosted;
use super::{Answer, Extension, Extensions, state, storage};

#[derive(Clone, Copy)]
pub enum Caller<'a> {
    Background(&'a Arc<Run>),
    /// It shares a process with a page, so it gets only what content scripts have.
    Content(&'a Arc<Hosted>, &'a Arc<Extension>, FrameId),
}

/// Code or CSS for a frame: given, or in files of the package.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Payload {
    text: Option<String>,
    #[serde(default)]
    files: Vec<String>,
    #[serde(default)]
    run_at: RunAt,
    #[serde(default)]
    world: World,
}

impl<'a> Caller<'a> {
    pub fn parts(self) -> (&'a Arc<Extensions>, &'a Arc<Extension>) {
        match self {
            Caller::Background(run) => (&run.extensions, &run.extension),
            Caller::Content(page, extension, _) => (&page.extensions, extension),
        }
    }
}

pub fn call(caller: Caller, name: &str, arguments: &str) -> Result<Answer, String> {
    let package = &caller.parts().1.package;
    match (name, caller) {
        ("manifest", _) => now(&package.manifest_json),
        ("messages", _) => now(&package.messages),
        ("getItems", _) => storage::get(caller, parse(arguments)?),
        ("changeItems", _) => storage::change(caller, parse(arguments)?),
        (_, Caller::Background(run)) => call_of_background(run, name, arguments),
        (_, Caller::Content(page, extension, frame)) => call_of_content(page, extension, frame, name, arguments),
    }
}

/// The page waits for these, and so for whatever the background does about them.
fn call_of_content(
    page: &Hosted,
    extension: &Extension,
    frame: FrameId,
    name: &str,
    arguments: &str,
) -> Result<Answer, String> {
    let run = extension.background.current();
    let reply = match name {
        "listen" => {
            page.watch_storage(extension, frame);
            return now(());
        }
        "answer" => {
            let (ticket, value) = parse(arguments)?;
            page.line.answer(extension.index, ticket, value);
            None
        }
        "send" => {
            let (message,): (Value,) = parse(arguments)?;
            run.as_ref().map(|run| run.send(json!(["receive", message, page.sender(extension, frame)])))
        }
        _ => return Err(format!("Content scripts have no {name}.")),
    };
    let settled = run.map(|run| run.settled());
    later(async move {
        let is_there = if let Some(settled) = settled { settled.await } else { false };
        Ok(if let Some(reply) = reply.filter(|_| is_there) { reply.await } else { None })
    })
}

fn call_of_background(run: &Arc<Run>, name: &str, arguments: &str) -> Result<Answer, String> {
    let Run { extensions, extension, .. } = &**run;
    let page_in = |tab| extensions.tab(tab)?.page().ok_or_else(|| format!("The tab with id {tab} shows no page."));
    let accessible = |tab| page_in(tab).and_then(|page| page.check_access(extension).map(|()| page));
    match name {
        "installation" => return state::installation(run),
        "getState" => return state::get(run, parse(arguments)?),
        "setState" => return state::set(run, parse(arguments)?),
        "isRegexSupported" => return now(rules::is_regex_supported(&parse::<(String,)>(arguments)?.0)),
        "tab" => return now(extensions.tab(parse::<(i32,)>(arguments)?.0)?.describe()),
        "tabs" => return now(Vec::from_iter(extensions.tabs().iter().map(|tab| tab.describe()))),
        "frames" => return now(extensions.tab(parse::<(i32,)>(arguments)?.0)?.page().map(|page| page.frames())),

        "answer" => parse(arguments).map(|(ticket, value)| run.line.answer(extension.index, ticket, value))?,
        "listen" => parse(arguments).map(|(event, is_heard)| run.listen(event, is_heard))?,
        "started" => run.begin_serving(),
        "reload" => run.reload.notify_one(),
        "shareSession" => parse(arguments).map(|(shares,)| extension.shares_session.store(shares, Relaxed))?,
        "send" => {
            let (number, tab, frame, message): (_, _, _, Value) = parse(arguments)?;
            let page = page_in(tab)?;
            let event = json!(["receive", message, { "id": extension.package.id }, page.number.to_string()]);
            page.ask(extension, frame, News::Json(event.to_string()), answer_to(run, number));
        }
        "execute" => {
            let (number, tab, frame, payload) = parse(arguments)?;
            accessible(tab)?.ask(extension, frame, code(extension, payload)?, answer_to(run, number));
        }
        "insertCss" | "removeCss" => {
            let (tab, frame, payload) = parse(arguments)?;
            style(&*accessible(tab)?, extension, frame, payload, name == "insertCss")?;
        }
        _ => return Err(format!("There is no {name}.")),
    }
    now(())
}

fn answer_to(run: &Arc<Run>, number: u64) -> impl FnOnce(Option<Value>) + use<> {
    let run = run.clone();
    move |answer| run.inform(json!(["answered", number, answer]))
}

fn code(extension: &Extension, payload: Payload) -> Result<News, String> {
    let mut scripts = sources(&extension.package, &payload.files).map_err(|error| error.to_string())?;
    scripts.extend(payload.text.map(|source| (extension.package.url("injected").into(), source)));
    Ok(News::Code(Injection { scripts, is_in_main_world: payload.world == World::Main }, moment(payload.run_at)))
}

fn style(page: &Hosted, extension: &Extension, frame: FrameId, payload: Payload, adds: bool) -> Result<(), String> {
    let files =
        payload.files.iter().map(|path| extension.package.css(path).map_err(|error| format!("{path}: {error}")));
    for css in files.chain(payload.text.map(Ok)) {
        match css? {
            css if adds => page.insert_css(extension, frame, css)?,
            css => page.remove_css(extension, frame, &css),
        }
    }
    Ok(())
}

fn parse<T: DeserializeOwned>(arguments: &str) -> Result<T, String> {
    serde_json::from_str(arguments).map_err(|error| format!("The arguments are not valid: {error}"))
}

pub fn now(value: impl Serialize) -> Result<Answer, String> {
    Ok(std::future::ready(serde_json::to_vec(&value).map_err(|error| error.to_string())).boxed())
}

pub fn later<T: Serialize>(value: impl Future<Output = Result<T, String>> + Send + 'static) -> Result<Answer, String> {
    Ok(value.map(|value| serde_json::to_vec(&value?).map_err(|error| error.to_string())).boxed())
}

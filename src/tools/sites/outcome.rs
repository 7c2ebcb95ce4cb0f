//! The one of three things that a wish comes to: a result, a next step, or a gate.

use gleaner_actors::{Asker, Call, Content, Error, Got, Opened, Via, Yield};
use gleaner_distill::{Mode, ReadOptions, Wall, read, read_bytes, tokens};
use gleaner_dom::Dom;
use serde_json::{Value, json};
use url::Url;

use super::{SiteTools, members};
use crate::reply::Reply;
use crate::secrets::Secrets;
use crate::server::Server;
use crate::tools::Tool;
use crate::tools::page::{Forms, Record, shown_address};
use crate::tools::read::DEFAULT_TOKENS;
use crate::tools::target::Found;

/// A page that is no longer than this is given whole.
const FEW_TOKENS: usize = 1500;
const SIGN_IN_SESSION: &str = "sign-in";

/// Words the reply to one call.
pub struct Teller<'a> {
    pub secrets: Secrets,
    url: &'a Url,
    session: Option<&'a str>,
    server: &'a Server,
    call: &'a Call,
}

/// A stop that is for a person.
pub fn gate(kind: &str, reason: &str) -> Reply {
    Reply {
        fields: members(json!({ "gate": { "type": kind, "reason": reason } })),
        is_record: true,
        ..Reply::default()
    }
}

impl<'a> Teller<'a> {
    pub fn new(url: &'a Url, asker: &'a Asker, server: &'a Server, call: &'a Call) -> Teller<'a> {
        let mut secrets = Secrets::from_spellings(asker.secrets.clone());
        secrets.add_listed(&server.settings.secret_env, url);
        Teller { secrets, url, session: asker.session.as_deref(), server, call }
    }

    pub async fn tell(&self, got: Result<Got, Error>, intent: &str) -> Result<Reply, Error> {
        match got.map_err(|error| self.secrets.mask_error(error))? {
            Got::Result(via, answer, why) => {
                let mut reply = self.result(via, answer).await?;
                reply.notes.extend(why.map(|why| format!("No route was learned: {why}.")));
                Ok(reply)
            }
            Got::Wall(Wall::Bot, _) => Ok(gate("deny", "The site refuses programs, or wants proof of a person.")),
            Got::Wall(Wall::Login, url) => {
                let arguments = json!({ "url": self.secrets.mask(&shown_address(&url)), "session": self.session.unwrap_or(SIGN_IN_SESSION) });
                let advice = "The site wants a sign-in. Sign in within that session, and then call again with it.";
                Ok(self.next_step::<Forms>(arguments, advice))
            }
            Got::Unsure => {
                let advice = "It is unsure which of the site's tools is meant, or with what arguments. For the page itself, pass refresh.";
                Ok(self.next_step::<SiteTools>(json!({ "url": self.url, "query": intent }), advice))
            }
        }
    }

    pub async fn result(&self, via: Via, answer: Yield) -> Result<Reply, Error> {
        let (settings, secrets) = (&self.server.settings, self.secrets.clone());
        let (budget, is_safe) =
            (settings.token_budget(None).unwrap_or(DEFAULT_TOKENS) as usize, !settings.no_safe_output);
        let mut reply = match answer {
            Yield::Data(data) => {
                self.server.browser.cpu().run(self.call, move || of_data(data, budget, &secrets)).await?
            }
            Yield::Document(opened) => {
                let found = Found::new(Ok(opened), secrets, self.server, self.call).await?;
                found.answer(self.server, self.call, move |found| of_document(&found.opened, budget, is_safe)).await?
            }
        };
        reply.fields.insert("via".into(), json!(via));
        Ok(reply)
    }

    /// If the tool for it is not on offer, only a person can help.
    fn next_step<T: Tool>(&self, arguments: Value, advice: &str) -> Reply {
        match self.server.tool(T::NAME) {
            Some(_) => Reply {
                notes: vec![advice.into()],
                ..Reply::of_record(members(json!({ "next_step": { "tool": T::NAME, "arguments": arguments } })))
            },
            None => gate("ask", &format!("{advice} That needs the tool {}, which the operator has left out.", T::NAME)),
        }
    }
}

fn of_data(data: Value, budget: usize, secrets: &Secrets) -> Reply {
    // Before it is cut, so that the cut divides none.
    let mut whole = Reply::of_record([("result".into(), data)].into_iter().collect());
    secrets.mask_reply(&mut whole);
    if tokens::estimate(&whole.details["result"].to_string()) < budget {
        return whole;
    }
    let mut record = Record::new(budget);
    whole.details["result"] = record.fit(whole.details["result"].take()).unwrap_or_default();
    if !record.notes.is_empty() {
        whole.fields.insert("truncated".into(), true.into());
        whole.notes.push("The result is cut by --max-tokens. Ask for less of it.".into());
    }
    whole
}

fn of_document(opened: &Opened, budget: usize, is_safe: bool) -> Result<Reply, Error> {
    let options = |mode| ReadOptions { mode, safe: is_safe, ..ReadOptions::default() };
    let reading = match &opened.content {
        Content::Page(page) => read(page, &options(Mode::Full)).and_then(|whole| {
            if whole.total_tokens() <= FEW_TOKENS { Ok(whole) } else { read(page, &options(Mode::Article)) }
        }),
        Content::Bytes { kind, url, body, .. } => {
            read_bytes(*kind, body, opened.content_type.as_deref(), url, &options(Mode::Full), &|| false)
        }
    };
    let start = reading.map_err(|error| Error::bad_input(error.to_string(), "use read"))?.page(0, budget);
    let title = opened
        .page()
        .map(|page| gleaner_distill::inspect::clip(&page.dom().title(Dom::DOCUMENT), 200))
        .unwrap_or_default();
    let result = json!({ "url": shown_address(opened.url()), "title": title, "content": start.text });
    let mut reply = Reply::of_record(members(json!({ "result": result })));
    if start.total_pages > 1 {
        reply.fields.insert("truncated".into(), true.into());
        reply.notes.push("This is the start of the page. For the rest, use read.".into());
    }
    Ok(reply)
}

//! One visitor's place in a browser.

use std::collections::HashMap;
use std::sync::Arc;

use super::connection::Connection;
use super::{Choice, Context, Summons, Target};
use crate::browser::Parts;
use crate::{Call, Code, Error, Profile, Tenant};

pub struct Seat {
    connection: Arc<Connection>,
    /// Whether the visitor is the browser's user, with their cookies and sign-ins.
    is_user: bool,
    /// By the name that the agent gave.
    contexts: HashMap<Option<String>, Arc<Context>>,
}

impl Seat {
    /// A visitor who brings a past of its own is kept apart from the user, as is every named tenant.
    pub async fn take(
        parts: &Parts,
        summons: Summons,
        visitor: &Profile,
        may_be_user: bool,
        call: &Call,
    ) -> Result<Seat, Error> {
        if visitor.proxy().is_some() {
            let fix = "use a session with no proxy, or stay on the built-in engine";
            return Err(Error::new(
                Code::NotConfigured,
                "Chrome cannot go through a proxy that a session has picked",
                fix,
            ));
        }
        let connection = parts.chrome.connect(&summons, call).await?;
        let has_user = connection.launched.as_ref().is_none_or(|launched| launched.keeps_profile);
        let fits = visitor.is_blank() || summons.choice != Choice::default();
        let is_user = may_be_user && has_user && fits && call.tenant == Tenant::default();
        Ok(Seat { connection, is_user, contexts: HashMap::new() })
    }

    pub fn is_lost(&self) -> bool {
        self.connection.is_closed()
    }

    pub fn is_user(&self) -> bool {
        self.is_user
    }

    pub fn is_beside(&self, other: &Seat) -> bool {
        Arc::ptr_eq(&self.connection, &other.connection)
    }

    /// The browser's name and version, and where it is.
    pub fn description(&self) -> String {
        self.connection.description()
    }

    /// The context of this name. A new one starts with what `visitor` has.
    pub async fn context(
        &mut self,
        parts: &Parts,
        name: Option<String>,
        visitor: &Profile,
        call: &Call,
    ) -> Result<Arc<Context>, Error> {
        if let Some(context) = self.contexts.get(&name) {
            return Ok(context.clone());
        }
        let is_users = self.is_user && name.is_none();
        let lists = parts.fetcher.lists.get().await;
        let context = call.run(Context::new(self.connection.clone(), parts.config.clone(), lists, is_users)).await??;
        if !is_users {
            context.push_all(visitor, call).await?;
        }
        Ok(self.contexts.entry(name).or_insert(context).clone())
    }
}

impl Choice {
    pub(crate) fn pick<'a>(&self, tabs: &'a [Target]) -> Result<&'a Target, Error> {
        let holds = |text: &str, part: &Option<String>| {
            part.as_ref().is_none_or(|part| text.to_lowercase().contains(&part.to_lowercase()))
        };
        let mut fitting = tabs.iter().filter(|tab| holds(&tab.url, &self.url) && holds(&tab.title, &self.title));
        let cause = "none of the browser's tabs that are free fits the match";
        fitting
            .nth(self.index.unwrap_or(0))
            .ok_or_else(|| Error::bad_input(cause, "see them with browser_tabs action=list"))
    }
}

//! Tabs and their size.

use gleaner_actors::{Errand, Error, TabSummary};
use gleaner_distill::inspect::clip;
use gleaner_dom::style::Viewport;
use gleaner_policy::mask::masked;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use super::navigation::address;
use super::{Driver, Step};
use crate::reply::Reply;

const LONGEST_PART: usize = 200;
const LONGEST_CONTEXT: usize = 64;
const LEFT_OPEN: &str = "That tab is the user's own, so it stays open. The session has let go of it.";

/// Lists, opens, closes or selects tabs.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tabs {
    action: Action,
    /// From 0
    #[schemars(range(min = 0, max = 10_000))]
    index: Option<f64>,
    #[schemars(length(min = 1))]
    url: Option<String>,
    /// For new: tabs with this name have cookies of their own
    #[schemars(length(min = 1))]
    isolated_context: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    List,
    New,
    Close,
    Select,
}

impl Step for Tabs {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let (index, loading) = (self.index.map(|index| index as usize), driver.loading.clone());
        let (mut shows_page, mut note) = (self.url.is_some(), None);
        driver.forget_page();
        match self.action {
            Action::List => shows_page = false,
            Action::New => {
                let url = address(self.url.as_deref().unwrap_or("about:blank"))?;
                let context =
                    self.isolated_context.filter(|name| name != "default").map(|name| clip(&name, LONGEST_CONTEXT));
                let previous = driver.session.open_tab(context)?;
                driver.go_to(url).await.inspect_err(|_| driver.session.drop_new_tab(previous))?;
                driver.session.drop_blank_tab();
            }
            Action::Close => {
                shows_page = false;
                note = (!driver.session.close_tab(index, &loading).await?).then_some(LEFT_OPEN);
            }
            Action::Select => {
                let index = index.ok_or_else(|| Error::bad_input("index is missing", "pass one from action=list"))?;
                Box::pin(driver.session.select_tab(index, &loading)).await?;
                if driver.session.dialog().is_none() {
                    driver.catch_up().await?;
                }
                shows_page = true;
            }
        }
        let mut reply = driver.tell_tabs(shows_page).await?;
        reply.notes.extend(note.map(str::to_owned));
        Ok(reply)
    }
}

impl Driver<'_> {
    /// The list of tabs, and after it perhaps the current one's snapshot.
    pub async fn tell_tabs(&mut self, shows_page: bool) -> Result<Reply, Error> {
        let mut tabs = Box::pin(self.session.tabs(&self.loading)).await?;
        tabs.iter_mut().for_each(|tab| tab.url = self.masked_address(&tab.url));
        if tabs.is_empty() {
            return Ok(self.with_effects(Reply::of_note("No tab is open.")));
        }
        let lines = tabs.iter().enumerate().map(line).collect::<Vec<_>>().join("\n");
        if !shows_page {
            return Ok(self.text_reply(lines, "Close some."));
        }
        self.forget_told()?;
        let page = self.tell().await?;
        Ok(Reply {
            content: [self.clean(lines), page.content].join("\n\n").trim_end().to_owned(),
            is_record: false,
            ..page
        })
    }
}

fn line((index, TabSummary { url, title, is_current, is_users, context }): (usize, &TabSummary)) -> String {
    let marks = [
        is_current.then(|| "current".into()),
        is_users.then(|| "the user's".into()),
        context.as_ref().map(|name| format!("in {name:?}")),
    ];
    let marks: String = marks.into_iter().flatten().map(|mark: String| format!("({mark}) ")).collect();
    // The agent has not been sent to the user's addresses, which may hold their tokens.
    let url = Url::parse(url).ok().filter(|_| *is_users).map_or_else(|| url.clone(), |url| masked(&url));
    format!("- {index}: {marks}{:?} {}", clip(title, LONGEST_PART), clip(&url, LONGEST_PART))
}

/// Closes the session's tabs. Cookies stay.
#[derive(Deserialize, JsonSchema)]
pub struct Close {}

impl Step for Close {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        driver.session.close_tabs();
        driver.forget_page();
        Ok(Reply::of_note("No tab is open."))
    }
}

/// Sets the size of the viewport.
#[derive(Deserialize, JsonSchema)]
pub struct Resize {
    #[schemars(range(min = 1, max = 10_000))]
    width: f64,
    #[schemars(range(min = 1, max = 10_000))]
    height: f64,
}

impl Step for Resize {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let viewport = Viewport { width: self.width as u16, height: self.height as u16 };
        let has_page = driver.session.tab().is_ok();
        if has_page {
            driver.look().await?;
        }
        driver.session.set_viewport(viewport);
        if !has_page {
            return Ok(Reply::of_note("Pages will open at that size."));
        }
        driver.run(Errand::Resize(viewport)).await?;
        driver.tell().await
    }
}

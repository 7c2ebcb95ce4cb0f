//! Going to pages, and waiting on them.

use std::time::{Duration, Instant};

use gleaner_actors::{Code, Direction, Error};
use gleaner_distill::accessibility::displays;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use super::{Driver, Step};
use crate::reply::Reply;
use crate::tools::read::pattern;
use crate::tools::web_address;

const USUAL_WAIT: Duration = Duration::from_secs(5);
const LEAST_PAUSE: Duration = Duration::from_millis(50);

/// Opens a URL in the current tab, and gives its snapshot.
#[derive(Deserialize, JsonSchema)]
pub struct Navigate {
    #[schemars(length(min = 1))]
    url: String,
}

impl Step for Navigate {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        driver.go_to(address(&self.url)?).await?;
        driver.tell().await
    }
}

/// A web address, or one that holds its document itself.
pub fn address(text: &str) -> Result<Url, Error> {
    let inline = Url::parse(text.trim()).ok().filter(|url| url.scheme() == "data" || url.as_str() == "about:blank");
    inline.map_or_else(|| web_address(text), Ok)
}

/// Goes back in the tab's history.
#[derive(Deserialize, JsonSchema)]
pub struct Back {}

impl Step for Back {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        driver.travel(Direction::Back).await
    }
}

/// Goes forward in the tab's history.
#[derive(Deserialize, JsonSchema)]
pub struct Forward {}

impl Step for Forward {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        driver.travel(Direction::Forward).await
    }
}

/// Loads the page again.
#[derive(Deserialize, JsonSchema)]
pub struct Reload {}

impl Step for Reload {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let effects = Box::pin(driver.session.reload(&driver.loading)).await;
        driver.take_in(effects)?;
        driver.tell().await
    }
}

/// Waits for text to appear or go, or for a time. Actions wait by themselves.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WaitFor {
    /// Seconds; with a text, the most to wait (5)
    #[schemars(range(min = 0.001, max = 30))]
    time: Option<f64>,
    text: Option<String>,
    text_gone: Option<String>,
}

impl Step for WaitFor {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let texts = [pattern("text", self.text.as_deref())?, pattern("textGone", self.text_gone.as_deref())?];
        let time = self.time.map(Duration::from_secs_f64);
        if texts == [None, None] {
            let time =
                time.ok_or_else(|| Error::bad_input("there is nothing to wait for", "pass text, textGone or time"))?;
            driver.wait(time, None).await?;
            return if driver.session.tab_count() == 0 { Ok(Reply::of_note("Waited.")) } else { driver.tell().await };
        }
        let time = time.unwrap_or(USUAL_WAIT);
        if driver.wait(time, Some(texts.clone())).await? {
            let mut reply = driver.tell().await?;
            reply.notes.extend(driver.session.dialog().is_none().then(|| "The wait is over.".into()));
            return Ok(reply);
        }
        let what = match texts {
            [Some(_), Some(_)] => "the one text did not appear, or the other did not go,",
            [Some(_), None] => "the text did not appear",
            [None, _] => "the text did not go",
        };
        let cause = format!("{what} within {} s", time.as_secs_f64());
        Err(Error::new(Code::Timeout, cause, "see the page with browser_snapshot mode=full, or pass a longer time"))
    }
}

impl Driver<'_> {
    pub async fn go_to(&mut self, url: Url) -> Result<(), Error> {
        let effects = Box::pin(self.session.navigate(url, &self.loading)).await;
        self.take_in(effects)
    }

    async fn travel(&mut self, direction: Direction) -> Result<Reply, Error> {
        let effects = Box::pin(self.session.travel(direction, &self.loading)).await;
        self.take_in(effects)?;
        self.effects.result = None;
        self.tell().await
    }

    /// Lets the page run for `time`. True if that ends sooner: the first of `texts` is there and the second is not, or a dialog
    /// opens.
    pub async fn wait(&mut self, time: Duration, texts: Option<[Option<String>; 2]>) -> Result<bool, Error> {
        let end = Instant::now() + time.min(self.loading.remaining().mul_f32(0.9));
        loop {
            let (began, had_dialog) = (Instant::now(), self.session.dialog().is_some());
            if texts.is_some() || self.session.tab_count() > 0 {
                let outcome = self.catch_up().await;
                if !had_dialog && self.session.dialog().is_some() {
                    return Ok(true);
                }
                outcome?;
            }
            if let Some([comes, goes]) = texts.clone() {
                let page = self.look().await?;
                let is_met =
                    move || comes.is_none_or(|it| displays(&page, &it)) && goes.is_none_or(|it| !displays(&page, &it));
                if self.compute(is_met).await? {
                    return Ok(true);
                }
            }
            if began >= end {
                return Ok(false);
            }
            // Looking takes at most a third of the time. The built-in engine runs only while it is looked at.
            tokio::time::sleep_until(end.min(Instant::now() + LEAST_PAUSE.max(2 * began.elapsed())).into()).await;
            self.forget_page();
        }
    }
}

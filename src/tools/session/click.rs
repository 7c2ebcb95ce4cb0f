//! The `click` tool.

use gleaner_actors::{Action, Call, Error, Gesture, Manner, Navigation, Step};
use gleaner_distill::inspect::{Inspector, Link};
use gleaner_dom::{Dom, NodeId, Page, Tree, submission};
use gleaner_policy::input::strip_userinfo;
use gleaner_policy::site::is_same_origin;
use schemars::JsonSchema;
use serde::Deserialize;
use url::{Position, Url};

use super::journey::{End, Journey, has_handler, hides_referrer, offer};
use crate::reply::Reply;
use crate::secrets::Secrets;
use crate::server::Server;
use crate::tools::target::loading;
use crate::tools::{Effect, Preset, Tool};

const MOST_MATCH_BYTES: usize = 16 << 10;
const MOST_CONTROLS_COMPARED: usize = 1000;
const WITHIN: &str = "The link points into the same page, so nothing was loaded.";
const AMBIGUOUS: &str = "Links to other addresses match as well; the first was taken. link_index picks another.";

/// Follows a link of a session's page.
#[derive(Deserialize, JsonSchema)]
pub struct Click {
    #[schemars(length(min = 1))]
    session: String,
    #[schemars(range(min = 0, max = u32::MAX))]
    link_index: Option<u32>,
    /// Its text or address
    #[schemars(length(min = 1))]
    r#match: Option<String>,
    render: Option<bool>,
}

/// How the agent names a link.
enum Wanted {
    Index(usize),
    Match(String),
}

/// The link that it means.
struct Chosen {
    node: NodeId,
    is_ambiguous: bool,
}

impl Tool for Click {
    const NAME: &str = "click";
    const EFFECT: Effect = Effect { is_read_only: false, is_destructive: false, is_open_world: true };
    const PRESET: Preset = Preset::Standard;

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let wanted = match (self.link_index, self.r#match.filter(|text| !text.trim().is_empty())) {
            (_, Some(text)) if text.len() > MOST_MATCH_BYTES => {
                return Err(Error::bad_input(format!("match is longer than {MOST_MATCH_BYTES} bytes"), "shorten it"));
            }
            // Some clients fill in every argument, with 0 for a number.
            (None | Some(0), Some(text)) => Wanted::Match(text),
            (Some(index), None) => Wanted::Index(index as usize),
            (None, None) => return Err(Error::bad_input("no link is named", "pass link_index or match")),
            _ => return Err(Error::bad_input("link_index and match each name the link", "pass one of them")),
        };
        let mut journey = Journey::begin(&self.session, self.render, server, call).await?;
        let end = Box::pin(follow(wanted, &mut journey)).await;
        journey.tell(end).await
    }
}

async fn follow(wanted: Wanted, journey: &mut Journey<'_>) -> Result<End, Error> {
    // The agent chose from the page as it last saw it, so the link is found before any timer can move it.
    let (tab, page) = (journey.tab.clone(), journey.tab.page());
    let (own_tab, seen, secrets, is_safe) = (tab.clone(), page.clone(), journey.secrets(), journey.is_safe());
    let plan = move || {
        let masked = seen.masked(&|text| secrets.masked(text));
        let inspector = Inspector::new(masked.as_ref().unwrap_or(&seen), is_safe);
        let chosen = wanted.among(&inspector.links(), &secrets);
        let chosen = chosen.map_err(|no_link| wanted.meant_control(&inspector).unwrap_or(no_link))?;
        let href = seen.dom().attribute_named(chosen.node, "href").unwrap_or_default();
        let url = match href.is_ascii() {
            true => seen.base_url().join(href).ok(),
            false => submission::resolve(href, seen.base_url(), own_tab.encoding()),
        };
        Ok::<_, Error>((chosen, url))
    };
    let (Chosen { node, is_ambiguous }, url) = journey.server.browser.cpu().run(journey.call, plan).await??;
    let Some(url) = url.filter(|url| matches!(url.scheme(), "http" | "https")) else {
        return Err(Error::bad_input("the link leads to no web page", "see its href in links"));
    };
    journey.session.notes.extend(is_ambiguous.then_some(AMBIGUOUS));
    let step = step_by(&page, node, url);

    let (loading, has_handlers) = (loading(journey.call), page.lineage(node).any(|it| has_handler(page.dom(), it)));
    if let Some(awake) = journey.wake(&tab, has_handlers, &loading).await? {
        let before = awake.page().clone();
        let Some(target) = counterpart(&page, node, &before) else {
            journey.session.notes.extend(awake.finish().notes);
            return journey.go(step).await;
        };
        let press = Action { target, entry: None, gesture: Gesture::Click };
        let mut turn = journey.session.unless_closed(awake.act(press)).await?;
        journey.session.notes.append(&mut turn.notes);
        return match turn.navigation.take() {
            Some(navigation) if navigation.post.is_none() && navigation.url == step.navigation.url => {
                journey.go(step).await
            }
            Some(navigation) => super::submit::send(navigation, Manner::default(), journey).await,
            None if is_within(&step, &page) => journey.session.last_seen().map(End::At),
            None => Ok(End::Handled { before, turn }),
        };
    }
    if is_within(&step, &page) {
        journey.session.notes.push(WITHIN);
        return journey.session.last_seen().map(End::At);
    }
    journey.go(step).await
}

impl Wanted {
    /// A link's whole text counts before a part of it, and text before an address.
    fn among(&self, links: &[Link], secrets: &Secrets) -> Result<Chosen, Error> {
        let text = match self {
            _ if links.is_empty() => {
                return Err(Error::bad_input("the page has no links", "see controls or forms for what it has"));
            }
            Wanted::Index(index) => {
                let fix = format!("pass 0 to {}, as links gives them", links.len() - 1);
                let link = links.get(*index).ok_or_else(|| Error::bad_input(format!("there is no link {index}"), fix));
                return link.map(|link| Chosen { node: link.node, is_ambiguous: false });
            }
            Wanted::Match(text) => text.split_whitespace().collect::<Vec<_>>().join(" "),
        };
        let lowered = text.to_lowercase();
        let tests: [&dyn Fn(&&Link) -> bool; _] = [
            &|link| link.text == text,
            &|link| link.text.to_lowercase() == lowered || link.href == text,
            &|link| link.text.to_lowercase().contains(&lowered),
            &|link| link.href.ends_with(&text),
            &|link| link.href.to_lowercase().contains(&lowered),
        ];
        let chosen = tests.into_iter().find_map(|test| {
            let mut matches = links.iter().filter(test);
            let first = matches.next()?;
            Some(Chosen { node: first.node, is_ambiguous: matches.any(|other| other.href != first.href) })
        });
        chosen.ok_or_else(|| {
            Error::bad_input("no link has that text or address", "pass one of these, or use interact for a button")
                .with_detail(offer(&text, links.iter().map(|link| link.text.as_str()), secrets))
        })
    }

    /// What looks like a link is often a button, or has only a script behind it.
    fn meant_control(&self, inspector: &Inspector) -> Option<Error> {
        let Wanted::Match(text) = self else { return None };
        let wanted = text.trim().to_lowercase();
        let mut controls = inspector.controls().into_iter().take(MOST_CONTROLS_COMPARED);
        let control = controls.find(|&node| inspector.name(node).to_lowercase() == wanted)?;
        let error = Error::bad_input("that is a control, not a link", "call interact with the selector that follows");
        Some(error.with_detail(inspector.selector(control)))
    }
}

fn step_by(page: &Page, link: NodeId, mut url: Url) -> Step {
    strip_userinfo(&mut url);
    // As in a browser, a page cannot make another origin's document a download.
    let download = page.dom().attribute_named(link, "download").filter(|_| is_same_origin(&url, &page.source.url));
    let manner = Manner { hides_referrer: hides_referrer(page.dom(), link), ..Manner::default() };
    Step { navigation: Navigation { url, post: None }, manner, download: download.map(str::to_owned) }
}

fn is_within(step: &Step, page: &Page) -> bool {
    let url = &step.navigation.url;
    url.fragment().is_some() && url[..Position::AfterQuery] == page.source.url[..Position::AfterQuery]
}

/// The same link in the page as it is now, which may have been drawn or loaded anew.
fn counterpart(seen: &Page, link: NodeId, now: &Page) -> Option<NodeId> {
    let href = seen.dom().attribute_named(link, "href");
    let has_href = |&node: &NodeId| now.dom().attribute_named(node, "href") == href && now.live_id(node).is_some();
    now.successor(seen, link).filter(has_href).or_else(|| {
        let text = seen.dom().text_content(link);
        now.subtree(Dom::DOCUMENT).filter(has_href).find(|&node| now.dom().text_content(node) == text)
    })
}

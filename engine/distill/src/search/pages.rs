//! The providers that answer with a page for people.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use gleaner_dom::select::Selector;
use gleaner_dom::{Dom, NodeId};
use url::{Url, form_urlencoded};

use super::{Answer, Found, LONGEST_SNIPPET, MOST_RESULTS, Parameters, Provider, Question, Refusal};
use crate::inspect::Inspector;
use crate::{Wall, fragment};

/// Bing and Mojeek count results from the start, ten to a page.
const PAGE_SIZE: usize = 10;

const CHALLENGE: &str = "#challenge-form, .anomaly-modal__modal, .captcha, #b_captcha, [id^=turnstile], altcha-widget";

/// Selectors for the parts of a page.
struct Layout {
    /// What is there even with no results.
    frame: &'static str,
    /// No advert matches it.
    result: &'static str,
    link: &'static str,
    snippet: &'static str,
    /// What stands in a snippet and is no part of it.
    badge: &'static str,
}

fn layout(provider: Provider) -> Layout {
    let [frame, result, link, snippet] = match provider {
        Provider::DuckDuckGo => [
            "#links, .no-results",
            ":is(.result, .web-result):not(.result--ad)",
            "a.result__a, h2 a",
            ".result__snippet",
        ],
        Provider::Bing => ["#b_results, .b_no", "li.b_algo:not(.b_ad, .b_ad *)", "h2 a", "p"],
        _ => [".results, .results-standard, .top-info", "ul.results-standard > li", "h2 a", "p.s"],
    };
    Layout { frame, result, link, snippet, badge: ".algoSlug_icon" }
}

pub fn parameters(provider: Provider, Question { query, page, .. }: &Question) -> Parameters {
    let (mut parameters, skipped) = (vec![("q", query.clone())], (page - 1) * PAGE_SIZE);
    match (provider, page) {
        // A word that starts with this sign would redirect to another site.
        (Provider::DuckDuckGo, _) => {
            parameters[0].1 = Vec::from_iter(query.split(' ').map(|word| word.trim_start_matches('!'))).join(" ");
        }
        // People send no offset for the first page.
        (_, 1) => {}
        (Provider::Bing, _) => {
            let form = if *page == 2 { "PERE".into() } else { format!("PERE{}", page - 2) };
            parameters.extend([("pq", query.clone()), ("first", (skipped + 1).to_string()), ("FORM", form)]);
        }
        _ => parameters.push(("s", skipped.to_string())),
    }
    parameters
}

pub fn read(
    provider: Provider,
    status: u16,
    body: &str,
    url: &Url,
    should_stop: &dyn Fn() -> bool,
) -> Result<Answer, Refusal> {
    let (page, layout) = (fragment::page(body, url, should_stop), layout(provider));
    let (dom, inspector) = (page.dom(), Inspector::new(&page, true));
    let all = |source: &str, root: NodeId| -> Vec<NodeId> {
        let selector = Selector::parse(source).expect("the selector is valid");
        selector.select(dom, root).until(should_stop).take(MOST_RESULTS).collect()
    };
    let text = |node: Option<&NodeId>| node.map(|&node| inspector.text(node, 2 * LONGEST_SNIPPET)).unwrap_or_default();
    let found = |result: NodeId| {
        let links = all(layout.link, result);
        let target = target(provider, url.join(dom.attribute_named(*links.first()?, "href")?).ok()?)?;
        let (snippet, badge) = (text(all(layout.snippet, result).first()), text(all(layout.badge, result).first()));
        Found::new(&text(links.first()), &target, snippet.strip_prefix(&badge).unwrap_or(&snippet))
    };
    let shown = all(layout.result, Dom::DOCUMENT).into_iter().filter(|&result| inspector.shows(result));
    let results: Vec<_> = shown.filter_map(found).collect();
    let is_challenge = || !all(CHALLENGE, Dom::DOCUMENT).is_empty() || inspector.wall() == Some(Wall::Bot);
    match status {
        202 | 403 | 418 => return Err(Refusal::Challenge),
        _ if results.is_empty() && is_challenge() => return Err(Refusal::Challenge),
        200 if results.is_empty() && all(layout.frame, Dom::DOCUMENT).is_empty() => return Err(Refusal::Unreadable),
        200 => {}
        429 => return Err(Refusal::Limited),
        _ => return Err(Refusal::Status(status)),
    }
    // The form for the page before comes first.
    let next = all("form:has(input[name=vqd]):not(:has(input[type=submit][value^=prev i]))", Dom::DOCUMENT).pop();
    let field = |input| Some((dom.attribute_named(input, "name")?, dom.attribute_named(input, "value").unwrap_or("")));
    let encode = |form| {
        let fields = all("input[name]", form).into_iter().filter_map(field);
        form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
    };
    Ok(Answer { results, failed_engines: Vec::new(), next_page: next.map(encode) })
}

/// Where a link ends, past the provider's counting of clicks. `None` for an advert.
fn target(provider: Provider, link: Url) -> Option<String> {
    let parameter = |name| link.query_pairs().find(|(own, _)| own == name).map(|(_, value)| value);
    let target = match (provider, link.path()) {
        (Provider::DuckDuckGo, "/l/") => parameter("uddg")?.parse().ok()?,
        (Provider::Bing, "/ck/a") => {
            let encoded = parameter("u")?;
            let bytes = BASE64_URL_SAFE_NO_PAD.decode(encoded.strip_prefix("a1")?.trim_end_matches('=')).ok()?;
            str::from_utf8(&bytes).ok()?.parse().ok()?
        }
        _ => link,
    };
    (!matches!(target.path(), "/y.js" | "/aclick" | "/aclk")).then(|| target.into())
}

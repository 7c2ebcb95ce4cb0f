//! The providers that answer in JSON or Atom.

use gleaner_dom::{Dom, Page};
use serde_json::Value;
use url::Url;

use super::{Answer, Found, MOST_RESULTS, Parameters, Provider, Question, Refusal};
use crate::feed;
use crate::inspect::{Inspector, clip};

const MOST_BRAVE_RESULTS: usize = 20;

/// No snippet needs more of its HTML.
const LONGEST_MARKUP: usize = 4000;

pub fn parameters(provider: Provider, &Question { ref query, count, page }: &Question) -> Parameters {
    let (words, skipped) = (query.as_str(), (page - 1) * count);
    let (texts, numbers): (&[_], &[_]) = match provider {
        Provider::Searxng => (&[("q", words), ("format", "json")], &[("pageno", page)]),
        // Its offset counts pages.
        Provider::Brave => (&[("q", words)], &[("count", count.min(MOST_BRAVE_RESULTS)), ("offset", page - 1)]),
        Provider::GitHub => (&[("q", words)], &[("per_page", count), ("page", page)]),
        Provider::HackerNews => (&[("query", words), ("tags", "story")], &[("hitsPerPage", count), ("page", page - 1)]),
        Provider::Arxiv => (&[("search_query", &all_of(words))], &[("start", skipped), ("max_results", count)]),
        _ => (
            &[("action", "query"), ("list", "search"), ("format", "json"), ("srsearch", words)],
            &[("srlimit", count), ("sroffset", skipped)],
        ),
    };
    let texts = texts.iter().map(|&(name, text)| (name, text.to_owned()));
    texts.chain(numbers.iter().map(|&(name, number)| (name, number.to_string()))).collect()
}

/// In arXiv's own syntax, where bare words would be alternatives.
fn all_of(query: &str) -> String {
    Vec::from_iter(crate::query_terms(query).iter().map(|term| format!("all:{term}"))).join(" AND ")
}

pub fn read(provider: Provider, status: u16, body: &str, url: &Url) -> Result<Answer, Refusal> {
    match (provider, status) {
        (_, 200) => {}
        (Provider::Searxng, 403) => return Err(Refusal::JsonIsOff),
        (Provider::Brave, 422) if body.contains("VALIDATION") && !body.contains("x-subscription-token") => {
            return Err(Refusal::BadQuery);
        }
        (Provider::Brave, 401 | 403 | 422) => return Err(Refusal::BadKey),
        (_, 429) | (Provider::GitHub, 403) => return Err(Refusal::Limited),
        (_, 400 | 422) => return Err(Refusal::BadQuery),
        _ => return Err(Refusal::Status(status)),
    }
    if provider == Provider::Arxiv {
        return papers(body, url);
    }
    let json: Value = serde_json::from_str(body).map_err(|_| Refusal::Unreadable)?;
    let items = match provider {
        Provider::Searxng => &json["results"],
        Provider::Brave if json.is_object() && json["web"].is_null() => return Ok(Answer::default()),
        Provider::Brave => &json["web"]["results"],
        Provider::GitHub => &json["items"],
        Provider::HackerNews => &json["hits"],
        _ if json["error"].is_object() => return Err(Refusal::BadQuery),
        _ => &json["query"]["search"],
    };
    let items = items.as_array().ok_or(Refusal::Unreadable)?.iter().take(MOST_RESULTS);
    let results: Vec<_> = items.filter_map(|item| found(provider, item, url)).collect();
    let failures = json["unresponsive_engines"].as_array().into_iter().flatten().take(10);
    let failed_engines: Vec<_> = failures.filter_map(|failure| Some(clip(failure[0].as_str()?, 40))).collect();
    if results.is_empty() && !failed_engines.is_empty() {
        return Err(Refusal::EnginesFailed);
    }
    Ok(Answer { results, failed_engines, next_page: None })
}

fn found(provider: Provider, item: &Value, endpoint: &Url) -> Option<Found> {
    let text = |name: &str| item[name].as_str().unwrap_or_default();
    match provider {
        Provider::Searxng => Found::new(text("title"), text("url"), text("content")),
        Provider::Brave => Found::new(&plain(text("title")), text("url"), &plain(text("description"))),
        Provider::GitHub => Found::new(text("full_name"), text("html_url"), text("description")),
        Provider::HackerNews => {
            let thread = format!("https://news.ycombinator.com/item?id={}", text("objectID"));
            let [points, comments] = ["points", "num_comments"].map(|name| item[name].as_u64().unwrap_or_default());
            let snippet = format!("{points} points, {comments} comments at {thread} {}", plain(text("story_text")));
            Found::new(text("title"), text("url"), &snippet).or_else(|| Found::new(text("title"), &thread, &snippet))
        }
        _ => {
            let mut article = endpoint.join("/wiki").ok()?;
            article.path_segments_mut().ok()?.extend(item["title"].as_str()?.replace(' ', "_").split('/'));
            Found::new(text("title"), article.as_str(), &plain(text("snippet")))
        }
    }
}

fn papers(body: &str, url: &Url) -> Result<Answer, Refusal> {
    let entries = feed::entries(body, url).ok_or(Refusal::Unreadable)?;
    // An error is a feed with one entry.
    if entries.iter().any(|[_, link, _]| link.contains("/api/errors")) {
        return Err(Refusal::BadQuery);
    }
    let found = |[title, link, summary]: &[String; 3]| Found::new(&plain(title), link, &plain(summary));
    Ok(Answer { results: entries.iter().take(MOST_RESULTS).filter_map(found).collect(), ..Answer::default() })
}

fn plain(html: &str) -> String {
    let page = Page::from_html(&html[..html.floor_char_boundary(LONGEST_MARKUP)]);
    Inspector::new(&page, true).text(Dom::DOCUMENT, LONGEST_MARKUP)
}

//! One ranking from several, by reciprocal rank: a result scores `1 / (60 + rank)` in each list that has it.

use std::collections::HashMap;

use gleaner_distill::search::{Found, Provider};
use gleaner_policy::identity;
use serde::Serialize;
use url::Url;

/// The usual constant. With it, a result that two lists have anywhere in their first 60 beats one that leads a single list.
const DAMPING: f64 = 60.0;

#[derive(Serialize)]
pub struct Fused {
    pub title: String,
    pub url: Url,
    pub snippet: String,
    pub engines: Vec<&'static str>,
    #[serde(skip)]
    score: f64,
}

/// The best first. Of equals, that of the earlier list is first.
pub fn fuse(lists: Vec<(Provider, Vec<Found>)>) -> Vec<Fused> {
    let (mut all, mut places) = (Vec::<Fused>::new(), HashMap::new());
    for (list, (provider, results)) in lists.into_iter().enumerate() {
        for (rank, Found { title, url, snippet }) in (1..).zip(results) {
            let url = identity::tidy(url);
            let (place, last_list) = places.entry(key(&url)).or_insert((all.len(), None));
            if *place == all.len() {
                all.push(Fused { title, url, snippet: String::new(), engines: Vec::new(), score: 0.0 });
            }
            let fused = &mut all[*place];
            if last_list.replace(list) != Some(list) {
                fused.score += 1.0 / (DAMPING + f64::from(rank));
            }
            fused.engines.extend(Some(provider.name()).filter(|name| !fused.engines.contains(name)));
            if snippet.len() > fused.snippet.len() {
                fused.snippet = snippet;
            }
        }
    }
    all.sort_by(|left, right| right.score.total_cmp(&left.score));
    all
}

/// Providers differ on TLS, `www.` and a last slash.
fn key(url: &Url) -> Vec<u8> {
    let (mut plain, host) = (url.clone(), url.host_str().map(|host| host.trim_start_matches("www.")));
    let _ = (plain.set_scheme("https"), plain.set_host(host));
    plain.set_path(url.path().trim_end_matches('/'));
    identity::key(&plain)
}

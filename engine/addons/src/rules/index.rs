//! Files each rule under something that a request must have for it to match.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Rule;
use super::condition::{Condition, Subject, domains_of};
use super::url_filter::{whole_words, words};

/// Nearly every address has these.
const COMMON_WORDS: [&str; 5] = ["http", "https", "www", "com", "js"];

#[derive(Clone, Copy, Hash)]
enum Key<'a> {
    Word(&'a str),
    Host(&'a str),
    Initiator(&'a str),
    /// For rules that need nothing in particular.
    Any,
}

/// The hash of a key and the place of a rule, sorted.
pub struct Index(Vec<(u64, u32)>);

impl Index {
    pub fn new(rules: &[Rule]) -> Index {
        let (mut entries, mut uses) = (Vec::with_capacity(rules.len()), FxHashMap::default());
        for (place, rule) in (0..).zip(rules) {
            let Condition { url_filter, request_domains, initiator_domains, .. } = &rule.condition;
            let filter = url_filter.as_deref().unwrap_or_default().to_ascii_lowercase();
            let hashes = whole_words(&filter).map(|word| (COMMON_WORDS.contains(&word), hash(Key::Word(word))));
            let rarest = hashes.min_by_key(|(is_common, hash)| (*is_common, uses.get(hash).copied().unwrap_or(0)));
            match (request_domains, rarest, initiator_domains) {
                (Some(hosts), ..) => entries.extend(hosts.0.iter().map(|host| (hash(Key::Host(host)), place))),
                (_, Some((false, word)), _) | (_, Some((_, word)), None) => {
                    *uses.entry(word).or_insert(0u32) += 1;
                    entries.push((word, place));
                }
                (.., Some(hosts)) => entries.extend(hosts.0.iter().map(|host| (hash(Key::Initiator(host)), place))),
                (None, None, None) => entries.push((hash(Key::Any), place)),
            }
        }
        entries.sort_unstable();
        Index(entries)
    }

    /// The places of the rules that may match, in order.
    pub fn candidates(&self, subject: &Subject) -> Vec<u32> {
        let initiators = subject.initiator.into_iter().flat_map(domains_of).map(Key::Initiator);
        let hosts = domains_of(subject.host).map(Key::Host).chain(initiators);
        let mut keys = Vec::from_iter(words(&subject.lowered).map(Key::Word).chain(hosts).chain([Key::Any]).map(hash));
        keys.sort_unstable();
        keys.dedup();
        let filed = |key: u64| {
            let from = &self.0[self.0.partition_point(|&(own, _)| own < key)..];
            from.iter().take_while(move |&&(own, _)| own == key).map(|&(_, place)| place)
        };
        let mut places = Vec::from_iter(keys.into_iter().flat_map(filed));
        places.sort_unstable();
        places.dedup();
        places
    }
}

fn hash(key: Key) -> u64 {
    FxBuildHasher.hash_one(key)
}

//! What kind of thing a query is after.

use Intent::*;

/// Each kind with words that speak for it. The first that has one of a query's words is taken.
const CUES: [(Intent, &str); 4] = [
    (Paper, "arxiv paper papers preprint theorem proof doi"),
    (News, "news latest announced announcement announces outage acquisition today"),
    (Code, "github repo repository library crate npm pypi sdk api cli framework implementation plugin"),
    (Entity, "who biography wikipedia wiki definition population capital"),
];

/// It decides which providers are asked beside those that search the whole web.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Intent {
    Web,
    Code,
    Paper,
    News,
    Entity,
}

impl Intent {
    /// By English cue words, the punctuation of code, and the capitals of a name.
    pub fn guess(query: &str) -> Intent {
        let lower = query.to_lowercase();
        let has = |cue: &str| lower.split(|it: char| !it.is_alphanumeric()).any(|word| word == cue);
        let words: Vec<_> = query.split_whitespace().collect();
        match CUES.into_iter().find(|(_, cues)| cues.split(' ').any(has)) {
            Some((intent, _)) => intent,
            None if ["::", "()", "_"].iter().any(|mark| query.contains(mark)) => Code,
            None if lower.starts_with("what is ") => Entity,
            None if words.len() <= 4 && words.iter().all(|word| word.starts_with(char::is_uppercase)) => Entity,
            None => Web,
        }
    }
}

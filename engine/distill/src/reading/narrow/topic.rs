//! How much whole texts are about a query, by BM25.

use super::focus::{LENGTH_PENALTY, SATURATION, rarity, without_targets};
use super::terms::Query;

/// A text matches if it has this share of the query's terms.
const LEAST_SHARE: f32 = 1.0 / 3.0;

/// A subject to look for.
pub struct Topic(Query);

impl Topic {
    /// The subject that these words name.
    pub fn new(query: &str) -> Topic {
        Topic(Query::new(query))
    }

    /// Whether the Markdown has enough of the query's terms to be on the subject.
    pub fn matches(&self, text: &str) -> bool {
        let (counts, _) = self.counts(text);
        let found: f32 = counts.iter().zip(&self.0.weights).map(|(count, weight)| count.min(1.0) * weight).sum();
        found >= LEAST_SHARE * self.0.weights.iter().sum::<f32>()
    }

    /// The score of each text, where a term counts for more the fewer of them have it.
    pub fn scores(&self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<f32> {
        let texts: Vec<_> = texts.into_iter().map(|text| self.counts(text.as_ref())).collect();
        let total = texts.len() as f32;
        let mean_length = (texts.iter().map(|(_, length)| length).sum::<f32>() / total).max(1.0);
        let worth = |(term, weight): (usize, &f32)| {
            let holders: f32 = texts.iter().map(|(counts, _)| counts[term].min(1.0)).sum();
            weight * rarity(total, holders)
        };
        let worths: Vec<f32> = self.0.weights.iter().enumerate().map(worth).collect();
        let score = |(counts, length): &(Vec<f32>, f32)| {
            let dilution = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length / mean_length);
            counts
                .iter()
                .zip(&worths)
                .map(|(count, worth)| worth * count * (SATURATION + 1.0) / (count + dilution))
                .sum()
        };
        texts.iter().map(score).collect()
    }

    fn counts(&self, text: &str) -> (Vec<f32>, f32) {
        let (hits, length) = self.0.hits(&without_targets(text));
        (self.0.tally(&hits), length as f32)
    }
}

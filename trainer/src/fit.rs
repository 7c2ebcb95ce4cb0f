//! Fits a whole model: the lexicon, then the first forest, then the second.

use fastrand::Rng;
use gleaner_distill::training::{ALL_FEATURES, FIRST_FEATURES, Features, Forest, LANES};
use rustc_hash::FxHashMap;

use crate::align::{Target, words};
use crate::boost::{Batch, Recipe, boost};
use crate::corpus::Example;
use crate::lexicon::Lexicon;

const FIRST: Recipe = Recipe { trees: 100, rate: 0.17, features: FIRST_FEATURES };
const SECOND: Recipe = Recipe { trees: 100, rate: 0.1, features: ALL_FEATURES };

/// A block counts for this many words more than it has, since a stray button is a fault too.
const BLOCK_WORDS: f32 = 3.0;

/// An example as the forests see it.
struct Lesson<'a> {
    example: &'a Example,
    features: Features,
    /// By block.
    weights: Vec<f32>,
    /// By batch: the log-odds that boosting starts from.
    odds: Vec<[f32; LANES]>,
}

/// The bytes of a model.
pub fn fit(examples: &[&Example], seed: u64) -> Vec<u8> {
    let mut rng = Rng::with_seed(seed);
    let examples: Vec<_> = examples.iter().copied().filter(|example| is_sound(example)).collect();
    let lexicon = Lexicon::of(&examples);
    let mut lessons: Vec<_> = examples.iter().map(|example| Lesson::new(example, &lexicon)).collect();
    let mut train = |lessons: &[Lesson], recipe: &Recipe, is_taken: &dyn Fn(&Lesson) -> bool| {
        let mut batches: Vec<_> = lessons.iter().filter(|it| is_taken(it)).flat_map(Lesson::batches).collect();
        boost(&mut batches, recipe, &mut rng)
    };
    let first = train(&lessons, &FIRST, &|_| true);
    // The second forest must learn to correct the first on sites that the first has not seen.
    let half = |lesson: &Lesson| (lesson.example.site >> 32) as usize % 2;
    let strangers = [0, 1].map(|own| train(&lessons, &FIRST, &|lesson| half(lesson) != own));
    for lesson in &mut lessons {
        let forest = Forest(strangers[half(lesson)].as_chunks().0);
        lesson.features.batches.iter().zip(&mut lesson.odds).for_each(|(batch, odds)| forest.add(batch, odds));
        lesson.example.blocks.add_context(&mut lesson.features, lesson.odds.as_flattened());
    }
    let second = train(&lessons, &SECOND, &|_| true);
    let count = Forest(first.as_chunks().0).0.len() as u16;
    [lexicon.bytes(), count.to_le_bytes().into(), first, second].concat()
}

/// Whether the label was taken from this HTML. Some are empty, or hold what only scripts would show.
fn is_sound(example: &Example) -> bool {
    let found: f32 = example.targets.iter().map(|target| target.content * target.words).sum();
    found > 0.4 * words(&example.label.text).count() as f32
}

/// Every page counts about the same, and a word for as much as it would change that page's score.
fn weights(example: &Example, features: &Features) -> Vec<f32> {
    let Example { targets, blocks, label, .. } = example;
    let size = |target: &Target| target.words + BLOCK_WORDS;
    let page: f32 = targets.iter().map(|target| (target.content + 0.2) * size(target)).sum();
    // Labels of long threads and manuals stop partway. What follows, and is like what they have, is not noise.
    let is_sentence = |target: &Target| target.words >= 4.0;
    let (mut content_by_peers, mut last) = (FxHashMap::<usize, usize>::default(), 0);
    for (number, _) in targets.iter().enumerate().filter(|(_, it)| it.content > 0.5 && is_sentence(it)) {
        *content_by_peers.entry(blocks.peers(features, number)).or_default() += 1;
        last = number;
    }
    let weight = |(number, target): (usize, &Target)| {
        let is_cut_off = matches!(&*label.kind, "forum" | "documentation")
            && number > last
            && is_sentence(target)
            && content_by_peers.get(&blocks.peers(features, number)).is_some_and(|&count| count >= 3);
        if is_cut_off || blocks.is_title(number) { 0.0 } else { size(target) / page }
    };
    targets.iter().enumerate().map(weight).collect()
}

impl<'a> Lesson<'a> {
    fn new(example: &'a Example, lexicon: &Lexicon) -> Lesson<'a> {
        let features = example.blocks.features(lexicon.without(example.site));
        let weights = weights(example, &features);
        Lesson { example, weights, odds: vec![[0.0; LANES]; features.batches.len()], features }
    }

    fn batches(&self) -> impl Iterator<Item = Batch<'_>> {
        self.features.batches.iter().zip(&self.odds).enumerate().map(|(index, (columns, &odds))| {
            let block = |lane: usize| index * LANES + lane;
            Batch {
                columns,
                contents: std::array::from_fn(|lane| {
                    self.example.targets.get(block(lane)).map_or(0.0, |it| it.content)
                }),
                weights: std::array::from_fn(|lane| self.weights.get(block(lane)).copied().unwrap_or(0.0)),
                odds,
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use gleaner_distill::ReadOptions;
    use gleaner_distill::training::{Model, read_by};

    use super::*;

    /// Two like texts, of which only a class tells the wanted one.
    fn example(site: usize) -> Example {
        let text =
            |subject: &str| format!("The {subject} leaves the north quay at dawn, and on calm days it is soon back.");
        let mut parts =
            [("wheat", "ferry"), ("chaff", "barge")].map(|(class, it)| format!("<p class={class}>{}", text(it)));
        parts.rotate_left(site % 2);
        let label = serde_json::json!({"url": format!("https://site{site}.example/"), "type": "article", "text": text("ferry")});
        Example::new(site.to_string(), String::new(), serde_json::from_value(label).unwrap(), &parts.concat())
    }

    #[test]
    fn a_model_learns_from_labels_and_its_seed_decides_it() {
        let examples = Vec::from_iter((0..12).map(example));
        let bytes = fit(&Vec::from_iter(&examples), 7);
        assert!(bytes == fit(&Vec::from_iter(&examples), 7));
        for unseen in [example(100), example(101)] {
            let reading = read_by(&Model::new(&bytes).unwrap(), &unseen.page, &ReadOptions::default());
            assert!(reading.text().contains("ferry") && !reading.text().contains("barge"), "{}", reading.text());
        }
    }
}

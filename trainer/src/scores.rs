//! Scores the Markdown that a model leads to, by the measures of both benchmarks.

use std::collections::BTreeMap;

use gleaner_distill::ReadOptions;
use gleaner_distill::training::{Model, read_by};
use rustc_hash::FxHashMap;

use crate::align::words;
use crate::corpus::Example;

pub struct Score<'a> {
    example: &'a Example,
    /// Over the bag of words, as WCXB scores.
    words: Overlap,
    /// Over runs of four words, as Zyte's benchmark does.
    runs: Overlap,
    /// The shares of the label's phrases that the output has, if it has any.
    with: Option<f64>,
    without: Option<f64>,
}

/// Each is `None` where there is nothing to take a share of.
#[derive(Clone, Copy)]
struct Overlap {
    precision: Option<f64>,
    recall: Option<f64>,
}

impl<'a> Score<'a> {
    pub fn of(model: &Model, example: &'a Example) -> Score<'a> {
        let reading = read_by(model, &example.page, &ReadOptions { links: false, ..ReadOptions::default() });
        let expected: Vec<String> = words(&example.label.text).collect();
        // Most labels leave the title out.
        let text = match reading.text().split_once('\n').unwrap_or((reading.text(), "")) {
            (title, rest) if title.starts_with("# ") && !expected.starts_with(&Vec::from_iter(words(title))) => rest,
            _ => reading.text(),
        };
        let mut parts = text.split("[image");
        let first = parts.next().unwrap_or_default();
        let output = parts.fold(first.to_owned(), |text, part| text + part.split_once(']').map_or(part, |it| it.1));
        let output = output.replace('\\', "");
        let (produced, haystack) = (Vec::from_iter(words(&output)), bare(&output));
        let found = |phrases: &[String]| mean(phrases.iter().map(|it| f64::from(haystack.contains(&bare(it)))));
        Score {
            example,
            words: Overlap::of(&expected, &produced, 1),
            runs: Overlap::of(&expected, &produced, 4),
            with: found(&example.label.with),
            without: found(&example.label.without),
        }
    }
}

impl Overlap {
    fn of(expected: &[String], produced: &[String], run: usize) -> Overlap {
        let mut left: FxHashMap<&[String], i32> = FxHashMap::default();
        expected.windows(run).for_each(|run| *left.entry(run).or_default() += 1);
        let take = |run: &&[String]| left.get_mut(*run).is_some_and(|count| std::mem::replace(count, *count - 1) > 0);
        let shared = produced.windows(run).filter(take).count() as f64;
        let share = |words: &[String]| (words.len() >= run).then(|| shared / words.windows(run).len() as f64);
        Overlap { precision: share(produced), recall: share(expected) }
    }

    fn f1(self) -> f64 {
        match (self.precision, self.recall) {
            (Some(precision), Some(recall)) if precision > 0.0 => 2.0 * precision * recall / (precision + recall),
            (None, None) => 1.0,
            _ => 0.0,
        }
    }
}

/// Prints a row for each set, and for each type in it.
pub fn print(title: &str, scores: &[Score], worst: usize) {
    let mut sorted = Vec::from_iter(scores);
    sorted.sort_by(|left, right| left.words.f1().total_cmp(&right.words.f1()));
    let mut groups: BTreeMap<String, Vec<&Score>> = BTreeMap::new();
    for (rank, &score) in sorted.iter().enumerate() {
        let Example { id, set, label, .. } = score.example;
        if rank < worst {
            println!("{set}/{id}  F1 {:.2}  {:<13}  {}", score.words.f1(), label.kind, label.url);
        }
        groups.entry(set.clone()).or_default().push(score);
        groups.entry(format!("{set} {}", label.kind)).or_default().push(score);
    }
    println!("{title:<20} pages  precision  recall  F1 of words  F1 of runs  must  must-not");
    for (name, group) in groups {
        let all = |measure: fn(&Score) -> Option<f64>| mean(group.iter().filter_map(|score| measure(score)));
        let runs = Overlap { precision: all(|it| it.runs.precision), recall: all(|it| it.runs.recall) };
        let [precision, recall, f1, with, without] = [
            all(|it| it.words.precision),
            all(|it| it.words.recall),
            all(|it| Some(it.words.f1())),
            all(|it| it.with),
            all(|it| it.without),
        ]
        .map(|figure| figure.map_or("-".to_owned(), |figure| format!("{figure:.4}")));
        println!(
            "{name:<20}{:>6}{precision:>11}{recall:>8}{f1:>13}{:>12.4}{with:>7}{without:>9}",
            group.len(),
            runs.f1()
        );
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// A text without case, Markdown's marks or line breaks.
fn bare(text: &str) -> String {
    Vec::from_iter(text.to_lowercase().replace(['*', '`', '[', ']'], "").split_whitespace()).join(" ")
}

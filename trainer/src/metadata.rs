//! Scores the title, author and date of `browse` against the labels.

use gleaner_distill::inspect::Inspector;

use crate::align::words;
use crate::corpus::Example;

/// For each field, of the pages whose label has it: the share where it is right, and the share where it is missing.
pub fn print(examples: &[Example]) {
    let mut counts = [[0.0; 3]; 3];
    for example in examples {
        let summary = serde_json::to_value(Inspector::new(&example.page, true).summary()).unwrap_or_default();
        let (found, label) = (&summary["metadata"], &example.label);
        let title = found["headline"].as_str().or(summary["title"].as_str());
        let date = found["published"].as_str().map(|date| &date[..date.floor_char_boundary(10)]);
        let fields = [(&label.title, title), (&label.author, found["author"].as_str()), (&label.date, date)];
        for ((expected, found), [all, right, missing]) in fields.into_iter().zip(&mut counts) {
            if let Some(expected) = expected.as_deref().filter(|expected| !expected.is_empty()) {
                *all += 1.0;
                *right += f64::from(found.is_some_and(|found| words(found).eq(words(expected))));
                *missing += f64::from(found.is_none());
            }
        }
    }
    println!("metadata  labelled  right  missing");
    for (name, [all, right, missing]) in ["title", "author", "date"].into_iter().zip(counts).filter(|it| it.1[0] > 0.0)
    {
        println!("{name:<8}{all:>10}{:>7.3}{:>9.3}", right / all, missing / all);
    }
}

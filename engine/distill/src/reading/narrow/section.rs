//! One section, by its heading.

use super::headings::{Heading, headings, lineage};
use super::outline::{labels, shortened};
use super::terms::{fold, words};
use crate::Reading;

/// How many headings a miss suggests.
const SUGGESTIONS: usize = 5;
/// No more of a name is compared for likeness, which is quadratic.
const COMPARED_CHARS: usize = 60;

/// A heading and all that stands under it.
pub struct Section {
    /// Its text.
    pub reading: Reading,
    /// How many later headings match as well.
    pub namesakes: usize,
}

/// How well a name matches a heading, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Title,
    Label,
    SameWords,
    FirstWords,
    SomeWords,
    Letters,
}

/// A title or a name, in the forms in which they are compared.
struct Name {
    folded: String,
    /// Each word between spaces.
    spaced: String,
}

impl Reading {
    /// The section whose heading matches `name` best. `Outer > Inner` looks under another heading only. A miss gives the
    /// nearest headings.
    pub fn section(&self, name: &str) -> Result<Section, Vec<String>> {
        let headings = headings(&self.text);
        let labels = labels(&headings);
        let titles: Vec<Name> = headings.iter().map(|heading| Name::new(&heading.title)).collect();
        let fit = |name: &Name, index: usize| name.fit(&titles[index], &labels[index]);
        let find = |path: &[Name]| {
            let (last, outer) = path.split_last()?;
            let fit_of_path = |index: usize| {
                let (own, mut above) = (fit(last, index)?, lineage(&headings, headings[index].parent));
                let worst = |worst: Fit, name| Some(worst.max(above.find_map(|index| fit(name, index))?));
                Some((own, outer.iter().rev().try_fold(Fit::Title, worst)?))
            };
            let fits: Vec<_> = (0..headings.len()).filter_map(|index| Some((fit_of_path(index)?, index))).collect();
            let &(best, index) = fits.iter().min()?;
            Some((index, fits.iter().filter(|(fit, _)| *fit == best).count() - 1))
        };
        let path: Vec<Name> = name.split(" > ").map(Name::new).collect();
        let found = find(&[Name::new(name)]).or_else(|| find(&path));
        let (index, namesakes) = found.ok_or_else(|| nearest(path.last().map_or("", |it| &it.folded), &labels))?;
        let Heading { line, end, .. } = &headings[index];
        Ok(Section { reading: self.with_text(self.text[line.start..*end].trim_end().to_owned()), namesakes })
    }
}

impl Name {
    /// It may come as the outline or the Markdown shows it.
    fn new(text: &str) -> Name {
        let folded = fold(text.trim().trim_start_matches(['#', '-']).trim_end_matches('…').trim());
        let spaced = words(&folded).flat_map(|word| [" ", word]).chain([" "]).collect();
        Name { folded, spaced }
    }

    fn fit(&self, title: &Name, label: &str) -> Option<Fit> {
        let has_words = self.spaced.len() > 1;
        if self.folded == title.folded {
            Some(Fit::Title)
        } else if !(has_words && title.spaced.contains(&self.spaced)) {
            // "Page 1" is no name for page 12.
            let is_sound = !self.folded.is_empty() && !self.folded.ends_with(char::is_numeric);
            (is_sound && title.folded.contains(&self.folded)).then_some(Fit::Letters)
        } else if self.folded == fold(label.trim_end_matches('…')) {
            Some(Fit::Label)
        } else if self.spaced == title.spaced {
            Some(Fit::SameWords)
        } else {
            Some(if title.spaced.starts_with(&self.spaced) { Fit::FirstWords } else { Fit::SomeWords })
        }
    }
}

fn nearest(name: &str, labels: &[String]) -> Vec<String> {
    let name = shortened(name, COMPARED_CHARS);
    let mut ranked: Vec<_> = labels.iter().map(|label| (strsim::sorensen_dice(&name, &fold(label)), label)).collect();
    ranked.sort_by(|(first, _), (second, _)| second.total_cmp(first));
    ranked.dedup();
    ranked.into_iter().take(SUGGESTIONS).map(|(_, label)| label.clone()).collect()
}

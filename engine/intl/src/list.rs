//! <https://tc39.es/ecma402/#listformat-objects>

use serde::Deserialize;

use crate::Width;
use crate::data::{Data, field};

/// What a [`ListFormat`] is made from.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ListOptions {
    locale: String,
    r#type: String,
    style: Width,
}

/// Joins items with commas and an "and" or an "or".
pub struct ListFormat {
    /// The text around two items, then around four.
    joints: &'static str,
    language: icu_locale::subtags::Language,
}

impl ListFormat {
    /// Looks up the locale's words.
    pub fn new(options: ListOptions) -> ListFormat {
        let data = Data::new(&options.locale);
        let kind = if options.r#type == "unit" { "unit-list" } else { &options.r#type };
        let joints = data.get(&format!("{kind}/{}", ["W", "S", "N"][options.style as usize]));
        ListFormat { joints, language: data.locale.id.language }
    }

    /// The text before each of `count` items, and after the last. It may depend on how the `last` item begins.
    pub fn joints(&self, count: usize, last: &str) -> Vec<&'static str> {
        let joint = |index| field(self.joints, index);
        let mut joints = match count {
            0 | 1 => return vec![""; count + 1],
            2 => [0, 1, 2].map(joint).to_vec(),
            _ => [vec![joint(3), joint(4)], vec![joint(5); count - 3], vec![joint(6), joint(7)]].concat(),
        };
        joints[count - 1] = match (self.language.as_str(), joints[count - 1]) {
            ("es", joint) => spanish(joint, &last.to_lowercase()),
            // The Hebrew "and" is a prefix, which takes a hyphen before other letters.
            ("he", " ו") if !last.starts_with(|letter| ('א'..='ת').contains(&letter)) => " ו-",
            (_, joint) => joint,
        };
        joints
    }
}

/// "y" and "o" change before their own sound.
fn spanish(joint: &'static str, next: &str) -> &'static str {
    let begins = |starts: &[&str]| starts.iter().any(|start| next.starts_with(start));
    match joint {
        " y " if begins(&["i", "hi"]) && !begins(&["hia", "hie"]) => " e ",
        " o " if begins(&["o", "ho", "8", "11 "]) || next == "11" => " u ",
        _ => joint,
    }
}

//! <https://tc39.es/ecma402/#intl-displaynames-objects>

use icu_locale::LanguageIdentifier;
use serde::Deserialize;

use crate::Width;
use crate::data::Data;

/// What [`DisplayNames`] are made from.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct NameOptions {
    locale: String,
    r#type: String,
    style: Width,
    language_display: String,
}

/// The names of languages, regions, scripts or currencies.
pub struct DisplayNames {
    data: Data,
    options: NameOptions,
}

impl DisplayNames {
    /// Names are looked up as they are asked for.
    pub fn new(options: NameOptions) -> DisplayNames {
        DisplayNames { data: Data::new(&options.locale), options }
    }

    /// The name for a code in its canonical case.
    pub fn of(&self, code: &str) -> Option<String> {
        let sign = |suffix| self.data.find(&format!("sign/{code}{suffix}"));
        let name = match (self.options.r#type.as_str(), self.options.style) {
            ("language", _) => return self.language(&code.parse().ok()?),
            ("currency", Width::Short) => sign(""),
            ("currency", Width::Narrow) => sign("n").or_else(|| sign("")),
            (kind, _) => self.name(kind, code),
        };
        name.map(str::to_owned)
    }

    fn name(&self, kind: &str, code: &str) -> Option<&'static str> {
        let short = (self.options.style != Width::Long).then(|| self.data.find(&format!("{kind}/{code}/short")));
        short.flatten().or_else(|| self.data.find(&format!("{kind}/{code}")))
    }

    /// "British English" where a dialect has a name, and otherwise "English (India)".
    fn language(&self, id: &LanguageIdentifier) -> Option<String> {
        let subtags =
            [("script", id.script.map(|own| own.to_string())), ("region", id.region.map(|own| own.to_string()))];
        let mut subtags: Vec<_> = subtags.into_iter().filter_map(|(kind, code)| Some((kind, code?))).collect();
        let dialect = subtags
            .iter()
            .enumerate()
            .find_map(|(index, (_, code))| Some((index, self.name("language", &format!("{}-{code}", id.language))?)));
        let base = match dialect.filter(|_| self.options.language_display != "standard") {
            Some((index, name)) => {
                subtags.remove(index);
                name
            }
            None => self.name("language", id.language.as_str())?,
        };
        let details: Vec<_> = subtags.iter().map(|(kind, code)| self.name(kind, code).unwrap_or(code)).collect();
        let pattern = if details.is_empty() { "{0}" } else { self.data.find("detail").unwrap_or("{0} ({1})") };
        Some(pattern.replace("{1}", &details.join(", ")).replace("{0}", base))
    }
}

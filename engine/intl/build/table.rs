//! The table of locale data, while it is filled.

use std::collections::BTreeMap;

use icu_locale_core::locale;
use icu_locale_fallback::LocaleFallbacker;
use icu_pattern::{DoublePlaceholderPattern, SinglePlaceholderPattern};
use icu_plurals::PluralRules;
use icu_plurals::provider::PluralElementsPackedULE;
use icu_provider::prelude::yoke::Yokeable;
use icu_provider::prelude::*;
use zerovec::ule::VarULE;

/// The languages that are kept, each with all its regions and scripts. Every one adds about 20 kB.
const LANGUAGES: &[&str] = &[
    "af", "am", "ar", "az", "be", "bg", "bn", "bs", "ca", "cs", "cy", "da", "de", "el", "en", "es", "et", "eu", "fa",
    "fi", "fil", "fr", "ga", "gl", "gu", "he", "hi", "hr", "hu", "hy", "id", "is", "it", "ja", "ka", "kk", "kn", "ko",
    "lt", "lv", "mk", "ml", "mr", "ms", "nb", "nl", "nn", "no", "pl", "pt", "ro", "ru", "sk", "sl", "sq", "sr", "sv",
    "sw", "ta", "te", "th", "tr", "uk", "und", "ur", "uz", "vi", "zh",
];

/// Between the fields of a value.
pub const FIELD: &str = "\u{1f}";

type Entries = BTreeMap<String, String>;

#[derive(Default)]
pub struct Table {
    locales: BTreeMap<String, Entries>,
}

/// Where one of ICU4X's structs belongs.
pub struct Place<'a> {
    pub locale: DataLocale,
    /// What tells it from the marker's other structs for the locale: a width, a currency, a unit.
    pub attributes: &'a str,
    entries: &'a mut Entries,
}

impl Place<'_> {
    /// Puts an entry under `name`, followed by the attributes if there are any.
    pub fn put(&mut self, name: &str, value: String) {
        let key = if self.attributes.is_empty() { name.to_owned() } else { format!("{name}/{}", self.attributes) };
        self.entries.insert(key, value);
    }
}

impl Table {
    /// Has `copy` put entries for each struct that the provider has for a marker.
    pub fn each<M: DataMarker>(
        &mut self,
        provider: &impl IterableDataProvider<M>,
        copy: impl for<'a> Fn(&'a <M::DataStruct as Yokeable<'a>>::Output, &mut Place),
    ) {
        for id in provider.iter_ids().expect("baked data can be listed") {
            if LANGUAGES.binary_search(&id.locale.language.as_str()).is_ok() {
                let request = DataRequest { id: id.as_borrowed(), ..DataRequest::default() };
                let payload = provider.load(request).expect("the provider has listed it").payload;
                let entries = self.locales.entry(id.locale.to_string()).or_default();
                let mut place = Place { locale: id.locale, attributes: id.marker_attributes.as_str(), entries };
                copy(payload.get(), &mut place);
            }
        }
    }

    pub fn put(&mut self, locale: &str, key: String, value: String) {
        self.locales.entry(locale.to_owned()).or_default().insert(key, value);
    }

    /// Adds lines of the form `locale,locale key field|field`.
    pub fn supplement(&mut self, text: &str) {
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let [locales, key, value] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
                panic!("too short: {line}")
            };
            for locale in locales.split(',') {
                self.put(locale, key.to_owned(), value.replace('|', FIELD));
            }
        }
    }

    /// Each locale with its lines, in order. What it would inherit anyway is left out.
    pub fn into_sections(mut self) -> Vec<(String, String)> {
        self.put("und", "languages".to_owned(), LANGUAGES.join(FIELD));
        let mut sections = Vec::new();
        for (locale, entries) in &self.locales {
            let mut text = String::new();
            let ancestors: Vec<_> = ancestors(locale).iter().filter_map(|name| self.locales.get(name)).collect();
            for (key, value) in entries {
                if ancestors.iter().find_map(|entries| entries.get(key)) != Some(value) {
                    text.extend([key, "\t", value, "\n"]);
                }
            }
            sections.push((locale.clone(), text));
        }
        sections
    }
}

fn ancestors(locale: &str) -> Vec<String> {
    let locale = locale.parse().expect("a locale");
    let mut chain = LocaleFallbacker::new().for_config(Default::default()).fallback_for(locale);
    let mut names = Vec::new();
    while !chain.get().is_unknown() {
        names.push(chain.step().get().to_string());
    }
    names
}

pub fn fields<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(FIELD)
}

/// The forms for other, one, few, many, two, zero and exactly 1. One that repeats the first is left empty.
pub fn plural_forms<V: VarULE + ?Sized>(forms: &PluralElementsPackedULE<V>, text: impl Fn(&V) -> String) -> String {
    thread_local! {
        static RULES: [PluralRules; 2] =
            [locale!("ar"), locale!("lv")].map(|locale| PluralRules::try_new_cardinal(locale.into()).expect("rules"));
    }
    // The forms are private, so each is asked for by a number that takes it in Arabic or Latvian.
    let [other, one, few, many, two, zero, exactly_1] = RULES.with(|[arabic, latvian]| {
        let samples =
            [(arabic, 100), (latvian, 21), (arabic, 3), (arabic, 11), (arabic, 2), (latvian, 10), (arabic, 1)];
        samples.map(|(rules, number): (_, u32)| text(forms.get(number.into(), rules).1))
    });
    let own = [&one, &few, &many, &two, &zero].map(|form| if *form == other { "" } else { form });
    let all = [other.as_str()].into_iter().chain(own).chain((exactly_1 != one).then_some(exactly_1.as_str()));
    fields(all).trim_end_matches(FIELD).to_owned()
}

pub fn single(pattern: &SinglePlaceholderPattern) -> String {
    pattern.interpolate_to_string(["{0}"])
}

pub fn double(pattern: &DoublePlaceholderPattern) -> String {
    pattern.interpolate_to_string(["{0}", "{1}"])
}

/// Declares a provider of the data that these macros of a data crate bake.
macro_rules! provider {
    ($name:ident: $($bake:ident),+ $(,)?) => {
        struct $name;
        make_provider!($name);
        $($bake!($name, ITER);)+
    };
}

pub(crate) use provider;

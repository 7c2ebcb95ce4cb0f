//! <https://tc39.es/ecma402/#numberformat-objects>

mod affixes;
mod digits;
mod symbols;

use fixed_decimal::{Decimal, Sign};
use icu_plurals::{PluralCategory, PluralOperands, PluralRules};
use serde::Deserialize;

use self::affixes::Affixes;
pub use self::digits::{Digits, parse};
pub use self::symbols::Symbols;
use crate::Width;
use crate::data::{self, Data};
use crate::parts::{self, LITERAL, Part, RangePart, fill, push, push_trimmed};

/// What a [`NumberFormat`] is made from.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct NumberOptions {
    locale: String,
    numbering_system: String,
    style: String,
    currency: String,
    currency_display: String,
    currency_sign: String,
    unit: String,
    unit_display: Width,
    notation: Notation,
    compact_display: Width,
    use_grouping: Grouping,
    sign_display: SignDisplay,
    #[serde(flatten)]
    digits: Digits,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "camelCase")]
enum Notation {
    #[default]
    Standard,
    Scientific,
    Engineering,
    Compact,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Grouping {
    #[default]
    Auto,
    Always,
    Min2,
    Never,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
enum SignDisplay {
    #[default]
    Auto,
    Always,
    ExceptZero,
    Negative,
    Never,
}

/// From this magnitude up, a compact number is divided by a power of ten and put in one of these plural forms.
struct CompactStep {
    magnitude: i16,
    exponent: i16,
    forms: &'static str,
}

/// Writes numbers, which it takes as decimal literals so that none loses a digit.
pub struct NumberFormat {
    options: NumberOptions,
    symbols: Symbols,
    affixes: Affixes,
    steps: Vec<CompactStep>,
    plurals: Option<PluralRules>,
    about: &'static str,
}

impl NumberFormat {
    /// Looks up all that the options call for.
    pub fn new(options: NumberOptions) -> NumberFormat {
        let data = Data::new(&options.locale);
        let symbols = Symbols::new(&data, &options.numbering_system);
        let steps = match options.notation {
            Notation::Compact => compact_steps(data.get(&format!("compact/{}", options.compact_display.as_str()))),
            _ => Vec::new(),
        };
        NumberFormat {
            affixes: Affixes::new(&data, &options, &symbols),
            plurals: PluralRules::try_new_cardinal((&data.locale).into()).ok(),
            about: data.get("about"),
            options,
            symbols,
            steps,
        }
    }

    pub(crate) fn plain(locale: String, numbering_system: String) -> NumberFormat {
        NumberFormat::new(NumberOptions { locale, numbering_system, ..NumberOptions::default() })
    }

    /// <https://tc39.es/ecma402/#sec-partitionnumberpattern>
    pub fn format(&self, literal: &str) -> Vec<Part> {
        self.format_with_category(literal).0
    }

    /// Also gives the plural category of the number as it is shown.
    pub(crate) fn format_with_category(&self, literal: &str) -> (Vec<Part>, PluralCategory) {
        let (body, category, is_zero) = match parse(literal) {
            Some(number) => self.write(number),
            None if literal == "NaN" => (vec![Part { kind: "nan", text: "NaN".into() }], PluralCategory::Other, true),
            None => (vec![Part { kind: "infinity", text: "∞".into() }], PluralCategory::Other, false),
        };
        let sign = match (self.options.sign_display, literal.starts_with('-')) {
            (SignDisplay::Never, _) => Sign::None,
            (SignDisplay::ExceptZero | SignDisplay::Negative, _) if is_zero => Sign::None,
            (_, true) => Sign::Negative,
            (SignDisplay::Always | SignDisplay::ExceptZero, false) => Sign::Positive,
            (_, false) => Sign::None,
        };
        (self.affixes.apply(&body, sign, category, &self.symbols), category)
    }

    /// Both ends, with a long currency sign or a unit written once.
    pub fn format_range(&self, start: &str, end: &str) -> Vec<RangePart> {
        let ((start, _), (end, _)) = (self.format_with_category(start), self.format_with_category(end));
        if start == end {
            let about = Part { kind: "approximatelySign", text: self.about.to_owned() };
            return parts::shared([about].into_iter().chain(start).collect());
        }
        let is_affix = |part: &&Part| {
            matches!(part.kind, LITERAL | "currency" | "percentSign" | "unit" | "minusSign" | "plusSign")
        };
        let affixes = |parts: &[Part]| {
            (parts.iter().take_while(is_affix).count(), parts.iter().rev().take_while(is_affix).count())
        };
        let (head, tail) = affixes(&start);
        let (prefix, suffix) = (&start[..head], &start[start.len() - tail..]);
        let is_unit = |part: &Part| part.kind == "unit" || self.options.currency_display == "name";
        let is_long = prefix.iter().chain(suffix).flat_map(|part| part.text.chars()).count() > 1;
        let is_alike = affixes(&end) == (head, tail)
            && end.starts_with(prefix)
            && (end.ends_with(suffix) && is_long || suffix.iter().any(is_unit));
        let once = if is_alike && head + tail < start.len().min(end.len()) { (head, tail) } else { (0, 0) };
        let is_bare =
            once == (head, tail) && !start.iter().any(|part| matches!(part.kind, "compact" | "exponentSeparator"));
        parts::range(&start, &end, once, if is_bare { "–" } else { " – " })
    }

    /// The number without its sign, its plural category, and whether it shows as zero.
    fn write(&self, mut number: Decimal) -> (Vec<Part>, PluralCategory, bool) {
        if self.options.style == "percent" {
            number.multiply_pow10(2);
        }
        let scaled = |magnitude| {
            let mut scaled = number.clone();
            scaled.multiply_pow10(-self.exponent(magnitude));
            self.options.digits.round(scaled)
        };
        let mut magnitude = number.nonzero_magnitude_start();
        let mut shown = scaled(magnitude);
        // Rounding may carry into the next step: 999,999 is 1M, and not 1000K.
        if !shown.is_zero() && shown.nonzero_magnitude_start() + self.exponent(magnitude) > magnitude {
            magnitude += 1;
            shown = scaled(magnitude);
        }
        let exponent = self.exponent(magnitude);
        let mut parts = self.symbols.write(&shown, self.least_grouped());
        if let Some(CompactStep { forms, .. }) = self.step(magnitude) {
            let is_1 = shown.magnitude_range() == (0..=0) && shown.digit_at(0) == 1;
            let form = data::form_for_1(forms).filter(|_| is_1);
            parts = fill(form.unwrap_or_else(|| data::form(forms, self.category(&shown, 0))), "compact", &[&parts]);
        } else if matches!(self.options.notation, Notation::Scientific | Notation::Engineering) {
            push(&mut parts, "exponentSeparator", "E");
            push_trimmed(&mut parts, "exponentMinusSign", if exponent < 0 { self.symbols.minus } else { "" });
            push(&mut parts, "exponentInteger", &self.symbols.localize(&exponent.abs().to_string()));
        }
        (parts, self.category(&shown, exponent), shown.is_zero())
    }

    /// The power of ten that is taken out of a number of this magnitude.
    fn exponent(&self, magnitude: i16) -> i16 {
        match self.options.notation {
            Notation::Standard => 0,
            Notation::Scientific => magnitude,
            Notation::Engineering => magnitude - magnitude.rem_euclid(3),
            Notation::Compact => self.step(magnitude).map_or(0, |step| step.exponent),
        }
    }

    fn step(&self, magnitude: i16) -> Option<&CompactStep> {
        self.steps.iter().rfind(|step| step.magnitude <= magnitude)
    }

    fn least_grouped(&self) -> Option<i16> {
        match self.options.use_grouping {
            Grouping::Auto => Some(self.symbols.least_grouped),
            Grouping::Always => Some(1),
            Grouping::Min2 => Some(2),
            Grouping::Never => None,
        }
    }

    fn category(&self, shown: &Decimal, exponent: i16) -> PluralCategory {
        let operands = PluralOperands::from_significand_and_exponent(shown, exponent.clamp(0, 18) as u8);
        self.plurals.as_ref().map_or(PluralCategory::Other, |rules| rules.category_for(operands))
    }
}

fn compact_steps(records: &'static str) -> Vec<CompactStep> {
    let step = |record: &'static str| {
        let (magnitude, rest) = record.split_once('\u{1f}')?;
        let (exponent, forms) = rest.split_once('\u{1f}')?;
        Some(CompactStep { magnitude: magnitude.parse().ok()?, exponent: exponent.parse().ok()?, forms })
    };
    records.split('\u{1e}').filter_map(step).collect()
}

/// How many digits a currency has after the point.
pub fn currency_digits(code: &str) -> usize {
    data::root(&format!("fraction/{code}")).and_then(|digits| digits.parse().ok()).unwrap_or(2)
}

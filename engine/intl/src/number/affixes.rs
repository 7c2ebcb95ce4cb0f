//! What stands around a number: its sign, and a percent sign, a currency or a unit.

use fixed_decimal::Sign;
use icu_plurals::PluralCategory;

use super::{NumberOptions, Symbols};
use crate::Width;
use crate::data::{self, Data, field};
use crate::parts::{LITERAL, Part, fill, push_trimmed};

pub enum Affixes {
    None,
    /// Patterns of the number and the sign.
    Percent {
        unsigned: &'static str,
        signed: &'static str,
    },
    /// Patterns of the number, the currency and the sign.
    Money {
        symbol: String,
        unsigned: &'static str,
        negative: String,
        positive: String,
    },
    /// Plural forms of the currency's name, and of the pattern that joins the number to it.
    NamedMoney {
        names: String,
        patterns: &'static str,
    },
    /// Plural forms of a pattern of the number.
    Unit(String),
}

impl Affixes {
    pub fn new(data: &Data, options: &NumberOptions, symbols: &Symbols) -> Affixes {
        let code = options.currency.as_str();
        match options.style.as_str() {
            "percent" => {
                let patterns = data.get("percent");
                Affixes::Percent { unsigned: field(patterns, 0), signed: field(patterns, 1) }
            }
            "currency" if options.currency_display == "name" => {
                let names = data.find(&format!("amount/{code}")).or_else(|| data.find(&format!("currency/{code}")));
                Affixes::NamedMoney { names: names.unwrap_or(code).to_owned(), patterns: data.get("named-money") }
            }
            "currency" => money(data, options, symbols),
            "unit" => Affixes::Unit(unit_forms(data, &options.unit, options.unit_display)),
            _ => Affixes::None,
        }
    }

    pub fn apply(&self, number: &[Part], sign: Sign, category: PluralCategory, symbols: &Symbols) -> Vec<Part> {
        let mut mark = Vec::new();
        match sign {
            Sign::Negative => push_trimmed(&mut mark, "minusSign", symbols.minus),
            Sign::Positive => push_trimmed(&mut mark, "plusSign", symbols.plus),
            Sign::None => {}
        }
        let with_sign = || [&mark[..], number].concat();
        let currency = |text: &str| [Part { kind: "currency", text: text.to_owned() }];
        match self {
            Affixes::None => with_sign(),
            Affixes::Percent { unsigned, signed } => {
                fill(if sign == Sign::None { unsigned } else { signed }, "percentSign", &[number, &mark])
            }
            Affixes::Money { symbol, unsigned, negative, positive } => {
                let pattern = match sign {
                    Sign::None => *unsigned,
                    Sign::Negative => negative,
                    Sign::Positive => positive,
                };
                fill(&spaced(pattern, symbol), LITERAL, &[number, &currency(symbol), &mark])
            }
            Affixes::NamedMoney { names, patterns } => {
                fill(data::form(patterns, category), LITERAL, &[&with_sign(), &currency(data::form(names, category))])
            }
            Affixes::Unit(forms) => fill(data::form(forms, category), "unit", &[&with_sign()]),
        }
    }
}

fn money(data: &Data, options: &NumberOptions, symbols: &Symbols) -> Affixes {
    let code = options.currency.as_str();
    let sign = |suffix| data.find(&format!("sign/{code}{suffix}"));
    let symbol = match options.currency_display.as_str() {
        "code" => None,
        "narrowSymbol" => sign("n").or_else(|| sign("")),
        _ => sign(""),
    };
    let patterns = data.get(if options.currency_sign == "accounting" { "accounting" } else { "money" });
    let (unsigned, own_negative) = (field(patterns, 0), field(patterns, 1));
    let with_sign = own_negative.replace(symbols.minus, "{2}").replace('-', "{2}");
    let positive = if with_sign.contains("{2}") { with_sign.clone() } else { format!("{{2}}{unsigned}") };
    let negative = if own_negative.is_empty() { positive.clone() } else { with_sign };
    Affixes::Money { symbol: symbol.unwrap_or(code).to_owned(), unsigned, negative, positive }
}

/// A currency that ends in a letter or a point does not touch the digits: "CHF 5", but "$5".
fn spaced(pattern: &str, symbol: &str) -> String {
    let needs_space = |character: char| character.is_alphabetic() || character == '.';
    match (symbol.starts_with(needs_space), symbol.ends_with(needs_space)) {
        (_, true) if pattern.contains("{1}{0}") => pattern.replace("{1}{0}", "{1}\u{a0}{0}"),
        (true, _) => pattern.replace("{0}{1}", "{0}\u{a0}{1}"),
        _ => pattern.to_owned(),
    }
}

fn unit_forms(data: &Data, unit: &str, width: Width) -> String {
    let own = |unit: &str, width: Width| data.find(&format!("unit/{}-{unit}", width.as_str()));
    let simple = |unit: &str| own(unit, width).or_else(|| own(unit, Width::Short)).unwrap_or("{0}");
    let Some((dividend, divisor)) = unit.split_once("-per-") else { return simple(unit).to_owned() };
    if let Some(forms) = own(unit, width) {
        return forms.to_owned();
    }
    let symbol =
        data.find(&format!("divisor/{divisor}")).filter(|_| width != Width::Long && simple(dividend).is_ascii());
    let divisor = symbol.unwrap_or_else(|| data::form(simple(divisor), PluralCategory::One)).replace("{0}", "");
    let per = data.find(&format!("per/{}", width.as_str())).unwrap_or("{0}/{1}").replace("{1}", divisor.trim());
    let forms = data::fields(simple(dividend));
    forms
        .map(|form| if form.is_empty() { String::new() } else { per.replace("{0}", form) })
        .collect::<Vec<_>>()
        .join("\u{1f}")
}

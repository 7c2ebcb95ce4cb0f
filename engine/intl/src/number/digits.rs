//! Reading and rounding numbers. <https://tc39.es/ecma402/#sec-formatnumerictostring>

use fixed_decimal::{Decimal, RoundingIncrement, SignedRoundingMode, UnsignedRoundingMode};
use serde::Deserialize;

/// How many digits are shown, and how the rest are rounded.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Digits {
    minimum_integer_digits: u8,
    minimum_fraction_digits: u8,
    maximum_fraction_digits: u8,
    minimum_significant_digits: u8,
    maximum_significant_digits: Option<u8>,
    rounding_increment: u16,
    rounding_mode: String,
    rounding_priority: String,
    trailing_zero_display: String,
}

impl Default for Digits {
    fn default() -> Digits {
        Digits {
            minimum_integer_digits: 1,
            minimum_fraction_digits: 0,
            maximum_fraction_digits: 3,
            minimum_significant_digits: 1,
            maximum_significant_digits: None,
            rounding_increment: 1,
            rounding_mode: String::new(),
            rounding_priority: String::new(),
            trailing_zero_display: String::new(),
        }
    }
}

impl Digits {
    pub fn round(&self, mut number: Decimal) -> Decimal {
        let by_fraction = -i16::from(self.maximum_fraction_digits);
        let last_significant = |number: &Decimal, count: u8| number.nonzero_magnitude_start() - i16::from(count) + 1;
        let by_significance = self.maximum_significant_digits.map(|count| last_significant(&number, count));
        let by_significance = by_significance.filter(|&position| match self.rounding_priority.as_str() {
            "morePrecision" => position <= by_fraction,
            "lessPrecision" => position > by_fraction,
            _ => true,
        });
        let (increment, shift) = self.increment();
        number.round_with_mode_and_increment(by_significance.unwrap_or(by_fraction) + shift, self.mode(), increment);
        let last_shown = match by_significance {
            Some(_) => last_significant(&number, self.minimum_significant_digits),
            None => -i16::from(self.minimum_fraction_digits),
        };
        number.trim_end();
        if self.trailing_zero_display != "stripIfInteger" || number.nonzero_magnitude_end() < 0 {
            number.pad_end(last_shown);
        }
        number.trim_start();
        number.pad_start(self.minimum_integer_digits.into());
        number
    }

    /// The increment as 1, 2, 5 or 25, and a power of ten.
    fn increment(&self) -> (RoundingIncrement, i16) {
        let shift = (1..5).take_while(|&power| self.rounding_increment.is_multiple_of(10u16.pow(power))).count();
        let increment = match self.rounding_increment / 10u16.pow(shift as u32) {
            2 => RoundingIncrement::MultiplesOf2,
            5 => RoundingIncrement::MultiplesOf5,
            25 => RoundingIncrement::MultiplesOf25,
            _ => RoundingIncrement::MultiplesOf1,
        };
        (increment, shift as i16)
    }

    fn mode(&self) -> SignedRoundingMode {
        use SignedRoundingMode::*;
        use UnsignedRoundingMode::*;
        match self.rounding_mode.as_str() {
            "ceil" => Ceil,
            "floor" => Floor,
            "halfCeil" => HalfCeil,
            "halfFloor" => HalfFloor,
            "expand" => Unsigned(Expand),
            "trunc" => Unsigned(Trunc),
            "halfTrunc" => Unsigned(HalfTrunc),
            "halfEven" => Unsigned(HalfEven),
            _ => Unsigned(HalfExpand),
        }
    }
}

/// Reads a decimal literal, such as `-1.5e+21`. `None` for `NaN`, an infinity, or thousands of digits.
pub fn parse(literal: &str) -> Option<Decimal> {
    /// Keeps all arithmetic on magnitudes well within an `i16`.
    const MOST_DIGITS: u16 = 8000;
    let (digits, exponent) = literal.split_once(['e', 'E']).unwrap_or((literal, "0"));
    let exponent = exponent.parse::<i16>().ok().filter(|exponent| exponent.unsigned_abs() < MOST_DIGITS)?;
    let mut number = Decimal::try_from_str(digits).ok().filter(|_| digits.len() < MOST_DIGITS.into())?;
    number.multiply_pow10(exponent);
    Some(number)
}

//! A locale's digits, separators and signs.

use fixed_decimal::UnsignedDecimal;

use crate::data::{self, Data};
use crate::parts::{Part, push};

pub struct Symbols {
    digits: Vec<char>,
    pub decimal: &'static str,
    group: &'static str,
    pub minus: &'static str,
    pub plus: &'static str,
    /// The size of the last group of digits, then of those before it.
    group_sizes: (i16, i16),
    /// How many digits the first of two groups needs.
    pub least_grouped: i16,
}

impl Symbols {
    /// An empty `numbering_system` means the locale's own.
    pub fn new(data: &Data, numbering_system: &str) -> Symbols {
        let own = data.get("symbols");
        let system = if numbering_system.is_empty() { data::field(own, 0) } else { numbering_system };
        let other = (system != data::field(own, 0)).then(|| data.find(&format!("symbols/{system}"))).flatten();
        let field = |index| data::field(other.unwrap_or(own), index);
        let size = |index| field(index).parse().unwrap_or(0);
        Symbols {
            digits: data::root(&format!("digits/{system}")).unwrap_or("0123456789").chars().collect(),
            decimal: field(1),
            group: field(2),
            minus: field(3),
            plus: field(4),
            group_sizes: (size(5), if size(6) > 0 { size(6) } else { size(5) }),
            least_grouped: size(7),
        }
    }

    /// Rewrites ASCII digits.
    pub fn localize(&self, text: &str) -> String {
        text.chars().map(|own| own.to_digit(10).map_or(own, |digit| self.digits[digit as usize])).collect()
    }

    /// With no `least_grouped`, digits are not grouped.
    pub fn write(&self, number: &UnsignedDecimal, least_grouped: Option<i16>) -> Vec<Part> {
        let ((primary, secondary), magnitudes) = (self.group_sizes, number.magnitude_range());
        let is_grouped = primary > 0 && least_grouped.is_some_and(|least| magnitudes.end() + 1 >= primary + least);
        let (mut parts, mut run) = (Vec::new(), String::new());
        for magnitude in magnitudes.clone().rev() {
            run.push(self.digits[usize::from(number.digit_at(magnitude))]);
            let ends_group = is_grouped && magnitude >= primary && (magnitude - primary) % secondary == 0;
            if ends_group || magnitude == 0 {
                parts.push(Part { kind: "integer", text: std::mem::take(&mut run) });
            }
            if ends_group {
                push(&mut parts, "group", self.group);
            }
        }
        if !run.is_empty() {
            push(&mut parts, "decimal", self.decimal);
            push(&mut parts, "fraction", &run);
        }
        parts
    }
}

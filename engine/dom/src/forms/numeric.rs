//! Numbers, dates and times as inputs spell them, and their steps. <https://html.spec.whatwg.org/#common-microsyntaxes>

use crate::{Dom, NodeId};

const DAY: i64 = 86_400_000;

/// The last moment that a script's `Date` can hold, in milliseconds since 1970.
const LATEST: f64 = 8.64e15;

/// What the values of a type of `input` measure. Dates and times count milliseconds, and months count months.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Scale {
    Number,
    Range,
    Date,
    Month,
    Week,
    Time,
    DateTime,
}

impl Scale {
    /// The scale of a type of control, if its values are in an order.
    pub fn of(kind: &str) -> Option<Scale> {
        Some(match kind {
            "number" => Scale::Number,
            "range" => Scale::Range,
            "date" => Scale::Date,
            "month" => Scale::Month,
            "week" => Scale::Week,
            "time" => Scale::Time,
            "datetime-local" => Scale::DateTime,
            _ => return None,
        })
    }

    /// The number that a well-formed value stands for.
    pub fn parse(self, text: &str) -> Option<f64> {
        let number = match self {
            Scale::Number | Scale::Range => return float(text),
            Scale::Date => date(text)? * DAY,
            Scale::Month => month(text).map(|(year, month)| (year - 1970) * 12 + month - 1)?,
            Scale::Week => week(text)? * DAY,
            Scale::Time => time(text)?,
            Scale::DateTime => {
                text.split_once(['T', ' ']).and_then(|(day, clock)| Some(date(day)? * DAY + time(clock)?))?
            }
        };
        Some(number as f64).filter(|&number| number <= LATEST)
    }

    /// The value that stands for a number. It is empty if there is none.
    pub fn format(self, number: f64) -> String {
        let whole = number.floor().clamp(-2.0 * LATEST, 2.0 * LATEST) as i64;
        let (days, clock) = (whole.div_euclid(DAY), number.floor().rem_euclid(DAY as f64) as i64);
        let (year, month, day) = civil(days);
        let text = match self {
            _ if !number.is_finite() => String::new(),
            Scale::Number | Scale::Range => format_float(number),
            Scale::Date => format!("{year:04}-{month:02}-{day:02}"),
            Scale::Month => format!("{:04}-{:02}", 1970 + whole.div_euclid(12), whole.rem_euclid(12) + 1),
            Scale::Week => {
                let (year, ..) = civil(monday(days) + 3);
                format!("{year:04}-W{:02}", (monday(days) - first_week(year)) / 7 + 1)
            }
            Scale::Time => format_time(clock),
            Scale::DateTime => format!("{year:04}-{month:02}-{day:02}T{}", format_time(clock)),
        };
        if self.parse(&text).is_some() { text } else { String::new() }
    }

    /// The default `step`, and what one unit of that attribute is worth.
    fn step_and_unit(self) -> (f64, f64) {
        match self {
            Scale::Number | Scale::Range | Scale::Month => (1.0, 1.0),
            Scale::Date => (1.0, DAY as f64),
            Scale::Week => (1.0, 7.0 * DAY as f64),
            Scale::Time | Scale::DateTime => (60.0, 1000.0),
        }
    }
}

/// The values that an input allows.
pub(super) struct Steps {
    pub least: Option<f64>,
    pub most: Option<f64>,
    /// `None` for `step=any`.
    pub step: Option<f64>,
    base: f64,
}

impl Steps {
    pub fn of(dom: &Dom, input: NodeId, scale: Scale) -> Steps {
        let attribute = |name| dom.attribute_named(input, name).and_then(|text| scale.parse(text));
        let (mut least, mut most) = (attribute("min"), attribute("max"));
        let base = least.or(attribute("value")).unwrap_or(if scale == Scale::Week { -3.0 * DAY as f64 } else { 0.0 });
        if scale == Scale::Range {
            most = Some(most.unwrap_or(100.0).max(*least.get_or_insert(0.0)));
        }
        let (given, (default, unit)) = (dom.attribute_named(input, "step").unwrap_or_default(), scale.step_and_unit());
        let step = float(given).filter(|&step| step > 0.0).unwrap_or(default);
        let step = match scale {
            Scale::Number | Scale::Range => step,
            Scale::Date | Scale::Month | Scale::Week => step.round().max(1.0) * unit,
            Scale::Time | Scale::DateTime => (step * unit).round().max(1.0),
        };
        Steps { least, most, step: Some(step).filter(|_| !given.eq_ignore_ascii_case("any")), base }
    }

    /// How many steps lead from the base to `value`. What is a whole number but for rounding errors is made one.
    fn count(&self, value: f64) -> f64 {
        let count = (value - self.base) / self.step.unwrap_or(1.0);
        let error = (count.abs() * 4.0 * f64::EPSILON).max(1e-9);
        if (count - count.round()).abs() <= error { count.round() } else { count }
    }

    /// Browsers reckon in decimals, where three steps of 0.1 are 0.3.
    fn at(&self, count: f64) -> f64 {
        let step = self.step.unwrap_or(1.0);
        let value = self.base + count * step;
        let decimals = |number: f64| number.to_string().split_once('.').map_or(0, |(_, digits)| digits.len());
        format!("{value:.*}", decimals(step).max(decimals(self.base))).parse().unwrap_or(value) + 0.0
    }

    pub fn is_between_steps(&self, value: f64) -> bool {
        self.step.is_some() && self.count(value).fract().abs() > 0.0
    }

    /// The step nearest to `value` that is within the bounds.
    pub fn nearest(&self, value: f64) -> f64 {
        self.step.and_then(|_| self.within_bounds((self.count(value) + 0.5).floor())).unwrap_or(value)
    }

    fn within_bounds(&self, count: f64) -> Option<f64> {
        let first = self.least.map_or(f64::MIN, |least| self.count(least).ceil());
        let last = self.most.map_or(f64::MAX, |most| self.count(most).floor());
        (first <= last).then(|| self.at(count.max(first).min(last)))
    }
}

/// The input has no steps to take.
#[derive(Debug)]
pub struct StepError;

impl Dom {
    /// Moves an input's value by some steps. <https://html.spec.whatwg.org/#dom-input-stepup>
    pub fn step_value(&mut self, input: NodeId, by: f64) -> Result<(), StepError> {
        let scale = Scale::of(self.control_type(input)).ok_or(StepError)?;
        let steps = Some(Steps::of(self, input, scale)).filter(|steps| steps.step.is_some()).ok_or(StepError)?;
        let before = scale.parse(&self.value(input));
        let count = steps.count(before.unwrap_or(0.0));
        let after = steps.within_bounds(if by > 0.0 { count.floor() } else { count.ceil() } + by);
        if let Some(after) = after.filter(|after| before.is_none_or(|before| (after - before) * by > 0.0)) {
            self.set_value(input, &scale.format(after));
        }
        Ok(())
    }
}

/// <https://html.spec.whatwg.org/#rules-for-parsing-integers>
pub fn leading_integer(text: &str) -> Option<i64> {
    let text = text.trim_ascii_start();
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let rest = digits.trim_start_matches(|own: char| own.is_ascii_digit());
    text[..text.len() - rest.len()].parse().ok()
}

/// <https://html.spec.whatwg.org/#rules-for-parsing-floating-point-number-values>
pub fn leading_float(text: &str) -> Option<f64> {
    /// More digits than these cannot change a number by much.
    const LONGEST: usize = 64;
    let text = text.trim_ascii_start();
    let length = text.bytes().take(LONGEST).take_while(|byte| b"0123456789+-.eE".contains(byte)).count();
    (1..=length).rev().find_map(|end| text[..end].parse::<f64>().ok()).filter(|number| number.is_finite())
}

/// <https://html.spec.whatwg.org/#valid-floating-point-number>
fn float(text: &str) -> Option<f64> {
    let is_plain = !text.starts_with('+') && !text.split(['e', 'E']).next()?.ends_with('.');
    text.parse().ok().filter(|number: &f64| is_plain && number.is_finite())
}

/// As scripts write numbers.
fn format_float(number: f64) -> String {
    match number.abs() {
        0.0 => "0".to_owned(),
        1e21.. => format!("{number:e}").replace('e', "e+"),
        ..1e-6 => format!("{number:e}"),
        _ => number.to_string(),
    }
}

fn format_time(clock: i64) -> String {
    let minutes = format!("{:02}:{:02}", clock / 3_600_000, clock / 60_000 % 60);
    match (clock / 1000 % 60, clock % 1000) {
        (0, 0) => minutes,
        (seconds, 0) => format!("{minutes}:{seconds:02}"),
        (seconds, fraction) => format!("{minutes}:{seconds:02}.{fraction:03}").trim_end_matches('0').to_owned(),
    }
}

fn digits(text: &str) -> Option<i64> {
    text.parse().ok().filter(|_| text.bytes().all(|byte| byte.is_ascii_digit()))
}

fn two_digits(text: &str, least: i64, most: i64) -> Option<i64> {
    digits(text).filter(|number| text.len() == 2 && (least..=most).contains(number))
}

fn year(text: &str) -> Option<i64> {
    digits(text).filter(|year| text.len() >= 4 && (1..=275_760).contains(year))
}

fn month(text: &str) -> Option<(i64, i64)> {
    let (years, months) = text.split_once('-')?;
    Some((year(years)?, two_digits(months, 1, 12)?))
}

/// In days since 1970.
fn date(text: &str) -> Option<i64> {
    let (months, day) = text.rsplit_once('-')?;
    let (year, month) = month(months)?;
    let days = first_day(year, month) + two_digits(day, 1, 31)? - 1;
    Some(days).filter(|&days| days < first_day(year, month + 1))
}

/// Its Monday, in days since 1970.
fn week(text: &str) -> Option<i64> {
    let (years, weeks) = text.split_once("-W")?;
    let year = year(years)?;
    Some(first_week(year) + (two_digits(weeks, 1, 53)? - 1) * 7).filter(|&days| days < first_week(year + 1))
}

/// In milliseconds since midnight.
fn time(text: &str) -> Option<i64> {
    let mut parts = text.splitn(3, ':');
    let minutes = two_digits(parts.next()?, 0, 23)? * 60 + two_digits(parts.next()?, 0, 59)?;
    let seconds = parts.next().unwrap_or("00");
    let (seconds, fraction) = seconds.split_once('.').unwrap_or((seconds, "0"));
    let fraction = digits(fraction).filter(|_| fraction.len() <= 3)? * 10_i64.pow(3 - fraction.len() as u32);
    Some((minutes * 60 + two_digits(seconds, 0, 59)?) * 1000 + fraction)
}

/// The days from 1970 to the start of a month. Month 13 is the next January.
fn first_day(year: i64, month: i64) -> i64 {
    const BEFORE_MONTH: [i64; 13] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
    let leap_days = |year: i64| year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    let passed = leap_days(if month > 2 { year } else { year - 1 }) - leap_days(1969);
    (year - 1970) * 365 + passed + BEFORE_MONTH[month as usize - 1]
}

/// The year, month and day that lie some days after the start of 1970.
fn civil(days: i64) -> (i64, i64, i64) {
    let guess = 1970 + (days as f64 / 365.2425).floor() as i64;
    let year = [guess + 1, guess].into_iter().find(|&year| first_day(year, 1) <= days).unwrap_or(guess - 1);
    let month = (1..=12).rev().find(|&month| first_day(year, month) <= days).unwrap_or(1);
    (year, month, days - first_day(year, month) + 1)
}

/// 1970 began on a Thursday.
fn monday(days: i64) -> i64 {
    days - (days + 3).rem_euclid(7)
}

/// A year's first week is the one with the 4th of January.
fn first_week(year: i64) -> i64 {
    monday(first_day(year, 1) + 3)
}

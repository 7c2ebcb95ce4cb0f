//! From the fields that a page asks for to a pattern.
//!
//! ICU4X has a long, a medium and a short pattern for each usual set of fields. The nearest is taken, and its fields
//! are made as wide as was asked.

use super::pattern::{Field, Item, Pattern};
use super::{Calendar, DateOptions, Form, Style};
use crate::data::{Data, field};

/// Which of three patterns is meant, in the order in which they are listed.
#[derive(Clone, Copy)]
enum Length {
    Long,
    Medium,
    Short,
}

pub struct Choice<'a> {
    pub data: &'a Data,
    pub options: &'a DateOptions,
    pub calendar: &'a Calendar,
    /// What comes before a fraction of a second.
    pub decimal: &'a str,
}

impl Choice<'_> {
    /// The pattern for the date and the one for the time, of which either may be empty, and the glue for both.
    pub fn patterns(&self) -> (Pattern, Pattern, &'static str) {
        let options = self.options;
        let mut date = options.date_style.map_or_else(|| self.date(), |style| self.styled_date(style));
        // A weekday alone has a way of its own to stand beside a time.
        if options.weekday.and(options.hour).is_some() && options.day.or(options.month).or(options.year).is_none() {
            date.adjust("weekday", |field| field.symbol = 'E');
            return (date, self.time(), self.weekday_glue());
        }
        let glue = match (options.date_style, options.month) {
            (Some(Style::Full | Style::Long), _) | (None, Some(Form::Long)) => "glue/ldt",
            (Some(Style::Medium), _) | (None, Some(Form::Short)) => "glue/mdt",
            _ => "glue/sdt",
        };
        (date, self.time(), self.data.get(glue))
    }

    fn weekday_glue(&self) -> &'static str {
        let listed = field(self.data.get("date/gregory/ej"), 3 + Length::Medium as usize);
        match listed.trim_start_matches(['E', 'c']) {
            rest if rest.len() == listed.len() => "{0} {1}",
            rest if rest.starts_with(',') => "{1}, {0}",
            _ => "{1} {0}",
        }
    }

    /// `variant` is 0 for the locale's usual year, 1 for one with its century, and 2 for one with its era.
    fn listed_date(&self, fields: &str, variant: usize, length: Length) -> Option<Pattern> {
        let patterns = self.data.find(&format!("date/{}/{fields}", self.calendar.patterns))?;
        Some(Pattern::parse(field(patterns, variant * 3 + length as usize)))
    }

    fn styled_date(&self, style: Style) -> Pattern {
        let (fields, length) = match style {
            Style::Full => ("ym0de", Length::Long),
            Style::Long => ("ym0d", Length::Long),
            Style::Medium => ("ym0d", Length::Medium),
            Style::Short => ("ym0d", Length::Short),
        };
        self.listed_date(fields, 0, length).unwrap_or_default()
    }

    fn date(&self) -> Pattern {
        let &DateOptions { era, year, month, day, weekday, .. } = self.options;
        let wanted = [(year.or(era), "y"), (month, "m0"), (day, "d"), (weekday, "e")];
        let wanted: Vec<_> = wanted.into_iter().filter_map(|(form, name)| form.and(Some(name))).collect();
        let mut pattern = self.nearest_date(&wanted.concat()).unwrap_or_else(|| {
            let singles = wanted.iter().filter_map(|name| self.nearest_date(name));
            singles.reduce(|first, second| Pattern::glue("{0} {1}", [&first, &second])).unwrap_or_default()
        });
        for (kind, form) in [("era", era), ("year", year), ("month", month), ("day", day), ("weekday", weekday)] {
            pattern.adjust(kind, |field| match form {
                Some(Form::TwoDigit) => field.width = 2,
                Some(Form::Numeric) if kind == "year" || field.width > 2 => field.width = 1,
                // Chinese and Japanese write a month's name as its number and a character.
                Some(_) if kind == "month" && field.width < 3 => {}
                Some(form) => field.width = form.name_width().unwrap_or(field.width),
                None => {}
            });
        }
        pattern
    }

    fn nearest_date(&self, fields: &str) -> Option<Pattern> {
        let &DateOptions { era, month, .. } = self.options;
        let listed = |length| self.listed_date(fields, if era.is_some() { 2 } else { 1 }, length);
        let is_named = |pattern: &Pattern| pattern.find("month").is_some_and(|month| month.width > 2);
        let is_numeric = month.and_then(Form::name_width).is_none();
        let is_usual = is_numeric && era.is_none() && self.calendar.patterns == "gregory";
        if let Some(own) = self.data.find(&format!("numeric/{fields}")).filter(|_| is_usual) {
            return Some(Pattern::parse(own));
        }
        match month {
            Some(Form::Long) => listed(Length::Long),
            Some(Form::Short | Form::Narrow) => {
                listed(Length::Medium).filter(is_named).or_else(|| listed(Length::Long))
            }
            _ => listed(Length::Short),
        }
    }

    fn time(&self) -> Pattern {
        let &DateOptions { hour, minute, second, time_style, fractional_second_digits, .. } = self.options;
        let mut pattern = match (time_style, hour, minute, second) {
            (Some(Style::Short), ..) | (None, Some(_), Some(_), None) => self.clock(1),
            (Some(_), ..) | (None, Some(_), _, Some(_)) => self.clock(2),
            (None, Some(_), None, None) => self.clock(0),
            (None, None, Some(_), Some(_)) => Pattern::parse("mm:ss"),
            (None, None, Some(_), None) => Pattern::parse("m"),
            (None, None, None, Some(_)) => Pattern::parse("s"),
            (None, None, None, None) => Pattern::default(),
        };
        if let Some(width) = fractional_second_digits {
            let point = self.decimal.chars().filter(|_| second.is_some()).map(Item::Literal);
            pattern.insert_after("second", point.chain([Item::Field(Field { symbol: 'S', width })]));
        }
        if let Some(width) = self.options.day_period.and_then(Form::name_width) {
            let period = Field { symbol: 'B', width };
            if pattern.0.is_empty() {
                pattern.0.push(Item::Field(period));
            }
            pattern.adjust("dayPeriod", |field| *field = period);
        }
        self.with_zone(pattern)
    }

    /// `precision` is 0 for hours, 1 for minutes and 2 for seconds.
    fn clock(&self, precision: usize) -> Pattern {
        let &DateOptions { ref hour_cycle, hour, minute, second, .. } = self.options;
        let (cycle, symbol) = match hour_cycle.as_str() {
            "h11" => ("h", 'K'),
            "h12" => ("h", 'h'),
            "h24" => ("h0", 'k'),
            _ => ("h0", 'H'),
        };
        let patterns = self.data.find(&format!("time/{cycle}")).unwrap_or_else(|| self.data.get("time/j"));
        let mut pattern = Pattern::parse(field(patterns, precision * 3 + Length::Medium as usize));
        // As in ICU, the locale's own padding of the hour holds only if every field is asked for as a plain number.
        let is_usual = (cycle == "h") == super::has_12_hours(self.data);
        let is_mixed = is_usual && [minute, second].contains(&Some(Form::TwoDigit));
        pattern.adjust("hour", |field| {
            let width = match hour {
                Some(Form::TwoDigit) => 2,
                _ if is_mixed => 1,
                _ => field.width,
            };
            *field = Field { symbol, width };
        });
        pattern
    }

    fn with_zone(&self, time: Pattern) -> Pattern {
        let zone = Pattern::parse(match (self.options.time_style, self.options.time_zone_name.as_str()) {
            (Some(Style::Full), _) | (_, "long") => "zzzz",
            (Some(Style::Long), _) | (_, "short") => "z",
            (_, "longOffset") => "OOOO",
            (_, "shortOffset") => "O",
            (_, "longGeneric") => "vvvv",
            (_, "shortGeneric") => "v",
            _ => return time,
        });
        if time.0.is_empty() {
            zone
        } else {
            Pattern::glue(&self.data.get("glue/mtz").replace('2', "1"), [&time, &zone])
        }
    }
}

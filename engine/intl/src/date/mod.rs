//! <https://tc39.es/ecma402/#datetimeformat-objects>

mod choice;
mod pattern;
mod range;
pub mod zone;

use icu_calendar::types::RataDie;
use icu_calendar::{AnyCalendar, AnyCalendarKind, Date, Ref};
use serde::Deserialize;

use self::choice::Choice;
use self::pattern::{Field, Item, Pattern};
use self::zone::Zone;
use crate::data::{self, Data};
use crate::number::Symbols;
use crate::parts::{LITERAL, Part, push};

/// What a [`DateFormat`] is made from.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct DateOptions {
    locale: String,
    calendar: String,
    numbering_system: String,
    time_zone: String,
    hour_cycle: String,
    weekday: Option<Form>,
    era: Option<Form>,
    year: Option<Form>,
    month: Option<Form>,
    day: Option<Form>,
    day_period: Option<Form>,
    hour: Option<Form>,
    minute: Option<Form>,
    second: Option<Form>,
    fractional_second_digits: Option<usize>,
    time_zone_name: String,
    date_style: Option<Style>,
    time_style: Option<Style>,
}

/// How a field is written.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "camelCase")]
enum Form {
    Numeric,
    #[serde(rename = "2-digit")]
    TwoDigit,
    Short,
    Long,
    Narrow,
}

impl Form {
    /// How many letters ask for a name of this form in a pattern.
    fn name_width(self) -> Option<usize> {
        [None, None, Some(3), Some(4), Some(5)][self as usize]
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Style {
    Full,
    Long,
    Medium,
    Short,
}

/// A calendar, and those under whose names its patterns and eras, and its months, are listed.
pub(crate) struct Calendar {
    pub name: &'static str,
    kind: AnyCalendarKind,
    patterns: &'static str,
    months: &'static str,
}

const fn calendar(name: &'static str, kind: AnyCalendarKind, patterns: &'static str, months: &'static str) -> Calendar {
    Calendar { name, kind, patterns, months }
}

pub(crate) const CALENDARS: &[Calendar] = &[
    calendar("gregory", AnyCalendarKind::Gregorian, "gregory", "gregory"),
    calendar("iso8601", AnyCalendarKind::Gregorian, "gregory", "gregory"),
    calendar("buddhist", AnyCalendarKind::Buddhist, "buddhist", "gregory"),
    calendar("japanese", AnyCalendarKind::Japanese, "japanese", "gregory"),
    calendar("roc", AnyCalendarKind::Roc, "roc", "gregory"),
    calendar("persian", AnyCalendarKind::Persian, "persian", "persian"),
    calendar("islamic", AnyCalendarKind::HijriUmmAlQura, "islamic", "islamic"),
    calendar("islamic-civil", AnyCalendarKind::HijriTabularTypeIIFriday, "islamic", "islamic"),
    calendar("islamic-tbla", AnyCalendarKind::HijriTabularTypeIIThursday, "islamic", "islamic"),
    calendar("islamic-umalqura", AnyCalendarKind::HijriUmmAlQura, "islamic", "islamic"),
];

/// Writes moments, which it takes as milliseconds since 1970.
pub struct DateFormat {
    data: Data,
    symbols: Symbols,
    calendar: AnyCalendar,
    zone: Zone,
    pattern: Pattern,
    /// For each field of the pattern, the names that it picks from; empty for a number.
    names: Vec<&'static str>,
    /// The options of the format that a range over several days needs, if this one shows no date.
    with_date: Option<DateOptions>,
}

/// A moment on a zone's clock and calendar.
struct Moment {
    utc_seconds: i64,
    days: i64,
    era: usize,
    year: i32,
    month: u8,
    day: u8,
    /// Since midnight.
    milliseconds: i64,
}

impl DateFormat {
    /// Chooses the pattern, and looks up its names.
    pub fn new(options: DateOptions) -> DateFormat {
        let data = Data::new(&options.locale);
        let symbols = Symbols::new(&data, &options.numbering_system);
        let calendar = CALENDARS.iter().find(|own| own.name == options.calendar).unwrap_or(&CALENDARS[0]);
        let (date, time, glue) =
            Choice { data: &data, options: &options, calendar, decimal: symbols.decimal }.patterns();
        let glue = if date.0.is_empty() || time.0.is_empty() { "{1}{0}" } else { glue };
        let pattern = Pattern::glue(glue, [&time, &date]);
        let (zone, numeric) = (Zone::new(&options.time_zone), Some(Form::Numeric));
        DateFormat {
            names: pattern.fields().map(|field| names(field, calendar, &data)).collect(),
            calendar: AnyCalendar::new(calendar.kind),
            with_date: date.0.is_empty().then_some(DateOptions {
                year: numeric,
                month: numeric,
                day: numeric,
                ..options
            }),
            data,
            symbols,
            zone,
            pattern,
        }
    }

    /// <https://tc39.es/ecma402/#sec-formatdatetimepattern>
    pub fn format(&self, milliseconds: i64) -> Vec<Part> {
        self.write(&self.moment(milliseconds))
    }

    /// The options that the pattern bears out, such as `("month", "2-digit")`.
    pub fn components(&self) -> Vec<(&'static str, &'static str)> {
        let form = |field: Field| match (field.kind(), field.width) {
            ("dayPeriod", _) if field.symbol != 'B' => None,
            ("fractionalSecond" | "timeZoneName" | "unknown", _) => None,
            ("year", 3..) => Some("numeric"),
            (_, 4) => Some("long"),
            (_, 5) => Some("narrow"),
            ("era" | "weekday" | "dayPeriod", _) | (_, 3) => Some("short"),
            (_, 2) => Some("2-digit"),
            _ => Some("numeric"),
        };
        self.pattern.fields().filter_map(|field| Some((field.kind(), form(field)?))).collect()
    }

    fn moment(&self, milliseconds: i64) -> Moment {
        const DAY: i64 = 86_400_000;
        /// The furthest that a JavaScript date lies from 1970.
        const FURTHEST: i64 = 100_000_000 * DAY;
        const FIRST_DAY_OF_1970: i64 = 719_163;
        let milliseconds = milliseconds.clamp(-FURTHEST, FURTHEST);
        let utc_seconds = milliseconds.div_euclid(1000);
        let local = milliseconds + i64::from(self.zone.offset(utc_seconds)) * 1000;
        let days = local.div_euclid(DAY);
        let date = Date::from_rata_die(RataDie::new(FIRST_DAY_OF_1970 + days), Ref(&self.calendar));
        Moment {
            utc_seconds,
            days,
            era: date.year().era().and_then(|year| year.era_index).unwrap_or(0).into(),
            year: date.year().era_year_or_related_iso(),
            month: date.month().ordinal,
            day: date.day_of_month().0,
            milliseconds: local.rem_euclid(DAY),
        }
    }

    fn write(&self, moment: &Moment) -> Vec<Part> {
        let (mut parts, mut names) = (Vec::new(), self.names.iter());
        for item in &self.pattern.0 {
            match *item {
                // Browsers keep the plain space before "PM", since pages parse it.
                Item::Literal('\u{2009}' | '\u{202f}') => push(&mut parts, LITERAL, " "),
                Item::Literal(character) => push(&mut parts, LITERAL, character.encode_utf8(&mut [0; 4])),
                Item::Field(field) => {
                    push(&mut parts, field.kind(), &self.text(field, names.next().unwrap_or(&""), moment));
                }
            }
        }
        parts
    }

    fn text(&self, field: Field, names: &str, moment: &Moment) -> String {
        let name = |index: i64| data::field(names, index as usize).to_owned();
        let number = |number: i64| self.symbols.localize(&format!("{number:0width$}", width = field.width));
        let (seconds, hour) = (moment.milliseconds / 1000, moment.milliseconds / 3_600_000);
        match field.symbol {
            'G' => name(moment.era as i64),
            'y' | 'Y' if field.width == 2 => number(moment.year.rem_euclid(100).into()),
            'y' | 'Y' | 'u' | 'r' => number(moment.year.into()),
            'M' | 'L' if field.width > 2 => name((moment.month - 1).into()),
            'M' | 'L' => number(moment.month.into()),
            'd' => number(moment.day.into()),
            // 1970 began on a Thursday.
            'E' | 'e' | 'c' => name((moment.days + 4).rem_euclid(7)),
            'a' | 'b' => name(hour / 12),
            'B' => name(hour),
            'h' => number((hour + 11) % 12 + 1),
            'K' => number(hour % 12),
            'H' => number(hour),
            'k' => number((hour + 23) % 24 + 1),
            'm' => number(seconds / 60 % 60),
            's' => number(seconds % 60),
            'S' => number(moment.milliseconds % 1000 / 10i64.pow(3 - field.width.min(3) as u32)),
            'z' | 'v' | 'O' => self.zone.name(field, moment.utc_seconds, &self.data, &self.symbols),
            _ => String::new(),
        }
    }
}

fn names(Field { symbol, width }: Field, calendar: &Calendar, data: &Data) -> &'static str {
    // ICU4X numbers narrow names 4 and wide ones 5, and marks those that stand alone.
    let size = match width {
        4 => 5,
        5 => 4,
        _ => 3,
    };
    let form = if matches!(symbol, 'L' | 'c') { "s" } else { "" };
    data.get(&match symbol {
        'G' => format!("eras/{}/{size}", calendar.patterns),
        'M' | 'L' if width > 2 => format!("months/{}/{size}{form}", calendar.months),
        'E' | 'e' | 'c' => format!("weekdays/{size}{form}"),
        'a' | 'b' => format!("periods/{size}"),
        'B' => format!("hours/{size}"),
        _ => return "",
    })
}

pub(crate) fn has_12_hours(data: &Data) -> bool {
    Pattern::parse(data::field(data.get("time/j"), 0)).find("hour").is_some_and(|hour| matches!(hour.symbol, 'h' | 'K'))
}

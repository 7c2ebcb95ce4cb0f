//! Ranges of dates, such as "Jan 5 – 9, 2024". Both ends are written out, and what they share is then kept once.

use super::DateFormat;
use crate::parts::{self, LITERAL, Part, RangePart};

const DATE_FIELDS: &[&str] = &["era", "year", "month", "day", "weekday"];

impl DateFormat {
    /// <https://tc39.es/ecma402/#sec-partitiondatetimerangepattern>
    pub fn format_range(&self, start: i64, end: i64) -> Vec<RangePart> {
        let (from, to) = (self.moment(start), self.moment(end));
        let has_time = self.pattern.fields().any(|field| matches!(field.kind(), "hour" | "minute" | "second"));
        if let Some(options) = self.with_date.as_ref().filter(|_| has_time && from.days != to.days) {
            let dated = DateFormat::new(options.clone());
            if dated.with_date.is_none() {
                return dated.format_range(start, end);
            }
        }
        let (first, second) = (self.write(&from), self.write(&to));
        if first == second {
            return parts::shared(first);
        }
        let has = |kind| self.pattern.find(kind);
        let is_date_only = !has_time && has("month").is_some_and(|month| month.width > 2);
        let mut repeatable = Vec::new();
        if has_time && from.days == to.days {
            repeatable.extend([DATE_FIELDS, &["timeZoneName", "dayPeriod"]].concat());
        } else if is_date_only && (from.era, from.year) == (to.era, to.year) {
            repeatable.extend(["era", "year"]);
            repeatable.extend((from.month == to.month && has("weekday").is_none()).then_some("month"));
        }
        let head = shared_edge(first.iter().zip(&second), &repeatable);
        let tail = shared_edge(first.iter().rev().zip(second.iter().rev()), &repeatable);
        let once = if head + tail < first.len().min(second.len()) { (head, tail) } else { (0, 0) };
        let is_close = first.len() - once.0 - once.1 == 1 && self.data.find("close-ranges").is_some();
        // A point belongs to the number before it: "5.–9. Januar".
        let has_point = first.get(first.len() - once.1).is_some_and(|next| next.text.starts_with('.'));
        let separator = [if has_point { "." } else { "" }, if is_close { "–" } else { " – " }].concat();
        parts::range(&first, &second, once, &separator)
    }
}

/// How many parts at one edge are the same in both ends and need not be repeated.
fn shared_edge<'a>(pairs: impl Iterator<Item = (&'a Part, &'a Part)>, repeatable: &[&str]) -> usize {
    let is_shared = |part: &Part| part.kind == LITERAL || repeatable.contains(&part.kind);
    let shared: Vec<_> = pairs.take_while(|(first, second)| first == second && is_shared(first)).collect();
    // Text that leads to no shared field belongs to the field beside it, as "日" does to a day.
    if shared.iter().all(|(part, _)| part.kind == LITERAL) { 0 } else { shared.len() }
}

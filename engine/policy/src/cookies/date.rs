//! Dates as servers write them. The cookie standard's forgiving algorithm reads all three HTTP formats too.

use std::time::{Duration, SystemTime};

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// <https://www.rfc-editor.org/rfc/rfc6265#section-5.1.1>. A date before 1970 is the start of 1970.
pub fn parse_date(text: &str) -> Option<SystemTime> {
    let (mut time, mut day, mut month, mut year) = (None, None, None, None);
    let is_delimiter = |letter: char| matches!(letter, '\t' | ' ') || (letter.is_ascii_punctuation() && letter != ':');
    for token in text.split(is_delimiter) {
        let _ = fill(&mut time, || parse_time(token))
            || fill(&mut day, || leading_number(token, 1..=2))
            || fill(&mut month, || {
                MONTHS.iter().position(|name| token.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(name)))
            })
            || fill(&mut year, || leading_number(token, 2..=4));
    }
    let ([hour, minute, second], day, month) = (time?, day?, month?);
    let year = match year? {
        year @ 0..=69 => year + 2000,
        year @ 70..=99 => year + 1900,
        year => year,
    };

    let leap_years_through = |year: u64| year / 4 - year / 100 + year / 400;
    if year < 1601 || hour > 23 || minute > 59 || second > 59 {
        return None;
    }
    let february = 28 + leap_years_through(year) - leap_years_through(year - 1);
    let lengths = [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    if !(1..=lengths[month]).contains(&day) {
        return None;
    }
    let Some(years) = year.checked_sub(1970) else { return Some(SystemTime::UNIX_EPOCH) };
    let leap_days = leap_years_through(year - 1) - leap_years_through(1969);
    let days = years * 365 + leap_days + lengths[..month].iter().sum::<u64>() + day - 1;
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(((days * 24 + hour) * 60 + minute) * 60 + second))
}

/// Fills an empty slot, and says whether it did.
fn fill<T>(slot: &mut Option<T>, parse: impl FnOnce() -> Option<T>) -> bool {
    slot.is_none() && {
        *slot = parse();
        slot.is_some()
    }
}

fn parse_time(token: &str) -> Option<[u64; 3]> {
    let mut fields = token.splitn(3, ':').map(|field| leading_number(field, 1..=2));
    Some([fields.next()??, fields.next()??, fields.next()??])
}

fn leading_number(token: &str, digits: std::ops::RangeInclusive<usize>) -> Option<u64> {
    let length = token.bytes().take_while(u8::is_ascii_digit).count();
    token[..length].parse().ok().filter(|_| digits.contains(&length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_in_every_format_that_servers_use() {
        for (text, seconds) in [
            ("Sun, 06 Nov 1994 08:49:37 GMT", Some(784_111_777)),
            ("Sunday, 06-Nov-94 08:49:37 GMT", Some(784_111_777)),
            ("Sun Nov  6 08:49:37 1994", Some(784_111_777)),
            ("Thu Feb 29 2024 00:00:00 GMT+0000 (UTC)", Some(1_709_164_800)),
            ("Mon, 01 Jan 1900 00:00:00 GMT", Some(0)),
            ("29 Feb 2100 00:00:00", None),
            ("01 Jan 2030 24:00:00", None),
            ("0", None),
        ] {
            assert_eq!(parse_date(text), seconds.map(|n| SystemTime::UNIX_EPOCH + Duration::from_secs(n)), "{text}");
        }
    }
}

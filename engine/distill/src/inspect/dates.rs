//! Finds a date in a text.

use std::fmt;

/// How each month begins in English, German, French, Spanish, Portuguese, Italian, Dutch and Russian.
const MONTHS: [&[&str]; 12] = [
    &["jan", "enero", "gennaio", "янв"],
    &["feb", "fév", "fev", "фев"],
    &["mar", "mär", "maart", "мар"],
    &["apr", "avr", "abr", "апр"],
    &["may", "mai", "maggio", "mei", "мая", "май"],
    &["jun", "juin", "giugno", "июн"],
    &["jul", "juil", "luglio", "июл"],
    &["aug", "août", "agosto", "авг"],
    &["sep", "setembro", "settembre", "сен"],
    &["oct", "okt", "outubro", "ottobre", "окт"],
    &["nov", "ноя"],
    &["dec", "dez", "déc", "dic", "дек"],
];

/// It shows as `2024-07-05`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Date {
    year: u16,
    month: u16,
    day: u16,
}

impl Date {
    /// The first date that is written with its year in full. In `5/7/2024` the month is first, unless it cannot be,
    /// and in `5.7.2024` the day is.
    pub fn find(text: &str) -> Option<Date> {
        let text = text.to_lowercase();
        let parts = parts(&text);
        parts.windows(3).find_map(|three| {
            let number = |index: usize| three[index].0.parse::<u16>().ok();
            let month = |index: usize| month(three[index].0);
            let date = |year: Option<u16>, month: Option<u16>, day: Option<u16>| Date::new(year?, month?, day?);
            let sign = three[0].1.filter(|&sign| matches!(sign, '/' | '-' | '.' | '年' | '년'));
            let (day_first, month_first) =
                (date(number(2), number(1), number(0)), date(number(2), number(0), number(1)));
            let in_numbers = sign.and_then(|sign| {
                date(number(0), number(1), number(2)).or(if sign == '/' {
                    month_first.or(day_first)
                } else {
                    day_first
                })
            });
            in_numbers.or(date(number(2), month(0), number(1))).or(date(number(2), month(1), number(0)))
        })
    }

    fn new(year: u16, month: u16, day: u16) -> Option<Date> {
        let is_valid = (1990..2100).contains(&year) && (1..=12).contains(&month) && (1..=31).contains(&day);
        is_valid.then_some(Date { year, month, day })
    }
}

impl fmt::Display for Date {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}-{:02}-{:02}", self.year, self.month, self.day)
    }
}

/// The numbers and the words, each with the character after it, without the small words that dates have in them.
fn parts(mut text: &str) -> Vec<(&str, Option<char>)> {
    let mut parts = Vec::new();
    while let Some(start) = text.find(char::is_alphanumeric) {
        text = &text[start..];
        let is_number = text.starts_with(|it: char| it.is_ascii_digit());
        let end = text.find(|it: char| !it.is_alphanumeric() || it.is_ascii_digit() != is_number);
        let (part, rest) = text.split_at(end.unwrap_or(text.len()));
        if !matches!(part, "st" | "nd" | "rd" | "th" | "er" | "of" | "de" | "年" | "月" | "년" | "월") {
            parts.push((part, rest.chars().next()));
        }
        text = rest;
    }
    parts
}

fn month(word: &str) -> Option<u16> {
    (1..).zip(MONTHS).find(|(_, starts)| starts.iter().any(|start| word.starts_with(start))).map(|(month, _)| month)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_found_however_it_is_written() {
        for text in [
            "2024-07-05T09:30:00Z",
            "Posted July 5th, 2024 by Ana",
            "5 Jul 2024",
            "7/5/2024",
            "am 05.07.2024",
            "5 de julio de 2024",
            "5 июля 2024 г.",
            "2024年7月5日",
            "/news/2024/07/05/ferry",
        ] {
            assert_eq!(Date::find(text).map(|date| date.to_string()).as_deref(), Some("2024-07-05"), "{text}");
        }
    }

    #[test]
    fn other_numbers_are_no_date() {
        for text in ["", "July 2024", "version 1.2.3", "2024 7 5", "13/13/2024", "99999-1-1"] {
            assert_eq!(Date::find(text), None, "{text}");
        }
    }
}

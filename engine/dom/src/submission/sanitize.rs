//! What each type of `input` makes of a value. <https://html.spec.whatwg.org/#value-sanitization-algorithm>

use crate::{Dom, NodeId};

/// The value that `control` has when it is given `value`.
pub(super) fn sanitized(dom: &Dom, control: NodeId, value: String) -> String {
    let on_one_line = || value.replace(['\r', '\n'], "");
    match dom.control_type(control) {
        "text" | "search" | "tel" | "password" => on_one_line(),
        "email" if dom.attribute_named(control, "multiple").is_some() => {
            on_one_line().split(',').map(str::trim_ascii).collect::<Vec<_>>().join(",")
        }
        "email" | "url" => on_one_line().trim_ascii().to_owned(),
        "range" => in_range(dom, control, &value).to_string(),
        "color" if is_well_formed("color", &value) => value.to_ascii_lowercase(),
        "color" => "#000000".into(),
        kind if !is_well_formed(kind, &value) => String::new(),
        "datetime-local" => value.replace(' ', "T"),
        _ => value,
    }
}

/// A value of the form that this type of control insists on, if it insists on one.
pub(super) fn example(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "number" | "range" => "12.5",
        "color" => "#00aa55",
        "date" => "2030-12-31",
        "month" => "2030-12",
        "week" => "2030-W52",
        "time" => "23:59",
        "datetime-local" => "2030-12-31T23:59",
        _ => return None,
    })
}

pub(super) fn is_well_formed(kind: &str, value: &str) -> bool {
    match kind {
        "number" | "range" => number(value).is_some(),
        "color" => {
            value.strip_prefix('#').is_some_and(|it| it.len() == 6 && it.bytes().all(|it| it.is_ascii_hexdigit()))
        }
        "date" => is_date(value),
        "month" => is_date(&format!("{value}-01")),
        "week" => value.split_once("-W").is_some_and(|(year, week)| year_of(year).is_some() && is_within(week, 1, 53)),
        "time" => is_time(value),
        "datetime-local" => value.split_once(['T', ' ']).is_some_and(|(date, time)| is_date(date) && is_time(time)),
        _ => true,
    }
}

fn number(text: &str) -> Option<f64> {
    let is_plain = !text.starts_with('+') && !text.ends_with('.');
    text.parse().ok().filter(|number: &f64| is_plain && number.is_finite())
}

/// A slider stands on one of its steps, and in the middle unless it is told otherwise.
fn in_range(dom: &Dom, slider: NodeId, value: &str) -> f64 {
    let attribute = |name| dom.attribute_named(slider, name).and_then(number);
    let least = attribute("min").unwrap_or(0.0);
    let most = attribute("max").unwrap_or(100.0).max(least);
    let value = number(value).unwrap_or(least.midpoint(most)).clamp(least, most);
    if dom.attribute_named(slider, "step").is_some_and(|step| step.eq_ignore_ascii_case("any")) {
        return value;
    }
    let step = attribute("step").filter(|&step| step > 0.0).unwrap_or(1.0);
    let base = attribute("min").or(attribute("value")).unwrap_or(0.0);
    let nearest = base + ((value - base) / step + 0.5).floor() * step;
    // Browsers reckon in decimals, where three steps of 0.1 are 0.3.
    let rounded = |number: f64| format!("{number:.12e}").parse::<f64>().ok();
    let mut candidates = [nearest, nearest - step, nearest + step].into_iter().filter_map(rounded);
    candidates.find(|candidate| (least..=most).contains(candidate)).unwrap_or(value)
}

fn is_date(text: &str) -> bool {
    let mut parts = text.splitn(3, '-');
    let (Some(year), Some(month), Some(day)) = (parts.next().and_then(year_of), parts.next(), parts.next()) else {
        return false;
    };
    let days = match month {
        "02" if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        "02" => 28,
        "04" | "06" | "09" | "11" => 30,
        _ => 31,
    };
    is_within(month, 1, 12) && is_within(day, 1, days)
}

fn is_time(text: &str) -> bool {
    let (clock, fraction) = text.split_once('.').map_or((text, None), |(clock, fraction)| (clock, Some(fraction)));
    let parts: Vec<_> = clock.splitn(3, ':').collect();
    parts.len() >= 2
        && parts.iter().zip([23, 59, 59]).all(|(part, most)| is_within(part, 0, most))
        && fraction.is_none_or(|fraction| parts.len() == 3 && fraction.len() <= 3 && digits(fraction).is_some())
}

fn year_of(text: &str) -> Option<u32> {
    digits(text).filter(|&year| text.len() >= 4 && year > 0)
}

fn is_within(two_digits: &str, least: u32, most: u32) -> bool {
    two_digits.len() == 2 && digits(two_digits).is_some_and(|number| (least..=most).contains(&number))
}

fn digits(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

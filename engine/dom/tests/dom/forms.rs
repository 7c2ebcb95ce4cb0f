//! What inputs hold: numbers, dates and times as they spell them, and passwords.

use gleaner_dom::forms::Scale;

use crate::support::{by_id, dom, soup};

const DAY: f64 = 86_400_000.0;

#[test]
fn a_value_reads_back_as_the_number_that_it_was_made_from() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let (day, time) = (f64::from(random.i32(-700_000..9_000_000)), f64::from(random.u32(..86_400_000)));
        let monday = (day / 7.0).floor() * 7.0 + 4.0;
        for (scale, number) in [
            (Scale::Date, day * DAY),
            (Scale::DateTime, day * DAY + time),
            (Scale::Month, (day / 31.0).floor()),
            (Scale::Number, day / (time + 1.0)),
            (Scale::Time, time),
            (Scale::Week, monday * DAY),
        ] {
            assert_eq!(scale.parse(&scale.format(number)), Some(number), "{scale:?}");
        }
    }
}

#[test]
fn what_is_read_can_be_written() {
    let mut random = fastrand::Rng::with_seed(2);
    let pieces =
        ["2024", "275760", "99999999999999999999", "-", "-02", "-29", "-W53", "T", "23:59", ":", ".", "5", "e", "é"];
    for _ in 0..20_000 {
        let text = soup(&mut random, &pieces, 6);
        for scale in [Scale::Date, Scale::DateTime, Scale::Month, Scale::Number, Scale::Time, Scale::Week] {
            if let Some(number) = scale.parse(&text) {
                assert_eq!(scale.parse(&scale.format(number)), Some(number), "{text}");
            }
        }
    }
}

#[test]
fn a_password_that_is_shown_is_still_one() {
    for (attributes, expected) in
        [("type=password", true), ("autocomplete='section-a current-password '", true), ("autocomplete=email", false)]
    {
        let dom = dom(&format!("<input id=a {attributes}>"));
        assert_eq!(dom.is_for_password(by_id(&dom, "a")), expected, "{attributes}");
    }
}

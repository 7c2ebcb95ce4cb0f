//! What each type of `input` makes of a value. <https://html.spec.whatwg.org/#value-sanitization-algorithm>

use super::numeric::{Scale, Steps};
use crate::style::opaque_hex;
use crate::{Dom, NodeId};

/// The value that `control` has when it is of this type and is given `value`.
pub(super) fn sanitized(dom: &Dom, control: NodeId, kind: &str, value: String) -> String {
    let on_one_line = || value.replace(['\r', '\n'], "");
    match kind {
        "text" | "search" | "tel" | "password" => on_one_line(),
        "textarea" => value.replace("\r\n", "\n").replace('\r', "\n"),
        "email" if dom.attribute_named(control, "multiple").is_some() => {
            on_one_line().split(',').map(str::trim_ascii).collect::<Vec<_>>().join(",")
        }
        "email" | "url" => on_one_line().trim_ascii().to_owned(),
        "range" => Scale::Range.format(in_range(dom, control, &value)),
        "color" => opaque_hex(&value).unwrap_or_else(|| "#000000".into()),
        "datetime-local" => Scale::DateTime.parse(&value).map(|time| Scale::DateTime.format(time)).unwrap_or_default(),
        _ if is_well_formed(kind, &value) => value,
        _ => String::new(),
    }
}

/// A value of the form that this type of control insists on, if it insists on one.
pub fn example(kind: &str) -> Option<&'static str> {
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

/// Whether this type of control keeps such a value.
pub fn is_well_formed(kind: &str, value: &str) -> bool {
    match kind {
        "color" => opaque_hex(value).is_some_and(|hex| hex.eq_ignore_ascii_case(value)),
        _ => Scale::of(kind).is_none_or(|scale| scale.parse(value).is_some()),
    }
}

/// A slider stands on one of its steps, and in the middle unless it is told otherwise.
fn in_range(dom: &Dom, slider: NodeId, value: &str) -> f64 {
    let steps = Steps::of(dom, slider, Scale::Range);
    let (least, most) = (steps.least.unwrap_or_default(), steps.most.unwrap_or_default());
    steps.nearest(Scale::Range.parse(value).unwrap_or(least.midpoint(most)).clamp(least, most))
}

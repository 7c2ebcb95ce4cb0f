//! Why a browser would not send what was typed into a field.

use gleaner_dom::forms::{RadioGroups, Validity};
use gleaner_dom::{Dom, NodeId};

use super::pattern;

/// Of a list of e-mail addresses, no more are held against the pattern.
const MOST_ADDRESSES: usize = 20;

/// The field's name and its first fault, in the words that a live page uses. It holds text of the page's.
pub fn complaint(dom: &Dom, field: NodeId) -> Option<String> {
    if !dom.will_validate(field) || !dom.is_text_field(field) {
        return None;
    }
    let own = |name| dom.attribute_named(field, name);
    let faults = dom.validity(field, &mut RadioGroups::default());
    let rules = [
        (faults.has(Validity::TYPE_MISMATCH), "must be a valid ", "type", ""),
        (misses_pattern(dom, field), "must match ", "pattern", ""),
        (faults.has(Validity::TOO_SHORT), "needs ", "minlength", " characters"),
        (faults.has(Validity::RANGE_UNDERFLOW), "must be at least ", "min", ""),
        (faults.has(Validity::RANGE_OVERFLOW), "must be at most ", "max", ""),
        (faults.has(Validity::STEP_MISMATCH), "must keep to steps of ", "step", ""),
    ];
    let (_, demand, attribute, unit) = rules.into_iter().find(|&(is_broken, ..)| is_broken)?;
    let usual_step = if matches!(dom.control_type(field), "time" | "datetime-local") { "60" } else { "1" };
    let (name, limit) = (own("name").or(own("id")).unwrap_or_default(), own(attribute).unwrap_or(usual_step));
    Some(format!("{name}: It {demand}{limit}{unit}."))
}

fn misses_pattern(dom: &Dom, field: NodeId) -> bool {
    let (kind, value) = (dom.control_type(field), dom.value(field));
    let applies = matches!(kind, "text" | "search" | "url" | "tel" | "email" | "password");
    let Some(source) = dom.attribute_named(field, "pattern").filter(|_| applies) else { return false };
    let is_list = kind == "email" && dom.attribute_named(field, "multiple").is_some();
    let mut values = value.split(|it| is_list && it == ',').take(MOST_ADDRESSES);
    values.any(|value| pattern::refuses(source, value))
}

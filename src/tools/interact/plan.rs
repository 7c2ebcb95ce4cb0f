//! From the elements that a selector matches to what a person would do to one of them.

use gleaner_actors::{Action, Entry, Error, Gesture};
use gleaner_dom::submission::{self, Choice};
use gleaner_dom::{Dom, NodeId, Page, Tree, local_name};

use super::aim::{field_of, inner_control, is_in_reach, under_pointer};

const LISTED_OPTIONS: usize = 30;

/// What is to be done, and what the agent should know of it.
pub struct Plan {
    /// `None` if a person could do nothing.
    pub action: Option<Action>,
    pub notes: Vec<String>,
}

impl Plan {
    /// Takes the first of `matches` that is shown, or else the first. There is at least one.
    pub fn new(page: &Page, matches: &[NodeId], gesture: Gesture, value: Option<String>) -> Result<Plan, Error> {
        let (dom, mut notes) = (page.dom(), Vec::new());
        let shown = matches.iter().copied().find(|&element| is_in_reach(page, element));
        let element = shown.unwrap_or(matches[0]);
        if matches.len() > 1 {
            let which = if shown.is_some() { "first visible one" } else { "first" };
            notes.push(format!("The selector matches {} elements; the {which} was used.", matches.len()));
        }

        let option = dom.select_of(element).filter(|_| dom.is(element, &local_name!("option")));
        let target = match (option, &value) {
            (Some(select), _) => select,
            (None, Some(_)) => field_of(page, element).ok_or_else(|| {
                Error::bad_input(
                    "the element takes no value",
                    "select a field, or leave value out; controls lists them",
                )
            })?,
            (None, None) => inner_control(page, element).unwrap_or_else(|| match gesture {
                Gesture::Click | Gesture::Hover => under_pointer(page, element),
                _ => element,
            }),
        };
        let is_off = is_disabled(page, target) || (option.is_some() && dom.is_option_disabled(element));
        if is_off && gesture != Gesture::Hover {
            notes.push("The element is disabled, so nothing was done.".into());
            return Ok(Plan { action: None, notes });
        }
        if gesture == Gesture::Submit && !is_in_form(page, target) {
            return Err(Error::bad_input("the element is in no form", "click its button, or press Enter in its field"));
        }
        let entry = match (option, value) {
            (Some(_), _) if gesture != Gesture::Hover => Some(Entry::Choice(element)),
            (None, Some(value)) => Some(entry(dom, target, value)?),
            _ => None,
        };
        if shown.is_none() {
            notes.push("The element is hidden, so a person could not have done this. It was done anyway.".into());
        }
        Ok(Plan { action: Some(Action { target, entry, gesture }), notes })
    }
}

pub fn is_disabled(page: &Page, element: NodeId) -> bool {
    let dom = page.dom();
    let control = page.lineage(element).find(|&node| !matches!(dom.control_type(node), "" | "fieldset" | "output"));
    control.is_some_and(|control| dom.is_disabled(control))
}

fn is_in_form(page: &Page, element: NodeId) -> bool {
    let dom = page.dom();
    dom.form_owner(element).is_some() || page.lineage(element).any(|node| dom.is(node, &local_name!("form")))
}

pub fn entry(dom: &Dom, field: NodeId, value: String) -> Result<Entry, Error> {
    match dom.control_type(field) {
        "select-one" | "select-multiple" => choice(dom, field, &value).map(Entry::Choice),
        "checkbox" | "radio" => match value.to_ascii_lowercase().as_str() {
            "true" | "on" | "yes" | "1" | "checked" => Ok(Entry::Tick(true)),
            _ if value == dom.value(field) => Ok(Entry::Tick(true)),
            "false" | "off" | "no" | "0" | "" => Ok(Entry::Tick(false)),
            _ => Err(Error::bad_input("the element is a box to tick", "pass true or false as value, or just click it")),
        },
        "file" => Err(Error::bad_input("the field takes files", "use submit_form with files")),
        _ if dom.has_attribute(field, &local_name!("readonly")) => {
            Err(Error::bad_input("the field is read-only", "a click may open its picker"))
        }
        kind => match submission::example(kind) {
            Some(example) if !value.is_empty() && !submission::is_well_formed(kind, &value) => {
                Err(Error::bad_input(format!("the field is of type {kind}"), format!("pass a value such as {example}")))
            }
            _ => Ok(Entry::Text(value)),
        },
    }
}

/// The option that has this text or value.
pub fn choice(dom: &Dom, select: NodeId, value: &str) -> Result<NodeId, Error> {
    let options: Vec<_> = dom.options(select).filter(|&option| !dom.is_option_disabled(option)).collect();
    let choices = dom.choices(&options);
    Choice::find(&choices, value).map(|choice| choice.node).ok_or_else(|| {
        let labels: Vec<_> = choices.iter().take(LISTED_OPTIONS).map(|choice| format!("{:?}", choice.label)).collect();
        Error::bad_input("the list has no such option", "pass the text or the value of one of these")
            .with_detail(labels.join(", "))
    })
}

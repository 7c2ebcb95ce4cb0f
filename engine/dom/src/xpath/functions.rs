//! <https://www.w3.org/TR/xpath-10/#corelib>

use html5ever::{local_name, ns};
use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluate::{Evaluator, Focus};
use super::{Item, Outcome, XPathError};
use crate::serialize::push_qualified;
use crate::{Dom, Tree};

/// Names, with the fewest and the most arguments that they take.
const FUNCTIONS: &[(&str, usize, usize)] = &[
    ("false last position true", 0, 0),
    ("local-name name namespace-uri normalize-space number string string-length", 0, 1),
    ("boolean ceiling count floor id lang not round sum", 1, 1),
    ("contains starts-with substring-after substring-before", 2, 2),
    ("substring", 2, 3),
    ("translate", 3, 3),
    ("concat", 2, usize::MAX),
];

#[derive(Clone, Copy)]
pub(super) struct Function(&'static str);

impl Function {
    pub fn named(name: &str, arguments: usize) -> Option<Function> {
        let fitting = FUNCTIONS.iter().filter(|&&(_, fewest, most)| (fewest..=most).contains(&arguments));
        fitting.flat_map(|(names, ..)| names.split(' ')).find(|own| *own == name).map(Function)
    }
}

impl Evaluator<'_> {
    pub fn call(
        &self,
        Function(name): Function,
        mut arguments: Vec<Outcome>,
        focus: Focus,
    ) -> Result<Outcome, XPathError> {
        use Outcome::{Boolean, Nodes, Number, Text};
        if arguments.is_empty() {
            arguments.push(Nodes(vec![focus.item]));
        }
        let dom = self.dom;
        let (text, number) =
            (|index: usize| arguments[index].to_text(dom), |index: usize| arguments[index].to_number(dom));
        let nodes = || arguments[0].clone().into_nodes();
        Ok(match name {
            "true" | "false" => Boolean(name == "true"),
            "boolean" | "not" => Boolean(arguments[0].to_boolean() == (name == "boolean")),
            "contains" => Boolean(text(0).contains(&text(1))),
            "starts-with" => Boolean(text(0).starts_with(&text(1))),
            "lang" => Boolean(is_in_language(dom, focus.item, &text(0))),
            "last" => Number(focus.size as f64),
            "position" => Number(focus.position as f64),
            "count" => Number(nodes()?.len() as f64),
            "sum" => Number(nodes()?.into_iter().map(|item| Text(item.text(dom)).to_number(dom)).sum()),
            "number" => Number(number(0)),
            "floor" => Number(number(0).floor()),
            "ceiling" => Number(number(0).ceil()),
            "round" => Number(round(number(0))),
            "string-length" => Number(text(0).chars().count() as f64),
            "string" => Text(text(0)),
            "concat" => Text((0..arguments.len()).map(text).collect()),
            "normalize-space" => Text(text(0).split_ascii_whitespace().collect::<Vec<_>>().join(" ")),
            "substring-before" => Text(text(0).split_once(&text(1)).unwrap_or_default().0.to_owned()),
            "substring-after" => Text(text(0).split_once(&text(1)).unwrap_or_default().1.to_owned()),
            "substring" => {
                let start = round(number(1));
                let end = if arguments.len() == 3 { start + round(number(2)) } else { f64::INFINITY };
                let is_inside = |&(_, place): &(char, u32)| (start..end).contains(&f64::from(place));
                Text(text(0).chars().zip(1..).filter(is_inside).map(|(character, _)| character).collect())
            }
            "translate" => Text(translate(&text(0), &text(1), &text(2))),
            "id" => Nodes(self.with_ids(&arguments[0])?),
            _ => Text(nodes()?.first().map(|&item| name_part(dom, item, name)).unwrap_or_default()),
        })
    }

    fn with_ids(&self, ids: &Outcome) -> Result<Vec<Item>, XPathError> {
        let dom = self.dom;
        let lists = match ids {
            Outcome::Nodes(items) => items.iter().map(|item| item.text(dom)).collect(),
            other => vec![other.to_text(dom)],
        };
        let mut wanted: FxHashSet<_> = lists.iter().flat_map(|list| list.split_ascii_whitespace()).collect();
        self.spend(dom.node_count())?;
        let is_wanted = |&node: &_| dom.attribute(node, &local_name!("id")).is_some_and(|id| wanted.remove(id));
        Ok(dom.subtree(self.root).filter(is_wanted).map(Item::from).collect())
    }
}

fn round(number: f64) -> f64 {
    (number + 0.5).floor().copysign(number)
}

fn translate(text: &str, from: &str, to: &str) -> String {
    let (mut replacements, mut to) = (FxHashMap::default(), to.chars());
    for character in from.chars() {
        replacements.entry(character).or_insert(to.next());
    }
    text.chars().filter_map(|own| replacements.get(&own).copied().unwrap_or(Some(own))).collect()
}

fn name_part(dom: &Dom, item: Item, function: &str) -> String {
    let mut part = String::new();
    match (item.name(dom), function) {
        (Some(name), "name") => push_qualified(name, &mut part),
        (Some(name), "local-name") => part.push_str(&name.local),
        (Some(name), _) => part.push_str(&name.ns),
        (None, "namespace-uri") => {}
        (None, _) => part.extend(dom.instruction_target(item.node)),
    }
    part
}

fn is_in_language(dom: &Dom, item: Item, wanted: &str) -> bool {
    let mut attributes = dom.lineage(item.node).flat_map(|node| dom.attributes(node));
    attributes.find(|(name, _)| name.ns == ns!(xml) && name.local == local_name!("lang")).is_some_and(
        |(_, language)| {
            let parts = language.split_at_checked(wanted.len());
            parts.is_some_and(|(head, rest)| {
                head.eq_ignore_ascii_case(wanted) && (rest.is_empty() || rest.starts_with('-'))
            })
        },
    )
}

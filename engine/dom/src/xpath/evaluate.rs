//! Works out an expression's value. It recurses as deep as the expression nests, and never with the tree.

use std::cell::{Cell, OnceCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::syntax::{Expression, Step};
use super::{Item, Outcome, XPathError};
use crate::{Dom, NodeId, Tree};

const STEPS_PER_CHECK: usize = 1 << 14;

type Evaluated<T> = Result<T, XPathError>;

/// The node that an expression starts from, and its place among those being filtered.
#[derive(Clone, Copy)]
pub(super) struct Focus {
    pub item: Item,
    pub position: usize,
    pub size: usize,
}

pub(super) struct Evaluator<'a> {
    pub dom: &'a Dom,
    pub root: NodeId,
    /// Each node's place in document order, once something has had to be sorted.
    places: OnceCell<FxHashMap<NodeId, usize>>,
    should_stop: &'a dyn Fn() -> bool,
    steps: Cell<usize>,
}

impl<'a> Evaluator<'a> {
    pub fn new(dom: &'a Dom, root: NodeId, should_stop: &'a dyn Fn() -> bool) -> Evaluator<'a> {
        Evaluator { dom, root, places: OnceCell::new(), should_stop, steps: Cell::default() }
    }

    pub fn evaluate(&self, expression: &Expression, focus: Focus) -> Evaluated<Outcome> {
        let nodes = |expression| self.evaluate(expression, focus)?.into_nodes();
        Ok(match expression {
            Expression::Literal(text) => Outcome::Text(text.clone()),
            Expression::Number(number) => Outcome::Number(*number),
            Expression::Root => Outcome::Nodes(vec![self.root.into()]),
            Expression::Context => Outcome::Nodes(vec![focus.item]),
            Expression::Signed(sign, inner) => Outcome::Number(sign * self.evaluate(inner, focus)?.to_number(self.dom)),
            Expression::Chain(first, rest) => {
                rest.iter().try_fold(self.evaluate(first, focus)?, |left, (operator, right)| {
                    self.apply(operator, left, || self.evaluate(right, focus))
                })?
            }
            Expression::Union(parts) => Outcome::Nodes(self.merged(parts.iter().map(nodes))?),
            Expression::Call(function, arguments) => {
                let arguments = arguments.iter().map(|argument| self.evaluate(argument, focus));
                self.call(*function, arguments.collect::<Evaluated<_>>()?, focus)?
            }
            Expression::Filter(inner, predicates) => Outcome::Nodes(self.filtered(nodes(inner)?, predicates)?),
            Expression::Path(start, steps) => {
                Outcome::Nodes(steps.iter().try_fold(nodes(start)?, |items, step| match items[..] {
                    [only] => self.step(only, step),
                    _ => self.merged(items.into_iter().map(|item| self.step(item, step))),
                })?)
            }
        })
    }

    pub fn spend(&self, steps: usize) -> Evaluated<()> {
        self.steps.update(|spent| spent + steps + 1);
        let is_due = self.steps.get() > STEPS_PER_CHECK && self.steps.take() > 0;
        if is_due && (self.should_stop)() { Err(XPathError::Stopped) } else { Ok(()) }
    }

    fn step(&self, item: Item, Step { axis, test, predicates }: &Step) -> Evaluated<Vec<Item>> {
        let mut items = axis.from(self.dom, item);
        self.spend(items.len())?;
        items.retain(|&item| test.accepts(self.dom, item, *axis));
        let mut items = self.filtered(items, predicates)?;
        if axis.is_reverse() {
            items.reverse();
        }
        Ok(items)
    }

    fn filtered(&self, mut items: Vec<Item>, predicates: &[Expression]) -> Evaluated<Vec<Item>> {
        for predicate in predicates {
            let size = items.len();
            for (position, item) in (1..).zip(std::mem::take(&mut items)) {
                self.spend(1)?;
                let is_kept = match self.evaluate(predicate, Focus { item, position, size })? {
                    Outcome::Number(wanted) => wanted == position as f64,
                    outcome => outcome.to_boolean(),
                };
                items.extend(is_kept.then_some(item));
            }
        }
        Ok(items)
    }

    /// All the items of the lists, once each, in document order.
    fn merged(&self, lists: impl Iterator<Item = Evaluated<Vec<Item>>>) -> Evaluated<Vec<Item>> {
        let mut all = FxHashSet::default();
        for list in lists {
            all.extend(list?);
        }
        let mut items = Vec::from_iter(all);
        if items.len() > 1 {
            let places = self.places.get_or_init(|| self.dom.subtree(self.root).zip(0..).collect());
            items.sort_by_cached_key(|item| (places.get(&item.node), item.attribute));
        }
        Ok(items)
    }

    fn apply(&self, operator: &str, left: Outcome, right: impl FnOnce() -> Evaluated<Outcome>) -> Evaluated<Outcome> {
        let calculate: fn(f64, f64) -> f64 = match operator {
            "or" => return Ok(Outcome::Boolean(left.to_boolean() || right()?.to_boolean())),
            "and" => return Ok(Outcome::Boolean(left.to_boolean() && right()?.to_boolean())),
            "+" => |left, right| left + right,
            "-" => |left, right| left - right,
            "*" => |left, right| left * right,
            "div" => |left, right| left / right,
            "mod" => |left, right| left % right,
            _ => return self.compare(operator, left, right()?).map(Outcome::Boolean),
        };
        Ok(Outcome::Number(calculate(left.to_number(self.dom), right()?.to_number(self.dom))))
    }

    /// Nodes compare as any one of them does. <https://www.w3.org/TR/xpath-10/#booleans>
    fn compare(&self, operator: &str, left: Outcome, right: Outcome) -> Evaluated<bool> {
        let has_boolean = matches!(left, Outcome::Boolean(_)) || matches!(right, Outcome::Boolean(_));
        let [lefts, rights] = [left, right].map(|side| match side {
            Outcome::Nodes(_) if has_boolean => vec![Outcome::Boolean(side.to_boolean())],
            Outcome::Nodes(items) => items.into_iter().map(|item| Outcome::Text(item.text(self.dom))).collect(),
            _ => vec![side],
        });
        let holds = |left: &Outcome, right: &Outcome| {
            let order = || left.to_number(self.dom).partial_cmp(&right.to_number(self.dom));
            let is_equal = || match (left, right) {
                _ if has_boolean => left.to_boolean() == right.to_boolean(),
                (Outcome::Text(left), Outcome::Text(right)) => left == right,
                _ => order().is_some_and(|order| order.is_eq()),
            };
            match operator {
                "=" => is_equal(),
                "!=" => !is_equal(),
                "<" => order().is_some_and(|order| order.is_lt()),
                "<=" => order().is_some_and(|order| order.is_le()),
                ">" => order().is_some_and(|order| order.is_gt()),
                _ => order().is_some_and(|order| order.is_ge()),
            }
        };
        for left in &lefts {
            self.spend(rights.len())?;
            if rights.iter().any(|right| holds(left, right)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

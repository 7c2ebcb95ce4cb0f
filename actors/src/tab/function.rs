//! The functions that are evaluated in a page. They are the same on either backend.

use gleaner_dom::NodeId;
use gleaner_wire::Errand;
use serde_json::Value;

/// The source of a function that promises JSON. It is called with the element that it is about, if any, as `this`.
pub struct Function(pub(crate) String);

impl Function {
    /// Calls the agent's function with the element, or takes the value of its expression.
    pub fn of_agent(source: &str) -> Function {
        let expression = source.trim_end_matches(|last: char| last == ';' || last.is_whitespace());
        Function::calling(include_str!("../../js/evaluate.js"), &format!("(\n{expression}\n)"))
    }

    /// See `js/scroll.js`.
    pub fn scroll(order: Value) -> Function {
        Function::calling(include_str!("../../js/scroll.js"), &order.to_string())
    }

    /// See `js/storage.js`.
    pub fn storage(order: Value) -> Function {
        Function::calling(include_str!("../../js/storage.js"), &order.to_string())
    }

    /// Takes a step through the entries of the history that the document itself has made.
    pub(crate) fn traverse(distance: isize) -> Function {
        Function::calling(include_str!("../../js/traverse.js"), &distance.to_string())
    }

    /// The errand of calling it.
    pub fn on(self, element: Option<NodeId>) -> Errand {
        Errand::Evaluate(self.0, element)
    }

    fn calling(file: &str, argument: &str) -> Function {
        Function(format!(
            "async function () {{ return ({file})({argument}, this === globalThis ? undefined : this); }}"
        ))
    }
}

//! XPath 1.0. <https://www.w3.org/TR/xpath-10/>

mod axes;
mod evaluate;
mod functions;
mod syntax;
mod tokens;

use html5ever::Namespace;

use crate::{Dom, NodeId, Tree};

/// A parsed expression.
pub struct XPath(syntax::Expression);

/// Why an expression has no value.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum XPathError {
    /// It does not parse, or nests deeper than any page needs.
    #[error("it is not a valid XPath expression")]
    Invalid,
    /// Nothing was given for one of its prefixes.
    #[error("it has a prefix that stands for no namespace")]
    UnknownPrefix,
    /// A string, number or boolean stands where nodes must.
    #[error("it uses as nodes something that is not")]
    NotNodes,
    /// `should_stop` said so.
    #[error("it was stopped")]
    Stopped,
}

/// A node, or one of an element's attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    /// The node, or the attribute's element.
    pub node: NodeId,
    /// The attribute's place among those of its element.
    pub attribute: Option<usize>,
}

impl From<NodeId> for Item {
    fn from(node: NodeId) -> Item {
        Item { node, attribute: None }
    }
}

/// What an expression gives.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs)]
pub enum Outcome {
    /// In document order.
    Nodes(Vec<Item>),
    Boolean(bool),
    Number(f64),
    Text(String),
}

impl XPath {
    /// `resolve` is asked what each prefix stands for.
    pub fn parse(source: &str, resolve: &mut dyn FnMut(&str) -> Option<Namespace>) -> Result<XPath, XPathError> {
        syntax::parse(&tokens::split(source).ok_or(XPathError::Invalid)?, resolve).map(XPath)
    }

    /// `should_stop` is asked every few thousand nodes.
    pub fn evaluate(&self, dom: &Dom, context: Item, should_stop: &dyn Fn() -> bool) -> Result<Outcome, XPathError> {
        let focus = evaluate::Focus { item: context, position: 1, size: 1 };
        evaluate::Evaluator::new(dom, dom.root(context.node), should_stop).evaluate(&self.0, focus)
    }
}

impl Item {
    /// <https://www.w3.org/TR/xpath-10/#dt-string-value>
    fn text(self, dom: &Dom) -> String {
        let own = match self.attribute {
            Some(index) => dom.attributes(self.node).nth(index).map(|(_, value)| value),
            None => dom.data(self.node),
        };
        own.map_or_else(|| dom.subtree(self.node).filter_map(|node| dom.text(node)).collect(), str::to_owned)
    }
}

impl Outcome {
    /// As XPath's `boolean()`.
    pub fn to_boolean(&self) -> bool {
        match self {
            Outcome::Nodes(items) => !items.is_empty(),
            Outcome::Boolean(holds) => *holds,
            Outcome::Number(number) => *number != 0.0 && !number.is_nan(),
            Outcome::Text(text) => !text.is_empty(),
        }
    }

    /// As XPath's `number()`.
    pub fn to_number(&self, dom: &Dom) -> f64 {
        match self {
            Outcome::Boolean(holds) => f64::from(u8::from(*holds)),
            Outcome::Number(number) => *number,
            _ => {
                let text = self.to_text(dom);
                let is_plain = |text: &&str| text.bytes().all(|own| matches!(own, b'0'..=b'9' | b'.' | b'-'));
                Some(text.trim_ascii()).filter(is_plain).and_then(|text| text.parse().ok()).unwrap_or(f64::NAN)
            }
        }
    }

    /// As XPath's `string()`.
    pub fn to_text(&self, dom: &Dom) -> String {
        match self {
            Outcome::Nodes(items) => items.first().map(|item| item.text(dom)).unwrap_or_default(),
            Outcome::Boolean(holds) => holds.to_string(),
            // Adding zero drops the sign of a negative one.
            Outcome::Number(number) => (number + 0.0).to_string().replace("inf", "Infinity"),
            Outcome::Text(text) => text.clone(),
        }
    }

    fn into_nodes(self) -> Result<Vec<Item>, XPathError> {
        if let Outcome::Nodes(items) = self { Ok(items) } else { Err(XPathError::NotNodes) }
    }
}

//! <https://dom.spec.whatwg.org/#xpath>

use std::cell::Cell;
use std::rc::Rc;

use gleaner_dom::xpath::{Item, Outcome, XPath, XPathError};
use gleaner_dom::{Dom, NodeId};

use crate::bridge::Table;
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

const ANY: i32 = 0;
const NUMBER: i32 = 1;
const STRING: i32 = 2;
const BOOLEAN: i32 = 3;
const ITERATORS: [i32; 2] = [4, 5];
const SNAPSHOTS: [i32; 2] = [6, 7];
const SINGLES: [i32; 2] = [8, 9];

/// An `XPathResult`.
struct Answer {
    kind: i32,
    number: f64,
    text: String,
    holds: bool,
    nodes: Vec<NodeId>,
    iterated: Cell<usize>,
    /// The version of the tree that it was found in.
    version: u64,
}

impl From<XPathError> for Exception {
    fn from(error: XPathError) -> Exception {
        let message = format!("The expression cannot be evaluated: {error}.");
        match error {
            XPathError::Invalid => Exception::dom(c"SyntaxError", &message),
            XPathError::UnknownPrefix => Exception::dom(c"NamespaceError", &message),
            XPathError::NotNodes => Exception::type_error(&message),
            XPathError::Stopped => Exception::interruption(),
        }
    }
}

pub fn define_evaluator(table: &mut Table) {
    table.constructor(|_, new_target, ()| Value::with_data(&new_target.get("prototype")?, Rc::new(()), false));
    table.include("XPathEvaluatorBase", define_base);
}

pub fn define_base(table: &mut Table) {
    let mut evaluator = table.on::<Value>();
    evaluator.method("createExpression", |realm, _, (source, resolver): (String, Option<Value>)| {
        realm.instance("XPathExpression", compile(realm, &source, resolver)?)
    });
    evaluator.method("createNSResolver", |_, _, node: NodeId| node);
    evaluator.method("evaluate", |realm, _, (source, context, resolver, kind): (String, NodeId, _, _)| {
        evaluate(realm, &compile(realm, &source, resolver)?, (context, kind))
    });
}

pub fn define_expression(table: &mut Table) {
    table.on::<Rc<XPath>>().method("evaluate", |realm, path, arguments| evaluate(realm, &path, arguments));
}

pub fn define_result(table: &mut Table) {
    table.constants(&[
        ("ANY_TYPE", ANY),
        ("NUMBER_TYPE", NUMBER),
        ("STRING_TYPE", STRING),
        ("BOOLEAN_TYPE", BOOLEAN),
        ("UNORDERED_NODE_ITERATOR_TYPE", ITERATORS[0]),
        ("ORDERED_NODE_ITERATOR_TYPE", ITERATORS[1]),
        ("UNORDERED_NODE_SNAPSHOT_TYPE", SNAPSHOTS[0]),
        ("ORDERED_NODE_SNAPSHOT_TYPE", SNAPSHOTS[1]),
        ("ANY_UNORDERED_NODE_TYPE", SINGLES[0]),
        ("FIRST_ORDERED_NODE_TYPE", SINGLES[1]),
    ]);
    let is_stale = |realm: &Realm, answer: &Answer| {
        ITERATORS.contains(&answer.kind) && answer.version != realm.dom().structure_version()
    };
    let mut answer = table.on::<Rc<Answer>>();
    answer.getter("resultType", |_, answer| answer.kind);
    answer.getter("numberValue", |_, answer| answer.being(&[NUMBER]).map(|answer| answer.number));
    answer.getter("stringValue", |_, answer| answer.being(&[STRING]).map(|answer| answer.text.clone()));
    answer.getter("booleanValue", |_, answer| answer.being(&[BOOLEAN]).map(|answer| answer.holds));
    answer.getter("singleNodeValue", |_, answer| answer.being(&SINGLES).map(|answer| answer.nodes.first().copied()));
    answer.getter("snapshotLength", |_, answer| answer.being(&SNAPSHOTS).map(|answer| answer.nodes.len()));
    answer.getter("invalidIteratorState", move |realm, answer| is_stale(realm, &answer));
    answer.method("snapshotItem", |_, answer, index: usize| {
        answer.being(&SNAPSHOTS).map(|answer| answer.nodes.get(index).copied())
    });
    answer.method("iterateNext", move |realm, answer, ()| {
        if is_stale(realm, answer.being(&ITERATORS)?) {
            return Err(Exception::dom(c"InvalidStateError", "The document has changed since the result was found."));
        }
        Ok(answer.nodes.get(answer.iterated.replace(answer.iterated.get() + 1)).copied())
    });
}

impl Answer {
    fn being(&self, kinds: &[i32]) -> Result<&Answer> {
        kinds
            .contains(&self.kind)
            .then_some(self)
            .ok_or_else(|| Exception::type_error("The result is of another type."))
    }
}

fn compile(realm: &Realm, source: &str, resolver: Option<Value>) -> Result<XPath> {
    let mut resolve = |prefix: &str| {
        let resolver = resolver.as_ref()?;
        let namespace = realm.enter(|| {
            let function =
                if resolver.is_function() { resolver.clone() } else { resolver.get("lookupNamespaceURI")? };
            function.call(resolver, &[Value::string(prefix)?])
        });
        Some(namespace.ok().filter(|namespace| !namespace.is_nullish())?.to_text().ok()?.into())
    };
    Ok(XPath::parse(source, &mut resolve)?)
}

fn evaluate(realm: &Realm, path: &XPath, (context, wanted): (NodeId, Option<i32>)) -> Result<Value> {
    let dom = realm.dom();
    let outcome = path.evaluate(&dom, item_of(&dom, context), &|| realm.must_stop())?;
    let kind = match (wanted.unwrap_or(ANY), &outcome) {
        (ANY, Outcome::Number(_)) => NUMBER,
        (ANY, Outcome::Text(_)) => STRING,
        (ANY, Outcome::Boolean(_)) => BOOLEAN,
        (ANY, Outcome::Nodes(_)) => ITERATORS[0],
        (kind @ NUMBER..=BOOLEAN, _) | (kind @ 4..=9, Outcome::Nodes(_)) => kind,
        _ => return Err(Exception::type_error("The result cannot be given as this type.")),
    };
    let mut answer = Answer {
        kind,
        number: if kind == NUMBER { outcome.to_number(&dom) } else { 0.0 },
        text: if kind == STRING { outcome.to_text(&dom) } else { String::new() },
        holds: outcome.to_boolean(),
        nodes: Vec::new(),
        iterated: Cell::default(),
        version: dom.structure_version(),
    };
    drop(dom);
    if let Outcome::Nodes(items) = outcome
        && kind > BOOLEAN
    {
        let items = items.into_iter().take(if SINGLES.contains(&kind) { 1 } else { usize::MAX });
        answer.nodes = realm.edit(|dom| items.filter_map(|item| node_of(dom, item)).collect())?;
    }
    realm.instance("XPathResult", answer)
}

fn item_of(dom: &Dom, node: NodeId) -> Item {
    let Some((element, (name, _))) = dom.owner_element(node).zip(dom.attribute_parts(node)) else { return node.into() };
    Item { node: element, attribute: dom.attributes(element).position(|(own, _)| own == name) }
}

fn node_of(dom: &mut Dom, Item { node, attribute }: Item) -> Option<NodeId> {
    dom.pin(node);
    let Some(index) = attribute else { return Some(node) };
    let name = dom.attributes(node).nth(index)?.0.clone();
    dom.attribute_node(node, &name)
}

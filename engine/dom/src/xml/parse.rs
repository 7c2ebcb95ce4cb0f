//! Builds a tree from quick-xml's events, and makes the checks of well-formedness that it leaves to its callers.

use html5ever::data::NAMED_ENTITIES;
use html5ever::{Namespace, QualName, ns};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use rustc_hash::{FxHashMap, FxHashSet};

use super::doctype::{self, Entities};
use super::{is_character, is_name};
use crate::parse::{MAX_ATTRIBUTES, MAX_NODES};
use crate::{Dom, NodeId, NodeKind, Tree};

/// As in Chromium.
const DEEPEST: usize = 5000;

const DEEPEST_ENTITY: usize = 16;

/// Entities may add this much to a document, and five times its length.
const FREE_EXPANSION: usize = 1 << 20;

/// Why some text is not XML.
#[derive(Debug, thiserror::Error)]
#[error("error on line {line}: {reason}")]
pub struct IllFormed {
    line: usize,
    reason: String,
}

type Outcome<T = ()> = Result<T, String>;

/// Fills an empty document. Its scripts are marked as started. After an error it holds what came before.
pub fn parse_document(dom: &mut Dom, document: NodeId, xml: &str) -> Result<(), IllFormed> {
    Builder::new(dom, document, xml).build(xml.strip_prefix('\u{FEFF}').unwrap_or(xml))
}

/// Parses `xml` into a new fragment, with the namespaces that are in scope at `context`.
pub fn parse_fragment(dom: &mut Dom, context: NodeId, xml: &str) -> Result<NodeId, IllFormed> {
    let mut inherited = Vec::new();
    for element in dom.lineage(context) {
        inherited.extend(
            dom.name(element).map(|name| (name.prefix.as_deref().unwrap_or_default().to_owned(), name.ns.clone())),
        );
        let declarations = dom.attributes(element).filter(|(name, _)| name.ns == ns!(xmlns));
        inherited.extend(declarations.map(|(name, value)| {
            (name.prefix.as_ref().map(|_| name.local.to_string()).unwrap_or_default(), value.into())
        }));
    }
    let fragment = dom.create_fragment(dom.document_of(context));
    let mut builder = Builder::new(dom, fragment, xml);
    for (prefix, namespace) in inherited.into_iter().rev() {
        builder.namespaces.entry(prefix).or_default().push(namespace);
    }
    builder.build(xml).map(|()| fragment)
}

struct Builder<'a> {
    dom: &'a mut Dom,
    root: NodeId,
    /// The open elements, each with the prefixes that it declared.
    open: Vec<(NodeId, Vec<String>)>,
    /// What each prefix has been bound to, innermost last. The default namespace has an empty prefix.
    namespaces: FxHashMap<String, Vec<Namespace>>,
    /// Text that is not in the tree yet.
    text: String,
    entities: Entities,
    knows_html_entities: bool,
    expansion_left: usize,
}

impl<'a> Builder<'a> {
    fn new(dom: &'a mut Dom, root: NodeId, xml: &str) -> Builder<'a> {
        Builder {
            dom,
            root,
            open: Vec::new(),
            namespaces: FxHashMap::from_iter([("xml".to_owned(), vec![ns!(xml)])]),
            text: String::new(),
            entities: Entities::default(),
            knows_html_entities: false,
            expansion_left: FREE_EXPANSION + 5 * xml.len(),
        }
    }

    fn build(mut self, xml: &str) -> Result<(), IllFormed> {
        let xml = xml.replace("\r\n", "\n").replace('\r', "\n");
        let fail = |position: usize, reason| {
            let line = 1 + xml.bytes().take(position).filter(|&byte| byte == b'\n').count();
            IllFormed { line, reason }
        };
        if let Some(position) = xml.find(|own| !is_character(own)) {
            return Err(fail(position, "this character may not appear in XML".to_owned()));
        }
        let mut reader = reader(&xml);
        let outcome = self.read(&mut reader, 0).and_then(|()| self.flush()).and_then(|()| {
            let lacks_root = self.is_at_top() && self.dom.document_element(self.root).is_none();
            check(!lacks_root, "the document has no root element")
        });
        outcome.map_err(|reason| fail(reader.buffer_position() as usize, reason))
    }

    /// Recurses only into entities.
    fn read(&mut self, reader: &mut Reader<&[u8]>, nesting: usize) -> Outcome {
        let (document, depth) = (self.dom.document_of(self.root), self.open.len());
        loop {
            let is_first = reader.buffer_position() == 0 && self.is_at_top();
            let event = reader.read_event().map_err(|error| error.to_string())?;
            if !matches!(event, Event::Text(_) | Event::GeneralRef(_) | Event::Eof) {
                self.flush()?;
            }
            match event {
                Event::Eof => return check(self.open.len() == depth, "an element is not closed"),
                Event::Start(tag) => self.open(&tag)?,
                Event::End(_) => self.close(),
                Event::Text(text) => {
                    check(!text.contains("]]>"), "]]> may not appear in text")?;
                    self.text.push_str(&text);
                }
                Event::GeneralRef(name) => match self.entity(&name, nesting)? {
                    Entity::Text(text) => self.text.push_str(&text),
                    Entity::Markup(markup) => self.read(&mut self::reader(&markup), nesting + 1)?,
                },
                Event::CData(text) => self.add(|dom| dom.create_cdata(document, &text)).map(drop)?,
                Event::Comment(text) => self.add(|dom| dom.create_comment(document, &text)).map(drop)?,
                Event::PI(instruction) => {
                    let (target, data) = (instruction.target(), instruction.content().trim_ascii_start());
                    check(
                        is_name(target) && !target.eq_ignore_ascii_case("xml"),
                        "the instruction has no valid target",
                    )?;
                    self.add(|dom| dom.create_instruction(document, target, data))?;
                }
                Event::DocType(source) => {
                    let (doctype, entities) = doctype::parse(&source).ok_or("the doctype is ill-formed")?;
                    self.knows_html_entities = ["XHTML", "MathML"].iter().any(|own| doctype.public_id.contains(own));
                    self.entities = entities;
                    self.add(|dom| dom.create_doctype(document, doctype))?;
                }
                Event::Decl(_) => check(is_first, "the XML declaration must come first")?,
                Event::Empty(_) => {}
            }
        }
    }

    fn is_at_top(&self) -> bool {
        self.open.is_empty() && self.dom.kind(self.root) == NodeKind::Document
    }

    fn add(&mut self, make: impl FnOnce(&mut Dom) -> NodeId) -> Outcome<NodeId> {
        check(self.dom.node_count() < MAX_NODES && self.dom.bytes() < Dom::MAX_BYTES, "the document is too large")?;
        let parent = self.open.last().map_or(self.root, |&(element, _)| element);
        let (parent, node) = (self.dom.template_contents(parent).unwrap_or(parent), make(self.dom));
        if matches!(self.dom.kind(node), NodeKind::Comment | NodeKind::Instruction) {
            self.dom.insert(parent, node, None);
        } else {
            self.dom.insert_before(parent, node, None).map_err(|_| "there is content outside the root element")?;
        }
        Ok(node)
    }

    fn flush(&mut self) -> Outcome {
        let (text, document) = (std::mem::take(&mut self.text), self.dom.document_of(self.root));
        if text.is_empty() || self.is_at_top() && text.trim_ascii().is_empty() {
            return Ok(());
        }
        self.add(|dom| dom.create_text(document, &text)).map(drop)
    }

    fn open(&mut self, tag: &BytesStart) -> Outcome {
        check(self.open.len() < DEEPEST, "elements are nested too deeply")?;
        let (mut written, mut declared) = (Vec::new(), Vec::new());
        for attribute in tag.attributes() {
            check(written.len() < MAX_ATTRIBUTES, "the element has too many attributes")?;
            let attribute = attribute.map_err(|error| error.to_string())?;
            let (name, mut value) = (attribute.key.into_inner(), String::new());
            self.expand(&attribute.value, &mut value, 0)?;
            if let Some(prefix) = name.strip_prefix("xmlns:").or((name == "xmlns").then_some("")) {
                let namespace = Namespace::from(&*value);
                let is_reserved =
                    prefix == "xmlns" || namespace == ns!(xmlns) || (prefix == "xml") != (namespace == ns!(xml));
                check(!is_reserved && (prefix.is_empty() || !value.is_empty()), "this namespace cannot be declared")?;
                self.namespaces.entry(prefix.to_owned()).or_default().push(namespace);
                declared.push(prefix.to_owned());
            }
            written.push((name, value));
        }
        let name = self.resolve(tag.name().into_inner(), true)?;
        let attributes = written.into_iter().map(|(name, value)| Ok((self.resolve(name, false)?, value)));
        let attributes = attributes.collect::<Outcome<Vec<_>>>()?;
        let mut seen = FxHashSet::default();
        check(attributes.iter().all(|(name, _)| seen.insert((&name.ns, &name.local))), "an attribute is repeated")?;
        let document = self.dom.document_of(self.root);
        let element = self.add(|dom| dom.create_element(document, name, attributes))?;
        self.dom.set_started(element, true);
        self.open.push((element, declared));
        Ok(())
    }

    fn close(&mut self) {
        for prefix in self.open.pop().into_iter().flat_map(|(_, declared)| declared) {
            self.namespaces.entry(prefix).or_default().pop();
        }
    }

    fn resolve(&self, name: &str, is_element: bool) -> Outcome<QualName> {
        let (prefix, local) = name.split_once(':').map_or((None, name), |(prefix, local)| (Some(prefix), local));
        if !prefix.is_none_or(is_name) || !is_name(local) || local.contains(':') {
            return Err(format!("{name:?} is not a name"));
        }
        let bound = |prefix: &str| self.namespaces.get(prefix).and_then(|bound| bound.last()).cloned();
        let namespace = match prefix {
            _ if !is_element && prefix.unwrap_or(local) == "xmlns" => ns!(xmlns),
            Some(prefix) => bound(prefix).ok_or_else(|| format!("the prefix {prefix} is not declared"))?,
            None => bound("").filter(|_| is_element).unwrap_or_default(),
        };
        Ok(QualName::new(prefix.map(Into::into), namespace, local.into()))
    }

    /// <https://www.w3.org/TR/xml/#AVNormalize>
    fn expand(&mut self, mut source: &str, value: &mut String, nesting: usize) -> Outcome {
        check(!source.contains('<'), "< may not appear in an attribute")?;
        loop {
            let (plain, reference) = source.split_once('&').map_or((source, None), |(plain, rest)| (plain, Some(rest)));
            value.extend(plain.chars().map(|own| if own.is_ascii_whitespace() { ' ' } else { own }));
            let Some(reference) = reference else { return Ok(()) };
            let name;
            (name, source) = reference.split_once(';').ok_or("a reference has no end")?;
            match self.entity(name, nesting)? {
                Entity::Text(text) => value.push_str(&text),
                Entity::Markup(markup) => self.expand(&markup, value, nesting + 1)?,
            }
        }
    }

    fn entity(&mut self, name: &str, nesting: usize) -> Outcome<Entity> {
        if let Some(character) = character(name) {
            return Ok(Entity::Text(character.into()));
        }
        if let Some(markup) = self.entities.get(name) {
            let left = self.expansion_left.checked_sub(markup.len() + name.len()).filter(|_| nesting < DEEPEST_ENTITY);
            self.expansion_left = left.ok_or("entities expand too far")?;
            return Ok(Entity::Markup(markup.clone()));
        }
        let points = NAMED_ENTITIES.get(&*format!("{name};")).filter(|_| self.knows_html_entities);
        let &(first, second) = points.ok_or_else(|| format!("the entity {name} is not defined"))?;
        Ok(Entity::Text([first, second].into_iter().filter(|&point| point != 0).filter_map(char::from_u32).collect()))
    }
}

enum Entity {
    Text(String),
    /// It has to be read in turn.
    Markup(String),
}

fn reader(xml: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(xml);
    let config = reader.config_mut();
    (config.check_comments, config.expand_empty_elements) = (true, true);
    reader
}

fn character(reference: &str) -> Option<char> {
    let (digits, radix) = match reference {
        "amp" => return Some('&'),
        "apos" => return Some('\''),
        "gt" => return Some('>'),
        "lt" => return Some('<'),
        "quot" => return Some('"'),
        _ => reference.strip_prefix("#x").map(|hex| (hex, 16)).or_else(|| Some((reference.strip_prefix('#')?, 10)))?,
    };
    char::from_u32(u32::from_str_radix(digits, radix).ok()?)
        .filter(|&own| is_character(own) && !digits.starts_with('+'))
}

fn check(holds: bool, otherwise: &str) -> Outcome {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}

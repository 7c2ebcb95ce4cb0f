//! A tree back to XML. <https://w3c.github.io/DOM-Parsing/#xml-serialization>

use html5ever::{QualName, ns};

use crate::serialize::is_void;
use crate::{Doctype, Dom, Edge, NodeId, NodeKind, Tree};

/// The node and all under it, with whatever declarations its names need.
pub fn serialize(dom: &Dom, root: NodeId) -> String {
    let mut writer = Writer { dom, xml: String::new(), open: Vec::new(), prefixes: Vec::new(), generated: 0 };
    writer.prefixes.push(("xml".to_owned(), "http://www.w3.org/XML/1998/namespace"));
    // One walk for each template that is open.
    let mut walks = vec![dom.walk(root)];
    while let Some(walk) = walks.last_mut() {
        match walk.next() {
            Some(Edge::Open(node)) => {
                writer.open(node);
                if let Some(contents) = dom.template_contents(node) {
                    walk.skip_children();
                    walks.push(dom.walk(contents));
                }
            }
            Some(Edge::Close(node)) => writer.close(node),
            None => drop(walks.pop()),
        }
    }
    writer.xml
}

/// All that is under the node.
pub fn serialize_children(dom: &Dom, node: NodeId) -> String {
    dom.children(dom.template_contents(node).unwrap_or(node)).map(|child| serialize(dom, child)).collect()
}

struct Writer<'a> {
    dom: &'a Dom,
    xml: String,
    open: Vec<OpenElement<'a>>,
    /// The prefixes in scope with their namespaces, innermost last.
    prefixes: Vec<(String, &'a str)>,
    generated: usize,
}

struct OpenElement<'a> {
    tag: String,
    default_namespace: &'a str,
    outer_prefixes: usize,
}

fn declares_default(name: &QualName) -> bool {
    name.prefix.is_none() && &*name.local == "xmlns"
}

impl<'a> Writer<'a> {
    fn open(&mut self, node: NodeId) {
        let (dom, xml) = (self.dom, &mut self.xml);
        let data = dom.data(node).unwrap_or_default();
        match dom.kind(node) {
            NodeKind::Text => escape(data, false, xml),
            NodeKind::CData => xml.extend(["<![CDATA[", data, "]]>"]),
            NodeKind::Comment => xml.extend(["<!--", data, "-->"]),
            NodeKind::Instruction => {
                xml.extend(["<?", dom.instruction_target(node).unwrap_or_default(), " ", data, "?>"])
            }
            NodeKind::Doctype => dom.doctype(node).into_iter().for_each(|doctype| push_doctype(doctype, xml)),
            _ => dom.name(node).into_iter().for_each(|name| self.open_element(node, name)),
        }
    }

    fn open_element(&mut self, element: NodeId, name: &'a QualName) {
        let (dom, outer_prefixes) = (self.dom, self.prefixes.len());
        let declarations = dom.attributes(element).filter(|(own, _)| own.ns == ns!(xmlns) && own.prefix.is_some());
        self.prefixes.extend(declarations.map(|(own, value)| (own.local.to_string(), value)));
        let inherited = self.open.last().map_or("", |parent| parent.default_namespace);
        let stated = dom.attributes(element).find(|(own, _)| declares_default(own)).map(|(_, value)| value);
        let (namespace, wanted) = (&*name.ns, name.prefix.as_deref());
        let mut declaration = None;
        let prefix = match self.prefix_for(namespace, wanted) {
            _ if namespace == inherited || wanted.is_none() && stated == Some(namespace) => None,
            Some(known) => Some(known),
            None => wanted.map(|wanted| {
                let is_free = self.prefixes[outer_prefixes..].iter().all(|(own, _)| own != wanted);
                declaration.insert(self.bind(is_free.then_some(wanted), namespace)).clone()
            }),
        };
        let tag = prefix.as_ref().map_or_else(|| name.local.to_string(), |prefix| format!("{prefix}:{}", name.local));
        self.xml.extend(["<", &tag]);
        if let Some(prefix) = declaration {
            self.push_attribute(Some("xmlns"), &prefix, namespace);
        }
        let default_namespace = if prefix.is_some() { stated.unwrap_or(inherited) } else { namespace };
        if default_namespace != inherited && stated != Some(default_namespace) {
            self.push_attribute(None, "xmlns", default_namespace);
        }
        let mut may_state = stated == Some(default_namespace);
        for (name, value) in dom.attributes(element) {
            if !declares_default(name) || std::mem::take(&mut may_state) {
                self.attribute(name, value);
            }
        }
        self.xml.push_str(self.empty_ending(element).unwrap_or(">"));
        self.open.push(OpenElement { tag, default_namespace, outer_prefixes });
    }

    fn close(&mut self, node: NodeId) {
        let Some(element) = self.open.pop_if(|_| self.dom.is_element(node)) else { return };
        self.prefixes.truncate(element.outer_prefixes);
        if self.empty_ending(node).is_none() {
            self.xml.extend(["</", &element.tag, ">"]);
        }
    }

    /// How the start tag ends if there is to be no end tag.
    fn empty_ending(&self, element: NodeId) -> Option<&'static str> {
        match self.dom.tag(element) {
            _ if self.dom.first_child(element).is_some() => None,
            Some(tag) => is_void(tag).then_some(" />"),
            None => Some("/>"),
        }
    }

    fn attribute(&mut self, name: &'a QualName, value: &str) {
        let wanted = name.prefix.as_deref();
        if name.ns == ns!() || name.ns == ns!(xmlns) {
            return self.push_attribute(wanted, &name.local, value);
        }
        let prefix = self.prefix_for(&name.ns, wanted).unwrap_or_else(|| {
            let prefix = self.bind(wanted.filter(|wanted| self.namespace_of(wanted).is_none()), &name.ns);
            self.push_attribute(Some("xmlns"), &prefix, &name.ns);
            prefix
        });
        self.push_attribute(Some(&prefix), &name.local, value);
    }

    fn push_attribute(&mut self, prefix: Option<&str>, local: &str, value: &str) {
        self.xml.push(' ');
        self.xml.extend(prefix.into_iter().flat_map(|prefix| [prefix, ":"]).chain([local, "=\""]));
        escape(value, true, &mut self.xml);
        self.xml.push('"');
    }

    fn namespace_of(&self, prefix: &str) -> Option<&'a str> {
        self.prefixes.iter().rfind(|(own, _)| own == prefix).map(|&(_, namespace)| namespace)
    }

    /// `wanted` if that stands for the namespace here, or else the nearest prefix that does.
    fn prefix_for(&self, namespace: &str, wanted: Option<&str>) -> Option<String> {
        let nearest = self.prefixes.iter().rev().filter(|(_, own)| *own == namespace).map(|(prefix, _)| &**prefix);
        let means_it = |prefix: &&str| !namespace.is_empty() && self.namespace_of(prefix) == Some(namespace);
        wanted.into_iter().chain(nearest).find(means_it).map(str::to_owned)
    }

    /// Brings a prefix into scope. Without one, it makes one up.
    fn bind(&mut self, prefix: Option<&str>, namespace: &'a str) -> String {
        let mut prefix = prefix.map(str::to_owned);
        while prefix.is_none() {
            self.generated += 1;
            prefix = Some(format!("ns{}", self.generated)).filter(|own| self.namespace_of(own).is_none());
        }
        let prefix = prefix.unwrap_or_default();
        self.prefixes.push((prefix.clone(), namespace));
        prefix
    }
}

fn push_doctype(Doctype { name, public_id, system_id }: &Doctype, xml: &mut String) {
    xml.extend(["<!DOCTYPE ", name]);
    if !public_id.is_empty() {
        xml.extend([" PUBLIC \"", public_id, "\""]);
    }
    if !system_id.is_empty() {
        xml.extend([if public_id.is_empty() { " SYSTEM \"" } else { " \"" }, system_id, "\""]);
    }
    xml.push('>');
}

fn escape(text: &str, is_attribute: bool, xml: &mut String) {
    for character in text.chars() {
        match character {
            '&' => xml.push_str("&amp;"),
            '<' => xml.push_str("&lt;"),
            '>' => xml.push_str("&gt;"),
            '"' if is_attribute => xml.push_str("&quot;"),
            '\t' if is_attribute => xml.push_str("&#9;"),
            '\n' if is_attribute => xml.push_str("&#10;"),
            '\r' if is_attribute => xml.push_str("&#13;"),
            other => xml.push(other),
        }
    }
}

//! Presentation MathML to TeX, for formulas that do not carry their source.

use gleaner_dom::{NodeId, Tree, local_name};

use crate::view::View;

/// What is still to be written.
#[derive(Clone, Copy)]
enum Piece<'a> {
    Node(NodeId),
    Text(&'a str),
}

pub(super) fn to_tex(view: View, math: NodeId) -> String {
    let (mut tex, mut pending) = (String::new(), vec![Piece::Node(math)]);
    while let Some(piece) = pending.pop() {
        match piece {
            Piece::Text(text) => tex.push_str(text),
            Piece::Node(node) if view.skips(node) => {}
            Piece::Node(node) => match view.dom.text(node) {
                Some(text) if view.shows(node) => push_symbols(text.trim_ascii(), &mut tex),
                Some(_) => {}
                None => {
                    let start = pending.len();
                    expand(view, node, &mut pending);
                    pending[start..].reverse();
                }
            },
        }
    }
    tex
}

fn expand<'a>(view: View<'a>, node: NodeId, pieces: &mut Vec<Piece<'a>>) {
    use Piece::{Node, Text};
    let Some(name) = view.dom.name(node) else { return };
    let elements: Vec<NodeId> = view.page.children(node).filter(|&child| view.dom.is_element(child)).collect();
    let contents = view.page.children(node).map(Node);
    let own_text = |node| view.page.first_child(node).and_then(|text| view.dom.text(text)).unwrap_or_default().trim();
    let joined = |separator| elements.iter().flat_map(move |&element| [Text(separator), Node(element)]).skip(1);
    let grouped = |base: NodeId| match view.dom.child_elements(base).nth(1) {
        Some(_) => [Text("{"), Node(base), Text("}")],
        None => [Text(""), Node(base), Text("")],
    };
    match (&*name.local, &elements[..]) {
        ("annotation" | "annotation-xml" | "mphantom", _) => {}
        ("semantics" | "maction", &[shown, ..]) => pieces.push(Node(shown)),
        ("mfrac", &[above, below]) => {
            let command = if view.attribute(node, local_name!("linethickness")) == "0" {
                "\\genfrac{}{}{0pt}{}{"
            } else {
                "\\frac{"
            };
            pieces.extend([Text(command), Node(above), Text("}{"), Node(below), Text("}")]);
        }
        ("msqrt", _) => pieces.extend([Text("\\sqrt{")].into_iter().chain(contents).chain([Text("}")])),
        ("mroot", &[base, index]) => pieces.extend([Text("\\sqrt["), Node(index), Text("]{"), Node(base), Text("}")]),
        ("mover", &[base, mark]) if let Some(command) = accent(own_text(mark)) => {
            pieces.extend([Text(command), Node(base), Text("}")])
        }
        ("msup" | "mover", &[base, above]) => {
            pieces.extend(grouped(base).into_iter().chain([Text("^{"), Node(above), Text("}")]))
        }
        ("msub" | "munder", &[base, below]) => {
            pieces.extend(grouped(base).into_iter().chain([Text("_{"), Node(below), Text("}")]))
        }
        ("msubsup" | "munderover", &[base, below, above]) => {
            pieces.extend(grouped(base).into_iter().chain([
                Text("_{"),
                Node(below),
                Text("}^{"),
                Node(above),
                Text("}"),
            ]));
        }
        ("mtable", _) => {
            pieces.extend([Text("\\begin{matrix}")].into_iter().chain(joined(" \\\\ ")).chain([Text("\\end{matrix}")]))
        }
        ("mtr" | "mlabeledtr", _) => pieces.extend(joined(" & ")),
        ("mfenced", _) => {
            let fence =
                |name, default| Text(view.dom.attribute(node, &name).filter(|sign| sign.len() < 4).unwrap_or(default));
            pieces.extend(
                [fence(local_name!("open"), "(")]
                    .into_iter()
                    .chain(joined(","))
                    .chain([fence(local_name!("close"), ")")]),
            );
        }
        ("mtext" | "ms", _) => pieces.extend([Text("\\text{")].into_iter().chain(contents).chain([Text("}")])),
        ("mi", _) if own_text(node).len() > 1 && own_text(node).is_ascii() => {
            pieces.extend([Text("\\mathrm{")].into_iter().chain(contents).chain([Text("}")]));
        }
        ("mspace", _) => pieces.push(Text(" ")),
        _ => pieces.extend(contents),
    }
}

fn accent(mark: &str) -> Option<&'static str> {
    Some(match mark {
        "^" | "ˆ" | "\u{302}" => "\\hat{",
        "¯" | "‾" | "―" | "_" => "\\overline{",
        "→" | "\u{20d7}" => "\\vec{",
        "~" | "˜" => "\\tilde{",
        "˙" | "." => "\\dot{",
        "¨" => "\\ddot{",
        _ => return None,
    })
}

/// Greek letters and operators stay as they are: they are shorter than their commands, and as clear.
fn push_symbols(text: &str, tex: &mut String) {
    for symbol in text.chars() {
        match symbol {
            '{' | '}' | '$' | '%' | '#' | '&' | '_' => tex.extend(['\\', symbol]),
            '\\' => tex.push_str("\\backslash "),
            '−' => tex.push('-'),
            _ => tex.push(symbol),
        }
    }
}

//! A tree from a browser at the other end of a socket, which may send anything.

use fastrand::Rng;
use gleaner_dom::capture::{Part, assemble};
use serde_json::{Value, json};

use crate::support::assert_sound;

const STRINGS: [&str; 10] =
    ["DIV", "SLOT", "IFRAME", "INPUT", "OPTION", "TEMPLATE", "open", "none", "before", "http://pears.test/"];

/// Columns of any length, whose numbers may point anywhere.
fn random_document(random: &mut Rng) -> Value {
    let mut column = |most: i64, least: i64| Vec::from_iter((0..random.usize(6..14)).map(|_| random.i64(least..most)));
    let mut nodes = json!({"parentIndex": column(5, -1), "backendNodeId": column(9, 0), "nodeName": column(11, -1)});
    nodes["nodeType"] = column(6, 0).iter().map(|&kind| [1, 1, 1, 3, 9, 11][kind as usize]).collect();
    nodes["nodeValue"] = column(11, -1).into();
    nodes["attributes"] = (0..9).map(|_| column(11, -1)).collect();
    for name in ["shadowRootType", "textValue", "inputValue", "inputChecked", "optionSelected", "contentDocumentIndex"]
    {
        nodes[name] = json!({"index": column(16, 0), "value": column(11, -1)});
    }
    nodes["pseudoType"] = json!({"index": column(60, 0), "value": column(11, -1)});
    let styles = Vec::from_iter((0..9).map(|_| column(11, -1)));
    let layout = json!({"nodeIndex": column(16, 0), "styles": styles, "bounds": vec![[-1e30, 0.0, 1e30, 9.0]; 8]});
    json!({"documentURL": 9, "baseURL": column(11, -1)[0], "nodes": nodes, "layout": layout})
}

#[test]
fn any_capture_gives_a_sound_tree() {
    let mut random = Rng::with_seed(9);
    for _ in 0..1000 {
        let documents = Vec::from_iter((0..random.usize(..4)).map(|_| random_document(&mut random)));
        let capture = serde_json::from_value(json!({"documents": documents, "strings": STRINGS})).unwrap();
        let tree = assemble(&[Part { capture, generation: 0, owner: None }]);
        assert_sound(&tree.dom);
        assert_eq!([tree.live_ids.len(), tree.boxes.len()], [tree.dom.node_count(); 2]);
    }
}

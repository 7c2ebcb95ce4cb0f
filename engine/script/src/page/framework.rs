//! Names the framework that drew a page, from the marks that each leaves. It informs the reply and decides nothing.

use gleaner_dom::{Dom, Tree};

use crate::quickjs::Value;
use crate::realm::Realm;

/// Frameworks mark the element that they are mounted on, which lies near the top of the tree.
const NODES_SEARCHED: usize = 400;

/// The start of a property's name on an element or on the global object.
const MARKS: &[(&str, &str)] = &[
    ("__reactContainer", "react"),
    ("_reactRootContainer", "react"),
    ("__vue", "vue"),
    ("__ngContext__", "angular"),
    ("__svelte", "svelte"),
    ("litElementVersions", "lit"),
    ("litHtmlVersions", "lit"),
];

pub(super) fn detect(realm: &Realm) -> Option<&'static str> {
    let nodes: Vec<_> = realm.dom().subtree(Dom::DOCUMENT).take(NODES_SEARCHED).collect();
    let mut objects = nodes.into_iter().filter_map(|node| realm.wrapper(node)).chain([Value::global()]);
    objects.find_map(|object| {
        let names = object.own_names().ok()?;
        MARKS.iter().find(|(mark, _)| names.iter().any(|name| name.starts_with(mark))).map(|&(_, framework)| framework)
    })
}

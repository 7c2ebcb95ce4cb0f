//! Tells what is about to come into view from what stays hidden.

use html5ever::local_name;

use super::geometry::Geometry;
use crate::style::Hidden;
use crate::style::css::{Motion, Property, Value};
use crate::{Dom, NodeId};

/// What authors call the classes and attributes by which a script reveals a box as it scrolls into view.
const ENTRANCE_WORDS: &[&str] = &["anim", "aos", "appear", "fade", "inview", "reveal", "sal", "scroll", "wow"];

/// Whether the element that the cascade entered last will lose this reason to be hidden without anyone's help.
pub fn lifts(reason: Hidden, geometry: &Geometry, dom: &Dom, element: NodeId) -> bool {
    // A template's attribute, which its framework takes away on start.
    let is_cloaked =
        dom.attributes(element).any(|(name, _)| name.local.ends_with("-cloak") && &*name.local != "x-cloak");
    let is_faint = matches!(reason, Hidden::Opacity | Hidden::Visibility);
    if is_cloaked || reason == Hidden::Display {
        return is_cloaked;
    }
    let motion = motion(geometry);
    if !is_faint {
        return motion.moves;
    }
    let awaits_definition = !dom.is_defined(element) && !dom.has_attribute(element, &local_name!("style"));
    // Menus, tips and dialogs fade in too, but only when asked to, and they are out of the flow.
    let is_eased = || {
        geometry.is_set(Property::TransitionTakesTime)
            && geometry.style.get(Property::TransitionsOpacity) != Some(Value::Flag(false))
    };
    motion.fades_in
        || awaits_definition
        || !geometry.is_out_of_flow()
            && (is_marked(dom, element) || reason == Hidden::Opacity && (is_eased() || geometry.is_poised()))
}

fn motion(geometry: &Geometry) -> Motion {
    let Some(Value::Names(names)) = geometry.style.get(Property::Animations) else { return Motion::default() };
    let scopes = geometry.style.scopes;
    let unknown = Motion { fades_in: scopes.lacks_sheets, moves: scopes.lacks_sheets };
    let motions =
        names.into_iter().filter(|&name| name != 0).map(|name| *scopes.animations.get(&name).unwrap_or(&unknown));
    motions.fold(Motion::default(), |a, b| Motion { fades_in: a.fades_in || b.fades_in, moves: a.moves || b.moves })
}

fn is_marked(dom: &Dom, element: NodeId) -> bool {
    let is_entrance = |word: &str| {
        ENTRANCE_WORDS.iter().any(|own| match own.len() {
            ..=3 => word.eq_ignore_ascii_case(own),
            length => word.get(..length).is_some_and(|start| start.eq_ignore_ascii_case(own)),
        })
    };
    let names_entrance = |text: &str| text.split(|letter: char| !letter.is_ascii_alphabetic()).any(is_entrance);
    dom.attributes(element).any(|(name, value)| match name.local.strip_prefix("data-") {
        Some(name) => names_entrance(name) || value.contains("animation"),
        None => name.local == local_name!("class") && names_entrance(value),
    })
}

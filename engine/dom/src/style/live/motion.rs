//! Notices the transitions and animations that a change of style starts. Nothing moves: only their events matter.

use std::collections::BTreeSet;
use std::sync::Arc;

use html5ever::local_name;
use rustc_hash::FxHashSet;

use super::values::{takes_size, winner};
use super::{Live, Rules, Style, shown_in};
use crate::style::css::{Longhand, Shorthand, keys, list_items, physical, seconds};
use crate::{Dom, NodeId};

/// No real element has more transitions or animations.
const MOST_RUNS: usize = 32;

/// One transition or animation of an element.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// The element.
    pub element: NodeId,
    /// Otherwise it is an animation.
    pub is_transition: bool,
    /// The transition's property, or the animation's name.
    pub name: String,
}

/// What a change of style has done to a [`Run`].
#[derive(Clone, Debug, PartialEq)]
pub enum MotionChange {
    /// It starts after `delay` seconds, and then takes `duration` seconds so many times.
    #[expect(missing_docs)]
    Started { run: Run, delay: f32, duration: f32, iterations: f32 },
    /// It ends here, if it is still running.
    Cancelled(Run),
}

/// A rendered element as it was last seen.
pub(super) struct Watched {
    rules: Rules,
    animations: Vec<String>,
}

impl Live {
    /// Forgets a subtree that has entered the document, whose animations therefore start anew.
    pub fn forget_motion(&mut self, dom: &Dom, root: NodeId) {
        if !self.watched.is_empty() {
            dom.subtree_through_shadows(root).for_each(|node| drop(self.watched.remove(&node)));
        }
    }

    /// Takes an element that has not been seen before to have had no style, so that its transitions start.
    pub fn assume_restyled(&mut self, element: NodeId) {
        self.watched.entry(element).or_insert_with(|| Watched { rules: Arc::new([]), animations: Vec::new() });
    }

    /// Compares these elements, and all in them if `goes_down`, with how they were last seen.
    pub fn notice_motion(&mut self, dom: &Dom, mut pending: Vec<NodeId>, goes_down: bool) -> Vec<MotionChange> {
        let (mut changes, mut seen) = (Vec::new(), FxHashSet::default());
        pending.reverse();
        while let Some(element) = pending.pop() {
            if !dom.is_connected(element) || !seen.insert(element) {
                continue;
            }
            let children = || shown_in(dom, element).into_iter().rev().filter(|&child| dom.is_element(child));
            self.catch_up(dom, element);
            // Where no sheet moves anything, only a `style` attribute can.
            if goes_down && !self.scopes.has_motion && !dom.has_attribute(element, &local_name!("style")) {
                pending.extend(children());
                continue;
            }
            let Some(style) = self.resolve(dom, element).cloned() else { continue };
            let before = self.watched.remove(&element);
            let (is_rendered, was_rendered) = (style.keywords.is_rendered, before.is_some());
            let (old_rules, old_names) = before.map(|before| (before.rules, before.animations)).unzip();
            let (old_names, names) = (old_names.unwrap_or_default(), self.animation_names(dom, &style));
            let run = |is_transition, name: &str| Run { element, is_transition, name: name.to_owned() };
            let ended = old_names.iter().filter(|name| !names.contains(name));
            changes.extend(ended.map(|name| MotionChange::Cancelled(run(false, name))));
            for (place, name) in names.iter().enumerate().filter(|(_, name)| !old_names.contains(name)) {
                if self.scopes.animations.contains_key(&keys::animation(name)) {
                    changes.push(self.start(dom, &style, run(false, name), place));
                }
            }
            for (name, place) in
                old_rules.filter(|_| is_rendered).iter().flat_map(|old| self.transitions(dom, &style, old))
            {
                changes.extend(Some(self.start(dom, &style, run(true, &name), place)).filter(takes_time));
            }
            if is_rendered {
                self.watched.insert(element, Watched { rules: style.rules, animations: names });
            }
            if goes_down && (is_rendered || was_rendered) {
                pending.extend(children());
            }
        }
        changes
    }

    fn animation_names(&self, dom: &Dom, style: &Style) -> Vec<String> {
        let names = self.specified(dom, style, "animation-name").0;
        if !style.keywords.is_rendered || names == "none" {
            return Vec::new();
        }
        list_items(&names)
            .iter()
            .take(MOST_RUNS)
            .map(|name| name.concat().trim_matches(['"', '\'']).to_owned())
            .collect()
    }

    /// The properties that have changed and that `transition-property` covers, each with its place in that list.
    fn transitions(&self, dom: &Dom, style: &Style, old: &Rules) -> Vec<(String, usize)> {
        if ["transition-duration", "transition-delay"].iter().all(|name| winner(&style.rules, name).is_none()) {
            return Vec::new();
        }
        let covered = self.specified(dom, style, "transition-property").0;
        let covered: Vec<_> =
            list_items(&covered).iter().take(MOST_RUNS).map(|name| physical(&name.concat())).collect();
        let declared = style.rules.iter().chain(old.iter()).flat_map(|(block, _)| &block.written);
        let variables = |rules: &Rules| rules.iter().flat_map(|(block, _)| block.variables.clone()).collect::<Vec<_>>();
        let transition = |name: &str| {
            let [from, to] = [old, &style.rules]
                .map(|rules| winner(rules, name).map_or(Longhand::named(name).initial, |own| &own.text));
            let covers = |own: &String| match own.as_str() {
                "all" => is_animatable(name) && from != "auto" && to != "auto",
                own => {
                    own == name
                        || Shorthand::named(own).is_some_and(|shorthand| shorthand.longhands().any(|it| it == name))
                }
            };
            let place = covered.iter().rposition(covers)?;
            (from != to || to.contains("var(") && variables(old) != variables(&style.rules))
                .then(|| (name.to_owned(), place))
        };
        declared
            .map(|own| &*own.name)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .filter_map(transition)
            .take(MOST_RUNS)
            .collect()
    }

    /// `place` is that of the run in the element's lists of durations and the like.
    fn start(&self, dom: &Dom, style: &Style, run: Run, place: usize) -> MotionChange {
        let kind = if run.is_transition { "transition" } else { "animation" };
        let setting = |name: &str| {
            let list = self.specified(dom, style, &format!("{kind}-{name}")).0;
            let items = list_items(&list);
            items[place % items.len()].concat()
        };
        let [delay, duration] = ["delay", "duration"].map(|name| seconds(&setting(name)).unwrap_or(0.0));
        let iterations = match setting("iteration-count") {
            _ if setting("play-state") == "paused" => f32::INFINITY,
            count if count == "infinite" => f32::INFINITY,
            count => count.parse().unwrap_or(1.0),
        };
        MotionChange::Started { run, delay, duration: duration.max(0.0), iterations }
    }
}

fn takes_time(change: &MotionChange) -> bool {
    matches!(change, MotionChange::Started { delay, duration, .. } if delay + duration > 0.0)
}

fn is_animatable(name: &str) -> bool {
    takes_size(name)
        || Longhand::named(name).initial.ends_with("px")
        || name.ends_with("color")
        || name.ends_with("opacity")
        || name.starts_with("grid-template-")
        || matches!(
            name,
            "transform" | "translate" | "rotate" | "scale" | "filter" | "clip-path" | "visibility" | "fill" | "stroke"
        )
}

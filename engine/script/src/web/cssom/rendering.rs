//! The frame that follows a change to the tree, for a page that observes sizes or waits for transitions and animations.
//! <https://html.spec.whatwg.org/#update-the-rendering>

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::time::Duration;

use gleaner_dom::style::{MotionChange, Run};
use gleaner_dom::{Change, NodeId, Tree};

use super::cascade::{gather_sheets, live};
use crate::bridge::{IntoJs, Table, record};
use crate::page::Handler;
use crate::quickjs::{Result, Value};
use crate::realm::Realm;

/// Past this many changed elements, the whole document is looked at.
const MOST_RESTYLED: usize = 4096;
const MOST_RECENT: usize = 32;

#[derive(Default)]
pub struct Rendering {
    /// What the library does in a frame. There is none until it asks.
    update: RefCell<Option<Value>>,
    is_due: Cell<bool>,
    watches_motion: Cell<bool>,
    /// The elements that have come or changed since motion was last looked for.
    restyled: RefCell<Vec<NodeId>>,
    /// While nothing is watched: the last few that changed. A page may start a transition and only then listen.
    recent: RefCell<VecDeque<NodeId>>,
    noticed: RefCell<Vec<MotionChange>>,
}

pub fn define_host(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("onRendering", |realm, _, update: Value| drop(realm.web.rendering.update.replace(Some(update))));
    host.method("requestRendering", |realm, _, ()| realm.request_rendering());
    host.method("beginRendering", |realm, _, ()| realm.web.rendering.is_due.set(false));
    host.method("watchMotion", |realm, _, target: Option<NodeId>| realm.watch_motion(target));
    host.method("takeMotion", |realm, _, ()| realm.take_motion());
    host.method("setAnimatedStyle", |realm, _, (element, css): (NodeId, Option<String>)| {
        let is_changed = realm.dom().animated_style(element) != css.as_deref();
        is_changed.then(|| realm.edit(|dom| dom.control_state_mut(element).animated_style = css)).transpose().map(drop)
    });
}

impl Realm {
    /// Runs none of the page's code.
    #[inline]
    pub fn note_for_rendering(&self, change: &Change) {
        match *change {
            Change::Attribute { element, .. } => self.note_restyled(element),
            Change::Children(ref change) if self.dom().is_connected(change.parent) => {
                self.in_realm_of(change.parent, |realm| realm.note_arrivals(&change.added));
            }
            _ => {}
        }
    }

    /// Notes that other rules may now apply to the element and to what is in it.
    #[inline]
    pub fn note_restyled(&self, element: NodeId) {
        if !self.dom().is_connected(element) {
            return;
        }
        self.in_realm_of(element, |realm| {
            let rendering = &realm.web.rendering;
            if rendering.watches_motion.get() {
                realm.push_restyled(element);
            } else {
                let mut recent = rendering.recent.borrow_mut();
                if recent.front() != Some(&element) {
                    recent.truncate(MOST_RECENT - 1);
                    recent.push_front(element);
                }
            }
            realm.request_rendering();
        });
    }

    fn note_arrivals(&self, nodes: &[NodeId]) {
        if self.web.rendering.watches_motion.get() {
            for &node in nodes.iter().filter(|&&node| self.dom().is_element(node)) {
                live(self).forget_motion(&self.dom(), node);
                self.push_restyled(node);
            }
        }
        self.request_rendering();
    }

    fn push_restyled(&self, element: NodeId) {
        let mut restyled = self.web.rendering.restyled.borrow_mut();
        if restyled.len() == MOST_RESTYLED {
            *restyled = Vec::from_iter(self.dom().document_element(self.document()));
        }
        if restyled.last() != Some(&element) {
            restyled.push(element);
        }
    }

    fn request_rendering(&self) {
        let rendering = &self.web.rendering;
        if let Some(update) = rendering.update.borrow().as_ref().filter(|_| !rendering.is_due.replace(true)) {
            self.timers.set(Handler::Frame(update.clone()), Duration::ZERO, false);
        }
    }

    /// A listener has been added to `target`, or to what is no node.
    fn watch_motion(&self, target: Option<NodeId>) -> Result<()> {
        let rendering = &self.web.rendering;
        let target = target
            .filter(|&target| self.dom().is_connected(target) && self.dom().document_of(target) == self.document());
        if !rendering.watches_motion.replace(true) {
            gather_sheets(self)?;
            let (dom, recent) = (self.dom(), rendering.recent.take());
            let is_recent = |&target: &NodeId| dom.lineage(target).take(2).any(|node| recent.contains(&node));
            target.filter(is_recent).into_iter().for_each(|target| live(self).assume_restyled(target));
            let root = dom.document_element(self.document());
            drop(dom);
            self.notice_motion(Vec::from_iter(root), true);
        }
        self.notice_motion(Vec::from_iter(target), false);
        Ok(())
    }

    /// Reading an element's style makes it the one that its next transition starts from.
    pub(super) fn notice_motion_of(&self, element: NodeId) {
        if !self.web.rendering.restyled.borrow().is_empty() {
            self.notice_motion(vec![element], false);
        }
    }

    /// Holds on to what it finds, for the next frame.
    fn notice_motion(&self, elements: Vec<NodeId>, goes_down: bool) {
        let changes = live(self).notice_motion(&self.dom(), elements, goes_down);
        for change in changes {
            let (MotionChange::Started { run, .. } | MotionChange::Cancelled(run)) = &change;
            self.pin(run.element);
            self.web.rendering.noticed.borrow_mut().push(change);
            self.request_rendering();
        }
    }

    fn take_motion(&self) -> Result<Vec<Value>> {
        let mut restyled = self.web.rendering.restyled.take();
        // An id may have been used again since, or its node have moved.
        restyled.retain(|&element| self.dom().document_of(element) == self.document());
        if !restyled.is_empty() {
            gather_sheets(self)?;
            self.notice_motion(restyled, true);
        }
        let describe = |change| {
            let (Run { element, is_transition, name }, timing) = match change {
                MotionChange::Cancelled(run) => (run, None),
                MotionChange::Started { run, delay, duration, iterations } => {
                    let milliseconds = |seconds: f32| f64::from(seconds * 1000.0).round();
                    (run, Some(vec![milliseconds(delay), milliseconds(duration), iterations.into()]))
                }
            };
            let (name, is_transition) = (Value::string(&name)?, Value::boolean(is_transition));
            record([
                ("element", self.wrap(element)?),
                ("name", name),
                ("isTransition", is_transition),
                ("timing", timing.into_js(self)?),
            ])
        };
        self.web.rendering.noticed.take().into_iter().map(describe).collect()
    }
}

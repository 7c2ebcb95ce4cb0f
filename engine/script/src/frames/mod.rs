//! Frames. One that has the page's origin gets a realm of its own, with a document in the tab's one tree. Any other is
//! not loaded. <https://html.spec.whatwg.org/#the-iframe-element>

mod content;
mod navigation;
mod targets;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use gleaner_dom::{Change, Dom, NodeId, Tree, local_name, ns};
use rustc_hash::FxHashMap;
pub use targets::Target;

use crate::bridge::Native;
use crate::quickjs::{Context, Result, Value};
use crate::realm::{Place, Realm};
use crate::web;

/// Past this many frames in a tab at once, or this depth, an element gets no window.
const MOST_FRAMES: usize = 1000;
const DEEPEST: usize = 10;

thread_local! {
    /// What a foreign window's `location` calls, with the frame's element as `this`.
    static NAVIGATE_FOREIGN: Native = Native::new(1, |realm, element, list| {
        let frame = element.as_handle().and_then(|element| realm.frames.of(NodeId::from_index(element)));
        let url = realm.resolve(&list.first().unwrap_or(&Value::UNDEFINED).to_text()?);
        if let Some((frame, url)) = frame.zip(url) {
            realm.navigate(&targets::Target::Frame(frame), gleaner_wire::Navigation { url, post: None })?;
        }
        Ok(Value::UNDEFINED)
    });
}

/// All the frames of a tab.
#[derive(Default)]
pub struct Frames {
    by_element: RefCell<FxHashMap<NodeId, Rc<Frame>>>,
    /// The realm of each document that a frame has ever shown.
    realms: RefCell<FxHashMap<NodeId, Context>>,
    /// Whether the tab has more than one window.
    are_in_use: Cell<bool>,
    top_name: RefCell<String>,
}

/// What an element shows from its insertion to its removal. <https://html.spec.whatwg.org/#navigable>
pub struct Frame {
    pub element: NodeId,
    pub parent: Context,
    depth: usize,
    name: RefCell<String>,
    shown: Cell<Shown>,
    runs_scripts: Cell<bool>,
    /// Counts navigations, so that one can tell that it has been overtaken.
    navigations: Cell<u32>,
    /// Whether the parent's `load` event waits for it.
    is_awaited: Cell<bool>,
    foreign_window: OnceCell<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shown {
    /// A blank document that nobody has looked at, and so has not been made.
    Untouched,
    /// The first, blank document. The next one takes over its window.
    Initial(Context),
    Document(Context),
    /// Something that the page may not see.
    Foreign,
    Discarded,
}

impl Frames {
    #[inline]
    pub fn are_in_use(&self) -> bool {
        self.are_in_use.get()
    }

    pub fn of(&self, element: NodeId) -> Option<Rc<Frame>> {
        self.by_element.borrow().get(&element).cloned()
    }

    fn children_of(&self, parent: Context) -> Vec<Rc<Frame>> {
        self.by_element.borrow().values().filter(|frame| frame.parent == parent).cloned().collect()
    }
}

impl Frame {
    /// `None` if it shows nothing that the page may see.
    pub fn realm(self: &Rc<Frame>) -> Option<Context> {
        if self.shown.get() == Shown::Untouched {
            self.parent.enter(|parent| parent.make_initial_document(self));
        }
        self.existing_realm()
    }

    fn existing_realm(&self) -> Option<Context> {
        match self.shown.get() {
            Shown::Initial(context) | Shown::Document(context) => Some(context),
            _ => None,
        }
    }

    pub fn window(self: &Rc<Frame>) -> Result<Value> {
        if let Some(window) = self.realm().map(Context::global).or_else(|| self.foreign_window.get().cloned()) {
            return Ok(window);
        }
        let window = self.parent.enter(|parent| {
            let navigate = parent.function("replace", NAVIGATE_FOREIGN.with(|native| *native))?;
            parent.call_library("html/foreign_window.js", "foreignWindow", &[parent.wrap(self.element)?, navigate])
        })?;
        Ok(self.foreign_window.get_or_init(|| window).clone())
    }

    /// Lets the parent's `load` event go ahead.
    fn stop_being_awaited(&self) {
        if self.is_awaited.take() {
            self.parent.enter(Realm::stop_delaying_load_event);
        }
    }
}

impl Realm {
    /// The frame that this realm is, or was, shown in.
    pub fn frame(&self) -> Option<&Rc<Frame>> {
        if let Place::Frame(frame) = &self.place { Some(frame) } else { None }
    }

    /// Whether its frame has been removed.
    pub fn is_discarded(&self) -> bool {
        self.frame().is_some_and(|frame| frame.shown.get() == Shown::Discarded)
    }

    /// False in a sandbox that does not allow them, and once the realm is closed.
    pub fn runs_scripts(&self) -> bool {
        !self.is_closed() && self.frame().is_none_or(|frame| frame.runs_scripts.get())
    }

    /// Whether the frame's element makes a box, and so do those of the frames around it.
    pub fn is_shown(&self) -> bool {
        let is_shown = |frame: &Rc<Frame>| {
            frame.parent.enter(|parent| parent.is_shown() && web::is_rendered(parent, frame.element))
        };
        self.frame().is_none_or(is_shown)
    }

    pub fn window_name(&self) -> &RefCell<String> {
        self.frame().map_or(&self.frames.top_name, |frame| &frame.name)
    }

    /// Runs `body` in the realm of the node's document, or in this one if that document has no window.
    #[inline]
    pub fn in_realm_of<T>(&self, node: NodeId, body: impl FnOnce(&Realm) -> T) -> T {
        match self.frames.are_in_use().then(|| self.other_realm_of(node)).flatten() {
            Some(context) => context.enter(body),
            None => body(self),
        }
    }

    fn other_realm_of(&self, node: NodeId) -> Option<Context> {
        match self.dom().document_of(node) {
            own if own == self.document() => None,
            Dom::DOCUMENT => Some(Context::FIRST),
            document => self.frames.realms.borrow().get(&document).copied(),
        }
    }

    /// Runs `body` in the realm that this one's frame shows now, for scripts that kept a window across a navigation.
    pub fn in_current_window<T>(&self, body: impl FnOnce(&Realm) -> T) -> T {
        match self.frame().filter(|_| self.is_closed()).and_then(|frame| frame.existing_realm()) {
            Some(context) => context.enter(body),
            None => body(self),
        }
    }

    /// Visits the page's realm, and then that of each frame.
    pub fn for_each_window(&self, mut visit: impl FnMut(&Realm)) {
        for context in Context::all() {
            context.enter(|realm| {
                if !realm.is_closed() && (context == Context::FIRST || realm.frame().is_some()) {
                    visit(realm);
                }
            });
        }
    }

    /// The frames of this realm's document, in tree order. Those in shadow trees do not count.
    pub fn child_frames(&self) -> Vec<Rc<Frame>> {
        let (mut frames, dom) = (self.frames.children_of(self.context), self.dom());
        frames.retain(|frame| dom.root(frame.element) == self.document());
        if frames.len() < 2 {
            return frames;
        }
        let elements = dom.subtree(self.document()).filter(|&node| dom.is_frame(node));
        elements.filter_map(|element| self.frames.of(element)).take(frames.len()).collect()
    }

    pub fn child_frame_named(&self, name: &str) -> Option<Rc<Frame>> {
        let has_name = |frame: &Rc<Frame>| !name.is_empty() && *frame.name.borrow() == name;
        let exists = self.frames.by_element.borrow().values().any(has_name);
        exists.then(|| self.child_frames().into_iter().find(has_name))?
    }

    /// Runs none of the page's code. Gives the element if [`Realm::load_frame`] is due.
    #[inline]
    pub fn note_frame_change(&self, change: &Change) -> Option<NodeId> {
        let (Change::Connected(element) | Change::Disconnected(element) | Change::Attribute { element, .. }) = *change
        else {
            return None;
        };
        if !self.dom().is_frame(element) {
            return None;
        }
        match change {
            Change::Connected(_) => return Some(element),
            Change::Attribute { name, new, .. } if name.ns == ns!() => {
                let (frame, dom) = (self.frames.of(element)?, self.dom());
                match name.local {
                    local_name!("srcdoc") => return Some(element),
                    local_name!("src") if !dom.has_attribute(element, &local_name!("srcdoc")) => return Some(element),
                    local_name!("name") => *frame.name.borrow_mut() = new.map_or("", |new| dom.resolve(new)).to_owned(),
                    _ => {}
                }
            }
            Change::Disconnected(_) => self.discard(&*self.frames.of(element)?),
            _ => {}
        }
        None
    }

    /// Gives an element of this realm's document its frame, if it has none, and loads what its attributes name.
    pub fn load_frame(&self, element: NodeId) -> Result<()> {
        if let Some(frame) = self.frames.of(element) {
            return self.follow_attributes(&frame, false);
        }
        let (dom, depth) = (self.dom(), self.frame().map_or(1, |frame| frame.depth + 1));
        if !dom.is_connected(element) || dom.document_of(element) != self.document() || self.is_closed() {
            return Ok(());
        }
        if depth > DEEPEST || self.frames.by_element.borrow().len() >= MOST_FRAMES {
            self.console.error("A frame was not loaded: the page has too many, or nests them too deep.");
            return Ok(());
        }
        let frame = Rc::new(Frame {
            element,
            parent: self.context,
            depth,
            name: RefCell::new(dom.attribute(element, &local_name!("name")).unwrap_or_default().to_owned()),
            shown: Cell::new(Shown::Untouched),
            runs_scripts: Cell::new(true),
            navigations: Cell::default(),
            is_awaited: Cell::default(),
            foreign_window: OnceCell::new(),
        });
        drop(dom);
        self.frames.by_element.borrow_mut().insert(element, frame.clone());
        self.follow_attributes(&frame, true)
    }

    fn discard(&self, frame: &Frame) {
        self.frames.by_element.borrow_mut().remove(&frame.element);
        frame.navigations.update(|count| count + 1);
        frame.stop_being_awaited();
        self.show(frame, Shown::Discarded);
    }

    /// Closes what the frame showed, with the frames inside it.
    fn show(&self, frame: &Frame, shown: Shown) {
        let before = frame.existing_realm();
        frame.shown.set(shown);
        self.tree.borrow_mut().set_content_document(frame.element, None);
        let Some(before) = before else { return };
        self.frames.children_of(before).iter().for_each(|child| self.discard(child));
        if frame.existing_realm() != Some(before) {
            before.enter(Realm::close);
        }
    }
}

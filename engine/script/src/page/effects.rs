//! The one door for mutation. The tree records what happened; observers, custom elements, scripts and loads hear of it
//! here, once the borrow has ended.

use gleaner_dom::{Change, Dom, LocalName, NodeId, QualName, local_name, ns};

use crate::quickjs::Result;
use crate::realm::Realm;
use crate::web::ElementSteps;

/// Who changed the tree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    Script,
    /// It runs its own script elements, as it reaches their ends.
    Parser,
}

/// What a batch of changes leaves to do that runs the page's code.
#[derive(Default)]
struct Followups {
    scripts: Vec<NodeId>,
    reacting: Vec<NodeId>,
    /// Frame elements that have entered a document or been given another source.
    frames: Vec<NodeId>,
    /// Elements that have entered a document with a nonce or a policy.
    secured: Vec<NodeId>,
    steps: ElementSteps,
    /// Form-associated custom elements, which are pinned by their wrappers.
    associated: Vec<NodeId>,
    /// Attributes such as `onclick`.
    handlers: Vec<(NodeId, LocalName)>,
}

impl Realm {
    /// Changes the tree, and then runs what follows from that.
    #[inline]
    pub fn edit<T>(&self, change: impl FnOnce(&mut Dom) -> T) -> Result<T> {
        self.charge_tree(0)?;
        let result = change(&mut self.tree.borrow_mut());
        self.run_effects(Author::Script)?;
        Ok(result)
    }

    #[inline]
    pub fn run_effects(&self, author: Author) -> Result<()> {
        if !self.dom().has_effects() {
            return Ok(());
        }
        let Followups { scripts, reacting, frames, secured, steps, associated, handlers } =
            self.absorb_effects(author)?;
        secured.into_iter().try_for_each(|element| self.in_realm_of(element, |realm| realm.secure_element(element)))?;
        handlers.into_iter().try_for_each(|(element, name)| self.read_handler_attribute(element, &name))?;
        self.run_element_steps(steps)?;
        for script in scripts {
            self.in_realm_of(script, |realm| realm.prepare_inserted_script(script))?;
        }
        frames.into_iter().try_for_each(|element| self.in_realm_of(element, |realm| realm.load_frame(element)))?;
        self.run_reactions(reacting)?;
        associated.into_iter().try_for_each(|element| self.update_association(element))
    }

    /// Runs none of the page's code, so the spans and ids in the effects stay valid throughout.
    fn absorb_effects(&self, author: Author) -> Result<Followups> {
        let effects = self.tree.borrow_mut().take_effects(self.event_loop.spare_effects.take());
        let mut followups = Followups::default();
        for change in &effects {
            self.queue_mutation_records(change)?;
            followups.reacting.extend(self.queue_reactions(change)?);
            followups.frames.extend(self.note_frame_change(change));
            followups.secured.extend(self.note_security_change(change));
            self.note_for_rendering(change);
            self.note_for_associations(change, &mut followups.associated);
            self.note_for_elements(change, author, &mut followups.steps);
            self.note_handler_change(change, &mut followups.handlers);
            let script = match change {
                Change::Connected(element) => {
                    self.in_realm_of(*element, |realm| realm.element_connected(*element, author))
                }
                Change::Attribute { element, name, new: Some(_), .. } => self.attribute_set(*element, name),
                Change::Children(change) => Some(change.parent).filter(|&parent| self.dom().is_script(parent)),
                Change::Disconnected(element) if self.dom().is(*element, &local_name!("base")) => {
                    self.for_each_window(|realm| realm.environment.forget_base_url());
                    None
                }
                _ => None,
            };
            followups.scripts.extend(script.filter(|_| author == Author::Script));
        }
        let mut dom = self.tree.borrow_mut();
        followups.scripts.iter().chain(&followups.reacting).chain(&followups.frames).for_each(|&node| dom.pin(node));
        followups.secured.iter().for_each(|&element| dom.pin(element));
        followups.handlers.iter().for_each(|&(element, _)| dom.pin(element));
        for change in &effects {
            if let Change::Children(change) = change {
                // New text makes a new sheet, without the rules that scripts inserted in the old one.
                if dom.is(change.parent, &local_name!("style")) && dom.scripted_sheets(change.parent).is_some() {
                    dom.set_scripted_sheets(change.parent, None);
                }
                change.removed.iter().for_each(|&removed| dom.reclaim(removed));
            }
        }
        dom.compact();
        self.event_loop.spare_effects.set(effects);
        Ok(followups)
    }

    /// Gives the element back if it is a script.
    fn element_connected(&self, element: NodeId, author: Author) -> Option<NodeId> {
        let tag = self.dom().name(element)?.local.clone();
        match tag {
            _ if self.dom().document_of(element) != self.document() => {}
            local_name!("script") => return Some(element),
            local_name!("base") => self.environment.forget_base_url(),
            _ => self.start_loading(element, author),
        }
        None
    }

    /// Gives the element back if it is a script that may now have something to run.
    fn attribute_set(&self, element: NodeId, name: &QualName) -> Option<NodeId> {
        if !matches!(name.ns, ns!() | ns!(xlink)) || !matches!(name.local, local_name!("src") | local_name!("href")) {
            return None;
        }
        // Only an image loads while it is in no document.
        let loads = self.dom().is_connected(element) || self.dom().is(element, &local_name!("img"));
        loads.then(|| self.in_realm_of(element, |realm| realm.element_connected(element, Author::Script)))?
    }
}

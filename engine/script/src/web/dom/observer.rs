//! <https://dom.spec.whatwg.org/#mutation-observers>

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gleaner_dom::{Change, ChildChange, NodeId, QualName, Tree, ns};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Collection;
use crate::bridge::{Native, Table};
use crate::quickjs::{self, Exception, Result, Value};
use crate::realm::Realm;

/// An observer that is further behind than this misses the rest.
const MOST_RECORDS: usize = 200_000;

thread_local! {
    static NOTIFY: Native = Native::new(0, |realm, _, _| notify(realm).map(|()| Value::UNDEFINED));
}

type Registrations = FxHashMap<NodeId, Vec<(ObserverId, Rc<Options>)>>;

#[derive(Default)]
pub struct Observers {
    all: RefCell<Vec<Observer>>,
    registrations: RefCell<Registrations>,
    /// Those that go on watching a removed subtree until the next notification.
    transient: RefCell<Registrations>,
    /// The slots that are due a `slotchange`, in order, and as a set.
    slots: RefCell<(Vec<NodeId>, FxHashSet<NodeId>)>,
    /// Those that have records.
    pending: RefCell<Vec<ObserverId>>,
    is_notification_queued: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ObserverId(usize);

struct Observer {
    object: Value,
    callback: Value,
    targets: Vec<NodeId>,
    records: Vec<Record>,
}

struct Options {
    child_list: bool,
    attributes: bool,
    character_data: bool,
    subtree: bool,
    attribute_old_value: bool,
    character_data_old_value: bool,
    attribute_filter: Option<Vec<String>>,
}

struct Record {
    change: Change,
    old_value: Option<String>,
}

impl Options {
    fn from_init(init: &Value) -> Result<Options> {
        let (attribute_old_value, character_data_old_value) =
            (init.member("attributeOldValue")?, init.member("characterDataOldValue")?);
        let attribute_filter: Option<Vec<String>> = init.member("attributeFilter")?;
        let options = Options {
            child_list: init.member("childList")?,
            attributes: init
                .member::<Option<bool>>("attributes")?
                .unwrap_or(attribute_old_value || attribute_filter.is_some()),
            character_data: init.member::<Option<bool>>("characterData")?.unwrap_or(character_data_old_value),
            subtree: init.member("subtree")?,
            attribute_old_value,
            character_data_old_value,
            attribute_filter,
        };
        if !(options.child_list || options.attributes || options.character_data) {
            return Err(Exception::type_error("One of 'childList', 'attributes' and 'characterData' must be true."));
        }
        if !options.attributes && (attribute_old_value || options.attribute_filter.is_some())
            || !options.character_data && character_data_old_value
        {
            return Err(Exception::type_error("An option asks about a kind of change that is not observed."));
        }
        Ok(options)
    }

    /// `None` if the change is of no interest; otherwise whether its old value is.
    fn interest(&self, change: &Change) -> Option<bool> {
        let is_listed = |name: &QualName| {
            self.attribute_filter
                .as_ref()
                .is_none_or(|names| name.ns == ns!() && names.iter().any(|own| **own == *name.local))
        };
        match change {
            Change::Children(_) => self.child_list.then_some(false),
            Change::Attribute { name, .. } => (self.attributes && is_listed(name)).then_some(self.attribute_old_value),
            Change::Data { .. } => self.character_data.then_some(self.character_data_old_value),
            _ => None,
        }
    }
}

/// `None` for a change that no observer hears of.
fn target_of(change: &Change) -> Option<NodeId> {
    match *change {
        Change::Children(ref change) => Some(change.parent),
        Change::Attribute { element: node, .. } | Change::Data { node, .. } => Some(node),
        _ => None,
    }
}

impl Realm {
    /// <https://dom.spec.whatwg.org/#queue-a-mutation-record>
    #[inline]
    pub fn queue_mutation_records(&self, change: &Change) -> Result<()> {
        let observers = &self.web.observers;
        match (change, target_of(change)) {
            (&Change::Slot(slot), _) => {
                let (slots, known) = &mut *observers.slots.borrow_mut();
                slots.extend(known.insert(slot).then_some(slot));
                self.pin(slot);
                self.queue_notification()
            }
            (_, Some(target)) if !observers.registrations.borrow().is_empty() => {
                self.queue_records(change, target)?;
                if let Change::Children(change) = change { self.follow_removed(change) } else { Ok(()) }
            }
            _ => Ok(()),
        }
    }

    /// <https://dom.spec.whatwg.org/#transient-registered-observer>
    fn follow_removed(&self, change: &ChildChange) -> Result<()> {
        if change.removed.is_empty() {
            return Ok(());
        }
        let observers = &self.web.observers;
        let (lasting, mut transient) = (observers.registrations.borrow(), observers.transient.borrow_mut());
        let mut watching = Vec::new();
        for node in self.dom().lineage(change.parent) {
            for own in lasting.get(&node).into_iter().chain(transient.get(&node)).flatten() {
                let is_known = watching.iter().any(|(_, options)| Rc::ptr_eq(options, &own.1));
                watching.extend((own.1.subtree && !is_known).then(|| own.clone()));
            }
        }
        if watching.is_empty() {
            return Ok(());
        }
        for &node in &change.removed {
            self.pin(node);
            transient.insert(node, watching.clone());
        }
        self.queue_notification()
    }

    fn queue_records(&self, change: &Change, target: NodeId) -> Result<()> {
        let (observers, mut dom) = (&self.web.observers, self.tree.borrow_mut());
        let mut interested: Vec<(ObserverId, bool)> = Vec::new();
        for node in dom.lineage(target) {
            let (lasting, transient) = (observers.registrations.borrow(), observers.transient.borrow());
            for (id, options) in lasting.get(&node).into_iter().chain(transient.get(&node)).flatten() {
                let Some(wants_old) = options.interest(change).filter(|_| node == target || options.subtree) else {
                    continue;
                };
                match interested.iter_mut().find(|(own, _)| own == id) {
                    Some((_, wanted)) => *wanted |= wants_old,
                    None => interested.push((*id, wants_old)),
                }
            }
        }
        if interested.is_empty() {
            return Ok(());
        }
        dom.pin(target);
        let old = match change {
            Change::Children(change) => {
                change
                    .added
                    .iter()
                    .chain(&change.removed)
                    .chain(&change.previous)
                    .chain(&change.next)
                    .for_each(|&node| dom.pin(node));
                None
            }
            Change::Attribute { old, .. } => *old,
            Change::Data { old, .. } => Some(*old),
            _ => None,
        };
        for (id, wants_old) in interested {
            let records = &mut observers.all.borrow_mut()[id.0].records;
            if records.is_empty() {
                observers.pending.borrow_mut().push(id);
            }
            if records.len() < MOST_RECORDS {
                let old_value = old.filter(|_| wants_old).map(|old| dom.resolve(old).to_owned());
                records.push(Record { change: change.clone(), old_value });
            }
        }
        drop(dom);
        self.queue_notification()
    }

    fn queue_notification(&self) -> Result<()> {
        if self.web.observers.is_notification_queued.replace(true) {
            return Ok(());
        }
        quickjs::enqueue_job(&self.function("notify", NOTIFY.with(|native| *native))?)
    }
}

/// <https://dom.spec.whatwg.org/#notify-mutation-observers>
fn notify(realm: &Realm) -> Result<()> {
    let observers = &realm.web.observers;
    observers.is_notification_queued.set(false);
    observers.transient.take();
    let (mut pending, (slots, _)) = (observers.pending.take(), observers.slots.take());
    pending.sort_unstable();
    for id in pending {
        let records = take_records(realm, id)?;
        if !records.is_empty() {
            let object = observers.all.borrow()[id.0].object.clone();
            let callback = observers.all.borrow()[id.0].callback.clone();
            realm.invoke(&callback, &object, &[Value::array(records)?, object.clone()])?;
        }
    }
    slots
        .into_iter()
        .try_for_each(|slot| realm.in_realm_of(slot, |realm| realm.fire(realm.wrap(slot)?, "slotchange", true)))
}

fn take_records(realm: &Realm, id: ObserverId) -> Result<Vec<Value>> {
    let records = std::mem::take(&mut realm.web.observers.all.borrow_mut()[id.0].records);
    records.into_iter().map(|record| realm.instance("MutationRecord", record)).collect()
}

pub fn define(table: &mut Table) {
    table.constructor(|realm, new_target, callback: Value| {
        if !callback.is_function() {
            return Err(Exception::type_error("The callback is not a function."));
        }
        let prototype = new_target.get("prototype")?;
        let mut all = realm.web.observers.all.borrow_mut();
        let object = Value::with_data(&prototype, Rc::new(ObserverId(all.len())), false)?;
        all.push(Observer { object: object.clone(), callback, targets: Vec::new(), records: Vec::new() });
        Ok(object)
    });
    let mut observer = table.on::<Rc<ObserverId>>();
    observer.method("observe", |realm, id, (target, init): (NodeId, Value)| -> Result<()> {
        let options = Rc::new(Options::from_init(&init)?);
        let mut registrations = realm.web.observers.registrations.borrow_mut();
        let registered = registrations.entry(target).or_default();
        match registered.iter_mut().find(|(own, _)| *own == *id) {
            Some((_, own)) => *own = options,
            None => {
                registered.push((*id, options));
                realm.web.observers.all.borrow_mut()[id.0].targets.push(target);
            }
        }
        Ok(())
    });
    observer.method("disconnect", |realm, id, ()| {
        let observer = &mut realm.web.observers.all.borrow_mut()[id.0];
        let mut registrations = realm.web.observers.registrations.borrow_mut();
        observer.records.clear();
        realm.web.observers.transient.borrow_mut().values_mut().for_each(|list| list.retain(|(own, _)| *own != *id));
        for target in observer.targets.drain(..) {
            let mut others = registrations.remove(&target).unwrap_or_default();
            others.retain(|(own, _)| *own != *id);
            registrations.extend((!others.is_empty()).then_some((target, others)));
        }
    });
    observer.method("takeRecords", |realm, id, ()| take_records(realm, *id));
}

pub fn define_record(table: &mut Table) {
    fn children(record: &Record) -> Option<&ChildChange> {
        if let Change::Children(change) = &record.change { Some(change) } else { None }
    }
    fn attribute(record: &Record) -> Option<&QualName> {
        if let Change::Attribute { name, .. } = &record.change { Some(name) } else { None }
    }
    let mut record = table.on::<Rc<Record>>();
    record.getter("type", |_, record| match record.change {
        Change::Children(_) => "childList",
        Change::Attribute { .. } => "attributes",
        _ => "characterData",
    });
    record.getter("target", |_, record| target_of(&record.change));
    record.getter("addedNodes", |realm, record| {
        Collection::fixed(realm, children(&record).map_or(Vec::new(), |own| own.added.to_vec()))
    });
    record.getter("removedNodes", |realm, record| {
        Collection::fixed(realm, children(&record).map_or(Vec::new(), |own| own.removed.to_vec()))
    });
    record.getter("previousSibling", |_, record| children(&record)?.previous);
    record.getter("nextSibling", |_, record| children(&record)?.next);
    record.getter("attributeName", |_, record| Some(attribute(&record)?.local.to_string()));
    record
        .getter("attributeNamespace", |_, record| Some(attribute(&record)?.ns.to_string()).filter(|ns| !ns.is_empty()));
    record.getter("oldValue", |_, record| record.old_value.clone());
}

//! What a store keeps beside wasmi's own state: ids for its items, and how much more memory it may take.

use rustc_hash::FxHashMap;
use wasmi::errors::{LimiterError, MemoryError, TableError};
use wasmi::{Config, CustomFuelCosts, Engine, Extern, ExternRef, ResourceLimiter};

/// Compiled C and Rust recurse further than wasmi's defaults allow.
const DEEPEST_CALLS: usize = 20_000;
const STACK_BYTES: usize = 8 << 20;

/// What a table's element is charged.
const ELEMENT_BYTES: usize = 8;

pub type Store = wasmi::Store<Machine>;

#[derive(Default)]
pub struct Machine {
    /// How many bytes the present use of the store may still allocate.
    pub room: usize,
    /// What the latest growth was charged, in case it fails.
    last_charge: usize,
    /// By their index in the library's list.
    pub references: FxHashMap<usize, ExternRef>,
    items: Vec<Extern>,
    /// wasmi's handles cannot be compared, but print their index.
    ids: FxHashMap<String, usize>,
}

impl Machine {
    pub fn new_store() -> Store {
        let mut config = Config::default();
        config.consume_fuel(true).set_max_recursion_depth(DEEPEST_CALLS).set_max_stack_height(STACK_BYTES);
        // A function is translated when it is first called, and running out of fuel there could not be resumed.
        config.fuel_cost(CustomFuelCosts {
            bytes_copied_per_fuel: 64,
            fuel_per_bytes_translated: 0,
            fuel_per_bytes_validated: 0,
        });
        let mut store = Store::new(&Engine::new(&config), Machine::default());
        store.limiter(|machine| machine);
        store
    }

    pub fn item(&self, id: usize) -> Option<Extern> {
        self.items.get(id).copied()
    }

    pub fn id_of(&mut self, item: impl Into<Extern>) -> usize {
        let item = item.into();
        *self.ids.entry(format!("{item:?}")).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }

    /// False, and nothing is charged, if there is no room.
    pub fn charge(&mut self, bytes: usize) -> bool {
        let fits = bytes <= self.room;
        self.last_charge = if fits { bytes } else { 0 };
        self.room -= self.last_charge;
        fits
    }

    fn refund(&mut self) -> Result<(), LimiterError> {
        self.room += std::mem::take(&mut self.last_charge);
        Ok(())
    }
}

impl ResourceLimiter for Machine {
    fn memory_growing(&mut self, current: usize, desired: usize, most: Option<usize>) -> Result<bool, LimiterError> {
        // An `ArrayBuffer` holds less than 2 GiB.
        Ok(desired <= most.unwrap_or(usize::MAX).min(i32::MAX as usize) && self.charge(desired - current))
    }

    fn table_growing(&mut self, current: usize, desired: usize, most: Option<usize>) -> Result<bool, LimiterError> {
        Ok(desired <= most.unwrap_or(usize::MAX) && self.charge((desired - current).saturating_mul(ELEMENT_BYTES)))
    }

    fn memory_grow_failed(&mut self, _: &MemoryError) -> Result<(), LimiterError> {
        self.refund()
    }

    fn table_grow_failed(&mut self, _: &TableError) -> Result<(), LimiterError> {
        self.refund()
    }

    fn instances(&self) -> usize {
        usize::MAX
    }

    fn tables(&self) -> usize {
        usize::MAX
    }

    fn memories(&self) -> usize {
        usize::MAX
    }
}

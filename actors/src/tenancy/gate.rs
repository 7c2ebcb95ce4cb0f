//! A semaphore whose callers wait in [`Turns`].

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::oneshot::{self, Sender};

use super::{Tenant, Turns};

#[derive(Clone)]
pub struct Gate {
    slots: usize,
    turns: Arc<Mutex<Turns<Sender<Pass>>>>,
}

/// A slot, which is free again when this drops.
pub struct Pass {
    gate: Gate,
    tenant: Tenant,
    /// Whether its work should give way to other tenants'.
    pub is_of_flood: bool,
}

impl Gate {
    pub fn new(slots: usize) -> Gate {
        Gate { slots, turns: Arc::new(Mutex::new(Turns::new())) }
    }

    pub async fn enter(&self, tenant: &Tenant) -> Pass {
        let (caller, pass) = oneshot::channel();
        self.turns.lock().push(tenant, caller);
        self.admit();
        pass.await.expect("only a caller that has left is dropped")
    }

    fn admit(&self) {
        // Passes are sent outside the lock, since one that nobody receives drops.
        while let Some((caller, pass)) = self.next() {
            let _ = caller.send(pass);
        }
    }

    fn next(&self) -> Option<(Sender<Pass>, Pass)> {
        let mut turns = self.turns.lock();
        let (tenant, caller) =
            turns.has_caller(Sender::is_closed).then(|| turns.next_within(self.slots, |_| true))??;
        Some((caller, Pass { gate: self.clone(), is_of_flood: turns.is_flooding(&tenant, self.slots), tenant }))
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        self.gate.turns.lock().end(&self.tenant);
        self.gate.admit();
    }
}

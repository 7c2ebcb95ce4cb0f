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
pub struct Pass(Gate, Tenant);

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
        while let Some((tenant, caller)) = self.next() {
            let _ = caller.send(Pass(self.clone(), tenant));
        }
    }

    fn next(&self) -> Option<(Tenant, Sender<Pass>)> {
        let mut turns = self.turns.lock();
        turns.has_caller(Sender::is_closed).then(|| turns.next_within(self.slots, |_| true))?
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        self.0.turns.lock().end(&self.1);
        self.0.admit();
    }
}

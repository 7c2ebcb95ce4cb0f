//! A worker that a live tab keeps for itself.

use crate::renderer::Renderer;

/// A worker with a paused page in it. The pool counts it only while it runs, and it serves nobody else: it is killed
/// when this drops.
pub struct Tenure(pub(super) Renderer);

impl Tenure {
    pub fn is_alive(&self) -> bool {
        self.0.is_alive()
    }

    /// The memory that the worker takes.
    pub fn bytes(&self) -> usize {
        self.0.bytes()
    }
}

impl Drop for Tenure {
    fn drop(&mut self) {
        self.0.stop();
    }
}

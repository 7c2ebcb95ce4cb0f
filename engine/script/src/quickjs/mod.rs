//! A safe face on QuickJS's C interface, which is three times as fast to call as rquickjs's own and reaches exotic
//! objects, classic bytecode and asynchronous `import()`.
//!
//! A thread has at most one runtime, for the length of [`with_runtime`]. Every [`Value`] belongs to it: values are
//! counted, and the runtime is not freed while one is alive. That is what makes the calls in this module sound.

#![allow(unsafe_code)]

mod callbacks;
mod code;
mod context;
mod exotic;
mod lender;
mod object;
mod runtime;
mod value;

pub use callbacks::{Host, Key};
pub use code::{CompiledModule, Import, Module, ModuleRequest, Script};
pub use context::Context;
pub use lender::Lender;
pub use object::Attributes;
pub use runtime::{collect_sooner, enqueue_job, nearest_script, run_job, set_heap_limit, with_runtime};
pub use value::{Exception, Result, Value};

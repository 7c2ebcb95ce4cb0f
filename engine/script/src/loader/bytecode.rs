//! Compiles each script once. The worker keeps bytecode for its next pages, and the server for its other workers.
//!
//! Both caches stay within one tenant and site: a worker serves no other, and the server keys its own by both.

use std::cell::RefCell;
use std::collections::VecDeque;

use bytes::Bytes;
use gleaner_dom::charset::Encoding;
use gleaner_wire::{self as wire, ScriptHash, ToServer, ToWorker};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::quickjs::{CompiledModule, Result, Script};
use crate::realm::Realm;

/// A shorter script compiles faster than the server answers.
const LEAST_CACHED: usize = 4 << 10;

const MOST_KEPT: usize = 24 << 20;

/// Bytecode that is read ahead takes the next page's memory, even if that page has no use for it.
const MOST_READ_AHEAD: usize = 2 << 20;

thread_local! {
    static KEPT: RefCell<Kept> = RefCell::default();
}

#[derive(Default)]
struct Kept {
    entries: FxHashMap<ScriptHash, Bytes>,
    oldest_first: VecDeque<ScriptHash>,
    bytes: usize,
}

impl Kept {
    fn insert(&mut self, hash: ScriptHash, bytecode: Bytes) {
        self.bytes += bytecode.len();
        match self.entries.insert(hash, bytecode) {
            Some(replaced) => self.bytes -= replaced.len(),
            None => self.oldest_first.push_back(hash),
        }
        while self.bytes > MOST_KEPT
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.bytes -= self.entries.remove(&oldest).map_or(0, |bytecode| bytecode.len());
        }
    }
}

/// What this page has compiled. Writing it out waits until the reply has gone.
#[derive(Default)]
pub(super) struct Unshared(RefCell<Vec<(ScriptHash, Fresh)>>);

/// The classic scripts of one realm that are worth caching.
#[derive(Default)]
pub(super) struct Classics {
    read_ahead: RefCell<FxHashMap<ScriptHash, Script>>,
    used: RefCell<FxHashSet<ScriptHash>>,
}

enum Fresh {
    Classic(Script),
    Module(Bytes),
}

impl Realm {
    pub fn compile_classic(&self, source: &[u8], encoding: &'static Encoding, url: &str) -> Result<Script> {
        self.provide_for(source)?;
        let hash = hash(encoding.name(), url, source);
        self.loader.classics.used.borrow_mut().extend(hash);
        if let Some(script) = hash.and_then(|hash| self.loader.classics.read_ahead.borrow_mut().remove(&hash)) {
            return Ok(script);
        }
        if let Some(bytecode) = hash.and_then(|hash| self.cached(hash)) {
            return Script::from_bytecode(&bytecode);
        }
        let script = Script::compile(encoding.decode(source).0.into_owned(), url)?;
        self.loader.unshared.0.borrow_mut().extend(hash.map(|hash| (hash, Fresh::Classic(script.clone()))));
        Ok(script)
    }

    pub(super) fn compile_module(&self, source: &[u8], name: &str) -> Result<CompiledModule> {
        self.provide_for(source)?;
        let hash = hash("module", name, source);
        if let Some(module) = hash.and_then(|hash| wire::decode(self.cached(hash)?.get(wire::HEADER_BYTES..)?).ok()) {
            return Ok(module);
        }
        let module = CompiledModule::compile(encoding_rs::UTF_8.decode_with_bom_removal(source).0.into_owned(), name)?;
        let fresh = hash.and_then(|hash| Some((hash, Fresh::Module(wire::encode(&module).ok()?.into()))));
        self.loader.unshared.0.borrow_mut().extend(fresh);
        Ok(module)
    }

    fn cached(&self, hash: ScriptHash) -> Option<Bytes> {
        KEPT.with_borrow(|kept| kept.entries.get(&hash).cloned()).or_else(|| {
            self.link.send(&ToServer::GetBytecode(hash));
            let answer = self.link.receive(self.budget.time_left(), |message| matches!(message, ToWorker::Bytecode(_)));
            let Some(ToWorker::Bytecode(Some(bytecode))) = answer else { return None };
            KEPT.with_borrow_mut(|kept| kept.insert(hash, bytecode.clone()));
            Some(bytecode)
        })
    }

    pub fn scripts_worth_reading_ahead(&self) -> Vec<ScriptHash> {
        let mut room = MOST_READ_AHEAD;
        let fits = |hash: &ScriptHash| {
            let left = KEPT.with_borrow(|kept| room.checked_sub(kept.entries.get(hash)?.len()));
            left.inspect(|&left| room = left).is_some()
        };
        self.loader.classics.used.borrow().iter().copied().filter(fits).collect()
    }

    pub fn read_ahead(&self, hash: ScriptHash) {
        let script = KEPT.with_borrow(|kept| Script::from_bytecode(kept.entries.get(&hash)?).ok());
        self.loader.classics.read_ahead.borrow_mut().extend(script.map(|script| (hash, script)));
    }

    pub fn share_bytecode(&self) {
        for (hash, fresh) in self.loader.unshared.0.take() {
            let bytecode = match fresh {
                Fresh::Classic(script) => script.to_bytecode().ok().map(Bytes::from),
                Fresh::Module(bytecode) => Some(bytecode),
            };
            let Some(bytecode) = bytecode else { continue };
            KEPT.with_borrow_mut(|kept| kept.insert(hash, bytecode.clone()));
            self.link.send(&ToServer::PutBytecode(hash, bytecode));
        }
    }
}

/// `None` for a script that is not worth caching. Its name counts, since bytecode holds it.
fn hash(kind: &str, name: &str, source: &[u8]) -> Option<ScriptHash> {
    (source.len() >= LEAST_CACHED).then(|| {
        let mut hasher = blake3::Hasher::new();
        hasher.update(source).update(format!("\0{kind}\0{name}\0{}", source.len()).as_bytes());
        hasher.finalize().into()
    })
}

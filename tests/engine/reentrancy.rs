//! Random calls of the whole DOM, from inside one another, never bring a worker down.

use super::site;
use crate::harness::{Gleaner, json};

#[test]
fn random_reentrant_mutation_leaves_a_whole_tree() {
    let (site, gleaner) = (site(), Gleaner::start(&["--js-timeout", "40s"]));
    for seed in 1..=12 {
        let reply = gleaner.read(json!({"url": site.url(&format!("/reentrancy.html?{seed}")), "mode": "full"}));
        reply.has(&format!("Seed {seed} left a whole tree."));
    }
}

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

#[test]
fn frames_that_rewrite_one_another_are_all_closed_with_their_elements() {
    let (site, gleaner) = (site(), Gleaner::start(&["--js-timeout", "40s"]));
    for seed in 1..=8 {
        let url = site.url(&format!("/frame_chaos.html?{seed}"));
        let reply = gleaner.read(json!({"url": url, "mode": "full", "wait_text": "Seed", "wait_timeout": 30}));
        reply.has(&format!("Seed {seed} left 0 frames and 0 open documents."));
    }
}

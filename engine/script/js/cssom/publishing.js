// What scripts change in sheets goes back to the tree, where it decides what is visible.

const host = require("../host");

/** @type {Map<Node, () => object[]>} The owners whose sheets the tree has not heard the last of. */
const stale = new Map();

/**
 * Libraries insert rules by the thousand, so the tree is told once: in a microtask, or when a style is read.
 * @param {Node} owner
 * @param {() => object[]} texts
 */
function publish(owner, texts) {
  if (stale.size === 0) {
    host.holdBackSheets();
    Promise.resolve().then(flush);
  }
  stale.set(owner, texts);
}

function flush() {
  for (const [owner, texts] of stale) {
    stale.delete(owner);
    host.setSheets(owner, texts());
  }
}

module.exports = { flush, publish, withdraw: (/** @type {Node} */ owner) => stale.delete(owner) };

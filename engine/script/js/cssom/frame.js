// What happens in the frame after the tree has changed. https://html.spec.whatwg.org/#update-the-rendering

const host = require("../host");

/** @type {Set<() => void>} */
const steps = new Set([startMotion]);

host.onRendering(() => {
  host.beginRendering();
  for (const step of steps) host.invoke(step, undefined);
});

/** Plays the transitions and animations that style has started since the last call. */
function startMotion() {
  for (const change of host.takeMotion()) require("./animations.js").followStyle(change);
}

/** @param {object | null} target What a page has begun to listen to, or has asked about. */
function watchMotion(target) {
  host.watchMotion(host.isNode(target) ? target : null);
}

module.exports = { startMotion, steps, watchMotion };

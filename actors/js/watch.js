// Runs in each of Chrome's documents before the page's own code, and tells when the page has settled. It stands in for
// the Network domain, which would cost a message for every piece of every reply.

(() => {
  const KEY = Symbol.for("gleaner.settle");
  if (KEY in globalThis) return;

  /** A timer this far down a chain is taken to repeat. */
  const REPEATING_DEPTH = 3;
  /** A tab that is not drawn gets no frames. */
  const LONGEST_FRAME = 50;
  /** Animations of these may bring something into view. */
  const REVEALING = /opacity|transform|translate|scale|height|width|visibility|display|clip|grid/i;

  const { apply } = Reflect;
  const { MutationObserver, Promise, requestAnimationFrame, setTimeout } = globalThis;
  const now = performance.now.bind(performance);

  /** @type {Set<{ began: number }>} */
  const requests = new Set();
  /** @type {Map<number, number>} The delay of each timer that is still to fire. */
  const timers = new Map();
  let depth = 0;

  /**
   * @param {any} owner
   * @param {string} name
   * @param {(original: Function, receiver: any, list: any[]) => unknown} trap
   */
  function wrap(owner, name, trap) {
    if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply: trap });
  }

  /** Notes a request, and gives what ends it. */
  function begin() {
    const request = { began: now() };
    requests.add(request);
    return () => void requests.delete(request);
  }

  /** @type {Parameters<typeof wrap>[2]} */
  const awaited = (original, receiver, list) => apply(original, receiver, list).finally(begin());
  wrap(globalThis, "fetch", awaited);
  for (const name of ["arrayBuffer", "blob", "json", "text"]) wrap(Response.prototype, name, awaited);
  wrap(XMLHttpRequest.prototype, "send", (original, request, list) => {
    apply(original, request, list);
    if (request.readyState !== request.DONE) request.addEventListener("loadend", begin(), { once: true });
  });

  wrap(globalThis, "setTimeout", (original, receiver, [callback, delay = 0, ...rest]) => {
    const own = depth + 1;
    const fire = (/** @type {unknown[]} */ ...list) => {
      timers.delete(id);
      depth = own;
      try {
        apply(callback, globalThis, list);
      } finally {
        depth = 0;
      }
    };
    const id = apply(original, receiver, [typeof callback === "function" ? fire : callback, delay, ...rest]);
    if (typeof callback === "function" && own < REPEATING_DEPTH) timers.set(id, Number(delay) || 0);
    return id;
  });
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(globalThis, name, (original, receiver, list) => (timers.delete(list[0]), apply(original, receiver, list)));
  }

  // Bundlers load the code of a further view this way.
  const chunks = new MutationObserver((records) => {
    for (const node of /** @type {Element[]} */ (records.flatMap((record) => [...record.addedNodes]))) {
      if (!node.matches?.("script[src]:not([nomodule]), link[href]:is([rel=stylesheet], [rel=modulepreload])"))
        continue;
      const end = begin();
      for (const type of ["load", "error"]) node.addEventListener(type, end, { once: true });
    }
  });
  const watchChunks = () =>
    [document.head, document.body].forEach((it) => it && chunks.observe(it, { childList: true }));
  if (document.readyState === "loading")
    addEventListener("DOMContentLoaded", watchChunks, { once: true, capture: true });
  else watchChunks();

  const task = () => new Promise((resolve) => setTimeout(resolve));
  const frame = () =>
    new Promise((resolve) => {
      requestAnimationFrame(() => task().then(resolve));
      setTimeout(resolve, LONGEST_FRAME);
    });

  /** @param {any} animation */
  const reveals = ({ playState, effect }) =>
    playState === "running" &&
    Number.isFinite(effect?.getComputedTiming().endTime) &&
    REVEALING.test(effect.getKeyframes().flatMap(Object.keys).join()) &&
    !effect.pseudoElement &&
    !!effect.target?.textContent.trim();

  /**
   * Waits until the page has answered an action, and says what sort of document it is.
   * @param {object} order All in milliseconds.
   * @param {number | null} order.elapsed Since the action began, if that was in this document. Earlier requests do not count.
   * @param {number} order.limit For timers, changes and animations.
   * @param {number} order.patience For requests.
   * @param {boolean} order.needsFrame Whether what observes the layout may have something to say.
   */
  async function settle({ elapsed, limit, patience, needsFrame }) {
    const [began, lastCall] = [elapsed === null ? 0 : now() - elapsed, now() + patience];
    const countOpen = () => [...requests].filter((request) => request.began >= began).length;
    const isAtWork = () =>
      [...timers.values()].some((delay) => delay <= limit) || document.getAnimations().some(reveals);
    let end = now() + limit;
    let hasChanged;
    const changes = new MutationObserver(() => (hasChanged = true));
    changes.observe(document, { attributes: true, characterData: true, childList: true, subtree: true });
    for (let pause = needsFrame ? frame : task; ; pause = frame) {
      hasChanged = false;
      await pause();
      if (countOpen() > 0 && now() < lastCall) end = now() + limit;
      else if (now() > end + LONGEST_FRAME || !(hasChanged || isAtWork())) break;
    }
    changes.disconnect();
    const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    return { status: navigation?.responseStatus, contentType: document.contentType, pending: countOpen() };
  }

  Object.defineProperty(globalThis, KEY, { value: settle });
})();

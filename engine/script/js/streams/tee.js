// One stream into two. https://streams.spec.whatwg.org/#readable-stream-tee

const { Lock, ValueSource } = require("./outlet.js");
const { counting } = require("./queuing.js");

/** @typedef {InstanceType<typeof import("./outlet.js").Outlet>} Outlet */

/**
 * @param {Outlet} outlet
 * @param {(chunk: Input) => unknown} [copy] Makes the second branch's chunk.
 * @returns {Outlet[]}
 */
function tee(outlet, copy = outlet.source.isBytes ? (chunk) => chunk.slice() : (chunk) => chunk) {
  const lock = new Lock(outlet);
  const { isBytes } = outlet.source;
  /** @type {Input[]} */
  const sources = [0, 1].map(() =>
    isBytes ? new (require("./byte_source.js").ByteSource)() : new ValueSource(counting(1)),
  );
  /** @type {Map<number, unknown>} */
  const reasons = new Map();
  const cancelled = Promise.withResolvers();
  let [isReading, readsAgain] = [false, false];

  /** @param {(source: Input) => void} end */
  function endBoth(end) {
    sources.forEach(end);
    if (reasons.size < 2) cancelled.resolve(undefined);
  }

  /** @param {unknown} chunk */
  function share(chunk) {
    readsAgain = false;
    // The copy comes first, as a byte stream takes its chunk's buffer away.
    const second = sources[1].isOpen && copy(chunk);
    sources[0].enqueue(chunk);
    sources[1].enqueue(second);
    isReading = false;
    if (readsAgain) pull();
  }

  function pull() {
    readsAgain = isReading;
    if (isReading) return;
    isReading = true;
    lock.read({
      // A microtask later, so that a failure of the stream gets there first.
      chunk: (chunk) => void Promise.resolve().then(() => share(chunk)),
      close: () => endBoth((source) => (isBytes ? source.finish() : source.close())),
      error() {},
    });
  }

  const branches = sources.map((source, index) =>
    source.start({
      pull,
      /** @param {unknown} reason */
      cancel(reason) {
        if (reasons.set(index, reason).size === 2) cancelled.resolve(outlet.cancel([reasons.get(0), reasons.get(1)]));
        return cancelled.promise;
      },
    }),
  );
  lock.closed.promise.then(undefined, (reason) => endBoth((source) => source.fail(reason)));
  return branches;
}

module.exports = { tee };

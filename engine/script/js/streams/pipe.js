// A readable stream into a writable one. https://streams.spec.whatwg.org/#readable-stream-pipe-to

const { dictionary } = require("../idl_types.js");
const { Pen } = require("./inlet.js");
const { Lock } = require("./outlet.js");
const { handled, ignore } = require("./queuing.js");
const { inletOf } = require("./writable.js");

/**
 * Throws if the pipe cannot be laid.
 * @param {InstanceType<typeof import("./outlet.js").Outlet>} outlet
 * @param {Input} destination
 * @param {Input} options
 * @returns {Promise<void>}
 */
function pipe(outlet, destination, options) {
  const inlet = inletOf(destination);
  const { preventAbort, preventCancel, preventClose, signal } = dictionary(options);
  const abortion = signal === undefined ? null : require("../dom/abort.js").abortionOf(signal);
  if (outlet.lock || inlet.pen) throw new TypeError("A locked stream cannot be piped.");
  const [lock, pen] = [new Lock(outlet), new Pen(inlet)];
  outlet.isDisturbed = true;
  /** @type {PromiseWithResolvers<void>} */
  const outcome = Promise.withResolvers();
  /** @type {Promise<unknown>} */
  let lastWrite = Promise.resolve();
  let isEnding = false;

  /**
   * Lets what has been read be written, acts, and lets go of both streams.
   * @param {(() => Promise<unknown>) | false} act
   * @param {{ reason: unknown }} [failure]
   */
  async function end(act, failure) {
    if (isEnding) return;
    isEnding = true;
    const isWriting = inlet.state === "writable" && !inlet.isClosing;
    for (let awaited; isWriting && awaited !== lastWrite;) await (awaited = lastWrite);
    try {
      if (act) await act();
    } catch (reason) {
      failure = { reason };
    }
    pen.release();
    lock.release();
    if (failure) outcome.reject(failure.reason);
    else outcome.resolve();
  }

  /** @param {unknown} reason */
  const onSourceError = (reason) => end(!preventAbort && (() => inlet.abort(reason)), { reason });
  /** @param {unknown} reason */
  const onSinkError = (reason) => end(!preventCancel && (() => outlet.cancel(reason)), { reason });
  const onSourceClosed = () => end(!preventClose && closeSink);

  function closeSink() {
    if (inlet.state === "errored") return Promise.reject(inlet.failure);
    return inlet.isClosing ? Promise.resolve() : inlet.close();
  }

  function onAbort() {
    const reason = abortion?.reason;
    const act = () =>
      Promise.all([
        !preventAbort && inlet.state === "writable" && inlet.abort(reason),
        !preventCancel && outlet.state === "readable" && outlet.cancel(reason),
      ]);
    end(act, { reason });
  }

  function pump() {
    if (isEnding) return;
    if (inlet.state !== "writable") return;
    if (inlet.isFull) return void pen.ready.promise.then(pump, ignore);
    lock.read({
      chunk(chunk) {
        // The sink must not run inside the source's `enqueue`.
        const written = Promise.resolve().then(() => {
          const write = pen.isHeld ? handled(inlet.write(chunk)) : undefined;
          pump();
          return write;
        });
        lastWrite = written.then(ignore, ignore);
      },
      close: ignore,
      error: ignore,
    });
  }

  if (abortion?.reason !== undefined) onAbort();
  else abortion?.algorithms.push(onAbort);
  if (outlet.state === "errored") onSourceError(outlet.failure);
  else if (inlet.state === "errored") onSinkError(inlet.failure);
  else if (outlet.state === "closed") onSourceClosed();
  else if (inlet.isClosing) onSinkError(new TypeError("The destination is closed."));
  lock.closed.promise.then(onSourceClosed, onSourceError);
  pen.closed.promise.then(undefined, onSinkError);
  pen.ready.promise.then(pump, ignore);
  return outcome.promise;
}

module.exports = { pipe };

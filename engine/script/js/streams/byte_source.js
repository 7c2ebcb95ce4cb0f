// Byte streams, which can fill a buffer that the reader brings. https://streams.spec.whatwg.org/#rbs-controller-class

const { INTERNAL, count, internalOnly } = require("../idl_types.js");
const { expose } = require("../webidl.js");
const { Source } = require("./outlet.js");

/** @typedef {import("./outlet.js").Read} Read */

const { get: typedArrayName } = /** @type {Input} */ (
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Uint8Array.prototype), Symbol.toStringTag)
);

/** A buffer that waits to be filled for a read. */
class Vessel {
  filled = 0;
  /** Set when its reader has gone, so that what is put into it joins the queue. */
  isOrphan = false;

  /**
   * @param {Input} view Its buffer is taken away.
   * @param {number} least In elements.
   */
  constructor(view, least) {
    this.View = Reflect.get(globalThis, typedArrayName.call(view) ?? "DataView");
    this.unit = this.View.BYTES_PER_ELEMENT ?? 1;
    this.least = least * this.unit;
    this.bytes = takenOver(view);
    // A view forgets these when its buffer is transferred, as a source may do before it answers.
    this.offset = this.bytes.byteOffset;
    this.size = this.bytes.length;
  }

  get room() {
    return this.bytes.subarray(this.filled);
  }

  /** What has been filled, as the kind of view that was given. */
  pour() {
    const { buffer, byteOffset } = takenOver(this.bytes);
    return new this.View(buffer, byteOffset, this.filled / this.unit);
  }
}

/**
 * The same bytes, while the view's buffer is left detached.
 * @param {Input} view
 * @returns {Uint8Array<ArrayBuffer>}
 */
function takenOver({ buffer, byteOffset, byteLength }) {
  return new Uint8Array(buffer.transferToFixedLength(), byteOffset, byteLength);
}

class ByteSource extends Source {
  isBytes = true;
  /** @type {Vessel[]} */
  #vessels = [];
  /** How much of the queue's first chunk has been read. */
  #taken = 0;
  /** @type {{ view: Uint8Array | null, source: ByteSource, face?: ReadableStreamBYOBRequest } | null} */
  #request = null;
  #chunkSize;

  /** @param {number} [chunkSize] Of the buffer that is offered for a read which brings none. */
  constructor(capacity = 0, chunkSize = undefined) {
    super(capacity);
    this.#chunkSize = chunkSize;
  }

  get queued() {
    return this.queue.total - this.#taken;
  }

  get request() {
    if (this.#vessels.length === 0) return null;
    this.#request ??= { view: this.#vessels[0].room, source: this };
    return (this.#request.face ??= new ReadableStreamBYOBRequest(INTERNAL, this.#request));
  }

  /** @param {ArrayBufferView} view Its buffer is taken away. */
  enqueue(view) {
    if (!this.isOpen) return;
    const [bytes, first] = [takenOver(view), this.#vessels[0]];
    if (first) {
      first.bytes = takenOver(first.bytes);
      this.#endRequest();
      if (first.isOrphan) this.#adoptOrphan();
    }
    this.queue.push(bytes, bytes.length);
    this.#flow();
    this.pullIfWanted();
  }

  close() {
    const first = this.#vessels[0];
    if (this.isOpen && this.queued === 0 && first && first.filled % first.unit !== 0) {
      const error = new TypeError("The stream ends inside an element of the reader's view.");
      this.fail(error);
      throw error;
    }
    super.close();
  }

  /** Closes, and answers the reads that brought a view. */
  finish() {
    this.close();
    if (this.outlet.state === "closed" && this.#vessels.length > 0) this.respond(0);
  }

  /** @param {Read} read */
  serve(read) {
    if (this.queued > 0) {
      const bytes = this.#takeChunk();
      this.refill();
      return read.chunk(bytes);
    }
    if (this.#chunkSize) this.#vessels.push(new Vessel(new Uint8Array(this.#chunkSize), 1));
    this.outlet.lock?.reads.push(read);
    this.pullIfWanted();
  }

  /**
   * @param {ArrayBufferView} view
   * @param {number} least
   * @param {Read} read
   */
  serveInto(view, least, read) {
    const vessel = new Vessel(view, least);
    const isFirst = this.#vessels.length === 0;
    if (isFirst && this.outlet.state === "closed") return read.close(vessel.pour());
    if (isFirst && this.#fill(vessel)) {
      this.refill();
      return read.chunk(vessel.pour());
    }
    if (isFirst && this.isClosing) {
      if (vessel.filled % vessel.unit === 0) {
        this.outlet.close();
        return read.close(vessel.pour());
      }
      this.fail(new TypeError("The stream ends inside an element of the reader's view."));
      return read.error(this.outlet.failure);
    }
    this.#vessels.push(vessel);
    this.outlet.lock?.reads.push(read);
    if (isFirst) this.pullIfWanted();
  }

  /**
   * @param {number} written
   * @param {Input} [view] Holds what was written, if the request's own view has been transferred.
   */
  respond(written, view = undefined) {
    const [vessel, isClosed] = [this.#vessels[0], this.outlet.state === "closed"];
    if (isClosed !== (written === 0)) throw new TypeError("Only a closed stream is answered with no bytes.");
    if (view && view.byteOffset !== vessel.offset + vessel.filled)
      throw new RangeError("The view does not start where the request's does.");
    if (vessel.filled + written > vessel.size) throw new RangeError("That is more than the view holds.");
    vessel.bytes = takenOver({
      buffer: (view ?? vessel.bytes).buffer,
      byteOffset: vessel.offset,
      byteLength: vessel.size,
    });
    this.#endRequest();
    vessel.filled += written;
    if (isClosed) return this.#answerClosed();
    if (vessel.isOrphan) this.#adoptOrphan();
    else if (vessel.filled >= vessel.least) {
      const excess = vessel.bytes.slice(vessel.filled - (vessel.filled % vessel.unit), vessel.filled);
      if (excess.length > 0) this.queue.push(excess, excess.length);
      vessel.filled -= excess.length;
      this.#vessels.shift();
      this.outlet.lock?.reads.shift().chunk(vessel.pour());
    }
    this.#flow();
    this.pullIfWanted();
  }

  discard() {
    super.discard();
    this.#endRequest();
    this.#vessels = [];
    this.#taken = 0;
  }

  forgetReader() {
    this.#vessels = this.#vessels.slice(0, 1);
    for (const vessel of this.#vessels) vessel.isOrphan = true;
  }

  #takeChunk() {
    const bytes = this.queue.shift().subarray(this.#taken);
    this.#taken = 0;
    return bytes;
  }

  #endRequest() {
    if (this.#request) this.#request.view = null;
    this.#request = null;
  }

  #adoptOrphan() {
    const [{ bytes, filled }] = this.#vessels.splice(0, 1);
    if (filled > 0) this.queue.push(bytes.slice(0, filled), filled);
  }

  #answerClosed() {
    const { lock } = this.outlet;
    const vessels = this.#vessels.splice(0).filter((vessel) => !vessel.isOrphan);
    if (lock?.bringsViews) lock.reads.drain().forEach((read, index) => read.close(vessels[index].pour()));
  }

  /** Answers the reads that the queue can answer. */
  #flow() {
    while (this.outlet.lock && this.outlet.demand > 0 && this.queued > 0) {
      const { reads, bringsViews } = this.outlet.lock;
      if (bringsViews && !this.#fill(this.#vessels[0])) return;
      const vessel = /** @type {Vessel} */ (this.#vessels.shift());
      reads.shift().chunk(bringsViews ? vessel.pour() : this.#takeChunk());
    }
  }

  /**
   * Moves bytes from the queue. True if the vessel then has enough.
   * @param {Vessel} vessel
   */
  #fill(vessel) {
    const most = Math.min(vessel.filled + this.queued, vessel.size);
    const whole = most - (most % vessel.unit);
    const goal = whole >= vessel.least ? whole : most;
    while (vessel.filled < goal) {
      const part = this.queue.first.subarray(this.#taken, this.#taken + goal - vessel.filled);
      vessel.bytes.set(part, vessel.filled);
      vessel.filled += part.length;
      this.#taken += part.length;
      if (this.#taken < this.queue.first.length) continue;
      this.queue.shift();
      this.#taken = 0;
    }
    return whole >= vessel.least;
  }
}

class ReadableStreamBYOBRequest {
  /** @type {{ view: Uint8Array | null, source: ByteSource }} */
  #request;

  /** @param {Input[]} list */
  constructor(...list) {
    internalOnly(list[0]);
    this.#request = list[1];
  }

  get view() {
    return this.#request.view;
  }

  /** @param {Input} written */
  respond(written) {
    this.#source(this.#request.view).respond(count(written));
  }
  /** @param {Input} view */
  respondWithNewView(view) {
    this.#source(view).respond(view.byteLength, view);
  }

  /** @param {Input} view */
  #source(view) {
    if (!this.#request.view) throw new TypeError("The request has been answered.");
    if (!ArrayBuffer.isView(view) || Reflect.get(view.buffer, "detached")) throw new TypeError("The view is unusable.");
    return this.#request.source;
  }
}

expose(ReadableStreamBYOBRequest);
module.exports = { ByteSource, ReadableStreamBYOBRequest };

// Messages to every listener among the tab's frames and workers. https://html.spec.whatwg.org/#broadcastchannel

const host = require("../host");
const { EventTarget, defineHandlers } = require("../dom/event_target.js");
const { fireKind } = require("../dom/events.js");
const { expose, needs } = require("../webidl.js");
const { pack } = require("./messaging.js");

/** @type {Map<string, Set<(data: unknown) => void>>} By name, what delivers to each open channel. */
const channels = host.shared("broadcast", () => new Map());

class BroadcastChannel extends EventTarget {
  #name;
  #peers;

  #receive = (/** @type {unknown} */ sent) =>
    host.queueTask(() => {
      if (!this.#peers.has(this.#receive)) return;
      fireKind(this, "MessageEvent", "message", { data: pack(sent, []).data, origin: host.origin() });
    });

  /** @param {Input} name */
  constructor(name) {
    needs(1, arguments);
    super();
    this.#name = `${name}`;
    this.#peers = (channels.get(this.#name) ?? new Set()).add(this.#receive);
    channels.set(this.#name, this.#peers);
  }

  get name() {
    return this.#name;
  }

  /** @param {unknown} message */
  postMessage(message) {
    needs(1, arguments);
    if (host.isClosed()) return;
    if (!this.#peers.has(this.#receive)) throw new DOMException("The channel is closed.", "InvalidStateError");
    const { data } = pack(message, []);
    for (const receive of this.#peers) if (receive !== this.#receive) receive(data);
  }

  close() {
    this.#peers.delete(this.#receive);
  }
}

defineHandlers(BroadcastChannel, "message messageerror");
expose(BroadcastChannel);
module.exports = { BroadcastChannel };

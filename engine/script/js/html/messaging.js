// https://html.spec.whatwg.org/#web-messaging

const host = require("../host");
const { EventTarget, defineHandlers, getHandler, setHandler } = require("../dom/event_target.js");
const { fireKind } = require("../dom/events.js");
const { expose } = require("../webidl.js");

/**
 * @param {unknown} message
 * @param {Input} transfer A list, or options that hold one.
 */
function packed(message, transfer) {
  const ports = [...(transfer?.transfer ?? (Array.isArray(transfer) ? transfer : []))].filter(
    (own) => own instanceof MessagePort,
  );
  return { data: Object(message) === message ? require("./clone.js").structuredClone(message) : message, ports };
}

/** @type {(first: MessagePort, second: MessagePort) => void} */
let entangle;

class MessagePort extends EventTarget {
  /** @type {MessagePort | null} */
  #other = null;
  /**
   * Null once the port has been started.
   * @type {object[] | null}
   */
  #held = [];

  static {
    entangle = (first, second) => void ([first.#other, second.#other] = [second, first]);
  }

  get onmessage() {
    return getHandler(this, "message");
  }
  set onmessage(callback) {
    setHandler(this, "message", callback);
    this.start();
  }

  /** @param {Parameters<typeof packed>} list */
  postMessage(...list) {
    if (this.#other) this.#other.#receive(packed(...list));
  }

  start() {
    const held = this.#held ?? [];
    this.#held = null;
    for (const init of held) this.#receive(init);
  }

  close() {
    if (this.#other) this.#other.#other = null;
    this.#other = null;
  }

  /** @param {object} init */
  #receive(init) {
    if (this.#held) this.#held.push(init);
    else host.queueTask(() => fireKind(this, "MessageEvent", "message", init));
  }
}

class MessageChannel {
  #port1 = new MessagePort();
  #port2 = new MessagePort();

  constructor() {
    entangle(this.#port1, this.#port2);
  }

  get port1() {
    return this.#port1;
  }
  get port2() {
    return this.#port2;
  }
}

/**
 * https://html.spec.whatwg.org/#window-post-message-steps
 * @param {object} source
 * @param {unknown} message
 * @param {Input} [options]
 * @param {Input} [transfer]
 */
function postToWindow(source, message, options = "/", transfer = options) {
  const origin = host.origin();
  const target = typeof options === "object" ? (options?.targetOrigin ?? "/") : options;
  const init = { ...packed(message, transfer), origin, source };
  if (target === "*" || target === "/" || host.urlPart(target, "origin") === origin) {
    host.queueTask(() => fireKind(globalThis, "MessageEvent", "message", init));
  }
}

defineHandlers(MessagePort, "messageerror");
expose(MessageChannel, MessagePort);
module.exports = { MessageChannel, MessagePort, postToWindow };

// Ports, and messages between windows. https://html.spec.whatwg.org/#web-messaging

const host = require("../host");
const { EventTarget, defineHandlers, getHandler, setHandler } = require("../dom/event_target.js");
const { fireKind } = require("../dom/events.js");
const { expose, needs, toDictionary } = require("../webidl.js");

/**
 * @typedef {object} Home The realm that something belongs to, as that realm's copies of these functions.
 * @property {(data: unknown, transfer: Input[]) => Message} pack
 * @property {(end: End) => void} schedule
 *
 * @typedef {{ data: unknown, ports: object[], home: Home }} Message
 *
 * @typedef {object} End One end of a channel. It outlives its port, which each transfer replaces.
 * @property {object} target Where its events are fired: a port, a `Worker` or a worker's global object.
 * @property {Home} home
 * @property {End | null} other
 * @property {Message[]} queue
 * @property {boolean} isStarted
 */

/** @type {Home} */
const HOME = { pack, schedule };

/** @type {WeakMap<object, End | null>} Null for a port that has been closed or transferred. */
const ends = host.shared("ports", () => new WeakMap());

const BY_ENGINE = {};

/**
 * Copies a message into this realm, and moves the ports that it transfers here.
 * @param {unknown} data
 * @param {Input[]} transfer
 * @returns {Message}
 */
function pack(data, transfer) {
  const isPlain = typeof data !== "symbol" && Object(data) !== data;
  if (isPlain && transfer.length === 0) return { data, ports: [], home: HOME };
  /** @type {Map<object, object>} */
  const successors = new Map();
  for (const port of transfer.filter((item) => ends.has(item))) {
    if (!ends.get(port) || successors.has(port)) throw refusal("A MessagePort has already been transferred.");
    successors.set(port, new MessagePort(BY_ENGINE));
  }
  const others = transfer.filter((item) => !successors.has(item));
  data = require("./clone.js").cloneWithTransfer(data, others, new Map(successors)).data;
  for (const [port, target] of successors) {
    const end = ends.get(port) ?? openEnd(target);
    ends.set(port, null).set(target, Object.assign(end, { target, home: HOME, isStarted: false }));
  }
  return { data, ports: [...successors.values()], home: HOME };
}

/** @param {string} why */
function refusal(why) {
  return new DOMException(why, "DataCloneError");
}

/**
 * What the last argument of `postMessage` transfers.
 * @param {Input} options A list, or a dictionary that holds one.
 * @returns {Input[]}
 */
function transferOf(options) {
  if (options == null) return [];
  const list = toDictionary(options) && options[Symbol.iterator] ? options : options.transfer;
  return list === undefined ? [] : [...list];
}

/**
 * @param {object} target
 * @returns {End}
 */
function openEnd(target) {
  return { target, home: HOME, other: null, queue: [], isStarted: false };
}

/**
 * @param {End} first
 * @param {End} second
 */
function entangle(first, second) {
  first.other = second;
  second.other = first;
}

/** @param {End} end */
function disentangle(end) {
  if (end.other) end.other.other = null;
  end.other = null;
}

/**
 * @param {End | null | undefined} from
 * @param {unknown} data
 * @param {Input} options
 */
function send(from, data, options) {
  const [to, transfer] = [from?.other, transferOf(options)];
  if (transfer.includes(from?.target)) throw refusal("A port cannot be sent through itself.");
  const message = (to?.home ?? HOME).pack(data, transfer);
  to?.queue.push(message);
  if (to?.isStarted) to.home.schedule(to);
}

/** @param {End} end */
function start(end) {
  if (end.isStarted) return;
  end.isStarted = true;
  end.queue.forEach(() => end.home.schedule(end));
}

/**
 * Queues the task that delivers one message.
 * @param {End} end
 */
function schedule(end) {
  host.queueTask(() => {
    let message = end.isStarted && end.home === HOME ? end.queue.shift() : undefined;
    if (!message) return;
    // The port has come from another realm since the message was sent.
    if (message.home !== HOME) message = pack(message.data, message.ports);
    fireKind(end.target, "MessageEvent", "message", message);
  });
}

/** @param {object} port */
function endOf(port) {
  if (!ends.has(port)) throw new TypeError("Illegal invocation");
  return ends.get(port);
}

class MessagePort extends EventTarget {
  /** @param {unknown} [maker] */
  constructor(maker = undefined) {
    if (maker !== BY_ENGINE) throw new TypeError("Illegal constructor");
    super();
  }

  get onmessage() {
    return getHandler(this, "message");
  }
  set onmessage(callback) {
    setHandler(this, "message", callback);
    const end = endOf(this);
    if (end) start(end);
  }

  /**
   * @param {unknown} message
   * @param {Input} [options]
   */
  postMessage(message, options = undefined) {
    needs(1, arguments);
    send(endOf(this), message, options);
  }

  start() {
    const end = endOf(this);
    if (end) start(end);
  }

  close() {
    const end = endOf(this);
    if (end) disentangle(end);
    ends.set(this, null);
  }
}

/** Makes a port in this realm, and gives its end. */
function openPort() {
  const end = openEnd(new MessagePort(BY_ENGINE));
  ends.set(end.target, end);
  return end;
}

class MessageChannel {
  #port1;
  #port2;

  constructor() {
    const [first, second] = [openPort(), openPort()];
    entangle(first, second);
    this.#port1 = first.target;
    this.#port2 = second.target;
  }

  get port1() {
    return this.#port1;
  }
  get port2() {
    return this.#port2;
  }
}

/**
 * For the realm of the window that is posted to. https://html.spec.whatwg.org/#window-post-message-steps
 * @param {object} source
 * @param {Input[]} list
 */
function postToWindow(source, ...list) {
  needs(1, list);
  const hasOptions = list.length < 3 && (list[1] == null || typeof list[1] === "object");
  const { targetOrigin = "/", transfer = [] } = hasOptions
    ? toDictionary(list[1])
    : { targetOrigin: `${list[1]}`, transfer: list[2] };
  const [wanted, origin] = [`${targetOrigin}`, host.origin()];
  const url = wanted === "*" || wanted === "/" ? origin : host.parseUrl(wanted);
  if (!url) throw new DOMException(`"${wanted}" is not a valid target origin.`, "SyntaxError");
  const { data, ports } = pack(list[0], [...transfer]);
  if (url === origin || host.urlPart(url, "origin") === origin) {
    host.queueTask(() => fireKind(globalThis, "MessageEvent", "message", { data, ports, origin, source }));
  }
}

defineHandlers(MessagePort, "messageerror");
expose(MessageChannel, MessagePort);
module.exports = {
  MessageChannel,
  MessagePort,
  disentangle,
  entangle,
  openEnd,
  openPort,
  pack,
  postToWindow,
  send,
  start,
};

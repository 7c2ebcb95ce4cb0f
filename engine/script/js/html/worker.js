// Workers, from the side that starts them. https://html.spec.whatwg.org/#workers

const host = require("../host");
const { EventTarget, defineHandlers, fire } = require("../dom/event_target.js");
const { expose, needs, toDictionary } = require("../webidl.js");
const { openEnd, openPort, send, start } = require("./messaging.js");

/**
 * @typedef {ReturnType<typeof openEnd>} End
 * @typedef {ReturnType<typeof import("./worker_scope.js").setUp>} Controls
 */

/** @type {Map<string, Controls>} The shared workers of the tab, by name and address. */
const shared = host.shared("shared workers", () => new Map());

/**
 * @param {Input} address
 * @param {Input} options
 */
function settingsOf(address, options) {
  const url = host.resolve(`${address}`);
  const { name = "", type = "classic" } = toDictionary(options);
  if (!["classic", "module"].includes(`${type}`)) throw new TypeError(`"${type}" is not a type of worker.`);
  if (!url) throw new DOMException(`"${address}" is not a valid URL.`, "SyntaxError");
  return { url, name: `${name}`, isModule: `${type}` === "module" };
}

/**
 * @param {object} worker
 * @param {ReturnType<typeof settingsOf>} settings
 * @param {boolean} isShared
 * @returns {Controls}
 */
function launch(worker, { url, name, isModule }, isShared) {
  const onFailure = () => host.queueTask(() => fire(worker, "error"));
  return host.startWorker(worker, url, isModule, { name, isModule, isShared, onFailure });
}

class Worker extends EventTarget {
  #end = openEnd(this);
  #controls;

  /**
   * @param {Input} address
   * @param {Input} [options]
   */
  constructor(address, options = undefined) {
    needs(1, arguments);
    super();
    this.#controls = launch(this, settingsOf(address, options), false);
    this.#controls.connect(this.#end);
    start(this.#end);
  }

  /**
   * @param {unknown} message
   * @param {Input} [options]
   */
  postMessage(message, options = undefined) {
    needs(1, arguments);
    send(this.#end, message, options);
  }

  terminate() {
    this.#controls.close();
    this.#end.queue = [];
  }
}

class SharedWorker extends EventTarget {
  #port;

  /**
   * @param {Input} address
   * @param {Input} [options] Or just a name.
   */
  constructor(address, options = undefined) {
    needs(1, arguments);
    super();
    const settings = settingsOf(address, typeof options === "string" ? { name: options } : options);
    const [key, end] = [`${settings.url} ${settings.name}`, openPort()];
    const known = shared.get(key);
    const controls = known && !known.isClosed() ? known : launch(this, settings, true);
    shared.set(key, controls);
    controls.connect(end);
    this.#port = end.target;
  }

  get port() {
    return this.#port;
  }
}

defineHandlers(Worker, "error message messageerror");
defineHandlers(SharedWorker, "error");
expose(SharedWorker, Worker);
module.exports = { SharedWorker, Worker };

// A worker's global object, from the inside. https://html.spec.whatwg.org/#the-global-scope

const host = require("../host");
const { EventTarget, defineHandlers } = require("../dom/event_target.js");
const { fireKind } = require("../dom/events.js");
const { attributes, expose, needs, refuseConstruction } = require("../webidl.js");
const { disentangle, entangle, openEnd, openPort, send, start } = require("./messaging.js");

/**
 * @typedef {ReturnType<typeof openEnd>} End
 * @typedef {{ name: string, isModule: boolean, isShared: boolean, onFailure: () => void }} Link
 */

/** @type {Link} */
let link;

/** A dedicated worker's end of the channel to its `Worker`. */
const ownEnd = openEnd(globalThis);

/** @type {End[] | null} The connections to a shared worker that wait for its script; null once that has run. */
let waiting = [];

class WorkerLocation {
  toString() {
    return host.url();
  }
}

class WorkerGlobalScope extends EventTarget {
  constructor() {
    super();
    refuseConstruction();
  }

  /** @param {Input[]} addresses */
  importScripts(...addresses) {
    if (link.isModule) throw new TypeError("A module worker cannot use importScripts.");
    const urls = addresses.map((address) => {
      const url = host.resolve(`${address}`);
      if (!url) throw new DOMException(`"${address}" is not a valid URL.`, "SyntaxError");
      return url;
    });
    for (const url of urls) host.importScript(url);
  }
}

class DedicatedWorkerGlobalScope extends WorkerGlobalScope {
  /**
   * @param {unknown} message
   * @param {Input} [options]
   */
  postMessage(message, options = undefined) {
    needs(1, arguments);
    send(ownEnd, message, options);
  }
}

class SharedWorkerGlobalScope extends WorkerGlobalScope {}

/** @param {End} outer */
function connect(outer) {
  if (!link.isShared) return entangle(outer, ownEnd);
  if (waiting) return void waiting.push(outer);
  const inner = openPort();
  entangle(outer, inner);
  const init = { data: "", ports: [inner.target], source: inner.target };
  host.queueTask(() => fireKind(globalThis, "MessageEvent", "connect", init));
}

/** The running script goes on to its end, and may still post. */
function close() {
  host.close();
  if (ownEnd.other) ownEnd.other.other = null;
}

/**
 * Makes the global object a worker's, and gives its maker what it needs to control it.
 * @param {Link} given
 */
function setUp(given) {
  link = given;
  const Scope = link.isShared ? SharedWorkerGlobalScope : DedicatedWorkerGlobalScope;
  Object.setPrototypeOf(globalThis, Scope.prototype);
  Reflect.deleteProperty(globalThis, Symbol.toStringTag);
  for (const Class of [Scope, WorkerGlobalScope, WorkerLocation]) {
    Object.defineProperty(globalThis, Class.name, { value: Class, writable: true, configurable: true });
  }
  Object.defineProperty(globalThis, "FileReaderSync", {
    get: () => require("../file_reader.js").FileReaderSync,
    configurable: true,
  });
  // Its own members, so that `var onmessage = …` sets the handler.
  defineHandlers({ prototype: globalThis }, link.isShared ? "connect" : "message messageerror");
  defineHandlers({ prototype: globalThis }, "error rejectionhandled unhandledrejection");
  Object.assign(globalThis, { self: globalThis, location: new WorkerLocation(), name: link.name, close });
  const terminate = () => {
    disentangle(ownEnd);
    host.close();
  };
  return { connect, close: terminate, isClosed: host.isClosed };
}

/** For when the worker's script has run. */
function begin() {
  const early = waiting ?? [];
  waiting = null;
  early.forEach(connect);
  start(ownEnd);
}

/** For when the script could not be fetched or parsed. */
function fail() {
  close();
  link.onFailure();
}

const URL_PARTS = "href origin protocol host hostname port pathname search hash".split(" ");
attributes(WorkerLocation.prototype, URL_PARTS, (_, name) => host.urlPart(host.url(), name));
expose(DedicatedWorkerGlobalScope, SharedWorkerGlobalScope, WorkerGlobalScope, WorkerLocation);
module.exports = { begin, fail, setUp };

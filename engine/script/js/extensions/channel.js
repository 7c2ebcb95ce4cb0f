// The line to the server, and the forms that all extension APIs share: events, and callbacks beside promises.
// `actors/src/extensions/api.rs` is the other end.

const host = require("../host");

const extension = {
  id: "",
  isBackground: false,
  /** The one that a background last heard from. */
  tab: -1,
  lastError: /** @type {{ message: string } | undefined} */ (undefined),
};
let isErrorChecked = false;

/** @type {Record<string, (...list: Input[]) => unknown>} For each kind of event, what gives its answer. */
const handlers = {};

/**
 * @param {string} id
 * @param {boolean} isBackground
 */
const identify = (id, isBackground) => Object.assign(extension, { id, isBackground });

/**
 * @param {string} name
 * @param {unknown[]} list
 * @returns {Promise<Input>}
 */
function call(name, ...list) {
  const text = JSON.stringify(list, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  return new Promise((resolve, reject) =>
    host.callServer(name, text, (isOk, said) => (isOk ? resolve(JSON.parse(said)) : reject(new Error(said)))),
  );
}

/**
 * A call whose outcome is of no interest.
 * @param {string} name
 * @param {unknown[]} list
 */
const tell = (name, ...list) => void call(name, ...list).catch(() => {});

/**
 * Waits until a background has done the work that is under way. All are in milliseconds.
 * @param {number} longest
 * @param {number} near A timer that is further off is none of that work,
 * @param {number} slow nor a request that has been open this long.
 */
const quiet = (longest, near = 100, slow = 1500) =>
  new Promise((resolve) => host.whenQuiet(() => resolve(true), longest, near, slow));

/**
 * What `promise` gives, or nothing once the time is up.
 * @param {number} milliseconds
 * @param {Promise<unknown>} promise
 */
function within(milliseconds, promise) {
  const late = Promise.withResolvers();
  const timer = host.later(() => late.resolve(undefined), milliseconds);
  return Promise.race([promise, late.promise]).finally(() => host.cancelLater(timer));
}

/**
 * @param {number} ticket
 * @param {unknown} value
 */
const answer = (ticket, value) => tell("answer", ticket, value ?? null);

/**
 * @param {number} ticket
 * @param {string} json
 */
async function receive(ticket, json) {
  const [kind, ...list] = JSON.parse(json);
  try {
    answer(ticket, await handlers[kind]?.(...list));
  } catch {
    answer(ticket, null);
  }
}

/** https://developer.chrome.com/docs/extensions/reference/api/events */
class ExtensionEvent {
  /** @type {Map<Function, Input[]>} Each listener with the arguments that came after it. */
  #listeners = new Map();
  #name;

  /** @param {string} [name] Given if the server is to know when it has listeners. */
  constructor(name) {
    this.#name = name;
  }

  /**
   * @param {Function} listener
   * @param {Input[]} options
   */
  addListener(listener, ...options) {
    if (typeof listener !== "function") throw new TypeError("The listener is not a function.");
    if (this.#name && !this.#listeners.size) tell("listen", this.#name, true);
    if (!this.#listeners.has(listener)) this.#listeners.set(listener, options);
  }

  /** @param {Function} listener */
  removeListener(listener) {
    if (this.#listeners.delete(listener) && this.#name && !this.#listeners.size) tell("listen", this.#name, false);
  }

  /** @param {Function} listener */
  hasListener(listener) {
    return this.#listeners.has(listener);
  }

  hasListeners() {
    return this.#listeners.size > 0;
  }

  /** @param {ExtensionEvent} event */
  static listenersOf = (event) => [...event.#listeners];
}

/**
 * Gives what each listener returns. What one throws is reported.
 * @param {ExtensionEvent} event
 * @param {unknown[]} list
 * @returns {Input[]}
 */
const fire = (event, ...list) =>
  ExtensionEvent.listenersOf(event).map(([listener]) => host.invoke(listener, undefined, ...list));

/**
 * Runs `body` with `runtime.lastError` set.
 * @param {Input} error
 * @param {() => void} body
 */
function withError(error, body) {
  [extension.lastError, isErrorChecked] = [{ message: `${error?.message ?? error}` }, false];
  body();
  if (!isErrorChecked) host.log("warn", `Unchecked runtime.lastError: ${extension.lastError?.message}`);
  extension.lastError = undefined;
}

function lastError() {
  isErrorChecked = true;
  return extension.lastError;
}

/**
 * Lets each function take a callback as its last argument, in place of giving a promise.
 * @param {Record<string, (...list: Input[]) => unknown>} functions
 * @returns {Record<string, (...list: Input[]) => Input>}
 */
function asynchronous(functions) {
  /** @param {Function} body */
  const wrap =
    (body) =>
    (/** @type {Input[]} */ ...list) => {
      const callback = typeof list.at(-1) === "function" && list.pop();
      const outcome = new Promise((resolve) => resolve(body(...list)));
      if (!callback) return outcome;
      const give = (/** @type {unknown[]} */ ...result) => void host.invoke(callback, undefined, ...result);
      outcome.then(
        (result) => (result === undefined ? give() : give(result)),
        (error) => withError(error, give),
      );
      return undefined;
    };
  return Object.fromEntries(Object.entries(functions).map(([name, body]) => [name, wrap(body)]));
}

/**
 * An event for each of the names, which are parted by spaces.
 * @param {string} names
 * @param {string} [api] Given if the server fires them.
 * @returns {Record<string, ExtensionEvent>}
 */
const events = (names, api) =>
  Object.fromEntries(names.split(" ").map((name) => [name, new ExtensionEvent(api && `${api}.${name}`)]));

/**
 * An enumeration as Chrome has them: `MAIN_FRAME` for `main_frame`, and `EXTRA_HEADERS` for `extraHeaders`.
 * @param {string} values
 */
const enumeration = (values) =>
  Object.fromEntries(
    values.split(/\s+/).map((value) => [value.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toUpperCase(), value]),
  );

module.exports = {
  ExtensionEvent,
  answer,
  asynchronous,
  call,
  enumeration,
  events,
  extension,
  fire,
  handlers,
  identify,
  lastError,
  quiet,
  receive,
  tell,
  withError,
  within,
};

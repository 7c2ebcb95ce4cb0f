// Messages and ports, which work alike at both ends. https://developer.chrome.com/docs/extensions/develop/concepts/messaging

const { ExtensionEvent, fire, handlers, withError } = require("./channel.js");

/**
 * Takes a packet to the other end, and gives its answer, which is null if nobody is there.
 * @typedef {(packet: object) => Promise<Input>} Route
 * @typedef {{ port: Input, routes: Set<Route>, document?: string }} End
 */

const NO_RECEIVER = "Could not establish connection. Receiving end does not exist.";

const [onMessage, onConnect] = [new ExtensionEvent(), new ExtensionEvent()];

/** @type {Map<string, End>} */
const ends = new Map();

/** @type {(sender: Input) => Route} */
let routeTo;

/** @param {typeof routeTo} given */
const setRouting = (given) => void (routeTo = given);

/**
 * The first response from any of the routes.
 * @param {Route[]} routes
 * @param {unknown} message
 */
function sendMessage(routes, message) {
  const asked = routes.map((route) => route({ kind: "message", message }));
  return new Promise((resolve, reject) => {
    for (const one of asked) one.then((answer) => answer?.hasResponse && resolve(answer.response), reject);
    Promise.all(asked).then((all) => (all.some(Boolean) ? resolve(undefined) : reject(new Error(NO_RECEIVER))), reject);
  });
}

/**
 * @param {unknown} message
 * @param {object} sender
 */
function hearMessage(message, sender) {
  if (!onMessage.hasListeners()) return null;
  return new Promise((resolve) => {
    const respond = (/** @type {unknown} */ response) => resolve({ hasResponse: true, response });
    const results = fire(onMessage, message, sender, respond);
    const promised = results.filter((result) => result instanceof Promise);
    for (const promise of promised) promise.then((response) => response !== undefined && respond(response));
    if (!results.includes(true)) Promise.allSettled(promised).then(() => resolve({}));
  });
}

/**
 * @param {string} id
 * @param {string} name
 * @param {Route[]} routes
 * @param {Input} [sender]
 */
function openEnd(id, name, routes, sender) {
  const send = (/** @type {object} */ packet) =>
    end.routes.forEach((route) => route({ id, ...packet }).catch(() => {}));
  const port = {
    name,
    sender,
    onMessage: new ExtensionEvent(),
    onDisconnect: new ExtensionEvent(),
    /** @param {unknown} message */
    postMessage(message) {
      if (!ends.has(id)) throw new Error("Attempting to use a disconnected port object");
      send({ kind: "post", message });
    },
    disconnect: () => void (ends.delete(id) && send({ kind: "disconnect" })),
  };
  const end = { port, routes: new Set(routes), document: sender?.documentId };
  ends.set(id, end);
  return end;
}

/** @param {string} id */
function close(id) {
  const port = ends.get(id)?.port;
  if (ends.delete(id)) fire(port.onDisconnect, port);
}

/**
 * @param {Route[]} routes
 * @param {string} [name]
 */
function connect(routes, name = "") {
  const id = `${Math.random()}${Math.random()}`;
  const end = openEnd(id, name, routes);
  const drop = (/** @type {Route} */ route) => end.routes.delete(route) && !end.routes.size;
  for (const route of routes) {
    route({ kind: "connect", id, name })
      .catch(() => null)
      .then((answer) => !answer && drop(route) && withError(NO_RECEIVER, () => close(id)));
  }
  return end.port;
}

handlers.receive = ({ kind, id, name, message }, sender) => {
  const end = ends.get(id);
  if (kind === "message") return hearMessage(message, sender);
  if (kind === "connect" && !end && onConnect.hasListeners()) {
    return fire(onConnect, openEnd(id, name, [routeTo(sender)], sender).port).length;
  }
  if (end && kind === "post") fire(end.port.onMessage, message, end.port);
  if (end && kind === "disconnect") close(id);
  return end && {};
};

handlers.unloaded = (document) => ends.forEach((end, id) => end.document === document && close(id));

module.exports = { connect, onConnect, onMessage, sendMessage, setRouting };

// Messages and ports, which work alike at both ends. https://developer.chrome.com/docs/extensions/develop/concepts/messaging

const { ExtensionEvent, extension, fire, handlers, withError } = require("./channel.js");

/**
 * Takes a packet to the other end, and gives its answer, which is null if nobody is there.
 * @typedef {(packet: object) => Promise<Input>} Route
 * @typedef {{ port: Input, routes: Set<Route>, document?: string }} End
 */

const NO_RECEIVER = "Could not establish connection. Receiving end does not exist.";

const [onMessage, onConnect] = [new ExtensionEvent(), new ExtensionEvent()];

/** @type {Map<string, End>} */
const ends = new Map();

/** @type {Map<string, (answer: Input) => void>} For each message whose response may come in a packet of its own. */
const awaited = new Map();

/** @type {(sender: Input) => Route} */
let routeTo;
/** @type {((sender: Input) => Promise<unknown>) | undefined} Resolves when a sender is to be kept waiting no longer. */
let whenIdle;

/**
 * @param {typeof routeTo} route
 * @param {typeof whenIdle} [idle]
 */
const setRouting = (route, idle) => void ([routeTo, whenIdle] = [route, idle]);

const newId = () => `${Math.random()}${Math.random()}`;

/**
 * The first response from any of the routes.
 * @param {Route[]} routes
 * @param {unknown} message
 */
function sendMessage(routes, message) {
  const [id, { promise, resolve, reject }] = [newId(), Promise.withResolvers()];
  const take = (/** @type {Input} */ { response, error }) =>
    error === undefined ? resolve(response) : reject(new Error(error));
  awaited.set(id, take);
  const asked = routes.map((route) => route({ kind: "message", id, message }));
  for (const one of asked) one.then((answer) => answer?.hasResponse && take(answer), reject);
  Promise.all(asked).then((all) => {
    if (!all.some(Boolean)) reject(new Error(NO_RECEIVER));
    else if (!all.some((answer) => answer?.isLate)) resolve(undefined);
  }, reject);
  return promise.finally(() => awaited.delete(id));
}

/**
 * Many a listener promises a response and never gives it. So the sender is let go when there is no work left that could
 * give one, and any response that does come is sent after it.
 * @param {string} id
 * @param {unknown} message
 * @param {object} sender
 */
async function hearMessage(id, message, sender) {
  if (!onMessage.hasListeners()) return null;
  const { promise, resolve } = Promise.withResolvers();
  const respond = (/** @type {unknown} */ response) => resolve({ hasResponse: true, response });
  const fail = (/** @type {Input} */ error) => resolve({ hasResponse: true, error: `${error?.message ?? error}` });
  const results = fire(onMessage, message, sender, respond);
  const promised = results.filter((result) => result instanceof Promise);
  for (const one of promised) one.then((response) => response !== undefined && respond(response), fail);
  if (!results.includes(true)) Promise.allSettled(promised).then(() => resolve({}));
  const isOpen = results.includes(true) || promised.length > 0;
  const early = await (isOpen ? Promise.race([promise, null]) : promise);
  const answer = early ?? (await Promise.race(whenIdle ? [promise, whenIdle(sender)] : [promise]));
  if (!answer) promise.then((message) => routeTo(sender)({ kind: "response", id, message }));
  return answer ?? { isLate: true };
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
  const id = newId();
  const end = openEnd(id, name, routes);
  const drop = (/** @type {Route} */ route) => end.routes.delete(route) && !end.routes.size;
  for (const route of routes) {
    route({ kind: "connect", id, name })
      .catch(() => null)
      .then((answer) => {
        if (answer) end.document = answer.document;
        else if (drop(route)) withError(NO_RECEIVER, () => close(id));
      });
  }
  return end.port;
}

handlers.receive = ({ kind, id, name, message }, sender, document) => {
  const end = ends.get(id);
  extension.tab = sender.tab?.id ?? extension.tab;
  if (kind === "message") return hearMessage(id, message, sender);
  if (kind === "response") awaited.get(id)?.(message);
  if (kind === "connect" && !end && onConnect.hasListeners()) {
    fire(onConnect, openEnd(id, name, [routeTo(sender)], sender).port);
    return { document };
  }
  if (end && kind === "post") fire(end.port.onMessage, message, end.port);
  if (end && kind === "disconnect") close(id);
  return end && {};
};

handlers.unloaded = (document) => ends.forEach((end, id) => end.document === document && close(id));

module.exports = { connect, onConnect, onMessage, sendMessage, setRouting };

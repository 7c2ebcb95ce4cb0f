// The one way in which the library's requests reach the host.

const host = require("../host");

/**
 * @typedef {import("../host").HostResponse} HostResponse
 * @typedef {Partial<import("../host").HostRequest> & { url: string, held?: HostResponse | null }} Outgoing
 */

/** @type {Omit<import("../host").HostRequest, "url">} */
const PLAIN = {
  method: "GET",
  headers: [],
  body: null,
  resource: "fetch",
  mode: "cors",
  credentials: "same-origin",
  redirect: "follow",
  integrity: "",
  hidesReferrer: false,
};

/**
 * What is behind a `blob:` URL now. A request keeps that, though the URL be revoked before it is sent.
 * @param {string} url
 */
function holdBlob(url) {
  return url.startsWith("blob:") ? host.fetchNow({ ...PLAIN, url }) : undefined;
}

/** @param {Outgoing} request */
function heldReply({ held, method = "GET" }) {
  return held && method === "GET" ? { ...held, body: held.body.slice(0) } : null;
}

/**
 * Starts a request, and gives the function that abandons it.
 * @param {Outgoing} request
 * @param {(reply: HostResponse | null) => void} onReply Null is a network error.
 * @param {import("../host").OnPiece} [onPiece] With it, the reply may come before the end of its body.
 * @returns {() => void}
 */
function send(request, onReply, onPiece) {
  if (request.held === undefined) {
    const id = host.fetch({ ...PLAIN, ...request }, onReply, onPiece);
    return () => host.abortFetch(id);
  }
  let isWanted = true;
  host.queueTask(() => isWanted && onReply(heldReply(request)));
  return () => void (isWanted = false);
}

/** @param {Outgoing} request */
function sendAndWait(request) {
  return request.held === undefined ? host.fetchNow({ ...PLAIN, ...request }) : heldReply(request);
}

module.exports = { PLAIN, holdBlob, send, sendAndWait };

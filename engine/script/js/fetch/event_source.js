// https://html.spec.whatwg.org/#server-sent-events

const host = require("../host");
const { EventTarget, defineHandlers, fire } = require("../dom/event_target.js");
const { fireKind } = require("../dom/events.js");
const { dictionary } = require("../idl_types.js");
const { constants, expose, needs } = require("../webidl.js");
const { headerValue } = require("./headers.js");
const { extractType } = require("./media_type.js");
const { holdBlob, send } = require("./transport.js");

const [CONNECTING, OPEN, CLOSED] = [0, 1, 2];

/** Reads one connection's bytes. https://html.spec.whatwg.org/#event-stream-interpretation */
class EventReader {
  #decoder = host.newDecoder("utf-8", false);
  /** The start of a line whose end has not come. */
  #line = "";
  #endedInReturn = false;
  #type = "";
  /** @type {string[]} */
  #data = [];
  #id;
  #settings;
  #onEvent;

  /**
   * @param {{ lastEventId: string, retry: number }} settings What outlasts the connection.
   * @param {(type: string, data: string) => void} onEvent
   */
  constructor(settings, onEvent) {
    this.#id = settings.lastEventId;
    this.#settings = settings;
    this.#onEvent = onEvent;
  }

  /** @param {ArrayBuffer} buffer */
  add(buffer) {
    const [text] = host.decodeMore(this.#decoder, new Uint8Array(buffer), false);
    if (!text) return;
    const lines = (this.#endedInReturn ? text.replace(/^\n/, "") : text).split(/\r\n?|\n/);
    this.#endedInReturn = text.endsWith("\r");
    lines[0] = this.#line + lines[0];
    this.#line = lines.pop() ?? "";
    for (const line of lines) this.#read(line);
  }

  /** @param {string} line */
  #read(line) {
    if (line === "") return this.#endEvent();
    const colon = line.includes(":") ? line.indexOf(":") : line.length;
    const [field, value] = [line.slice(0, colon), line.slice(colon + (line[colon + 1] === " " ? 2 : 1))];
    if (field === "data") this.#data.push(value);
    else if (field === "event") this.#type = value;
    else if (field === "id" && !value.includes("\0")) this.#id = value;
    else if (field === "retry" && /^\d+$/.test(value)) this.#settings.retry = Math.min(+value, 2 ** 31 - 1);
  }

  #endEvent() {
    const [type, data] = [this.#type || "message", this.#data];
    [this.#type, this.#data, this.#settings.lastEventId] = ["", [], this.#id];
    if (data.length > 0) this.#onEvent(type, data.join("\n"));
  }
}

class EventSource extends EventTarget {
  #url;
  #withCredentials;
  #state = CONNECTING;
  #settings = { lastEventId: "", retry: 3000 };
  /** Ends the connection, or the wait for the next. */
  #stop = () => {};

  /**
   * @param {Input} address
   * @param {Input} [init]
   */
  constructor(address, init = undefined) {
    needs(1, arguments);
    super();
    const url = host.resolve(address);
    if (url === null) throw new DOMException(`"${address}" is not a valid URL.`, "SyntaxError");
    this.#url = url;
    this.#withCredentials = !!dictionary(init).withCredentials;
    this.#connect();
  }

  get url() {
    return this.#url;
  }
  get withCredentials() {
    return this.#withCredentials;
  }
  get readyState() {
    return this.#state;
  }

  close() {
    this.#state = CLOSED;
    this.#stop();
  }

  #connect() {
    const [url, { lastEventId }] = [this.#url, this.#settings];
    /** @type {Pair[]} */
    const headers = [["accept", "text/event-stream"]];
    if (lastEventId) headers.push(["last-event-id", host.binaryString(new Uint8Array(host.encode(lastEventId)))]);
    const credentials = this.#withCredentials ? "include" : "same-origin";
    /** @type {EventReader | null} */
    let reader;
    this.#stop = send(
      { url, held: holdBlob(url), headers, resource: "eventsource", credentials },
      (/** @type {import("../host").HostResponse | null} */ reply) => {
        reader = this.#open(reply);
        if (!reply || !reader) return;
        reader.add(reply.body);
        if (!reply.isOpen) this.#reconnect();
      },
      (/** @type {import("../host").Piece} */ { kind, data }) =>
        kind === "bytes" ? reader?.add(data) : this.#reconnect(),
    );
  }

  /** @param {import("../host").HostResponse | null} reply */
  #open(reply) {
    const type = reply && extractType(headerValue(reply.headers, "content-type"));
    // A request that got no reply is not made again: most often it was refused, and would be once more.
    if (reply?.status !== 200 || type?.essence !== "text/event-stream") {
      this.#state = CLOSED;
      this.#stop();
      fire(this, "error");
      return null;
    }
    const origin = host.urlPart(reply.url, "origin");
    this.#state = OPEN;
    fire(this, "open");
    return new EventReader(this.#settings, (type, data) => {
      const { lastEventId } = this.#settings;
      if (this.#state === OPEN) fireKind(this, "MessageEvent", type, { data, origin, lastEventId });
    });
  }

  #reconnect() {
    if (this.#state === CLOSED) return;
    this.#state = CONNECTING;
    const timer = host.later(() => this.#connect(), this.#settings.retry);
    this.#stop = () => host.cancelLater(timer);
    fire(this, "error");
  }
}

constants(EventSource, ["CONNECTING", "OPEN", "CLOSED"]);
defineHandlers(EventSource, "error message open");
expose(EventSource);
module.exports = { EventSource };

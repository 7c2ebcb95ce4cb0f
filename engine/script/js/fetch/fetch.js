// https://fetch.spec.whatwg.org/#fetch-api

const host = require("../host");
const { listen } = require("../dom/event_target.js");
const { attributes, expose } = require("../webidl.js");
const { extractBody } = require("./body.js");
const { Headers, checkedMethod, combined, received } = require("./headers.js");

/**
 * The fields of each request and response. `bytes` is the body.
 * @type {WeakMap<object, Record<string, Input>>}
 */
const states = new WeakMap();

/** @param {object} message */
function stateOf(message) {
  const state = states.get(message);
  if (!state) throw new TypeError("Illegal invocation");
  return state;
}

/**
 * @param {Function} Class
 * @param {Record<string, Input>} state
 */
function fromState({ prototype }, state) {
  const message = Object.create(prototype);
  states.set(message, state);
  return message;
}

/**
 * Takes the body, which can be done once.
 * @param {object} message
 * @returns {Uint8Array<ArrayBuffer>}
 */
function consume(message) {
  const state = stateOf(message);
  if (state.bodyUsed) throw new TypeError("The body has already been read.");
  state.bodyUsed = state.bytes !== null;
  return state.bytes ?? new Uint8Array();
}

/**
 * @param {Function} Class
 * @param {object} message
 */
function clone(Class, message) {
  const state = stateOf(message);
  if (state.bodyUsed) throw new TypeError("The body has already been read.");
  return fromState(Class, { ...state, headers: received(combined(state.headers)) });
}

/** @type {Members<object>} */
const Body = {
  async arrayBuffer() {
    return consume(this).slice().buffer;
  },
  async bytes() {
    return consume(this).slice();
  },
  async json() {
    return JSON.parse(host.decode(consume(this)));
  },
  async text() {
    return host.decode(consume(this));
  },

  async blob() {
    const { Blob } = require("../file.js");
    return new Blob([consume(this)], { type: stateOf(this).headers.get("content-type") });
  },
};

const REQUEST_DEFAULTS = {
  method: "GET",
  mode: "cors",
  credentials: "same-origin",
  redirect: "follow",
  cache: "default",
  referrer: "about:client",
  referrerPolicy: "",
  integrity: "",
  keepalive: false,
  signal: null,
};

class Request {
  /**
   * @param {Input} input
   * @param {Input} [init]
   */
  constructor(input, init = undefined) {
    const source = states.get(input);
    const url = source?.url ?? host.resolve(input);
    if (!url) throw new TypeError(`Failed to parse URL from ${input}`);
    /** @type {Record<string, Input>} */
    const state = { url, bodyUsed: false, headers: new Headers(init?.headers ?? source?.headers) };
    for (const [name, fallback] of Object.entries(REQUEST_DEFAULTS))
      state[name] = init?.[name] ?? source?.[name] ?? fallback;
    state.method = checkedMethod(state.method);
    state.bytes = extractBody(init?.body, state.headers) ?? (source?.bytes ? consume(input) : null);
    if (state.bytes && /^(GET|HEAD)$/.test(state.method))
      throw new TypeError("A GET or HEAD request cannot have a body.");
    states.set(this, state);
  }

  get signal() {
    return (stateOf(this).signal ??= new (require("../dom/abort.js").AbortSignal)());
  }

  clone() {
    return clone(Request, this);
  }
}

const RESPONSE_DEFAULTS = {
  type: "default",
  url: "",
  redirected: false,
  status: 200,
  statusText: "",
  bytes: null,
  bodyUsed: false,
};

class Response {
  /**
   * @param {Input} [body]
   * @param {Input} [init]
   */
  constructor(body = null, init = undefined) {
    const [status, statusText, headers] = [
      +(init?.status ?? 200),
      `${init?.statusText ?? ""}`,
      new Headers(init?.headers),
    ];
    if (!(status >= 200 && status < 600)) throw new RangeError(`${status} is not a valid status.`);
    states.set(this, { ...RESPONSE_DEFAULTS, status, statusText, headers, bytes: extractBody(body, headers) });
  }

  static error() {
    return fromState(Response, { ...RESPONSE_DEFAULTS, type: "error", status: 0, headers: new Headers() });
  }

  /**
   * @param {unknown} data
   * @param {Input} [init]
   */
  static json(data, init = undefined) {
    const headers = new Headers(init?.headers);
    if (!headers.has("content-type")) headers.set("content-type", "application/json");
    return new Response(JSON.stringify(data), { ...init, headers });
  }

  /** @param {Input} url */
  static redirect(url, status = 302) {
    return new Response(null, { status, headers: { location: host.resolve(url) } });
  }

  get ok() {
    return stateOf(this).status >= 200 && stateOf(this).status < 300;
  }

  clone() {
    return clone(Response, this);
  }
}

/**
 * @param {Input} input
 * @param {Input} [init]
 */
function fetch(input, init = undefined) {
  return new Promise((resolve, reject) => {
    const { url, method, headers, bytes, mode, credentials, redirect, keepalive, signal } = stateOf(
      new Request(input, init),
    );
    if (signal?.aborted) throw signal.reason;
    const resource = keepalive && method !== "GET" ? "beacon" : "fetch";
    const id = host.fetch(
      { url, method, headers: combined(headers), body: bytes, resource, mode, credentials, redirect },
      (reply) => {
        if (!reply) return reject(new TypeError("Failed to fetch"));
        const state = {
          ...reply,
          headers: received(reply.headers),
          bytes: new Uint8Array(reply.body),
          bodyUsed: false,
        };
        resolve(fromState(Response, state));
      },
    );
    if (!signal) return;
    listen(signal, "abort", () => {
      host.abortFetch(id);
      reject(signal.reason);
    });
  });
}

/** @type {(message: object, name: string) => unknown} */
const field = (message, name) => stateOf(message)[name];
const requestFields = Object.keys(REQUEST_DEFAULTS).filter((name) => name !== "signal");
attributes(Request.prototype, ["url", "headers", "bodyUsed", ...requestFields], field);
attributes(Response.prototype, ["type", "url", "redirected", "status", "statusText", "headers", "bodyUsed"], field);
Object.assign(Request.prototype, Body);
Object.assign(Response.prototype, Body);
expose(Request, Response);
module.exports = { Request, Response, fetch };

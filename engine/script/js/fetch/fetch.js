// https://fetch.spec.whatwg.org/#fetch-api

const host = require("../host");
const { listen } = require("../dom/event_target.js");
const { attributes, expose } = require("../webidl.js");
const { extractBody } = require("./body.js");
const { Headers, checkedMethod, combined, received } = require("./headers.js");

/**
 * The fields of each request and response. The body is `bytes`, or else `stream`.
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
 * The body for a new request or response: its bytes, or the stream that will bring them.
 * @param {Input} source
 * @param {InstanceType<typeof Headers>} headers
 */
function bodyFrom(source, headers) {
  const isStream = source?.[Symbol.toStringTag] === "ReadableStream";
  return isStream ? { bytes: null, stream: source } : { bytes: extractBody(source, headers), stream: null };
}

/** @param {object} message */
function unread(message) {
  const state = stateOf(message);
  if (state.bodyUsed || state.stream?.locked) throw new TypeError("The body has already been read.");
  return state;
}

/**
 * Takes the body, which can be done once.
 * @param {object} message
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
async function consume(message) {
  const state = unread(message);
  state.bodyUsed = !!(state.bytes ?? state.stream);
  if (state.bytes || !state.stream) return state.bytes ?? new Uint8Array();
  return require("../file.js").joinBytes(await Array.fromAsync(state.stream));
}

/**
 * @param {Function} Class
 * @param {object} message
 */
function clone(Class, message) {
  const state = unread(message);
  const [own, stream] = state.stream && !state.bytes ? state.stream.tee() : [state.stream, null];
  state.stream = own;
  return fromState(Class, { ...state, stream, headers: received(combined(state.headers)) });
}

/** @param {object} message */
function streamOf(message) {
  const state = stateOf(message);
  const pull = (/** @type {Input} */ controller) => {
    if (!state.bodyUsed && state.bytes.length > 0) controller.enqueue(state.bytes.slice());
    state.bodyUsed = true;
    controller.close();
  };
  return (state.stream ??=
    state.bytes && new (require("../streams/readable.js").ReadableStream)({ type: "bytes", pull }));
}

/** @type {Members<object>} */
const Body = {
  async arrayBuffer() {
    return (await consume(this)).slice().buffer;
  },
  async bytes() {
    return (await consume(this)).slice();
  },
  async json() {
    return JSON.parse(host.decode(await consume(this)));
  },
  async text() {
    return host.decode(await consume(this));
  },

  async blob() {
    const { Blob } = require("../file.js");
    return new Blob([await consume(this)], { type: stateOf(this).headers.get("content-type") });
  },

  /** Only for a body that is URL-encoded. */
  async formData() {
    const data = new (require("./form_data.js").FormData)();
    for (const pair of host.parseQuery(host.decode(await consume(this)))) data.append(...pair);
    return data;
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
    const takesOver = init?.body == null && (source?.bytes ?? source?.stream);
    Object.assign(state, bodyFrom(takesOver ? (unread(input).bytes ?? source?.stream) : init?.body, state.headers));
    if (source && takesOver) source.bodyUsed = true;
    if (state.bytes && /^(GET|HEAD)$/.test(state.method))
      throw new TypeError("A GET or HEAD request cannot have a body.");
    states.set(this, state);
  }

  get signal() {
    return (stateOf(this).signal ??= require("../dom/abort.js").dependentSignal([]));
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
    states.set(this, { ...RESPONSE_DEFAULTS, status, statusText, headers, ...bodyFrom(body, headers) });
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
    const { url, method, headers, bytes, stream, mode, credentials, redirect, keepalive, signal } = stateOf(
      new Request(input, init),
    );
    if (signal?.aborted) throw signal.reason;
    if (stream && !bytes) throw new TypeError("A stream cannot be sent.");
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
for (const { prototype } of [Request, Response]) attributes(Object.assign(prototype, Body), ["body"], streamOf);
expose(Request, Response);
module.exports = { Request, Response, fetch };

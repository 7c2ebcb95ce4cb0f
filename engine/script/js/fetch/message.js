// What `Request` and `Response` share. https://fetch.spec.whatwg.org/#body-mixin

const host = require("../host");
const { attributes } = require("../webidl.js");
const { headerValue, headersOf } = require("./headers.js");

/**
 * The fields of a request or response.
 * @typedef {object} Shared
 * @property {import("./headers.js").List} list
 * @property {InstanceType<typeof import("./body.js").Body> | null} body
 * @property {object} [headers] Made when the page asks.
 * @property {typeof FORMATS} [formats] Those of the frame that made it, whose objects a read gives.
 * @typedef {Shared & Record<string, Input>} Message
 */

/** @typedef {() => import("../host").MediaType | null} TypeOf */

/** @type {Record<string, (bytes: Uint8Array<ArrayBuffer>, typeOf: TypeOf) => unknown>} */
const FORMATS = {
  arrayBuffer: (bytes) => bytes.slice().buffer,
  blob: (bytes, typeOf) => require("../file.js").blobOf(bytes, typeOf()?.text.toLowerCase() ?? ""),
  bytes: (bytes) => bytes.slice(),
  formData: (bytes, typeOf) => require("./form_data.js").parseFormData(bytes, typeOf()),
  json: (bytes) => JSON.parse(host.decodeUtf8(bytes)),
  text: (bytes) => host.decodeUtf8(bytes),
};

/** @param {Message} message */
function expectUsable({ body }) {
  if (body?.isUnusable) throw new TypeError("The body has already been read.");
}

/**
 * @param {Message} message
 * @returns {Message}
 */
function copyOf(message) {
  expectUsable(message);
  const list = { pairs: message.list.pairs.slice(), guard: message.list.guard };
  return { ...message, list, headers: undefined, body: message.body?.clone() ?? null };
}

/**
 * @param {Message} message
 * @param {string} format
 * @param {(result: unknown) => void} resolve
 * @param {(reason: unknown) => void} reject
 */
function read(message, format, resolve, reject) {
  expectUsable(message);
  const typeOf = () => require("./media_type.js").extractType(headerValue(message.list.pairs, "content-type"));
  const finish = (/** @type {Uint8Array<ArrayBuffer>} */ bytes) => {
    try {
      resolve(message.formats?.[format](bytes, typeOf));
    } catch (error) {
      reject(error);
    }
  };
  if (message.body) message.body.readAll(finish, reject);
  else finish(new Uint8Array());
}

/**
 * Gives a class its headers, its body and attributes for these fields, and gives the ways to its instances' fields.
 * @param {Function} Class
 * @param {string} fields
 */
function defineMessage({ name, prototype }, fields) {
  /** @type {WeakMap<object, Message>} */
  const messages = host.shared(name, () => new WeakMap());
  const messageOf = (/** @type {Input} */ object) => {
    const message = messages.get(object);
    if (!message) throw new TypeError(`The value is not a ${name}.`);
    return message;
  };
  attributes(prototype, fields.split(" "), (object, field) => messageOf(object)[field]);
  attributes(prototype, ["headers"], (object) => (messageOf(object).headers ??= headersOf(messageOf(object).list)));
  attributes(prototype, ["body"], (object) => messageOf(object).body?.stream ?? null);
  attributes(prototype, ["bodyUsed"], (object) => !!messageOf(object).body?.isUsed);
  for (const format of Object.keys(FORMATS)) {
    /** @type {Members<object>} */
    const methods = {
      [format]() {
        return new Promise((resolve, reject) => read(messageOf(this), format, resolve, reject));
      },
    };
    Object.assign(prototype, methods);
  }
  /** @param {Message} message */
  function wrap(message, object = Object.create(prototype)) {
    message.formats = FORMATS;
    messages.set(object, message);
    return object;
  }
  return { messages, messageOf, wrap };
}

module.exports = { copyOf, defineMessage, expectUsable };

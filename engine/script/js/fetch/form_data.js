// https://xhr.spec.whatwg.org/#interface-formdata

const host = require("../host");
const { File, blobBytes, contentOf } = require("../file.js");
const { optional, usvString } = require("../idl_types.js");
const { pairIterable, valuesOf, withPair, without } = require("../pairs.js");
const { expose, needs } = require("../webidl.js");

/** @typedef {[name: string, value: string | InstanceType<typeof File>]} Entry */

/** @type {WeakMap<object, Entry[]>} */
const lists = host.shared("form data", () => new WeakMap());

/** @param {Input} data */
function entriesIn(data) {
  const entries = lists.get(data);
  if (!entries) throw new TypeError("The value is not a FormData.");
  return entries;
}

/**
 * https://html.spec.whatwg.org/#create-an-entry
 * @param {Input[]} list A name, a value and perhaps a file's name.
 * @returns {Entry}
 */
function entry(list) {
  needs(2, list);
  const [name, value] = [usvString(list[0]), list[1]];
  if (list.length === 2 && !blobBytes(value)) return [name, usvString(value)];
  const [content, filename] = [contentOf(value), optional(list[2], usvString)];
  if (filename === undefined && content.name !== undefined) return [name, value];
  return [name, new File([value], filename ?? "blob", content)];
}

class FormData {
  /**
   * @param {Element} [form]
   * @param {Element} [submitter]
   */
  constructor(form = undefined, submitter = undefined) {
    lists.set(this, form === undefined ? [] : require("../html/forms.js").entriesOf(form, submitter));
  }

  /** @param {Input} name */
  get(name) {
    needs(1, arguments);
    return valuesOf(entriesIn(this), usvString(name))[0] ?? null;
  }

  /** @param {Input} name */
  getAll(name) {
    needs(1, arguments);
    return valuesOf(entriesIn(this), usvString(name));
  }

  /** @param {Input} name */
  has(name) {
    needs(1, arguments);
    return valuesOf(entriesIn(this), usvString(name)).length > 0;
  }

  /** @param {Input[]} list */
  append(...list) {
    entriesIn(this).push(entry(list));
  }
  /** @param {Input[]} list */
  set(...list) {
    lists.set(this, withPair(entriesIn(this), entry(list)));
  }

  /** @param {Input} name */
  delete(name) {
    needs(1, arguments);
    lists.set(this, without(entriesIn(this), usvString(name)));
  }
}

/**
 * https://fetch.spec.whatwg.org/#dom-body-formdata
 * @param {Uint8Array} bytes
 * @param {import("../host").MediaType | null} type
 */
function parseFormData(bytes, type) {
  const [data, boundary] = [new FormData(), require("./media_type.js").parameter(type, "boundary")];
  if (type?.essence === "application/x-www-form-urlencoded") {
    lists.set(data, host.parseQuery(host.decodeUtf8(bytes, true)));
  } else if (type?.essence === "multipart/form-data" && boundary) {
    lists.set(data, require("./multipart.js").decodeMultipart(bytes, boundary));
  } else {
    throw new TypeError("The body's type is not that of a form.");
  }
  return data;
}

function newBoundary() {
  return `----FormBoundary${require("../crypto.js").randomUUID()}`;
}

pairIterable(FormData, entriesIn);
expose(FormData);
module.exports = { FormData, entriesIn, newBoundary, parseFormData };

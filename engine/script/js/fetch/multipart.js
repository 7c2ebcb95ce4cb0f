// `multipart/form-data`, in both directions. https://html.spec.whatwg.org/#multipart-form-data

const host = require("../host");
const { File, contentOf } = require("../file.js");
const { concatenate } = require("../idl_types.js");

/** @typedef {import("./form_data.js").Entry} Entry */

/** @type {(text: string) => string} */
const withCrLf = (text) => text.replace(/\r\n?|\n/g, "\r\n");
/** @type {(text: string) => string} */
const quoted = (text) => `"${text.replace(/["\r\n]/g, (sign) => host.encodeQuery(sign))}"`;
/** @type {(text: string) => Uint8Array} */
const encoded = (text) => new Uint8Array(host.encode(text));

/**
 * @param {Entry[]} entries
 * @returns {[bytes: Uint8Array<ArrayBuffer>, type: string]}
 */
function encodeMultipart(entries) {
  const boundary = require("./form_data.js").newBoundary();
  const chunks = entries.flatMap(([name, value]) => {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(withCrLf(name))}`;
    if (typeof value === "string") return [encoded(`${head}\r\n\r\n${withCrLf(value)}\r\n`)];
    const file = contentOf(value);
    const type = file.type || "application/octet-stream";
    return [
      encoded(`${head}; filename=${quoted(file.name ?? "")}\r\nContent-Type: ${type}\r\n\r\n`),
      file.bytes,
      encoded("\r\n"),
    ];
  });
  return [concatenate([...chunks, encoded(`--${boundary}--\r\n`)]), `multipart/form-data; boundary=${boundary}`];
}

/**
 * @param {Uint8Array} bytes
 * @param {string} boundary
 * @returns {Entry[]}
 */
function decodeMultipart(bytes, boundary) {
  // One character for each byte, so that places in it are places in the bytes.
  const text = host.binaryString(bytes);
  const [entries, delimiter] = [/** @type {Entry[]} */ ([]), `\r\n--${boundary}`];
  const find = (/** @type {string} */ sought, /** @type {number} */ from) => {
    const place = text.indexOf(sought, from);
    if (place < 0) throw new TypeError("The body is not valid multipart/form-data.");
    return place;
  };
  let start = text.startsWith(delimiter.slice(2)) ? delimiter.length - 2 : find(delimiter, 0) + delimiter.length;
  while (!text.startsWith("--", start)) {
    const content = find("\r\n\r\n", start) + 4;
    const end = find(delimiter, content);
    entries.push(decodePart(host.decodeUtf8(bytes.subarray(start, content)), bytes.subarray(content, end)));
    start = end + delimiter.length;
  }
  return entries;
}

/**
 * @param {string} head
 * @param {Uint8Array} content
 * @returns {Entry}
 */
function decodePart(head, content) {
  const disposition = /^content-disposition:\s*form-data(.*)/im.exec(head)?.[1] ?? "";
  const parameters = new Map();
  for (const [, key, inQuotes, bare] of disposition.matchAll(/;\s*([\w*]+)=(?:"([^"]*)"|([^;\s]*))/g))
    parameters.set(key.toLowerCase(), inQuotes ?? bare);
  if (!parameters.has("name")) throw new TypeError("A part of the body has no name.");
  if (!parameters.has("filename")) return [parameters.get("name"), host.decodeUtf8(content, true)];
  const type = /^content-type:(.*)/im.exec(head)?.[1].trim() ?? "text/plain";
  return [parameters.get("name"), new File([content], parameters.get("filename"), { type })];
}

module.exports = { decodeMultipart, encodeMultipart };

// What a request or response carries.

const host = require("../host");
const { bytesOf } = require("../webidl.js");

/**
 * The bytes of a body. Its type goes into `headers`, unless they name one.
 * https://fetch.spec.whatwg.org/#concept-bodyinit-extract
 * @param {Input} source
 * @param {{ has(name: string): boolean, set(name: string, value: string): void }} headers
 */
function extractBody(source, headers) {
  if (source == null) return null;
  const [bytes, type] = bytesAndType(source);
  if (type && !headers.has("content-type")) headers.set("content-type", type);
  return bytes;
}

/**
 * @param {Input} source
 * @returns {[bytes: Uint8Array, type: string]}
 */
function bytesAndType(source) {
  const encoded = () => new Uint8Array(host.encode(source));
  // By tag, so that a plain text body loads none of these files.
  switch (source[Symbol.toStringTag]) {
    case "URLSearchParams":
      return [encoded(), "application/x-www-form-urlencoded;charset=UTF-8"];
    case "FormData":
      return require("./form_data.js").multipart(source);
    case "Blob":
    case "File":
      return [require("../file.js").joinBytes([source]), source.type];
  }
  const bytes = bytesOf(source);
  return bytes ? [bytes.slice(), ""] : [encoded(), "text/plain;charset=UTF-8"];
}

module.exports = { extractBody };

// The value of `Content-Type`. https://fetch.spec.whatwg.org/#concept-header-extract-mime-type

const host = require("../host");

/**
 * The last type in a list that is valid. A charset carries over from an earlier mention of the same type.
 * @param {string | null} header
 */
function extractType(header) {
  /** @type {import("../host").MediaType | null} */
  let found = null;
  let charset;
  for (const item of header?.match(/(?:"(?:\\.?|[^"\\])*"?|[^,"])+/g) ?? []) {
    let type = host.parseMediaType(item);
    if (!type || type.essence === "*/*") continue;
    if (type.essence !== found?.essence) charset = parameter(type, "charset");
    else if (charset && !parameter(type, "charset")) type = host.parseMediaType(`${type.text};charset="${charset}"`);
    found = type;
  }
  return found;
}

/**
 * @param {import("../host").MediaType | null} type
 * @param {string} name
 */
function parameter(type, name) {
  return type?.parameters.find((pair) => pair[0] === name)?.[1];
}

/** @param {string | null} header */
function charsetOf(header) {
  return parameter(extractType(header), "charset");
}

module.exports = { charsetOf, extractType, parameter };

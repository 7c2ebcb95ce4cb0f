// Objects such as `Intl` and `WebAssembly`.

/**
 * An object with this name as its tag, whose members are not enumerable.
 * @param {string} name
 * @param {Record<string, unknown>} members
 */
function namespace(name, members) {
  const object = Object.defineProperty({}, Symbol.toStringTag, { value: name, configurable: true });
  for (const [key, value] of Object.entries(members)) {
    Object.defineProperty(object, key, { value, writable: true, configurable: true });
  }
  return object;
}

module.exports = { namespace };

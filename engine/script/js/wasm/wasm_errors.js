// https://webassembly.github.io/spec/js-api/#error-objects

class CompileError extends Error {}
class LinkError extends Error {}
class RuntimeError extends Error {}

for (const { name, prototype } of [CompileError, LinkError, RuntimeError]) {
  Object.defineProperty(prototype, "name", { value: name, writable: true, configurable: true });
}

const ERRORS = { CompileError, LinkError, RangeError, RuntimeError, TypeError };

/**
 * For the native side.
 * @param {keyof typeof ERRORS} name
 * @param {string} message
 */
function makeError(name, message) {
  return new ERRORS[name](message);
}

module.exports = { CompileError, LinkError, RuntimeError, makeError };

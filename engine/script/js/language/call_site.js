// The methods of V8's call sites that QuickJS's lack. https://v8.dev/docs/stack-trace-api#customizing-stack-traces

/** @type {Members<Input>} */
const methods = {
  getThis: () => undefined,
  getTypeName: () => null,
  getMethodName: () => null,
  getEvalOrigin: () => undefined,
  getPromiseIndex: () => null,
  isAsync: () => false,
  isEval: () => false,
  isPromiseAll: () => false,
  isToplevel: () => true,
  getScriptNameOrSourceURL() {
    return this.getFileName();
  },
  toString() {
    const name = this.getFunctionName();
    const place = this.isNative()
      ? "native"
      : `${this.getFileName()}:${this.getLineNumber()}:${this.getColumnNumber()}`;
    return name && name !== "<eval>" ? `${name} (${place})` : place;
  },
};

/**
 * Adds the methods. Their prototype can only be found by having an error prepared.
 * @param {(this: unknown, prepare: unknown) => void} setPrepare The engine's own setter of `Error.prepareStackTrace`.
 */
function extendCallSites(setPrepare) {
  const { stackTraceLimit } = /** @type {Input} */ (Error);
  setPrepare.call(Error, (/** @type {Error} */ _, /** @type {object[]} */ [site]) => {
    for (const [name, value] of Object.entries(methods)) {
      Object.defineProperty(Object.getPrototypeOf(site), name, { value, writable: true, configurable: true });
    }
  });
  Object.assign(Error, { stackTraceLimit: 1 });
  new Error();
  Object.assign(Error, { stackTraceLimit });
}

module.exports = { extendCallSites };

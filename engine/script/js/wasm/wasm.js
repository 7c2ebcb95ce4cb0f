// Modules, instances and the namespace. https://webassembly.github.io/spec/js-api/#webassembly-namespace

const host = require("../host");
const { bufferSource } = require("../idl_types.js");
const { namespace } = require("../language/namespace.js");
const { expose } = require("../webidl.js");
const { CompileError, LinkError, RuntimeError } = require("./wasm_errors.js");
const { Global, Memory, Table, exportedItem, importedItem } = require("./wasm_items.js");
const { exportedFunction, importedFunction, isReference, toWasm } = require("./wasm_values.js");

/** @type {(module: Input) => object} */
let compiledOf;

class Module {
  #compiled;

  static {
    compiledOf = (module) => module.#compiled;
  }

  /** @param {Input} source */
  constructor(source) {
    this.#compiled = host.wasmCompile(bufferSource(source));
  }

  /** @param {Module} module */
  static imports(module) {
    return host.wasmImports(module.#compiled).map(({ module, name, kind }) => ({ module, name, kind }));
  }

  /** @param {Module} module */
  static exports(module) {
    return host.wasmExports(module.#compiled).map(([name, kind]) => ({ name, kind }));
  }

  /**
   * @param {Module} module
   * @param {Input} name
   */
  static customSections(module, name) {
    return host.wasmSections(module.#compiled, name);
  }
}

class Instance {
  #exports = Object.create(null);

  /**
   * @param {Input} module
   * @param {Input} imports
   */
  constructor(module, imports = undefined) {
    const compiled = compiledOf(module);
    const ids = host.wasmImports(compiled).map((wanted) => resolveImport(wanted, imports));
    const exported = host.wasmInstantiate(compiled, ids);
    host.wasmExports(compiled).forEach(([name, kind], index) => {
      this.#exports[name] =
        kind === "function" ? exportedFunction(exported[index]) : exportedItem(kind, exported[index]);
    });
    Object.freeze(this.#exports);
  }

  get exports() {
    return this.#exports;
  }
}

/**
 * https://webassembly.github.io/spec/js-api/#read-the-imports
 * @param {ReturnType<typeof host.wasmImports>[number]} wanted
 * @param {Input} imports
 * @returns {number}
 */
function resolveImport({ module, name, kind, type }, imports) {
  const holder = imports?.[module];
  if (Object(holder) !== holder) throw new TypeError(`Import "${module}": module is not an object or function`);
  const value = holder[name];
  if (kind === "function" && typeof value === "function") return importedFunction(value, type);
  const id = kind === "function" ? undefined : importedItem(kind, value);
  if (id !== undefined) return id;
  if (kind === "global" && (isReference(type) || typeof value === (type === "i64" ? "bigint" : "number"))) {
    return host.wasmGlobal(type, false, toWasm(type, value));
  }
  throw new LinkError(`Import "${module}" "${name}": a ${kind} is required`);
}

/** @param {Input} source */
function validate(source) {
  return host.wasmValidate(bufferSource(source));
}

/** @param {Input} source */
async function compile(source) {
  return new Module(source);
}

/**
 * @param {Input} source
 * @param {Input} imports
 */
async function instantiate(source, imports = undefined) {
  if (source instanceof Module) return new Instance(source, imports);
  const module = await compile(source);
  return { module, instance: new Instance(module, imports) };
}

/**
 * https://webassembly.github.io/spec/web-api/#compile-a-potential-webassembly-response
 * @param {Input} source
 */
async function compileStreaming(source) {
  const response = await source;
  if (!(response instanceof host.global("Response"))) throw new TypeError("The argument must be a Response.");
  if (response.headers.get("content-type")?.trim().toLowerCase() !== "application/wasm") {
    throw new TypeError("Incorrect response MIME type. Expected 'application/wasm'.");
  }
  if (!response.ok) throw new TypeError("HTTP status code is not ok");
  return new Module(await response.arrayBuffer());
}

/**
 * @param {Input} source
 * @param {Input} imports
 */
async function instantiateStreaming(source, imports = undefined) {
  const module = await compileStreaming(source);
  return { module, instance: new Instance(module, imports) };
}

const classes = { Global, Instance, Memory, Module, Table };
expose(...Object.values(classes));
for (const [name, { prototype }] of Object.entries(classes)) {
  Object.defineProperty(prototype, Symbol.toStringTag, { value: `WebAssembly.${name}` });
}

const WebAssembly = namespace("WebAssembly", { ...classes, CompileError, LinkError, RuntimeError });
Object.assign(WebAssembly, { compile, compileStreaming, instantiate, instantiateStreaming, validate });
module.exports = { WebAssembly };

// https://console.spec.whatwg.org/

const host = require("./host");

/** An object is shown by this many of its entries, one level deep. */
const MOST_ENTRIES = 8;

/**
 * @param {Input} value
 * @returns {string}
 */
function show(value, isNested = false) {
  if (value === null || typeof value !== "object")
    return typeof value === "function" ? `function ${value.name}` : String(value);
  if (value instanceof Error) return `${value.name}: ${value.message}`;
  if (isNested || host.isNode(value)) return Object.prototype.toString.call(value);
  if (Array.isArray(value))
    return `[${value
      .slice(0, MOST_ENTRIES)
      .map((item) => show(item, true))
      .join(", ")}]`;
  const entries = Object.keys(value)
    .slice(0, MOST_ENTRIES)
    .map((key) => {
      return `${key}: ${show(Object.getOwnPropertyDescriptor(value, key)?.value, true)}`;
    });
  return `{${entries.join(", ")}}`;
}

/** @param {Input[]} values */
function format([first, ...rest]) {
  const fill = (/** @type {string} */ mark) => {
    if (rest.length === 0) return mark;
    const value = rest.shift();
    return mark === "%c" ? "" : show(value);
  };
  const head = typeof first === "string" ? first.replace(/%[sdifoOc]/g, fill) : show(first);
  return [head, ...rest.map((value) => show(value))].join(" ");
}

/** @type {Record<string, (...values: Input[]) => void>} */
const console = {
  assert(holds, ...values) {
    if (!holds) host.log("error", format(["Assertion failed:", ...values]));
  },
};

for (const name of "debug log info warn error dir dirxml table trace group groupCollapsed".split(" ")) {
  console[name] = (...values) => host.log(name, format(values));
}
for (const name of "clear count countReset groupEnd profile profileEnd time timeEnd timeLog timeStamp".split(" ")) {
  console[name] = () => {};
}

module.exports = { console };

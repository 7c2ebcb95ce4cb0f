/* exported evaluate */

/**
 * What an agent's function gives, as JSON. What JSON has no way to say is named.
 * @param {unknown} given The function, or else its value.
 * @param {Element} [element]
 */
async function evaluate(given, element) {
  /** @type {unknown[]} The objects that the one being written is inside. */
  const around = [];

  /** @type {(this: unknown, key: string, value: any) => unknown} */
  function replace(_, value) {
    if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) return String(value);
    if (typeof value !== "object" || value === null) return value;
    if (value.window === value) return "[Window]";
    if (typeof value.nodeType === "number" && value.nodeName) return `<${value.nodeName.toLowerCase()}>`;
    if (value instanceof Error || value instanceof RegExp) return String(value);
    around.length = around.indexOf(this) + 1;
    if (around.includes(value)) return "[Circular]";
    const isList = !Array.isArray(value) && typeof value[Symbol.iterator] === "function";
    const written = isList ? [...value] : value;
    around.push(value, written);
    return written;
  }

  const value = await (typeof given === "function" ? given(element) : given);
  return JSON.stringify(value, replace) ?? "undefined";
}

/* exported storage */

/**
 * Changes one of the origin's storages, and gives all that it then holds, as JSON.
 * @param {{ area: "localStorage" | "sessionStorage", clears?: boolean, changes?: [string, string | null][] }} order
 */
function storage({ area, clears, changes = [] }) {
  const items = globalThis[area];
  if (clears) items.clear();
  for (const [key, value] of changes) {
    if (value === null) items.removeItem(key);
    else items.setItem(key, value);
  }
  const keys = Array.from({ length: items.length }, (_, index) => items.key(index) ?? "").sort();
  return JSON.stringify(keys.map((key) => [key, items.getItem(key)]));
}

// The filter that a `webNavigation` listener may have. https://developer.chrome.com/docs/extensions/reference/api/events#type-UrlFilter

const host = require("../host");

/** @type {Record<string, (text: string, wanted: string) => boolean>} */
const TESTS = {
  Contains: (text, wanted) => text.includes(wanted),
  Equals: (text, wanted) => text === wanted,
  Matches: (text, wanted) => new RegExp(wanted).test(text),
  Prefix: (text, wanted) => text.startsWith(wanted),
  Suffix: (text, wanted) => text.endsWith(wanted),
};

/**
 * @param {string} name
 * @param {Input} wanted
 * @param {string} url
 */
function holds(name, wanted, url) {
  const part = (/** @type {string} */ name) => host.urlPart(url, name);
  if (name === "schemes") return wanted.includes(part("protocol").slice(0, -1));
  if (name === "ports") {
    const port = Number(part("port") || (part("protocol") === "https:" ? 443 : 80));
    return wanted.some((/** @type {Input} */ own) => port >= (own[0] ?? own) && port <= (own[1] ?? own));
  }
  const [, subject = "", test = ""] = /^(.+)([A-Z][a-z]+)$/.exec(name) ?? [];
  const text = {
    host: `${test === "Contains" ? "." : ""}${part("hostname")}`,
    originAndPath: url.split(/[?#]/)[0],
    path: part("pathname"),
    query: part("search").slice(1),
    url: url.split("#")[0],
  }[subject];
  return text !== undefined && !!TESTS[test]?.(text, wanted);
}

/**
 * @param {object[] | undefined} filters
 * @param {string} url
 */
const passes = (filters, url) =>
  !filters?.length ||
  filters.some((filter) => Object.entries(filter).every(([name, wanted]) => holds(name, wanted, url)));

module.exports = { passes };

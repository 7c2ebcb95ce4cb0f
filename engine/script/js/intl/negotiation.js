// From the locales that a page asks for to the one that it gets. https://tc39.es/ecma402/#sec-resolvelocale

const host = require("../host");
const { memo, stringOption, toOptions } = require("./intl_options.js");

/** The form of a calendar's, collation's or numbering system's name. */
const TYPE = /^[a-z\d]{3,8}(-[a-z\d]{3,8})*$/i;

const canonicalTag = memo((tag) => {
  const canonical = host.intlTag("canonicalize", tag);
  if (canonical === null) throw new RangeError(`Incorrect locale information provided: ${tag}`);
  return canonical;
});

const preferencesOf = memo(host.intlPreferences);
const valuesOf = memo(host.intlValues);

/** A canonical tag's language, script, region and variants; the keywords of its `u` extension; its other extensions. */
const split = memo((tag) => {
  const [open, hidden] = tag.split(/(?=-x-)/);
  const [base, ...extensions] = open.split(/(?=-\w-)/);
  const unicode = extensions.find((extension) => extension.startsWith("-u-")) ?? "";
  /** @type {Record<string, string | undefined>} */
  const keywords = {};
  for (const [, key, type] of unicode.matchAll(/-(\w\w)((?:-\w{3,8})*)(?=-|$)/g)) keywords[key] = type.slice(1);
  const others = extensions.filter((extension) => extension !== unicode).join("") + (hidden ?? "");
  return { base, keywords, others, isSupported: host.intlSupports(base) };
});

/** @param {Record<string, string | undefined>} keywords */
function extensionOf(keywords) {
  const given = Object.entries(keywords).filter(([, type]) => type !== undefined);
  const text = given.map(([key, type]) => (type && type !== "true" ? `-${key}-${type}` : `-${key}`));
  return text.length > 0 ? `-u${text.sort().join("")}` : "";
}

/**
 * @param {Input} locales
 * @returns {string[]}
 */
function getCanonicalLocales(locales) {
  if (locales === undefined) return [];
  if (typeof locales === "string") return [canonicalTag(locales)];
  if (locales === null) throw new TypeError("Incorrect locale information provided");
  const list = locales[Symbol.toStringTag] === "Intl.Locale" ? [locales] : Array.prototype.slice.call(locales);
  const tags = new Set();
  list.forEach((tag) => {
    if (typeof tag !== "string" && Object(tag) !== tag) throw new TypeError("Language ID should be string or object.");
    tags.add(canonicalTag(`${tag}`));
  });
  return [...tags];
}

/** @type {string | undefined} */
let ownLocale;

function defaultLocale() {
  ownLocale ??= host
    .languages()
    .map((language) => host.intlTag("canonicalize", language) ?? "und")
    .find(host.intlSupports);
  return (ownLocale ??= "en-US");
}

/**
 * Picks the locale, and for each key of its `u` extension a value: the option, else the tag's, else none.
 * @param {Input} locales
 * @param {Input} options
 * @param {Record<string, [option: string | undefined, allowed: string[]]>} keys
 * @returns {{ locale: string, values: Record<string, string | undefined> } & ReturnType<typeof preferencesOf>}
 */
function resolveLocale(locales, options, keys = {}) {
  const requested = getCanonicalLocales(locales).map(split);
  stringOption(options, "localeMatcher", ["lookup", "best fit"]);
  const { base, keywords } = requested.find((tag) => tag.isSupported) ?? split(defaultLocale());
  /** @type {Record<string, string | undefined>[]} */
  const [values, kept] = [{}, {}];
  for (const key in keys) {
    const [option, allowed] = keys[key];
    const own = keywords[key] === "" ? "true" : keywords[key];
    values[key] = [option?.toLowerCase(), own].find((value) => value !== undefined && allowed.includes(value));
    if (values[key] === own) kept[key] = own;
  }
  return { locale: base + extensionOf(kept), values, ...preferencesOf(base) };
}

/**
 * The key `nu` for `resolveLocale`.
 * @param {Input} options
 * @returns {[string | undefined, string[]]}
 */
function numberingKey(options) {
  return [stringOption(options, "numberingSystem", TYPE), valuesOf("numberingSystem") ?? []];
}

/**
 * Gives a class what each of Intl's formatters has.
 * @param {Function} Class
 */
function service(Class) {
  /** @param {Input} locales */
  const supportedLocalesOf = (locales, options = undefined) => {
    stringOption(toOptions(options), "localeMatcher", ["lookup", "best fit"]);
    return getCanonicalLocales(locales).filter((tag) => split(tag).isSupported);
  };
  Object.defineProperty(Class, "supportedLocalesOf", { value: supportedLocalesOf, writable: true, configurable: true });
  Object.defineProperty(Class.prototype, Symbol.toStringTag, { value: `Intl.${Class.name}`, configurable: true });
}

module.exports = {
  TYPE,
  canonicalTag,
  defaultLocale,
  extensionOf,
  getCanonicalLocales,
  numberingKey,
  preferencesOf,
  resolveLocale,
  service,
  split,
  valuesOf,
};

// https://tc39.es/ecma402/#intl-displaynames-objects

const host = require("../host");
const { WIDTHS, defined, formatters, stringOption, toOptions } = require("./intl_options.js");
const { TYPE, canonicalTag, resolveLocale, service } = require("./negotiation.js");

const upperCase = (/** @type {string} */ code) => code.toUpperCase();

/**
 * For each type, the form of its codes and their canonical spelling.
 * @type {Record<string, [RegExp, (code: string) => string]>}
 */
const CODES = {
  language: [/^\w{2,8}(-\w{2,8})*$/, canonicalTag],
  region: [/^([a-z]{2}|\d{3})$/i, upperCase],
  script: [/^[a-z]{4}$/i, (code) => upperCase(code[0]) + code.slice(1).toLowerCase()],
  currency: [/^[a-z]{3}$/i, upperCase],
  calendar: [TYPE, (code) => code.toLowerCase()],
  dateTimeField: [
    /^(era|year|quarter|month|weekOfYear|weekday|day|dayPeriod|hour|minute|second|timeZoneName)$/,
    String,
  ],
};

const namesFor = formatters("names");

class DisplayNames {
  #resolved;
  #native;

  /**
   * @param {Input} locales
   * @param {Input} given
   */
  constructor(locales, given) {
    const options = toOptions(given);
    const { locale } = resolveLocale(locales, options);
    const type = stringOption(options, "type", Object.keys(CODES));
    if (!type) throw new TypeError("DisplayNames needs a type.");
    const languageDisplay = stringOption(options, "languageDisplay", ["dialect", "standard"], "dialect");
    this.#resolved = {
      locale,
      style: stringOption(options, "style", WIDTHS, "long"),
      type,
      fallback: stringOption(options, "fallback", ["code", "none"], "code"),
      languageDisplay: type === "language" ? languageDisplay : undefined,
    };
    this.#native = namesFor(this.#resolved);
  }

  /** @param {Input} code */
  of(code) {
    const [form, canonicalize] = CODES[this.#resolved.type];
    if (!form.test(code)) throw new RangeError(`${code} is not a ${this.#resolved.type} code.`);
    const canonical = canonicalize(`${code}`);
    return host.intlName(this.#native, canonical) ?? (this.#resolved.fallback === "code" ? canonical : undefined);
  }

  resolvedOptions() {
    return defined(this.#resolved);
  }
}

service(DisplayNames);
module.exports = { DisplayNames };

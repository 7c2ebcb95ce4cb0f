// https://tc39.es/ecma402/#collator-objects

const host = require("../host");
const { booleanOption, callable, formatters, stringOption, toOptions } = require("./intl_options.js");
const { TYPE, resolveLocale, service, valuesOf } = require("./negotiation.js");

const CASES = ["upper", "lower", "false"];

const collatorFor = formatters("collator");

class Collator {
  #resolved;
  /** @type {((first: Input, second: Input) => number) | undefined} */
  #compare;

  /**
   * @param {Input} locales
   * @param {Input} given
   */
  constructor(locales = undefined, given = undefined) {
    const options = toOptions(given);
    const { locale, values } = resolveLocale(locales, options, {
      co: [stringOption(options, "collation", TYPE), valuesOf("collation")],
      kf: [stringOption(options, "caseFirst", CASES), CASES],
      kn: [booleanOption(options, "numeric")?.toString(), ["true", "false"]],
    });
    this.#resolved = {
      locale,
      usage: stringOption(options, "usage", ["sort", "search"], "sort"),
      sensitivity: stringOption(options, "sensitivity", ["base", "accent", "case", "variant"], "variant"),
      ignorePunctuation: !!options.ignorePunctuation,
      collation: values.co ?? "default",
      numeric: values.kn === "true",
      caseFirst: values.kf ?? "false",
    };
  }

  get compare() {
    if (this.#compare) return this.#compare;
    const native = collatorFor(this.#resolved);
    return (this.#compare = (first, second) => host.intlCompare(native, first, second));
  }

  resolvedOptions() {
    return { ...this.#resolved };
  }
}

service(Collator);
module.exports = { Collator: callable(Collator) };

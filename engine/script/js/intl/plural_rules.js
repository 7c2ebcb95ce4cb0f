// https://tc39.es/ecma402/#pluralrules-objects

const host = require("../host");
const { digitOptions, toLiteral, toLiteralRange } = require("./digit_options.js");
const { formatters, stringOption, toOptions } = require("./intl_options.js");
const { resolveLocale, service } = require("./negotiation.js");

const rulesFor = formatters("plural");

class PluralRules {
  #resolved;
  #native;

  /**
   * @param {Input} locales
   * @param {Input} given
   */
  constructor(locales = undefined, given = undefined) {
    const options = toOptions(given);
    const { locale } = resolveLocale(locales, options);
    const type = stringOption(options, "type", ["cardinal", "ordinal"], "cardinal");
    const { digits, rounding } = digitOptions(options, 0, 3);
    this.#native = rulesFor(
      (this.#resolved = { locale, type, notation: "standard", ...digits, pluralCategories: undefined, ...rounding }),
    );
  }

  /** @param {Input} value */
  select(value) {
    return host.intlPlural(this.#native, toLiteral(+value));
  }

  /**
   * @param {Input} start
   * @param {Input} end
   */
  selectRange(start, end) {
    return host.intlPlural(this.#native, ...toLiteralRange(start, end));
  }

  resolvedOptions() {
    return { ...this.#resolved, pluralCategories: host.intlPluralCategories(this.#native) };
  }
}

service(PluralRules);
module.exports = { PluralRules };

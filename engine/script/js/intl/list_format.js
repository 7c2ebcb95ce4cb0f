// https://tc39.es/ecma402/#listformat-objects

const host = require("../host");
const { WIDTHS, formatters, stringOption, toOptions } = require("./intl_options.js");
const { resolveLocale, service } = require("./negotiation.js");

const formatterFor = formatters("list");

class ListFormat {
  #resolved;
  #native;

  /**
   * @param {Input} locales
   * @param {Input} given
   */
  constructor(locales = undefined, given = undefined) {
    const options = toOptions(given);
    this.#resolved = {
      locale: resolveLocale(locales, options).locale,
      type: stringOption(options, "type", ["conjunction", "disjunction", "unit"], "conjunction"),
      style: stringOption(options, "style", WIDTHS, "long"),
    };
    this.#native = formatterFor(this.#resolved);
  }

  /** @param {Iterable<string>} [list] */
  format(list) {
    return this.#parts(list).reduce((text, part) => text + part.value, "");
  }

  /** @param {Iterable<string>} [list] */
  formatToParts(list) {
    return this.#parts(list);
  }

  resolvedOptions() {
    return { ...this.#resolved };
  }

  /** @param {Iterable<string>} list */
  #parts(list = []) {
    const items = [...list];
    if (items.some((item) => typeof item !== "string")) throw new TypeError("The list must hold only strings.");
    const parts = [];
    for (const [index, joint] of host.intlJoints(this.#native, items.length, items.at(-1) ?? "").entries()) {
      if (joint) parts.push({ type: "literal", value: joint });
      if (index < items.length) parts.push({ type: "element", value: items[index] });
    }
    return parts;
  }
}

service(ListFormat);
module.exports = { ListFormat };

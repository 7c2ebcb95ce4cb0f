// https://tc39.es/ecma402/#segmenter-objects

const host = require("../host");
const { stringOption, toOptions } = require("./intl_options.js");
const { resolveLocale, service } = require("./negotiation.js");

class Segmenter {
  #resolved;

  /**
   * @param {Input} locales
   * @param {Input} given
   */
  constructor(locales = undefined, given = undefined) {
    const options = toOptions(given);
    this.#resolved = {
      locale: resolveLocale(locales, options).locale,
      granularity: stringOption(options, "granularity", ["grapheme", "word", "sentence"], "grapheme"),
    };
  }

  /** @param {Input} text */
  segment(text) {
    return new Segments(`${text}`, this.#resolved.granularity);
  }

  resolvedOptions() {
    return { ...this.#resolved };
  }
}

class Segments {
  #input;
  #areWords;
  /** Where each segment ends; negative for one that is a word. */
  #ends;

  /**
   * @param {string} input
   * @param {string} granularity
   */
  constructor(input, granularity) {
    this.#input = input;
    this.#areWords = granularity === "word";
    this.#ends = host.intlSegments(input, granularity);
  }

  /** @param {Input} position */
  containing(position) {
    const index = Math.trunc(+position) || 0;
    if (index < 0 || index >= this.#input.length) return undefined;
    let low = 0;
    for (let high = this.#ends.length; low < high;) {
      const middle = (low + high) >>> 1;
      if (Math.abs(this.#ends[middle]) > index) high = middle;
      else low = middle + 1;
    }
    return this.#segment(low);
  }

  *[Symbol.iterator]() {
    for (let number = 0; number < this.#ends.length; number++) yield this.#segment(number);
  }

  /** @param {number} number */
  #segment(number) {
    const [index, end, input] = [Math.abs(this.#ends[number - 1] ?? 0), this.#ends[number], this.#input];
    const segment = input.slice(index, Math.abs(end));
    return this.#areWords ? { segment, index, input, isWordLike: end < 0 } : { segment, index, input };
  }
}

service(Segmenter);
module.exports = { Segmenter };

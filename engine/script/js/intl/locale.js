// https://tc39.es/ecma402/#locale-objects

const host = require("../host");
const { booleanOption, stringOption, toOptions } = require("./intl_options.js");
const { TYPE, canonicalTag, extensionOf, preferencesOf, split } = require("./negotiation.js");

const SUBTAGS = /^(\w+)(?:-([A-Z][a-z]{3}))?(?:-([A-Z]{2}|\d{3})(?!\w))?(?:-(.+))?$/;
const WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat", "sun"];

class Locale {
  #tag;

  /** @param {Input} tag */
  constructor(tag, given = undefined) {
    if (typeof tag !== "string" && Object(tag) !== tag) throw new TypeError("The tag must be a string or a Locale.");
    const [options, { base, keywords, others }] = [toOptions(given), split(canonicalTag(`${tag}`))];
    const [, language, script, region, variants] = SUBTAGS.exec(base) ?? [];
    const subtags = [
      stringOption(options, "language", /^[a-z]{2,3}$/i, language),
      stringOption(options, "script", /^[a-z]{4}$/i, script),
      stringOption(options, "region", /^([a-z]{2}|\d{3})$/i, region),
      stringOption(options, "variants", /^\w{4,8}(-\w{4,8})*$/, variants),
    ];
    const firstDay = stringOption(options, "firstDayOfWeek", /^([0-7]|[a-z]{3,8})$/i, keywords.fw);
    const extension = extensionOf({
      ...keywords,
      ca: stringOption(options, "calendar", TYPE, keywords.ca),
      co: stringOption(options, "collation", TYPE, keywords.co),
      fw: WEEKDAYS[Number(firstDay)] ?? firstDay,
      hc: stringOption(options, "hourCycle", ["h11", "h12", "h23", "h24"], keywords.hc),
      kf: stringOption(options, "caseFirst", ["upper", "lower", "false"], keywords.kf),
      kn: booleanOption(options, "numeric")?.toString() ?? keywords.kn,
      nu: stringOption(options, "numberingSystem", TYPE, keywords.nu),
    });
    this.#tag = canonicalTag(subtags.filter((subtag) => subtag).join("-") + extension + others);
  }

  get baseName() {
    return split(this.#tag).base;
  }
  get language() {
    return this.#subtags[1];
  }
  get script() {
    return this.#subtags[2];
  }
  get region() {
    return this.#subtags[3];
  }
  get variants() {
    return this.#subtags[4];
  }
  get calendar() {
    return this.#keywords.ca;
  }
  get caseFirst() {
    return this.#keywords.kf;
  }
  get collation() {
    return this.#keywords.co;
  }
  get firstDayOfWeek() {
    return this.#keywords.fw;
  }
  get hourCycle() {
    return this.#keywords.hc;
  }
  get numberingSystem() {
    return this.#keywords.nu;
  }
  get numeric() {
    return this.#keywords.kn === "" || this.#keywords.kn === "true";
  }

  maximize() {
    return new Locale(host.intlTag("maximize", this.#tag));
  }
  minimize() {
    return new Locale(host.intlTag("minimize", this.#tag));
  }
  toString() {
    return this.#tag;
  }

  getCalendars() {
    return [this.#keywords.ca ?? preferencesOf(this.#tag).calendar];
  }
  getHourCycles() {
    return [this.#keywords.hc ?? preferencesOf(this.#tag).hourCycle];
  }
  getNumberingSystems() {
    return [this.#keywords.nu ?? preferencesOf(this.#tag).numberingSystem];
  }
  getTextInfo() {
    return { direction: preferencesOf(this.#tag).direction };
  }
  getWeekInfo() {
    const { firstDay, weekend } = preferencesOf(this.#tag);
    return { firstDay, weekend: [...weekend] };
  }

  get #subtags() {
    return SUBTAGS.exec(split(this.#tag).base) ?? [];
  }
  get #keywords() {
    return split(this.#tag).keywords;
  }
}

Object.defineProperty(Locale.prototype, Symbol.toStringTag, { value: "Intl.Locale", configurable: true });
module.exports = { Locale };

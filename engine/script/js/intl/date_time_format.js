// https://tc39.es/ecma402/#datetimeformat-objects

const host = require("../host");
const { Date: PageDate } = require("../time.js");
const intlOptions = require("./intl_options.js");
const { TYPE, numberingKey, resolveLocale, service, valuesOf } = require("./negotiation.js");

const { WIDTHS, booleanOption, callable, defined, formatters, memo, numberOption, stringOption, toOptions } =
  intlOptions;

/** @typedef {"date" | "time" | "all"} Scope */

const NUMBERS = ["numeric", "2-digit"];
const CYCLES = ["h11", "h12", "h23", "h24"];
const STYLES = ["full", "long", "medium", "short"];
const ZONE_NAMES = ["short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric"];

/** @type {Record<string, string[]>} */
const FIELDS = {
  weekday: WIDTHS,
  era: WIDTHS,
  year: NUMBERS,
  month: [...NUMBERS, ...WIDTHS],
  day: NUMBERS,
  dayPeriod: WIDTHS,
  hour: NUMBERS,
  minute: NUMBERS,
  second: NUMBERS,
};

const DATE = ["year", "month", "day"];
const TIME = ["hour", "minute", "second"];
const DEFAULTS = { date: DATE, time: TIME, all: [...DATE, ...TIME] };

/** Any of these keeps the defaults from being added. */
const ENOUGH = { date: ["weekday", ...DATE], time: ["dayPeriod", ...TIME, "fractionalSecondDigits"] };

const formatterFor = formatters("date");
const { now } = /** @type {Input} */ (PageDate);

const canonicalZone = memo((name) => {
  const zone = host.intlZone(name);
  if (zone === null) throw new RangeError(`Invalid time zone specified: ${name}`);
  return zone;
});

/** The zone that `Date` uses. Where the system does not name it, its present offset stands in. */
function localZone() {
  const minutes = -new Date().getTimezoneOffset();
  const offset = new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
  return host.intlZone(host.timeZone() ?? "") ?? (minutes === 0 ? "UTC" : (minutes < 0 ? "-" : "+") + offset);
}

const LOCAL_ZONE = localZone();

class DateTimeFormat {
  #resolved;
  #native;
  /** @type {((date: Input) => string) | undefined} */
  #format;

  /**
   * @param {Input} locales
   * @param {Input} options
   */
  constructor(locales = undefined, options = undefined) {
    this.#native = formatterFor((this.#resolved = resolve(locales, toOptions(options), "all", "date")));
  }

  get format() {
    return (this.#format ??= (date) => host.intlDate(this.#native, toTime(date), false));
  }

  /** @param {Input} date */
  formatToParts(date) {
    return host.intlDate(this.#native, toTime(date), true);
  }

  /**
   * @param {Input} start
   * @param {Input} end
   */
  formatRange(start, end) {
    return host.intlDateRange(this.#native, ...toTimeRange(start, end), false);
  }

  /**
   * @param {Input} start
   * @param {Input} end
   */
  formatRangeToParts(start, end) {
    return host.intlDateRange(this.#native, ...toTimeRange(start, end), true);
  }

  resolvedOptions() {
    const resolved = this.#resolved;
    if (resolved.dateStyle || resolved.timeStyle) return defined(resolved);
    return defined({ ...resolved, ...Object.fromEntries(host.intlDateFields(this.#native)) });
  }
}

/**
 * https://tc39.es/ecma402/#sec-createdatetimeformat
 * @param {Input} locales
 * @param {Input} options
 * @param {Scope} required
 * @param {Scope} defaults
 * @returns {import("./intl_options.js").Resolved}
 */
function resolve(locales, options, required, defaults) {
  const hour12 = booleanOption(options, "hour12");
  const { locale, values, ...usual } = resolveLocale(locales, options, {
    ca: [stringOption(options, "calendar", TYPE), valuesOf("calendar")],
    hc: [stringOption(options, "hourCycle", CYCLES), hour12 === undefined ? CYCLES : []],
    nu: numberingKey(options),
  });
  const timeZone = options.timeZone === undefined ? LOCAL_ZONE : canonicalZone(`${options.timeZone}`);
  /** @type {import("./intl_options.js").Resolved} */
  const fields = {};
  for (const name in FIELDS) fields[name] = stringOption(options, name, FIELDS[name]);
  fields.fractionalSecondDigits = numberOption(options, "fractionalSecondDigits", 1, 3);
  fields.timeZoneName = stringOption(options, "timeZoneName", ZONE_NAMES);
  stringOption(options, "formatMatcher", ["basic", "best fit"]);
  const [dateStyle, timeStyle] = [
    stringOption(options, "dateStyle", STYLES),
    stringOption(options, "timeStyle", STYLES),
  ];
  if (dateStyle || timeStyle) {
    const extra = Object.keys(fields).find((name) => fields[name]);
    if (extra) throw new TypeError(`Can't set option ${extra} when dateStyle or timeStyle is used`);
    if (required === "date" && timeStyle) throw new TypeError("Invalid option : timeStyle");
    if (required === "time" && dateStyle) throw new TypeError("Invalid option : dateStyle");
  } else if (!(required === "all" ? [...ENOUGH.date, ...ENOUGH.time] : ENOUGH[required]).some((name) => fields[name])) {
    for (const name of DEFAULTS[defaults]) fields[name] = "numeric";
  }
  const hourCycle = hour12 === undefined ? (values.hc ?? usual.hourCycle) : hour12 ? "h12" : "h23";
  return {
    locale,
    calendar: values.ca ?? usual.calendar,
    numberingSystem: values.nu ?? usual.numberingSystem,
    timeZone,
    ...((fields.hour || timeStyle) && { hourCycle, hour12: hourCycle < "h2" }),
    ...fields,
    dateStyle,
    timeStyle,
  };
}

/** @param {Input} date */
function toTime(date) {
  const time = date === undefined ? now() : Math.trunc(+date);
  if (Math.abs(time) <= 8.64e15) return time;
  throw new RangeError("Invalid time value");
}

/**
 * @param {Input} start
 * @param {Input} end
 * @returns {[number, number]}
 */
function toTimeRange(start, end) {
  if (start === undefined || end === undefined) throw new TypeError("A range needs a start and an end.");
  return [toTime(start), toTime(end)];
}

/**
 * What one of `Date`'s own methods formats with.
 * @param {Input} locales
 * @param {Input} options
 * @param {Scope} scope
 */
function dateFormatter(locales, options, scope) {
  return formatterFor(resolve(locales, toOptions(options), scope, scope));
}

service(DateTimeFormat);
module.exports = { DateTimeFormat: callable(DateTimeFormat), dateFormatter };

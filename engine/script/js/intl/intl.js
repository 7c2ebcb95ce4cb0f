// https://tc39.es/ecma402/#intl-object

const { namespace } = require("../language/namespace.js");
const { getCanonicalLocales, valuesOf } = require("./negotiation.js");

/** @param {Input} key */
function supportedValuesOf(key) {
  const values = valuesOf(`${key}`);
  if (!values) throw new RangeError(`Invalid key : ${key}`);
  return values.toSorted();
}

const Intl = namespace("Intl", {
  getCanonicalLocales,
  supportedValuesOf,
  Collator: require("./collator.js").Collator,
  DateTimeFormat: require("./date_time_format.js").DateTimeFormat,
  DisplayNames: require("./display_names.js").DisplayNames,
  DurationFormat: require("./duration_format.js").DurationFormat,
  ListFormat: require("./list_format.js").ListFormat,
  Locale: require("./locale.js").Locale,
  NumberFormat: require("./number_format.js").NumberFormat,
  PluralRules: require("./plural_rules.js").PluralRules,
  RelativeTimeFormat: require("./relative_time_format.js").RelativeTimeFormat,
  Segmenter: require("./segmenter.js").Segmenter,
});

module.exports = { Intl };

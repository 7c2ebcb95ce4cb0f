//! Symbols and patterns for numbers, currencies and units.

use icu_decimal::provider::*;
use icu_decimal_data::{
    __impl_decimal_compact_long_v1, __impl_decimal_compact_short_v1, __impl_decimal_digits_v1,
    __impl_decimal_symbols_v1,
};
use icu_experimental::dimension::provider::currency::displayname::CurrencyDisplaynameV1;
use icu_experimental::dimension::provider::currency::essentials::CurrencyEssentialsV1;
use icu_experimental::dimension::provider::currency::extended::CurrencyExtendedDataV1;
use icu_experimental::dimension::provider::currency::patterns::CurrencyPatternsDataV1;
use icu_experimental::dimension::provider::currency::symbols::CurrencySymbolsV1;
use icu_experimental::dimension::provider::percent::DecimalPercentV1;
use icu_experimental::dimension::provider::units::categorized_display_names::*;
use icu_experimental::dimension::provider::units::display_names::UnitsDisplayNames;
use icu_experimental::dimension::provider::units::essentials::UnitsEssentialsV1;
use icu_experimental_data::*;
use icu_pattern::SinglePlaceholder;

use crate::icu;
use crate::table::{Place, Table, double, fields, plural_forms, provider, single};

provider!(Numbers:
    __impl_decimal_compact_long_v1, __impl_decimal_compact_short_v1, __impl_decimal_digits_v1,
    __impl_decimal_symbols_v1, impl_decimal_percent_v1,
    impl_currency_displayname_v1, impl_currency_essentials_v1, impl_currency_extended_data_v1,
    impl_currency_patterns_data_v1, impl_currency_symbols_v1,
    impl_units_essentials_v1,
    impl_units_names_area_core_v1, impl_units_names_area_extended_v1, impl_units_names_area_outlier_v1,
    impl_units_names_duration_core_v1, impl_units_names_duration_extended_v1, impl_units_names_duration_outlier_v1,
    impl_units_names_length_core_v1, impl_units_names_length_extended_v1, impl_units_names_length_outlier_v1,
    impl_units_names_mass_core_v1, impl_units_names_mass_extended_v1, impl_units_names_mass_outlier_v1,
    impl_units_names_volume_core_v1, impl_units_names_volume_extended_v1, impl_units_names_volume_outlier_v1,
);

impl_currency_fractions_v1!(Numbers);

/// <https://tc39.es/ecma402/#table-sanctioned-single-unit-identifiers>
const UNITS: &str = "acre bit byte celsius centimeter day degree fahrenheit fluid-ounce foot gallon gigabit gigabyte gram \
    hectare hour inch kilobit kilobyte kilogram kilometer liter megabit megabyte meter microsecond mile mile-scandinavian \
    milliliter millimeter millisecond minute month nanosecond ounce percent petabyte pound second stone terabit terabyte \
    week yard year";

pub fn copy(table: &mut Table) {
    table.each::<DecimalDigitsV1>(&Numbers, |digits, place| place.put("digits", digits.iter().collect()));
    table.each::<DecimalSymbolsV1>(&Numbers, |symbols, place| {
        let GroupingSizes { primary, secondary, min_grouping } = symbols.grouping_sizes;
        let signs = [symbols.minus_sign_prefix(), symbols.plus_sign_prefix()];
        let sizes = [primary, secondary, min_grouping].map(|size| size.to_string());
        let marks = [symbols.numsys(), symbols.decimal_separator(), symbols.grouping_separator()];
        place.put("symbols", fields(marks.into_iter().chain(signs).chain(sizes.iter().map(String::as_str))));
    });
    table.each::<DecimalPercentV1>(&Numbers, |percent, place| {
        place.put("percent", fields([single(&percent.unsigned_pattern), double(&percent.signed_pattern)]));
        place.put("about", percent.approximately_sign.to_string());
    });
    table.each::<DecimalCompactShortV1>(&Numbers, |patterns, place| place.put("compact/short", compact(patterns)));
    table.each::<DecimalCompactLongV1>(&Numbers, |patterns, place| place.put("compact/long", compact(patterns)));
    copy_currencies(table);
    copy_units(table);
}

/// One record for each magnitude at which the pattern changes: the magnitude, the power of ten to divide by, the forms.
fn compact(patterns: &CompactPatterns<SinglePlaceholder>) -> String {
    let records = patterns.0.iter().map(|record| {
        let exponent = record.sized - record.variable.get_default().0.get();
        let forms = plural_forms(&record.variable, single);
        fields([record.sized.to_string(), exponent.to_string(), forms])
    });
    records.collect::<Vec<_>>().join("\u{1e}")
}

fn copy_currencies(table: &mut Table) {
    table.each::<CurrencyEssentialsV1>(&Numbers, |patterns, place| {
        let standard = [Some(patterns.get_positive(false, false)), patterns.get_negative(false, false)];
        let accounting =
            [Some(patterns.get_positive_accounting(false, false)), patterns.get_negative_accounting(false, false)];
        for (name, signs) in [("money", standard), ("accounting", accounting)] {
            place.put(name, fields(signs.map(|pattern| pattern.map(double).unwrap_or_default())));
        }
    });
    for (code, fraction) in Numbers::SINGLETON_CURRENCY_FRACTIONS_V1.fractions.iter_copied_values() {
        let code = code.try_into_tinystr().expect("a currency code");
        table.put("und", format!("fraction/{code}"), fraction.digits.to_string());
    }
    table.each::<CurrencySymbolsV1>(&Numbers, |symbol, place| place.put("sign", symbol.as_str().to_owned()));
    table.each::<CurrencyDisplaynameV1>(&Numbers, |name, place| place.put("currency", name.to_string()));
    table.each::<CurrencyExtendedDataV1>(&Numbers, |names, place| {
        place.put("amount", plural_forms(&names.elements, str::to_owned));
    });
    table.each::<CurrencyPatternsDataV1>(&Numbers, |patterns, place| {
        place.put("named-money", plural_forms(&patterns.elements, double));
    });
}

fn copy_units(table: &mut Table) {
    fn unit(names: &UnitsDisplayNames, place: &mut Place) {
        let (_width, unit) = place.attributes.split_once('-').expect("a width and a unit");
        if UNITS.split(' ').any(|known| known == unit) {
            place.put("unit", plural_forms(&names.elements, single));
        }
    }
    macro_rules! units {
        ($($marker:ty),+) => { $(table.each::<$marker>(&Numbers, unit);)+ };
    }
    units!(UnitsNamesAreaCoreV1, UnitsNamesAreaExtendedV1, UnitsNamesAreaOutlierV1);
    units!(UnitsNamesDurationCoreV1, UnitsNamesDurationExtendedV1, UnitsNamesDurationOutlierV1);
    units!(UnitsNamesLengthCoreV1, UnitsNamesLengthExtendedV1, UnitsNamesLengthOutlierV1);
    units!(UnitsNamesMassCoreV1, UnitsNamesMassExtendedV1, UnitsNamesMassOutlierV1);
    units!(UnitsNamesVolumeCoreV1, UnitsNamesVolumeExtendedV1, UnitsNamesVolumeOutlierV1);
    table.each::<UnitsEssentialsV1>(&Numbers, |patterns, place| place.put("per", patterns.per.to_string()));
    table.put("und", "units".to_owned(), fields(UNITS.split(' ')));
}

//! Names and patterns for dates, times and time zones.

use icu_datetime::provider::names::*;
use icu_datetime::provider::packed_pattern::PackedPatterns;
use icu_datetime::provider::semantic_skeletons::*;
use icu_datetime::provider::time_zones::*;
use icu_datetime_data::*;
use icu_provider::prelude::*;
use icu_time::provider::TimeZoneVariant;

use crate::icu;
use crate::table::{Place, Table, fields, provider, single};

provider!(Dates:
    impl_datetime_names_dayperiod_v1, impl_datetime_names_weekday_v1,
    impl_datetime_patterns_glue_v1, impl_datetime_patterns_time_v1,
    impl_datetime_patterns_date_gregorian_v1, impl_datetime_names_year_gregorian_v1,
    impl_datetime_names_month_gregorian_v1,
    impl_datetime_patterns_date_buddhist_v1, impl_datetime_names_year_buddhist_v1,
    impl_datetime_patterns_date_hijri_v1, impl_datetime_names_year_hijri_v1, impl_datetime_names_month_hijri_v1,
    impl_datetime_patterns_date_japanese_v1, impl_datetime_names_year_japanese_v1,
    impl_datetime_patterns_date_persian_v1, impl_datetime_names_year_persian_v1, impl_datetime_names_month_persian_v1,
    impl_datetime_patterns_date_roc_v1, impl_datetime_names_year_roc_v1,
    impl_timezone_names_essentials_v1, impl_timezone_names_generic_long_v1, impl_timezone_names_generic_short_v1,
    impl_timezone_names_specific_long_v1, impl_timezone_names_specific_short_v1, impl_timezone_names_standard_long_v1,
    impl_timezone_names_locations_root_v1, impl_timezone_names_locations_override_v1,
);

pub fn copy(table: &mut Table) {
    macro_rules! calendar {
        ($name:literal: $patterns:ty, $eras:ty $(, $months:ty)?) => {
            table.each::<$patterns>(&Dates, |all, place| place.put(concat!("date/", $name), patterns(all)));
            table.each::<$eras>(&Dates, |names, place| {
                let YearNames::FixedEras(names) = names else { panic!("{} has no list of eras", $name) };
                place.put(concat!("eras/", $name), fields(names.iter()));
            });
            $(table.each::<$months>(&Dates, |names, place| {
                if let MonthNames::Linear(names) = names {
                    place.put(concat!("months/", $name), fields(names.iter()));
                }
            });)?
        };
    }
    calendar!("gregory": DatetimePatternsDateGregorianV1, DatetimeNamesYearGregorianV1, DatetimeNamesMonthGregorianV1);
    calendar!("buddhist": DatetimePatternsDateBuddhistV1, DatetimeNamesYearBuddhistV1);
    calendar!("islamic": DatetimePatternsDateHijriV1, DatetimeNamesYearHijriV1, DatetimeNamesMonthHijriV1);
    calendar!("japanese": DatetimePatternsDateJapaneseV1, DatetimeNamesYearJapaneseV1);
    calendar!("persian": DatetimePatternsDatePersianV1, DatetimeNamesYearPersianV1, DatetimeNamesMonthPersianV1);
    calendar!("roc": DatetimePatternsDateRocV1, DatetimeNamesYearRocV1);
    table.each::<DatetimePatternsTimeV1>(&Dates, |all, place| place.put("time", patterns(all)));
    table.each::<DatetimePatternsGlueV1>(&Dates, |glue, place| place.put("glue", glue.pattern.to_string()));
    table.each::<DatetimeNamesWeekdayV1>(&Dates, |days, place| place.put("weekdays", fields(days.names.iter())));
    table.each::<DatetimeNamesDayperiodV1>(&Dates, day_periods);
    copy_zones(table);
}

/// Long, medium and short, three times. For a date: plain, with the century, with the era. For a time: to the hour,
/// the minute, the second.
fn patterns(packed: &PackedPatterns) -> String {
    let all = packed.to_builder();
    let variants = [None, all.variant0.as_ref(), all.variant1.as_ref()].map(|own| own.unwrap_or(&all.standard));
    let patterns = variants.into_iter().flat_map(|lengths| [&lengths.long, &lengths.medium, &lengths.short]);
    fields(patterns.map(|pattern| pattern.other()))
}

/// AM, PM and noon; and for each hour its part of the day, such as "in the evening".
fn day_periods(periods: &DayPeriodNames, place: &mut Place) {
    /// The parts of the day start here, behind four bytes of rules.
    const PARTS: usize = 4;
    if place.attributes.ends_with('s') {
        return;
    }
    place.put("periods", fields(periods.names.iter().take(3)));
    // ICU4X has the rules only where a locale's own patterns need them.
    let is_english = place.locale.language.as_str() == "en";
    let part = |hour: u8| match periods.day_period_rules().map(|rules| rules.name_offset(hour.try_into().unwrap())) {
        None if is_english => match hour {
            ..12 => "in the morning",
            12..18 => "in the afternoon",
            18..21 => "in the evening",
            21.. => "at night",
        },
        None => &periods.names[usize::from(hour / 12)],
        Some(0) => &periods.names[PARTS][4..],
        Some(offset) => &periods.names[PARTS + offset],
    };
    place.put("hours", fields((0..24).map(part)));
}

/// A name is listed under the number of its metazone, or under the id of the one zone that it is for.
fn copy_zones(table: &mut Table) {
    fn specific(width: &str, names: &MetazoneSpecificNames, place: &mut Place) {
        let letter = |variant| if variant == TimeZoneVariant::Standard { 's' } else { 'd' };
        for key in names.defaults.iter_keys() {
            let (metazone, variant) = zerovec::ule::AsULE::from_unaligned(*key);
            let name = names.defaults.get(&(metazone, variant)).expect("it is listed");
            place.put(&format!("zone/{width}{}{metazone}", letter(variant)), name.to_owned());
        }
        for key in names.overrides.iter_keys() {
            let (zone, variant) = zerovec::ule::AsULE::from_unaligned(*key);
            let name = names.overrides.get(&(zone, variant)).expect("it is listed");
            place.put(&format!("zone/{width}{}{}", letter(variant), zone.as_str()), name.to_owned());
        }
    }
    fn generic(kind: &str, names: &MetazoneGenericNames, place: &mut Place) {
        names.defaults.iter().for_each(|(metazone, name)| place.put(&format!("zone/{kind}{metazone}"), name.into()));
        names
            .overrides
            .iter()
            .for_each(|(zone, name)| place.put(&format!("zone/{kind}{}", zone.as_str()), name.into()));
    }
    fn locations(names: &Locations, place: &mut Place) {
        names.locations.iter().for_each(|(zone, name)| place.put(&format!("at/{}", zone.as_str()), name.into()));
    }
    table.each::<TimezoneNamesLocationsOverrideV1>(&Dates, |names, place| {
        // What these override is inherited by script, which the table's locales are not.
        let request = DataRequest { id: DataIdentifierBorrowed::for_locale(&place.locale), ..DataRequest::default() };
        let root = DataProvider::<TimezoneNamesLocationsRootV1>::load(&Dates, request).expect("there is a root");
        locations(root.payload.get(), place);
        locations(names, place);
        let patterns = [&names.pattern_generic, &names.pattern_standard, &names.pattern_daylight];
        place.put("at", fields(patterns.map(|pattern| single(pattern))));
    });
    table.each::<TimezoneNamesEssentialsV1>(&Dates, |offsets, place| {
        place.put("offset", fields([single(&offsets.offset_pattern), offsets.offset_separator.to_string()]));
    });
    // These serve as both standard and generic names, unless there are others.
    table.each::<TimezoneNamesStandardLongV1>(&Dates, |names, place| generic("L", names, place));
    table.each::<TimezoneNamesSpecificLongV1>(&Dates, |names, place| {
        specific("L", names, place);
        place.put("zone/one-name", fields(names.use_standard.iter()));
    });
    table.each::<TimezoneNamesSpecificShortV1>(&Dates, |names, place| specific("S", names, place));
    table.each::<TimezoneNamesGenericLongV1>(&Dates, |names, place| generic("Lg", names, place));
    table.each::<TimezoneNamesGenericShortV1>(&Dates, |names, place| generic("Sg", names, place));
}

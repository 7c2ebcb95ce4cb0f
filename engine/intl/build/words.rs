//! Relative times, lists, and the names of languages, regions and scripts.

use icu_experimental::displaynames::provider::*;
use icu_experimental::relativetime::provider::*;
use icu_experimental_data::*;
use icu_list::ListFormatter;
use icu_list::options::{ListFormatterOptions, ListLength};
use icu_list::provider::{ListAndV1, ListOrV1, ListUnitV1};
use icu_list_data::{__impl_list_and_v1, __impl_list_or_v1, __impl_list_unit_v1};
use icu_provider::DataError;

use crate::icu;
use crate::table::{Place, Table, fields, plural_forms, provider, single};

provider!(Words:
    __impl_list_and_v1, __impl_list_or_v1, __impl_list_unit_v1,
    impl_locale_names_language_v0, impl_locale_names_locale_v0, impl_locale_names_region_v0,
    impl_locale_names_script_v0,
    impl_datetime_relative_second_long_v1, impl_datetime_relative_second_short_v1,
    impl_datetime_relative_second_narrow_v1, impl_datetime_relative_minute_long_v1,
    impl_datetime_relative_minute_short_v1, impl_datetime_relative_minute_narrow_v1,
    impl_datetime_relative_hour_long_v1, impl_datetime_relative_hour_short_v1, impl_datetime_relative_hour_narrow_v1,
    impl_datetime_relative_day_long_v1, impl_datetime_relative_day_short_v1, impl_datetime_relative_day_narrow_v1,
    impl_datetime_relative_week_long_v1, impl_datetime_relative_week_short_v1, impl_datetime_relative_week_narrow_v1,
    impl_datetime_relative_month_long_v1, impl_datetime_relative_month_short_v1, impl_datetime_relative_month_narrow_v1,
    impl_datetime_relative_quarter_long_v1, impl_datetime_relative_quarter_short_v1,
    impl_datetime_relative_quarter_narrow_v1, impl_datetime_relative_year_long_v1, impl_datetime_relative_year_short_v1,
    impl_datetime_relative_year_narrow_v1,
);

pub fn copy(table: &mut Table) {
    copy_relative_times(table);
    copy_lists(table);
    copy_names(table);
}

fn copy_relative_times(table: &mut Table) {
    fn relative(key: &str, data: &RelativeTimePatternData, place: &mut Place) {
        place.put(&format!("near/{key}"), fields((-2..=2).map(|offset| data.get_relative(offset).unwrap_or_default())));
        for (tense, patterns) in [("past", &data.past), ("future", &data.future)] {
            place.put(&format!("{tense}/{key}"), plural_forms(&patterns.elements, single));
        }
    }
    macro_rules! unit {
        ($unit:literal: $long:ty, $short:ty, $narrow:ty) => {
            table.each::<$long>(&Words, |data, place| relative(concat!("long-", $unit), data, place));
            table.each::<$short>(&Words, |data, place| relative(concat!("short-", $unit), data, place));
            table.each::<$narrow>(&Words, |data, place| relative(concat!("narrow-", $unit), data, place));
        };
    }
    unit!("second": DatetimeRelativeSecondLongV1, DatetimeRelativeSecondShortV1, DatetimeRelativeSecondNarrowV1);
    unit!("minute": DatetimeRelativeMinuteLongV1, DatetimeRelativeMinuteShortV1, DatetimeRelativeMinuteNarrowV1);
    unit!("hour": DatetimeRelativeHourLongV1, DatetimeRelativeHourShortV1, DatetimeRelativeHourNarrowV1);
    unit!("day": DatetimeRelativeDayLongV1, DatetimeRelativeDayShortV1, DatetimeRelativeDayNarrowV1);
    unit!("week": DatetimeRelativeWeekLongV1, DatetimeRelativeWeekShortV1, DatetimeRelativeWeekNarrowV1);
    unit!("month": DatetimeRelativeMonthLongV1, DatetimeRelativeMonthShortV1, DatetimeRelativeMonthNarrowV1);
    unit!("quarter": DatetimeRelativeQuarterLongV1, DatetimeRelativeQuarterShortV1, DatetimeRelativeQuarterNarrowV1);
    unit!("year": DatetimeRelativeYearLongV1, DatetimeRelativeYearShortV1, DatetimeRelativeYearNarrowV1);
}

/// The text around the items of a list of two, then of four. The patterns are private, so it is read off real lists.
fn copy_lists(table: &mut Table) {
    type Make =
        fn(&Words, icu_list::ListFormatterPreferences, ListFormatterOptions) -> Result<ListFormatter, DataError>;
    fn list(name: &str, make: Make, place: &mut Place) {
        /// It is in no pattern, and sets off neither Spanish's nor Hebrew's special forms.
        const ITEM: &str = "\u{5e5}";
        let length = match place.attributes {
            "W" => ListLength::Wide,
            "S" => ListLength::Short,
            _ => ListLength::Narrow,
        };
        let options = ListFormatterOptions::default().with_length(length);
        let formatter = make(&Words, place.locale.into_locale().into(), options).expect("the locale has patterns");
        let lists = [2, 4].map(|count| formatter.format(std::iter::repeat_n(ITEM, count)).to_string());
        place.put(name, fields(lists.iter().flat_map(|list| list.split(ITEM))));
    }
    table.each::<ListAndV1>(&Words, |_, place| list("conjunction", ListFormatter::try_new_and_unstable, place));
    table.each::<ListOrV1>(&Words, |_, place| list("disjunction", ListFormatter::try_new_or_unstable, place));
    table.each::<ListUnitV1>(&Words, |_, place| list("unit-list", ListFormatter::try_new_unit_unstable, place));
}

fn copy_names(table: &mut Table) {
    macro_rules! names {
        ($kind:literal: $marker:ty, $text:ident) => {
            table.each::<$marker>(&Words, |data, place| {
                for (suffix, names) in [("", &data.names), ("/short", &data.short_names)] {
                    for (code, name) in names.iter() {
                        place.put(&format!("{}/{}{suffix}", $kind, code.$text().expect("a code")), name.to_owned());
                    }
                }
            });
        };
    }
    names!("language": LocaleNamesLanguageV0, try_into_tinystr);
    names!("language": LocaleNamesLocaleV0, try_as_str);
    names!("region": LocaleNamesRegionV0, try_into_tinystr);
    names!("script": LocaleNamesScriptV0, try_into_tinystr);
}

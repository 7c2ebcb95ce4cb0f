//! `gleaner_intl`, for the library. Options come as JSON, and numbers as decimal literals.

use std::any::Any;
use std::rc::Rc;

use gleaner_intl::text::{self, Collator};
use gleaner_intl::{
    DateFormat, DisplayNames, ListFormat, NumberFormat, Part, Plurals, RangePart, RelativeFormat, locale, zone,
};

use crate::bridge::{IntoJs, Table, record};
use crate::quickjs::{Exception, Result, Value};
use crate::sandbox;

pub fn define(table: &mut Table) {
    define_locales(table);
    let mut host = table.on::<Value>();
    host.method("intlFormatter", |_, _, (kind, options): (String, String)| {
        let formatter = formatter(&kind, &options).map_err(|error| Exception::type_error(&error.to_string()))?;
        Value::with_data(&Value::NULL, formatter, false)
    });
    host.method("intlNumber", |_, _, (format, number, in_parts): (Rc<NumberFormat>, String, bool)| {
        written(format.format(&number), in_parts)
    });
    host.method("intlNumberRange", |_, _, (format, start, end, in_parts): (Rc<NumberFormat>, String, String, bool)| {
        written_range(format.format_range(&start, &end), in_parts)
    });
    host.method("intlDate", |_, _, (format, time, in_parts): (Rc<DateFormat>, f64, bool)| {
        written(format.format(time as i64), in_parts)
    });
    host.method("intlDateRange", |_, _, (format, start, end, in_parts): (Rc<DateFormat>, f64, f64, bool)| {
        written_range(format.format_range(start as i64, end as i64), in_parts)
    });
    host.method("intlDateFields", |_, _, format: Rc<DateFormat>| format.components());
    host.method(
        "intlRelative",
        |_, _, (format, amount, unit, in_parts): (Rc<RelativeFormat>, String, String, bool)| {
            written(format.format(&amount, &unit), in_parts)
        },
    );
    host.method("intlPlural", |_, _, (rules, start, end): (Rc<Plurals>, String, Option<String>)| {
        end.map_or_else(|| rules.select(&start), |end| rules.select_range(&start, &end))
    });
    host.method("intlPluralCategories", |_, _, rules: Rc<Plurals>| rules.categories());
    host.method("intlJoints", |_, _, (format, count, last): (Rc<ListFormat>, usize, String)| {
        format.joints(count, &last)
    });
    host.method("intlName", |_, _, (names, code): (Rc<DisplayNames>, String)| names.of(&code));
    host.method("intlCompare", |_, _, (collator, first, second): (Rc<Collator>, String, String)| {
        collator.compare(&first, &second) as i32
    });
    host.method("intlSegments", |_, _, (text, granularity): (String, String)| {
        let ends = text::segments(&text, &granularity).into_iter();
        ends.map(|(end, is_word)| if is_word { -(end as f64) } else { end as f64 }).collect::<Vec<_>>()
    });
    host.method("intlRecase", |_, _, (text, tag, is_upper): (String, String, bool)| {
        text::recase(&text, &tag, is_upper)
    });
}

fn define_locales(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("timeZone", |_, _, ()| sandbox::time_zone());
    host.method("intlZone", |_, _, name: String| zone::canonicalize(&name));
    host.method("intlValues", |_, _, key: String| gleaner_intl::supported_values(&key));
    host.method("intlCurrencyDigits", |_, _, code: String| gleaner_intl::currency_digits(&code));
    host.method("intlSupports", |_, _, tag: String| locale::is_supported(&tag));
    host.method("intlTag", |_, _, (change, tag): (String, String)| match change.as_str() {
        "maximize" => locale::maximize(&tag),
        "minimize" => locale::minimize(&tag),
        _ => locale::canonicalize(&tag),
    });
    host.method("intlPreferences", |realm, _, tag: String| {
        let usual = locale::preferences(&tag);
        record([
            ("calendar", Value::string(usual.calendar)?),
            ("numberingSystem", Value::string(usual.numbering_system)?),
            ("hourCycle", Value::string(if usual.has_12_hours { "h12" } else { "h23" })?),
            ("direction", Value::string(if usual.is_right_to_left { "rtl" } else { "ltr" })?),
            ("firstDay", Value::number(usual.first_day.into())),
            ("weekend", usual.weekend.into_iter().map(i32::from).collect::<Vec<_>>().into_js(realm)?),
        ])
    });
}

fn formatter(kind: &str, options: &str) -> serde_json::Result<Rc<dyn Any>> {
    Ok(match kind {
        "number" => Rc::new(NumberFormat::new(serde_json::from_str(options)?)),
        "date" => Rc::new(DateFormat::new(serde_json::from_str(options)?)),
        "relative" => Rc::new(RelativeFormat::new(serde_json::from_str(options)?)),
        "plural" => Rc::new(Plurals::new(serde_json::from_str(options)?)),
        "list" => Rc::new(ListFormat::new(serde_json::from_str(options)?)),
        "names" => Rc::new(DisplayNames::new(serde_json::from_str(options)?)),
        _ => Rc::new(Collator::new(serde_json::from_str(options)?)),
    })
}

fn written(parts: Vec<Part>, in_parts: bool) -> Result<Value> {
    if !in_parts {
        return Value::string(&gleaner_intl::joined(&parts));
    }
    Value::array(parts.iter().map(part_object).collect::<Result<_>>()?)
}

fn written_range(parts: Vec<RangePart>, in_parts: bool) -> Result<Value> {
    if !in_parts {
        return written(parts.into_iter().map(|(part, _)| part).collect(), false);
    }
    let with_source = |(part, source): &RangePart| {
        let object = part_object(part)?;
        object.set("source", Value::string(source)?).map(|()| object)
    };
    Value::array(parts.iter().map(with_source).collect::<Result<_>>()?)
}

fn part_object(part: &Part) -> Result<Value> {
    record([("type", Value::string(part.kind)?), ("value", Value::string(&part.text)?)])
}

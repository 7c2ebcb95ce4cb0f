//! Keeps `docs/tools.md` in step with the schemas, and the list of tools within its budget.

use serde_json::json;

use super::presets::{PRESETS, Preset};
use super::{Entry, Field, Need, Schema, Shape, all};

/// By our own estimate. An agent pays for the list on every turn.
const MOST_STANDARD_TOKENS: usize = 3400;

const INTRODUCTION: &str = "\
# Tool reference

Every tool and argument, as the server has them. [Reading](read.md), [Page tools](page-tools.md),
[Sessions](sessions.md), [Driving pages](browser.md), [Crawling](crawling.md) and [Search](search.md) explain the replies. `--tools` chooses among tools by name or by preset.

A number outside its range is clamped, and `*` marks what is required. `url`, `session`, `use_current` and `render` are
[the target](page-tools.md#the-target).

This page is written by `UPDATE_EXPECT=1 cargo test --workspace reference`.
";

#[test]
fn the_manual_has_every_tool_as_it_is() {
    let sections: String = all().map(section).collect();
    expect_test::expect_file!["../../docs/tools.md"].assert_eq(&format!("{INTRODUCTION}{sections}"));
}

#[test]
fn the_standard_list_is_within_its_budget() {
    let listed = |tool: &Entry| json!({ "name": tool.name, "description": tool.schema().description, "inputSchema": tool.schema().listed() });
    let list: serde_json::Value = all().filter(|tool| Preset::Standard.has(tool)).map(listed).collect();
    let tokens = gleaner_distill::tokens::estimate(&list.to_string());
    assert!(tokens <= MOST_STANDARD_TOKENS, "the list costs {tokens} tokens");
}

fn section(tool: &Entry) -> String {
    let presets: Vec<_> = PRESETS.iter().filter(|(_, it)| it.has(tool)).map(|(name, _)| format!("`{name}`")).collect();
    let facts = [
        (tool.effect.is_read_only, " Read-only."),
        (tool.effect.is_destructive, " Destructive."),
        (!tool.effect.is_open_world, " Contacts no site."),
        (tool.needs == Some(Need::Scripts), " Not listed under `--disable-js`."),
        (tool.needs == Some(Need::Chrome), " Listed only when Chrome is configured."),
        (tool.needs == Some(Need::SearchProvider), " Listed only with `--search-provider`."),
    ];
    let facts: String = facts.into_iter().filter_map(|(holds, fact)| holds.then_some(fact)).collect();
    let (schema, presets) = (tool.schema(), presets.join(", "));
    let rows: String = schema.fields().iter().map(row).collect();
    format!(
        "\n## `{}`\n\n{}\n\nIn {presets}.{facts}\n\n| Argument | Takes | Note |\n| --- | --- | --- |\n{rows}",
        tool.name, schema.description
    )
}

fn row(field: &Field) -> String {
    format!("| {} | {} | {} |\n", name(field), takes(&field.schema), field.schema.description.replace('|', "\\|"))
}

fn name(field: &Field) -> String {
    format!("`{}`{}", field.name, if field.is_required && !field.is_forgiven { "\\*" } else { "" })
}

fn takes(schema: &Schema) -> String {
    match &schema.shape {
        Shape::Boolean => "boolean".into(),
        &Shape::Number { is_integer, minimum, maximum } => {
            let kind = if is_integer { "integer" } else { "number" };
            match minimum.zip(maximum.filter(|&most| most < u32::MAX.into())) {
                Some((least, most)) => format!("{kind}, {least} to {most}"),
                None => kind.into(),
            }
        }
        Shape::String { .. } => "string".into(),
        Shape::Enum(names) => names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", "),
        Shape::Array(item) => format!("list of {}", takes(item)),
        Shape::Map(value) => format!("object: name to {}", takes(value)),
        Shape::Struct(fields) => format!("{{{}}}", fields.iter().map(name).collect::<Vec<_>>().join(", ")),
        Shape::Free => "object".into(),
    }
}

//! The shape of a tool's arguments, taken from its struct and kept to what every client accepts.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

/// One value's shape. It has one type, and there are no references, unions or formats to express.
#[derive(Debug)]
pub struct Schema {
    /// From the doc comment, on one line.
    pub description: String,
    pub shape: Shape,
}

/// The types, with the bounds that [`conform`](super::conform) applies. They are not listed, or a client would refuse
/// what the server forgives.
#[derive(Debug)]
pub enum Shape {
    Boolean,
    /// `#[schemars(range(..))]` sets the bounds. A minimum above zero makes zero mean the default.
    Number {
        is_integer: bool,
        minimum: Option<f64>,
        maximum: Option<f64>,
    },
    /// `#[schemars(length(min = 1))]` makes the empty string mean the default.
    String {
        may_be_empty: bool,
    },
    Enum(Vec<String>),
    Array(Box<Schema>),
    /// Any names, with values of one shape.
    Map(Box<Schema>),
    Struct(Vec<Field>),
    /// An object whose values have no one type, or a list in its place. The tool checks what is in it.
    Free,
}

/// A member of a [`Shape::Struct`].
#[derive(Debug)]
pub struct Field {
    pub name: String,
    pub is_required: bool,
    /// It is listed as required, as Playwright MCP lists it, and yet has a default. Set by `extend("forgiven" = true)`.
    pub is_forgiven: bool,
    pub schema: Schema,
}

impl Schema {
    /// Panics if `T` cannot be said flatly, which a test that lists the tools would show.
    pub fn of<T: JsonSchema>() -> Schema {
        let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
        Schema::flatten(settings.into_generator().into_root_schema_for::<T>().as_value())
    }

    fn flatten(schema: &Value) -> Schema {
        let strings = |value: &Value| -> Vec<String> {
            let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            items.iter().filter_map(Value::as_str).map(str::to_owned).collect()
        };
        // An `Option` adds null to the types. Here, what is optional is left out instead.
        let shape = match strings(&schema["type"]).iter().find(|name| *name != "null").map(String::as_str) {
            Some("boolean") => Shape::Boolean,
            Some(name @ ("integer" | "number")) => Shape::Number {
                is_integer: name == "integer",
                minimum: schema["minimum"].as_f64(),
                maximum: schema["maximum"].as_f64(),
            },
            Some("string") if schema["enum"].is_array() => Shape::Enum(strings(&schema["enum"])),
            Some("string") => Shape::String { may_be_empty: schema["minLength"].is_null() },
            Some("array") => Shape::Array(Box::new(Schema::flatten(&schema["items"]))),
            Some("object") if schema["additionalProperties"].is_object() => {
                Shape::Map(Box::new(Schema::flatten(&schema["additionalProperties"])))
            }
            Some("object") if schema["additionalProperties"] == true => Shape::Free,
            Some("object") => {
                let required = strings(&schema["required"]);
                let field = |(name, schema): (&String, _)| Field {
                    name: name.clone(),
                    is_required: required.contains(name),
                    is_forgiven: Value::get(schema, "forgiven").is_some(),
                    schema: Schema::flatten(schema),
                };
                Shape::Struct(schema["properties"].as_object().into_iter().flatten().map(field).collect())
            }
            _ => panic!("{schema} has no one type; note that a doc comment on a variant makes its enum a union"),
        };
        Schema { description: schema["description"].as_str().unwrap_or_default().replace('\n', " "), shape }
    }

    /// The members, if it is a struct.
    pub fn fields(&self) -> &[Field] {
        if let Shape::Struct(fields) = &self.shape { fields } else { &[] }
    }

    /// The JSON Schema for clients, without its own description.
    pub fn listed(&self) -> Map<String, Value> {
        let listed = match &self.shape {
            Shape::Boolean => json!({ "type": "boolean" }),
            Shape::Number { is_integer, .. } => json!({ "type": if *is_integer { "integer" } else { "number" } }),
            Shape::String { .. } => json!({ "type": "string" }),
            Shape::Enum(names) => json!({ "type": "string", "enum": names }),
            Shape::Array(items) => json!({ "type": "array", "items": items.listed() }),
            Shape::Map(values) => json!({ "type": "object", "additionalProperties": values.listed() }),
            Shape::Free => json!({ "type": "object" }),
            Shape::Struct(fields) => {
                let properties: Map<_, _> = fields.iter().map(|field| (field.name.clone(), field.listed())).collect();
                let required: Vec<_> = fields.iter().filter(|it| it.is_required).map(|it| &it.name).collect();
                json!({ "type": "object", "properties": properties, "required": required })
            }
        };
        let Value::Object(mut listed) = listed else { unreachable!("each arm is an object") };
        listed.retain(|_, value| value.as_array().is_none_or(|items| !items.is_empty()));
        listed
    }
}

impl Field {
    fn listed(&self) -> Value {
        let mut listed = self.schema.listed();
        if !self.schema.description.is_empty() {
            listed.insert("description".into(), self.schema.description.as_str().into());
        }
        listed.into()
    }
}

//! The grammar as JSON Schemas, for editors.

use serde_json::{Map, Value, json};

use super::tools::TRANSPORTS;
use super::{KINDS, MOVES, SCENARIOS, SETTINGS, Section, Shape, TOOLS, WORKFLOW};

/// The JSON Schema of `interlock.yaml`.
pub fn settings_schema() -> String {
    document("Interlock settings", &SETTINGS)
}

/// The JSON Schema of `tools.yaml`.
pub fn tools_schema() -> String {
    document("Interlock tools", &TOOLS)
}

/// The JSON Schema of a workflow file.
pub fn workflow_schema() -> String {
    document("Interlock workflow", &WORKFLOW)
}

/// The JSON Schema of a scenario file.
pub fn scenario_schema() -> String {
    document("Interlock scenarios", &SCENARIOS)
}

fn document(title: &str, shape: &Shape) -> String {
    let mut schema = of_shape(shape);
    // The draft that editors support best.
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!(title);
    schema.sort_all_objects();
    format!("{schema:#}\n")
}

fn of_shape(shape: &Shape) -> Value {
    match shape {
        // The loader takes these as typed, but an editor reads `5` and `true` as YAML does.
        Shape::Name | Shape::Text | Shape::Expression => {
            json!({"type": ["string", "number", "boolean"]})
        }
        Shape::Flag => json!({"type": "boolean"}),
        Shape::Count(max) => json!({"type": "integer", "minimum": 1, "maximum": max}),
        Shape::Duration(_) => json!({"type": "string", "pattern": "^([0-9.]+ *[A-Za-zµ]+ *)+$"}),
        Shape::Choice(options) => json!({"enum": options}),
        Shape::Template => json!({}),
        Shape::Schema => field(),
        Shape::List(item) => json!({"type": "array", "items": of_shape(item)}),
        Shape::Map(value) => json!({"type": "object", "additionalProperties": of_shape(value)}),
        Shape::Section(section) => of_section(section),
        Shape::StepArguments => {
            json!({"type": ["object", "string"], "pattern": super::whole_input::PATTERN})
        }
        Shape::OneOrMore(section) => {
            let one = of_section(section);
            json!({"anyOf": [one, {"type": "array", "items": one}]})
        }
        Shape::Texts => {
            json!({"anyOf": [of_shape(&Shape::Text), of_shape(&Shape::List(&Shape::Text))]})
        }
        Shape::NameOr(section) => json!({"anyOf": [of_shape(&Shape::Name), of_section(section)]}),
    }
}

fn of_section(section: &Section) -> Value {
    let mut properties = Map::new();
    for key in section.keys {
        let mut schema = of_shape(&key.shape);
        schema["description"] = json!(key.doc);
        properties.insert(key.name.to_owned(), schema);
    }
    let required = section.keys.iter().filter(|key| key.required);
    let mut schema = json!({
        "type": "object",
        "properties": properties,
        "required": required.map(|key| key.name).collect::<Vec<_>>(),
        "additionalProperties": false,
    });
    for choice in [&KINDS[..], &TRANSPORTS, &MOVES] {
        if choice.iter().all(|key| section.key(key).is_some()) {
            let each = choice.iter().map(|key| json!({"required": [key]}));
            schema["oneOf"] = each.collect();
        }
    }
    schema
}

fn field() -> Value {
    let types = [
        "string", "number", "integer", "boolean", "array", "object", "null",
    ];
    json!({
        "description": "A JSON Schema. The field is required unless it has `default` or `optional: true`.",
        "type": ["object", "boolean"],
        "properties": {
            "type": {"anyOf": [{"enum": types}, {"type": "array"}], "description": "The kind of value."},
            "enum": {"type": "array", "description": "The values that it may have."},
            "description": {"type": "string", "description": "What the field means."},
            "default": {"description": "Its value when it is left out."},
            "optional": {"type": "boolean", "description": "Whether it may be left out."},
            "sensitive": {"type": "boolean", "description": "Whether it is masked in logs, lists and callbacks."},
            "keep": {"type": "boolean", "description": "Whether it stays, for the books, when its customer is erased."},
        },
    })
}

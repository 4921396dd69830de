//! What goes in a request's body.

use super::{Route, media};
use crate::shape::{Direction, Kind, Reader, Shape};
use crate::tool::Tool;
use crate::tree::Tree;
use crate::yaml::cited;

const JSON: [&str; 3] = ["application/json", "application/*", "*/*"];
const FORM: &str = "application/x-www-form-urlencoded";

pub(super) fn place<'a>(
    route: Route<'a>,
    reader: Reader<'a>,
    tool: &mut Tool,
) -> Result<(), String> {
    let body = reader
        .references
        .follow(route.operation.at("requestBody"))?;
    reader
        .references
        .work
        .add(body.at("content").entries().len());
    let Some((first, first_content)) = media(body).next() else {
        return Ok(());
    };
    let content = |wanted: &str| media(body).find(|(it, _)| it == wanted).map(|(_, it)| it);
    let shape = |content: &'a Tree| reader.shape(content.at("schema"), Direction::Sent);
    if !route.has_body() {
        // Documents often forget `required`, so the schema is asked too.
        let shape = shape(first_content)?;
        let is_required =
            body.is_set("required") || !shape.required.is_empty() || shape.is(Kind::Array);
        let why = format!("which a tool cannot send with {}", route.method);
        tool.omit("body", is_required, &why)
    } else if let Some(json) = JSON.into_iter().find_map(content) {
        as_json(&shape(json)?, tool)
    } else if let Some(form) = content(FORM) {
        as_form(&shape(form)?, form.at("encoding"), tool)
    } else {
        Err(format!(
            "its body is {}, and a tool sends `application/json` or a form",
            cited(&first)
        ))
    }
}

fn names_its_fields(shape: &Shape) -> bool {
    shape.is(Kind::Object) && (shape.is_closed || !shape.fields.is_empty())
}

fn as_json(shape: &Shape, tool: &mut Tool) -> Result<(), String> {
    if shape.is_binary() {
        return Err("its body is a file".to_owned());
    } else if !names_its_fields(shape) {
        tool.take_whole(shape);
        return Ok(());
    }
    (shape.members()).try_for_each(|(name, field, is_required)| tool.take(name, field, is_required))
}

fn as_form(shape: &Shape, encoding: &Tree, tool: &mut Tool) -> Result<(), String> {
    if !names_its_fields(shape) {
        return Err("its body is a form whose fields are not given".to_owned());
    }
    tool.call.insert("body".into(), "form".into());
    shape.members().try_for_each(|(name, field, is_required)| {
        // The engine nests with brackets, which is right only where the document asks for them.
        let nests = encoding.at(name).text_at("style") == Some("deepObject");
        let field = if nests {
            Some(field.clone())
        } else {
            field.scalar()
        };
        match field.filter(|it| !it.is_binary() && !name.contains(['[', ']'])) {
            Some(field) => tool.take(name, &field, is_required),
            None => tool.omit(
                name,
                is_required,
                "in a style that a tool's form does not have",
            ),
        }
    })
}

//! What comes back from a call that worked.

use super::{Backend, Route, media};
use crate::shape::{Direction, Kind, Reader, Shape};
use crate::tool::Tool;
use crate::tree::Tree;
use crate::yaml::cited;

pub(super) fn describe<'a>(
    route: Route<'a>,
    reader: Reader<'a>,
    backend: &mut Backend,
    tool: &mut Tool,
) -> Result<(), String> {
    let responses = route.operation.at("responses").entries();
    reader.references.work.add(responses.len());
    let of_class = |class| {
        responses
            .iter()
            .filter(move |(code, _)| code.starts_with(class))
    };
    if of_class('2').next().is_none() && of_class('3').next().is_some() {
        return Err("it answers with a redirect, which is not followed".to_owned());
    }
    let mut forms = Vec::new();
    for (_, response) in of_class('2') {
        // Without `output` a reply may be any JSON, so a fault here costs only the types.
        let response = reader.references.follow(response).unwrap_or(&Tree::Null);
        reader
            .references
            .work
            .add(response.at("content").entries().len());
        forms.push(form(response, reader, backend)?);
    }
    // A reply that may be empty, or of another kind, has no fields to count on.
    let Some(reply) = forms.into_iter().reduce(Shape::or) else {
        return Ok(());
    };
    if reply.kinds.iter().eq([&Kind::Object]) {
        tool.receive(&reply);
    } else if reply.kinds.iter().eq([&Kind::Array]) {
        tool.call.insert(
            "result".into(),
            Tree::map([("items", "${{ reply }}".into())]),
        );
        tool.output = Some([("items".into(), reply.field(Direction::Received, true))].into());
    }
    Ok(())
}

fn form<'a>(
    response: &'a Tree,
    reader: Reader<'a>,
    backend: &mut Backend,
) -> Result<Shape<'a>, String> {
    let Some((first, _)) = media(response).next() else {
        return Ok(Shape::default());
    };
    let shape = |content: &'a Tree| {
        reader
            .shape(content.at("schema"), Direction::Received)
            .unwrap_or_default()
    };
    let is_json = |name: &str| name.ends_with("/json") || name.ends_with("+json");
    let plain = media(response).find(|(name, _)| name == "application/json");
    if plain.is_some() && media(response).any(|(name, _)| !is_json(&name)) {
        backend.ask_for_json();
    }
    let json = plain.or_else(|| media(response).find(|(name, _)| is_json(name)));
    let unnamed = || {
        media(response)
            .find(|(name, _)| name == "*/*")
            .map(|(_, it)| shape(it))
    };
    let found = json.map(|(_, content)| shape(content));
    let found = found.or_else(|| unnamed().filter(|shape| !shape.is(Kind::String)));
    found.filter(|shape| !shape.is_binary()).ok_or_else(|| {
        match is_json(&first) || first == "*/*" {
            true => "its reply is text or a file, and a tool reads JSON".to_owned(),
            false => format!("its reply is {}, and a tool reads JSON", cited(&first)),
        }
    })
}

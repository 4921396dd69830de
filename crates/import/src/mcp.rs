//! The tools that an MCP server lists.

use crate::choice::{Definition, Offer, Standing};
use crate::effect::{Name, Sentence};
use crate::names;
use crate::references::References;
use crate::shape::{Direction, Reader};
use crate::tool::Tool;
use crate::tree::Tree;
use crate::yaml::prose;

pub(crate) fn offer(listed: &Tree) -> Offer<'_> {
    let (id, hints) = (listed.text_at("name"), listed.at("annotations"));
    let summary = (["description", "title"].iter()).find_map(|key| prose(listed.text_at(key)?));
    let is_said_to_look = Sentence::new(summary.as_deref().unwrap_or_default()).looks();
    let standing = match Name::new(id.unwrap_or_default()).change(is_said_to_look) {
        _ if !hints.is_set("readOnlyHint") => Standing::Writes,
        Some(word) => Standing::Doubted(format!("its name says `{word}`")),
        None if hints.is_set("destructiveHint") => {
            Standing::Doubted("`destructiveHint` too".to_owned())
        }
        None => Standing::PlainlyReads,
    };
    Offer {
        name: id
            .and_then(names::of_id)
            .unwrap_or_else(|| "tool".to_owned()),
        id,
        summary,
        tags: Vec::new(),
        is_deprecated: false,
        standing,
        definition: Definition::Mcp(listed),
    }
}

pub(crate) fn tool<'a>(listed: &'a Tree, reader: Reader<'a>, server: &str) -> Result<Tool, String> {
    if listed.at("execution").text_at("taskSupport") == Some("required") {
        return Err("it runs only as a task".to_owned());
    }
    // Each schema is a document of its own.
    let shape = |key, direction| {
        let root = listed.at(key);
        let references = References {
            root,
            ..reader.references
        };
        Reader {
            references,
            ..reader
        }
        .shape(root, direction)
    };
    let mut tool = Tool::new("mcp", !listed.at("annotations").is_set("readOnlyHint"));
    let name = listed.text_at("name").ok_or("it has no name")?;
    tool.call.extend([
        ("server".into(), server.into()),
        ("tool".into(), name.into()),
    ]);
    for (name, field, is_required) in shape("inputSchema", Direction::Sent)?.members() {
        tool.take(name, field, is_required)?;
    }
    // Without `output` the result may be anything, so a fault here costs only the types.
    tool.receive(&shape("outputSchema", Direction::Received).unwrap_or_default());
    Ok(tool)
}

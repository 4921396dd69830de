//! The operations of an OpenAPI document.

mod backend;
mod body;
mod parameters;
mod reply;
mod security;

use crate::choice::{Definition, Offer, Standing};
use crate::effect::{Get, Name, Sentence};
use crate::references::References;
use crate::shape::Reader;
use crate::tool::Tool;
use crate::tree::Tree;
use crate::yaml::{cited, prose};
use crate::{Error, names};
pub(crate) use backend::{Backend, backend_name};

const METHODS: [&str; 8] = [
    "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE",
];
/// Stands for the methods of a path whose `$ref` cannot be followed.
const ANY_METHOD: &str = "ANY";
const MAX_PATH_BYTES: usize = 2000;

#[derive(Clone, Copy)]
pub(crate) struct Route<'a> {
    pub method: &'static str,
    pub path: &'a str,
    /// What the path's operations share.
    item: &'a Tree,
    operation: &'a Tree,
}

pub(crate) fn check_version(document: &Tree) -> Result<(), Error> {
    let Some(version) = document.text_at("openapi") else {
        return Err(if document.has("swagger") {
            Error::Swagger
        } else {
            Error::NotOpenApi
        });
    };
    match Vec::from_iter(version.splitn(3, '.'))[..] {
        ["3"] | ["3", "0" | "1", ..] => Ok(()),
        _ => Err(Error::Version(cited(version))),
    }
}

pub(crate) fn offers(references: References<'_>) -> impl Iterator<Item = Offer<'_>> {
    let paths = references.root.at("paths").entries().iter();
    let paths = paths.filter(|(path, _)| !path.starts_with("x-"));
    let routes = paths.flat_map(move |(path, item)| {
        let route = |method, item, operation| Route {
            method,
            path,
            item,
            operation,
        };
        let Ok(item) = references.follow(item) else {
            return vec![route(ANY_METHOD, item, &Tree::Null)];
        };
        let operations = METHODS.iter().filter_map(|method| {
            let (place, _, operation) = item.entries().get_full(&method.to_lowercase())?;
            Some((place, route(method, item, operation)))
        });
        let mut operations = Vec::from_iter(operations);
        operations.sort_by_key(|(place, _)| *place);
        operations.into_iter().map(|(_, route)| route).collect()
    });
    let routes = routes.take_while(move |_| !references.work.is_spent());
    routes.map(move |route| route.offer(references))
}

impl<'a> Route<'a> {
    fn offer(self, references: References<'a>) -> Offer<'a> {
        let id = self.operation.text_at("operationId");
        let summary = self.sentences().next();
        let tags = self.operation.at("tags").items();
        references.work.add(tags.len() + id.map_or(0, str::len));
        let standing = match self.method {
            "GET" => self
                .doubt(references)
                .map_or(Standing::PlainlyReads, Standing::Doubted),
            _ => Standing::Writes,
        };
        Offer {
            name: id
                .and_then(names::of_id)
                .unwrap_or_else(|| names::of_route(self.method, self.path)),
            id,
            summary,
            tags: tags.iter().filter_map(Tree::text).collect(),
            is_deprecated: self.operation.is_set("deprecated"),
            standing,
            definition: Definition::Http(self),
        }
    }

    fn sentences(self) -> impl Iterator<Item = String> {
        let keys = ["summary", "description"].into_iter();
        keys.filter_map(move |key| prose(self.operation.text_at(key)?))
    }

    fn doubt(self, references: References<'a>) -> Option<String> {
        let said = Vec::from_iter(self.sentences());
        let sentence = |at: usize| Sentence::new(said.get(at).map_or("", String::as_str));
        let parameters = self.parameters(references).unwrap_or_default();
        let is_flag = |written: &Tree| written.at("schema").text_at("type") == Some("boolean");
        let takes = |method: &&str| self.item.has(method);
        let id = self.operation.text_at("operationId").unwrap_or_default();
        let get = Get {
            name: Name::new(&id[..id.floor_char_boundary(MAX_PATH_BYTES)]),
            summary: sentence(0),
            description: sentence(1),
            path: &self.path[..self.path.floor_char_boundary(MAX_PATH_BYTES)],
            parameters: Vec::from_iter(parameters.iter().map(|it| (it.name, is_flag(it.written)))),
            is_stored: ["put", "patch", "delete"].iter().any(takes) && !self.item.has("post"),
        };
        get.doubt()
    }

    pub fn tool(self, reader: Reader<'a>, backend: &mut Backend) -> Result<Tool, String> {
        reader.references.follow(self.item)?;
        if self.operation.has("$ref") {
            return Err(
                "it is a `$ref`, which OpenAPI does not allow here; bundle the files into one"
                    .to_owned(),
            );
        } else if ["HEAD", "OPTIONS", "TRACE"].contains(&self.method) {
            return Err(format!("a tool cannot send {}", self.method));
        } else if self.path.len() > MAX_PATH_BYTES {
            return Err("its path is longer than the limit of 2,000 bytes".to_owned());
        }
        backend.serve(self, reader.references)?;
        let mut tool = Tool::new("http", self.method != "GET");
        let call = [
            ("backend", backend.name.as_str()),
            ("method", self.method),
            ("path", ""),
        ];
        tool.call
            .extend(call.map(|(key, text)| (key.to_owned(), text.into())));
        parameters::place(self, reader, backend, &mut tool)?;
        body::place(self, reader, &mut tool)?;
        tool.tell_apart(if self.has_body() { "body" } else { "query" });
        reply::describe(self, reader, backend, &mut tool)?;
        Ok(tool)
    }

    fn has_body(self) -> bool {
        !matches!(self.method, "GET" | "DELETE")
    }
}

/// Each media type of a request or response, without its parameters.
fn media(holder: &Tree) -> impl Iterator<Item = (String, &Tree)> {
    holder
        .at("content")
        .entries()
        .iter()
        .map(|(name, content)| {
            let essence = name.split(';').next().unwrap_or_default();
            (essence.trim().to_lowercase(), content)
        })
}

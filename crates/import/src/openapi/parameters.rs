//! What goes in the path, the query and the headers.

use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Backend, Route};
use crate::key::{KeyCarrier, header_carries_key, is_per_call};
use crate::references::References;
use crate::shape::{Direction, Kind, Reader, Shape};
use crate::tool::Tool;
use crate::tree::Tree;
use crate::yaml::cited;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
/// OpenAPI has a parameter of these names ignored.
const OWN_HEADERS: [&str; 3] = ["accept", "content-type", "content-length"];
const NO_PLAIN_VALUE: &str = "which is no plain value";

#[derive(Clone, Copy)]
pub(super) struct Parameter<'a> {
    pub name: &'a str,
    place: &'a str,
    pub written: &'a Tree,
}

impl<'a> Route<'a> {
    /// An operation's own replace those of its path.
    pub(super) fn parameters(
        self,
        references: References<'a>,
    ) -> Result<Vec<Parameter<'a>>, String> {
        let mut all = IndexMap::new();
        for written in [self.item, self.operation]
            .into_iter()
            .flat_map(|it| it.at("parameters").items())
        {
            let written = references.follow(written)?;
            let named = written.text_at("name").zip(written.text_at("in"));
            let (name, place) = named.ok_or("one of its parameters lacks `name` or `in`")?;
            references.work.add(name.len() / 64);
            all.insert(
                (name, place),
                Parameter {
                    name,
                    place,
                    written,
                },
            );
        }
        Ok(all.into_values().collect())
    }
}

impl<'a> Parameter<'a> {
    fn is_required(self) -> bool {
        self.written.is_set("required")
    }

    /// One that would be the same on every call, so that a backend's `headers` can give it.
    pub fn is_needed_header(self) -> bool {
        self.place == "header"
            && self.is_required()
            && !is_per_call(self.name)
            && !OWN_HEADERS.contains(&&*self.name.to_lowercase())
    }

    fn shape(self, reader: Reader<'a>) -> Result<Shape<'a>, String> {
        let mut shape = reader.shape(self.written.at("schema"), Direction::Sent)?;
        shape.description = self.written.text_at("description").or(shape.description);
        Ok(shape)
    }

    /// One with `content` is sent as JSON text.
    fn scalar(self, shape: &Shape<'a>) -> Option<Shape<'a>> {
        shape.scalar().filter(|_| !self.written.has("content"))
    }
}

pub(super) fn place<'a>(
    route: Route<'a>,
    reader: Reader<'a>,
    backend: &Backend,
    tool: &mut Tool,
) -> Result<(), String> {
    let parameters = route.parameters(reader.references)?;
    let mut url = Url {
        reader,
        text: String::new(),
        tool,
    };
    url.path(route.path, &parameters)?;
    for parameter in parameters {
        let (name, is_required) = (parameter.name, parameter.is_required());
        match parameter.place {
            "path" => {}
            "query" if route.has_body() => url.query_beside_body(parameter)?,
            "query" => url.query(parameter)?,
            "header" if backend.sends(name) && url.tool.may_write && is_per_call(name) => {
                return Err(format!(
                    "{} must be new on each write, and the backend's `headers` fix it; import writes with another --backend",
                    cited(name)
                ));
            }
            "header" if backend.sends(name) || OWN_HEADERS.contains(&&*name.to_lowercase()) => {}
            "header" if header_carries_key(name) && url.tool.may_write => {
                let name = name.to_owned();
                url.tool
                    .offer_key(KeyCarrier::Header { name, is_required })?;
            }
            "header" if is_per_call(name) && url.tool.may_write => {
                let why = "a header that is new on each call; a script can send it";
                url.tool.omit(name, is_required, why)?;
            }
            "header" if is_per_call(name) => {
                let why = "a header that is new on each call; if one value does for reads, import them with a --backend of their own whose `headers` give it";
                url.tool.omit(name, is_required, why)?;
            }
            "header" => {
                let why = "a header; if one value does for every call, put it in the backend's `headers` and import again";
                url.tool.omit(name, is_required, why)?;
            }
            "cookie" => url.tool.omit(name, is_required, "a cookie")?,
            _ => {
                return Err(format!(
                    "its parameter {} is in no place that OpenAPI 3 has",
                    cited(name)
                ));
            }
        }
    }
    url.tool.call.insert("path".into(), Tree::Text(url.text));
    Ok(())
}

struct Url<'a, 't> {
    reader: Reader<'a>,
    text: String,
    tool: &'t mut Tool,
}

impl<'a> Url<'a, '_> {
    fn path(&mut self, mut path: &str, parameters: &[Parameter<'a>]) -> Result<(), String> {
        let mut arguments = IndexMap::<&str, String>::new();
        while let Some((before, rest)) = path.split_once('{') {
            let (name, after) = rest.split_once('}').ok_or("its path leaves a `{` open")?;
            self.text += before;
            path = after;
            if !arguments.contains_key(name) {
                let declared = parameters
                    .iter()
                    .find(|it| it.name == name && it.place == "path");
                let shape = declared.map_or(Ok(Shape::of(Kind::String)), |it| self.segment(*it))?;
                arguments.insert(name, self.tool.take_in_path(name, "path", &shape));
            }
            self.text += &format!("{{{}}}", arguments[name]);
        }
        self.text += path;
        Ok(())
    }

    fn segment(&self, parameter: Parameter<'a>) -> Result<Shape<'a>, String> {
        let is_simple = matches!(parameter.written.text_at("style"), None | Some("simple"));
        let scalar = parameter
            .scalar(&parameter.shape(self.reader)?)
            .filter(|_| is_simple);
        scalar.ok_or_else(|| format!("its path takes {}, {NO_PLAIN_VALUE}", cited(parameter.name)))
    }

    /// It is written into the path, where nothing can be optional.
    fn query_beside_body(&mut self, parameter: Parameter<'a>) -> Result<(), String> {
        let name = parameter.name;
        if !parameter.is_required() {
            return self.tool.omit(name, false, "");
        }
        let Some(scalar) = parameter.scalar(&parameter.shape(self.reader)?) else {
            return self.tool.omit(name, true, NO_PLAIN_VALUE);
        };
        let argument = self.tool.take_in_path(name, "query", &scalar);
        let joint = if self.text.contains('?') { '&' } else { '?' };
        self.text += &format!(
            "{joint}{}={{{argument}}}",
            utf8_percent_encode(name, RESERVED)
        );
        Ok(())
    }

    fn query(&mut self, parameter: Parameter<'a>) -> Result<(), String> {
        let (name, is_required, written) =
            (parameter.name, parameter.is_required(), parameter.written);
        let shape = match parameter.shape(self.reader) {
            Ok(shape) if !written.has("content") => shape,
            Err(fault) if is_required => return Err(fault),
            _ => return self.tool.omit(name, is_required, NO_PLAIN_VALUE),
        };
        let style = written.text_at("style").unwrap_or("form");
        let repeats = written.is_set("explode") || style == "form" && !written.has("explode");
        let list = shape.list_of_scalars();
        match (style, list, shape.scalar()) {
            ("deepObject", Some(list), None) => {
                self.tool.take(&format!("{name}[]"), &list, is_required)
            }
            (_, Some(list), None) if repeats => self.tool.take(name, &list, is_required),
            (_, Some(_), None) => {
                let mut text = Shape::of(Kind::String);
                text.description = Some(match style {
                    "spaceDelimited" => "Values with spaces between them",
                    "pipeDelimited" => "Values with | between them",
                    _ => "Values with commas between them",
                });
                self.tool.take(name, &text, is_required)
            }
            (_, _, Some(scalar)) => self.tool.take(name, &scalar, is_required),
            _ if shape.fields.is_empty() || style != "deepObject" && !repeats => {
                self.tool.omit(name, is_required, NO_PLAIN_VALUE)
            }
            _ => shape.members().try_for_each(|(member, field, is_needed)| {
                let name = match style {
                    "deepObject" => format!("{name}[{member}]"),
                    _ => member.to_owned(),
                };
                match field.scalar() {
                    Some(scalar) => self.tool.take(&name, &scalar, is_required && is_needed),
                    None => self
                        .tool
                        .omit(&name, is_required && is_needed, NO_PLAIN_VALUE),
                }
            }),
        }
    }
}

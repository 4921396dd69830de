//! One tool of the draft, and its YAML.

use interlock_spec::{Diagnostic, SourceFile, Sources, check};

use crate::Effect;
use crate::names;
use crate::shape::{Direction, Shape};
use crate::tree::{Entries, Tree};
use crate::yaml::{Yaml, cited, scalar};

const MAX_OMISSIONS_TOLD: usize = 20;

#[derive(Default)]
pub(crate) struct Tool {
    /// `http` or `mcp`.
    pub transport: &'static str,
    pub call: Entries,
    /// The arguments that are written into `path`.
    in_path: Entries,
    /// The others, by the names that they are sent under.
    sent: Entries,
    pub output: Option<Entries>,
    pub key: Option<KeyCarrier>,
    pub notes: Vec<String>,
    omitted: Vec<String>,
}

/// What looks like a place for an idempotency key.
pub(crate) enum KeyCarrier {
    Header { name: String, is_required: bool },
    Argument { name: String, is_required: bool },
}

pub(crate) fn carries_key(name: &str) -> bool {
    let name = name.to_lowercase();
    name.contains("idempoten") || name == "paypal-request-id"
}

impl Tool {
    pub fn new(transport: &'static str) -> Self {
        Self {
            transport,
            ..Self::default()
        }
    }

    pub fn take(&mut self, name: &str, shape: &Shape, is_required: bool) -> Result<(), String> {
        if !names::is_field(name) {
            return self.omit(name, is_required, "whose name cannot be an argument's");
        } else if self.sent.contains_key(name) {
            return self.omit(name, is_required, "which has the name of another argument");
        }
        let field = shape.field(Direction::Sent, is_required);
        self.sent.insert(name.to_owned(), field);
        Ok(())
    }

    /// Gives the argument's name, which is not sent and so can be any.
    pub fn take_in_path(&mut self, name: &str, place: &str, shape: &Shape) -> String {
        let argument = names::argument(name, place, |it| self.in_path.contains_key(it));
        self.in_path
            .insert(argument.clone(), shape.field(Direction::Sent, true));
        argument
    }

    /// The argument is all of the body.
    pub fn take_whole(&mut self, shape: &Shape) {
        let argument = names::argument("body", "whole", |it| self.in_path.contains_key(it));
        self.call.insert("send".into(), reference(&argument));
        self.sent
            .insert(argument, shape.field(Direction::Sent, true));
    }

    /// The path keeps a name that is also sent, since `lock` and `same` will take it for the entity's.
    pub fn tell_apart(&mut self, place: &str) {
        if !self.sent.keys().any(|name| self.in_path.contains_key(name)) {
            return;
        }
        let (mut send, fields) = (Entries::new(), std::mem::take(&mut self.sent));
        for (name, field) in &fields {
            let argument = names::argument(name, place, |it| {
                let is_anothers = it != name && fields.contains_key(it);
                is_anothers || self.in_path.contains_key(it) || self.sent.contains_key(it)
            });
            send.insert(name.clone(), reference(&argument));
            self.sent.insert(argument, field.clone());
        }
        self.call.insert("send".into(), Tree::map(send));
    }

    /// The tool can do without what is optional.
    pub fn omit(&mut self, name: &str, is_required: bool, why: &str) -> Result<(), String> {
        if is_required {
            return Err(format!("it requires {}, {why}", cited(name)));
        }
        self.omitted.push(cited(name));
        Ok(())
    }

    pub fn receive(&mut self, object: &Shape) {
        let members = object.members().filter(|(name, ..)| names::is_field(name));
        let fields = members.map(|(name, field, is_required)| {
            (
                name.to_owned(),
                field.field(Direction::Received, is_required),
            )
        });
        self.output = Some(Entries::from_iter(fields)).filter(|fields| !fields.is_empty());
    }

    pub fn yaml(&self, name: &str, description: Option<&str>, effect: Effect) -> String {
        let mut yaml = Yaml::default();
        yaml.heading(0, name);
        if let Some(description) = description {
            yaml.entry(2, "description", &description.into());
        }
        self.notes.iter().for_each(|note| yaml.comment(2, note));
        let is_write = effect == Effect::Write;
        yaml.line(
            2,
            if is_write {
                "effect: write"
            } else {
                "effect: read"
            },
        );
        yaml.entry(2, self.transport, &Tree::map(self.call.clone()));
        if let Some(key) = self.key.as_ref().filter(|_| is_write) {
            key.write(&mut yaml);
        }
        if !self.omitted.is_empty() {
            let told = &self.omitted[..self.omitted.len().min(MAX_OMISSIONS_TOLD)];
            let more = if told.len() < self.omitted.len() {
                " and more"
            } else {
                ""
            };
            let note = format!(
                "Optional, and not sent by this tool: {}{more}.",
                told.join(", ")
            );
            yaml.comment(2, &note);
        }
        let input = Tree::map(self.in_path.clone().into_iter().chain(self.sent.clone()));
        if !input.entries().is_empty() {
            yaml.block(2, "input", &input);
        }
        if let Some(output) = &self.output {
            yaml.block(2, "output", &Tree::map(output.clone()));
        }
        if is_write {
            yaml.comment(
                2,
                "This write fails `interlock check` until it has `lock` and `requires`.",
            );
        }
        yaml.0
    }

    pub fn needs_key(&self) -> bool {
        matches!(
            self.key,
            Some(KeyCarrier::Header {
                is_required: true,
                ..
            })
        )
    }
}

fn reference(argument: &str) -> Tree {
    Tree::Text(format!("${{{{ args.{argument} }}}}"))
}

impl KeyCarrier {
    fn write(&self, yaml: &mut Yaml) {
        let entry = |key, name, lifetime| {
            format!(
                "idempotency: {{ {key}: {}, lifetime: {lifetime} }}",
                scalar(name)
            )
        };
        let advice = "If a repeat with the same key is dropped, say for how long, and a lost reply can be asked for again";
        match self {
            // No attempt fits into this lifetime, so nothing rests on what the header may mean.
            Self::Header {
                name,
                is_required: true,
            } => {
                let note = "The API requires this header. With `lifetime: 1ms` it is sent, but never relied on.";
                yaml.comment(2, note);
                yaml.comment(2, &format!("{advice}."));
                yaml.line(2, &entry("header", name, "1ms"));
            }
            Self::Header { name, .. } => {
                yaml.comment(2, &format!("{advice}:"));
                yaml.comment(2, &entry("header", name, "HOW_LONG"));
            }
            Self::Argument { name, is_required } => {
                let more = if *is_required {
                    ". Take the argument out of `input` then"
                } else {
                    ""
                };
                yaml.comment(2, &format!("{advice}{more}:"));
                yaml.comment(2, &entry("argument", name, "HOW_LONG"));
            }
        }
    }
}

/// The checker has the last word on whether a tool would load once its owner has done their part.
pub(crate) fn check_loads(yaml: &str, effect: Effect, backend: &str) -> Result<(), String> {
    let file = |text| SourceFile {
        text,
        ..SourceFile::default()
    };
    let server = format!("{{ {}: {{ url: 'http://localhost' }} }}", scalar(backend));
    let rules = match effect {
        Effect::Read => "",
        Effect::Write => "  lock: all\n  requires: []\n",
    };
    let checked = check(&Sources {
        settings: file(format!("backends: {server}\nmcp_servers: {server}")),
        tools: Some(file(format!("{yaml}{rules}"))),
        workflows: Vec::new(),
    });
    let fault = checked.diagnostics.into_iter().find(Diagnostic::is_error);
    fault.map_or(Ok(()), |fault| {
        Err(format!("it would fail the check: {}", fault.message))
    })
}

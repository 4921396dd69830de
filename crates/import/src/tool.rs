//! One tool of the draft, and its YAML.

use interlock_spec::{Diagnostic, SourceFile, Sources, check};

use crate::Effect;
use crate::key::{KeyCarrier, names_a_key};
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
    pub may_write: bool,
    key: Option<KeyCarrier>,
    pub notes: Vec<String>,
    omitted: Vec<String>,
    /// The bounds that the engine cannot hold an argument to.
    unchecked: Vec<String>,
}

impl Tool {
    pub fn new(transport: &'static str, may_write: bool) -> Self {
        Self {
            transport,
            may_write,
            ..Self::default()
        }
    }

    /// A tool has one key. It goes where it must, and otherwise to the likeliest place.
    pub fn offer_key(&mut self, offered: KeyCarrier) -> Result<(), String> {
        let mut carriers = Vec::from_iter(self.key.take().into_iter().chain([offered]));
        carriers.sort_by_key(|it| std::cmp::Reverse(it.rank()));
        let mut carriers = carriers.into_iter();
        self.key = carriers.next();
        match carriers.next() {
            Some(KeyCarrier::Header { name, is_required }) => self.omit(
                &name,
                is_required,
                "a second header that is new on each call",
            ),
            Some(KeyCarrier::Argument { .. }) | None => Ok(()),
        }
    }

    fn field(&mut self, name: &str, shape: &Shape, is_required: bool) -> Tree {
        let unchecked = shape.unchecked_bounds().into_iter();
        (self.unchecked).extend(unchecked.map(|bound| format!("`{bound}` in {}", cited(name))));
        shape.field(Direction::Sent, is_required)
    }

    pub fn take(&mut self, name: &str, shape: &Shape, is_required: bool) -> Result<(), String> {
        if !names::is_field(name) {
            return self.omit(name, is_required, "whose name cannot be an argument's");
        } else if self.sent.contains_key(name) {
            return self.omit(name, is_required, "which has the name of another argument");
        }
        if self.may_write && names_a_key(name) && names::is_word(name) {
            let name = name.to_owned();
            self.offer_key(KeyCarrier::Argument { name, is_required })?;
            if !is_required && self.transport == "mcp" {
                return Ok(());
            }
        }
        let field = self.field(name, shape, is_required);
        self.sent.insert(name.to_owned(), field);
        Ok(())
    }

    /// Gives the argument's name, which is not sent and so can be any.
    pub fn take_in_path(&mut self, name: &str, place: &str, shape: &Shape) -> String {
        let argument = names::argument(name, place, |it| self.in_path.contains_key(it));
        let field = self.field(&argument, shape, true);
        self.in_path.insert(argument.clone(), field);
        argument
    }

    /// The argument is all of the body.
    pub fn take_whole(&mut self, shape: &Shape) {
        let argument = names::argument("body", "whole", |it| self.in_path.contains_key(it));
        self.call.insert("send".into(), reference(&argument));
        let field = self.field(&argument, shape, true);
        self.sent.insert(argument, field);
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
            key.write(&mut yaml, self.transport);
        }
        tell_of(
            &mut yaml,
            "Optional, and not sent by this tool",
            &self.omitted,
        );
        tell_of(&mut yaml, "Left for the backend to check", &self.unchecked);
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

fn tell_of(yaml: &mut Yaml, what: &str, all: &[String]) {
    let told = &all[..all.len().min(MAX_OMISSIONS_TOLD)];
    let more = if told.len() < all.len() {
        " and more"
    } else {
        ""
    };
    if !told.is_empty() {
        yaml.comment(2, &format!("{what}: {}{more}.", told.join(", ")));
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

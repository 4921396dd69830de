//! From a source and the user's choices to a list of operations, or to a catalogue.

use interlock_spec::MAX_FILE_BYTES;
use serde::Serialize;

use crate::choice::{Definition, Offer, Standing, choose};
use crate::openapi::{self, Backend};
use crate::references::{References, Work};
use crate::shape::Reader;
use crate::tool::{Tool, check_loads};
use crate::tree::Tree;
use crate::{Effect, Error, Existing, mcp, names};

const MAX_OPERATIONS: usize = 20_000;

/// What tools are drafted from.
pub struct Source {
    tree: Tree,
    /// The MCP server whose tools `tree` lists. Without one, `tree` is an OpenAPI document.
    server: Option<String>,
}

#[derive(Default)]
pub struct Options {
    /// What interlock.yaml is to call an OpenAPI document's server.
    pub backend: Option<String>,
    /// That backend, if interlock.yaml has it already.
    pub known: Option<KnownBackend>,
    /// Goes before each tool's name.
    pub prefix: Option<String>,
    /// Names, tags and paths, with `*` for any text. None chooses all.
    pub only: Vec<String>,
    /// The names of those that the user knows to change nothing.
    pub reads: Vec<String>,
    /// The catalogue that the draft is to be added to.
    pub existing: Option<Existing>,
}

#[derive(Default)]
pub struct KnownBackend {
    /// `None` if a variable gives part of it.
    pub url: Option<String>,
    /// Their names.
    pub headers: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Operation {
    /// The tool's.
    pub name: String,
    /// A method and a path, or the name on the MCP server.
    pub origin: String,
    pub effect: Effect,
    pub summary: Option<String>,
    pub tags: Vec<String>,
    /// Why it is not drafted.
    pub left_out: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Draft {
    /// The reads, and then the writes.
    pub yaml: String,
    /// What interlock.yaml needs for these tools, unless it has that already.
    pub settings: Option<String>,
    /// Each that was chosen.
    pub operations: Vec<Operation>,
}

impl Source {
    pub fn openapi(bytes: &[u8]) -> Result<Self, Error> {
        let tree = Tree::read(bytes)?;
        openapi::check_version(&tree)?;
        Ok(Self { tree, server: None })
    }

    /// Takes each tool's JSON, as `tools/list` gave it.
    pub fn mcp(server: &str, tools: &[String]) -> Result<Self, Error> {
        let tools = tools.iter().map(|tool| Tree::read(tool.as_bytes()));
        Ok(Self {
            tree: Tree::List(tools.collect::<Result<_, _>>()?),
            server: Some(server.to_owned()),
        })
    }

    /// The name that the tools know their backend or MCP server by.
    pub fn backend(&self, options: &Options) -> String {
        let given = self.server.as_ref().or(options.backend.as_ref());
        given
            .cloned()
            .unwrap_or_else(|| openapi::backend_name(&self.tree))
    }

    /// What would become of each operation, were it chosen alone.
    pub fn list(&self, options: &Options) -> Result<Vec<Operation>, Error> {
        let work = Work::default();
        let (mut drafter, offers) = self.begin(options, &work, false)?;
        let unused = drafter.backend.clone();
        let alone = offers.iter().map(|offer| {
            drafter.backend = unused.clone();
            Ok(drafter.draft(offer)?.0)
        });
        alone.collect()
    }

    pub fn draft(&self, options: &Options) -> Result<Draft, Error> {
        let work = Work::default();
        let (mut drafter, offers) = self.begin(options, &work, true)?;
        let (mut operations, mut reads, mut writes) = (Vec::new(), Vec::new(), Vec::new());
        let mut bytes = 0;
        for offer in &offers {
            let (operation, yaml) = drafter.draft(offer)?;
            bytes += yaml.as_ref().map_or(0, |yaml| yaml.len() + 1);
            if bytes > MAX_FILE_BYTES {
                return Err(Error::CatalogueTooLarge);
            }
            match operation.effect {
                Effect::Read => reads.extend(yaml),
                Effect::Write => writes.extend(yaml),
            }
            operations.push(operation);
        }
        let is_needed = self.server.is_none() && bytes > 0;
        if is_needed {
            drafter.backend.check_is_meant(options)?;
        }
        Ok(Draft {
            yaml: [reads, writes].concat().join("\n"),
            settings: drafter.backend.settings().filter(|_| is_needed),
            operations,
        })
    }

    fn begin<'a>(
        &'a self,
        options: &'a Options,
        work: &'a Work,
        in_detail: bool,
    ) -> Result<(Drafter<'a>, Vec<Offer<'a>>), Error> {
        (options.backend.iter().chain(&options.prefix)).try_for_each(|name| names::check(name))?;
        let references = References {
            root: &self.tree,
            work,
        };
        let mut offers = match self.server {
            Some(_) => Vec::from_iter(self.tree.items().iter().map(mcp::offer)),
            None => Vec::from_iter(openapi::offers(references).take(MAX_OPERATIONS + 1)),
        };
        match offers.len() {
            _ if work.is_spent() => return Err(Error::TooMuchWork),
            0 => return Err(Error::NoOperations),
            count if count > MAX_OPERATIONS => return Err(Error::TooManyOperations),
            _ => {}
        }
        let prefix = options.prefix.as_deref().unwrap_or_default();
        let names = names::distinct(prefix, offers.iter().map(|it| it.name.clone()));
        (offers.iter_mut().zip(names)).for_each(|(offer, name)| offer.name = name);
        let drafter = Drafter {
            backend: Backend::new(self.backend(options), options, references, &offers),
            reader: Reader {
                references,
                in_detail,
            },
            options,
        };
        Ok((drafter, choose(offers, options)?))
    }
}

struct Drafter<'a> {
    reader: Reader<'a>,
    backend: Backend,
    options: &'a Options,
}

impl<'a> Drafter<'a> {
    fn draft(&mut self, offer: &Offer<'a>) -> Result<(Operation, Option<String>), Error> {
        let effect = match offer.standing {
            Standing::PlainlyReads => Effect::Read,
            _ if offer.is_named_in(&self.options.reads) => Effect::Read,
            Standing::Doubted(_) | Standing::Writes => Effect::Write,
        };
        let before = self.backend.clone();
        let yaml = self.yaml(offer, effect);
        if self.reader.references.work.is_spent() {
            return Err(Error::TooMuchWork);
        } else if yaml.is_err() {
            self.backend = before;
        }
        let operation = Operation {
            name: offer.name.clone(),
            origin: match &offer.definition {
                Definition::Http(route) => format!("{} {}", route.method, route.path),
                Definition::Mcp(_) => offer.id.unwrap_or_default().to_owned(),
            },
            effect,
            summary: offer.summary.clone(),
            tags: offer.tags.iter().map(|tag| (*tag).to_owned()).collect(),
            left_out: yaml.as_ref().err().cloned(),
        };
        Ok((operation, yaml.ok()))
    }

    fn yaml(&mut self, offer: &Offer<'a>, effect: Effect) -> Result<String, String> {
        if offer.is_deprecated && !offer.is_named_in(&self.options.only) {
            return Err("it is deprecated; name it with --only to have it".to_owned());
        }
        let mut tool = match &offer.definition {
            Definition::Http(route) => route.tool(self.reader, &mut self.backend)?,
            Definition::Mcp(listed) => mcp::tool(listed, self.reader, &self.backend.name)?,
        };
        if let Some(existing) = &self.options.existing {
            existing.check_lacks(&offer.name, &tool)?;
        }
        explain_effect(offer, effect, &mut tool)?;
        let yaml = tool.yaml(&offer.name, offer.summary.as_deref(), effect);
        check_loads(&yaml, effect, &self.backend.name)?;
        Ok(yaml)
    }
}

fn explain_effect(offer: &Offer, effect: Effect, tool: &mut Tool) -> Result<(), String> {
    let is_mcp = matches!(offer.definition, Definition::Mcp(_));
    let note = match (&offer.standing, effect) {
        (_, Effect::Read) if tool.needs_key() => {
            return Err("it requires an idempotency key, which only a write has".to_owned());
        }
        (Standing::PlainlyReads, _) if is_mcp => Some(
            "A read by `readOnlyHint`, which is the server's own word. Nothing has verified it."
                .to_owned(),
        ),
        (Standing::Doubted(why), Effect::Write) if is_mcp => {
            Some(format!("The server gives `readOnlyHint`, but {why}."))
        }
        (Standing::Doubted(why), Effect::Write) => {
            return Err(format!(
                "it counts as a write, since {why}, and a write cannot be sent with GET; if it changes nothing, name it with --read"
            ));
        }
        (Standing::Doubted(_) | Standing::Writes, Effect::Read) => {
            Some("A read on the word of whoever imported it.".to_owned())
        }
        (Standing::PlainlyReads | Standing::Writes, _) => None,
    };
    let warning = offer
        .is_deprecated
        .then(|| "The API has deprecated this.".to_owned());
    tool.notes.extend(warning.into_iter().chain(note));
    Ok(())
}

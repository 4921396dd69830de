//! `tools import`, which needs no store.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use interlock_import::{Error, Existing, KnownBackend, MAX_DOCUMENT_BYTES, Options, Source};
use interlock_runtime::{ProjectFiles, list_mcp_tools};
use interlock_spec::{EnvPart, MAX_FILE_BYTES};

use super::{Context, Outcome, check};
use crate::args::ImportArgs;
use crate::bounded;
use crate::failure::Failure;
use crate::new_file::NewFile;
use crate::print::{self, Page};

pub async fn import(context: &Context, args: ImportArgs) -> Outcome {
    let out = args.out.as_deref().map(NewFile::at).transpose()?;
    // A document can be imported outside any project.
    let project = match args.mcp.is_some() || args.add {
        true => Some(context.folders.read_project()?),
        false => context.folders.read_project().ok(),
    };
    let (label, source) = match args.mcp.as_deref().zip(project.as_ref()) {
        Some((server, files)) => from_server(context, files, server).await?,
        None => from_document(args.file.as_deref().filter(|it| *it != Path::new("-")))?,
    };
    let refuse = |error: Error| {
        let mend = match error {
            Error::CatalogueTooLarge | Error::TooMuchWork => " with --only. --list shows them",
            Error::NoMatch(_) | Error::NoSuchRead(_) => "; --list shows what there is",
            _ => "",
        };
        Failure::Usage(format!("{label} was not imported: {error}{mend}"))
    };
    let source = source.map_err(refuse)?;
    let mut catalogue = args.add.then(|| Catalogue::open(context)).transpose()?;
    let existing = catalogue.as_mut().map(Catalogue::text).transpose()?;
    let mut options = Options {
        backend: args.backend,
        known: None,
        prefix: args.prefix,
        only: args.only,
        reads: args.reads,
        existing: existing.map(Existing::read).transpose().map_err(refuse)?,
    };
    options.known = project.and_then(|files| known_backend(&files, &source.backend(&options)));
    if args.list {
        let operations = source.list(&options).map_err(refuse)?;
        return context.print(&operations, || print::import::list(&operations));
    }
    let draft = source.draft(&options).map_err(refuse)?;
    print::to_stderr(&print::import::left_out(&draft));
    if draft.yaml.is_empty() {
        return Err(Failure::Usage(
            "every operation was left out, so nothing was written".into(),
        ));
    }
    let written = match (out.zip(args.out), catalogue.zip(options.existing)) {
        (Some((file, path)), _) => {
            file.keep_with(draft.yaml.as_bytes())?;
            Some(path)
        }
        (_, Some((catalogue, existing))) => {
            Some(catalogue.add(&existing.addition(&draft).map_err(refuse)?)?)
        }
        (None, None) => None,
    };
    let exit = context.print(&draft, || match written {
        Some(_) => Page::default(),
        None => Page::of_lines(&draft.yaml),
    })?;
    print::to_stderr(&print::import::summary(&draft, written.as_deref()));
    Ok(exit)
}

/// What a message calls the source, and what was made of it.
type Labelled = (String, Result<Source, Error>);

fn from_document(path: Option<&Path>) -> Result<Labelled, Failure> {
    let label = path.map_or("standard input".to_owned(), |it| it.display().to_string());
    let most = MAX_DOCUMENT_BYTES as u64 + 1;
    let bytes = match path {
        Some(path) => bounded::file(path, most),
        None => bounded::stdin(most),
    };
    let bytes = bytes.map_err(|cause| {
        Failure::Usage(match label.contains("://") {
            // An address may hold a password, so it is never repeated.
            true => "nothing is fetched; download the document, or pipe it in with `curl URL | interlock tools import -`".to_owned(),
            false => format!("cannot read {label}: {cause}"),
        })
    })?;
    Ok((label, Source::openapi(&bytes)))
}

/// Only interlock.yaml must pass, since tools.yaml may hold the writes of an earlier import.
async fn from_server(
    context: &Context,
    files: &ProjectFiles,
    server: &str,
) -> Result<Labelled, Failure> {
    let settings = files.checked.settings.as_ref();
    let settings = settings.ok_or_else(|| check::fails_its_check(files))?;
    let tools = list_mcp_tools(settings, context.folders.project(), server, &context.host).await?;
    Ok((
        format!("the MCP server `{server}`"),
        Source::mcp(server, &tools),
    ))
}

fn known_backend(files: &ProjectFiles, name: &str) -> Option<KnownBackend> {
    let backend = files.checked.settings.as_ref()?.backends.get(name)?;
    Some(KnownBackend {
        url: match backend.url.parts.as_slice() {
            [EnvPart::Text(url)] => Some(url.clone()),
            _ => None,
        },
        headers: backend.headers.keys().cloned().collect(),
    })
}

/// The project's tools.yaml, which can only grow, and which another import must wait for.
struct Catalogue {
    file: File,
    path: PathBuf,
}

impl Catalogue {
    fn open(context: &Context) -> Result<Self, Failure> {
        let path = context.folders.project().join("tools.yaml");
        let path = path.strip_prefix(".").unwrap_or(&path).to_owned();
        let file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&path);
        let file = file.and_then(|file| file.lock().map(|()| file));
        let file = file.map_err(Failure::io(format!("open {}", path.display())))?;
        Ok(Self { file, path })
    }

    fn text(&mut self) -> Result<String, Failure> {
        let text = io::read_to_string((&self.file).take(MAX_FILE_BYTES as u64 + 1));
        text.map_err(Failure::io(format!("read {}", self.path.display())))
    }

    fn add(mut self, addition: &str) -> Result<PathBuf, Failure> {
        let added = self.file.metadata().and_then(|before| {
            let written = self.file.write_all(addition.as_bytes());
            written.inspect_err(|_| drop(self.file.set_len(before.len())))
        });
        added.map_err(Failure::io(format!("write {}", self.path.display())))?;
        Ok(self.path)
    }
}

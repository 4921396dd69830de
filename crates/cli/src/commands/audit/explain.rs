//! `audit explain`.

use std::io::{self, BufReader, PipeReader, PipeWriter, Read, Write};
use std::panic::resume_unwind;
use std::path::Path;
use std::thread;

use interlock_audit::{Explanation, Flaw, Provenance, PublicKey, explain_from_export, verify};
use interlock_core::RunId;
use interlock_runtime::Error;
use interlock_server::explanation_page;
use interlock_spec::Language;

use super::input;
use crate::args::ExplainArgs;
use crate::commands::{Context, Outcome};
use crate::failure::Failure;
use crate::new_file::NewFile;
use crate::print::{self, Page};

pub async fn explain(context: &Context, args: ExplainArgs) -> Outcome {
    let file = args.html.as_deref().map(NewFile::at).transpose()?;
    let explanation = match &args.from {
        Some(path) => from_export(path, args.run, args.key)?,
        None => {
            let path = ["runs", &args.run.to_string(), "explanation"];
            context.get(&path, &()).await.map_err(without_a_project)?
        }
    };
    let (Some(mut file), Some(path)) = (file, &args.html) else {
        return context.print(&explanation, || print::explanation(&explanation));
    };
    let page = explanation_page(&explanation, Language::English);
    (file.write_all(page.as_bytes())).map_err(Failure::io(format!("write {}", path.display())))?;
    file.keep()?;
    context.print(&explanation, || {
        Page::of_line(format!("Wrote {}.", path.display()))
    })
}

fn without_a_project(failure: Failure) -> Failure {
    match failure {
        Failure::Engine(Error::NoProject(folder)) => Failure::Usage(format!(
            "{} is not a project folder. Name an export with --from, or a project with --project",
            folder.display()
        )),
        other => other,
    }
}

fn from_export(path: &Path, run: RunId, key: Option<PublicKey>) -> Result<Explanation, Failure> {
    let source = input::open(path)?;
    let found = match key {
        None => explain_from_export(source, run),
        Some(key) => {
            let pipe = io::pipe().map_err(Failure::io("verify the export"))?;
            verifying(source, pipe, run, key)
        }
    };
    let found = found.map_err(|flaw| Failure::Export(path.to_owned(), flaw))?;
    found.ok_or_else(|| {
        Failure::Usage(format!(
            "{} has no run {run}; `interlock audit runs` lists those that it has. Or export again, with no filter or with one that it fits",
            path.display()
        ))
    })
}

/// The verifier gets the very bytes that are explained: a second reading could find others.
fn verifying(
    source: impl Read,
    (reader, copy): (PipeReader, PipeWriter),
    run: RunId,
    key: PublicKey,
) -> Result<Option<Explanation>, Flaw> {
    let verifier = thread::spawn(move || verify(BufReader::new(reader), key, None));
    let mut source = BufReader::new(Tee { source, copy });
    let found = explain_from_export(&mut source, run);
    // The verifier names the first flaw, and would otherwise take the file for cut off here.
    drop(io::copy(&mut source, &mut io::sink()));
    drop(source);
    let verified = verifier.join().unwrap_or_else(|it| resume_unwind(it))?;
    let seal = verified.seal.number;
    Ok(found?.map(|explanation| Explanation {
        source: Provenance::VerifiedExport { key, seal },
        ..explanation
    }))
}

struct Tee<R> {
    source: R,
    copy: PipeWriter,
}

impl<R: Read> Read for Tee<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.copy.write_all(&buffer[..length]).map(|()| length)
    }
}

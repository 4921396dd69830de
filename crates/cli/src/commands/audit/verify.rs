//! `audit verify`.

use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use interlock_audit::{ExportFilter, Flaw, Seal, Verified, kept_seal};
use serde::Serialize;

use super::{archive, input};
use crate::args::VerifyArgs;
use crate::commands::{Context, Outcome};
use crate::exit::Exit;
use crate::failure::Failure;
use crate::print::{Page, count};

/// Several times what a seal takes.
const TAIL_BYTES: u64 = 8 << 10;

#[derive(Serialize)]
struct Verdict<'a> {
    verified: bool,
    #[serde(flatten)]
    export: Option<&'a Verified>,
    #[serde(flatten)]
    flaw: Option<&'a Flaw>,
    /// With `--archives`, those that are at fault, and how.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    archive_faults: &'a BTreeMap<String, String>,
}

pub fn verify(context: &Context, args: &VerifyArgs) -> Outcome {
    let earlier = args.extends.as_deref().map(earlier_seal).transpose()?;
    let outcome = interlock_audit::verify(input::open(&args.file)?, args.key, earlier.as_ref());
    let outcome = outcome.and_then(|export| demand_all_history(export, args));
    let faults = match (&outcome, &args.archives) {
        (Ok(export), Some(folder)) => archive::faults(export, folder)?,
        _ => BTreeMap::new(),
    };
    let verdict = Verdict {
        verified: outcome.is_ok() && faults.is_empty(),
        archive_faults: &faults,
        export: outcome.as_ref().ok(),
        flaw: outcome.as_ref().err(),
    };
    context.print(&verdict, || match &outcome {
        Ok(_) if !faults.is_empty() => {
            let mut page =
                Page::of_line("Not verified. The export is sound, but not its archives.");
            (faults.iter()).for_each(|(name, fault)| page.line(format!("{name}: {fault}")));
            page
        }
        Ok(export) => tell(export, args, earlier.as_ref()),
        Err(flaw) => Page::of_line(format!("Not verified. {}, {flaw}", args.file.display())),
    })?;
    Ok(if verdict.verified {
        Exit::Done
    } else {
        Exit::Failed
    })
}

/// Or whoever made the export could leave out just what they rewrote.
fn demand_all_history(export: Verified, args: &VerifyArgs) -> Result<Verified, Flaw> {
    let problem = if args.extends.is_none() || args.partly {
        return Ok(export);
    } else if !export.is_whole() {
        "it is filtered, so it cannot show that all under the earlier seal is unchanged. Ask for a whole export, or add --partly to check only what is here"
    } else if args.archives.is_none() && !export.contents.archived.is_empty() {
        "some of its history is in archives. Name their folder with --archives, or add --partly to check only what is here"
    } else {
        return Ok(export);
    };
    Err(Flaw {
        line: 1,
        problem: problem.to_owned(),
    })
}

fn earlier_seal(path: &Path) -> Result<Seal, Failure> {
    let (mut file, mut tail) = (input::open_file(path)?, Vec::new());
    let read = file.metadata().and_then(|about| {
        if about.len() > TAIL_BYTES {
            file.seek(SeekFrom::Start(about.len() - TAIL_BYTES))?;
        }
        file.take(TAIL_BYTES).read_to_end(&mut tail)
    });
    read.map_err(Failure::io(format!("read {}", path.display())))?;
    let problem = match kept_seal(&String::from_utf8_lossy(&tail)) {
        Some(seal) if seal.is_signed() => return Ok(seal),
        Some(_) => "holds a seal that does not match its signature; use the copy as you got it",
        None => {
            "holds no seal; give an earlier export, its last line, or what `interlock audit seal` printed, in UTF-8"
        }
    };
    Err(Failure::Usage(format!("{} {problem}", path.display())))
}

fn tell(export: &Verified, args: &VerifyArgs, earlier: Option<&Seal>) -> Page {
    let (held, seal) = (&export.contents, &export.seal);
    let number = |number: u64, noun| count(number as usize, noun);
    let mut page = Page::of_line(format!(
        "Verified: {}, {} and {}, up to seal {} of {}.",
        number(held.runs, "run"),
        number(held.conversations, "conversation"),
        number(held.actions, "action"),
        seal.number,
        seal.at.to_the_second()
    ));
    page.line(match export.filter.is_whole() {
        true if export.archive.is_some() => {
            "It is an archive. To prove that it lacks nothing, verify a whole export with --archives.".to_owned()
        }
        true if args.archives.is_none() && !held.archived.is_empty() => {
            "Nothing that was sealed is missing, if the archives have the rest. --archives checks that.".to_owned()
        }
        true => "It is whole: nothing that was sealed is missing.".to_owned(),
        false => format!(
            "It is filtered ({}), so that it lacks nothing rests on the signer's word.",
            terms(&export.filter)
        ),
    });
    if let Some(earlier) = earlier {
        let at = earlier.at.to_the_second();
        let partly = if args.partly {
            ", in what was checked"
        } else {
            ""
        };
        page.line(format!(
            "It extends seal {} of {at}{partly}.",
            earlier.number
        ));
    }
    if held.erased > 0 {
        page.line(format!(
            "Of those runs, conversations and actions, {} had their data erased.",
            held.erased
        ));
    }
    for (archive, streams) in &held.archived {
        let checked = args.archives.as_ref().map_or("not checked", |_| "verified");
        page.line(format!(
            "The archive {archive} has {streams} more: {checked}."
        ));
    }
    for number in &export.unannounced_keys {
        page.line(format!(
            "At seal {number} the key was replaced without a handover."
        ));
    }
    if seal.key != args.key {
        page.line(format!(
            "Your key has handed over to {}. Use that one for this and later exports, and keep yours for earlier ones.",
            seal.key
        ));
    }
    page
}

fn terms(filter: &ExportFilter) -> String {
    let terms = [
        filter.since.map(|at| format!("since {at}")),
        filter.until.map(|at| format!("until {at}")),
        (filter.workflow.as_ref()).map(|name| format!("workflow {name}")),
        (filter.subject.as_ref()).map(|name| format!("customer {name}")),
    ];
    Vec::from_iter(terms.into_iter().flatten()).join(", ")
}

//! `audit archive`, and holding archives to an export.

use std::collections::BTreeMap;
use std::path::Path;

use interlock_audit::Verified;
use interlock_runtime::{Archival, ArchiveOrder};

use super::input;
use crate::args::ArchiveArgs;
use crate::commands::link::Need;
use crate::commands::{Context, Outcome};
use crate::failure::Failure;
use crate::print::{Page, count};

pub async fn archive(context: &Context, args: &ArchiveArgs) -> Outcome {
    let order = ArchiveOrder {
        before: args.before,
        dry_run: args.dry_run,
    };
    let moved: Archival = (context.post(Need::Controls, &["audit", "archives"], &order)).await?;
    context.print(&moved, || tell(&order, &moved))
}

fn tell(order: &ArchiveOrder, moved: &Archival) -> Page {
    let what = format!(
        "{} and {} to {}",
        count(moved.runs, "run"),
        count(moved.conversations, "conversation"),
        moved.folder
    );
    let mut page = Page::of_line(match order.dry_run {
        _ if moved.runs + moved.conversations == 0 => {
            format!("Nothing is to be archived from before {}.", order.before)
        }
        true => format!("This would move {what}."),
        false => format!("Moved {what}:"),
    });
    (moved.archives.iter()).for_each(|name| page.line(format!("  {name}")));
    if moved.left > 0 {
        page.line(format!(
            "Left in the store, being open, in need of attention, owed a notice or damaged: {}.",
            moved.left
        ));
    }
    page
}

/// By name: each archive that the export names, and that is not in the folder as the export has it.
pub fn faults(export: &Verified, folder: &Path) -> Result<BTreeMap<String, String>, Failure> {
    if !export.is_whole() {
        let problem =
            "--archives needs a whole export, since only that says all that each archive has";
        return Err(Failure::Usage(problem.to_owned()));
    }
    if !folder.is_dir() {
        let problem = format!(
            "{} is not a folder; name the one that has the archives",
            folder.display()
        );
        return Err(Failure::Usage(problem));
    }
    let fault = |name: &String| {
        let path = folder.join(name);
        if path.file_name() != Some(name.as_ref()) || !path.is_file() {
            return Err(format!("it is not in {}", folder.display()));
        }
        let file = input::open(&path).map_err(|failure| failure.to_string())?;
        export.check_archive(name, file)
    };
    let names = export.contents.archived.keys();
    Ok(names
        .filter_map(|name| Some((name.clone(), fault(name).err()?)))
        .collect())
}

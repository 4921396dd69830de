//! `audit erase`.

use interlock_runtime::{Erasure, ErasureOrder};

use crate::args::EraseArgs;
use crate::commands::link::Need;
use crate::commands::{Context, Outcome, question};
use crate::failure::Failure;
use crate::print::{Page, count, name};

pub async fn erase(context: &Context, args: EraseArgs) -> Outcome {
    let send = async |dry_run| -> Result<Erasure, Failure> {
        let order = ErasureOrder {
            subject: args.subject.clone(),
            destroyed: args.destroyed.clone(),
            dry_run,
        };
        (context.post(Need::Erasing, &["audit", "erasures"], &order)).await
    };
    if !(args.dry_run || args.yes) {
        let otherwise = "nothing was erased";
        if question::can_ask() {
            let card = tell(&args.subject, &send(true).await?);
            question::need_yes(&card, "This cannot be undone. Erase?", otherwise)?;
        } else {
            question::heed_piped_answer(otherwise)?;
        }
    }
    let erasure = send(args.dry_run).await?;
    context.print(&erasure, || tell(&args.subject, &erasure))
}

fn tell(subject: &str, erasure: &Erasure) -> Page {
    let what = format!(
        "{} and {} of {}",
        count(erasure.runs.len(), "run"),
        count(erasure.conversations.len(), "conversation"),
        name(subject)
    );
    let mut page = Page::of_line(match erasure.erasure {
        Some(number) => format!("Erased {what}, as action {number}."),
        None => format!("This would erase {what}."),
    });
    for (label, number, told) in [
        ("tokens", erasure.tokens.len(), "revoked"),
        ("actions", erasure.actions.len(), "cleared of the name"),
        ("notices", erasure.notices, "never sent"),
    ] {
        if number > 0 {
            page.fact(label, format!("{number} {told}"));
        }
    }
    for archive in &erasure.archives {
        page.fact("archive", format!("{archive}, written again without them"));
    }
    page.line(
        "Fields marked `keep` stay. Backups, earlier exports and the backend are not reached.",
    );
    page
}

//! An approval, as the person who decides it sees it. Nothing on a card is ever cut short.

use interlock_core::{Time, Value};
use interlock_dag::{Actor, ApprovalView};

use super::hints::Hints;
use super::page::name;
use super::{Page, count};

/// Stands in a command where the person at the terminal may not vote.
const SOMEONE_ELSE: &str = "APPROVER_NAME";

pub fn card(approval: &ApprovalView, now: Time) -> Page {
    let mut inside = Page::default();
    let (workflow, step) = (&approval.workflow, &approval.step);
    inside.fact("run", format!("{}, {workflow} at {step}", approval.run));
    inside.fact("asked by", name(&approval.caller));
    for editor in &approval.edited_by {
        inside.fact("edited by", name(editor));
    }
    inside.fact("for", name(&approval.subject));
    inside.nest("  ", &request(approval));
    inside.fact("needs", needs(approval));
    inside.fact("votes", votes(approval));
    if let Some(claim) = &approval.claim {
        inside.fact(
            "claimed",
            format!("by {}, until {}", name(&claim.by), claim.until),
        );
    }
    inside.fact("expires", expiry(approval.expires_at, now));
    inside.fact("digest", approval.digest.to_string());

    let mut page = Page::of_line(format!("┌ Approval {}", approval.id));
    page.nest("│", &inside);
    page.line("└");
    page
}

/// What is to be written, and what the workflow shows beside it.
pub fn request(approval: &ApprovalView) -> Page {
    let mut page = Page::default();
    for write in &approval.writes {
        page.line(match write.undo {
            false => format!("will write {}", write.tool),
            true => format!("will write {}, only to undo if the run stops", write.tool),
        });
        page.value(2, &write.args);
    }
    for tool in &approval.later_writes {
        page.line(format!(
            "may then write {tool}, with values that are not known yet"
        ));
    }
    if let Some(edit) = &approval.edit {
        page.line("was asked for with");
        page.value(2, &edit.asked_for);
        page.line("was edited to");
        page.value(2, &edit.now);
    }
    if approval.show != Value::Map(Default::default()) {
        page.line("shows");
        page.value(2, &approval.show);
    }
    page
}

pub fn needs(approval: &ApprovalView) -> String {
    let approvals = count(approval.count as usize, "approval");
    let further = approval.escalated_to.iter();
    let further: String = further.map(|role| format!(" or {}", name(role))).collect();
    format!("{approvals} by the role {}{further}", name(&approval.role))
}

fn votes(approval: &ApprovalView) -> String {
    let names: Vec<_> = approval.approved_by.iter().map(|by| name(by)).collect();
    if names.is_empty() {
        "none yet".to_owned()
    } else {
        format!("approved by {}", names.join(", "))
    }
}

pub(super) fn expiry(at: Time, now: Time) -> String {
    if at <= now {
        return format!("{at}, which has passed");
    }
    let minutes = at.since(now).as_millis().div_ceil(60_000);
    let units = [
        (minutes / (24 * 60), "d"),
        (minutes / 60 % 24, "h"),
        (minutes % 60, "m"),
    ];
    let parts = units.into_iter().filter(|(count, _)| *count > 0);
    let left = Vec::from_iter(parts.map(|(count, unit)| format!("{count}{unit}")));
    format!("{at}, within {}", left.join(" "))
}

fn is_barred(approval: &ApprovalView, reader: &Actor) -> bool {
    let barred = [&approval.caller, &approval.subject].into_iter();
    let barred = barred.chain(&approval.edited_by);
    barred.chain(&approval.approved_by).any(|by| reader.is(by))
}

/// The flags that say who votes.
pub fn voter<'a>(approval: &'a ApprovalView, reader: &'a Actor) -> [(&'static str, &'a str); 2] {
    let name = match is_barred(approval, reader) {
        true => SOMEONE_ELSE,
        false => &reader.name,
    };
    [("--role", &approval.role), ("--as", name)]
}

pub fn commands(approval: &ApprovalView, reader: &Actor, hints: &Hints) -> Page {
    let (is_barred, [role, name]) = (is_barred(approval, reader), voter(approval, reader));
    let (id, digest) = (approval.id.to_string(), approval.digest.to_string());
    let flags = [("--digest", &*digest), role, name];
    let mut page = Page::default();
    for (verb, hints) in [("approve", &hints.for_approving()), ("reject", hints)] {
        let by = if is_barred { ", as another person" } else { "" };
        let command = hints.command(&["approvals", verb, &id], &flags);
        page.command(format!("To {verb}{by}:"), command);
    }
    page
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_time_left_is_written_as_in_a_workflow() {
        let now = Time::default();
        for (millis, left) in [(1, "1m"), (86_399_000, "1d"), (3_462_000_000, "40d 1h 40m")] {
            let at = now + Duration::from_millis(millis);
            assert_eq!(expiry(at, now), format!("{at}, within {left}"));
        }
    }
}

//! What a backtest found: totals, then each rule, then what history could not tell.

use interlock_audit::backtest::{Backtest, Change, Direction, Group, Sum, Total};

use super::page::name;
use super::{Page, count};

const EXAMPLES: usize = 3;

pub fn backtest(found: &Backtest, all: bool, is_a_check: bool) -> Page {
    let most = if all { usize::MAX } else { EXAMPLES };
    let played = count(found.played as usize, "run");
    let mut page = Page::of_line(match found.changes().count() {
        _ if found.played == 0 => "Played no run, so nothing is known of these files.".to_owned(),
        0 => format!("Played {played}. None would go otherwise."),
        changed => format!("Played {played}. {changed} would go otherwise."),
    });
    let by_direction = || found.rules.chunk_by(|a, b| a.direction == b.direction);
    for groups in by_direction() {
        let runs: usize = groups.iter().map(|group| group.runs).sum();
        page.line(format!("  {:16} {runs}", heading(groups[0].direction)));
    }
    found
        .sums
        .iter()
        .for_each(|it| page.line(format!("  {}", sum(it, false))));
    if !found.sums.is_empty() && found.sums.iter().all(|it| it.argument.is_none()) {
        page.line("  No money was summed; --sum names the argument that holds it.");
    }
    for groups in by_direction() {
        page.heading(heading(groups[0].direction));
        for group in groups {
            tell_group(&mut page, group, found, most);
        }
    }
    if !found.already_different.is_empty() {
        page.heading(format!(
            "Not this edit's doing: {} recorded under older files, whose successors already decide so.",
            count(found.already_different.len(), "run")
        ));
        let changes = found.already_different.iter();
        list(
            &mut page,
            "  ",
            changes,
            found.already_different.len(),
            most,
        );
    }
    if !found.assumed.is_empty() {
        page.heading("Assumed, since history cannot tell");
        for caveat in &found.assumed {
            let runs = count(caveat.runs as usize, "run");
            page.line(format!("  {runs}: {}", caveat.assumption));
            let examples = Vec::from_iter(caveat.examples.iter().map(ToString::to_string));
            let more = if caveat.runs as usize > examples.len() {
                ", and more"
            } else {
                ""
            };
            page.line(format!("    {}{more}", examples.join(", ")));
        }
    }
    tell_coverage(&mut page, found);
    if is_a_check && !found.is_conclusive() {
        page.heading(match found.not_played.archived.is_empty() {
            true => "--fail-on-change fails, since no run was played. Check the export's filter.",
            false => "--fail-on-change fails, since archived runs were not played. Export with a --since that leaves them out.",
        });
    }
    page
}

fn heading(direction: Direction) -> &'static str {
    match direction {
        Direction::Refused => "Now refused",
        Direction::Held => "Now held",
        Direction::LetThrough => "Now let through",
        Direction::Failed => "Now failed",
        Direction::OtherWrites => "Other writes",
        Direction::LessOversight => "Less oversight",
        Direction::Otherwise => "Other status",
        Direction::Unknown => "Unknown",
    }
}

fn tell_group(page: &mut Page, group: &Group, found: &Backtest, most: usize) {
    let step = group
        .rule
        .step
        .iter()
        .map(|step| format!(", step `{step}`"));
    let what = Vec::from_iter(group.rule.what.split_whitespace()).join(" ");
    let was = if group.direction == Direction::LetThrough {
        "before, "
    } else {
        ""
    };
    page.line(format!(
        "  {} of {}{}: {was}{what}",
        count(group.runs, "run"),
        group.workflow,
        String::from_iter(step)
    ));
    for it in &group.sums {
        page.line(format!(
            "    {}",
            sum(it, group.direction == Direction::Unknown)
        ));
    }
    let changes = found.changes().filter(|it| group.has(it));
    list(page, "    ", changes, group.runs, most);
}

fn list<'a>(
    page: &mut Page,
    margin: &str,
    changes: impl Iterator<Item = &'a Change>,
    total: usize,
    most: usize,
) {
    for Change {
        run, before, after, ..
    } in changes.take(most)
    {
        page.line(format!("{margin}{run}  {before} → {after}"));
    }
    if total > most {
        page.line(format!(
            "{margin}and {} more, which --all lists",
            total - most
        ));
    }
}

fn sum(sum: &Sum, is_unknown: bool) -> String {
    let both = |tell: &dyn Fn(Total) -> String| match is_unknown {
        true => format!("{} → ?", tell(sum.before)),
        false => format!("{} → {}", tell(sum.before), tell(sum.after)),
    };
    let mut line = format!("{}: writes {}", sum.tool, both(&|it| it.writes.to_string()));
    if let Some(argument) = &sum.argument {
        let currency = sum.currency.iter().map(|it| format!(" in {}", name(it)));
        let amount = |it: Total| {
            it.sum
                .map_or("over 28 digits".into(), |sum| sum.to_string())
        };
        let currency = String::from_iter(currency);
        line += &format!(", sum of `{argument}`{currency} {}", both(&amount));
    }
    line
}

fn tell_coverage(page: &mut Page, found: &Backtest) {
    let runs = |runs: u64| count(runs as usize, "run");
    let (mut lines, left) = (Vec::new(), &found.not_played);
    for it in &found.versions {
        let canary = it.canary.iter().filter(|canary| **canary != it.played);
        let canary = canary.map(|canary| format!("; --canary plays them under {canary}"));
        if it.recorded != it.played || it.canary.is_some() {
            lines.push(format!(
                "{} of {} {} played under {}{}.",
                runs(it.runs),
                it.workflow,
                it.recorded,
                it.played,
                String::from_iter(canary)
            ));
        }
    }
    for (workflow, lacking) in &left.no_workflow {
        let lacking = runs(*lacking);
        lines.push(format!(
            "Not played: {lacking} of {workflow}, which the project does not have."
        ));
    }
    if left.erased > 0 {
        lines.push(format!("Not played: {}, erased.", runs(left.erased)));
    }
    for (archive, archived) in &left.archived {
        let archived = runs(*archived);
        lines.push(format!(
            "Not played: {archived} in the archive {archive}; backtest that file."
        ));
    }
    if !lines.is_empty() {
        page.gap();
    }
    lines.iter().for_each(|line| page.line(line));
}

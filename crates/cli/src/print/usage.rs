//! The use of skills over a period.

use interlock_runtime::SkillUsage;
use interlock_server::words::{denial_kind, percent, rounded};
use interlock_spec::Language;

use super::{Page, count};

pub fn skill_usage(usage: &SkillUsage) -> Page {
    let mut page = figures(usage);
    page.heading(columns(["SKILL", "VERSION", "ORIGIN", "TRIGGERS", "USES"]));
    for skill in &usage.skills {
        let uses = skill.uses.iter();
        let uses = Vec::from_iter(uses.map(|(grant, uses)| format!("{grant} {uses}"))).join(", ");
        let (version, triggers) = (skill.version.as_deref(), skill.triggers.to_string());
        let version = version.unwrap_or("-");
        page.line(columns([
            &skill.name,
            version,
            &skill.origin,
            &triggers,
            &uses,
        ]));
    }
    let denials = usage
        .denials
        .iter()
        .map(|(kind, number)| format!("{}: {number}", denial_kind(Language::English, *kind)));
    let unused = usage.never_used.iter();
    let unused = unused.map(|(skill, grants)| format!("{skill}: {}", grants.join(", ")));
    let skipped = usage.skipped.iter();
    let skipped = skipped.map(|skipped| format!("{}: {}", skipped.path, skipped.cause));
    for (title, lines) in [
        ("Denials", Vec::from_iter(denials)),
        ("Skills never triggered", usage.never_triggered.clone()),
        ("Permissions never used", unused.collect()),
        ("Skills skipped", skipped.collect()),
    ] {
        let none = if lines.is_empty() { " none" } else { "" };
        page.heading(format!("{title}:{none}"));
        lines.iter().for_each(|line| page.line(format!("  {line}")));
    }
    page
}

fn figures(usage: &SkillUsage) -> Page {
    let counted = |number: u64, noun| count(number as usize, noun);
    let mut page = Page::of_line(format!(
        "{} began since {}, with {}.",
        counted(usage.conversations, "conversation"),
        usage.since.to_the_second(),
        counted(usage.turns, "turn"),
    ));
    if usage.is_cut_short {
        page.line("The period has more, and only the newest are counted.");
    }
    let messages = counted(usage.messages, "message");
    let share = |rate, part| format!("{} ({part} of {messages})", percent(rate));
    page.fact("refused", share(usage.refusal_rate, usage.refused));
    page.fact("asked", share(usage.asked_rate, usage.asked));
    page.fact("fallbacks", usage.fallbacks.to_string());
    let tokens = match usage.model_turns {
        0 => "no model was asked".to_owned(),
        turns => format!(
            "{} prompt and {} completion a turn, over {} with a model",
            rounded(usage.prompt_tokens_per_turn),
            rounded(usage.completion_tokens_per_turn),
            counted(turns, "turn"),
        ),
    };
    page.fact("tokens", tokens);
    page
}

fn columns([name, version, origin, triggers, uses]: [&str; 5]) -> String {
    format!("{name:24}  {version:8}  {origin:10}  {triggers:>8}  {uses}")
}

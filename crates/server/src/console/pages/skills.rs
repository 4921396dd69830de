//! Which skills and permissions are used, and which are not.

use interlock_runtime::{SkillUsage, UsedSkill};
use interlock_spec::Language;
use maud::{Markup, html};

use crate::console::address::Local;
use crate::console::parts::frame::{Screen, Section};
use crate::console::parts::period::Period;
use crate::console::parts::text::{prose, shown};
use crate::console::parts::widgets::{moment, panel, people};
use crate::console::visit::{Outcome, Visit};
use crate::console::words::{denial_kind, percent, rounded, say};

const USUAL_DAYS: u64 = 7;

pub async fn page(visit: Visit) -> Outcome {
    let (language, period) = (visit.language, Period::chosen(&visit, USUAL_DAYS));
    let usage = visit.desk()?.skill_usage(period.start(&visit)).await?;
    let title = say!(language, "Skills", "技能");
    let body = html! {
        div.heading.wraps { h1 { (title) } (period.switch(language, "/skills")) }
        p.muted[!usage.is_cut_short].notice[usage.is_cut_short].warn[usage.is_cut_short] {
            @if usage.is_cut_short {
                (say!(language, "There are too many conversations to count them all. ", "对话数量过多，无法全部统计。"))
            }
            (say!(language, "This counts the conversations that began since ", "统计此时间之后开始的对话："))
            (moment(usage.since))
        }
        (tiles(language, &usage))
        @if !usage.skipped.is_empty() {
            section.panel.urgent {
                h2 { (say!(language, "Skipped, and so not loaded", "已跳过、未加载的技能")) }
                @for skipped in &usage.skipped {
                    p { code { (shown(&skipped.path)) } br; span lang="en" { (prose(&skipped.cause)) } }
                }
            }
        }
        div.halves {
            div.stack {
                (panel(&say!(language, "Denials by kind", "各类拦截的次数"), denials(language, &usage)))
                (panel(&say!(language, "Skills never triggered", "从未触发的技能"), html! {
                    p { (people(&usage.never_triggered)) (none(language, usage.never_triggered.is_empty())) }
                }))
            }
            (panel(&say!(language, "Permissions never used", "从未使用的权限"), never_used(language, &usage)))
        }
        (panel(&say!(language, "Triggers by skill", "各技能的触发次数"), triggers(language, &usage.skills)))
    };
    Ok(Screen::new(title, Section::Skills, body).show(&visit).await)
}

fn tiles(language: Language, usage: &SkillUsage) -> Markup {
    let (messages, turns) = (usage.messages, usage.turns);
    let of_messages = |part: u64| {
        say!(
            language,
            "{part} of {messages} messages",
            "{messages} 条消息中的 {part} 条"
        )
    };
    let completion = rounded(usage.completion_tokens_per_turn);
    html! {
        dl.tiles {
            div {
                dt { (say!(language, "Conversations", "对话")) }
                dd { a href="/conversations" { (usage.conversations) } }
            }
            div {
                dt { (say!(language, "Refusal rate", "未匹配率")) }
                dd { a href="/conversations?with=refused" { (percent(usage.refusal_rate)) } }
                dd.hint { (of_messages(usage.refused)) }
            }
            div {
                dt { (say!(language, "Asked about", "追问率")) }
                dd { (percent(usage.asked_rate)) }
                dd.hint { (of_messages(usage.asked)) }
            }
            div {
                dt { (say!(language, "Fallbacks", "兜底回复")) }
                dd { (usage.fallbacks) }
                dd.hint { (say!(language, "of {turns} turns", "共 {turns} 轮")) }
            }
            div {
                dt { (say!(language, "Prompt tokens a turn", "每轮输入 token")) }
                dd { (rounded(usage.prompt_tokens_per_turn)) }
                dd.hint {
                    @if usage.model_turns == 0 {
                        (say!(language, "no model was asked", "未使用模型"))
                    } @else {
                        (say!(language, "and {completion} of completion", "输出 {completion}"))
                    }
                }
            }
        }
    }
}

fn triggers(language: Language, skills: &[UsedSkill]) -> Markup {
    let most = skills.iter().map(|it| it.triggers).max().unwrap_or(0);
    html! {
        @if skills.is_empty() { p.muted { (say!(language, "No skill is loaded.", "没有加载任何技能。")) } }
        @for UsedSkill { name, origin, version, triggers, uses } in skills {
            div.measure.skill {
                p {
                    a href=(Local::with_query("/conversations", [("skill", &**name)])) { b { (shown(name)) } }
                    " " span.muted { @if let Some(version) = version { (shown(version)) " · " } (shown(origin)) }
                }
                svg.bar.info viewBox={ "0 0 " (most.max(1)) " 1" } preserveAspectRatio="none" aria-hidden="true" {
                    rect width=(triggers) height="1" {}
                }
                p.legend {
                    b { (triggers) }
                    @for (grant, uses) in uses { span.muted { code { (shown(grant)) } " ×" (uses) } }
                }
            }
        }
    }
}

fn denials(language: Language, usage: &SkillUsage) -> Markup {
    html! {
        @if usage.denials.is_empty() { p { (none(language, true)) } } @else {
            dl.facts {
                @for (kind, number) in &usage.denials { dt { (denial_kind(language, *kind)) } dd { b { (number) } } }
            }
            p { a href="/conversations?with=denied" { (say!(language, "Conversations with a denial", "查看有拦截的对话")) } }
        }
    }
}

fn never_used(language: Language, usage: &SkillUsage) -> Markup {
    html! {
        @if usage.never_used.is_empty() { p { (none(language, true)) } } @else {
            dl.facts {
                @for (skill, grants) in &usage.never_used { dt { (shown(skill)) } dd { code { (people(grants)) } } }
            }
        }
    }
}

fn none(language: Language, is_so: bool) -> Markup {
    html! { @if is_so { span.muted { (say!(language, "None in this period.", "这段时间内没有。")) } } }
}

//! Finding a conversation.

use interlock_runtime::{ConversationFilter, ListedConversation, Tally};
use interlock_spec::Language;
use maud::{Markup, html};

use crate::console::Problem;
use crate::console::address::Local;
use crate::console::parts::frame::{Screen, Section};
use crate::console::parts::text::shown;
use crate::console::parts::widgets::{self, empty, hidden, pager, relative, select};
use crate::console::visit::{Outcome, Visit, go};
use crate::console::words::{count, say};

const PATH: &str = "/conversations";

pub async fn page(visit: Visit) -> Outcome {
    let (desk, language, query) = (visit.desk()?, visit.language, &visit.query);
    // A customer's id may be a UUID too.
    if let Ok(id) = query.text("search").trim().parse()
        && desk.conversation(id).await.is_ok()
    {
        return Ok(go(&Local::conversation(id)));
    }
    let with = query.text("with");
    let kinds = [
        ("", say!(language, "Anything", "全部")),
        ("denied", say!(language, "A denial", "拦截")),
        (
            "refused",
            say!(language, "A message that no skill fitted", "未匹配的消息"),
        ),
    ];
    let kinds = kinds.map(|(value, text)| (value.to_owned(), text));
    if !kinds.iter().any(|(value, _)| value == with) {
        return Err(Problem::BadParam("with"));
    }
    let filter = ConversationFilter {
        subject: query.filled("search"),
        skill: query.filled("skill"),
        denied: with == "denied",
        refused: with == "refused",
        cursor: query.filled("cursor"),
        limit: None,
    };
    let found = desk.conversations(&filter).await?;
    let title = say!(language, "Conversations", "对话");
    let hint = say!(language, "Customer or conversation", "客户或对话编号");
    let body = html! {
        div.heading { h1 { (title) } }
        (widgets::search(&visit, PATH, &hint, html! {
            (select("with", &say!(language, "With", "包含"), with, &kinds))
            @if let Some(skill) = &filter.skill { (hidden("skill", skill)) }
        }))
        div.list-bar {
            span.tally {
                (say!(language, "Newest first", "最新的在前"))
                @if let Some(skill) = &filter.skill {
                    (say!(language, ", with the skill ", "，技能 ")) (shown(skill))
                }
            }
            (pager(&visit, PATH, &["search", "with", "skill"], found.next.as_deref()))
        }
        ol.rows { @for conversation in &found.items { (row(&visit, conversation)) } }
        @if found.next.is_some() {
            (widgets::more_may_follow(language))
        } @else {
            (empty(
                &say!(language, "No conversation was found", "没有找到对话"),
                &say!(language, "A search needs the whole of an id.", "搜索时需要输入完整的编号。"),
            ))
        }
    };
    let screen = Screen::new(title, Section::Conversations, body);
    Ok(screen.show(&visit).await)
}

fn row(visit: &Visit, conversation: &ListedConversation) -> Markup {
    let (language, tally) = (visit.language, &conversation.tally);
    html! {
        li.row.short {
            a.main href=(Local::conversation(conversation.id)) {
                span.line.title {
                    b { (shown(&conversation.subject)) }
                    @if let Some(message) = &conversation.first_message { span { (shown(message)) } }
                }
                span.line.muted {
                    (match language {
                        Language::English => count(tally.turns as usize, "turn"),
                        Language::Chinese => format!("{} 轮", tally.turns),
                    })
                    @for skill in tally.triggers.keys() { " · " (shown(skill)) }
                    (say!(language, " · opened by ", " · 接入方 ")) (shown(&conversation.caller))
                }
            }
            div.side {
                span { (badges(language, tally)) }
                span.left { (relative(visit, conversation.started_at)) }
            }
        }
    }
}

/// What people come looking for.
pub(super) fn badges(language: Language, tally: &Tally) -> Markup {
    let (denials, refused) = (tally.denials.values().sum::<u64>(), tally.refused);
    html! {
        @if denials > 0 { span.badge.bad { (say!(language, "{denials} denied", "拦截 {denials}")) } " " }
        @if refused > 0 { span.badge.refused { (say!(language, "{refused} refused", "未匹配 {refused}")) } }
    }
}

//! One conversation's trace: what matched, loaded and ran, and why.

use interlock_core::{ConversationId, Value};
use interlock_runtime::{Channel, ConversationView};
use interlock_spec::Language;
use maud::{Markup, html};

use super::conversations::badges;
use crate::console::address::Local;
use crate::console::parts::frame::{Screen, Section};
use crate::console::parts::text::{marked, prose, shown, value};
use crate::console::parts::widgets::{moment, people};
use crate::console::visit::{Id, Outcome, Visit};
use crate::console::words::{self, Detail, Passage, quoted, say};

/// Longer data is folded, under this many characters of its JSON.
const GLIMPSE: usize = 100;

pub async fn page(visit: Visit, Id(id): Id<ConversationId>) -> Outcome {
    let trace = visit.desk()?.trace(id).await?;
    let (language, conversation) = (visit.language, &trace.conversation);
    let title = say!(language, "Conversation", "对话");
    let body = html! {
        div.heading {
            div {
                h1 { (title) " " (badges(language, &conversation.tally)) }
                p.id.muted { (id) }
            }
        }
        section.panel { (facts(language, conversation)) }
        @for one in words::trace(&trace, language) { (passage(language, &one)) }
    };
    let screen = Screen::new(title, Section::Conversations, body);
    Ok(screen.show(&visit).await)
}

fn facts(language: Language, conversation: &ConversationView) -> Markup {
    let others = Local::with_query("/conversations", [("search", &*conversation.subject)]);
    let tokens = conversation.tally.tokens;
    let (prompt, completion) = (tokens.prompt, tokens.completion);
    html! {
        div.halves {
            dl.facts {
                dt { (say!(language, "With", "客户")) } dd { a href=(others) { (shown(&conversation.subject)) } }
                dt { (say!(language, "Tier", "客户等级")) } dd { (shown(&conversation.tier)) }
                dt { (say!(language, "Opened by", "接入方")) }
                dd {
                    (shown(&conversation.caller))
                    @if conversation.channel == Channel::Agent { (say!(language, ", for an agent", "，供智能体使用")) }
                }
                @if conversation.session != conversation.id.to_string() {
                    dt { (say!(language, "Session", "会话")) } dd { (shown(&conversation.session)) }
                }
            }
            dl.facts {
                dt { (say!(language, "Last moved", "更新")) } dd { (moment(conversation.updated_at)) }
                dt { (say!(language, "Loaded now", "当前技能")) }
                dd {
                    (people(&conversation.skills))
                    @if conversation.skills.is_empty() { (say!(language, "none", "无")) }
                }
                dt { (say!(language, "Tokens", "Token")) }
                dd { (say!(language, "{prompt} prompt, {completion} completion", "输入 {prompt}，输出 {completion}")) }
            }
        }
    }
}

fn passage(language: Language, Passage { title, at, lines }: &Passage) -> Markup {
    html! {
        section.panel {
            h2 { (title) " " span.muted.hint { (moment(*at)) } }
            ol.timeline {
                @for line in lines {
                    li.(line.tone) {
                        code.step { (line.topic) }
                        div {
                            span.sentence { (prose(&line.sentence)) } " "
                            @match &line.detail {
                                Some(Detail::Text(text)) => (quotation(text)),
                                Some(Detail::Data(whole)) => (data(whole)),
                                Some(Detail::Run(run)) => {
                                    "· " a href=(Local::run(*run)) { (say!(language, "Open the run", "查看运行")) }
                                },
                                None => {}
                            }
                        }
                    }
                }
            }
        }
    }
}

/// In a box of its own, so that none of its lines can pass for a line of the trace.
fn quotation(text: &str) -> Markup {
    html! {
        blockquote.said {
            @for line in text.lines() {
                @let words = line.trim_start_matches(' ');
                (line[..line.len() - words.len()]) (shown(words.trim_end_matches(' '))) "\n"
            }
        }
    }
}

fn data(whole: &Value) -> Markup {
    let json = quoted(whole);
    html! {
        @match json.char_indices().nth(GLIMPSE) {
            Some((cut, _)) => details.data {
                summary { code { (marked(&json[..cut])) "…" } }
                (value(whole))
            },
            None => code.data { (marked(&json)) },
        }
    }
}

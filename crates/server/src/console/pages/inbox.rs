//! The open cards, soonest to expire first.

use std::collections::BTreeSet;
use std::time::Duration;

use interlock_dag::{Actor, ApprovalView};
use interlock_runtime::{ClaimFilter, InboxFilter};
use maud::{Markup, html};

use super::card::claim_button;
use crate::console::address::Local;
use crate::console::params::Params;
use crate::console::parts::frame::{Screen, Section, Watch};
use crate::console::parts::text::{shown, summary};
use crate::console::parts::widgets::{self, empty, pager, relative, select};
use crate::console::visit::{Outcome, Visit, go};
use crate::console::words::{count, say, time};

const FILTERS: [&str; 4] = ["search", "workflow", "roles", "claim"];
const SOON: Duration = Duration::from_hours(1);

pub async fn page(visit: Visit) -> Outcome {
    let (desk, language) = (visit.desk()?, visit.language);
    if !visit.operates() {
        return Ok(go(&Local::or_inbox("/overview")));
    }
    let filter = filter(&visit.query, &desk.principal().actor);
    let cards = desk.inbox(&filter).await?;
    let batches = BTreeSet::from_iter(cards.items.iter().filter_map(|card| card.batch.as_deref()));
    let number = cards.items.len();
    let (title, counted) = (say!(language, "Inbox", "待审批"), count(number, "card"));
    let body = html! {
        div.heading {
            h1 { (title) }
            button.quiet.keys type="button" data-key="?" data-opens="help" hidden {
                kbd { "?" } " " (say!(language, "Keys", "快捷键"))
            }
        }
        (widgets::filters(&visit, "/", html! {
            (widgets::workflow_select(&visit, &desk.workflows().await?))
            (selects(&visit, &filter))
        }))
        @if !batches.is_empty() {
            p.actions {
                @for name in &batches {
                    a.button href=(Local::batch(name)) { (say!(language, "Review together: ", "整批审阅：")) (shown(name)) }
                }
            }
        }
        div.list-bar {
            span.tally data-live="tally" {
                @if cards.next.is_some() || filter.cursor.is_some() {
                    (say!(language, "{counted} on this page", "本页 {number} 张"))
                } @else {
                    (say!(language, "{counted}", "共 {number} 张"))
                }
                span.spare { (say!(language, ", soonest to expire first", "，最先到期的在前")) }
            }
            button.primary #tidy type="button" data-key="r" hidden { (say!(language, "Refresh", "刷新")) }
            (pager(&visit, "/", &FILTERS, cards.next.as_deref()))
        }
        ol.rows #cards data-new=(say!(language, "New", "新")) data-gone=(say!(language, "No longer in this list", "已不在此列表")) {
            @for card in &cards.items { (row(&visit, card)) }
        }
        @if cards.next.is_some() {
            (widgets::more_may_follow(language))
        } @else if FILTERS.iter().any(|name| visit.query.filled(name).is_some()) {
            (empty(
                &say!(language, "No card fits these filters", "没有符合条件的审批单"),
                &say!(language, "A search needs the whole of an id.", "搜索时需要输入完整的编号。"),
            ))
        } @else {
            (empty(
                &say!(language, "Nothing is waiting for you", "没有等你处理的审批单"),
                &say!(language, "New cards appear here as they open.", "新的审批单会自动出现在这里。"),
            ))
        }
    };
    let screen = Screen::new(title, Section::Inbox, body);
    Ok(Screen {
        watch: Watch::Rows,
        ..screen
    }
    .show(&visit)
    .await)
}

/// Someone with no role can decide nothing, and is there to look at everything.
fn filter(query: &Params, me: &Actor) -> InboxFilter {
    let wants_own = query.text("roles") != "all" && !me.roles.is_empty();
    InboxFilter {
        roles: wants_own.then(|| me.roles.clone()),
        workflow: query.filled("workflow"),
        search: query.filled("search"),
        batch: None,
        claim: match query.text("claim") {
            "mine" => ClaimFilter::By(me.name.clone()),
            "none" => ClaimFilter::Unclaimed,
            _ => ClaimFilter::Any,
        },
        cursor: query.filled("cursor"),
        limit: None,
    }
}

fn selects(visit: &Visit, filter: &InboxFilter) -> Markup {
    let language = visit.language;
    let roles = [
        (String::new(), say!(language, "Mine", "我的")),
        ("all".to_owned(), say!(language, "All", "全部")),
    ];
    let claims = [
        (String::new(), say!(language, "Any", "不限")),
        ("mine".to_owned(), say!(language, "Mine", "我的")),
        ("none".to_owned(), say!(language, "None", "未认领")),
    ];
    let for_roles = if filter.roles.is_some() { "" } else { "all" };
    html! {
        (select("roles", &say!(language, "Roles", "角色"), for_roles, &roles))
        (select("claim", &say!(language, "Claim", "认领"), visit.query.text("claim"), &claims))
    }
}

fn row(visit: &Visit, card: &ApprovalView) -> Markup {
    let language = visit.language;
    let mut writes = card.writes.iter().filter(|write| !write.undo);
    let (first, more) = (writes.next(), writes.count());
    let left = card.expires_at.since(visit.now);
    let (span, votes, needed) = (
        time::span(language, left),
        card.approved_by.len(),
        card.count,
    );
    html! {
        li.row id={ "card-" (card.id) } {
            a.main href=(Local::card(card.id)) {
                span.line.title {
                    b { (card.workflow) }
                    span.badge { (card.role) }
                    @if let Some(role) = &card.escalated_to { span.badge.waiting { "+ " (role) } }
                    @if needed > 1 {
                        span.badge { (votes) "/" (needed) span.spare { (say!(language, " approved", " 已批准")) } }
                    }
                    @if !card.edited_by.is_empty() { span.badge { (say!(language, "edited", "已修改")) } }
                }
                span.line {
                    (summary(first.map_or(&card.show, |write| &write.args)))
                    @if more > 0 { span.muted { (say!(language, "and {more} more to write", "另有 {more} 次写入")) } }
                }
                span.line.muted {
                    (say!(language, "for ", "客户 ")) (shown(&card.subject))
                    (say!(language, " · asked by ", " · 发起方 ")) (shown(&card.caller))
                    " · " (relative(visit, card.asked_at))
                }
            }
            div.side {
                time.left.soon[left < SOON] datetime=(card.expires_at) { (say!(language, "{span} left", "剩余 {span}")) }
                (claim_button(visit, card))
            }
        }
    }
}

//! The top of every page: its sections, the language and the account.

use interlock_runtime::Desk;
use maud::{Markup, html};

use super::{Alarms, Section};
use crate::console::assets;
use crate::console::parts::text::shown;
use crate::console::parts::widgets::{self, form, hidden};
use crate::console::visit::Visit;
use crate::console::words::say;

pub(super) fn header(visit: &Visit, current: Option<Section>, alarms: &Alarms) -> Markup {
    let language = visit.language;
    let sections = [
        (Section::Inbox, "/", say!(language, "Inbox", "待审批")),
        (
            Section::Attention,
            "/attention",
            say!(language, "Attention", "异常"),
        ),
        (Section::Runs, "/runs", say!(language, "Runs", "运行记录")),
        (
            Section::Conversations,
            "/conversations",
            say!(language, "Conversations", "对话"),
        ),
        (Section::Skills, "/skills", say!(language, "Skills", "技能")),
        (
            Section::Overview,
            "/overview",
            say!(language, "Overview", "概览"),
        ),
        (
            Section::Controls,
            "/controls",
            say!(language, "Controls", "管控"),
        ),
    ];
    let sections = sections.iter().filter(|(section, ..)| match section {
        Section::Inbox => visit.operates(),
        Section::Conversations | Section::Skills => visit.watches_conversations(),
        _ => true,
    });
    html! {
        header.top {
            a.brand href="/" { img src=(assets::ICON.address()) alt="" width="24" height="24"; "Interlock" }
            @if visit.signed_in.is_some() {
                nav aria-label=(say!(language, "Sections", "主导航")) {
                    @for (section, address, name) in sections {
                        @let is_inbox = *section == Section::Inbox;
                        a href=(address) aria-current=[(current == Some(*section)).then_some("page")]
                            data-inbox[is_inbox] data-key=[is_inbox.then_some("u")] {
                            (name)
                            @if *section == Section::Attention {
                                span.count data-live="attention" { (alarms.attention.as_deref().unwrap_or_default()) }
                            }
                        }
                    }
                }
            }
            div.personal {
                (form(visit, "/language", html! {
                    (hidden("back", visit.here.as_str()))
                    @let other = say!(language, "zh-CN", "en");
                    button.quiet name="language" value=(other) lang=(other) { (say!(language, "中文", "English")) }
                }))
                @if let Some(desk) = &visit.signed_in { (account(visit, desk)) }
            }
        }
    }
}

fn account(visit: &Visit, desk: &Desk) -> Markup {
    let (language, principal) = (visit.language, desk.principal());
    html! {
        details.account {
            summary { (shown(&principal.actor.name)) }
            div.menu {
                dl.facts {
                    dt { (say!(language, "Roles", "角色")) }
                    dd {
                        (widgets::people(&principal.actor.roles))
                        @if principal.actor.roles.is_empty() { (say!(language, "none", "无")) }
                    }
                    dt { (say!(language, "Scopes", "权限")) }
                    dd { @for scope in &principal.scopes { code { (scope) } " " } }
                    @if let Some(workflows) = &principal.workflows {
                        dt { (say!(language, "Only", "仅限")) }
                        dd { (widgets::people(workflows)) }
                    }
                }
                (form(visit, "/sign-out", html! { button { (say!(language, "Sign out", "退出登录")) } }))
            }
        }
    }
}

//! What is around every page: the navigation, the account, notices, and the banner of pauses.

use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use interlock_runtime::{Desk, PauseView, RunFilter};
use interlock_spec::Language;
use maud::{DOCTYPE, Markup, html};

use super::text::{prose, shown};
use super::widgets::{self, form, hidden};
use crate::console::cookies::Kept;
use crate::console::visit::Visit;
use crate::console::words::{self, Note, say, terms};
use crate::console::{Problem, assets};

/// Counting further would make every page as slow as the backlog is long.
const MAX_COUNTED: usize = 9;
const MAX_NAMED_PAUSES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Inbox,
    Attention,
    Runs,
    Conversations,
    Skills,
    Overview,
    Controls,
}

/// How the script keeps a page up to date. Each text stands for the state that the page shows.
pub enum Watch {
    Not,
    /// Rows change where they are, and new ones come last.
    Rows,
    /// A person may be deciding on it, so they are only told that it has changed.
    Tell(String),
    /// There is nothing to decide yet, so it is loaded again.
    Follow(String),
}

pub struct Screen {
    pub title: String,
    pub section: Option<Section>,
    pub watch: Watch,
    pub problem: Option<Problem>,
    pub body: Markup,
}

/// What every page tells of the whole engine.
#[derive(Default)]
struct Alarms {
    /// Such as `2` or `9+`.
    attention: Option<String>,
    pauses: Vec<PauseView>,
    files_refused: bool,
}

impl Screen {
    pub fn new(title: String, section: Section, body: Markup) -> Self {
        Self {
            title,
            section: Some(section),
            watch: Watch::Not,
            problem: None,
            body,
        }
    }

    pub async fn show(self, visit: &Visit) -> Response {
        let alarms = match &visit.signed_in {
            Some(desk) => Alarms::of(desk).await,
            None => Alarms::default(),
        };
        let note = visit.jar.get(Kept::Note).and_then(|note| note.parse().ok());
        let status = self
            .problem
            .as_ref()
            .map_or(StatusCode::OK, Problem::status);
        let mut response = (status, Html(self.document(visit, &alarms, note).0)).into_response();
        if note.is_some() {
            visit.jar.clear(&mut response, Kept::Note);
        }
        response
    }

    fn document(&self, visit: &Visit, alarms: &Alarms, note: Option<Note>) -> Markup {
        let language = visit.language;
        let (watch, stamp) = match &self.watch {
            Watch::Not => (None, None),
            Watch::Rows => (Some("rows"), None),
            // Loading it again would take a refusal away before it is read.
            Watch::Follow(stamp) if self.problem.is_none() => (Some("follow"), Some(stamp)),
            Watch::Follow(stamp) | Watch::Tell(stamp) => (Some("tell"), Some(stamp)),
        };
        html! {
            (DOCTYPE)
            html lang=(words::tag(language)) {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta name="color-scheme" content="light dark";
                    title { (self.title) " · Interlock" }
                    link rel="icon" href=(assets::ICON.address());
                    link rel="stylesheet" href=(assets::STYLE.address());
                    script type="module" src=(assets::SCRIPT.address()) {}
                }
                body {
                    a.skip href="#main" { (say!(language, "Skip to the content", "跳到正文")) }
                    (header(visit, self.section, alarms))
                    main #main data-here=(visit.here) data-watch=[watch] data-stamp=[stamp] {
                        @if let Some(problem) = &self.problem {
                            (widgets::alert(&problem.tell(language)))
                        } @else if let Some(note) = note {
                            @let tone = if note.is_a_warning() { "warn" } else { "good" };
                            p.notice.(tone) role="status" { (note.tell(language)) }
                        }
                        (self.body)
                    }
                    @if visit.signed_in.is_some() { (dock(visit, alarms)) (help(language)) }
                }
            }
        }
    }
}

impl Alarms {
    /// What cannot be had is left out, so that a page can still tell of the fault.
    async fn of(desk: &Desk) -> Self {
        let filter = RunFilter {
            attention: true,
            limit: Some(MAX_COUNTED),
            ..RunFilter::default()
        };
        let runs = desk
            .runs(filter)
            .await
            .ok()
            .filter(|page| !page.items.is_empty());
        let more = |next: &Option<String>| if next.is_some() { "+" } else { "" };
        Self {
            attention: runs.map(|page| format!("{}{}", page.items.len(), more(&page.next))),
            pauses: desk.pauses().await.unwrap_or_default(),
            files_refused: desk
                .load_findings()
                .is_ok_and(|findings| !findings.is_empty()),
        }
    }
}

fn header(visit: &Visit, current: Option<Section>, alarms: &Alarms) -> Markup {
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

/// At the foot of the window, where a banner can come and go without moving anything.
fn dock(visit: &Visit, alarms: &Alarms) -> Markup {
    let language = visit.language;
    let named = alarms.pauses.iter().take(MAX_NAMED_PAUSES);
    let named = Vec::from_iter(named.map(|view| terms::pause(language, &view.pause)));
    let named = named.join(&say!(language, ", ", "、"));
    let more = alarms.pauses.len().saturating_sub(MAX_NAMED_PAUSES);
    html! {
        footer.dock aria-live="polite" {
            p.banner.bad #refusal hidden {}
            p.banner.info #changed hidden {
                (say!(language, "This has changed since you opened it.", "你打开之后，这里的内容有了变化。")) " "
                a href=(visit.here) data-key="r" { (say!(language, "Show it as it stands", "查看最新内容")) }
            }
            p.banner.bad #offline hidden {
                (say!(
                    language,
                    "The server does not answer, so this page may be out of date.",
                    "服务器没有响应，页面内容可能已过时。"
                ))
            }
            p.banner.bad #signed-out hidden {
                (say!(language, "Your sign-in has ended.", "登录已失效。")) " "
                a href=(visit.here.sign_in_and_return()) { (say!(language, "Sign in again", "重新登录")) }
            }
            div data-live="alarms" {
                @if !alarms.pauses.is_empty() {
                    p.banner.warn {
                        strong { (say!(language, "Writes are paused: ", "写入已暂停：")) }
                        (prose(&named))
                        @if more > 0 { (say!(language, ", and {more} more", "，另有 {more} 项")) }
                        " " a href="/controls" { (say!(language, "Review", "查看")) }
                    }
                }
                @if alarms.files_refused {
                    p.banner.warn {
                        (say!(language, "Edited files were not loaded.", "修改后的文件未能加载。"))
                        " " a href="/controls" { (say!(language, "See why", "查看原因")) }
                    }
                }
            }
        }
    }
}

fn help(language: Language) -> Markup {
    let keys = [
        ("j", say!(language, "Next row", "下一行")),
        ("k", say!(language, "Previous row", "上一行")),
        ("Enter", say!(language, "Open the row", "打开当前行")),
        (
            "c",
            say!(language, "Claim or release the card", "认领或放弃认领"),
        ),
        (
            "e",
            say!(language, "Edit the card's input", "修改审批单的输入"),
        ),
        (
            "n",
            say!(
                language,
                "From a closed card, the next one",
                "从已关闭的审批单转到下一张"
            ),
        ),
        ("u", say!(language, "Back to the inbox", "返回待审批")),
        (
            "r",
            say!(
                language,
                "Refresh, once something has changed",
                "内容有变化时刷新"
            ),
        ),
        ("/", say!(language, "Search", "搜索")),
        ("?", say!(language, "This list", "显示本列表")),
    ];
    html! {
        dialog #help aria-labelledby="help-title" {
            h2 #help-title { (say!(language, "Keys", "快捷键")) }
            dl.facts { @for (key, deed) in keys { dt { kbd { (key) } } dd { (deed) } } }
            p.muted { (say!(language, "No single key approves or rejects.", "批准和驳回没有单键快捷方式。")) }
            form method="dialog" { button { (say!(language, "Close", "关闭")) } }
        }
    }
}

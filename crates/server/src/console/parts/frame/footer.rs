//! The foot of every page: its banners, and the list of keys.

use interlock_spec::Language;
use maud::{Markup, html};

use super::Alarms;
use crate::console::parts::text::prose;
use crate::console::visit::Visit;
use crate::console::words::{say, terms};

const MAX_NAMED_PAUSES: usize = 3;

/// At the foot of the window, where a banner can come and go without moving anything.
pub(super) fn dock(visit: &Visit, alarms: &Alarms) -> Markup {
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

pub(super) fn help(language: Language) -> Markup {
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

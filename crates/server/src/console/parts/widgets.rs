//! Small things that several pages have.

use interlock_core::Time;
use interlock_dag::{RunView, Status};
use interlock_runtime::WorkflowView;
use interlock_spec::Language;
use maud::{Markup, html};

use super::text::{prose, shown};
use crate::console::address::Local;
use crate::console::visit::Visit;
use crate::console::words::time::in_utc;
use crate::console::words::{Told, say, terms, time};

pub fn form(visit: &Visit, action: &str, fields: Markup) -> Markup {
    html! {
        form method="post" action=(action) {
            (hidden("csrf", &visit.form_token))
            (fields)
        }
    }
}

pub fn hidden(name: &str, value: &str) -> Markup {
    html! { input type="hidden" name=(name) value=(value); }
}

/// It keeps what was typed into a form that was refused.
pub fn comment_box(visit: &Visit, label: &str, is_required: bool) -> Markup {
    html! {
        label.field {
            span.label { (label) }
            textarea name="comment" rows="2" maxlength="4000" required[is_required] {
                (visit.form.text("comment"))
            }
        }
    }
}

pub fn panel(title: &str, body: Markup) -> Markup {
    html! { section.panel { h2 { (title) } (body) } }
}

pub fn alert(Told { sentence, details }: &Told) -> Markup {
    html! {
        div.notice.bad role="alert" {
            p { (prose(sentence)) }
            @if !details.is_empty() {
                ul.details lang="en" { @for detail in details { li { (prose(detail)) } } }
            }
        }
    }
}

pub fn empty(title: &str, advice: &str) -> Markup {
    html! { div.empty { p.headline { (title) } p { (advice) } } }
}

/// For a page that is short and has a next.
pub fn more_may_follow(language: Language) -> Markup {
    empty(
        &say!(language, "Nothing on this page", "本页没有结果"),
        &say!(
            language,
            "There may be more on the next.",
            "下一页可能还有。"
        ),
    )
}

pub fn status(language: Language, status: Status) -> Markup {
    html! { span.badge.(status) { (terms::status(language, status)) } }
}

pub fn relative(visit: &Visit, at: Time) -> Markup {
    html! {
        time datetime=(at) title=(in_utc(at)) data-live=(at) {
            (time::relative(visit.language, at, visit.now))
        }
    }
}

/// The script puts it in the reader's own zone.
pub fn moment(at: Time) -> Markup {
    html! { time datetime=(at) data-local { (in_utc(at)) } }
}

pub fn people<'a>(names: impl IntoIterator<Item = &'a String>) -> Markup {
    html! {
        @for (index, name) in names.into_iter().enumerate() {
            @if index > 0 { ", " }
            (shown(name))
        }
    }
}

/// A link to all of a customer's runs.
pub fn customer(subject: &str) -> Markup {
    html! { a href=(Local::with_query("/runs", [("search", subject)])) { (shown(subject)) } }
}

pub fn run_link(run: &RunView) -> Markup {
    html! { a href=(Local::run(run.id)) { (run.workflow) " " span.muted { (run.version) } } }
}

pub fn select(name: &str, label: &str, chosen: &str, options: &[(String, String)]) -> Markup {
    // A link may name a workflow whose file is gone, and the list must still say what it shows.
    let is_listed = options.iter().any(|(value, _)| value == chosen);
    html! {
        label.field {
            span.label { (label) }
            select name=(name) {
                @for (value, text) in options {
                    option value=(value) selected[value == chosen] { (text) }
                }
                @if !is_listed { option selected { (chosen) } }
            }
        }
    }
}

pub fn workflow_select(visit: &Visit, workflows: &[WorkflowView]) -> Markup {
    let mut options = vec![(String::new(), say!(visit.language, "All", "全部"))];
    options.extend(
        workflows
            .iter()
            .map(|it| (it.name.clone(), it.name.clone())),
    );
    let label = say!(visit.language, "Workflow", "工作流");
    select("workflow", &label, visit.query.text("workflow"), &options)
}

/// A search for runs, and the further filters of its page.
pub fn filters(visit: &Visit, action: &str, selects: Markup) -> Markup {
    let hint = say!(
        visit.language,
        "Run, customer or order",
        "运行、客户或订单编号"
    );
    search(visit, action, &hint, selects)
}

pub fn search(visit: &Visit, action: &str, hint: &str, selects: Markup) -> Markup {
    let language = visit.language;
    html! {
        form.filters method="get" action=(action) role="search" {
            label.field.search {
                span.label { (say!(language, "Search", "搜索")) }
                input type="search" name="search" value=(visit.query.text("search")) maxlength="256"
                    data-key="/" autocomplete="off" placeholder=(hint);
            }
            (selects)
            button { (say!(language, "Filter", "筛选")) }
        }
    }
}

/// `kept` names the parameters of the query that the next page needs too.
pub fn pager(visit: &Visit, path: &'static str, kept: &[&str], next: Option<&str>) -> Markup {
    let page = |cursor| {
        let kept = kept.iter().map(|name| (*name, visit.query.text(name)));
        Local::with_query(path, kept.chain([("cursor", cursor)]))
    };
    html! {
        span.pager data-live="pager" {
            @if visit.query.filled("cursor").is_some() {
                a.button href=(page("")) { (say!(visit.language, "First page", "第一页")) }
            }
            @if let Some(cursor) = next {
                a.button rel="next" href=(page(cursor)) { (say!(visit.language, "Next page", "下一页")) }
            }
        }
    }
}

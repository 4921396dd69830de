//! For when something is going wrong: pauses, rollbacks, and files that were not loaded.

use interlock_dag::Pause;
use interlock_runtime::{Error, PauseView, Service, VersionView, WorkflowView};
use maud::{Markup, html};

use crate::console::Problem;
use crate::console::address::Local;
use crate::console::params::Params;
use crate::console::parts::frame::{Screen, Section};
use crate::console::parts::text::{marked, prose, shown};
use crate::console::parts::widgets::{comment_box, form, hidden, panel, relative, select};
use crate::console::visit::{Outcome, Visit};
use crate::console::words::{Note, say, terms};

pub async fn page(visit: Visit) -> Outcome {
    show(&visit, None).await
}

pub async fn pause(visit: Visit) -> Outcome {
    let done = visit
        .desk()?
        .pause(target(&visit.form)?, visit.form.filled("comment"))
        .await;
    after(&visit, done, Note::Paused).await
}

pub async fn unpause(visit: Visit) -> Outcome {
    let done = visit.desk()?.unpause(target(&visit.form)?, None).await;
    after(&visit, done, Note::Unpaused).await
}

/// It names the version, so that two people who press at once roll back one version and not two.
pub async fn roll_back(visit: Visit) -> Outcome {
    let (workflow, version) = (visit.form.text("workflow"), visit.form.text("version"));
    let done = visit.desk()?.roll_back(workflow, Some(version)).await;
    after(&visit, done.map(drop), Note::RolledBack).await
}

pub async fn restore(visit: Visit) -> Outcome {
    let (workflow, version) = (visit.form.text("workflow"), visit.form.text("version"));
    after(
        &visit,
        visit.desk()?.restore(workflow, version).await,
        Note::Restored,
    )
    .await
}

fn target(form: &Params) -> Result<Pause, Problem> {
    let name = form.filled("name").unwrap_or_default();
    match form.text("kind") {
        "tool" => Ok(Pause::Tool(name)),
        "workflow" => Ok(Pause::Workflow(name)),
        "caller" => Ok(Pause::Caller(name)),
        "everything" => Ok(Pause::Everything),
        _ => Err(Problem::BadParam("kind")),
    }
}

async fn after(visit: &Visit, done: Result<(), Error>, note: Note) -> Outcome {
    match done {
        Ok(()) => Ok(visit.go_with_note(&visit.here, note)),
        Err(error) => show(visit, Some(error.into())).await,
    }
}

async fn show(visit: &Visit, problem: Option<Problem>) -> Outcome {
    let (desk, language) = (visit.desk()?, visit.language);
    let (pauses, workflows) = (desk.pauses().await?, desk.workflows().await?);
    // Someone who is held to certain workflows is refused these two.
    let (findings, tools) = (
        desk.load_findings().unwrap_or_default(),
        desk.pausable_tools().ok(),
    );
    let title = say!(language, "Controls", "管控");
    let body = html! {
        div.heading { h1 { (title) } }
        @if !findings.is_empty() {
            section.panel.urgent {
                h2 { (say!(language, "Edited files were not loaded", "修改后的文件未能加载")) }
                p { (say!(
                    language,
                    "The files from before stay in force until these are mended.",
                    "在修正以下问题之前，仍然使用之前的文件。"
                )) }
                @for finding in &findings { code.rule lang="en" { (marked(finding)) } }
            }
        }
        div.halves {
            div.stack {
                (panel(&say!(language, "Paused now", "当前的暂停"), html! {
                    @if pauses.is_empty() { p.muted { (say!(language, "Nothing is paused.", "当前没有任何暂停。")) } }
                    @for view in &pauses { (paused(visit, view)) }
                }))
                @if visit.operates() {
                    (panel(&say!(language, "Pause writes", "暂停写入"), pause_forms(visit, &workflows, tools)))
                }
            }
            (panel(&say!(language, "Versions", "版本"), html! {
                @for workflow in &workflows {
                    div.write {
                        h3 { (workflow.name) }
                        @if let Some(description) = &workflow.description { p.muted { (marked(description)) } }
                        @for one in workflow.versions.iter().rev() { (version(visit, workflow, one)) }
                    }
                }
            }))
        }
    };
    Ok(Screen {
        problem,
        ..Screen::new(title, Section::Controls, body)
    }
    .show(visit)
    .await)
}

fn paused(visit: &Visit, view: &PauseView) -> Markup {
    let language = visit.language;
    let (kind, name) = match &view.pause {
        Pause::Tool(name) => ("tool", &**name),
        Pause::Workflow(name) => ("workflow", &**name),
        Pause::Caller(name) => ("caller", &**name),
        Pause::Everything => ("everything", ""),
        Pause::Shutdown | Pause::OldCatalogue => ("", ""),
    };
    html! {
        div.entry {
            div {
                b.sentence { (prose(&terms::pause(language, &view.pause))) }
                p.muted {
                    @if let Some(by) = &view.by { (shown(by)) }
                    @if let Some(run) = view.run {
                        a href=(Local::run(run)) { (say!(language, "A run reached its limit", "有运行达到了限额")) }
                    }
                    " · " (relative(visit, view.since))
                }
                @if let Some(comment) = &view.comment { p { (shown(comment)) } }
            }
            @if visit.operates() {
                (form(visit, "/controls/unpause", html! {
                    (hidden("kind", kind)) (hidden("name", name))
                    button { (say!(language, "Unpause", "解除暂停")) }
                }))
            }
        }
    }
}

fn pause_forms(visit: &Visit, workflows: &[WorkflowView], tools: Option<Vec<String>>) -> Markup {
    let language = visit.language;
    let one_of = |label: String, names: Vec<String>| {
        let names = [String::new()].into_iter().chain(names);
        select(
            "name",
            &label,
            "",
            &Vec::from_iter(names.map(|name| (name.clone(), name))),
        )
    };
    let pause_form = |kind: &str, title: String, name: Markup| {
        html! {
            details.choice open[visit.form.text("kind") == kind] {
                summary { (title) }
                (form(visit, "/controls/pause", html! {
                    (hidden("kind", kind))
                    (name)
                    (comment_box(visit, &say!(language, "Why (optional)", "暂停原因（选填）"), false))
                    button.danger data-needs="name" { (say!(language, "Pause", "暂停")) }
                }))
            }
        }
    };
    let workflows = workflows
        .iter()
        .map(|workflow| workflow.name.clone())
        .collect();
    html! {
        p.muted { (say!(
            language,
            "No new write begins, and runs wait. Writes in flight are seen through.",
            "暂停后不再发起新的写入，运行会等待；已经发出的写入会照常完成。"
        )) }
        (pause_form("workflow", say!(language, "Of a workflow", "按工作流"), one_of(say!(language, "Workflow", "工作流"), workflows)))
        @if let Some(tools) = tools {
            (pause_form("tool", say!(language, "Of a tool", "按工具"), one_of(say!(language, "Tool", "工具"), tools)))
            (pause_form("caller", say!(language, "Of a caller", "按调用方"), html! {
                label.field {
                    span.label { (say!(language, "Caller", "调用方")) }
                    input name="name" maxlength="256" autocomplete="off";
                    span.hint { (say!(
                        language,
                        "The name that its runs show as \"asked by\". Any name is taken, so check the spelling.",
                        "即运行记录中“发起方”的名称。任何名称都会被接受，请核对拼写。"
                    )) }
                }
            }))
        }
    }
}

fn version(visit: &Visit, workflow: &WorkflowView, view: &VersionView) -> Markup {
    let (language, share) = (visit.language, view.share);
    let command = |verb: &str, button: Markup| {
        form(
            visit,
            &format!("/controls/{verb}"),
            html! {
                (hidden("workflow", &workflow.name)) (hidden("version", &view.version)) (button)
            },
        )
    };
    let mut earlier = workflow
        .versions
        .iter()
        .take_while(|it| it.version != view.version);
    let has_fallback =
        view.service == Service::Canary || earlier.any(|it| it.service != Service::RolledBack);
    let runs = [("workflow", &*workflow.name), ("version", &view.version)];
    html! {
        div.entry {
            p {
                a href=(Local::with_query("/runs", runs)) { (view.version) } " "
                span.badge.(view.service) { (terms::service(language, view.service)) } " "
                @if share > 0 { span.muted { (say!(language, "{share}% of customers", "{share}% 的客户")) } }
            }
            @match view.service {
                _ if !visit.operates() => {}
                Service::RolledBack => (command("restore", html! { button { (say!(language, "Restore", "恢复")) } })),
                Service::Stable | Service::Canary if has_fallback => {
                    (command("roll-back", html! { button.danger { (say!(language, "Roll back", "回滚")) } }))
                }
                Service::Stable | Service::Canary | Service::Standby => {}
            }
        }
    }
}

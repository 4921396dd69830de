//! Editing the input of a run that waits at a card.

use interlock_core::ApprovalId;
use interlock_dag::{CardView, Denied, RunView, Verdict};
use interlock_runtime::Error;
use maud::html;

use super::card::{self, open_card};
use crate::console::Problem;
use crate::console::address::Local;
use crate::console::parts::editor::Editor;
use crate::console::parts::frame::{Screen, Section};
use crate::console::parts::widgets::{comment_box, customer, form, hidden};
use crate::console::visit::{Id, Outcome, Visit, go};
use crate::console::words::{Note, say};

pub async fn page(visit: Visit, Id(id): Id<ApprovalId>) -> Outcome {
    let desk = visit.desk()?;
    match open_card(&visit, id).await?.filter(|_| visit.operates()) {
        Some(card)
            if desk
                .obstacle(&card.approval, Verdict::Reject)
                .await?
                .is_none() =>
        {
            show(&visit, &card, None).await
        }
        _ => Ok(go(&Local::card(id))),
    }
}

pub async fn save(mut visit: Visit, Id(id): Id<ApprovalId>) -> Outcome {
    let Some(card) = open_card(&visit, id).await? else {
        visit.here = Local::card(id);
        return card::show(&visit, id, Some(Error::from(Denied::ApprovalClosed).into())).await;
    };
    match submit(&visit, &card).await {
        Ok(run) => Ok(visit.go_with_note(&Local::card(id), Note::Edited.unless_stopped(&run))),
        Err(problem) => {
            // Every field comes back, so a form from before a colleague's edit would undo that.
            if visit.form.text("digest") != card.approval.digest.to_string() {
                visit.form = Default::default();
            }
            show(&visit, &card, Some(problem)).await
        }
    }
}

async fn submit(visit: &Visit, card: &CardView) -> Result<RunView, Problem> {
    let (form, id) = (&visit.form, card.approval.id);
    let input = Editor::new(&card.input_fields, &card.input).read(form)?;
    Ok((visit
        .desk()?
        .edit(id, form.parsed("digest")?, input, form.filled("comment")))
    .await?)
}

async fn show(visit: &Visit, card: &CardView, problem: Option<Problem>) -> Outcome {
    let (language, approval) = (visit.language, &card.approval);
    let (page, title) = (
        Local::card(approval.id),
        say!(language, "Edit the input", "修改输入"),
    );
    let body = html! {
        div.heading {
            div {
                h1 { (title) }
                p.muted {
                    a href=(page) { (approval.workflow) }
                    (say!(language, " · for ", " · 客户 ")) (customer(&approval.subject))
                }
            }
        }
        div.halves {
            section.panel {
                (form(visit, &format!("{page}/edit/save"), html! {
                    (hidden("digest", &approval.digest.to_string()))
                    (Editor::new(&card.input_fields, &card.input).fields(visit, problem.as_ref()))
                    (comment_box(visit, &say!(language, "Why (optional)", "修改原因（选填）"), false))
                    div.notice.warn {
                        p { strong { (say!(
                            language,
                            "Someone else must then approve it, however small the change.",
                            "修改之后，无论改动多小，都必须由他人批准。"
                        )) } }
                        p { (say!(
                            language,
                            "You will count as a requester, and the votes so far are dropped. Every step and check is done again, and one that fails refuses the run for good.",
                            "你将被视为发起人，已有的批准将作废。所有步骤和检查都会重新执行，任何一项不通过，运行都会被最终拒绝。"
                        )) }
                    }
                    p.actions {
                        button.primary { (say!(language, "Save and check again", "保存并重新检查")) }
                        a.button href=(page) { (say!(language, "Back to the card", "返回审批单")) }
                    }
                }))
            }
            div {
                h2.aside { (say!(language, "The card as it stands, before your edit", "修改前的审批单")) }
                (card::writes(visit, card))
            }
        }
    };
    let screen = Screen::new(title, Section::Inbox, body);
    Ok(Screen {
        watch: card::watch(approval),
        problem,
        ..screen
    }
    .show(visit)
    .await)
}

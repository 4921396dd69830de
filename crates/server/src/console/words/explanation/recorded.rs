//! An event that is told as the journal has it.

use interlock_dag::{Actor, Event, Excerpt, Input};
use interlock_spec::Language;

use super::{Part, Point, datum, only_asserted};
use crate::console::words::timeline::{events, inputs};
use crate::console::words::{quoted, say, terms};

/// In the timeline's words, but for those that need more said.
pub fn point(language: Language, event: &Event, data: Option<&Excerpt>) -> Option<Point> {
    let (sentence, label) = match event {
        Event::StepDone { .. } => (
            say!(
                language,
                "On fresh facts they would be shown the same, so their yes stands.",
                "按最新数据，展示的内容没有变化，因此同意仍然有效。"
            ),
            String::new(),
        ),
        Event::Refreshed { .. } => (
            say!(
                language,
                "The facts might have changed meanwhile, so it began to read and check them again.",
                "期间数据可能已经变化，因此重新读取并检查。"
            ),
            String::new(),
        ),
        Event::InputReplaced { .. } => (
            say!(
                language,
                "Everything was then checked anew, and no earlier vote counts.",
                "随后全部重新检查，之前的表决均不再有效。"
            ),
            say!(language, "the new input", "新的输入"),
        ),
        Event::WriteLanded { .. } => (
            say!(language, "The write landed.", "写入已生效。"),
            say!(language, "result", "结果"),
        ),
        Event::ApprovalGranted { .. } => (
            say!(language, "The approval was complete.", "审批通过。"),
            String::new(),
        ),
        Event::Stopped { reason, .. } => {
            let told = quoted(&reason.message.as_str().into());
            (
                say!(
                    language,
                    "It stopped. Its caller was told: {told}",
                    "运行停止。调用方收到的说明：{told}"
                ),
                String::new(),
            )
        }
        Event::Ended { status, .. } => {
            let status = terms::status(language, *status);
            (
                say!(language, "It ended as {status}.", "运行结束：{status}。"),
                say!(language, "output", "输出"),
            )
        }
        Event::StepSkipped { .. } => return None,
        Event::Heard(input) => (
            inputs::sentence(language, input)?,
            say!(language, "given", "所填内容"),
        ),
        // These begin with a tool's name.
        Event::CallRetried { .. } | Event::CallFailed { .. } | Event::PollMissed { .. } => {
            (events::sentence(language, event, "")?, String::new())
        }
        _ => {
            let mut sentence = events::sentence(language, event, "")?;
            if let (Some(first), Language::English) = (sentence.get_mut(..1), language) {
                first.make_ascii_uppercase();
            }
            (sentence, say!(language, "with", "参数"))
        }
    };
    let detail = match event {
        Event::Stopped { detail, .. } => detail.clone().map(Part::Note),
        _ => None,
    };
    let point = Point::new(events::tone(event), sentence)
        .with(detail)
        .with(data.map(|it| datum(language, label, it)));
    Some(point.with(actor_of(event).and_then(|it| only_asserted(language, it))))
}

fn actor_of(event: &Event) -> Option<&Actor> {
    let Event::Heard(input) = event else {
        return None;
    };
    match input {
        Input::Confirm { by, .. }
        | Input::Claim { by, .. }
        | Input::Release { by, .. }
        | Input::Resolve { by, .. }
        | Input::Cancel { by, .. }
        | Input::Acknowledge { by, .. } => Some(by),
        Input::Retry { by } => by.as_ref(),
        Input::Edit(edit) => Some(&edit.by),
        Input::Vote(vote) => Some(&vote.by),
        Input::Start(start) => Some(&start.caller.actor),
        Input::Restart
        | Input::Takeover
        | Input::Woken(_)
        | Input::Wake
        | Input::Reply { .. }
        | Input::Answer(_)
        | Input::Cleared { .. } => None,
    }
}

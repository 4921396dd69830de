//! What the engine did, as sentences.

use interlock_dag::{Event, Input, Wait};
use interlock_spec::Language;

use super::Tone::{self, Milestone, Routine, Trouble, Write};
use crate::console::words::{count, name, quoted, say, terms};

/// `kind` is that of the event's step. `None` for bookkeeping, and for inputs.
pub fn sentence(language: Language, event: &Event, kind: &str) -> Option<String> {
    Some(match event {
        Event::StepDone { .. } => step_done(language, kind)?,
        Event::StepSkipped { .. } => say!(language, "skipped", "已跳过"),
        Event::Refreshed { steps } if !steps.is_empty() => say!(
            language,
            "checking again, on fresh facts",
            "按最新数据重新检查"
        ),
        Event::CallsPrepared { tool, .. } if kind != "write" => {
            say!(language, "called {tool}", "调用 {tool}")
        }
        Event::RecheckAsked { tool, .. } => say!(
            language,
            "called {tool} again, for the interlock",
            "为联锁检查再次调用 {tool}"
        ),
        Event::ProbeAsked { tool, .. } => say!(
            language,
            "called {tool} to see whether the write landed",
            "调用 {tool}，查看写入是否生效"
        ),
        Event::CallAnswered { tool, .. } => say!(language, "{tool} answered", "{tool} 返回"),
        Event::CallRetried { cause, at, .. } => say!(
            language,
            "{cause}; trying again at {at}",
            "调用失败，将于 {at} 重试：{cause}"
        ),
        Event::CallFailed { cause, .. } => say!(language, "{cause}", "调用失败：{cause}"),

        Event::PollBegan {
            expires_at,
            wake_on,
            ..
        } => match wake_on.as_deref().map(|name| quoted(&name.into())) {
            Some(event) => say!(
                language,
                "will read until its condition is met, up to {expires_at}, and at once on the event {event}",
                "将反复读取直到条件成立，最迟至 {expires_at}；收到事件 {event} 时立即读取"
            ),
            None => say!(
                language,
                "will read until its condition is met, up to {expires_at}",
                "将反复读取直到条件成立，最迟至 {expires_at}"
            ),
        },
        Event::PollMissed { cause, next_at, .. } => match (cause, next_at) {
            (Some(cause), Some(at)) => say!(
                language,
                "{cause}; reading again at {at}",
                "读取失败，将于 {at} 再次读取：{cause}"
            ),
            (None, Some(at)) => say!(
                language,
                "not yet, so it reads again at {at}; the reply was",
                "条件尚未成立，将于 {at} 再次读取。本次返回"
            ),
            (_, None) => say!(language, "the last read gave", "最后一次读取返回"),
        },

        Event::TokenRefused { .. } => say!(
            language,
            "the token was turned down, so it goes once more with a new one",
            "令牌被拒绝，换用新令牌再试一次"
        ),
        Event::OutageMet {
            outage, next_try, ..
        } => {
            let (backend, until) = (name(&outage.backend), outage.until);
            say!(
                language,
                "the backend {backend} is down; trying again at {next_try}, and until {until}",
                "后端 {backend} 不可用，将于 {next_try} 重试，持续重试至 {until}"
            )
        }
        Event::WriteBegan { tool, .. } => {
            say!(language, "sending the write {tool}", "发送写入 {tool}")
        }
        Event::WriteResent { .. } => say!(
            language,
            "sending it again, with the same key",
            "使用同一幂等键再次发送"
        ),
        Event::WriteLanded { .. } => say!(language, "landed", "写入已生效"),
        Event::WriteMissed { cause, .. } => {
            say!(language, "did not land: {cause}", "写入未生效：{cause}")
        }
        Event::WriteUnsettled { cause, .. } => say!(
            language,
            "may have landed: {cause}",
            "写入可能已生效：{cause}"
        ),
        Event::WriteDoubted { cause, .. } => {
            say!(language, "in doubt: {cause}", "结果存疑：{cause}")
        }

        Event::ApprovalAsked(asked) => {
            let (number, role) = (asked.count as usize, name(&asked.role));
            let approvals = count(number, "approval");
            say!(
                language,
                "asked for {approvals} by the role {role}",
                "请求 {role} 角色的 {number} 人批准"
            )
        }
        Event::ApprovalGranted { .. } => say!(language, "granted", "审批通过"),
        Event::ApprovalReminded { .. } => say!(
            language,
            "still open, so a reminder is due",
            "仍未处理，到了提醒时间"
        ),
        Event::ApprovalEscalated { role, .. } => {
            let role = name(role);
            say!(
                language,
                "now open to the role {role} too",
                "已升级，{role} 角色也可处理"
            )
        }
        Event::ConfirmationAsked(_) => {
            say!(language, "asked the customer to confirm", "请客户确认")
        }
        Event::InputReplaced { .. } => say!(
            language,
            "checking everything again, with",
            "按新的输入全部重新检查"
        ),
        Event::PausedByLimit(pause) => {
            let pause = terms::pause(language, pause);
            say!(
                language,
                "reached a limit, which paused {pause}",
                "达到限额，因此暂停了{pause}"
            )
        }
        Event::Parked(wait) => parked(language, wait)?,

        Event::Stopped { reason, .. } => {
            let message = &reason.message;
            say!(language, "stopped: {message}", "已停止：{message}")
        }
        Event::UndoPrepared { tool, .. } => {
            say!(language, "undoing, with {tool}", "通过 {tool} 撤销")
        }
        Event::UndoAbandoned { cause } => {
            say!(language, "gave up undoing: {cause}", "已放弃撤销：{cause}")
        }
        Event::Ended { status, .. } => terms::status(language, *status),

        Event::Heard(_)
        | Event::SetupSeen(_)
        | Event::StepAssumed { .. }
        | Event::Refreshed { .. }
        | Event::CallsPrepared { .. }
        | Event::PollAsked { .. }
        | Event::WriteQueued { .. }
        | Event::WriteSimulated(_)
        | Event::ApprovalKept { .. }
        | Event::ConfirmationKept { .. }
        | Event::BudgetHeld { .. }
        | Event::BudgetSpent(_)
        | Event::BudgetReturned(_)
        | Event::SessionClaimed
        | Event::SessionReturned
        | Event::ChildClaimed { .. }
        | Event::ChildReturned { .. }
        | Event::LocksQueued { .. }
        | Event::LocksTaken { .. }
        | Event::LocksReleased { .. }
        | Event::Deferred { .. }
        | Event::Unparked
        | Event::Reopened => return None,
    })
}

fn step_done(language: Language, kind: &str) -> Option<String> {
    Some(match kind {
        "gate" => say!(language, "passed", "通过"),
        "let" => say!(language, "is", "取值为"),
        "workflow" => say!(language, "begins with", "开始，输入为"),
        "end" => say!(language, "done", "已完成"),
        "limit" => say!(language, "within the limit", "未超出限额"),
        "approval" => say!(
            language,
            "the card is unchanged, so its approval stands",
            "审批单没有变化，批准仍然有效"
        ),
        "confirm" => say!(
            language,
            "nothing has changed, so the customer's agreement stands",
            "内容没有变化，客户的同意仍然有效"
        ),
        _ => return None,
    })
}

fn parked(language: Language, wait: &Wait) -> Option<String> {
    Some(match wait {
        Wait::Approval | Wait::Confirmation | Wait::Outage(_) => return None,
        Wait::Until { tool, .. } => say!(language, "waiting on {tool}", "等待 {tool} 的结果"),
        Wait::Timer(at) => say!(language, "waiting until {at}", "等待至 {at}"),
        Wait::Run(ahead) => say!(
            language,
            "waiting behind run {ahead}",
            "排在运行 {ahead} 之后等待"
        ),
        Wait::Pause(pause) => {
            let pause = terms::pause(language, pause);
            say!(
                language,
                "waiting while {pause} is paused",
                "{pause} 已暂停，等待恢复"
            )
        }
    })
}

/// Empty for the run as a whole.
pub fn step(event: &Event) -> String {
    match event {
        Event::StepDone { step, .. }
        | Event::StepSkipped { step }
        | Event::CallsPrepared { step, .. }
        | Event::PollBegan { step, .. }
        | Event::ApprovalGranted { step }
        | Event::ApprovalReminded { step }
        | Event::ApprovalEscalated { step, .. } => step.clone(),
        Event::RecheckAsked { site, .. }
        | Event::ProbeAsked { site, .. }
        | Event::CallAnswered { site, .. }
        | Event::CallRetried { site, .. }
        | Event::CallFailed { site, .. }
        | Event::PollMissed { site, .. }
        | Event::TokenRefused { site }
        | Event::OutageMet { site, .. }
        | Event::WriteBegan { site, .. }
        | Event::WriteResent { site, .. }
        | Event::WriteLanded { site, .. }
        | Event::WriteMissed { site, .. }
        | Event::WriteUnsettled { site, .. }
        | Event::WriteDoubted { site, .. }
        | Event::UndoPrepared { site, .. } => site.to_string(),
        Event::ApprovalAsked(asked) => asked.step.clone(),
        Event::ConfirmationAsked(asked) => asked.step.clone().unwrap_or_default(),
        Event::Stopped { reason, .. } => reason.step.clone().unwrap_or_default(),
        _ => String::new(),
    }
}

pub fn tone(event: &Event) -> Tone {
    match event {
        Event::Heard(Input::Cleared { .. }) => Routine,
        Event::Heard(_) => Tone::Person,
        Event::WriteBegan { .. }
        | Event::WriteResent { .. }
        | Event::InputReplaced { .. }
        | Event::UndoPrepared { .. } => Write,
        Event::CallRetried { .. }
        | Event::CallFailed { .. }
        | Event::PollMissed { cause: Some(_), .. }
        | Event::OutageMet { .. }
        | Event::WriteMissed { .. }
        | Event::WriteUnsettled { .. }
        | Event::WriteDoubted { .. }
        | Event::PausedByLimit(_)
        | Event::Stopped { .. }
        | Event::UndoAbandoned { .. } => Trouble,
        Event::WriteLanded { .. }
        | Event::ApprovalAsked(_)
        | Event::ConfirmationAsked(_)
        | Event::ApprovalGranted { .. }
        | Event::ApprovalEscalated { .. }
        | Event::Parked(_)
        | Event::Ended { .. } => Milestone,
        _ => Routine,
    }
}

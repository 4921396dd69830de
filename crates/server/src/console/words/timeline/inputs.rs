//! What people did to a run, as sentences.

use interlock_dag::{Actor, Arrival, Input, Resolution, Verdict};
use interlock_spec::Language;

use crate::console::words::{name, quoted, say};

/// `None` for a reply or a timer, of which the events that follow tell.
pub fn sentence(language: Language, input: &Input) -> Option<String> {
    let remark = |by: &Actor, deed: String, comment: Option<&String>| {
        let by = person(language, by);
        match comment.map(|comment| quoted(&comment.as_str().into())) {
            Some(comment) => say!(language, "{by} {deed}: {comment}", "{by} {deed}：{comment}"),
            None => format!("{by} {deed}"),
        }
    };
    Some(match input {
        Input::Reply { .. } | Input::Wake | Input::Answer(_) => return None,
        Input::Cleared { waited_long, .. } if !waited_long => return None,
        Input::Cleared { backend, .. } => {
            let backend = name(backend);
            say!(
                language,
                "waited long for its turn at the backend {backend}",
                "在后端 {backend} 排队等待了较长时间"
            )
        }
        Input::Start(start) => {
            let deed = match (start.event.as_deref().map(name), start.proposed) {
                (Some(id), _) => say!(
                    language,
                    "started it on the event {id}, with",
                    "因事件 {id} 发起，输入为"
                ),
                (None, true) => say!(language, "proposed it with", "提议，输入为"),
                (None, false) => say!(language, "started it with", "发起，输入为"),
            };
            remark(&start.caller.actor, deed, None)
        }
        Input::Woken(arrival) => woken(language, arrival),
        Input::Restart => say!(
            language,
            "taken up again, after its process stopped",
            "进程停止后继续执行"
        ),
        Input::Takeover => say!(
            language,
            "taken over from a node that had lost its lease",
            "原节点租约失效，由其他节点接管"
        ),
        Input::Retry { by: None } => say!(language, "the engine tried again", "引擎自动重试"),
        Input::Retry { by: Some(by) } => remark(
            by,
            say!(language, "asked for another try", "要求重试"),
            None,
        ),
        Input::Vote(vote) => {
            let deed = match vote.verdict {
                Verdict::Approve => say!(language, "approved", "已批准"),
                Verdict::Reject => say!(language, "rejected", "已驳回"),
            };
            remark(&vote.by, deed, vote.comment.as_ref())
        }
        Input::Confirm { agreed, by, .. } => {
            let deed = match agreed {
                true => say!(
                    language,
                    "said that the customer agreed",
                    "转达：客户已同意"
                ),
                false => say!(
                    language,
                    "said that the customer declined",
                    "转达：客户已拒绝"
                ),
            };
            remark(by, deed, None)
        }
        Input::Resolve {
            by,
            resolution,
            comment,
            ..
        } => {
            let deed = match resolution {
                Resolution::Applied { .. } => {
                    say!(language, "found that the write landed", "核实写入已生效")
                }
                Resolution::NotApplied => say!(
                    language,
                    "found that the write did not land",
                    "核实写入未生效"
                ),
            };
            remark(by, deed, Some(comment))
        }
        Input::Edit(edit) => {
            let deed = say!(language, "edited its input", "修改了输入");
            remark(&edit.by, deed, edit.comment.as_ref())
        }
        Input::Claim { by, .. } => {
            remark(by, say!(language, "claimed the card", "认领了审批单"), None)
        }
        Input::Release { by, .. } => {
            remark(by, say!(language, "gave up the card", "放弃了认领"), None)
        }
        Input::Cancel { by, comment } => {
            let deed = say!(language, "cancelled it", "取消了运行");
            remark(by, deed, comment.as_ref())
        }
        Input::Acknowledge { by, comment } => {
            let deed = say!(
                language,
                "acknowledged its standing writes",
                "确认了未撤销的写入"
            );
            remark(by, deed, comment.as_ref())
        }
    })
}

fn woken(language: Language, arrival: &Arrival) -> String {
    let (awaited, webhook) = (
        quoted(&arrival.name.as_str().into()),
        name(&arrival.webhook),
    );
    let at = arrival.received_at;
    match arrival.id.as_deref().map(name) {
        Some(id) => say!(
            language,
            "woken for {awaited} by the event {id} of the webhook {webhook}",
            "被 webhook {webhook} 的事件 {id} 唤醒：{awaited}"
        ),
        None => say!(
            language,
            "woken for {awaited} by an event of the webhook {webhook} that came before the wait, at {at}",
            "被 webhook {webhook} 在等待开始前（{at}）送达的事件唤醒：{awaited}"
        ),
    }
}

fn person(language: Language, actor: &Actor) -> String {
    let person = name(&actor.name);
    let user = actor
        .asserted_by
        .as_ref()
        .filter(|user| **user != actor.name);
    match user.map(|user| name(user)) {
        Some(user) => say!(
            language,
            "{person} (system user {user})",
            "{person}（系统用户 {user}）"
        ),
        None => person,
    }
}

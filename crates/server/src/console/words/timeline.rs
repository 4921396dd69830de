//! A run's events in plain words. Locks, budgets and other bookkeeping are left to its history.

use interlock_core::{Time, Value};
use interlock_dag::{Actor, Body, Event, Input, Reply, Resolution, StepView, Verdict, Wait};
use interlock_runtime::{HistoryEntry, HistoryView};
use interlock_spec::Language;

use super::{count, name, quoted, say, terms};

/// Reads and replies are cut to this many characters. What a write sent is never cut.
const GLIMPSE: usize = 100;

pub struct Entry {
    /// Of its event in the history.
    pub seq: usize,
    pub at: Time,
    /// Empty for the run as a whole.
    pub step: String,
    pub tone: Tone,
    pub sentence: String,
    /// What was sent or answered. It follows the sentence.
    pub data: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Tone {
    Routine,
    Person,
    /// Its data is what will be or was written.
    Write,
    Trouble,
    Milestone,
}

impl Entry {
    /// The data as one line of JSON, cut short if it is long and no write's.
    pub fn glimpse(&self) -> Option<String> {
        let mut text = quoted(self.data.as_ref()?);
        let cut = text.char_indices().nth(GLIMPSE);
        if let Some((cut, _)) = cut.filter(|_| self.tone != Tone::Write) {
            text.replace_range(cut.., "…");
        }
        Some(text)
    }
}

pub fn timeline(history: &HistoryView, language: Language) -> Vec<Entry> {
    let mut teller = Teller {
        language,
        steps: &history.steps,
        seq: 0,
        at: Time::default(),
        reply: None,
        entries: Vec::new(),
    };
    for HistoryEntry { seq, at, event, .. } in &history.events {
        (teller.seq, teller.at) = (*seq, *at);
        teller.event(event);
    }
    teller.entries
}

struct Teller<'a> {
    language: Language,
    steps: &'a [StepView],
    seq: usize,
    at: Time,
    /// The body of the input that the present events follow from, if that is a reply.
    reply: Option<&'a Value>,
    entries: Vec<Entry>,
}

impl<'a> Teller<'a> {
    fn event(&mut self, event: &'a Event) {
        use Tone::{Milestone, Routine, Trouble, Write};

        let language = self.language;
        let (step, tone, sentence, data) = match event {
            Event::Heard(input) => return self.input(input),
            Event::StepDone { step, value } => return self.step_done(step, value),
            Event::StepSkipped { step } => (
                step.clone(),
                Routine,
                say!(language, "skipped", "已跳过"),
                None,
            ),
            Event::Refreshed { steps } if !steps.is_empty() => (
                String::new(),
                Routine,
                say!(
                    language,
                    "checking again, on fresh facts",
                    "按最新数据重新检查"
                ),
                None,
            ),
            Event::CallsPrepared { step, tool, calls } if self.kind_of(step) != "write" => {
                for call in calls {
                    let sentence = say!(language, "called {tool}", "调用 {tool}");
                    self.tell(step, Routine, sentence, Some(&call.args));
                }
                return;
            }
            Event::RecheckAsked { site, tool, .. } => (
                site.to_string(),
                Routine,
                say!(
                    language,
                    "called {tool} again, for the interlock",
                    "为联锁检查再次调用 {tool}"
                ),
                None,
            ),
            Event::ProbeAsked { site, tool, .. } => (
                site.to_string(),
                Routine,
                say!(
                    language,
                    "called {tool} to see whether the write landed",
                    "调用 {tool}，查看写入是否生效"
                ),
                None,
            ),
            Event::CallAnswered { site, tool, .. } => (
                site.to_string(),
                Routine,
                say!(language, "{tool} answered", "{tool} 返回"),
                self.reply,
            ),
            Event::CallRetried {
                site, cause, at, ..
            } => (
                site.to_string(),
                Trouble,
                say!(
                    language,
                    "{cause}; trying again at {at}",
                    "调用失败，将于 {at} 重试：{cause}"
                ),
                None,
            ),
            Event::CallFailed { site, cause, .. } => (
                site.to_string(),
                Trouble,
                say!(language, "{cause}", "调用失败：{cause}"),
                self.reply,
            ),

            Event::WriteBegan {
                site, tool, args, ..
            } => (
                site.to_string(),
                Write,
                say!(language, "sending the write {tool}", "发送写入 {tool}"),
                Some(args),
            ),
            Event::WriteResent { site, .. } => (
                site.to_string(),
                Write,
                say!(
                    language,
                    "sending it again, with the same key",
                    "使用同一幂等键再次发送"
                ),
                None,
            ),
            Event::WriteLanded { site, result, .. } => (
                site.to_string(),
                Milestone,
                say!(language, "landed", "写入已生效"),
                Some(result).filter(|result| **result != Value::Null),
            ),
            Event::WriteMissed { site, cause } => (
                site.to_string(),
                Trouble,
                say!(language, "did not land: {cause}", "写入未生效：{cause}"),
                self.reply,
            ),
            Event::WriteUnsettled { site, cause, .. } => (
                site.to_string(),
                Trouble,
                say!(
                    language,
                    "may have landed: {cause}",
                    "写入可能已生效：{cause}"
                ),
                None,
            ),
            Event::WriteDoubted { site, cause, .. } => (
                site.to_string(),
                Trouble,
                say!(language, "in doubt: {cause}", "结果存疑：{cause}"),
                None,
            ),

            Event::ApprovalAsked(asked) => {
                let (number, role) = (asked.count as usize, name(&asked.role));
                let approvals = count(number, "approval");
                (
                    asked.step.clone(),
                    Milestone,
                    say!(
                        language,
                        "asked for {approvals} by the role {role}",
                        "请求 {role} 角色的 {number} 人批准"
                    ),
                    None,
                )
            }
            Event::ApprovalGranted { step } => (
                step.clone(),
                Milestone,
                say!(language, "granted", "审批通过"),
                None,
            ),
            Event::ApprovalReminded { step } => (
                step.clone(),
                Routine,
                say!(
                    language,
                    "still open, so a reminder is due",
                    "仍未处理，到了提醒时间"
                ),
                None,
            ),
            Event::ApprovalEscalated { step, role } => {
                let role = name(role);
                (
                    step.clone(),
                    Milestone,
                    say!(
                        language,
                        "now open to the role {role} too",
                        "已升级，{role} 角色也可处理"
                    ),
                    None,
                )
            }
            Event::InputReplaced { input } => (
                String::new(),
                Write,
                say!(
                    language,
                    "checking everything again, with",
                    "按新的输入全部重新检查"
                ),
                Some(input),
            ),
            Event::PausedByLimit(pause) => {
                let pause = terms::pause(language, pause);
                (
                    String::new(),
                    Trouble,
                    say!(
                        language,
                        "reached a limit, which paused {pause}",
                        "达到限额，因此暂停了{pause}"
                    ),
                    None,
                )
            }
            Event::Parked(wait) => return self.parked(wait),

            Event::Stopped { reason, detail, .. } => {
                let (step, message) = (reason.step.as_deref().unwrap_or_default(), &reason.message);
                let sentence = say!(language, "stopped: {message}", "已停止：{message}");
                self.tell(step, Trouble, sentence, None);
                let Some(detail) = detail else { return };
                (
                    step.to_owned(),
                    Trouble,
                    say!(language, "because {detail}", "原因：{detail}"),
                    None,
                )
            }
            Event::UndoPrepared { site, tool, .. } => (
                site.to_string(),
                Write,
                say!(language, "undoing, with {tool}", "通过 {tool} 撤销"),
                None,
            ),
            Event::UndoAbandoned { cause } => (
                String::new(),
                Trouble,
                say!(language, "gave up undoing: {cause}", "已放弃撤销：{cause}"),
                None,
            ),
            Event::Ended { status, .. } => (
                String::new(),
                Milestone,
                terms::status(language, *status),
                None,
            ),

            Event::SetupSeen(_)
            | Event::StepAssumed { .. }
            | Event::Refreshed { .. }
            | Event::CallsPrepared { .. }
            | Event::WriteSimulated(_)
            | Event::ApprovalKept { .. }
            | Event::BudgetHeld { .. }
            | Event::BudgetSpent(_)
            | Event::BudgetReturned(_)
            | Event::SessionClaimed
            | Event::SessionReturned
            | Event::LocksQueued { .. }
            | Event::LocksTaken { .. }
            | Event::LocksReleased { .. }
            | Event::Deferred { .. }
            | Event::Unparked
            | Event::Reopened => return,
        };
        self.tell(&step, tone, sentence, data);
    }

    fn input(&mut self, input: &'a Input) {
        let language = self.language;
        self.reply = None;
        let (by, deed, comment) = match input {
            Input::Reply {
                reply:
                    Reply::Answered {
                        body: Body::Json(body),
                        ..
                    },
                ..
            } => return self.reply = Some(body),
            Input::Reply { .. } | Input::Wake | Input::Answer(_) => return,
            Input::Start(start) => {
                let by = self.person(&start.caller.actor);
                let sentence = say!(language, "{by} started it with", "{by} 发起，输入为");
                return self.tell("", Tone::Person, sentence, Some(&start.input));
            }
            Input::Restart => {
                let sentence = say!(
                    language,
                    "taken up again, after its process stopped",
                    "进程停止后继续执行"
                );
                return self.tell("", Tone::Routine, sentence, None);
            }
            Input::Retry { by: None } => {
                let sentence = say!(language, "the engine tried again", "引擎自动重试");
                return self.tell("", Tone::Routine, sentence, None);
            }
            Input::Retry { by: Some(by) } => (
                by,
                say!(language, "asked for another try", "要求重试"),
                None,
            ),
            Input::Vote(vote) => {
                let deed = match vote.verdict {
                    Verdict::Approve => say!(language, "approved", "已批准"),
                    Verdict::Reject => say!(language, "rejected", "已驳回"),
                };
                (&vote.by, deed, vote.comment.as_ref())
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
                (by, deed, Some(comment))
            }
            Input::Edit(edit) => (
                &edit.by,
                say!(language, "edited its input", "修改了输入"),
                edit.comment.as_ref(),
            ),
            Input::Claim { by, .. } => {
                (by, say!(language, "claimed the card", "认领了审批单"), None)
            }
            Input::Release { by, .. } => {
                (by, say!(language, "gave up the card", "放弃了认领"), None)
            }
            Input::Cancel { by, comment } => (
                by,
                say!(language, "cancelled it", "取消了运行"),
                comment.as_ref(),
            ),
            Input::Acknowledge { by, comment } => (
                by,
                say!(
                    language,
                    "acknowledged its standing writes",
                    "确认了未撤销的写入"
                ),
                comment.as_ref(),
            ),
        };
        let by = self.person(by);
        let sentence = match comment.map(|comment| quoted(&comment.as_str().into())) {
            Some(comment) => say!(language, "{by} {deed}: {comment}", "{by} {deed}：{comment}"),
            None => format!("{by} {deed}"),
        };
        self.tell("", Tone::Person, sentence, None);
    }

    fn step_done(&mut self, step: &str, value: &Value) {
        let language = self.language;
        let (sentence, data) = match self.kind_of(step) {
            "gate" => (say!(language, "passed", "通过"), None),
            "let" => (say!(language, "is", "取值为"), Some(value)),
            "limit" => (say!(language, "within the limit", "未超出限额"), None),
            "approval" => (
                say!(
                    language,
                    "the card is unchanged, so its approval stands",
                    "审批单没有变化，批准仍然有效"
                ),
                None,
            ),
            _ => return,
        };
        self.tell(step, Tone::Routine, sentence, data);
    }

    fn parked(&mut self, wait: &Wait) {
        let language = self.language;
        let sentence = match wait {
            Wait::Approval => return,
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
        };
        self.tell("", Tone::Milestone, sentence, None);
    }

    fn kind_of(&self, id: &str) -> &'a str {
        let step = self.steps.iter().find(|step| step.id == id);
        step.map_or("", |step| &step.kind)
    }

    fn person(&self, actor: &Actor) -> String {
        let person = name(&actor.name);
        let user = actor
            .asserted_by
            .as_ref()
            .filter(|user| **user != actor.name);
        match user.map(|user| name(user)) {
            Some(user) => say!(
                self.language,
                "{person} (system user {user})",
                "{person}（系统用户 {user}）"
            ),
            None => person,
        }
    }

    fn tell(&mut self, step: &str, tone: Tone, sentence: String, data: Option<&Value>) {
        self.entries.push(Entry {
            seq: self.seq,
            at: self.at,
            step: step.to_owned(),
            tone,
            sentence,
            data: data.cloned(),
        });
    }
}

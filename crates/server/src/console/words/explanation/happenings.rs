//! A run from its start to its last record.

use interlock_audit::{CallPurpose, Happening, Readings, Returned, ToolUse, What, WriteJudged};
use interlock_dag::{Actor, Check, CheckKind, CheckOutcome, Event, Excerpt, Input, Site};
use interlock_spec::Language;

use super::repeats::{self, repeat_of};
use super::{Part, Point, cards, checks, datum, description, listed, only_asserted};
use crate::console::words::timeline::{events, inputs};
use crate::console::words::{Tone, count, quoted, say, terms};

pub fn points(language: Language, happenings: &[Happening]) -> Vec<Point> {
    let mut points = vec![key(language)];
    let told =
        Vec::from_iter((0..happenings.len()).map(|place| (place, repeat_of(happenings, place))));
    let is_a_repeated_check =
        |(_, again): &Repeat| again.is_some_and(|it| matches!(it.what, What::Check { .. }));
    for together in
        told.chunk_by(|one, other| is_a_repeated_check(one) && is_a_repeated_check(other))
    {
        let (place, again) = together[0];
        let it = &happenings[place];
        let point = match again.map(|again| (&it.what, &again.what)) {
            None => point(language, it, &happenings[..place]),
            Some((
                What::Call {
                    call,
                    reading: Some(first),
                    ..
                },
                What::Call {
                    reading: Some(later),
                    ..
                },
            )) => Some(repeats::reading(language, &call.tool, *first, *later)),
            Some(_) => Some(repeats::checks(
                language,
                together.iter().map(|(place, _)| &happenings[*place]),
            )),
        };
        let site = it
            .site
            .as_ref()
            .filter(|_| !is_a_repeated_check(&together[0]));
        points.extend(point.map(|point| {
            Point {
                at: Some(it.at),
                step: site.map(Site::to_string).unwrap_or_default(),
                superseded: (it.is_superseded && again.is_none())
                    .then(|| say!(language, "superseded", "已被取代")),
                ..point
            }
        }));
    }
    points
}

/// A happening's place, and the later one that came out the same.
type Repeat<'a> = (usize, Option<&'a Happening>);

fn key(language: Language) -> Point {
    let terms = say!(
        language,
        "A gate is a check that must hold. A write is a change in another system, and has landed once it is made there.",
        "关卡是必须成立的检查。写入是对其他系统的改动，在那里完成后即为生效。"
    );
    let signs = say!(
        language,
        "In a rule, == reads “is”, != “is not”, <= “is at most”, >= “is at least”, && “and”, and || “or”.",
        "规则中 == 表示等于，!= 不等于，<= 不超过，>= 不少于，&& 并且，|| 或者。"
    );
    Point::new(Tone::Routine, terms).with([Part::Note(signs)])
}

fn point(language: Language, happening: &Happening, before: &[Happening]) -> Option<Point> {
    let routine = |sentence| Point::new(Tone::Routine, sentence);
    Some(match &happening.what {
        What::Call {
            purpose,
            call,
            reading,
            reply,
        } => routine(called(
            language,
            *purpose,
            &call.tool,
            *reading,
            reply.as_ref(),
        ))
        .with(use_of(language, call))
        .with(reply.iter().flat_map(|it| returned(language, it)))
        .with(reply.is_none().then(|| {
            Part::Note(say!(
                language,
                "No answer is on record.",
                "没有收到答复的记录。"
            ))
        })),
        What::Check {
            check,
            is_overruled: true,
            ..
        } => routine(say!(
            language,
            "Its condition was false, but this step is needed again after an edit or a retry.",
            "条件不成立，但经过修改或重试后仍须再次执行这一步。"
        ))
        .with(checks::parts(language, check)),
        What::Check { check, value, .. } => {
            let label = say!(language, "comes to", "结果");
            checks::point(language, check).with(value.as_ref().map(|it| datum(language, label, it)))
        }
        What::Card(card) => cards::asked(language, card),
        What::Vote { ballot, card } => cards::vote(language, ballot, card.as_deref()),
        What::Question {
            digest,
            expires_at,
            input,
            shown,
        } => cards::question(language, *digest, *expires_at, input, shown),
        What::Write(write) => judged(language, write),
        What::Reply(reply) => {
            routine(say!(language, "This came back.", "收到答复。")).with(returned(language, reply))
        }
        What::Event { event, data } => {
            let is_told = matches!(
                before.last(),
                Some(Happening {
                    what: What::Reply(_),
                    ..
                })
            );
            recorded(language, event, data.as_ref().filter(|_| !is_told))?
        }
        What::Differs => Point::new(
            Tone::Trouble,
            say!(
                language,
                "Here this version of Interlock would decide otherwise than the record says, so it cannot tell the values behind what follows at this moment. `interlock audit replay` names the difference.",
                "在这里，当前版本的 Interlock 得出的决定与记录不同，因此无法给出此刻其余决定所依据的值。`interlock audit replay` 会指出差异。"
            ),
        ),
        What::ItemsLeftOut { items, notable } => {
            let more = count(*items, "more item");
            Point::new(
                Tone::Milestone,
                say!(
                    language,
                    "Left out: {more} of this step, of which {notable} met trouble or needed an approval. The run's history has them all.",
                    "已略去这一步的另外 {items} 项，其中 {notable} 项遇到问题或经审批放行。完整内容见运行历史。"
                ),
            )
        }
        What::LeftOut { happenings } => Point::new(
            Tone::Milestone,
            say!(
                language,
                "Left out: the next {happenings} things that happened. The run's history has them all.",
                "已略去接下来的 {happenings} 条经过。完整内容见运行历史。"
            ),
        ),
    })
}

fn called(
    language: Language,
    purpose: CallPurpose,
    tool: &str,
    reading: Option<usize>,
    reply: Option<&Returned>,
) -> String {
    let is_accepted = matches!(reply.and_then(|it| it.status), Some(200..300));
    match (purpose, reading) {
        (CallPurpose::Read, Some(number)) => say!(
            language,
            "Reading {number}: it read {tool}.",
            "第 {number} 次读取：{tool}。"
        ),
        (CallPurpose::Recheck, Some(number)) => say!(
            language,
            "Reading {number}: it read {tool} again, for this write's rules.",
            "第 {number} 次读取：为检查这次写入的规则，再次读取 {tool}。"
        ),
        (CallPurpose::Read | CallPurpose::Recheck, None) => {
            say!(language, "It tried to read {tool}.", "尝试读取 {tool}。")
        }
        (CallPurpose::Probe, _) => say!(
            language,
            "It asked {tool} whether the write had landed.",
            "通过 {tool} 查看写入是否生效。"
        ),
        (CallPurpose::Notify, _) if is_accepted => {
            say!(language, "It notified {tool}.", "通过 {tool} 发出通知。")
        }
        (CallPurpose::Notify, _) => say!(
            language,
            "It tried to notify {tool}.",
            "尝试通过 {tool} 发出通知。"
        ),
    }
}

fn use_of(language: Language, call: &ToolUse) -> impl Iterator<Item = Part> {
    let args = datum(language, say!(language, "with", "参数"), &call.args);
    description(&call.description).into_iter().chain([args])
}

fn returned(language: Language, reply: &Returned) -> Option<Part> {
    let status = reply.status?;
    Some(match &reply.body {
        Some(body) => datum(
            language,
            say!(language, "answer ({status})", "答复（{status}）"),
            body,
        ),
        None => Part::Note(say!(
            language,
            "The answer had the status {status}, and no data.",
            "答复的状态码为 {status}，没有数据。"
        )),
    })
}

fn judged(language: Language, write: &WriteJudged) -> Point {
    let tool = &write.call.tool;
    let point = match write.key {
        Some(_) => Point::new(
            Tone::Write,
            say!(language, "It sent the write {tool}.", "发送了写入 {tool}。"),
        ),
        None => Point::new(
            Tone::Trouble,
            say!(
                language,
                "The tool's rules stopped the write {tool}, so it was not sent.",
                "写入 {tool} 被工具的规则拦下，没有发送。"
            ),
        ),
    };
    let key = write.key.iter();
    let key = key.map(|key| Part::Note(say!(language, "Its key is {key}.", "其幂等键为 {key}。")));
    (point.with(use_of(language, &write.call)).with(key))
        .with(grounds(language, write).map(Part::Note))
        .with(rules(language, write))
}

fn grounds(language: Language, write: &WriteJudged) -> Option<String> {
    let numbers = |spans: &[Readings]| {
        let span = |Readings { first, last }: &Readings| match last - first {
            0 => first.to_string(),
            1 => listed(language, [first, last].map(usize::to_string)),
            _ => format!("{first}–{last}"),
        };
        let is_one = matches!(spans, [one] if one.first == one.last);
        let (noun, list) = (
            if is_one { "reading" } else { "readings" },
            listed(language, spans.iter().map(span)),
        );
        (!spans.is_empty()).then(|| say!(language, "{noun} {list}", "第 {list} 次读取"))
    };
    let earlier = numbers(&write.rests_on)?;
    Some(match numbers(&write.renewed) {
        None => say!(language, "It rests on {earlier}.", "其依据是{earlier}。"),
        Some(renewed) => say!(
            language,
            "The steps before it rest on {earlier}, and its rules on {renewed}.",
            "之前各步骤的依据是{earlier}，其规则的依据是{renewed}。"
        ),
    })
}

fn rules(language: Language, write: &WriteJudged) -> Vec<Part> {
    let is_newer =
        |check: &&Check| matches!(check.kind, CheckKind::Requirement { is_newer: true, .. });
    let (newer, own): (Vec<&Check>, Vec<&Check>) = write.checks.iter().partition(is_newer);
    let told = |check: &&Check| Part::Point(checks::point(language, check));
    let is_alike = |(one, other): (&&Check, &&Check)| {
        **one
            == Check {
                kind: one.kind,
                ..(*other).clone()
            }
    };
    let mut parts = Vec::new();
    if !own.is_empty() {
        parts.push(Part::Note(say!(
            language,
            "Just before, the tool's own rules were checked:",
            "发送前检查了工具自身的规则："
        )));
        parts.extend(own.iter().map(told));
    }
    if newer.len() == own.len() && own.iter().zip(&newer).all(is_alike) {
        parts.extend(newer.first().map(|_| Part::Note(say!(
            language,
            "The catalogue of tools had changed since the run began. The one then in force had the same rules, with the same outcomes.",
            "运行开始后工具目录有过变动。当时生效的目录中规则相同，结果也相同。"
        ))));
    } else if !newer.is_empty() {
        parts.push(Part::Note(say!(
            language,
            "The catalogue of tools had changed since the run began, so the rules then in force were checked too:",
            "运行开始后工具目录有过变动，因此还检查了当时生效的规则："
        )));
        parts.extend(newer.iter().map(told));
    }
    let number = write.checks_left_out;
    parts.extend((number > 0).then(|| {
        Part::Note(say!(
            language,
            "Left out, before the last: {number} more that were passed.",
            "在最后一条之前，略去了另外 {number} 条已通过的检查。"
        ))
    }));
    if write
        .checks
        .last()
        .is_some_and(|it| matches!(it.outcome, CheckOutcome::Unmet | CheckOutcome::Error))
    {
        parts.push(Part::Note(say!(
            language,
            "No later rule was checked.",
            "其后的规则没有再检查。"
        )));
    }
    parts
}

/// In the timeline's words, but for those that need more said.
fn recorded(language: Language, event: &Event, data: Option<&Excerpt>) -> Option<Point> {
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

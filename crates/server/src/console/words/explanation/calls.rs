//! A read, a probe or a notification, and what came back.

use interlock_audit::{CallPurpose, Returned, ToolUse};
use interlock_spec::Language;

use super::{Part, Point, datum, description};
use crate::console::words::{Tone, say};

pub fn point(
    language: Language,
    purpose: CallPurpose,
    call: &ToolUse,
    reading: Option<usize>,
    reply: Option<&Returned>,
) -> Point {
    let answer = match reply {
        Some(reply) => returned(language, reply),
        None => Some(Part::Note(say!(
            language,
            "No answer is on record.",
            "没有收到答复的记录。"
        ))),
    };
    let sentence = sentence(language, purpose, &call.tool, reading, reply);
    Point::new(Tone::Routine, sentence)
        .with(use_of(language, call))
        .with(answer)
}

fn sentence(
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

pub fn use_of(language: Language, call: &ToolUse) -> impl Iterator<Item = Part> {
    let args = datum(language, say!(language, "with", "参数"), &call.args);
    description(&call.description).into_iter().chain([args])
}

pub fn returned(language: Language, reply: &Returned) -> Option<Part> {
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

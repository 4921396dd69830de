//! What an erasure left of a run.

use interlock_audit::{KeptRun, KeptVote, KeptWrite, Remains};
use interlock_core::Value;
use interlock_dag::{Excerpt, Verdict};
use interlock_spec::Language;

use super::{Part, Point, datum, only_asserted};
use crate::console::words::{Tone, count, in_utc, name, say, terms};

pub fn points(language: Language, remains: &Remains) -> Vec<Point> {
    let (erased, began) = (&remains.erased, in_utc(remains.began_at));
    let (by, at) = (name(&erased.by.name), in_utc(erased.at));
    let headline = say!(
        language,
        "Its customer's data was erased.",
        "客户数据已抹除。"
    );
    let note = say!(
        language,
        "It began at {began}, and {by} erased it at {at}. Who asked, its facts and its checks can no longer be told.",
        "运行开始于 {began}，由 {by} 于 {at} 抹除。发起方、当时的数据和检查已无法说明。"
    );
    let erasure = Point::new(Tone::Milestone, headline)
        .with([Part::Note(note)])
        .with(only_asserted(language, &erased.by));
    let mut points = vec![erasure];
    if let Some(run) = &erased.run {
        points.push(outcome(language, run));
        points.extend(run.votes.iter().map(|it| vote(language, it)));
        points.extend(run.writes.iter().map(|it| write(language, it)));
    }
    let number = remains.writes_left_out;
    let writes = count(number, "more write");
    let more = say!(
        language,
        "Left out: {writes}. Its last record in an export has them all.",
        "已略去另外 {number} 次写入。完整内容见导出文件中它的最后一条记录。"
    );
    points.extend((number > 0).then(|| Point::new(Tone::Milestone, more)));
    points
}

fn outcome(language: Language, run: &KeptRun) -> Point {
    let (status, number) = (terms::status(language, run.status), run.writes.len());
    let sentence = match number {
        0 => say!(
            language,
            "It ended as {status}, and wrote nothing.",
            "运行结束：{status}，没有写入任何内容。"
        ),
        _ => say!(language, "It ended as {status}.", "运行结束：{status}。"),
    };
    let why = run
        .reason
        .as_ref()
        .map(|it| super::summary::reason(language, it.kind, &it.step));
    Point::new(Tone::Routine, sentence)
        .with(why.map(Part::Note))
        .with(kept(
            language,
            say!(language, "kept of its input", "保留的输入"),
            &run.input,
        ))
}

fn vote(language: Language, vote: &KeptVote) -> Point {
    let (by, at, step) = (name(&vote.by.name), in_utc(vote.at), name(&vote.step));
    let sentence = match vote.verdict {
        Verdict::Approve => say!(
            language,
            "{by} approved at the step {step}, at {at}.",
            "{by} 于 {at} 在步骤 {step} 批准。"
        ),
        Verdict::Reject => say!(
            language,
            "{by} rejected at the step {step}, at {at}.",
            "{by} 于 {at} 在步骤 {step} 驳回。"
        ),
    };
    Point::new(Tone::Person, sentence).with(only_asserted(language, &vote.by))
}

fn write(language: Language, write: &KeptWrite) -> Point {
    let (tool, at) = (name(&write.tool), in_utc(write.at));
    let sentence = match write.site.undo {
        false => say!(language, "{tool} landed, at {at}.", "{tool} 于 {at} 生效。"),
        true => say!(
            language,
            "{tool} undid an earlier write, at {at}.",
            "{tool} 于 {at} 撤销了之前的一次写入。"
        ),
    };
    Point::new(Tone::Write, sentence)
        .with(kept(
            language,
            say!(language, "kept of what was sent", "保留的参数"),
            &write.args,
        ))
        .with(kept(
            language,
            say!(language, "kept of its result", "保留的结果"),
            &write.result,
        ))
}

fn kept(language: Language, label: String, fields: &Value) -> Option<Part> {
    let has_any = fields.as_map().is_some_and(|fields| !fields.is_empty());
    has_any.then(|| datum(language, label, &Excerpt::of(fields)))
}

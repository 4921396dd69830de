//! What approvers and customers were shown, and what they said.

use interlock_audit::{Ballot, CardShown, GroundShown, Shown, WriteShown};
use interlock_core::{Digest, Time};
use interlock_dag::{Excerpt, Seen, Verdict};
use interlock_spec::Language;

use super::{Part, Point, checks, datum, only_asserted};
use crate::console::words::{Tone, count, in_utc, name, say, terms};

pub fn asked(language: Language, card: &CardShown) -> Point {
    let (role, number) = (name(&card.role), card.count as usize);
    let (approvals, until) = (count(number, "approval"), in_utc(card.expires_at));
    let sentence = say!(
        language,
        "It asked for {approvals} by the role {role}, until {until}, with this card.",
        "请求 {role} 角色的 {number} 人在 {until} 前批准，审批单如下。"
    );
    Point::new(Tone::Milestone, sentence).with(contents(language, card))
}

/// `card` is given where it differs from the last that was told.
pub fn vote(language: Language, ballot: &Ballot, card: Option<&CardShown>) -> Point {
    let digest = ballot.digest;
    let seen = match card {
        None => say!(
            language,
            "The vote is for the card above, whose digest is {digest}.",
            "该表决针对上面的审批单，其摘要为 {digest}。"
        ),
        Some(_) => say!(
            language,
            "The facts had been read again, and the card then held the following.",
            "数据已重新读取，当时审批单的内容如下。"
        ),
    };
    self::ballot(language, ballot)
        .with([Part::Note(seen)])
        .with(card.into_iter().flat_map(|card| contents(language, card)))
}

pub fn ballot(language: Language, ballot: &Ballot) -> Point {
    let (by, role) = (name(&ballot.by.name), name(&ballot.role));
    let at = in_utc(ballot.at);
    let sentence = match ballot.verdict {
        Verdict::Approve => say!(
            language,
            "{by} approved it in the role {role}, at {at}.",
            "{by} 于 {at} 以 {role} 角色批准。"
        ),
        Verdict::Reject => say!(
            language,
            "{by} rejected it in the role {role}, at {at}.",
            "{by} 于 {at} 以 {role} 角色驳回。"
        ),
    };
    Point::new(Tone::Person, sentence)
        .with(ballot.comment.clone().map(Part::Speech))
        .with(only_asserted(language, &ballot.by))
}

pub fn question(
    language: Language,
    digest: Digest,
    expires_at: Time,
    input: &Excerpt,
    what: &Shown,
) -> Point {
    let until = in_utc(expires_at);
    let sentence = say!(
        language,
        "It asked the customer to agree to this, until {until}.",
        "请客户在 {until} 前确认以下内容。"
    );
    let label = say!(language, "the request", "请求");
    Point::new(Tone::Milestone, sentence)
        .with([datum(language, label, input)])
        .with(shown(language, what))
        .with([digest_note(language, digest)])
}

fn contents(language: Language, card: &CardShown) -> Vec<Part> {
    let mut parts = shown(language, &card.shown);
    let label = say!(language, "the input, as edited", "修改后的输入");
    parts.extend((card.edited_input.as_ref()).map(|input| datum(language, label, input)));
    parts.extend(card.facts.iter().map(|Seen { name, excerpt }| {
        let label = say!(language, "from {name}", "来自 {name}");
        datum(language, label, excerpt)
    }));
    parts.extend(card.later_writes.iter().map(|tool| {
        Part::Note(say!(
            language,
            "It may then write {tool}, with values that are not known yet.",
            "随后还可能写入 {tool}，其参数尚未确定。"
        ))
    }));
    parts.extend(
        card.grounds
            .iter()
            .map(|it| ground(language, &card.step, it)),
    );
    let number = card.left_out;
    parts.extend((number > 0).then(|| {
        Part::Note(say!(
            language,
            "Left out here: {number} more of the card's reasons and facts.",
            "这里略去了审批单上另外 {number} 条理由和数据。"
        ))
    }));
    parts.push(digest_note(language, card.digest));
    parts
}

fn digest_note(language: Language, digest: Digest) -> Part {
    Part::Note(say!(
        language,
        "Its digest is {digest}.",
        "其摘要为 {digest}。"
    ))
}

fn shown(language: Language, shown: &Shown) -> Vec<Part> {
    let mut parts = Vec::from_iter(shown.writes.iter().flat_map(|it| write(language, it)));
    let number = shown.writes_left_out;
    let writes = count(number, "more write");
    parts.extend((number > 0).then(|| {
        Part::Note(say!(
            language,
            "Shown to them and left out here: {writes}.",
            "另有 {number} 次写入当时已展示，这里略去。"
        ))
    }));
    let label = say!(language, "also shown", "同时展示");
    parts.extend(shown.show.as_ref().map(|it| datum(language, label, it)));
    parts
}

fn write(language: Language, write: &WriteShown) -> impl Iterator<Item = Part> {
    let tool = &write.tool;
    let label = match write.is_undo {
        false => say!(language, "will write {tool}", "将写入 {tool}"),
        true => say!(language, "may undo with {tool}", "可能通过 {tool} 撤销"),
    };
    let replaced = say!(language, "in place of", "原值");
    let present = (write.present.as_ref()).map(|it| datum(language, replaced, it));
    [datum(language, label, &write.args)]
        .into_iter()
        .chain(present)
}

fn ground(language: Language, step: &str, ground: &GroundShown) -> Part {
    let tool = ground.tool.as_deref().unwrap_or_default();
    let sentence = terms::ground(language, ground.kind, tool);
    let rule = ground.rule.iter();
    let rule = rule.flat_map(|rule| checks::rule(language, step, rule, &ground.values));
    let sentence = say!(
        language,
        "The card said: {sentence}",
        "审批单写明：{sentence}"
    );
    Part::Point(Point::new(Tone::Routine, sentence).with(rule))
}

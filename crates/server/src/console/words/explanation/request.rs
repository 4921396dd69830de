//! Who asked for a run, and from which message.

use interlock_audit::{Asking, Origin, Proposed, Proposer, Utterance};
use interlock_spec::Language;

use super::{Part, Point, datum, description, listed, only_asserted};
use crate::console::words::{Tone, count, in_utc, name, say};

pub fn points(language: Language, request: &Asking) -> Vec<Point> {
    let roles = listed(language, request.by.roles.iter().map(|role| name(role)));
    let roles = (!roles.is_empty())
        .then(|| Part::Note(say!(language, "Their roles: {roles}.", "其角色：{roles}。")));
    let asked = Point::new(Tone::Person, sentence(language, request))
        .with(description(&request.description))
        .with([datum(
            language,
            say!(language, "input", "输入"),
            &request.input,
        )])
        .with(roles)
        .with(request.event.as_deref().map(name).map(|id| {
            Part::Note(say!(
                language,
                "It was started by the event {id}.",
                "由事件 {id} 触发。"
            ))
        }))
        .with(only_asserted(language, &request.by));
    let unknown = |sentence| Point::new(Tone::Routine, sentence);
    let origin = request.origin.as_ref().map(|origin| match origin {
        Origin::Conversation(proposed) => conversation(language, proposed),
        Origin::Withheld => unknown(say!(
            language,
            "It was proposed, and you may not see conversations.",
            "该运行是被提议的，而你无权查看对话。"
        )),
        Origin::NotFound => unknown(say!(
            language,
            "It was proposed, and no conversation in these records has that proposal.",
            "该运行是被提议的，但这些记录中没有包含该提议的对话。"
        )),
    });
    [asked].into_iter().chain(origin).collect()
}

pub fn sentence(language: Language, request: &Asking) -> String {
    let (by, workflow) = (name(&request.by.name), name(&request.workflow));
    let (customer, at) = (name(&request.subject), in_utc(request.at));
    match &request.origin {
        None => say!(
            language,
            "{by} asked for {workflow} for the customer {customer}, at {at}.",
            "{by} 于 {at} 为客户 {customer} 发起了 {workflow}。"
        ),
        Some(Origin::Conversation(it)) if it.proposer != Proposer::Agent => say!(
            language,
            "The customer {customer} wrote in a chat, which led to {workflow} at {at}. The chat was run by {by}.",
            "客户 {customer} 在对话中提出请求，由此于 {at} 发起了 {workflow}。该对话由 {by} 接入。"
        ),
        Some(_) => say!(
            language,
            "A conversation for the customer {customer} led to {workflow} at {at}. It was run by {by}.",
            "为客户 {customer} 进行的对话于 {at} 发起了 {workflow}。该对话由 {by} 接入。"
        ),
    }
}

fn conversation(language: Language, proposed: &Proposed) -> Point {
    let version = proposed.skill_version.iter();
    let skill = Vec::from_iter(
        [&proposed.skill]
            .into_iter()
            .chain(version)
            .map(|it| name(it)),
    );
    let (skill, id) = (skill.join(" "), proposed.conversation);
    let sentence = match proposed.proposer {
        Proposer::Model => say!(
            language,
            "A model proposed it, under the skill {skill}, in the conversation {id}.",
            "由模型在对话 {id} 中通过技能 {skill} 提议。"
        ),
        Proposer::Skill => say!(
            language,
            "The skill {skill} proposed it, with no model, in the conversation {id}.",
            "由技能 {skill} 在对话 {id} 中提议，没有模型参与。"
        ),
        Proposer::Agent => say!(
            language,
            "An outside agent proposed it, under the skill {skill}, in the conversation {id}. What the customer said to that agent is not on record.",
            "由外部智能体在对话 {id} 中通过技能 {skill} 提议。客户对该智能体说过什么，这里没有记录。"
        ),
    };
    let number = proposed.earlier_messages;
    let earlier = count(number, "earlier message");
    let earlier = say!(
        language,
        "Left out: {earlier}.",
        "已略去更早的 {number} 条消息。"
    );
    let messages = proposed.messages.iter().enumerate();
    let is_last = |place| place + 1 == proposed.messages.len();
    Point::new(Tone::Milestone, sentence)
        .with((number > 0).then_some(Part::Note(earlier)))
        .with(messages.map(|(place, it)| message(language, it, is_last(place))))
}

fn message(language: Language, message: &Utterance, is_last: bool) -> Part {
    let (tone, sentence) = match (message.is_the_customers, is_last) {
        (false, _) => (Tone::Routine, say!(language, "They were told:", "回复：")),
        (true, false) => (
            Tone::Person,
            say!(language, "The customer said:", "客户说："),
        ),
        (true, true) => (
            Tone::Person,
            say!(
                language,
                "The customer said this, and the proposal followed:",
                "客户说了这句话，随后产生了提议："
            ),
        ),
    };
    Part::Point(Point::new(tone, sentence).with([Part::Speech(message.text.clone())]))
}

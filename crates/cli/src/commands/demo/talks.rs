//! A few conversations for the demo's console. None needs a model, and none leaves a card.

use interlock_dag::Actor;
use interlock_runtime::{AnswerKind, Engine, NewConversation, Principal};

use super::agent::{CUSTOMER, ensure};
use crate::failure::Failure;

const TALKS: [&[(&str, AnswerKind)]; 4] = [
    &[("tell me a joke", AnswerKind::NothingFits)],
    &[("where is order o-2001", AnswerKind::Declined)],
    &[("查订单 o-1002", AnswerKind::Result)],
    &[
        ("where is order o-1004", AnswerKind::Result),
        ("I want a refund for o-1007", AnswerKind::Question),
        ("10", AnswerKind::Run),
    ],
];

pub async fn hold(engine: &Engine) -> Result<(), Failure> {
    let desk = engine.desk(Principal::administrator(Actor::new("shopfront", &[])));
    for talk in TALKS {
        let opened = desk
            .open_conversation(&NewConversation::with(CUSTOMER))
            .await?;
        for (message, told) in talk {
            let answer = desk.say(opened.id, message, None).await?.answer;
            let problem = format!("the answer to \"{message}\" is not of the kind `{told}`");
            ensure(answer.is_some_and(|answer| answer.kind == *told), &problem)?;
        }
    }
    Ok(())
}

//! The last stage of routing: the chat model, on a message that the others did not place.

use crate::{
    Candidate, Message, ModelReply, ModelRequest, Route, RouteDecision, Shelf, Stage, offers,
    prompt,
};

const CHOOSE: &str = "choose_skill";

pub struct SecondOpinion<'a> {
    pub shelf: &'a Shelf,
    pub tier: &'a str,
    /// What the other stages made of the message.
    pub first: Route,
}

impl SecondOpinion<'_> {
    pub fn request(&self, text: &str) -> ModelRequest {
        let system = format!(
            "# Skills\n{}\n\nCall `{CHOOSE}` with the one skill that does what the message asks for, or with \
             `none`. A question about a policy, or a wish that something is not done, asks for none.",
            prompt::index(self.shelf, self.tier)
        );
        ModelRequest {
            system,
            messages: vec![Message::Customer(text.to_owned())],
            tools: vec![offers::of_texts(CHOOSE, "Name the skill.", &["name"])],
        }
    }

    /// The model alone never starts a high-risk skill: unless an earlier stage thought of it too,
    /// the customer is asked.
    pub fn weigh(self, reply: &ModelReply) -> Route {
        let call = reply.calls.iter().find(|call| call.name == CHOOSE);
        let name = call.and_then(|call| call.args.get("name")?.as_str());
        let mut listed = self.shelf.listed(self.tier).into_iter();
        let Some(skill) = listed.find(|skill| Some(skill.name.as_str()) == name) else {
            return self.first;
        };
        let earlier = (self.first.candidates.iter())
            .find(|it| self.first.decision == RouteDecision::Ask && it.skill == skill.name);
        Route {
            decision: match (&skill.workflow, earlier) {
                (Some(_), None) => RouteDecision::Ask,
                _ => RouteDecision::Match,
            },
            candidates: vec![Candidate {
                skill: skill.name.clone(),
                score: earlier.map_or(0, |earlier| earlier.score),
                why: "the chat model chose it".to_owned(),
            }],
            stage: Stage::ChatModel,
            note: self.first.note,
        }
    }
}

//! Proposing a workflow. That ends the turn, and code says how the run stands.

use interlock_core::Value;
use interlock_spec::Skill;

use super::Decider;
use crate::reading::ids_of;
use crate::words::plainly;
use crate::{Answer, AnswerKind, Conversation, Event, Proposal, RunNews, Standing, Work};

impl Decider<'_> {
    /// The key comes from what is proposed, and never from the model: a repeat is the same run.
    pub(super) fn propose(&mut self, skill: &Skill, workflow: &str, input: &Value) {
        let proposals = &self.state.proposals;
        let earlier = proposals.iter().find(|earlier| {
            let is_spent = earlier.news.iter().any(|news| news.came_to_nothing);
            earlier.workflow == workflow && earlier.input == *input && !is_spent
        });
        let (input, key) = match earlier {
            Some(earlier) => (earlier.input.clone(), earlier.key.clone()),
            None => (
                input.clone(),
                format!("{}/{}", self.state.id, proposals.len()),
            ),
        };
        // Left open, it would hold its budget, and could be confirmed as well as its correction.
        let ids = ids_of(&input);
        let corrected = proposals.iter().filter(|it| {
            it.workflow == workflow && it.key != key && !ids.is_empty() && ids_of(&it.input) == ids
        });
        let open = corrected.filter_map(|earlier| earlier.news.as_ref());
        let open = open.filter(|news| news.standing == Standing::AwaitsConfirmation);
        self.emit(Event::Began(Work::Proposing {
            replaces: open.map(|news| news.run).collect(),
            skill: skill.name.clone(),
            workflow: workflow.to_owned(),
            input,
            key,
        }));
    }

    pub(super) fn hear_of_run(&mut self, news: &RunNews, before: &Conversation) {
        let was_done =
            |known: &RunNews| known.run == news.run && known.standing == Standing::Completed;
        let mut lines = vec![match before.runs().any(was_done) {
            true => self.state.language.done_before().to_owned(),
            false => self.state.language.standing(news.standing).to_owned(),
        }];
        lines.extend(news.refusal.clone());
        let output = self.output(news);
        lines.extend((output != Value::Null).then(|| plainly(&output)));
        let mut proposals = self.state.proposals.iter();
        let proposal = proposals.find(|it| it.news.as_ref() == Some(news));
        if let Some(proposal) = proposal.filter(|_| !before.is_in_a_turn()) {
            let about = [vec![proposal.workflow.clone()], ids_of(&proposal.input)].concat();
            lines[0] = format!("{}: {}", about.join(" "), lines[0]);
        }
        let answer = Answer {
            run: Some(news.run),
            data: proposal.and_then(|proposal| self.summary(proposal)),
            ..Answer::new(AnswerKind::Run, lines.join("\n"))
        };
        match before.is_in_a_turn() {
            true => self.answer(answer, None),
            false => self.emit(Event::Reported(answer)),
        }
    }

    pub(super) fn list_proposals(&mut self) {
        let proposals = self.state.proposals.iter();
        let proposals = Value::list(proposals.filter_map(|it| self.summary(it)));
        self.give(Value::map([("proposals", proposals)]));
    }

    fn summary(&self, proposal: &Proposal) -> Option<Value> {
        let news = proposal.news.as_ref()?;
        Some(Value::map([
            ("run", news.run.to_string().into()),
            ("workflow", proposal.workflow.as_str().into()),
            ("input", proposal.input.clone()),
            ("standing", news.standing.to_string().into()),
            (
                "refusal",
                news.refusal.clone().map_or(Value::Null, Value::from),
            ),
            ("output", self.output(news)),
        ]))
    }

    fn output(&self, news: &RunNews) -> Value {
        self.shelf
            .mask_output(&news.output, &self.state.caller.tier)
    }
}

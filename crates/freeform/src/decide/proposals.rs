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
        let ids = ids_of(input);
        let alike = Vec::from_iter(proposals.iter().filter(|it| it.is_about(workflow, &ids)));
        // From A to B and back to A is no repeat: the first A no longer holds.
        let is_overtaken = |earlier: &Proposal| {
            let later = alike.iter().skip_while(|it| it.key != earlier.key).skip(1);
            earlier.stands(Standing::Completed) && { later }
                .any(|it| it.stands(Standing::Completed))
        };
        let earlier = proposals.iter().find(|earlier| {
            let is_spent =
                earlier.news.iter().any(|news| news.came_to_nothing) || is_overtaken(earlier);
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
        let open = alike
            .iter()
            .filter(|it| it.key != key && it.stands(Standing::AwaitsConfirmation));
        self.emit(Event::Began(Work::Proposing {
            replaces: open.filter_map(|it| Some(it.news.as_ref()?.run)).collect(),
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
        if proposal
            .is_some_and(|it| it.stands(Standing::AwaitsConfirmation) && self.has_a_live_twin(it))
        {
            lines.push(self.state.language.earlier_one_stands().to_owned());
        }
        if let Some(proposal) = proposal.filter(|_| !before.is_in_a_turn()) {
            lines[0] = format!("{}: {}", proposal.title(), lines[0]);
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

    /// One about the same thing that the customer has confirmed, and so cannot correct.
    fn has_a_live_twin(&self, proposal: &Proposal) -> bool {
        let (ids, mut others) = (ids_of(&proposal.input), self.state.proposals.iter());
        others.any(|other| {
            let is_live =
                other.stands(Standing::AwaitsApproval) || other.stands(Standing::UnderWay);
            is_live && other.is_about(&proposal.workflow, &ids)
        })
    }

    /// A line on each that is not settled.
    pub(super) fn open_proposals(&self) -> impl Iterator<Item = String> {
        self.state.proposals.iter().filter_map(|proposal| {
            let standing = proposal.news.as_ref()?.standing;
            let is_open = matches!(
                standing,
                Standing::AwaitsConfirmation | Standing::AwaitsApproval | Standing::UnderWay
            );
            is_open.then(|| {
                format!(
                    "{}: {}",
                    proposal.title(),
                    self.state.language.standing(standing)
                )
            })
        })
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

impl Proposal {
    fn title(&self) -> String {
        [vec![self.workflow.clone()], ids_of(&self.input)]
            .concat()
            .join(" ")
    }

    fn is_about(&self, workflow: &str, ids: &[String]) -> bool {
        self.workflow == workflow && !ids.is_empty() && ids_of(&self.input) == ids
    }

    fn stands(&self, standing: Standing) -> bool {
        self.news.iter().any(|news| news.standing == standing)
    }
}

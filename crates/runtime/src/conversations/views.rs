//! A conversation as its host sees it. What tools gave before permissions is not in it.

use interlock_core::{ConversationId, RunId, Time, Value};
use interlock_dag::{ConfirmationView, RunView};
use interlock_freeform::{Answer, Channel, Conversation, Event, Input, Language, Standing, Tally};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Record;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Turn)]
pub struct TurnView {
    pub conversation: ConversationId,
    /// What became of earlier proposals since the last turn. Each piece is told once.
    pub news: Vec<Answer>,
    /// Null where nothing was said to the conversation.
    pub answer: Option<Answer>,
    /// All that wait for the customer. Show these by your own means, and never through a model.
    pub confirmations: Vec<OpenConfirmation>,
    /// Those that are loaded, the top one first.
    pub skills: Vec<String>,
    /// What the customer writes in.
    pub language: Language,
    /// For whoever runs the host, and not for the customer: why a fallback was given, or what routing lacked.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct OpenConfirmation {
    pub run: RunId,
    pub workflow: String,
    pub confirmation: ConfirmationView,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Conversation)]
pub struct ConversationView {
    pub id: ConversationId,
    pub channel: Channel,
    /// Who opened it.
    pub caller: String,
    pub subject: String,
    pub tier: String,
    pub session: String,
    pub started_at: Time,
    pub updated_at: Time,
    /// Those that are loaded, the top one first.
    pub skills: Vec<String>,
    pub proposals: Vec<ProposalView>,
    /// Its `denials` are empty for a token that may not read traces.
    pub tally: Tally,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Proposal)]
pub struct ProposalView {
    pub run: RunId,
    pub workflow: String,
    pub input: Value,
    /// As the conversation last heard.
    pub standing: Standing,
}

impl TurnView {
    /// Of the record's events from this one on.
    pub(super) fn of(record: &Record, first: usize, runs: Vec<RunView>) -> Self {
        let confirmations = runs.into_iter().filter_map(|run| {
            Some(OpenConfirmation {
                run: run.id,
                workflow: run.workflow,
                confirmation: run.confirmation?,
            })
        });
        let conversation = &record.conversation;
        let mut view = Self {
            conversation: conversation.id,
            news: Vec::new(),
            answer: None,
            confirmations: confirmations.collect(),
            skills: conversation.loaded_skills().map(String::from).collect(),
            language: conversation.language,
            notes: Vec::new(),
        };
        for (_, event) in &record.events[first..] {
            match event {
                Event::Reported(news) => view.news.push(news.clone()),
                Event::Answered { answer, .. } => view.answer = Some(answer.clone()),
                Event::Heard(Input::Routed { route, .. }) => view.notes.extend(route.note.clone()),
                Event::Heard(Input::Failed { cause }) => view.notes.push(cause.clone()),
                _ => {}
            }
        }
        view
    }
}

impl From<&Conversation> for ConversationView {
    fn from(conversation: &Conversation) -> Self {
        let proposals = conversation.proposals.iter().filter_map(|proposal| {
            let news = proposal.news.as_ref()?;
            Some(ProposalView {
                run: news.run,
                workflow: proposal.workflow.clone(),
                input: proposal.input.clone(),
                standing: news.standing,
            })
        });
        let caller = conversation.caller.clone();
        Self {
            id: conversation.id,
            channel: conversation.channel,
            caller: caller.name,
            subject: caller.subject,
            tier: caller.tier,
            session: caller.session,
            started_at: conversation.started_at,
            updated_at: conversation.now,
            skills: conversation.loaded_skills().map(String::from).collect(),
            proposals: proposals.collect(),
            tally: conversation.tally.clone(),
        }
    }
}

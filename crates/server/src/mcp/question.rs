//! The customer's confirmation, as an elicitation.

use interlock_core::{Digest, Value};
use interlock_runtime::OpenConfirmation;
use rmcp::model::{
    ClientCapabilities, ElicitRequestParams, ElicitResult, ElicitationAction, ElicitationSchema,
};
use serde::{Deserialize, Serialize};

use super::Setback;
use crate::words::{name, quoted, visible};

/// A client may take a form with nothing to fill in for a formality, and accept it unseen.
const AGREE: &str = "agree";

/// What a client of the 2026 revision brings back with the answer. It grants nothing: the call is
/// made again, and the answer counts only if that finds the very confirmation that was shown.
#[derive(Serialize, Deserialize)]
pub struct RequestState {
    pub shown: Digest,
    /// A conversation tells its news once, and a question has no room for it.
    pub news: Vec<String>,
}

/// Not the confirmation's own digest, which would also serve at the API.
pub fn mark(open: &OpenConfirmation) -> Digest {
    Digest::of([open.run.to_string(), open.confirmation.digest.to_string()])
}

/// To name neither mode is to offer forms.
pub fn can_be_put_to(client: &ClientCapabilities) -> bool {
    (client.elicitation.as_ref()).is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

pub fn form(open: &OpenConfirmation) -> Result<ElicitRequestParams, Setback> {
    let schema = ElicitationSchema::builder()
        .required_bool_with(AGREE, |field| field.title("Go ahead with exactly this"));
    Ok(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: text(open),
        requested_schema: schema.build().map_err(Setback::of_ours)?,
    })
}

/// Whether they agreed, if they answered.
pub fn word(reply: &ElicitResult) -> Option<bool> {
    match reply.action {
        ElicitationAction::Accept => reply.content.as_ref()?.get(AGREE)?.as_bool(),
        ElicitationAction::Decline => Some(false),
        _ => None,
    }
}

/// Whole, and with each value quoted on one line, so that none can pose as a line of ours.
fn text(open: &OpenConfirmation) -> String {
    let asked = &open.confirmation;
    let mut lines = vec![format!("Please confirm {}, with:", name(&open.workflow))];
    lines.extend(fields(&asked.input));
    for write in &asked.writes {
        lines.push(format!("It will write {}:", name(&write.tool)));
        lines.extend(fields(&write.args));
    }
    let facts = fields(&asked.show);
    lines.extend((!facts.is_empty()).then(|| "As things stand:".to_owned()));
    lines.extend(facts);
    Vec::from_iter(lines.iter().map(|line| visible(line))).join("\n")
}

fn fields(value: &Value) -> Vec<String> {
    match value.as_map() {
        Some(fields) => (fields.iter())
            .map(|(key, value)| format!("- {}: {}", name(key), quoted(value)))
            .collect(),
        None => vec![format!("- {}", quoted(value))],
    }
}

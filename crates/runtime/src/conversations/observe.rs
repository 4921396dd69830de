//! What a conversation's events add to the metrics.

use interlock_freeform::Tally;
use metrics::counter;

pub(super) fn count(tally: &Tally) {
    for (name, count) in [
        ("interlock_turns_total", tally.turns),
        ("interlock_messages_total", tally.messages),
        ("interlock_messages_refused_total", tally.refused),
        ("interlock_messages_asked_about_total", tally.asked),
        ("interlock_skill_fallbacks_total", tally.fallbacks),
        ("interlock_model_turns_total", tally.model_turns),
        ("interlock_prompt_tokens_total", tally.tokens.prompt),
        ("interlock_completion_tokens_total", tally.tokens.completion),
    ] {
        counter!(name).increment(count);
    }
    for (skill, count) in &tally.triggers {
        counter!("interlock_skill_triggers_total", "skill" => skill.clone()).increment(*count);
    }
    for (kind, count) in &tally.denials {
        counter!("interlock_denials_total", "kind" => kind.to_string()).increment(*count);
    }
    for (skill, uses) in &tally.uses {
        for (grant, count) in uses {
            counter!("interlock_permission_uses_total", "skill" => skill.clone(), "grant" => grant.clone()).increment(*count);
        }
    }
}

//! What a person was shown.

use interlock_core::Value;
use interlock_dag::{CardView, Excerpt, Ground, Seen, ShownWrite};

use super::bounds::MAX_LISTED;
use super::{CardShown, GroundShown, Shown, WriteShown};

impl CardShown {
    pub(super) fn of(card: CardView) -> Self {
        let changes = card.changes.iter();
        let writes = changes.map(|change| (change.write.clone(), Some(&change.present)));
        let (grounds, facts) = (card.grounds.iter(), card.facts.iter());
        let over = |count: usize| count.saturating_sub(MAX_LISTED);
        let approval = card.approval;
        Self {
            shown: Shown::of(writes, &approval.show),
            left_out: over(grounds.len()) + over(facts.len()),
            grounds: grounds.take(MAX_LISTED).map(ground).collect(),
            facts: (facts.take(MAX_LISTED).map(|it| seen(&it.tool, &it.result))).collect(),
            step: approval.step,
            digest: approval.digest,
            role: approval.role,
            count: approval.count,
            expires_at: approval.expires_at,
            later_writes: approval.later_writes,
            edited_input: approval.edit.map(|edit| Excerpt::of(&edit.now)),
        }
    }
}

impl Shown {
    /// Each write comes with the values that it would replace.
    pub(super) fn of<'a>(
        writes: impl ExactSizeIterator<Item = (ShownWrite, Option<&'a Value>)>,
        show: &Value,
    ) -> Self {
        let shown = |(write, present): (ShownWrite, Option<&Value>)| WriteShown {
            args: Excerpt::of(&write.args),
            tool: write.tool,
            is_undo: write.undo,
            present: present.and_then(unless_empty),
        };
        Self {
            writes_left_out: writes.len().saturating_sub(MAX_LISTED),
            writes: writes.take(MAX_LISTED).map(shown).collect(),
            show: unless_empty(show),
        }
    }
}

fn unless_empty(value: &Value) -> Option<Excerpt> {
    (*value != Value::Map(Default::default())).then(|| Excerpt::of(value))
}

fn ground(ground: &Ground) -> GroundShown {
    let readings = ground.readings.iter();
    GroundShown {
        kind: ground.kind,
        tool: ground.tool.clone(),
        rule: ground.rule.clone(),
        values: readings.map(|it| seen(&it.name, &it.value)).collect(),
    }
}

fn seen(name: &str, value: &Value) -> Seen {
    Seen {
        name: name.to_owned(),
        excerpt: Excerpt::of(value),
    }
}

//! Counting what came of a world, to show that its checks had something to check.

use interlock_runtime::{ReasonKind, RunView, Status};

use crate::Outcome;
use crate::shop::Landing;
use crate::world::World;

pub fn count_run(world: &World, run: &RunView) {
    if !run.standing_writes.is_empty() {
        world.count(Outcome::WriteLeftStanding);
    }
    world.count(match (run.status, run.reason.as_ref().map(|it| it.kind)) {
        (Status::Running | Status::Waiting | Status::InDoubt, _) => return,
        (Status::Completed, _) => Outcome::Completed,
        (Status::Cancelled, _) | (_, Some(ReasonKind::Cancelled)) => Outcome::Cancelled,
        (_, Some(ReasonKind::Expired)) => Outcome::Expired,
        (Status::Failed, _) | (_, Some(ReasonKind::Expression) | None) => Outcome::Failed,
        (_, Some(ReasonKind::Gate)) => Outcome::RefusedByGate,
        (_, Some(ReasonKind::Interlock)) => Outcome::RefusedByInterlock,
        (_, Some(ReasonKind::Limit)) => Outcome::RefusedByLimit,
        (_, Some(ReasonKind::Excluded)) => Outcome::RefusedByExcludes,
        (_, Some(ReasonKind::Rejected)) => Outcome::RefusedByPerson,
        (_, Some(ReasonKind::Tool)) => Outcome::RefusedByBackend,
    });
}

pub fn count_landing(world: &World, Landing { write, .. }: &Landing) {
    let (evidence, id) = (world.evidence(), &write.id);
    let Some((tool, ticket)) = (world.rules.tool(&id.tool)).zip(evidence.tickets.get(id.ticket))
    else {
        return;
    };
    let (is_keyed, is_probed) = (tool.key_lifetime.is_some(), tool.settle.is_some());
    let needed_approval = tool.approval.is_some_and(|by| write.amount > by.above);
    for (applies, outcome) in [
        (true, Outcome::WriteLanded),
        (is_keyed, Outcome::KeyedWriteLanded),
        (is_probed, Outcome::ProbedWriteLanded),
        (!is_keyed && !is_probed, Outcome::BareWriteLanded),
        (needed_approval, Outcome::ApprovedWriteLanded),
        (write.amount != ticket.amount, Outcome::EditedWriteLanded),
        (!id.via.is_empty(), Outcome::WriteOfChildLanded),
        (!id.line.is_empty(), Outcome::WriteOfItemLanded),
        (tool.is_undo, Outcome::UndoLanded),
    ] {
        if applies {
            world.count(outcome);
        }
    }
}

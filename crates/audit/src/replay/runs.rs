//! Replaying a run.

use interlock_core::RunId;
use interlock_dag::{Event, Input, Moment, Run, Setup, decide_and_apply};

use super::script::{Played, Script};
use crate::{Definitions, Entry, Stream};

const SETUP_SEEN: &str = "setup_seen";

pub(super) fn replay(id: RunId, stream: &Stream, files: &mut Definitions) -> Played {
    let mut script = Script::new(stream);
    let (mut run, mut setup, mut catalogue) = (None, Setup::default(), None);
    let mut awaits_answer = false;
    let last_early_card = stream.entries().rfind(is_card_of_0_1_0).map(|it| it.line);
    while let Some(entry) = script.ahead(0) {
        let Event::Heard(input) = script.read(entry)? else {
            return Err(script.left_over(entry));
        };
        if awaits_answer != matches!(input, Input::Answer(_)) {
            return Err(script.cannot("its questions and their answers do not pair up"));
        }
        let mut before = match (run, &input) {
            (None, Input::Start(start)) => {
                let plan = files.plan(start.definitions);
                Run::new(id, plan.map_err(|it| script.cannot(it))?, (**start).clone())
            }
            (None, _) | (Some(_), Input::Start(_)) => {
                return Err(script.cannot("a run starts with its first record, and only there"));
            }
            (Some(run), _) => run,
        };
        // The setup is an input too, and is recorded only when it differs from the run's.
        let seen = script.ahead(1).filter(|next| next.kind == SETUP_SEEN);
        if let Some(Event::SetupSeen(seen)) = seen.map(|it| script.read(it)).transpose()? {
            catalogue = Some(
                files
                    .catalogue(seen.catalogue)
                    .map_err(|it| script.cannot(it))?,
            );
            setup = seen;
        } else if setup != *before.setup() {
            setup = before.setup().clone();
        }
        before.note_waivers(Some(entry.line) > last_early_card);
        let moment = Moment {
            now: entry.at,
            setup: &setup,
            catalogue: (catalogue.as_deref()).ok_or_else(|| script.cannot("it has no setup"))?,
        };
        let kind = <&str>::from(&input);
        let (after, decision) =
            decide_and_apply(before, moment, input).map_err(|denied| script.cannot(denied))?;
        script.pass_input(entry, kind, decision.at)?;
        for event in decision.events.iter().skip(1) {
            script.expect(decision.at, event.kind(), event)?;
        }
        (run, awaits_answer) = (Some(after), decision.question.is_some());
    }
    match awaits_answer {
        true => Err(script.cannot("it ends in a question")),
        false => Ok(()),
    }
}

fn is_card_of_0_1_0(entry: &Entry) -> bool {
    entry.kind == "approval_asked"
        && matches!(entry.parse(), Ok(Event::ApprovalAsked(card)) if card.waives.is_none())
}

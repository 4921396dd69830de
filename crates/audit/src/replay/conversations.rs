//! Replaying a conversation. Routes, the model's replies and tools' results are its inputs.

use interlock_core::ConversationId;
use interlock_freeform::{Conversation, Event, Input, Moment, apply, decide};

use super::script::{Played, Script};
use crate::{Definitions, Stream};

const SHELF_SEEN: &str = "shelf_seen";

pub(super) fn replay(id: ConversationId, stream: &Stream, files: &mut Definitions) -> Played {
    let (mut script, mut conversation, mut shelf) = (Script::new(stream), None, None);
    while let Some(entry) = script.ahead(0) {
        let Event::Heard(input) = script.read(entry)? else {
            return Err(script.left_over(entry));
        };
        if let (None, Input::Open(opening)) = (&conversation, &input) {
            conversation = Some(Conversation::new(id, opening.clone()));
        }
        let seen = script.ahead(1).filter(|next| next.kind == SHELF_SEEN);
        if let Some(Event::ShelfSeen(digest)) = seen.map(|it| script.read(it)).transpose()? {
            shelf = Some(files.shelf(digest).map_err(|it| script.cannot(it))?);
        }
        let (Some(conversation), Some(shelf)) = (&mut conversation, &shelf) else {
            return Err(script.cannot("it does not begin with its opening and its skills"));
        };
        let (now, kind) = (entry.at, <&str>::from(&input));
        let decision = decide(conversation, Moment { now, shelf }, input);
        let decision = decision.map_err(|unwelcome| script.cannot(unwelcome))?;
        script.pass_input(entry, kind, decision.at)?;
        for event in decision.events.iter().skip(1) {
            script.expect(decision.at, event.kind(), event)?;
        }
        (decision.events.iter()).for_each(|event| apply(conversation, decision.at, event));
    }
    Ok(())
}

//! Conversations, decided again from an export.

use interlock_audit::replay;

use super::*;
use crate::audit::{assert_sound, export_of, whole_export};

#[tokio::test]
async fn a_conversation_replays_with_its_denials_masks_and_proposals() {
    let stage = Stage::new(vec![
        calls("order_query", &order("o-1001")),
        calls("order_query", &order("o-2001")),
        says("So."),
        calls("propose_refund", REFUND),
    ])
    .await;
    let talk = stage.talk().await;
    talk.desk
        .say(talk.id, "where is my order o-1001?", None)
        .await
        .unwrap();
    let asked = talk.say("refund", "12.50 back").await;
    talk.answer(&asked, true).await.unwrap();
    let journal = talk.engine.journal();
    let replayed = assert_sound(journal).await;
    assert_eq!((replayed.runs, replayed.conversations), (1, 1));

    let unmasked = whole_export(journal).await.replace("***0142", "555 0142");
    let difference = replay(unmasked.as_bytes()).differences.remove(0);
    assert_eq!(difference.field.unwrap(), "told.content");

    for (workflow, subject, conversations) in [
        (Some("refund"), None, 1),
        (Some("cancel-order"), None, 0),
        (None, Some("c-100"), 1),
        (None, Some("c-200"), 0),
    ] {
        let filter = ExportFilter {
            workflow: workflow.map(Into::into),
            subject: subject.map(Into::into),
            ..ExportFilter::default()
        };
        let export = export_of(journal, filter).await;
        assert_eq!(replay(export.as_bytes()).conversations, conversations);
    }
}

#[tokio::test]
async fn it_replays_under_what_skills_added_to_each_other_and_across_a_reload() {
    let mut stage = Stage::new(vec![says("So.")]).await;
    let skill = |name: &str, keys: &str| {
        let text = format!("---\nname: {name}\ndescription: About {name}.\n{keys}\n---\nHelp.\n");
        SkillFile::new(format!("skills/{name}/SKILL.md"), text)
    };
    for keys in ["excludes: [base]", "priority: 1"] {
        let skills = vec![
            skill("base", "priority: 0"),
            skill("middle", "dependencies: [base]"),
            skill("top", "dependencies: [middle]"),
            skill("rival", keys),
        ];
        let files = ProjectFiles::check(stage.rig.sources.clone());
        stage.project = files.with_skills(skills).project().unwrap();
        let talk = stage.talk().await;
        for skill in ["rival", "top", "rival"] {
            talk.say(skill, "hello").await;
        }
    }
    let talk = stage.talk().await;
    let journaled = stage.journaled(&talk).await;
    assert!(journaled.contains("excluded") && journaled.contains("files_changed"));
    assert_eq!(assert_sound(talk.engine.journal()).await.conversations, 1);
}

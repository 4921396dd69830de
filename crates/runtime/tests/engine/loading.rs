//! Edited files coming into force without a restart.

use std::path::Path;

use interlock_runtime::{Action, Engine, Error, Project, Sources, Status, Verdict};

use crate::lab::*;
use crate::rig::{outcome, vote};

/// The kinds of the actions so far, oldest first.
async fn actions(engine: &Engine) -> Vec<&'static str> {
    let page = engine.journal().actions(None, None).await.unwrap();
    let oldest_first = page.items.iter().rev();
    oldest_first.map(|record| (&record.action).into()).collect()
}

fn save(sources: &Sources, folder: &Path) {
    std::fs::create_dir_all(folder.join("workflows")).unwrap();
    let rules = sources.tools.iter().chain([&sources.settings]);
    for file in rules.chain(&sources.workflows) {
        std::fs::write(folder.join(&file.path), &file.text).unwrap();
    }
}

#[tokio::test]
async fn a_waiting_run_keeps_its_workflow_and_meets_todays_rules() {
    let mut lab = Lab::new();
    let engine = lab.engine().await;
    let start = async |amount| engine.start(&pay("a", amount)).await.unwrap();
    let (small, large) = (start(200).await, start(900).await);
    lab.edit(
        "refund.yaml",
        "steps.order.owner ==",
        "steps.order.owner !=",
    );
    lab.edit(
        "tools.yaml",
        "owner == caller.subject",
        "owner == caller.subject && args.amount < 500",
    );
    engine.load(&lab.files()).await.unwrap();

    assert_eq!(outcome(&start(5).await), "refused gate owner");
    for (run, ends) in [(small, "completed"), (large, "refused interlock pay")] {
        let run = vote(&engine, &run, Verdict::Approve).await.unwrap();
        assert_eq!(outcome(&run), ends);
    }
    let page = engine.journal().actions(None, None).await.unwrap();
    assert!(
        matches!(&page.items[0].action, Action::Loaded { workflows, .. } if workflows.len() == 2)
    );
}

#[tokio::test]
async fn a_run_that_is_reading_meets_the_rules_that_load_meanwhile() {
    let mut lab = Lab::new();
    let engine = lab.engine().await;
    lab.gates.shut("look");
    let run = begin(&engine, pay("a", 50)).await;
    lab.edit("tools.yaml", "amount <= 100", "amount <= 10");
    engine.load(&lab.files()).await.unwrap();
    lab.gates.open("look");
    assert_eq!(
        outcome(&engine.wait(run).await.unwrap()),
        "refused interlock pay"
    );
}

#[tokio::test]
async fn a_run_that_begins_during_a_load_can_be_read_after_a_restart() {
    let mut lab = Lab::new();
    let engine = lab.engine().await;
    lab.gates.shut("withdrawn");
    let starting = engine.clone();
    let run = tokio::spawn(async move { starting.start(&pay("a", 500)).await.unwrap() });
    lab.gates.until_reached("withdrawn", 1).await;
    lab.edit("tools.yaml", "amount <= 100", "amount <= 99");
    engine.load(&lab.files()).await.unwrap();
    lab.gates.open("withdrawn");
    let run = run.await.unwrap();
    let run = vote(&lab.engine().await, &run, Verdict::Approve).await;
    assert_eq!(run.unwrap().status, Status::Completed);
}

#[tokio::test]
async fn files_that_cannot_be_used_leave_all_the_old_in_force_and_say_why() {
    let unset = "backends: { api: { url: '${{ env.NEW_URL }}' } }";
    let http = "http: { backend: api, method: POST, path: /mark }";
    for (settings, path, old, new, why) in [
        (
            "",
            "refund.yaml",
            "call: pay",
            "call: pya",
            "workflows/refund.yaml:12: ",
        ),
        ("", "tools.yaml", "  requires: []", "  requi", "tools.yaml:"),
        (
            "",
            "tools.yaml",
            "function: mark",
            "function: new",
            "the function `new`",
        ),
        (unset, "tools.yaml", "function: mark", http, "NEW_URL"),
        (unset, "tools.yaml", "", "", "NEW_URL"),
        (
            "server: { url: '${{ env.SITE }}' }",
            "tools.yaml",
            "",
            "",
            "SITE",
        ),
        (
            "oidc: { issuer: 'https://a.example', client_id: '${{ env.ID }}', operate: [a] }",
            "tools.yaml",
            "",
            "",
            "variable ID",
        ),
        (
            "lock_timeout: hunter2",
            "tools.yaml",
            "",
            "",
            "interlock.yaml:1: ",
        ),
    ] {
        let mut lab = Lab::new();
        let engine = lab.engine().await;
        lab.sources.settings.text = settings.into();
        lab.edit(path, old, new);
        lab.edit("refund.yaml", "max: 9000", "max: 1");
        let Err(Error::LoadRefused(findings)) = engine.load(&lab.files()).await else {
            panic!("{new} was loaded")
        };
        let told = findings.join("\n");
        assert!(told.contains(why) && !told.contains("hunter2"), "{told}");
        assert_eq!(engine.load_findings(), findings);
        for request in [pay("a", 5), mark("a", false)] {
            assert_eq!(outcome(&engine.start(&request).await.unwrap()), "completed");
        }

        engine.load(&Lab::new().files()).await.unwrap();
        assert!(engine.load_findings().is_empty());
        assert_eq!(actions(&engine).await, ["load_refused", "loaded"]);
    }
}

#[tokio::test]
async fn a_watched_folder_loads_each_change_once() {
    let (mut lab, folder) = (Lab::new(), tempfile::tempdir().unwrap());
    save(&lab.sources, folder.path());
    let project = Project::read(&folder).unwrap();
    let engine = Engine::open(lab.store.clone(), project, lab.host());
    let engine = engine.await.unwrap();
    let until_there_are =
        async |count| eventually(async || actions(&engine).await.len() >= count).await;
    let edits = async {
        until_there_are(1).await;
        std::fs::write(folder.path().join("tools.yaml"), "").unwrap();
        until_there_are(2).await;
        assert!(
            matches!(Project::read(&folder), Err(Error::BadProject(why)) if why == engine.load_findings())
        );

        std::fs::remove_file(folder.path().join("interlock.yaml")).unwrap();
        until_there_are(3).await;
        lab.edit("refund.yaml", "max: 9000", "max: 1");
        save(&lab.sources, folder.path());
        eventually(async || engine.load_findings().is_empty()).await;
    };
    tokio::select! {
        stopped = engine.watch(folder.path()) => panic!("{stopped:?}"),
        () = edits => {}
    }
    assert_eq!(
        actions(&engine).await,
        ["loaded", "load_refused", "load_refused", "loaded"]
    );
    let run = engine.start(&pay("a", 5)).await.unwrap();
    assert_eq!(outcome(&run), "refused limit daily");
}

#[tokio::test]
async fn a_folder_that_has_lost_all_its_workflows_is_not_loaded() {
    let mut lab = Lab::new();
    let engine = lab.engine().await;
    lab.sources.workflows.clear();
    assert_eq!(code(engine.load(&lab.files()).await), "load_refused");
}

//! Every method of a desk, against every scope.

use std::collections::BTreeSet;

use interlock_runtime::Scope::{Admin, Audit, Chat, Mcp, Operate, Start};
use interlock_runtime::*;

use crate::lab::*;
use crate::rig::person;

const ANY: &[Scope] = &[Start, Operate, Audit];
const OVERSIGHT: &[Scope] = &[Operate, Audit];
const CHANGE: &[Scope] = &[Start, Operate];
const OPERATE: &[Scope] = &[Operate];

/// What a method asks of a principal, and whether it let this one by.
struct Attempt {
    method: &'static str,
    any_of: &'static [Scope],
    reach: Reach,
    code: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// It names a run of `refund` that `job` started.
    Run,
    Workflow,
    AllWorkflows,
    /// It names a conversation that `job` opened.
    Conversation,
    /// It leaves out what is not the principal's to see.
    Filtered,
}

/// Each is made to fail harmlessly past the desk, or to change nothing that the next depends on.
async fn try_everything(desk: &Desk, card: &ApprovalView, talk: ConversationId) -> Vec<Attempt> {
    use Reach::*;
    let (run, stale) = (card.run, Digest::default());
    let (workflow, tool) = (
        || Pause::Workflow("refund".into()),
        || Pause::Tool("pay".into()),
    );
    let caller = || Pause::Caller("job".into());
    let grant = Grant {
        name: "new".into(),
        scopes: [Start].into(),
        roles: Vec::new(),
        workflows: None,
        customer: None,
        expires_at: None,
    };
    macro_rules! attempts {
        ($($method:ident($($argument:expr),*): $any_of:expr, $reach:expr;)*) => {
            vec![$(Attempt {
                method: stringify!($method),
                any_of: $any_of,
                reach: $reach,
                code: code(desk.$method($($argument),*).await),
            }),*]
        };
    }
    let mut attempts = attempts! {
        start(pay("b", 5)): &[Start], Workflow;
        dry_run(pay("b", 5)): &[Admin], Workflow;
        run(run): ANY, Run;
        listed_run(run): ANY, Run;
        wait(run): ANY, Run;
        runs(RunFilter::default()): ANY, Filtered;
        history(run): OVERSIGHT, Run;
        explain(run): OVERSIGHT, Run;
        definitions(run): OVERSIGHT, Run;
        confirm(run, stale, true): &[Start], Run;
        retry(run): CHANGE, Run;
        resolve(run, Resolution::NotApplied, "seen".into()): OPERATE, Run;
        resolve_as_seen(run, None, Resolution::NotApplied, "seen".into()): OPERATE, Run;
        acknowledge(run, None): OPERATE, Run;
        open_conversation(&NewConversation::with("c")): &[Chat], Filtered;
        say(talk, "hello", None): &[Chat], Conversation;
        call(talk, ToolCall { name: "x".into(), args: Value::Null }): &[Chat], Conversation;
        news(talk): &[Chat], Conversation;
        confirm_proposal(talk, run, stale, true): &[Chat], Conversation;
        conversation(talk): &[Chat, Operate, Audit], Conversation;
        conversations(&ConversationFilter::default()): OVERSIGHT, AllWorkflows;
        trace(talk): OVERSIGHT, AllWorkflows;
        conversation_of(run): OVERSIGHT, AllWorkflows;
        skill_usage(Time::default()): OVERSIGHT, AllWorkflows;
        overview(Time::default()): OVERSIGHT, Filtered;
        queue(): OVERSIGHT, Filtered;
        count_needing_attention(): OVERSIGHT, Filtered;
        inbox(&InboxFilter::default()): OPERATE, Filtered;
        run_of(card.id): OVERSIGHT, Run;
        card(card.id): OVERSIGHT, Run;
        obstacle(card, Verdict::Approve): OVERSIGHT, Run;
        vote(card.id, stale, Verdict::Approve, None): OPERATE, Run;
        check_rows("refund", "nightly", &[], false): &[Start], Workflow;
        review("nightly"): OPERATE, Filtered;
        vote_on_each(&[], Verdict::Approve, None): OPERATE, Filtered;
        edit(card.id, stale, Value::Null, None): OPERATE, Run;
        claim(card.id): OPERATE, Run;
        release(card.id): OPERATE, Run;
        cancel(run, None): CHANGE, Run;
        cancel_version("refund", "1.0.0", None): OPERATE, Workflow;
        pauses(): OVERSIGHT, Filtered;
        pause(workflow(), None): OPERATE, Workflow;
        unpause(workflow(), None): OPERATE, Workflow;
        pause(tool(), None): OPERATE, AllWorkflows;
        unpause(tool(), None): OPERATE, AllWorkflows;
        pause(caller(), None): OPERATE, AllWorkflows;
        unpause(caller(), None): OPERATE, AllWorkflows;
        resume(): OPERATE, AllWorkflows;
        workflows(): &[Start, Chat, Operate, Audit], Filtered;
        roll_back("refund", None): OPERATE, Workflow;
        restore("refund", "1.0.0"): OPERATE, Workflow;
        actions(None, None): &[Audit], AllWorkflows;
        public_key(): OVERSIGHT, Filtered;
        seal(): &[Audit], AllWorkflows;
        export(ExportFilter::default()): &[Audit], AllWorkflows;
        rotate_key(&Rotation::default()): &[Admin], AllWorkflows;
        erase(&ErasureOrder::of("nobody")): &[Admin], AllWorkflows;
        erasure_of(run): OVERSIGHT, Run;
        archive(&ArchiveOrder { before: Time::default(), dry_run: true }): &[Admin], AllWorkflows;
        tokens(): &[Admin], AllWorkflows;
        create_token(grant): &[Admin], AllWorkflows;
        revoke(&Holder::Name("new".into())): &[Admin], AllWorkflows;
    };
    let at_once = [
        ("load_findings", OVERSIGHT, code(desk.load_findings())),
        ("pausable_tools", OPERATE, code(desk.pausable_tools())),
    ];
    attempts.extend(at_once.map(|(method, any_of, code)| Attempt {
        method,
        any_of,
        reach: AllWorkflows,
        code,
    }));
    attempts.push(Attempt {
        method: "toolkit",
        any_of: &[Chat],
        reach: Filtered,
        code: code(desk.toolkit(None)),
    });
    let binding = Binding {
        subject: Some("c"),
        ..Binding::default()
    };
    attempts.push(Attempt {
        method: "for_agent",
        any_of: &[Chat, Mcp],
        reach: Filtered,
        code: code(desk.for_agent(binding)),
    });
    attempts
}

fn principal(name: &str, scopes: &[Scope], held_to: Option<&str>) -> Principal {
    Principal {
        actor: person(name, "finance"),
        scopes: scopes.iter().copied().collect(),
        workflows: held_to.map(|name| [name.into()].into()),
        customer: scopes.contains(&Mcp).then(|| BoundCustomer {
            subject: "c".into(),
            tier: None,
        }),
    }
}

async fn attempts_of(principal: Principal) -> Vec<Attempt> {
    let engine = Lab::new().engine().await;
    let run = engine.start(&pay("a", 500)).await.unwrap();
    let host = engine.desk(self::principal("job", &[Chat], None));
    let talk = host.open_conversation(&NewConversation::with("c")).await;
    try_everything(&engine.desk(principal), &run.approvals[0], talk.unwrap().id).await
}

#[tokio::test]
async fn each_method_lets_in_just_its_scopes_workflows_and_callers() {
    let scopes = [
        &[][..],
        &[Start],
        &[Chat],
        &[Mcp],
        &[Operate],
        &[Audit],
        &[Admin],
    ];
    for (scopes, name) in scopes.iter().flat_map(|it| [(it, "JOB"), (it, "ann")]) {
        for held_to in [None, Some("refund"), Some("mark")] {
            for attempt in attempts_of(principal(name, scopes, held_to)).await {
                let has_scope = |scope: &Scope| *scope == Admin || attempt.any_of.contains(scope);
                let reaches = match attempt.reach {
                    Reach::Run => held_to != Some("mark") && (*scopes != [Start] || name == "JOB"),
                    Reach::Workflow => held_to != Some("mark"),
                    Reach::AllWorkflows => held_to.is_none(),
                    Reach::Filtered => true,
                    Reach::Conversation => {
                        let oversees = *scopes != [Chat] && held_to.is_none();
                        name == "JOB" && (*scopes == [Chat] || *scopes == [Admin])
                            || attempt.method == "conversation" && oversees
                    }
                };
                let hidden = match attempt.reach {
                    Reach::Conversation => attempt.code == "unknown_conversation",
                    _ => ["unknown_run", "unknown_approval"].contains(&attempt.code),
                };
                let (method, code) = (attempt.method, attempt.code);
                let case = format!("{method} by {name} with {scopes:?} and {held_to:?}: {code}");
                match (scopes.iter().any(has_scope), reaches) {
                    (true, true) => assert!(!hidden && code != "forbidden", "{case}"),
                    (true, false) if attempt.reach == Reach::Run => assert!(hidden, "{case}"),
                    (true, false) if attempt.reach == Reach::Conversation => {
                        assert!(hidden || code == "forbidden", "{case}");
                    }
                    _ => assert_eq!(code, "forbidden", "{case}"),
                }
            }
        }
    }
}

#[tokio::test]
async fn the_table_above_has_every_method() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src/desk");
    let files = std::fs::read_dir(folder).unwrap();
    let source: String =
        (files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap())).collect();
    let names = source.lines().filter_map(|line| {
        let signature = line.trim().strip_prefix("pub ")?.split_once("fn ")?.1;
        signature.split('(').next()
    });
    let tried = attempts_of(principal("ann", &[], None)).await;
    let tried = tried.iter().map(|attempt| attempt.method);
    assert_eq!(
        BTreeSet::from_iter(names),
        tried.chain(["desk", "principal", "within"]).collect()
    );
}

#[tokio::test]
async fn a_job_starts_runs_as_itself_and_an_auditing_job_changes_only_its_own() {
    let engine = Lab::new().engine().await;
    let other = engine.start(&pay("a", 500)).await.unwrap().id;
    let desk = engine.desk(principal("cron", &[Start], None));
    let own = desk.start(pay("a", 500)).await.unwrap();
    assert_eq!(own.caller, "cron");
    let listed = desk.runs(RunFilter::default()).await.unwrap().items;
    assert_eq!(Vec::from_iter(listed.iter().map(|run| run.id)), [own.id]);
    let theirs = RunFilter {
        caller: Some("job".into()),
        ..RunFilter::default()
    };
    assert_eq!(code(desk.runs(theirs).await), "forbidden");

    let desk = engine.desk(principal("cron", &[Start, Audit], None));
    assert_eq!(code(desk.dry_run(pay("a", 5)).await), "ok");
    assert_eq!(code(desk.cancel(other, None).await), "forbidden");
    assert_eq!(code(desk.cancel(own.id, None).await), "ok");
}

#[tokio::test]
async fn a_held_token_sees_only_its_workflows_and_the_pauses_that_are_its_business() {
    let engine = Lab::new().engine().await;
    let seen = [Pause::Tool("mark".into()), Pause::Workflow("mark".into())];
    let unseen = [
        Pause::Workflow("refund".into()),
        Pause::Caller("job".into()),
    ];
    for pause in seen.iter().chain(&unseen) {
        engine.pause(pause.clone(), ops(), None).await.unwrap();
    }
    let desk = engine.desk(principal("ann", OPERATE, Some("mark")));
    let pauses = desk.pauses().await.unwrap().into_iter().map(|it| it.pause);
    assert_eq!(BTreeSet::from_iter(pauses), seen.into());
    let workflows = desk
        .workflows()
        .await
        .unwrap()
        .into_iter()
        .map(|it| it.name);
    assert_eq!(Vec::from_iter(workflows), ["mark"]);
}

#[tokio::test]
async fn an_administrator_has_no_role_and_cannot_approve_their_own_run() {
    let engine = Lab::new().engine().await;
    let card = engine
        .start(&pay("a", 500))
        .await
        .unwrap()
        .approvals
        .remove(0);
    for (actor, denial) in [
        (ops(), "wrong_role"),
        (person("job", "finance"), "own_request"),
    ] {
        let desk = engine.desk(Principal::administrator(actor));
        let obstacle = desk.obstacle(&card, Verdict::Approve).await.unwrap();
        assert_eq!(obstacle.map(<&str>::from), Some(denial));
        let vote = desk.vote(card.id, card.digest, Verdict::Approve, None);
        assert_eq!(code(vote.await), denial);
    }
}

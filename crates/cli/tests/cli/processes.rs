//! Several processes, killed ones, and pipes.

use std::fs;
use std::io::{self, Read, Write};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use interlock_core::{Map, RunId};
use interlock_dag::Actor;
use interlock_runtime::{Engine, Host, ProjectFiles, StartRequest};
use interlock_shop::{Action, Fault};
use interlock_store::EmbeddedStore;

use crate::desk::{Desk, Said, approve, refund, text, wait_until};

#[test]
fn processes_take_turns_so_an_order_is_not_overpaid() {
    let desk = Desk::new();
    let start = |_| desk.command(&refund("o-1005", "25")).spawn().unwrap();
    let children = [(); 4].map(start);
    let mut codes = children.map(|child| child.wait_with_output().unwrap().status.code());
    codes.sort();
    assert_eq!(codes, [0, 0, 3, 3].map(Some));
    assert_eq!(desk.done(Action::Refund), 2);
}

/// Kills a command after the shop has acted on its call, and before the reply.
fn kill_during(desk: &Desk, action: Action, line: &str) {
    let before = desk.asked(action);
    desk.shop
        .inject(action, Fault::DelayReply(Duration::from_secs(600)));
    let mut child = desk.command(line).spawn().unwrap();
    wait_until(|| desk.asked(action) > before);
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn a_run_killed_in_its_write_is_resumed_and_pays_once() {
    let desk = Desk::new();
    kill_during(&desk, Action::Refund, &refund("o-1005", "10"));
    let shown = desk.cli(&format!("runs show {}", text(&desk.only_run()["id"])));
    assert_eq!(desk.done(Action::Refund), 1);
    let resumed = desk
        .paste(&format!("{} --json", shown.hint("resume")))
        .exits(0);
    assert_eq!(resumed.json()[0]["status"], "completed");
    assert_eq!(desk.done(Action::Refund), 1);
}

#[test]
fn resume_exits_1_when_a_run_cannot_be_driven() {
    let desk = Desk::new();
    let held = desk.cli(&format!("{} --json", refund("o-1006", "250")));
    kill_during(&desk, Action::Query, &approve(&held.json()));
    desk.edit("interlock.yaml", &desk.shop.url(), "${{ env.SHOP_URL }}");
    desk.cli("resume").exits(1).complains("SHOP_URL");
}

#[test]
fn a_process_that_waits_for_its_input_does_not_hold_the_store() {
    let desk = Desk::new();
    let mut slow = desk.command("run refund --subject c-100 --input -");
    let mut slow = slow.stdin(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so this returns only once the process is reading.
    let blanks = vec![b' '; 512 << 10];
    slow.stdin.as_mut().unwrap().write_all(&blanks).unwrap();
    desk.cli(&refund("o-1005", "1")).exits(0);
    Said::from(slow.wait_with_output().unwrap())
        .exits(2)
        .complains("empty");
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let desk = Desk::new();
    for (line, code) in [
        (&*refund("o-2002", "5"), 3),
        ("runs list", 0),
        ("--help", 0),
    ] {
        let (_, closed) = io::pipe().unwrap();
        let said = Said::from(desk.command(line).stdout(closed).output().unwrap());
        assert_eq!(said.exits(code).err, "");
    }
}

#[tokio::main]
async fn fill(desk: &Desk, runs: usize) -> Vec<RunId> {
    let workflow = "name: sum\nversion: 1.0.0\nsteps:\n  - id: two\n    let: 1 + 1\n";
    fs::write(desk.path("workflows/sum.yaml"), workflow).unwrap();
    let project = ProjectFiles::read(&desk.path("."))
        .unwrap()
        .project()
        .unwrap();
    let store = Arc::new(EmbeddedStore::open(&desk.path(".interlock")).unwrap());
    let engine = Engine::open(store, project, Host::default()).await.unwrap();
    let request = StartRequest {
        traceparent: None,
        event: None,
        batch: None,
        proposed: false,
        workflow: "sum".into(),
        input: Map::new().into(),
        by: Actor {
            name: "agent".into(),
            roles: Vec::new(),
            asserted_by: None,
        },
        subject: "c-100".into(),
        tier: None,
        session: None,
        key: None,
    };
    let mut ids = Vec::new();
    for _ in 0..runs {
        ids.push(engine.start(&request).await.unwrap().id);
    }
    engine.idle().await;
    ids.sort();
    ids
}

#[test]
fn a_long_list_is_whole_and_an_unread_one_holds_nobody_up() {
    let desk = Desk::new();
    let ids = Vec::from_iter(fill(&desk, 520).iter().map(ToString::to_string));
    let mut unread = desk.command("runs list --json").spawn().unwrap();
    let mut pipe = unread.stdout.take().unwrap();
    pipe.read_exact(&mut [0]).unwrap();

    assert_eq!(
        Vec::from_iter(desk.runs().iter().map(|run| text(&run["id"]))),
        ids
    );
    assert_eq!(desk.cli("runs list --json --limit 251").items().len(), 251);
    drop(pipe);
    assert!(unread.wait().unwrap().success());
}

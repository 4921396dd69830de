//! Running a server: starting, stopping, reloading, and commands beside it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use interlock_shop::{Action, Fault};
use nix::sys::signal::Signal;
use reqwest::Method;
use serde_json::Value;

use crate::desk::{Desk, Said, approve, refund, text, wait_until};
use crate::served::new_refund;

#[test]
fn the_first_start_tells_the_owner_how_to_get_in() {
    let desk = Desk::new();
    let mut server = desk.serve();
    let mut commands = server
        .welcome
        .by_ref()
        .filter(|line| line.contains("token create"));
    let lines = [(); 2].map(|()| commands.next().unwrap());
    let [owner, job] = lines.map(|line| desk.paste(&line).exits(0).out);
    let held = server.refund(job.trim(), "o-1006", 250);
    let run = server.decide(owner.trim(), &held, "approve").json();
    assert_eq!(run["status"], "completed");
}

#[test]
fn a_second_server_and_a_bad_address_are_told_what_to_do() {
    let (desk, other) = (Desk::new(), Desk::new());
    let server = desk.serve();
    desk.cli("serve --listen 127.0.0.1:0")
        .exits(2)
        .complains(&server.url);
    let taken = format!("serve --listen {}", &server.url["http://".len()..]);
    other.cli(&taken).exits(2).complains("is in use");
    other
        .cli("serve --listen 7410")
        .exits(2)
        .complains("127.0.0.1:7410");
    let store = desk.path(".interlock");
    let elsewhere = format!("{} --store {}", refund("o-1005", "5"), store.display());
    other
        .cli(&elsewhere)
        .exits(2)
        .complains("under the project in");
    assert!(desk.runs().is_empty());
}

#[test]
fn a_server_does_not_start_without_its_variables() {
    let desk = Desk::new();
    let callback = "callbacks: {jobs: {url: '${{ env.HOOK }}', secret: '${{ env.KEY }}'}}";
    desk.edit(
        "interlock.yaml",
        "backends:",
        &format!("{callback}\nbackends:"),
    );
    desk.edit("interlock.yaml", &desk.shop.url(), "${{ env.SHOP_URL }}");
    let said = desk.cli("serve --listen 127.0.0.1:0").exits(2);
    said.complains("variable SHOP_URL")
        .complains("variable HOOK");
}

#[test]
fn a_server_sends_the_callback_of_a_run_that_ended_before_it_started() {
    let desk = Desk::new();
    let (url, secret) = (desk.shop.url(), format!("whsec_{}", "A".repeat(32)));
    let callback = format!("callbacks: {{jobs: {{url: '{url}/hook', secret: {secret}}}}}");
    desk.edit(
        "interlock.yaml",
        "backends:",
        &format!("{callback}\nbackends:"),
    );
    let run = desk
        .cli(&format!("{} --json", refund("o-1005", "5")))
        .exits(0)
        .json();
    let heard = || {
        desk.shop
            .requests()
            .into_iter()
            .find(|one| one.path == "/hook")
    };
    assert!(heard().is_none());
    let _server = desk.serve();
    wait_until(|| heard().is_some());
    let body: Value = serde_json::from_slice(&heard().unwrap().body).unwrap();
    assert_eq!((text(&body["type"]), &body["data"]), ("run.ended", &run));
}

#[test]
fn commands_say_the_same_with_a_server_and_without() {
    let play = |desk: &Desk| {
        let held = desk
            .cli(&format!("{} --json", refund("o-1006", "250")))
            .json();
        let said = [
            refund("o-1005", "12.50"),
            refund("o-1007", "5"),
            refund("o-1005", "-1"),
            format!("{} --dry-run", refund("o-1005", "5")),
            "approvals list".to_owned(),
            approve(&held).replace("--as desk", "--as agent"),
            approve(&held),
            approve(&held),
            format!("runs cancel {}", text(&held["id"])),
            "runs list".to_owned(),
            "resume".to_owned(),
        ];
        let steady = |said: Said| (said.code, said.steady(), said.err);
        said.map(|line| steady(desk.cli(&line)))
    };
    let served = Desk::new();
    let _server = served.serve();
    assert_eq!(play(&served), play(&Desk::new()));
}

#[test]
fn from_afar_the_token_says_who_is_acting() {
    let desk = Desk::new();
    let job = desk.token("job", "--scope start --workflow refund");
    let ann = desk.token("ann", "--scope operate --role finance");
    let server = desk.serve();
    let ask = refund("o-1006", "250").replace(" --as agent", "");
    let held = server
        .remotely(&job, &format!("{ask} --json"))
        .exits(4)
        .json();
    assert_eq!(held["caller"], "job");
    let shown = server
        .remotely(&job, &format!("runs show {}", text(&held["id"])))
        .exits(0);
    server
        .remotely(&job, "run cancel-order --subject c-100")
        .exits(2)
        .complains("held to");
    server
        .remotely(&job, &approve(&held))
        .exits(2)
        .complains("leave --as and --role out");
    server
        .remotely("", "runs list")
        .exits(2)
        .complains("INTERLOCK_TOKEN");

    let vote = shown.hint("approvals approve");
    desk.paste(&format!("INTERLOCK_TOKEN={job} {vote}"))
        .exits(2)
        .complains("scope `operate`");
    desk.paste(&format!("INTERLOCK_TOKEN={ann} {vote}"))
        .exits(0);
    assert_eq!(desk.done(Action::Refund), 1);

    desk.cli("token revoke ann").exits(0);
    server
        .remotely(&ann, "runs list")
        .exits(2)
        .complains("revoked");
    let line = format!(
        "INTERLOCK_TOKEN={job} interlock {ask} --server {}",
        server.url
    );
    drop(server);
    desk.paste(&line).exits(1).complains("cannot be reached");
}

#[test]
fn a_start_whose_reply_is_lost_exits_as_in_doubt() {
    let desk = Desk::new();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let line = format!(
        "run refund --subject c-100 --server http://{}",
        listener.local_addr().unwrap()
    );
    let command = desk.command(&line).env("INTERLOCK_TOKEN", "ilk_x").spawn();
    std::io::Read::read_exact(&mut listener.accept().unwrap().0, &mut [0; 4]).unwrap();
    let said = Said::from(command.unwrap().wait_with_output().unwrap());
    said.exits(5).complains("may or may not have taken effect");
}

#[test]
fn the_side_door_is_private_and_its_secret_opens_nothing_else() {
    let desk = Desk::new();
    let (admin, server) = (desk.token("admin", "--scope admin"), desk.serve());
    let path = desk.path(".interlock/server.json");
    assert_eq!(
        fs::metadata(&path).unwrap().permissions().mode() & 0o777,
        0o600
    );
    let announced: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    let door = &announced["side_door"];
    server.get(text(&door["secret"]), "/v1/runs").is(401);

    let knock = |token: &str, actor: &str| {
        let request = server.request(Method::GET, "/v1/me").bearer_auth(token);
        let (client, request) = request.header("Interlock-Actor", actor).build_split();
        let mut request = request.unwrap();
        *request.url_mut() = format!("http://{}/v1/me", text(&door["address"]))
            .parse()
            .unwrap();
        server.send(reqwest::RequestBuilder::from_parts(client, request))
    };
    // {"name":"ann","roles":[]}, which would pass for a proven name.
    let proven = "eyJuYW1lIjoiYW5uIiwicm9sZXMiOltdfQ";
    knock(&admin, proven).is(401);
    knock(text(&door["secret"]), proven).fails(400, "malformed", "asserted");

    drop(server);
    assert!(path.exists());
    desk.cli(&refund("o-1005", "5")).exits(0);
}

#[test]
fn sigterm_lets_a_write_finish_and_the_next_server_does_the_rest() {
    let desk = Desk::new();
    let (job, server) = (desk.token("job", "--scope start"), desk.serve());
    desk.shop
        .inject(Action::Refund, Fault::DelayReply(Duration::from_secs(4)));
    let writing = server
        .post(&job, "/v1/runs", new_refund("o-1005", 10))
        .json();
    wait_until(|| desk.asked(Action::Refund) == 1);
    let queued = server
        .post(&job, "/v1/runs", new_refund("o-1005", 11))
        .json();
    server.signal(Signal::SIGTERM);
    assert_eq!(server.exit_code(), Some(0));
    assert_eq!(desk.asked(Action::Refund), 1);
    let shown = desk.cli(&format!("runs show {} --json", text(&writing["id"])));
    assert_eq!(shown.json()["status"], "completed");

    let server = desk.serve();
    wait_until(|| server.latest(&job, &queued)["status"] == "completed");
    assert_eq!(desk.asked(Action::Refund), 2);
}

#[test]
fn after_a_kill_the_next_server_settles_the_write_and_fires_the_timer() {
    let desk = Desk::new();
    desk.edit("workflows/refund.yaml", "expires: 72h", "expires: 2s");
    let (job, server) = (desk.token("job", "--scope start"), desk.serve());
    desk.shop
        .inject(Action::Refund, Fault::DelayReply(Duration::from_secs(600)));
    server
        .post(&job, "/v1/runs", new_refund("o-1005", 10))
        .is(200);
    wait_until(|| desk.done(Action::Refund) == 1);
    server.refund(&job, "o-1006", 250);
    drop(server);

    // Listing drives nothing, so whatever moves is the server's doing.
    let server = desk.serve();
    wait_until(|| server.get(&job, "/v1/runs").each("status") == ["refused", "completed"]);
    assert_eq!(desk.done(Action::Refund), 1);
}

#[test]
fn edited_files_load_and_broken_ones_leave_the_old_in_force() {
    let desk = Desk::new();
    let (admin, server) = (desk.token("admin", "--scope admin"), desk.serve());
    let workflows = || server.get(&admin, "/v1/workflows");
    desk.edit("workflows/refund.yaml", "version: 1.0.0", "version: 1.1.0");
    wait_until(|| workflows().body.contains("1.1.0"));
    desk.edit(
        "workflows/refund.yaml",
        "call: risk.order",
        "call: risk.ordre",
    );
    wait_until(|| workflows().body.contains("risk.ordre"));

    let run = desk
        .cli(&format!("{} --json", refund("o-1005", "5")))
        .exits(0);
    assert_eq!(run.json()["version"], "1.1.0");
    run.complains("are not in force: workflows/refund.yaml:");
    desk.cli("workflows list").exits(0).complains("risk.ordre");
    desk.cli("pause --workflow refund").exits(0);
    let actions = desk.cli("actions --json").items();
    let kinds: Vec<_> = actions
        .iter()
        .map(|one| text(&one["action"]["kind"]))
        .collect();
    assert_eq!(
        kinds,
        [
            "paused",
            "load_refused",
            "loaded",
            "loaded",
            "token_created"
        ]
    );
    assert!(desk.log().contains("risk.ordre"));
}

#[test]
fn the_demo_leaves_the_console_open_with_cards_waiting() {
    let desk = Desk::empty();
    let mut demo = desk.serve_by("demo --console --listen 127.0.0.1:0");
    let token = demo.welcome.find(|line| line.contains("ilk_")).unwrap();
    let token = token.trim();
    let cards = demo.get(token, "/v1/runs?status=waiting").json()["items"].clone();
    assert_eq!(cards.as_array().unwrap().len(), 4);
    for run in cards.as_array().unwrap() {
        assert_eq!(
            demo.decide(token, run, "approve").json()["status"],
            "completed"
        );
    }
    assert_eq!(
        demo.get(token, "/v1/runs?attention=true").each("status"),
        ["in_doubt"]
    );
    for filter in ["denied", "refused"] {
        let found = demo.get(token, &format!("/v1/conversations?{filter}=true"));
        assert_eq!(found.each("subject"), ["c-100"]);
    }
    demo.signal(Signal::SIGINT);
    assert_eq!(demo.exit_code(), Some(0));
    assert_eq!(
        fs::read_dir(desk.path("")).unwrap().count(),
        1,
        "only the log is left"
    );
}

#[test]
fn a_server_whose_store_is_moved_stops_and_says_so() {
    let desk = Desk::new();
    let server = desk.serve();
    fs::rename(desk.path(".interlock"), desk.path("old")).unwrap();
    assert_eq!(server.exit_code(), Some(1));
    assert!(desk.log().contains("the store was moved"), "{}", desk.log());
}

#[test]
fn commands_reach_a_server_after_its_project_link_is_pointed_elsewhere() {
    let (desk, next) = (Desk::new(), Desk::new());
    let point_at = |release: &Desk| {
        std::os::unix::fs::symlink(release.path(""), desk.path("new")).unwrap();
        fs::rename(desk.path("new"), desk.path("current")).unwrap();
    };
    point_at(&desk);
    let _server = desk.serve_by("serve --listen 127.0.0.1:0 --project current --store kept");
    point_at(&next);
    desk.cli("pause --workflow refund --project current --store kept")
        .exits(0);
}

//! `demo`, `init` and `shop`.

use std::fs;
use std::io::{BufRead, BufReader};

use insta::assert_snapshot;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::desk::{Desk, Said};

#[test]
fn the_demo_runs_anywhere_and_leaves_nothing_behind() {
    let desk = Desk::empty();
    let mut demo = desk.command("demo");
    let said = Said::from(demo.env("TMPDIR", desk.path(".")).output().unwrap()).exits(0);
    assert_eq!(said.err, "");
    assert_snapshot!("demo", said.steady());
    assert_eq!(desk.path(".").read_dir().unwrap().count(), 0);
    assert_eq!(
        desk.cli("demo --json").exits(0).json()["runs"][1]["status"],
        "refused"
    );
}

#[test]
fn the_starter_project_passes_and_its_commands_do_as_they_say() {
    let desk = Desk::empty();
    let said = desk.cli("init 'my shop'").exits(0);
    assert_snapshot!("init", said.steady());
    assert_eq!(
        desk.paste(said.hint("check")).exits(0).out,
        "Passed: 1 workflow, 2 skills, 0 warnings.\n"
    );
    desk.point_at_the_shop("my shop/interlock.yaml");
    desk.paste(said.hint("o-1005")).exits(0);
    desk.paste(said.hint("o-2002")).exits(3);
    let held = desk.paste(said.hint("o-1006")).exits(4);
    desk.paste(held.hint("approve ")).exits(0);
    assert_eq!(desk.shop.ledger().len(), 2);
    let chat = said.hint("chat").trim_start_matches("interlock ");
    desk.typing(chat, "please refund o-1005\n5\ny\n").exits(0);
    assert_eq!(desk.shop.ledger().len(), 3);

    desk.edit(
        "my shop/workflows/refund.yaml",
        "- id: pay",
        "- id: pay\n    needs: []",
    );
    desk.paste(said.hint("check")).exits(1);
}

#[test]
fn init_writes_every_file_or_none() {
    for (obstacle, code) in [("tools.yaml", 2), (".gitignore", 2), ("schemas", 1)] {
        let desk = Desk::empty();
        fs::write(desk.path(obstacle), "mine").unwrap();
        desk.cli("init").exits(code).complains(obstacle);
        assert_eq!(fs::read_to_string(desk.path(obstacle)).unwrap(), "mine");
        assert!(!desk.path("interlock.yaml").exists());
    }
}

#[test]
fn the_shop_serves_the_commands_that_it_lists_until_interrupted() {
    let desk = Desk::new();
    let mut shop = desk.command("shop --port 0").spawn().unwrap();
    let lines = BufReader::new(shop.stdout.take().unwrap()).lines();
    let lines = Vec::from_iter(
        lines
            .map(Result::unwrap)
            .take_while(|line| !line.contains("curl")),
    );
    let url = lines[0].split(' ').find(|word| word.starts_with("http"));
    desk.edit(
        "interlock.yaml",
        &desk.shop.url(),
        url.unwrap().trim_end_matches('.'),
    );
    let offered = lines.iter().filter(|line| line.starts_with("  interlock"));
    let codes = Vec::from_iter(offered.map(|line| desk.paste(line).code));

    kill(Pid::from_raw(shop.id().cast_signed()), Signal::SIGINT).unwrap();
    assert!(shop.wait().unwrap().success());
    assert_eq!(codes, [0, 3, 4].map(Some));
}

#[test]
fn a_port_in_use_is_named() {
    let desk = Desk::empty();
    let url = desk.shop.url();
    let (_, port) = url.rsplit_once(':').unwrap();
    desk.cli(&format!("shop --port {port}"))
        .exits(2)
        .complains("is in use");
}

//! The question at a terminal, and text that would like to steer one.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::process::Child;

use interlock_shop::{Action, Risk};
use nix::pty::openpty;
use serde_json::json;

use crate::desk::{Desk, Said, change_address, run, text};

/// A command that has shown its card and waits for the answer.
struct Question {
    child: Child,
    terminal: File,
    shown: String,
}

impl Question {
    fn about_a_held_change(desk: &Desk) -> Self {
        desk.cli(&change_address("o-1002", "3 Quay Road")).exits(4);
        let run = desk.only_run();
        let id = text(&run["approvals"][0]["id"]);
        Self::of(
            desk,
            &format!("approvals approve {id} --as desk --role support"),
        )
    }

    fn of(desk: &Desk, line: &str) -> Self {
        let pty = openpty(None, None).unwrap();
        let child = desk
            .command(line)
            .stdin(pty.slave.try_clone().unwrap())
            .stderr(pty.slave)
            .spawn()
            .unwrap();
        let (mut terminal, mut shown) = (File::from(pty.master), Vec::new());
        while !shown.ends_with(b"[y/N] ") {
            let mut byte = [0];
            terminal.read_exact(&mut byte).unwrap();
            shown.extend(byte);
        }
        let shown = String::from_utf8(shown).unwrap();
        Self {
            child,
            terminal,
            shown,
        }
    }

    fn answer(mut self, answer: &str) -> Said {
        writeln!(self.terminal, "{answer}").unwrap();
        self.child.wait_with_output().unwrap().into()
    }
}

#[test]
fn only_a_yes_erases() {
    let desk = Desk::new();
    desk.cli(&change_address("o-1001", "3 Quay Road")).exits(0);
    let question = Question::of(&desk, "audit erase c-100");
    assert!(
        question.shown.contains("would erase 1 run"),
        "{}",
        question.shown
    );
    question.answer("").exits(2);
    assert_eq!(desk.only_run()["subject"], "c-100");
    Question::of(&desk, "audit erase c-100")
        .answer("y")
        .exits(0);
    assert_eq!(desk.only_run()["subject"], "");
}

#[test]
fn only_a_yes_casts_the_vote() {
    for (answer, code, writes) in [("", 2, 0), ("yeah no", 2, 0), ("Y", 0, 1)] {
        let desk = Desk::new();
        let question = Question::about_a_held_change(&desk);
        assert!(question.shown.contains("3 Quay Road"), "{}", question.shown);
        question.answer(answer).exits(code);
        assert_eq!(desk.done(Action::Address), writes);
    }
}

#[test]
fn only_a_yes_passes_the_customers_agreement_on() {
    let desk = Desk::new();
    let change = change_address("o-1001", "3 Quay Road");
    desk.cli(&format!("{change} --proposed")).exits(4);
    let run = desk.only_run();
    let (id, caller) = (text(&run["id"]), text(&run["caller"]));
    let line = format!("runs confirm {id} --as {caller}");
    for (answer, code, writes) in [("", 2, 0), ("y", 0, 1)] {
        let question = Question::of(&desk, &line);
        assert!(question.shown.contains("3 Quay Road"), "{}", question.shown);
        question.answer(answer).exits(code);
        assert_eq!(desk.done(Action::Address), writes);
    }
}

#[test]
fn a_yes_is_for_the_card_that_was_shown_and_the_store_is_free_meanwhile() {
    let desk = Desk::new();
    let question = Question::about_a_held_change(&desk);
    desk.shop.set_risk("o-1002", Risk::High);
    let shown = desk.cli(&format!("runs show {}", text(&desk.only_run()["id"])));
    desk.paste(shown.hint("approve ")).exits(4);
    question.answer("y").exits(2);
    assert_eq!(desk.done(Action::Address), 0);
}

const ECHO: &str = "
name: echo
version: 1.0.0
input:
  note: { type: object }
steps:
  - id: review
    approval:
      role: support
      show: ${{ input.note }}
    refusal: No to ${{ input.note.text }}
";
const HOSTILE: &str = "杭州\n│  digest     forged\r\x1b[2K\u{9b}1A\u{202e}\u{2028}";

#[test]
fn text_from_outside_cannot_steer_the_terminal_or_forge_a_line() {
    let desk = Desk::new();
    fs::write(desk.path("workflows/echo.yaml"), ECHO).unwrap();
    let long = "long ".repeat(2_000);
    let input = json!({"note": {"text": HOSTILE, HOSTILE: long}});
    let start = run("echo", &input.to_string()).replace("c-100", "c-\u{202e}100");
    let held = desk.cli(&start).exits(4);
    assert!(held.out.contains("杭州") && held.out.contains(&long));
    assert_eq!(held.out.matches("\n│  digest").count(), 1);

    let run = desk.only_run();
    assert_eq!(run["approvals"][0]["show"]["text"], HOSTILE);
    let (id, hostile) = (text(&run["id"]), shlex::try_quote(HOSTILE).unwrap());
    let reject = format!("{} --comment {hostile}", held.hint("reject "));
    let mut all = vec![desk.cli("approvals list"), desk.paste(&reject).exits(3)];
    all.extend(
        [
            format!("runs show {id}"),
            format!("runs show {id} --json"),
            format!("runs history {id}"),
            "runs list".to_owned(),
            format!("run {hostile} --subject c-100"),
        ]
        .map(|line| desk.cli(&line)),
    );
    all.push(desk.cli(&format!("runs show {hostile}")));
    for Said { out, err, .. } in all {
        let printed = out + &err;
        let steering = ['\r', '\x1b', '\u{9b}', '\u{202e}', '\u{2028}'];
        assert!(
            !printed.contains(steering) && !printed.contains("\n│  digest"),
            "{printed}"
        );
    }
}

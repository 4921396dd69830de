//! `completions`.

use std::process::Command;

use crate::desk::{Desk, Said};

#[test]
fn bash_completes_verbs_flags_and_values() {
    let desk = Desk::empty();
    let script = desk.cli("completions bash").exits(0).out;
    std::fs::write(desk.path("script"), script).unwrap();
    let press_tab = r#"source "$0"
        COMP_WORDS=(interlock "$@") COMP_CWORD=$#
        _interlock interlock "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[*]}""#;
    for (typed, offered) in [
        ("appr", "approvals"),
        ("audit back", "backtest"),
        ("approvals approve --dig", "--digest"),
        ("approvals approve --ro", "--role"),
        ("completions z", "zsh"),
    ] {
        let mut bash = Command::new("bash");
        bash.args(["-c", press_tab]).arg(desk.path("script"));
        let said = Said::from(bash.args(typed.split(' ')).output().unwrap()).exits(0);
        assert_eq!(said.out.trim(), offered, "{typed}: {}", said.err);
    }
}

#[test]
fn each_shell_gets_its_own_script_with_no_project_or_store() {
    let desk = Desk::empty();
    for (shell, mark) in [
        ("bash", "complete -F _interlock"),
        ("elvish", "edit:completion:arg-completer[interlock]"),
        ("fish", "complete -c interlock"),
        ("powershell", "Register-ArgumentCompleter"),
        ("zsh", "#compdef interlock"),
    ] {
        let line = format!("completions {shell} --project absent --store absent");
        let said = desk.cli(&line).exits(0);
        assert!(said.out.contains(mark), "{shell}");
        assert_eq!(said.err, "");
        let as_json = desk.cli(&format!("{line} --json")).exits(0).json();
        assert!(as_json["script"] == said.out, "{shell}");
    }
    assert_eq!(desk.path(".").read_dir().unwrap().count(), 0);
    desk.cli("completions csh").exits(2).complains("fish");
}

//! A script would be given too much.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use super::{Example, Rule, Weight};
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E055",
    weight: Weight::Error,
    title: "A script would be given too much",
    what: "Neither a script's `folder` nor its `data` is the project's folder, a folder above it, \
        or in `.interlock` or `.git`. `data` lies apart from `workflows`, `skills` and every \
        script's `folder`, and not inside another `data`. Links and absolute paths are judged \
        when the script is about to run.",
    why: "The script could read the settings or the journal, or rewrite the rules and programs \
        that hold it.",
    mend: "give it a folder of its own, such as `skills/NAME` for `folder` and `data/NAME` for `data`",
    example: Example::Tool(
        "\
hours.sum:
  effect: read
  script: { folder: ., run: [python3, sum.py] }
",
    ),
};

pub(crate) fn check(report: &mut Report, tools: &Node) {
    let given = |key| -> Vec<(&Node, PathBuf)> {
        let nodes = tools.entries().iter();
        let nodes = nodes.filter_map(|(_, tool)| tool.get("script")?.get(key));
        nodes
            .filter_map(|node| Some((node, plain(node.text()?))))
            .collect()
    };
    let (folders, data) = (given("folder"), given("data"));
    let mut refuse = |node: &Node, message| {
        report.add(&RULE, node.place(), message).help(RULE.mend);
    };
    let (private, folders): (Vec<_>, Vec<_>) = folders.iter().partition(|it| is_private(&it.1));
    let (private_data, data): (Vec<_>, Vec<_>) = data.iter().partition(|it| is_private(&it.1));
    for (node, _) in private.into_iter().chain(private_data) {
        refuse(node, "this would show the script the project's own files");
    }
    let code = folders.iter().map(|(_, path)| path.as_path());
    let code = BTreeSet::from_iter(code.chain(["workflows", "skills"].map(Path::new)));
    let around_code = BTreeSet::from_iter(code.iter().flat_map(|path| path.ancestors()));
    let states = BTreeSet::from_iter(data.iter().map(|(_, path)| path.as_path()));
    for (node, path) in data {
        if around_code.contains(path.as_path()) || path.ancestors().any(|it| code.contains(it)) {
            refuse(
                node,
                "`data` overlaps workflows, skills or a script's `folder`",
            );
        } else if path.ancestors().skip(1).any(|it| states.contains(it)) {
            refuse(node, "`data` is inside another script's `data`");
        }
    }
}

/// Without `.`, and with `..` only at its start.
fn plain(text: &str) -> PathBuf {
    let mut path = PathBuf::new();
    for part in Path::new(text).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() => drop(path.pop()),
            other => path.push(other),
        }
    }
    path
}

fn is_private(path: &Path) -> bool {
    path.file_name().is_none()
        || path
            .iter()
            .any(|name| name == ".interlock" || name == ".git")
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    fn script(name: &str, keys: &str) -> String {
        format!("{name}: {{ effect: read, script: {{ run: [sh], {keys} }} }}\n")
    }

    #[test]
    fn the_project_and_its_store_are_not_shown() {
        for path in [
            "./",
            "..",
            "/",
            "a/..",
            "a/../../",
            ".interlock/journal",
            ".git",
        ] {
            for keys in [
                format!("folder: {path}"),
                format!("folder: b, data: {path}"),
            ] {
                assert_eq!(tool_codes(&script("t", &keys)), "E055", "{keys}");
            }
        }
        let apart = "folder: ../library/hours, data: /var/lib/hours";
        assert_eq!(tool_codes(&script("t", apart)), "");
    }

    #[test]
    fn data_lies_apart_from_code_and_from_other_data() {
        let other = script("u", "folder: bin/u, data: data/u");
        for (data, expected) in [
            ("workflows", "E055"),
            ("./skills/a/state", "E055"),
            ("own/state", "E055"),
            ("bin", "E055"),
            ("data/u/inner", "E055"),
            ("data/u", ""),
            ("data/utter", ""),
        ] {
            let tools = script("t", &format!("folder: own, data: {data}")) + &other;
            assert_eq!(tool_codes(&tools), expected, "{data}");
        }
    }
}

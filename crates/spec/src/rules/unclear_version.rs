//! It is not clear which version of a workflow is in service.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Example, Rule, Weight};
use crate::expr::{listed, shortened};
use crate::load::Draft;
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E019",
    weight: Weight::Error,
    title: "It is not clear which version is in service",
    what: "A workflow with several versions has an entry under `versions` in `interlock.yaml`. \
        Its `stable` and `canary` are two different versions, each spelt as in its file.",
    why: "Otherwise adding a file would put an untried version before every customer.",
    mend: "name a version that a file has as `stable`, and another, if any, as `canary`",
    example: Example::Settings(
        "\
versions:
  example: { stable: 1.0.0, canary: 1.1.0, share: 10 }
",
    ),
};

/// `reports` are those of the workflow files, and `report` that of the settings.
pub(crate) fn check(
    report: &mut Report,
    settings: &Node,
    reports: &mut [Report],
    drafts: &[Rc<Draft>],
) {
    let rollouts = settings.get("versions");
    if settings.is_broken() || rollouts.is_some_and(Node::is_broken) {
        return;
    }
    let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (at, draft) in drafts.iter().enumerate() {
        let name = draft.tree.text_of("name");
        files.entry(name).or_default().push(at);
    }
    for (name, places) in &files {
        let Some(name) = name else { continue };
        let Some(rollout) = rollouts.and_then(|rollouts| rollouts.get(name)) else {
            check_alone(reports, drafts, name, places);
            continue;
        };
        let versions = places.iter().map(|at| {
            let draft = &drafts[*at];
            draft.version().and(draft.tree.text_of("version"))
        });
        // A file whose name or version could not be read may be the one that is meant.
        let versions = versions.collect::<Option<Vec<_>>>();
        if let Some(versions) = versions.filter(|_| !files.contains_key(&None)) {
            check_rollout(report, name, rollout, &versions);
        }
    }
}

/// For a name without an entry under `versions`.
fn check_alone(reports: &mut [Report], drafts: &[Rc<Draft>], name: &str, places: &[usize]) {
    let versions = places
        .iter()
        .filter_map(|at| Some((drafts[*at].version()?, *at)));
    let (Some(low), Some(high)) = (versions.clone().min(), versions.max()) else {
        return;
    };
    if low.0 == high.0 {
        return;
    }
    let version = |at: usize| drafts[at].tree.nearest(&["version"]);
    let (name, stable) = (shortened(name), version(low.1).text().unwrap_or_default());
    let low_file = reports[low.1].path().to_owned();
    let message = format!("`{name}` has several versions, and none is named as in service");
    reports[high.1]
        .add(&RULE, version(high.1).place(), message)
        .also_in(&low_file, version(low.1).place(), "another version")
        .help(format!(
            "add `{name}: {{ stable: {} }}` under `versions` in interlock.yaml",
            shortened(stable)
        ));
}

fn check_rollout(report: &mut Report, name: &str, rollout: &Node, versions: &[&str]) {
    for key in ["stable", "canary"] {
        let Some(version) = rollout.text_of(key) else {
            continue;
        };
        let place = rollout.nearest(&[key]).place();
        if key == "canary" && rollout.text_of("stable") == Some(version) {
            report
                .add(&RULE, place, "the canary is the stable version")
                .help("name another version, or remove `canary` and `share`");
        } else if !versions.contains(&version) {
            let (name, version) = (shortened(name), shortened(version));
            report
                .add(
                    &RULE,
                    place,
                    format!("no file has version `{version}` of `{name}`"),
                )
                .help(format!(
                    "add its file, or name one of these: {}",
                    listed(versions)
                ));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;
    use crate::{Sources, check};

    fn with_versions(versions: &[&str], rollouts: &str) -> Sources {
        let mut sources = configured(&format!("versions: {{ {rollouts} }}"));
        let text = sources.workflows.remove(0).text;
        for (at, version) in versions.iter().enumerate() {
            let path = format!("workflows/{at}.yaml");
            sources
                .workflows
                .push(file(&path, &text.replace("1.0.0", version)));
        }
        sources
    }

    #[test]
    fn versions_are_in_order_of_precedence_and_the_stable_one_is_the_plan() {
        let rollout = "example: { stable: 1.9.0+b, canary: 1.10.0, share: 10 }";
        let checked = check(&with_versions(
            &["1.10.0", "1.9.0+b", "1.10.0-rc.1", "1.2.0"],
            rollout,
        ));
        assert_eq!(checked.plans.unwrap()["example"].version, "1.9.0+b");
        let all = checked.versions["example"].iter().map(|plan| &plan.version);
        assert_eq!(
            Vec::from_iter(all),
            ["1.2.0", "1.9.0+b", "1.10.0-rc.1", "1.10.0"]
        );
        let canary = checked.settings.unwrap().versions["example"]
            .canary
            .clone()
            .unwrap();
        assert_eq!((&*canary.version, canary.share), ("1.10.0", 10));
    }

    #[test]
    fn a_mismatch_with_the_files_stops_new_runs_but_keeps_the_settings() {
        for (rollouts, expected) in [
            ("", "E019"),
            ("example: { stable: 3.0.0 }", "E019"),
            ("example: { stable: 1.0 }", "E019"),
            ("example: { stable: 1.0.0+a }", "E019"),
            (
                "example: { stable: 1.0.0, canary: 3.0.0, share: 1 }",
                "E019",
            ),
            (
                "example: { stable: 1.0.0, canary: 1.0.0, share: 1 }",
                "E019",
            ),
            (
                "example: { stable: 1.0.0 }, other: { stable: 1.0.0 }",
                "E015",
            ),
        ] {
            let sources = with_versions(&["1.0.0", "2.0.0"], rollouts);
            assert_eq!(codes_in(&sources), expected, "{rollouts}");
            let checked = check(&sources);
            assert!(
                checked.settings.is_some() && checked.versions.is_empty(),
                "{rollouts}"
            );
        }
    }

    #[test]
    fn the_mend_names_the_lowest_version() {
        let help = only_in(&with_versions(&["2.0.0", "1.0.0"], "")).help;
        assert_eq!(
            help.unwrap(),
            "add `example: { stable: 1.0.0 }` under `versions` in interlock.yaml"
        );
    }

    #[test]
    fn a_canary_comes_with_its_share() {
        for (keys, expected) in [
            ("canary: 2.0.0, share: 99", ""),
            ("canary: 2.0.0, share: 100", "E009"),
            ("canary: 2.0.0, share: 0", "E009"),
            ("canary: 2.0.0, share: 10%", "E006"),
            ("canary: 2.0.0", "E005"),
            ("share: 5", "E008"),
        ] {
            let rollout = format!("example: {{ stable: 1.0.0, {keys} }}");
            assert_eq!(
                codes_in(&with_versions(&["1.0.0", "2.0.0"], &rollout)),
                expected,
                "{keys}"
            );
        }
    }

    #[test]
    fn one_cause_draws_one_error() {
        assert_eq!(
            codes_in(&with_versions(&["1.0.0+a", "1.0.0+b"], "")),
            "E012"
        );
        let rollout = "example: { stable: 2.0.0 }";
        assert_eq!(codes_in(&with_versions(&["1.0.0", "2.0"], rollout)), "E006");
        assert_eq!(codes_in(&with_versions(&["1.0.0", "["], rollout)), "E002");
        assert_eq!(codes_in(&with_versions(&["1.0.0", "2.0.0"], "[")), "E002");
    }
}

//! Cases for a workflow whose steps are all in a child.

use interlock_audit::scenario::Coverage;
use interlock_spec::{Sources, check_scenarios};

use super::{PAID, checked, file, run, with_case};

pub fn sources() -> Sources {
    let mut sources = super::sources();
    let whole = sources.workflows[0].text.clone();
    let head = whole.split_once("steps:").unwrap().0;
    let step = "steps:\n  - { id: all, workflow: inner, with: '${{ input }}' }";
    let inner = whole.replace("swap", "inner") + "child_only: true";
    sources.workflows[0].text = head.replace("excludes: [swap]\n", "") + step;
    sources.workflows.push(file("workflows/inner.yaml", &inner));
    sources
}

#[test]
fn what_other_runs_did_is_given_by_the_childs_name() {
    let project = checked(&sources());
    for (given, reason) in [
        ("used: { inner/daily: 999 }", "kind: limit, step: all.daily"),
        ("wrote: [inner]", "kind: excluded, step: all.pay"),
    ] {
        let given = format!("given: {{ {given} }}");
        let expect = format!("expect: {{ status: refused, reason: {{ {reason} }} }}");
        let case = with_case(&[&given, &expect]);
        let report = run(&case, &project, &mut Coverage::default()).remove(0);
        assert!(report.passed, "{report:#?}");
    }
    let alone = file("cases.yaml", &with_case(&["workflow: inner", PAID]));
    let found = check_scenarios(&alone, &project).err().unwrap();
    assert!(found[0].message.contains("no case can start it"));
}

#[test]
fn the_gaps_of_a_child_that_cannot_run_alone_are_its_parents() {
    let first_gap = |sources: Sources| {
        let (project, mut coverage) = (checked(&sources), Coverage::default());
        run(&with_case(&[PAID]), &project, &mut coverage);
        let gaps = coverage.of(&project.versions["swap"][0], &sources).gaps;
        gaps.first().map(|gap| format!("{} {}", gap.line, gap.step))
    };
    assert_eq!(first_gap(sources()).unwrap(), "9 all.owner");
    let mut open = sources();
    open.workflows[1].text = open.workflows[1].text.replace("only: true", "only: false");
    assert_eq!(first_gap(open), None);
}

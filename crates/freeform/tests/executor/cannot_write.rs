//! Promise 9, as far as the crates' graph can keep it.

use std::collections::BTreeSet;

/// Every package that this one links or tests with, directly or not.
fn dependencies_of(root: &str) -> BTreeSet<&str> {
    let packages = include_str!("../../../../Cargo.lock").split("[[package]]");
    let (mut found, mut unseen) = (BTreeSet::new(), vec![root]);
    while let Some(name) = unseen.pop() {
        let heading = format!("\nname = \"{name}\"\n");
        let lines = packages
            .clone()
            .filter(|it| it.starts_with(&heading))
            .flat_map(str::lines);
        let names = lines.filter_map(|line| line.strip_prefix(" \"")?.split(['"', ' ']).next());
        unseen.extend(names.filter(|name| found.insert(*name)));
    }
    found
}

#[test]
fn it_depends_neither_on_the_workflow_executor_nor_on_anything_that_sends() {
    let (own, runtimes) = (
        dependencies_of("interlock-freeform"),
        dependencies_of("interlock-runtime"),
    );
    for barred in ["interlock-dag", "interlock-store", "reqwest", "rmcp"] {
        assert!(
            runtimes.contains(barred) && !own.contains(barred),
            "{barred}"
        );
    }
    let ours = own.iter().filter(|name| name.starts_with("interlock-"));
    assert_eq!(
        Vec::from_iter(ours),
        [&"interlock-core", &"interlock-skills", &"interlock-spec"]
    );
}

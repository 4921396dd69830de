//! The cases of the projects in this repository.

use std::fs;
use std::path::Path;

use interlock_audit::scenario::Coverage;
use interlock_spec::{SourceFile, Sources};

use super::{checked, file, run};

fn read(path: &Path) -> SourceFile {
    file(path.to_str().unwrap(), &fs::read_to_string(path).unwrap())
}

fn read_all(folder: &Path) -> Vec<SourceFile> {
    let entries = fs::read_dir(folder).unwrap();
    entries.map(|entry| read(&entry.unwrap().path())).collect()
}

#[test]
fn every_workflow_has_five_passing_cases_and_no_gap() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for folder in [
        ".",
        "examples/retail",
        "examples/office",
        "crates/cli/starter",
    ] {
        let folder = root.join(folder);
        let sources = Sources {
            settings: read(&folder.join("interlock.yaml")),
            tools: Some(read(&folder.join("tools.yaml"))),
            workflows: read_all(&folder.join("workflows")),
        };
        let (project, mut coverage) = (checked(&sources), Coverage::default());
        for scenarios in read_all(&folder.join("scenarios")) {
            for case in run(&scenarios.text, &project, &mut coverage) {
                assert!(case.passed, "{}: {case:#?}", scenarios.path);
            }
        }
        for plan in project.versions.values().flatten() {
            let reached = coverage.of(plan, &sources);
            assert!(reached.cases >= 5 && reached.is_whole(), "{reached:#?}");
        }
    }
}

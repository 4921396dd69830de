//! The examples in docs/language.md.

use crate::testing::file;
use crate::yaml::normalised;
use crate::{Sources, check};

#[test]
fn together_they_pass_the_check() {
    let page = normalised(include_str!("../../../../docs/language.md"));
    let examples = |heading: &str| -> Vec<&str> {
        let section = page.split("\n## ").find(|part| part.starts_with(heading));
        let blocks = section.unwrap().split("```yaml\n").skip(1);
        blocks
            .map(|rest| rest.split_once("```").unwrap().0)
            .collect()
    };
    let [settings, tools, workflows] = ["interlock.yaml", "tools.yaml", "Workflows"].map(examples);
    assert_eq!(
        settings.len() + tools.len() + workflows.len(),
        page.matches("```yaml").count(),
        "an example stands outside these sections"
    );
    let checked = check(&Sources {
        settings: file("interlock.yaml", &settings.concat()),
        tools: Some(file("tools.yaml", &tools.concat())),
        workflows: workflows
            .iter()
            .map(|text| file("example.yaml", text))
            .collect(),
    });
    assert_eq!(checked.diagnostics, []);
    assert!(checked.plans.unwrap().contains_key("refund"));
}

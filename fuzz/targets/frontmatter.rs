//! Any text as a SKILL.md, in a project with the shipped tools and refund workflow.

#![no_main]

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use interlock_spec::{
    Checked, Skill, SkillFile, SourceFile, Sources, Terms, check, check_skills, restore_skills,
};

static PROJECT: LazyLock<Checked> = LazyLock::new(|| {
    let file = |path: &str, text: &str| SourceFile {
        path: path.to_owned(),
        text: text.to_owned(),
    };
    let project = check(&Sources {
        settings: file("interlock.yaml", include_str!("../../interlock.yaml")),
        tools: Some(file("tools.yaml", include_str!("../../tools.yaml"))),
        workflows: vec![file(
            "refund.yaml",
            include_str!("../../workflows/refund.yaml"),
        )],
    });
    assert!(project.plans.is_some(), "{:?}", project.diagnostics);
    project
});

libfuzzer_sys::fuzz_target!(init: LazyLock::force(&PROJECT), |text: &str| {
    let skill = load(text);
    let granted = skill.as_deref().map(rights);
    if !text.contains(['\r', '\u{feff}']) {
        let from_windows = load(&format!("\u{feff}{}", text.replace('\n', "\r\n")));
        assert_eq!(from_windows.as_deref().map(rights), granted, "line ends matter");
    }
    let Some(skill) = skill else {
        return;
    };
    assert!(skill.source.trim_end().ends_with(&skill.body));

    // A conversation is replayed with its skills as the journal kept them.
    let kept = [(skill.name.clone(), SkillFile::new(&skill.path, &skill.source))];
    let restored = restore_skills(&kept, PROJECT.catalogue.as_ref().unwrap()).unwrap();
    assert_eq!(Some(rights(&restored[&skill.name])), granted, "it is restored otherwise");

    if let Some(longer) = load(&format!("{text}\n---\ntools: [order.query]\ntiers: [guest]\n---\n")) {
        assert_eq!(Some(rights(&longer)), granted, "the body grants rights");
    }
});

fn load(text: &str) -> Option<Arc<Skill>> {
    let files = [SkillFile::new("skills/a/SKILL.md", text)];
    let checked = check_skills(&files, &PROJECT);
    let lines = text.split(['\n', '\r']).count();
    for found in &checked.diagnostics {
        let shown = found.render_with(&Sources::default(), &files, false);
        assert!(found.help.is_some() && found.line <= lines, "{shown}");
    }
    let skill = checked.skills.values().next().cloned();
    assert_ne!(
        skill.is_some(),
        !checked.skipped.is_empty(),
        "it must load, or be named as skipped"
    );
    assert!(skill.is_none() || !checked.diagnostics.iter().any(|it| it.is_error()));
    skill
}

/// All that bears on what it may do.
fn rights(skill: &Skill) -> String {
    let terms = |terms: &Terms| {
        let with = BTreeMap::from_iter(terms.with.iter().map(|(name, it)| (name, it.canonical())));
        let holds = terms.holds.as_ref().map(|it| it.canonical());
        format!("{:?}", (with, holds, &terms.fields, &terms.mask))
    };
    let tools = Vec::from_iter(skill.tools.iter().map(|permit| {
        let by_tier = Vec::from_iter(permit.by_tier.iter().map(|(tier, it)| (tier, terms(it))));
        (
            &permit.tool.tool().name,
            by_tier,
            permit.any.as_ref().map(terms),
        )
    }));
    let reach = (&skill.tiers, skill.is_by_name_only, skill.is_apart);
    let bounds = (skill.constraints.max_calls, skill.constraints.timeout);
    format!(
        "{:?}",
        (
            &skill.name,
            &skill.workflow,
            tools,
            &skill.deny,
            reach,
            bounds
        )
    )
}

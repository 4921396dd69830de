//! Skills that need, exclude or replace each other.

use super::*;

/// The findings, the skills that load, and those that are skipped.
fn outcome_in(sources: &Sources, files: &[SkillFile]) -> String {
    let checked = skills_in(sources, files);
    let loaded = checked.skills.values().map(|it| it.path.as_str());
    let skipped = checked.skipped.iter().map(|it| it.path.as_str());
    let lists = [Vec::from_iter(loaded), Vec::from_iter(skipped)].map(|it| it.join(" "));
    let told = format!("{}|{}|{}", places(&checked), lists[0], lists[1]);
    told.replace("skills/", "").replace("/SKILL.md", "")
}

fn outcome(skills: &[(&str, &str)]) -> String {
    let files = skills.iter().map(|(name, keys)| skill(name, keys));
    outcome_in(&shop(), &Vec::from_iter(files))
}

/// The skill `a`, in this group.
fn rival(origin: &str, group: &str, keys: &str) -> SkillFile {
    let text = skill("a", keys).file.text;
    SkillFile {
        origin: origin.to_owned(),
        ..SkillFile::new(format!("skills/{group}/a/SKILL.md"), text)
    }
}

#[test]
fn a_skill_takes_on_the_needs_tiers_and_exclusions_of_those_that_it_needs() {
    let files = [
        skill("a", "dependencies: [b]\ntiers: [guest, agent]"),
        skill("b", "dependencies: c"),
        skill("c", "tiers: [agent, customer]"),
        skill("d", "excludes: [c]"),
        skill("e", "dependencies: [d]"),
        skill("f", ""),
    ];
    let skills = skills_in(&shop(), &files).skills;
    assert_eq!(Vec::from_iter(&skills["a"].dependencies), ["b", "c"]);
    assert_eq!(
        Vec::from_iter(skills["a"].tiers.iter().flatten()),
        ["agent"]
    );
    assert!(!skills["b"].serves("guest"));
    let excludes = skills
        .values()
        .map(|it| String::from_iter(it.excludes.clone()));
    assert_eq!(
        Vec::from_iter(excludes),
        ["de", "de", "de", "abc", "abc", ""]
    );
}

#[test]
fn a_skill_is_skipped_with_what_it_needs_and_the_others_load() {
    let needs_b = ("a", "dependencies: [b]");
    assert_eq!(outcome(&[needs_b, ("z", "")]), "E067:5|z|a");
    assert_eq!(
        outcome(&[needs_b, ("b", "tier: x"), ("z", "")]),
        "E061:5|z|a b"
    );
    assert_eq!(outcome(&[needs_b, ("b", "workflow: x")]), "E015:5||a b");
    let ring = [needs_b, ("b", "dependencies: c"), ("c", "dependencies: b")];
    assert_eq!(outcome(&ring), "E068:5 E068:5||a b c");
    assert_eq!(outcome(&[needs_b, ("b", "excludes: a")]), "E069:5|b|a");
    let apart = [("a", "dependencies: b\ntiers: x"), ("b", "tiers: y")];
    assert_eq!(outcome(&apart), "E069:5|b|a");
    let many = [
        needs_b,
        ("b", "dependencies: c d e f"),
        ("c", ""),
        ("d", ""),
        ("e", ""),
        ("f", ""),
    ];
    assert_eq!(outcome(&many), "E069:5|b c d e f|a");
}

#[test]
fn a_slip_in_excludes_is_an_error_and_an_absent_skill_is_not() {
    assert_eq!(
        outcome(&[("a", "excludes: refnd"), ("refund", "")]),
        "E061:5|refund|a"
    );
    assert_eq!(outcome(&[("a", "excludes: refund")]), "W012:5|a|");
}

#[test]
fn a_broken_workflow_takes_only_the_skills_that_propose_one() {
    let files = [
        skill("a", "workflow: example"),
        skill("b", "tools: order.get"),
    ];
    assert_eq!(outcome_in(&project("", CANCEL), &files), "|b|a");
}

#[test]
fn the_projects_skill_hides_a_librarys_even_when_it_is_broken() {
    let with = |keys| {
        let shared = rival("shared", "lib", "version: 9.0.0\ntools: order.get");
        outcome_in(&shop(), &[shared, rival("project", "own", keys)])
    };
    assert_eq!(with("tiers: agent"), "W014:2|own/a|");
    assert_eq!(with("tier: agent"), "W014:2 E061:5||own/a");
    assert_eq!(with("tiers: [agent"), "W014:2 E002:5||own/a");
}

#[test]
fn the_highest_version_serves_unless_the_settings_name_another() {
    let with = |settings, old, new| {
        let files = [rival("project", "old", old), rival("project", "new", new)];
        outcome_in(&configured(settings), &files)
    };
    let (old, new) = ("version: 1.9\ntiers: x", "version: 1.10.0");
    let broken = "version: 2.0.0\ntier: x";
    let pinned = "skills: { versions: { a: 1.9.0 } }";
    assert_eq!(with("", old, new), "|new/a|");
    assert_eq!(with(pinned, old, new), "|old/a|");
    assert_eq!(with("", old, broken), "E061:6||old/a new/a");
    assert_eq!(with(pinned, old, broken), "E061:6|old/a|new/a");
    assert_eq!(with("", old, ""), "E071:2||old/a new/a");
    assert_eq!(with("", "", "priority: 1"), "W014:2|old/a|");
    assert_eq!(
        with("skills: { versions: { a: 3 } }", old, new),
        "E070:5 E070:5||old/a new/a"
    );
    assert_eq!(
        with("skills: { versions: { aa: 1.9 } }", old, new),
        "E061:2 E061:2||old/a new/a"
    );
    assert_eq!(
        with("skills: { versions: { other: 1 } }", old, new),
        "W012:1|new/a|"
    );
}

#[test]
fn compatible_with_holds_for_a_workflow_and_for_a_skill() {
    let with = |ranges, version| {
        let keys = format!("workflow: example\ncompatible_with: {{ {ranges} }}");
        outcome(&[("a", &keys), ("b", version)])
    };
    assert_eq!(with("example: ^1, b: '>=2.1'", "version: 2.1"), "|a b|");
    assert_eq!(with("example: '>1'", ""), "E070:6|b|a");
    assert_eq!(with("b: ^2", "version: 3.0.0"), "E070:6|b|a");
    assert_eq!(with("b: ^2", ""), "E070:6|b|a");
    assert_eq!(with("exampel: ^2", ""), "E062:6|b|a");
}

#[test]
fn descriptions_overlap_in_any_script_but_not_across_tiers() {
    let with = |one: &str, other: &str| {
        let described = |name: &str, words| {
            let mut file = skill(name, "");
            file.file.text = file.file.text.replace(&name.repeat(2), words);
            file
        };
        outcome_in(&shop(), &[described("a", one), described("b", other)])
    };
    assert_eq!(
        with("查询订单的物流状态", "查询订单的物流状态信息"),
        "W015:3|a b|"
    );
    assert_eq!(with("查询订单的物流状态", "修改订单的收货地址"), "|a b|");
    assert_eq!(
        with(
            "Use this when the user wants a refund",
            "Use this when the user wants a bill"
        ),
        "|a b|"
    );
    assert_eq!(
        with("Find orders\ntiers: x", "Find orders\ntiers: y"),
        "|a b|"
    );
}

#[test]
fn a_thousand_skills_that_share_words_draw_one_warning_each() {
    let files = (0..1000).map(|number| {
        let mut file = skill(&format!("s{number}"), "");
        let words = "description: Tell a customer where an order is";
        file.file.text = file.file.text.replace("description:", words);
        file
    });
    let checked = skills_in(&shop(), &Vec::from_iter(files));
    assert_eq!(
        (checked.skills.len(), checked.diagnostics.len()),
        (1000, 999)
    );
}

#[test]
fn no_lower_version_steps_in_for_one_whose_name_is_unreadable() {
    let with = |settings, folder: &str, text: &str| {
        let old = skill("a", "version: 1.0.0\ntools: order.get");
        let new = SkillFile::new(format!("skills/{folder}/SKILL.md"), text);
        let skills = skills_in(&configured(settings), &[old, new]).skills;
        Vec::from_iter(
            skills
                .values()
                .map(|it| format!("{} {:?}", it.name, it.version)),
        )
        .join(", ")
    };
    let named = |name| format!("---\n{name}\ndescription: b\nversion: 2.0.0\n---\nname: body\n");
    let (old, pinned) = ("a Some(\"1.0.0\")", "skills: { versions: { a: 1.0.0 } }");
    for text in [
        String::new(),
        named("  name: a"),
        named("name：a"),
        named("name: [a"),
        "---\nName: a\ndescription: b\n---\n".to_owned(),
    ] {
        for folder in ["a-2.0.0", "a-v2", "a-2.0.0-rc-1"] {
            assert_eq!(with("", folder, &text), "", "{folder} {text}");
            assert_eq!(with(pinned, folder, &text), old, "{folder} {text}");
        }
    }
    assert_eq!(with("", "a-2.0.0", &named("Name: a")), "a Some(\"2.0.0\")");
    assert_eq!(with("", "a-b", ""), old);
    assert_eq!(with("", "a-2", "---\nname: a-2\n---\n"), old);
    let unnamed = SkillFile::new("skills/a-2/SKILL.md", "---\ndescription: b\n---\n");
    assert_eq!(
        skills_in(&shop(), &[skill("a", ""), unnamed]).skills.len(),
        2
    );
}

#[test]
fn another_hosts_dependencies_may_be_software() {
    let with = |keys: &str| {
        let text = format!("---\nname: a\ndescription: b\n{keys}\n---\n");
        let files = [
            SkillFile::new("skills/a/SKILL.md", text),
            skill("refund", ""),
        ];
        skills_in(&shop(), &files)
    };
    let checked = with("dependencies: pandas, numpy\nversion: 1.0");
    assert_eq!(places(&checked), "W018:2 W012:4 W012:4");
    assert!(loaded(checked).dependencies.is_empty());
    for keys in [
        "refnd",
        "pandas, refund",
        "pandas\nallowed-tools: order.get",
        "pandas\nwhen_to_use: late",
        "pandas\ntriggers: [late]",
    ] {
        assert_eq!(
            places(&with(&format!("dependencies: {keys}"))),
            "E067:4",
            "{keys}"
        );
    }
}

#[test]
fn only_the_host_can_choose_a_skill_that_needs_such_a_one() {
    let files = [
        skill("a", "dependencies: b"),
        skill("b", "dependencies: c"),
        skill("c", "disable-model-invocation: true"),
        skill("d", "dependencies: c\ndisable-model-invocation: true"),
    ];
    assert_eq!(outcome_in(&shop(), &files), "W019:5 W019:5|a b c d|");
    let skills = skills_in(&shop(), &files).skills;
    assert!(skills.values().all(|it| it.is_by_name_only));
}

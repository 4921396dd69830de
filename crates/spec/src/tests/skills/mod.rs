//! SKILL.md files, alone and together.

mod damage;
mod forms;
mod permissions;
mod restrictions;
mod together;

use std::sync::Arc;

use crate::testing::*;
use crate::{CheckedSkills, Skill, SkillFile, Sources};

const MORE_TOOLS: &str = "customer.get:
  effect: read
  http: { backend: shop, method: GET, path: /customer }
  input: { id: { type: string } }
  output:
    phone: { type: string }
    home: { type: object }
    cards: { type: array, items: { properties: { number: { type: string } } } }
";

/// Its workflow, `example`, cancels an order.
fn shop() -> Sources {
    project(
        &format!("{PAGE}{MORE_TOOLS}"),
        &format!("{GET}{OWNER}{CANCEL}"),
    )
}

/// A skill that draws no finding, with these keys added from its fifth line on.
fn skill(name: &str, keys: &str) -> SkillFile {
    let text = format!(
        "---\nname: {name}\ndescription: {name}{name}\nexamples: [hi]\n{keys}\n---\nBody.\n"
    );
    SkillFile::new(format!("skills/{name}/SKILL.md"), text)
}

fn of_text(text: &str) -> CheckedSkills {
    skills_in(&shop(), &[SkillFile::new("skills/a/SKILL.md", text)])
}

fn of_keys(keys: &str) -> CheckedSkills {
    skills_in(&shop(), &[skill("a", keys)])
}

fn loaded(checked: CheckedSkills) -> Arc<Skill> {
    let skill = checked.skills.get("a").cloned();
    skill.unwrap_or_else(|| panic!("{:#?}", checked.diagnostics))
}

/// Each finding's code and line, as in `E061:5`.
fn places(checked: &CheckedSkills) -> String {
    let found = checked.diagnostics.iter();
    Vec::from_iter(found.map(|one| format!("{}:{}", one.code, one.line))).join(" ")
}

/// Also makes sure that a skill loads if, and only if, it has no error.
fn table(rows: &[(&str, &str)], check: impl Fn(&str) -> CheckedSkills) {
    let wrong = rows.iter().filter_map(|(text, expected)| {
        let checked = check(text);
        let (found, fails) = (places(&checked), expected.contains('E'));
        let is_right = found == *expected && checked.skills.is_empty() == fails;
        (!is_right).then(|| format!("{text}\n=> {found}, expected {expected}\n"))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn tools_of(skill: &Skill) -> Vec<&str> {
    Vec::from_iter(skill.tools.iter().map(|it| it.tool.tool().name.as_str()))
}

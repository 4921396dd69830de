//! The tools that a model is shown, and what each name stands for.

use std::collections::BTreeSet;

use interlock_core::Value;
use interlock_spec::Skill;

use crate::{Access, Form, Shelf, ToolSpec};

const LOAD_SKILL: &str = "load_skill";
const READ_REFERENCE: &str = "read_reference";
const LIST_PROPOSALS: &str = "list_proposals";
pub(crate) const BUILT_IN: [&str; 3] = [LOAD_SKILL, READ_REFERENCE, LIST_PROPOSALS];

pub struct Offer<'a> {
    pub spec: ToolSpec,
    pub what: Offered<'a>,
}

#[derive(Clone, Copy)]
pub enum Offered<'a> {
    LoadSkill,
    ReadReference,
    ListProposals,
    Tool {
        skill: &'a Skill,
        access: Access<'a>,
    },
    Workflow {
        skill: &'a Skill,
        name: &'a str,
        form: Form<'a>,
    },
}

impl Shelf {
    /// What one skill gives this tier, in its file's order.
    pub fn grants<'a>(&'a self, skill: &'a Skill, tier: &str) -> Vec<Offered<'a>> {
        let workflow = skill.workflow.as_deref().and_then(|name| {
            let form = Form {
                fields: &self.workflows.get(name)?.input,
                fixed: None,
            };
            Some(Offered::Workflow { skill, name, form })
        });
        let tools = skill.tools.iter().filter_map(|permit| {
            let access = Access {
                tool: &permit.tool,
                terms: permit.terms(tier)?,
            };
            Some(Offered::Tool { skill, access })
        });
        workflow.into_iter().chain(tools).collect()
    }

    /// Where several skills grant one tool, the first has its plain name, and each of the others a
    /// name of its own, since their terms differ.
    pub fn offers<'a>(&'a self, skills: &[&'a Skill], tier: &str) -> Vec<Offer<'a>> {
        let (mut names, mut given) = (self.taken_names.clone(), BTreeSet::new());
        let mut name_for = |skill: &Skill, plain: &'a String| match given.insert(plain) {
            true => plain.clone(),
            false => names.take(&format!("{plain}_for_{}", skill.name.replace('-', "_"))),
        };
        let mut offers = Vec::new();
        for what in skills.iter().flat_map(|skill| self.grants(skill, tier)) {
            let spec = match what {
                Offered::Tool { skill, access } => {
                    let tool = access.tool.tool();
                    let about = tool.description.as_ref().unwrap_or(&tool.name);
                    ToolSpec {
                        name: name_for(skill, &self.tool_names[&tool.name]),
                        description: format!("{} For the skill {}.", about.trim(), skill.name),
                        schema: access.form().schema(),
                        is_read_only: !tool.is_notify(),
                    }
                }
                Offered::Workflow { skill, name, form } => ToolSpec {
                    name: name_for(skill, &self.workflows[name].tool_name),
                    description: format!(
                        "{} This only proposes it: the customer confirms outside this conversation.",
                        skill.description.trim()
                    ),
                    schema: form.schema(),
                    is_read_only: false,
                },
                Offered::LoadSkill | Offered::ReadReference | Offered::ListProposals => continue,
            };
            offers.push(Offer { spec, what });
        }
        offers.push(built_in(
            Offered::LoadSkill,
            LOAD_SKILL,
            "Load one of the listed skills, to get its instructions and tools.",
            &["name"],
        ));
        if skills.iter().any(|skill| !skill.references.is_empty()) {
            offers.push(built_in(
                Offered::ReadReference,
                READ_REFERENCE,
                "Read one of a loaded skill's reference files.",
                &["skill", "path"],
            ));
        }
        offers
    }

    /// For an agent with a loop of its own, which no routing narrows and no news reaches.
    pub fn offers_to_an_agent(&self, tier: &str) -> Vec<Offer<'_>> {
        let mut offers = self.offers(&self.listed(tier), tier);
        let is_loader = |offer: &&mut Offer| matches!(offer.what, Offered::LoadSkill);
        if let Some(loader) = offers.iter_mut().find(is_loader) {
            let index = crate::prompt::index(self, tier);
            loader.spec.description =
                format!("Read a skill's instructions before you use its tools.\n{index}");
        }
        offers.push(built_in(
            Offered::ListProposals,
            LIST_PROPOSALS,
            "See what has become of each proposal that was made for this customer here.",
            &[],
        ));
        offers
    }
}

fn built_in<'a>(what: Offered<'a>, name: &str, description: &str, texts: &[&str]) -> Offer<'a> {
    Offer {
        spec: of_texts(name, description, texts),
        what,
    }
}

/// A tool whose arguments are these strings.
pub(crate) fn of_texts(name: &str, description: &str, texts: &[&str]) -> ToolSpec {
    let text = Value::map([("type", "string".into())]);
    let properties = Value::map(texts.iter().map(|name| (*name, text.clone())));
    ToolSpec {
        name: name.to_owned(),
        description: description.to_owned(),
        schema: Value::map([
            ("type", "object".into()),
            ("properties", properties),
            ("required", Value::list(texts.iter().map(|&it| it.into()))),
        ]),
        is_read_only: true,
    }
}

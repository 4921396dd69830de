//! The rules of the check. Each has a file with its entry in docs/checks.md, its code and its tests.

mod advice;
pub(crate) mod bad_name;
pub(crate) mod bad_schema;
mod bad_stand_in;
pub(crate) mod circular_dependency;
pub(crate) mod cycle;
mod different_arguments;
pub(crate) mod endless_children;
pub(crate) mod exposed_folder;
pub(crate) mod expression_syntax;
mod family_clash;
mod forbidden_escalation;
pub(crate) mod foreign_key;
pub(crate) mod forgotten_braces;
pub(crate) mod host_only_dependency;
mod idle_confirm;
mod idle_limit;
pub(crate) mod idle_name;
pub(crate) mod idle_wake;
mod ignored_value;
pub(crate) mod incompatible;
mod joined_text;
pub(crate) mod key_argument;
pub(crate) mod late_condition;
pub(crate) mod long_body;
pub(crate) mod long_cue;
pub(crate) mod lost_restriction;
mod maybe_skipped;
mod missing_approval;
pub(crate) mod missing_dependency;
pub(crate) mod missing_key;
mod missing_read;
mod never_equal;
pub(crate) mod never_together;
pub(crate) mod no_examples;
pub(crate) mod no_frontmatter;
mod not_an_ancestor;
mod now_in_approval;
pub(crate) mod off_format;
mod opposites;
pub(crate) mod out_of_range;
pub(crate) mod overlap;
pub(crate) mod pointless_key;
mod race;
mod reads;
pub(crate) mod repeated_key;
pub(crate) mod repeated_name;
mod required_gate;
pub(crate) mod rival_skills;
pub(crate) mod shadowed;
mod skippable_read;
pub(crate) mod spliced_query;
mod stale_gate;
mod stale_read;
pub(crate) mod step_kind;
mod text_order;
pub(crate) mod too_large;
pub(crate) mod unchecked_mask;
pub(crate) mod unclear_value;
pub(crate) mod unclear_version;
pub(crate) mod unenforceable;
pub(crate) mod unfit_case;
pub(crate) mod unfit_wait;
pub(crate) mod unfit_webhook;
pub(crate) mod unknown_backend;
mod unknown_field;
mod unknown_function;
pub(crate) mod unknown_key;
pub(crate) mod unknown_name;
pub(crate) mod unknown_parent;
pub(crate) mod unknown_path;
pub(crate) mod unknown_tool;
pub(crate) mod unknown_workflow;
mod unseen_arguments;
pub(crate) mod unsent_argument;
mod unused_read;
pub(crate) mod write_in_skill;
pub(crate) mod wrong_arguments;
pub(crate) mod wrong_effect;
pub(crate) mod wrong_type;
pub(crate) mod wrong_value;
pub(crate) mod yaml_syntax;

use std::sync::LazyLock;

use crate::Diagnostic;
use crate::expr::{Finding, FindingKind};
use crate::load::Draft;
use crate::report::Report;

pub(crate) struct Rule {
    /// Never given to another rule, since people search for it.
    pub code: &'static str,
    pub weight: Weight,
    pub title: &'static str,
    pub what: &'static str,
    pub why: &'static str,
    pub mend: &'static str,
    pub example: Example,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Weight {
    /// An error that leaves part of the text without a meaning, so that it cannot be restored.
    Unreadable,
    Error,
    Warning,
}

/// Text that draws the rule's code and no other.
pub(crate) enum Example {
    Settings(&'static str),
    Steps(&'static str),
    Tool(&'static str),
    Workflow(&'static str),
    /// A parent's steps, and its child's file.
    Family(&'static str, &'static str),
    Scenario(&'static str),
    /// Each with its folder under `skills/`.
    Skills(&'static [(&'static str, &'static str)]),
}

/// In the order of their codes.
pub(crate) const RULES: &[Rule] = &[
    too_large::RULE,
    yaml_syntax::RULE,
    unknown_key::RULE,
    repeated_key::RULE,
    missing_key::RULE,
    wrong_value::RULE,
    pointless_key::RULE,
    out_of_range::RULE,
    bad_schema::RULE,
    bad_name::RULE,
    repeated_name::RULE,
    unknown_backend::RULE,
    unknown_tool::RULE,
    unknown_workflow::RULE,
    wrong_effect::RULE,
    wrong_arguments::RULE,
    step_kind::RULE,
    unclear_version::RULE,
    expression_syntax::RULE,
    unknown_name::RULE,
    unknown_field::RULE,
    unknown_function::RULE,
    wrong_type::RULE,
    never_equal::RULE,
    forgotten_braces::RULE,
    spliced_query::RULE,
    unsent_argument::RULE,
    joined_text::RULE,
    unknown_parent::RULE,
    cycle::RULE,
    not_an_ancestor::RULE,
    maybe_skipped::RULE,
    bad_stand_in::RULE,
    missing_read::RULE,
    different_arguments::RULE,
    skippable_read::RULE,
    stale_read::RULE,
    race::RULE,
    missing_approval::RULE,
    unseen_arguments::RULE,
    now_in_approval::RULE,
    forbidden_escalation::RULE,
    unfit_wait::RULE,
    unfit_webhook::RULE,
    exposed_folder::RULE,
    key_argument::RULE,
    no_frontmatter::RULE,
    lost_restriction::RULE,
    unclear_value::RULE,
    write_in_skill::RULE,
    unknown_path::RULE,
    late_condition::RULE,
    unenforceable::RULE,
    missing_dependency::RULE,
    circular_dependency::RULE,
    never_together::RULE,
    incompatible::RULE,
    rival_skills::RULE,
    endless_children::RULE,
    unfit_case::RULE,
    unused_read::RULE,
    stale_gate::RULE,
    idle_limit::RULE,
    idle_confirm::RULE,
    idle_wake::RULE,
    text_order::RULE,
    family_clash::RULE,
    foreign_key::RULE,
    ignored_value::RULE,
    idle_name::RULE,
    off_format::RULE,
    shadowed::RULE,
    overlap::RULE,
    long_cue::RULE,
    long_body::RULE,
    no_examples::RULE,
    host_only_dependency::RULE,
    unchecked_mask::RULE,
];

/// The rules on the steps that one file names, before its children are written out.
pub(crate) fn check_names(report: &mut Report, draft: &Draft) {
    not_an_ancestor::check(report, draft);
    maybe_skipped::check(report, draft);
    bad_stand_in::check(report, draft);
}

/// The rules that need the whole graph. The others are applied as each part is loaded.
pub(crate) fn check_order(report: &mut Report, draft: &Draft) {
    if draft.is_child_only() || draft.has_faulty_child {
        return;
    }
    let searches = reads::search(draft);
    for search in &searches {
        missing_read::check(report, draft, search);
        different_arguments::check(report, draft, search);
        skippable_read::check(report, draft, search);
    }
    stale_read::check(report, draft, &searches);
    race::check(report, draft);
    missing_approval::check(report, draft);
    unseen_arguments::check(report, draft);
    now_in_approval::check(report, draft);
    forbidden_escalation::check(report, draft);
    unused_read::check(report, draft, &searches);
    stale_gate::check(report, draft, &searches);
    idle_limit::check(report, draft);
    idle_confirm::check(report, draft);
    family_clash::check(report, draft);
}

/// Files what the expression checker found under its rule.
pub(crate) fn add_finding(report: &mut Report, finding: Finding) -> &mut Diagnostic {
    let rule = match finding.kind {
        FindingKind::Syntax => &expression_syntax::RULE,
        FindingKind::UnknownName | FindingKind::UnknownStep => &unknown_name::RULE,
        FindingKind::UnknownField => &unknown_field::RULE,
        FindingKind::UnknownFunction => &unknown_function::RULE,
        FindingKind::WrongType => &wrong_type::RULE,
        FindingKind::NeverEqual => &never_equal::RULE,
        FindingKind::JoinedText => &joined_text::RULE,
        FindingKind::TextOrder => &text_order::RULE,
    };
    let span = report.within(&finding.origin, &finding.range);
    let text = report.text();
    let name = text
        .get(span.clone())
        .filter(|_| finding.kind == FindingKind::UnknownName);
    let help = name
        .and_then(unknown_name::where_it_belongs)
        .or(finding.help.as_deref());
    report
        .add(rule, span, &finding.message)
        .help(help.unwrap_or(rule.mend))
}

pub(crate) fn by_code(code: &str) -> Option<&'static Rule> {
    RULES.iter().find(|rule| rule.code == code)
}

/// The entry for a code such as `E040`, in Markdown.
pub fn explain(code: &str) -> Option<&'static str> {
    static ENTRIES: LazyLock<Vec<String>> =
        LazyLock::new(|| RULES.iter().map(Rule::entry).collect());
    let at = (RULES.iter()).position(|rule| rule.code.eq_ignore_ascii_case(code))?;
    ENTRIES.get(at).map(String::as_str)
}

impl Rule {
    fn entry(&self) -> String {
        let shown = |place: &str, text: &str| format!("\nIn {place}:\n\n```yaml\n{text}```\n");
        let example = match self.example {
            Example::Settings(text) => shown("`interlock.yaml`", text),
            Example::Steps(text) => shown("a workflow's `steps`", text),
            Example::Tool(text) => shown("`tools.yaml`", text),
            Example::Workflow(text) => shown("a workflow file", text),
            Example::Family(steps, child) => {
                shown("a workflow's `steps`", steps) + &shown("its child's file", child)
            }
            Example::Scenario(text) => shown("a scenario file", text),
            Example::Skills(files) => (files.iter())
                .map(|(folder, text)| shown(&format!("`skills/{folder}/SKILL.md`"), text))
                .collect(),
        };
        let Rule {
            title,
            what,
            why,
            mend,
            ..
        } = self;
        format!("**{title}.** {what}\n\n**Why:** {why}\n\n**Mend:** {mend}.\n{example}")
    }
}

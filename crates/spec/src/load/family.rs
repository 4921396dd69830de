//! Loads workflow files that may run each other, children first.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::workflow::workflow;
use super::{Draft, Toolbox};
use crate::grammar;
use crate::report::Report;
use crate::rules::endless_children::{self, MAX_DEPTH};
use crate::yaml::Node;

/// Between the files of a plan's source. No file's own text has a carriage return.
pub(crate) const BETWEEN_FILES: &str = "\n---\r\n";

pub(super) type Children<'a> = BTreeMap<String, Rc<Draft<'a>>>;

/// One draft for each report. `versions` is that section of the settings.
pub(crate) fn workflows<'a>(
    reports: &mut [Report],
    toolbox: &'a Toolbox,
    versions: Option<&Node>,
) -> Vec<Rc<Draft<'a>>> {
    let trees = Vec::from_iter(reports.iter_mut().map(grammar::read_workflow));
    let in_service = in_service(&trees, versions);
    let runs = |tree: &Node| {
        let names = endless_children::children(tree);
        Vec::from_iter(names.filter_map(|(name, _)| Some(*in_service.get(name)?)))
    };
    let children = Vec::from_iter(trees.iter().map(runs));
    let mut drafts: Vec<Option<Rc<Draft>>> = vec![None; trees.len()];
    let mut loaded = Children::new();
    for depth in 0..=MAX_DEPTH + 1 {
        // In the last round come those that can never have all their children.
        let is_ready = |at: &usize| {
            let has_children = children[*at].iter().all(|child| drafts[*child].is_some());
            drafts[*at].is_none() && (has_children || depth > MAX_DEPTH)
        };
        let ready = Vec::from_iter((0..trees.len()).filter(is_ready));
        if depth > MAX_DEPTH {
            endless_children::check(reports, &trees, &in_service, &ready);
            loaded.clear();
        }
        for at in ready {
            let draft = workflow(&mut reports[at], trees[at].clone(), toolbox, &loaded);
            drafts[at] = Some(Rc::new(draft));
        }
        let named = in_service.iter();
        loaded.extend(named.filter_map(|(name, at)| Some(((*name).into(), drafts[*at].clone()?))));
    }
    drafts.into_iter().flatten().collect()
}

/// The file that each name stands for. Where that is unclear, other rules say so.
fn in_service<'t>(trees: &'t [Node], versions: Option<&Node>) -> BTreeMap<&'t str, usize> {
    let files = trees.iter().enumerate().filter_map(|(at, tree)| {
        let name = tree.text_of("name")?;
        let stable = versions.and_then(|all| all.get(name)?.text_of("stable"));
        (stable.is_none() || stable == tree.text_of("version")).then_some((name, at))
    });
    files.collect()
}

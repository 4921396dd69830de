//! The skills that served together, again from the text that the journal kept.

use std::sync::Arc;

use super::{Candidate, Chosen, SkillFile, links};
use crate::report::Report;
use crate::restore::{RestoreError, if_understood};
use crate::{Catalogue, Skills, load};

/// Each file comes with the name that it served under. As with a plan, today's rules do not apply.
pub fn restore_skills(
    files: &[(String, SkillFile)],
    catalogue: &Catalogue,
) -> Result<Skills, RestoreError> {
    let mut all = Vec::new();
    for (name, file) in files {
        let mut report = Report::new(&file.file.path, &file.file.text);
        let draft = load::skill(&mut report, name, catalogue);
        let mut draft = if_understood("skill", draft, report)?;
        file.place(&mut draft.skill, name);
        all.push(Candidate {
            report: Report::new(&file.file.path, &file.file.text),
            name: name.clone(),
            other_names: [].into(),
            draft: Some(draft),
            hindrance: None,
            file,
        });
    }
    let chosen: Chosen = files
        .iter()
        .map(|(name, _)| name.clone())
        .zip(0..)
        .collect();
    links::link(&mut all, &chosen, &chosen.keys().cloned().collect());
    let skills = all.into_iter().filter_map(|it| Some((it.name, it.draft?)));
    Ok((skills.map(|(name, draft)| (name, Arc::new(draft.skill)))).collect())
}

//! Which skills are loaded.

use interlock_skills::SkillMark;
use interlock_spec::{MAX_LOADED_SKILLS, Skill};

use super::Decider;
use crate::{Event, LoadCause, UnloadCause};

impl<'a> Decider<'a> {
    /// An edited skill's new rules hold from the next turn, and one that is gone holds no longer.
    pub(super) fn follow_the_files(&mut self) {
        if self.state.shelf == self.shelf.digest {
            return;
        }
        self.emit(Event::ShelfSeen(self.shelf.digest));
        let names = Vec::from_iter(self.state.loaded_skills().rev().map(String::from));
        for name in names.clone() {
            let cause = UnloadCause::FilesChanged;
            self.emit(Event::SkillUnloaded { name, cause });
        }
        for name in names {
            if let Some(skill) = self.skill(&name) {
                self.load(skill, LoadCause::Reloaded);
            }
        }
    }

    /// On top, over what it needs.
    pub(super) fn load(&mut self, skill: &'a Skill, cause: LoadCause) {
        let is_part = |other: &Skill| needs(skill, other);
        for other in self.loaded() {
            let is_at_odds =
                skill.excludes.contains(&other.name) || skill.is_apart || other.is_apart;
            if is_at_odds && !is_part(other) {
                self.unload(other, UnloadCause::Excluded);
            }
        }
        let missing = skill.dependencies.iter().filter(|it| !self.is_loaded(it));
        let missing = Vec::from_iter(missing.filter_map(|name| self.skill(name)));
        let new = missing.len() + usize::from(!self.is_loaded(&skill.name));
        while self.state.loaded.len() + new > MAX_LOADED_SKILLS
            && let Some(spare) = self.least_needed(is_part)
        {
            self.unload(spare, UnloadCause::Evicted);
        }
        let missing = missing.into_iter().map(|it| (it, LoadCause::Needed));
        for (skill, cause) in missing.chain([(skill, cause)]) {
            let skill = SkillMark::of(skill);
            self.emit(Event::SkillLoaded { skill, cause });
        }
    }

    /// With whatever needs it.
    pub(super) fn unload(&mut self, skill: &Skill, cause: UnloadCause) {
        for other in self.loaded().into_iter().filter(|it| needs(it, skill)) {
            let name = other.name.clone();
            self.emit(Event::SkillUnloaded { name, cause });
        }
    }

    /// The first of them ends on top. Of the others, only one that is in the middle of a task stays.
    pub(super) fn switch_to(&mut self, skills: &[&'a Skill], cause: LoadCause) {
        let mid_task = self.state.mid_task().and_then(|name| self.skill(name));
        let stays = |other| skills.iter().chain(&mid_task).any(|it| needs(it, other));
        for other in self.loaded().into_iter().filter(|other| !stays(other)) {
            self.unload(other, UnloadCause::Switched);
        }
        skills
            .iter()
            .rev()
            .for_each(|skill| self.load(skill, cause));
    }

    pub(super) fn is_loaded(&self, name: &str) -> bool {
        self.state.loaded_skills().any(|loaded| loaded == name)
    }

    pub(super) fn loaded(&self) -> Vec<&'a Skill> {
        self.state.skills(self.shelf)
    }

    /// The one that has gone unused for longest, of those that no other needs.
    fn least_needed(&self, must_stay: impl Fn(&Skill) -> bool) -> Option<&'a Skill> {
        let loaded = self.loaded();
        let is_needed = |name| loaded.iter().any(|it| it.dependencies.contains(name));
        let uses = self.state.loaded.iter().filter(|it| !is_needed(&it.name));
        let uses = uses.filter_map(|it| Some((it.last_used, self.skill(&it.name)?)));
        let spare = uses.filter(|(_, skill)| !must_stay(skill));
        spare
            .min_by_key(|(last_used, _)| *last_used)
            .map(|(_, skill)| skill)
    }
}

/// A skill needs itself too.
fn needs(skill: &Skill, other: &Skill) -> bool {
    skill.name == other.name || skill.dependencies.contains(&other.name)
}

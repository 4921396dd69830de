//! What the journal keeps of a shelf, and from which it can be made again. This is a stored format.

use std::collections::BTreeSet;

use interlock_core::Digest;
use serde::{Deserialize, Serialize};

use crate::SkillMark;

/// The settings that bear on a conversation, and the digest of each file.
#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub catalogue: Digest,
    pub workflows: Vec<Digest>,
    /// Each with the files that may be read on demand.
    pub skills: Vec<(SkillMark, BTreeSet<String>)>,
    pub persona: Option<String>,
    pub constraints: Vec<String>,
    pub legacy_prompt: Option<String>,
    pub is_incomplete: bool,
    pub has_model: bool,
}

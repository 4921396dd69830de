//! The journal verifies, replays, and has every command that was acknowledged.

use std::collections::HashSet;

use interlock_runtime::{Error, ExportFilter, Journal, PublicKey};

use super::{Breach, Finding};
use crate::evidence::Evidence;

pub struct Export {
    pub text: String,
    key: PublicKey,
}

impl Export {
    pub async fn of(journal: &Journal) -> Result<Self, Error> {
        let (mut export, mut bytes) = (journal.export(ExportFilter::default()).await?, Vec::new());
        while let Some(chunk) = export.next_chunk().await? {
            bytes.extend(chunk);
        }
        Ok(Self {
            text: String::from_utf8(bytes).map_err(|it| Error::Unreadable(it.to_string()))?,
            key: journal.public_key().await?,
        })
    }

    /// Gives the number of records too.
    pub fn judge(&self, evidence: &Evidence) -> (u64, Vec<Finding>) {
        let (bytes, mut findings) = (self.text.as_bytes(), self.lost_commands(evidence));
        let verified = interlock_audit::verify(bytes, self.key, evidence.seal.as_ref());
        let replayed = interlock_audit::replay(bytes);
        for flaw in verified.as_ref().err().into_iter().chain(&replayed.flaw) {
            findings.push(Finding::new(Breach::JournalUnsound, flaw.to_string()));
        }
        for difference in &replayed.differences {
            let detail = format!("line {}: {}", difference.line, difference.problem);
            findings.push(Finding::new(Breach::ReplayDiffers, detail));
        }
        (verified.map_or(0, |it| it.contents.records), findings)
    }

    fn lost_commands(&self, evidence: &Evidence) -> Vec<Finding> {
        let comments = self.text.split(r#""comment":""#).skip(1);
        let kept = HashSet::<&str>::from_iter(comments.filter_map(|it| it.split('"').next()));
        let lost = (evidence.acknowledged_comments.iter()).filter(|it| !kept.contains(it.as_str()));
        let finding = |comment| {
            let detail = format!("the command with the comment `{comment}` is not in the journal");
            Finding::new(Breach::AcknowledgedLost, detail)
        };
        lost.map(finding).collect()
    }
}

//! Seals and exports of real runs.

mod filters;
mod keys;
mod released;
mod replay;
mod sealing;

use interlock_audit::{Flaw, Replayed, Verified};
use interlock_runtime::{ExportFilter, Journal, Seal};

pub async fn export_of(journal: &Journal, filter: ExportFilter) -> String {
    let (mut export, mut bytes) = (journal.export(filter).await.unwrap(), Vec::new());
    while let Some(chunk) = export.next_chunk().await.unwrap() {
        bytes.extend(chunk);
    }
    String::from_utf8(bytes).unwrap()
}

pub async fn whole_export(journal: &Journal) -> String {
    export_of(journal, ExportFilter::default()).await
}

pub async fn verified(journal: &Journal, earlier: Option<&Seal>) -> Result<Verified, Flaw> {
    let export = whole_export(journal).await;
    interlock_audit::verify(
        export.as_bytes(),
        journal.public_key().await.unwrap(),
        earlier,
    )
}

/// The whole store verifies, and replays with no difference.
pub async fn assert_sound(journal: &Journal) -> Replayed {
    let export = whole_export(journal).await;
    interlock_audit::verify(export.as_bytes(), journal.public_key().await.unwrap(), None).unwrap();
    let replayed = interlock_audit::replay(export.as_bytes());
    assert!(replayed.is_identical(), "{replayed:#?}");
    replayed
}

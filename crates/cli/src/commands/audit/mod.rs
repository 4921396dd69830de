//! `audit`.

mod archive;
mod backtest;
mod erase;
mod explain;
mod export;
mod input;
mod keys;
mod replay;
mod runs;
mod verify;

use super::{Context, Outcome};
use crate::args::AuditVerb;

pub async fn execute(context: &Context, verb: AuditVerb) -> Outcome {
    match verb {
        AuditVerb::Key => keys::key(context).await,
        AuditVerb::Rotate(args) => keys::rotate(context, args).await,
        AuditVerb::Seal => keys::seal(context).await,
        AuditVerb::Export(args) => export::export(context, args).await,
        AuditVerb::Explain(args) => explain::explain(context, args).await,
        AuditVerb::Runs(args) => runs::runs(context, &args),
        AuditVerb::Backtest(args) => backtest::backtest(context, &args),
        AuditVerb::Erase(args) => erase::erase(context, args).await,
        AuditVerb::Archive(args) => archive::archive(context, &args).await,
        AuditVerb::Verify(args) => verify::verify(context, &args),
        AuditVerb::Replay { file } => replay::replay(context, &file),
    }
}

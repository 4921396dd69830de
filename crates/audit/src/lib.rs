//! What can be done with history and no store, network or clock: prove that an export is whole,
//! and decide its runs again with the executors themselves.

pub mod backtest;
mod erased;
mod explain;
mod export;
mod listing;
mod proof;
mod replay;
pub mod scenario;
mod stage;
mod verify;

pub use erased::{Erased, KeptReason, KeptRun, KeptVote, KeptWrite};
pub use explain::*;
pub use export::{
    Definition, Definitions, ERASED, EXPORT_FORMAT, Entry, ExportFilter, ExportReader, ExportTally,
    ExportWriter, Flaw, Header, StoredStreams, Stream, StreamLine, StreamName, kept_seal,
};
pub use listing::ListedRun;
pub use proof::{
    BadKey, Head, HeadTree, Inclusion, PublicKey, Seal, SealTerms, Signature, SigningKey,
};
pub use replay::{Difference, Replayed, replay};
pub use stage::Stage;
pub use verify::{Contents, Verified, verify, verify_archive};

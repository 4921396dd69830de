//! The export file, as `docs/export-format.md` describes it.

mod definitions;
mod flaw;
mod format;
pub(crate) mod lines;
mod name;
mod reader;
mod stored;
mod tally;
mod writer;

pub use definitions::Definitions;
pub use flaw::Flaw;
pub use format::{Definition, ERASED, EXPORT_FORMAT, ExportFilter, Header, StreamLine, kept_seal};
pub(crate) use format::{End, Kind, record_parts};
pub use name::StreamName;
pub use reader::{Entry, ExportReader, Stream};
pub use stored::StoredStreams;
pub use tally::ExportTally;
pub use writer::ExportWriter;

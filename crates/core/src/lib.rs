//! Values, ids, time and the journal record. No I/O, clock or randomness: callers pass those in.

mod digest;
mod id;
mod json;
mod record;
mod schema;
mod time;
mod value;

pub use digest::{Digest, Secret};
pub use id::{ApprovalId, BadId, ConversationId, RunId};
pub use json::{
    JsonError, MAX_INPUT_BYTES, MAX_INPUT_DEPTH, MAX_STORED_DEPTH, RESERVED_KEY_PREFIX, json_len,
};
pub use record::{Chain, RECORD_FORMAT, Record, RecordError, Salt};
pub use rust_decimal::Decimal;
pub use time::{BadTime, Time};
pub use value::{Map, Value};

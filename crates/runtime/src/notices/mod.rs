//! Callbacks and chat messages. A notice is a key, set in the same commit as the events that it
//! tells of and removed once it is delivered or given up. Its words come from the journal.

mod callback;
mod chat;
mod courier;
mod delivery;
mod destination;
mod endpoint;
mod outbox;
mod topic;
mod wording;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

pub use callback::CallbackBody;
pub(crate) use courier::{Bell, deliver_for_ever};
pub(crate) use destination::Destinations;
pub use outbox::LostNotice;
pub(crate) use outbox::all_owed;
pub(crate) use topic::Change;

/// HMAC-SHA256 in base64, which all who sign here use, each over other bytes.
fn signature(key: &[u8], message: &str) -> String {
    // HMAC takes a key of any length.
    let mac = Hmac::<Sha256>::new_from_slice(key).map(|mac| mac.chain_update(message));
    mac.map(|mac| BASE64_STANDARD.encode(mac.finalize().into_bytes()))
        .unwrap_or_default()
}

//! The executor of conversations.

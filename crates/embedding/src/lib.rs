//! A sentence model, run in this process.

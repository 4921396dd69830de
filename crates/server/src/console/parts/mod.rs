//! The pieces that pages are made of.

pub mod ballots;
pub mod changes;
pub mod editor;
pub mod explanation;
pub mod frame;
pub mod graph;
pub mod period;
pub mod text;
pub mod timeline;
pub mod unsettled;
pub mod widgets;

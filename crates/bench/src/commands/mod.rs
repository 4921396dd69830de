//! One benchmark to a module.

pub mod check;
pub mod growth;
pub mod hot;
pub mod load;
mod trial;

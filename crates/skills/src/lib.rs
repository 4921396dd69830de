//! What is done with checked skills: choosing them for a message, holding a call to their
//! permissions, and putting them into a prompt. It knows nothing of how tools and models are reached.

mod route;

pub use route::{Candidate, Route, RouteDecision, Stage};

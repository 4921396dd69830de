//! The console.

use axum::Router;
use interlock_runtime::Engine;

pub fn routes(_engine: Engine) -> Router {
    Router::new()
}

//! The options of the commands that measure one window of load on a new server.

use std::time::Duration;

use clap::Args;

use crate::figures::{Window, parse_seconds};

#[derive(Args)]
pub struct Trial {
    /// Seconds of load before measuring
    #[arg(long, default_value = "2", value_parser = parse_seconds)]
    warm_up: Duration,
    /// Seconds measured
    #[arg(long, default_value = "10", value_parser = parse_seconds)]
    seconds: Duration,
    /// A PostgreSQL store, in which the runs stay. The database's CPU time and memory are not counted.
    #[arg(long, value_name = "URL")]
    pub store: Option<String>,
}

impl Trial {
    pub fn window_from_now(&self) -> Window {
        Window::after(self.warm_up, self.seconds)
    }
}

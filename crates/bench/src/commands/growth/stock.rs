//! What a store holds, noted beside it so that a kept one need not be filled again.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Outcome;
use crate::table::{self, Cell};
use crate::workload::Workload;

const FILE: &str = "stock.json";

/// After a benchmark that was cut off, it lacks what was done since the last note.
#[derive(Default, Deserialize, Serialize)]
pub struct Stock {
    pub ended: u64,
    pub waiting: u64,
    pub oldest_run: String,
}

impl Stock {
    pub fn read(folder: &Path) -> Outcome<Self> {
        match fs::read(folder.join(FILE)) {
            Ok(bytes) => Ok(serde_json::from_slice(&bytes)?),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Self::default()),
            Err(cause) => Err(cause.into()),
        }
    }

    pub fn write(&self, folder: &Path) -> Outcome {
        Ok(fs::write(folder.join(FILE), serde_json::to_vec(self)?)?)
    }

    pub fn after(&self, workload: &Workload) -> Self {
        Self {
            ended: self.ended + workload.ended(),
            waiting: self.waiting + workload.held() - workload.approved(),
            oldest_run: self.oldest_run.clone(),
        }
    }

    pub fn cells(&self) -> [Cell; 2] {
        [
            ("ended", table::count(self.ended)),
            ("waiting", table::count(self.waiting)),
        ]
    }
}

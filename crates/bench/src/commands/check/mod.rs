//! `check`: the time of `interlock check`, from spawn to exit, on one large workflow.

mod shapes;

use std::num::NonZeroU32;

use clap::{Args, value_parser};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::figures::median_time;
use crate::site::Site;
use crate::table::{self, Table};
use crate::{Outcome, Places};

#[derive(Args)]
pub struct Options {
    /// Steps in each workflow
    #[arg(long, default_value = "1000", value_parser = value_parser!(u16).range(5..))]
    steps: u16,
    /// How many times each is checked
    #[arg(long, default_value = "11")]
    repeats: NonZeroU32,
}

#[derive(Deserialize)]
struct Findings {
    diagnostics: Vec<IgnoredAny>,
}

pub async fn run(places: &Places, options: &Options) -> Outcome {
    let scratch = places.scratch()?;
    let site = Site::make(places, scratch.path(), None).await?;
    let mut table = Table::default();
    for (name, steps) in shapes::all(options.steps.into()) {
        site.put("workflows/generated.yaml", &shapes::workflow(&steps))?;
        let findings: Findings = serde_json::from_str(&site.output(&["check", "--json"]).await?)?;
        let check = async || site.output(&["check"]).await.map(drop);
        table.print(&[
            ("shape", name.to_owned()),
            ("steps", table::count(steps.len() as u64)),
            ("warnings", findings.diagnostics.len().to_string()),
            (
                "median",
                table::time(median_time(options.repeats, check).await?),
            ),
        ])?;
    }
    Ok(())
}

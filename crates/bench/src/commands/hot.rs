//! `hot`: clients on distinct orders, alone and beside as many that all change one order.

use clap::Args;

use super::trial::Trial;
use crate::clients::{Clients, MANY};
use crate::figures::Summary;
use crate::server::Server;
use crate::site::Site;
use crate::stub::SLOW_WRITE;
use crate::table::{self, Table};
use crate::workload::Kind;
use crate::{Outcome, Places};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    trial: Trial,
}

pub async fn run(places: &Places, options: &Options) -> Outcome {
    let mut table = Table::default();
    let slow = format!("beside a hot order whose write takes {SLOW_WRITE:?}");
    for (name, kind) in [
        ("alone", None),
        ("beside a hot order", Some(Kind::Hot)),
        (&slow, Some(Kind::Slow)),
    ] {
        let (distinct, hot) = measure(places, options, kind).await?;
        let hot_rate = hot.map(|hot| table::rate(hot.rate));
        table.print(&[
            ("distinct orders", name.to_owned()),
            ("runs a second", table::rate(distinct.rate)),
            ("median", table::time(distinct.median)),
            ("p99", table::time(distinct.p99)),
            ("hot order's runs a second", hot_rate.unwrap_or_default()),
        ])?;
    }
    Ok(())
}

async fn measure(
    places: &Places,
    options: &Options,
    kind: Option<Kind>,
) -> Outcome<(Summary, Option<Summary>)> {
    let scratch = places.scratch()?;
    let site = Site::make(places, scratch.path(), options.trial.store.as_deref()).await?;
    let tokens = site.make_tokens().await?;
    let server = Server::start(&site).await?;
    let connect = || Clients::connect(&server, &tokens.job, MANY, &site.workload);
    let window = options.trial.window_from_now();
    let distinct =
        async { window.summary(&connect().await?.run_until(Kind::Plain, window.end).await?) };
    let hot = async {
        let Some(kind) = kind else { return Ok(None) };
        let samples = connect().await?.run_until(kind, window.end).await?;
        window.summary(&samples).map(Some)
    };
    let summaries = tokio::try_join!(distinct, hot)?;
    server.stop().await?;
    site.check_writes()?;
    Ok(summaries)
}

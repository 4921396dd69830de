//! `growth`: one store, filled to each size in turn and measured there.

mod probes;
mod restarts;
mod stock;

use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use clap::Args;

use crate::clients::{Clients, MANY};
use crate::figures::parse_seconds;
use crate::server::Server;
use crate::site::{Site, Tokens};
use crate::table::{self, Cell, Table};
use crate::workload::Kind;
use crate::{Outcome, Places};
use stock::Stock;

const ENDED_SIZES: &[u64] = &[100_000, 1_000_000];
const WAITING_SIZES: &[u64] = &[10_000, 100_000, 1_000_000];
/// Runs between two notes of progress.
const STRETCH: u64 = 50_000;
const LARGEST_PAGE: u64 = 500;

#[derive(Args)]
pub struct Options {
    /// Fill the store with runs that wait for approval, and not with ended ones
    #[arg(long)]
    waiting: bool,
    /// Such as 5000,20000 [default: 100000,1000000, and with --waiting 10000 first]
    #[arg(long, value_delimiter = ',')]
    sizes: Option<Vec<u64>>,
    /// Keep the store, in `ended` or `waiting` under --folder, and go on with one that is there
    #[arg(long)]
    keep: bool,
    /// How many windows the rate is the median of
    #[arg(long, default_value = "5")]
    windows: NonZeroU32,
    /// Seconds in each window, and of load before the first and before each kill
    #[arg(long, default_value = "0.5", value_parser = parse_seconds)]
    window: Duration,
    /// How many times the server is killed
    #[arg(long, default_value = "5")]
    kills: NonZeroU32,
    /// Seconds for which the idle server is watched
    #[arg(long, default_value = "10", value_parser = parse_seconds)]
    idle: Duration,
    /// How many times each command and page is timed; fewer if that takes over 20 seconds
    #[arg(long, default_value = "21")]
    repeats: NonZeroU32,
}

struct Growth<'a> {
    options: &'a Options,
    site: Site,
    tokens: Tokens,
    /// What a kept store held at first.
    found: Stock,
}

pub async fn run(places: &Places, options: &Options) -> Outcome {
    let (name, usual_sizes) = match options.waiting {
        true => ("waiting", WAITING_SIZES),
        false => ("ended", ENDED_SIZES),
    };
    if options.keep && places.folder.is_none() {
        return Err("--keep needs --folder".into());
    }
    let scratch = places.scratch()?;
    let kept = places.folder.as_deref().filter(|_| options.keep);
    let folder = kept.unwrap_or(scratch.path()).join(name);
    let site = Site::make(places, &folder, None).await?;
    let mut growth = Growth {
        options,
        found: Stock::read(&site.folder)?,
        tokens: site.make_tokens().await?,
        site,
    };
    let mut table = Table::default();
    for &size in options.sizes.as_deref().unwrap_or(usual_sizes) {
        let server = Server::start(&growth.site).await?;
        growth.fill(&server, size).await?;
        let row = growth.measure(server).await?;
        growth.settle()?;
        table.print(&row)?;
    }
    if options.waiting {
        let row = growth.measure_after_deciding().await?;
        growth.settle()?;
        Table::default().print(&row)?;
    }
    Ok(())
}

impl Growth<'_> {
    fn stock(&self) -> Stock {
        self.found.after(&self.site.workload)
    }

    fn settle(&self) -> Outcome {
        self.stock().write(&self.site.folder)?;
        self.site.check_writes()
    }

    async fn clients(&self, server: &Server, token: &str) -> Outcome<Clients> {
        Clients::connect(server, token, MANY, &self.site.workload).await
    }

    async fn fill(&mut self, server: &Server, size: u64) -> Outcome {
        let (kind, held): (_, fn(Stock) -> u64) = match self.options.waiting {
            true => (Kind::Risky, |stock| stock.waiting),
            false => (Kind::Plain, |stock| stock.ended),
        };
        if self.found.oldest_run.is_empty() {
            let change = self.site.workload.next(kind);
            let run = server
                .client(&self.tokens.job)
                .await?
                .start(&change)
                .await?;
            self.site.workload.accept(&change, &run)?;
            self.found.oldest_run = run.id;
        }
        while held(self.stock()) < size {
            let (runs, began) = (STRETCH.min(size - held(self.stock())), Instant::now());
            let clients = self.clients(server, &self.tokens.job).await?;
            clients.run_exactly(kind, runs).await?;
            let rate = table::rate(runs as f64 / began.elapsed().as_secs_f64());
            eprintln!(
                "filled to {}, at {rate} a second",
                table::count(held(self.stock()))
            );
            self.settle()?;
        }
        Ok(())
    }

    async fn measure(&self, server: Server) -> Outcome<Vec<Cell>> {
        let before = self.stock();
        let mut row = Vec::from(before.cells());
        row.extend(self.disk()?);
        row.extend(self.under_load(&server).await?);
        let (server, restarts) = self.kill_and_restart(server).await?;
        row.extend(restarts);
        row.push(("`runs show`", self.show_oldest().await?));
        row.extend(self.inbox(&server).await?);
        row.push(self.idle(&server).await?);
        server.stop().await?;
        row.push(("`runs show`, no server", self.show_oldest().await?));
        row.push(("`run`, no server", self.run_alone().await?));
        let added = self.stock().ended - before.ended;
        row.push(("ended runs added by measuring", table::count(added)));
        Ok(row)
    }

    /// The cards that go first leave their traces at the head of the inbox and of the deadlines.
    async fn measure_after_deciding(&self) -> Outcome<Vec<Cell>> {
        let server = Server::start(&self.site).await?;
        let wanted = self.stock().waiting / 10;
        let (mut cards, mut cursor) = (Vec::new(), None);
        let mut operator = server.client(&self.tokens.operator).await?;
        while (cards.len() as u64) < wanted {
            let limit = LARGEST_PAGE.min(wanted - cards.len() as u64);
            let page = operator.inbox(limit, cursor.as_deref()).await?;
            cards.extend(page.items);
            cursor = Some(page.next.ok_or("the inbox lacks most of its cards")?);
        }
        let clients = self.clients(&server, &self.tokens.operator).await?;
        let began = Instant::now();
        clients.approve(cards).await?;
        let rate = wanted as f64 / began.elapsed().as_secs_f64();
        let mut row = vec![
            ("oldest approved", table::count(wanted)),
            ("approvals a second", table::rate(rate)),
            ("still waiting", table::count(self.stock().waiting)),
        ];
        row.extend(self.inbox(&server).await?);
        row.push(self.idle(&server).await?);
        server.stop().await?;
        Ok(row)
    }
}

//! Of `run --batch` and `approvals review`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use interlock_batch::{DateOrder, DecimalMark};

use super::{Why, limit, one_of};

const MAX_CONCURRENCY: usize = 256;

#[derive(Args)]
#[command(next_help_heading = "For a batch")]
pub struct BatchArgs {
    /// Run once for each row of this CSV or JSON Lines file, or - for standard input. --key,
    /// --subject, --session and --tier may then name columns, as in --key 'refund-{order_id}'
    #[arg(long, value_name = "FILE", conflicts_with_all = ["input", "proposed"])]
    pub batch: Option<PathBuf>,
    /// What its runs and cards are listed by [default: the file's name, without its extension]
    #[arg(long, requires = "batch")]
    pub name: Option<String>,
    /// Write the results here, in place of standard output
    #[arg(long, value_name = "FILE", requires = "batch")]
    pub out: Option<PathBuf>,
    /// The column with this heading holds this field; may be repeated
    #[arg(long, value_name = "HEADING=FIELD", value_parser = mapping, requires = "batch")]
    pub column: Vec<(String, String)>,
    /// Do not read the column with this heading; may be repeated
    #[arg(long, value_name = "HEADING", requires = "batch")]
    pub ignore: Vec<String>,
    /// What the file's numbers have before their decimals
    #[arg(long, value_parser = one_of::<DecimalMark>(), requires = "batch")]
    pub decimal: Option<DecimalMark>,
    /// How to read a date such as 01/02/2027
    #[arg(long, value_parser = one_of::<DateOrder>(), requires = "batch")]
    pub dates: Option<DateOrder>,
    /// How many rows are under way at once
    #[arg(long, value_name = "N", default_value = "16", value_parser = concurrency, requires = "batch")]
    pub concurrency: NonZeroUsize,
    /// Start no further row once this many have failed or are in doubt. Refusals do not count
    #[arg(long, value_name = "N", default_value = "10", value_parser = limit, requires = "batch")]
    pub max_failures: NonZeroUsize,
    /// Also try again the rows whose runs failed earlier, as `runs retry` does
    #[arg(long, requires = "batch", conflicts_with = "dry_run")]
    pub retry: bool,
}

#[derive(Args)]
pub struct ReviewArgs {
    /// The batch's name
    pub batch: String,
    /// Leave out the cards with this id, run, customer or argument, such as an order's id; may be repeated
    #[arg(long, value_name = "ID")]
    pub except: Vec<String>,
    /// Keep what is shown in this new file, for --seen
    #[arg(long, value_name = "FILE", conflicts_with = "verdict")]
    pub save: Option<PathBuf>,
    /// Vote for each card that is not left out
    #[arg(long, group = "verdict")]
    pub approve: bool,
    /// Reject each card that is not left out
    #[arg(long, group = "verdict")]
    pub reject: bool,
    /// Vote on the cards as --save kept them. At a terminal, leave it out to be shown them and asked
    #[arg(long, value_name = "FILE", requires = "verdict")]
    pub seen: Option<PathBuf>,
    #[command(flatten)]
    pub why: Why,
}

fn mapping(text: &str) -> Result<(String, String), &'static str> {
    let pair = text
        .rsplit_once('=')
        .map(|(heading, field)| (heading.trim(), field.trim()));
    let pair = pair.filter(|(heading, field)| !heading.is_empty() && !field.is_empty());
    let (heading, field) = pair.ok_or("give a heading and a field, as in 'Order no=order_id'")?;
    Ok((heading.to_owned(), field.to_owned()))
}

fn concurrency(text: &str) -> Result<NonZeroUsize, String> {
    let count = limit(text).ok().filter(|it| it.get() <= MAX_CONCURRENCY);
    count.ok_or_else(|| format!("give a whole number from 1 to {MAX_CONCURRENCY}"))
}

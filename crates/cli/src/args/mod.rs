//! The verbs and flags. Their comments are the text of `--help`.

mod approvals;
mod audit;
mod batch;
mod controls;
mod conversations;
mod runs;
mod scenarios;
mod skills;
mod store;
mod tools;

use std::iter::successors;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;
use interlock_core::{Digest, Time};
use strum::VariantNames;
use url::Url;

pub use self::approvals::{ApprovalsVerb, EditArgs, InboxArgs, VoteArgs};
pub use self::audit::{
    ArchiveArgs, AuditVerb, BacktestArgs, EraseArgs, ExplainArgs, ExportArgs, ExportedRunsArgs,
    RotateArgs, VerifyArgs,
};
pub use self::batch::{BatchArgs, ReviewArgs};
pub use self::controls::{GrantArgs, PauseArgs, TokenVerb, WorkflowsVerb};
pub use self::conversations::{ConversationsArgs, ConversationsVerb, Customer};
pub use self::runs::{CancelArgs, ConfirmArgs, ListArgs, ResolveArgs, RunArgs, RunsVerb};
pub use self::scenarios::{SaveArgs, TestArgs};
pub use self::skills::{RouteArgs, SkillsVerb};
pub use self::store::StoreVerb;
pub use self::tools::{ImportArgs, ToolsVerb};
use crate::failure::Failure;

const DEFAULT_ADDRESS: &str = "127.0.0.1:7410";
pub const STORE_VARIABLE: &str = "INTERLOCK_STORE";
const ROLE: &str = "role";
const IS_LOCAL: &str = "this command works on this machine alone; leave --server out";
const EXIT_CODES: &str = "Exit codes: 0 completed, 1 failed or cancelled, 2 bad usage or input, \
                          3 refused, 4 waiting, 5 in doubt.";

/// Checked, durable workflows for the risky things that AI agents do.
#[derive(Parser)]
#[command(name = "interlock", version, after_help = EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    pub verb: Verb,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
#[command(next_help_heading = "For every command")]
pub struct Options {
    /// The project folder [default: .]
    #[arg(long, global = true, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// The store's folder, or a postgres:// URL [default: .interlock in the project]
    #[arg(long, global = true, value_name = "DIR|URL")]
    #[arg(env = STORE_VARIABLE, hide_env_values = true)]
    pub store: Option<PathBuf>,
    /// Work through the server at this address, with the token in INTERLOCK_TOKEN
    #[arg(long, global = true, value_name = "URL", value_parser = server)]
    pub server: Option<Url>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Who is acting [default: the system user]
    #[arg(long = "as", global = true, value_name = "NAME")]
    pub acting_as: Option<String>,
    #[arg(skip)]
    pub roles: Vec<String>,
}

#[derive(Subcommand)]
pub enum Verb {
    /// Take a short tour against a built-in shop
    Demo {
        /// In place of the tour, leave the console open with cards waiting
        #[arg(long)]
        console: bool,
        /// In place of the tour, talk to the shipped skills as a customer, with no model
        #[arg(long, conflicts_with = "console")]
        chat: bool,
        /// The console's address and port
        #[arg(long, value_name = "ADDR", default_value = DEFAULT_ADDRESS, requires = "console")]
        listen: String,
    },
    /// Write a starter project
    Init {
        /// Where to write it [default: the project folder]
        dir: Option<PathBuf>,
    },
    /// Keep the built-in shop running, to try commands against
    Shop {
        /// The port on 127.0.0.1; 0 takes a free one
        #[arg(long, default_value_t = interlock_shop::DEFAULT_PORT)]
        port: u16,
    },
    /// Draft the catalogue from an API's own description
    #[command(subcommand)]
    Tools(ToolsVerb),
    /// Check the project's settings, tools, workflows and skills
    Check,
    /// Run the cases in the project's scenario files, with no backend
    Test(TestArgs),
    /// Say more about one of the check's codes
    Explain { code: String },
    /// Print a workflow's graph as Mermaid
    Graph { workflow: String },
    /// Run a workflow until it ends or waits
    Run(RunArgs),
    /// Look at runs, and move on those that need a person
    #[command(subcommand)]
    Runs(RunsVerb),
    /// Look at open approvals, and decide them
    #[command(subcommand)]
    Approvals(ApprovalsVerb),
    /// Talk as a customer: a line in, an answer out
    Chat(Customer),
    /// Give an agent the skills for one customer, as an MCP server on standard input and output
    Mcp(Customer),
    /// Look at conversations, and at why each answer was given
    #[command(subcommand)]
    Conversations(ConversationsVerb),
    /// Drive every unfinished run as far as it goes
    Resume,
    /// Serve the API and the console, and keep runs going
    Serve {
        /// The address and port; port 0 takes a free one
        #[arg(long, value_name = "ADDR", default_value = DEFAULT_ADDRESS)]
        listen: String,
    },
    /// Let jobs and people in, and shut them out
    #[command(subcommand)]
    Token(TokenVerb),
    /// Let no new write begin for a tool, a workflow, a caller or anything
    Pause(PauseArgs),
    /// End a pause
    Unpause(PauseArgs),
    /// List what is paused
    Pauses,
    /// Look at the versions of workflows, and roll one back
    #[command(subcommand)]
    Workflows(WorkflowsVerb),
    /// Look at the skills
    #[command(subcommand)]
    Skills(SkillsVerb),
    /// List loads, pauses, rollbacks, tokens and sign-ins, newest first
    Actions(Most),
    /// Prove why each write happened, and try new rules on history
    #[command(subcommand)]
    Audit(AuditVerb),
    /// Back the store up, and restore it
    #[command(subcommand)]
    Store(StoreVerb),
    /// Print a script with which a shell completes these commands
    Completions { shell: Shell },
}

#[derive(Args)]
pub struct Why {
    /// Why, for the journal
    #[arg(long, value_name = "TEXT")]
    pub comment: Option<String>,
}

#[derive(Args)]
pub struct Most {
    /// At most this many
    #[arg(long, value_name = "N", value_parser = limit)]
    pub limit: Option<NonZeroUsize>,
}

impl Options {
    /// A flag that has no effect from afar must not seem to have had one.
    pub fn check_server(&self, verb: &Verb) -> Result<(), Failure> {
        let makes_a_token = matches!(verb, Verb::Token(TokenVerb::Create(_)));
        let problem = match verb {
            _ if self.server.is_none() => return Ok(()),
            Verb::Demo { .. }
            | Verb::Init { .. }
            | Verb::Shop { .. }
            | Verb::Tools(_)
            | Verb::Check
            | Verb::Test(_)
            | Verb::Explain { .. }
            | Verb::Graph { .. }
            | Verb::Skills(SkillsVerb::List | SkillsVerb::Route(_) | SkillsVerb::Eval { .. })
            | Verb::Store(_)
            | Verb::Completions { .. }
            | Verb::Serve { .. } => IS_LOCAL,
            Verb::Audit(verb) if verb.is_offline() => IS_LOCAL,
            _ if self.acting_as.is_some() || !self.roles.is_empty() && !makes_a_token => {
                "with --server, the token says who is acting; leave --as and --role out"
            }
            _ => return Ok(()),
        };
        Err(Failure::Usage(problem.to_owned()))
    }
}

impl Cli {
    /// Every verb and flag. The derived `command` lacks `--role`.
    pub fn grammar() -> clap::Command {
        with_roles(Self::command())
    }

    pub fn from_arguments() -> Result<Self, clap::Error> {
        let matches = Self::grammar().try_get_matches()?;
        let mut cli = Self::from_arg_matches(&matches)?;
        let levels = successors(Some(&matches), |level| Some(level.subcommand()?.1));
        let roles = levels.filter_map(|level| level.get_many::<String>(ROLE));
        cli.options.roles = roles.flatten().cloned().collect();
        Ok(cli)
    }
}

/// As a global flag, roles after the verb would replace those before it.
fn with_roles(command: clap::Command) -> clap::Command {
    let role = Arg::new(ROLE)
        .long(ROLE)
        .value_name("ROLE")
        .action(ArgAction::Append)
        .help_heading("For every command")
        .help("A role that they hold; repeat it for more");
    command.arg(role).mut_subcommands(with_roles)
}

fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse())
}

fn server(text: &str) -> Result<Url, &'static str> {
    let is_plain = |url: &Url| {
        ["http", "https"].contains(&url.scheme())
            && url.username().is_empty()
            && url.password().is_none()
            && url.query().is_none()
    };
    let url = text.parse().ok().filter(is_plain);
    url.ok_or("give an address such as https://interlock.example.com, with no user or query")
}

fn digest(text: &str) -> Result<Digest, &'static str> {
    text.parse()
        .map_err(|_| "a digest is 64 hexadecimal digits; copy it whole from the card")
}

/// A day begins at midnight in UTC.
fn time(text: &str) -> Result<Time, &'static str> {
    (text
        .parse()
        .or_else(|_| format!("{text}T00:00:00Z").parse()))
    .map_err(|_| "give a day such as 2027-01-03, or a time such as 2027-01-03T10:00:00+08:00")
}

fn limit(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "give a whole number, 1 or more")
}

//! One file for each verb, and what they share.

mod actions;
mod approvals;
mod audit;
mod batch;
mod chat;
mod check;
mod completions;
mod conversations;
mod demo;
mod drive;
mod import;
mod init;
mod link;
mod list;
mod mcp;
mod pauses;
mod question;
mod resume;
mod review;
mod run;
mod runs;
mod scenarios;
mod serve;
mod shop;
mod skills;
mod store;
mod tokens;
mod workflows;

use std::time::SystemTime;

use interlock_core::Time;
use interlock_dag::Actor;
use interlock_runtime::{Channel, Host};
use serde::Serialize;
use url::Url;

use self::demo::Show;
use crate::actor;
use crate::args::{Cli, ToolsVerb, Verb};
use crate::exit::Exit;
use crate::failure::Failure;
use crate::folders::Folders;
use crate::print::hints::Hints;
use crate::print::run::Occasion;
use crate::print::{self, Page};

type Outcome = Result<Exit, Failure>;

/// What the flags that every command takes come to.
struct Context {
    folders: Folders,
    server: Option<Url>,
    actor: Actor,
    hints: Hints,
    /// One for the whole command, since it keeps the embedding model.
    host: Host,
    json: bool,
}

pub async fn execute(Cli { verb, options }: Cli) -> Outcome {
    options.check_server(&verb)?;
    let context = &Context {
        folders: Folders::new(&options)?,
        actor: actor::of(&options),
        hints: Hints::new(&options),
        host: print::showing_download(Host::default()),
        json: options.json,
        server: options.server,
    };
    let outcome = dispatch(context, verb).await;
    context.pause_if_gone_back().await.and(outcome)
}

async fn dispatch(context: &Context, verb: Verb) -> Outcome {
    match verb {
        Verb::Demo { chat: true, .. } => demo::demo(context, Show::Chat).await,
        Verb::Demo { console: false, .. } => demo::demo(context, Show::Tour).await,
        Verb::Demo { listen, .. } => demo::demo(context, Show::Console(&listen)).await,
        Verb::Init { dir } => init::init(context, dir.as_deref()),
        Verb::Shop { port } => shop::shop(context, port).await,
        Verb::Tools(ToolsVerb::Import(args)) => import::import(context, args).await,
        Verb::Check => check::check(context),
        Verb::Test(args) => scenarios::test(context, &args),
        Verb::Explain { code } => check::explain(context, &code),
        Verb::Graph { workflow } => check::graph(context, &workflow),
        Verb::Run(args) => run::run(context, args).await,
        Verb::Runs(verb) => runs::execute(context, verb).await,
        Verb::Approvals(verb) => approvals::execute(context, verb).await,
        Verb::Chat(customer) => chat::chat(context, None, &customer.on(Channel::Chat)).await,
        Verb::Mcp(customer) => mcp::mcp(context, &customer.on(Channel::Agent)).await,
        Verb::Conversations(verb) => conversations::execute(context, verb).await,
        Verb::Resume => resume::resume(context).await,
        Verb::Serve { listen } => serve::serve(context, &listen).await,
        Verb::Token(verb) => tokens::execute(context, verb).await,
        Verb::Pause(args) => pauses::pause(context, args).await,
        Verb::Unpause(args) => pauses::unpause(context, args).await,
        Verb::Pauses => pauses::list(context).await,
        Verb::Workflows(verb) => workflows::execute(context, verb).await,
        Verb::Skills(verb) => skills::execute(context, verb).await,
        Verb::Audit(verb) => audit::execute(context, verb).await,
        Verb::Store(verb) => store::execute(context, verb).await,
        Verb::Actions(most) => actions::list(context, most).await,
        Verb::Completions { shell } => completions::completions(context, shell),
    }
}

impl Context {
    async fn pause_if_gone_back(&self) -> Result<(), Failure> {
        match self.folders.database() {
            Some(database) => database.pause_if_gone_back(&self.actor, &self.host).await,
            None => Ok(()),
        }
    }

    /// Prints a result. Let go of the store first: a pager can keep this from returning.
    fn print(&self, result: &impl Serialize, page: impl FnOnce() -> Page) -> Outcome {
        let page = match self.json {
            true => print::json(result)?,
            false => page(),
        };
        print::to_stdout(&page).map(|_| Exit::Done)
    }

    fn occasion(&self) -> Occasion<'_> {
        Occasion {
            reader: &self.actor,
            hints: &self.hints,
            now: now(),
        }
    }
}

fn now() -> Time {
    SystemTime::now().into()
}

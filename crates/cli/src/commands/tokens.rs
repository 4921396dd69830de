//! `token`.

use interlock_runtime::{BoundCustomer, Grant, IssuedToken};
use interlock_server::wire::{Revocation, TokenHolder, Tokens};

use super::link::Need;
use super::{Context, Outcome, now};
use crate::args::{GrantArgs, TokenVerb};
use crate::print::{self, Page, Table};

pub async fn execute(context: &Context, verb: TokenVerb) -> Outcome {
    match verb {
        TokenVerb::Create(args) => create(context, args).await,
        TokenVerb::List => list(context).await,
        TokenVerb::Revoke { name, id } => revoke(context, TokenHolder { name, id }).await,
    }
}

async fn create(context: &Context, args: GrantArgs) -> Outcome {
    let tier = args.tier;
    let grant = Grant {
        name: args.name,
        scopes: args.scopes.into_iter().collect(),
        roles: context.actor.roles.clone(),
        workflows: (!args.workflows.is_empty()).then(|| args.workflows.into_iter().collect()),
        customer: args.subject.map(|subject| BoundCustomer { subject, tier }),
        expires_at: args.expires.map(|lasts| now() + lasts),
    };
    let issued: IssuedToken = context.post(Need::Tokens, &["tokens"], &grant).await?;
    let printed = context.print(&issued, || Page::of_line(&issued.token));
    if !context.json {
        print::to_stderr(&Page::of_line(format!(
            "This is token {}. Keep it now: it is stored only as a hash, and cannot be shown again.",
            issued.id
        )));
    }
    printed
}

async fn list(context: &Context) -> Outcome {
    let Tokens { items } = context.get(&["tokens"], &()).await?;
    context.print(&items, || match items.is_empty() {
        true => Page::of_line("No tokens."),
        false => Table::default().page(&items),
    })
}

async fn revoke(context: &Context, holder: TokenHolder) -> Outcome {
    let path = ["tokens", "revoke"];
    let revoked: Revocation = context.post(Need::Reading, &path, &holder).await?;
    let told = format!("Tokens and sign-ins ended: {}.", revoked.ended);
    context.print(&revoked, || Page::of_line(told))
}

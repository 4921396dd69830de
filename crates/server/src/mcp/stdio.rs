//! MCP on standard input and output, for one customer.

use std::io::{self, BufRead, Read};

use interlock_runtime::{ConversationView, NewConversation, ToolCall, TurnView};
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::runtime::Handle;
use tokio::sync::mpsc;

use super::handler::Handler;
use super::way::{Approach, Errand, Way};
use super::{Setback, arguments};
use crate::api::MAX_BODY_BYTES as MAX_LINE_BYTES;
use crate::wire::{AgentCall, CustomerDecision, ForTier, ProposalDecision};
use crate::{Client, ClientError};

const BUFFER_BYTES: usize = 64 << 10;

/// Lends the API for one piece of work.
pub trait Api {
    fn with<T>(
        &self,
        work: impl AsyncFnOnce(&Client) -> Result<T, ClientError>,
    ) -> impl Future<Output = Result<T, Setback>>;
}

/// Until the input ends. A call that has begun is finished, whether or not anyone waits for it.
pub async fn serve_stdio(api: &impl Api, conversation: &NewConversation) -> io::Result<()> {
    let (errands, mut to_run) = mpsc::channel(1);
    let protocol = tokio::spawn(speak(Handler::Stdio(Way::Errands(errands))));
    while let Some(errand) = to_run.recv().await {
        match errand {
            Errand::Toolkit(reply) => {
                let tier = conversation.tier.clone();
                let list = async |api: &Client| api.get(&["toolkit"], &ForTier { tier }).await;
                drop(reply.send(api.with(list).await));
            }
            Errand::Turn(approach, reply) => {
                let turn = async |api: &Client| take_turn(api, conversation, approach).await;
                drop(reply.send(api.with(turn).await));
            }
        }
    }
    protocol.await?
}

async fn take_turn(
    api: &Client,
    conversation: &NewConversation,
    approach: Approach,
) -> Result<TurnView, ClientError> {
    let opened: ConversationView = api.post(&["conversations"], conversation).await?;
    let id = opened.id.to_string();
    match approach {
        Approach::Call(ToolCall { name, args }) => {
            (api.post(&["conversations", &id, "calls"], &AgentCall { name, args })).await
        }
        Approach::Confirmation {
            run,
            digest,
            agreed,
        } => {
            let decision = match agreed {
                true => CustomerDecision::Agree,
                false => CustomerDecision::Decline,
            };
            let word = ProposalDecision {
                run,
                decision,
                digest,
            };
            (api.post(&["conversations", &id, "confirmation"], &word)).await
        }
    }
}

async fn speak(handler: Handler) -> io::Result<()> {
    let ((input, feed), runtime) = (tokio::io::duplex(BUFFER_BYTES), Handle::current());
    // A read of standard input cannot be called off, and on tokio's threads it would hold up the exit.
    std::thread::spawn(move || pass_on_input(feed, &runtime));
    let transport = AsyncRwTransport::new_server(input, tokio::io::stdout());
    match rmcp::serve_server(handler, transport.with_max_line_length(MAX_LINE_BYTES)).await {
        Ok(service) => Ok(service.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(error)),
    }
}

/// A line past the limit goes on in pieces, for the transport to refuse.
fn pass_on_input(mut feed: DuplexStream, runtime: &Handle) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        let mut piece = input.by_ref().take(MAX_LINE_BYTES as u64);
        if piece.read_until(b'\n', &mut line)? == 0 {
            return runtime.block_on(feed.write_all(b"\n"));
        }
        let wrapped = str::from_utf8(&line).ok().and_then(arguments::wrap);
        let line = wrapped.map_or(line, |message| (message + "\n").into_bytes());
        runtime.block_on(feed.write_all(&line))?;
    }
}

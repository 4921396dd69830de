//! rmcp's messages to and from text. Each is sent once.

use std::sync::{Arc, Weak};

use interlock_dag::Reply;
use rmcp::RoleClient;
use rmcp::model::{
    ClientJsonRpcMessage, CustomResult, GetExtensions, JsonRpcMessage, RequestId,
    ServerJsonRpcMessage, ServerResult,
};
use rmcp::transport::{DynamicTransportError, Transport};
use serde::Deserialize;
use tokio::sync::mpsc::{self, Receiver, Sender};

use super::errand::Errand;
use super::pipe::Pipe;
use super::post::Poster;

/// A result of up to 1 MiB comes twice, once with its quotes escaped.
pub(super) const MAX_MESSAGE_BYTES: usize = 4 << 20;
const MAX_UNREAD_MESSAGES: usize = 16;

pub(super) struct Wire {
    outlet: Arc<Outlet>,
    incoming: Receiver<Incoming>,
    is_initialised: bool,
}

pub(super) enum Outlet {
    Pipe(Pipe),
    Post(Poster),
}

pub(super) struct Outgoing {
    pub text: String,
    /// Of a request, which is owed a response.
    pub id: Option<RequestId>,
    errand: Option<Weak<Errand>>,
}

/// A request or a response. We have no use for a server's notifications.
pub(super) struct Incoming {
    text: String,
    /// The request that it is the response to.
    pub answers: Option<RequestId>,
}

#[derive(Debug, thiserror::Error)]
#[error("a message was not delivered")]
pub(super) struct Failure(Reply);

impl Failure {
    pub fn within(error: DynamicTransportError) -> Reply {
        match error.error.downcast::<Self>() {
            Ok(failure) => failure.0,
            Err(_) => Reply::Lost {
                cause: "its connection broke".to_owned(),
            },
        }
    }
}

impl Incoming {
    pub fn read(bytes: &[u8]) -> Option<Self> {
        #[derive(Deserialize)]
        struct Envelope {
            id: RequestId,
            method: Option<String>,
        }
        let text = str::from_utf8(bytes).ok()?;
        let Envelope { id, method } = serde_json::from_str(text).ok()?;
        Some(Self {
            text: text.to_owned(),
            answers: method.is_none().then_some(id),
        })
    }
}

impl Outgoing {
    fn of(message: &ClientJsonRpcMessage) -> serde_json::Result<Self> {
        let (id, errand) = match message {
            JsonRpcMessage::Request(it) => (Some(&it.id), it.request.extensions().get()),
            _ => (None, None),
        };
        let text = match errand.and_then(Weak::<Errand>::upgrade) {
            Some(errand) => format!(
                r#"{{"jsonrpc":"2.0","id":{},"method":"tools/call","params":{}}}"#,
                serde_json::to_string(&id)?,
                errand.params
            ),
            None => serde_json::to_string(message)?,
        };
        Ok(Self {
            text,
            id: id.cloned(),
            errand: errand.cloned(),
        })
    }

    /// Asked just before its first byte goes. Gives the call that it is, if it is one.
    pub fn leave(&self) -> Result<Option<Arc<Errand>>, Reply> {
        let Some(errand) = &self.errand else {
            return Ok(None);
        };
        let errand = errand.upgrade().ok_or_else(|| Reply::NotSent {
            cause: "it was given up".to_owned(),
        })?;
        errand.leave().map(|()| Some(errand))
    }
}

impl Wire {
    pub fn channel() -> (Sender<Incoming>, Receiver<Incoming>) {
        mpsc::channel(MAX_UNREAD_MESSAGES)
    }

    pub fn new(outlet: Outlet, incoming: Receiver<Incoming>) -> Self {
        Self {
            outlet: Arc::new(outlet),
            incoming,
            is_initialised: false,
        }
    }
}

impl Transport<RoleClient> for Wire {
    type Error = Failure;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Failure>> + Send + 'static {
        let outlet = self.outlet.clone();
        async move {
            let message = Outgoing::of(&message).map_err(|error| {
                let cause = error.to_string();
                Failure(Reply::Unsendable { cause })
            })?;
            match &*outlet {
                Outlet::Pipe(pipe) => pipe.send(message).await.map_err(Failure),
                Outlet::Post(poster) => poster.send(message).await.map_err(Failure),
            }
        }
    }

    /// After the handshake a response is passed on as its text, so that no digit is lost.
    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let Incoming { text, answers } = self.incoming.recv().await?;
            match answers {
                Some(id) if self.is_initialised => {
                    let unread = ServerResult::CustomResult(CustomResult::new(text.into()));
                    return Some(JsonRpcMessage::response(unread, id));
                }
                Some(_) => self.is_initialised = true,
                None => {}
            }
            if let Ok(message) = serde_json::from_str(&text) {
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> Result<(), Failure> {
        if let Outlet::Post(poster) = &*self.outlet {
            poster.end_session().await;
        }
        Ok(())
    }
}

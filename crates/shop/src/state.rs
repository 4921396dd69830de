//! What the shop remembers between requests, idempotency keys included.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::http::StatusCode;
use interlock_core::{Map, Value};

use crate::books::{Books, keep};
use crate::reply::Reply;
use crate::{Action, Fault};

/// A request as it arrived.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// `None` where no route matched.
    pub action: Option<Action>,
    pub method: String,
    /// Still percent-encoded, with its query.
    pub path: String,
    /// The `Idempotency-Key` header.
    pub key: Option<String>,
    pub body: Vec<u8>,
}

#[derive(Clone, Debug)]
pub(crate) struct Shared(Arc<Mutex<State>>);

impl Shared {
    pub fn new(books: Books) -> Self {
        let state = State {
            books,
            ..State::default()
        };
        Self(Arc::new(Mutex::new(state)))
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Debug, Default)]
pub(crate) struct State {
    pub books: Books,
    pub requests: VecDeque<Request>,
    pub faults: HashMap<Action, VecDeque<Fault>>,
    /// The writes that took effect, by idempotency key.
    answered: HashMap<String, (Request, Reply)>,
    keys_by_age: VecDeque<String>,
}

impl State {
    /// Logs a request, and gives the fault that it is to meet.
    pub fn receive(&mut self, request: &Request) -> Option<Fault> {
        keep(&mut self.requests, request.clone());
        self.faults.get_mut(&request.action?)?.pop_front()
    }

    pub fn answer(&mut self, request: &Request, id: Option<&str>) -> Result<Reply, Reply> {
        let no_route = || Reply::error(StatusCode::NOT_FOUND, "no such route; try GET /orders");
        let action = request.action.ok_or_else(no_route)?;
        let key = request.key.as_ref().filter(|_| action.honours_keys());
        match key.and_then(|key| self.answered.get(key)) {
            Some((first, reply)) if first == request => return Ok(reply.clone()),
            Some(_) => {
                let message = "this Idempotency-Key was used for a different request";
                return Err(Reply::error(StatusCode::UNPROCESSABLE_ENTITY, message));
            }
            None => {}
        }
        let reply = self.books.perform(action, id, &parse(&request.body)?)?;
        if let Some(key) = key {
            self.remember(key, request, &reply);
        }
        Ok(reply)
    }

    fn remember(&mut self, key: &str, request: &Request, reply: &Reply) {
        self.answered
            .insert(key.into(), (request.clone(), reply.clone()));
        if let Some(oldest) = keep(&mut self.keys_by_age, key.into()) {
            self.answered.remove(&oldest);
        }
    }
}

fn parse(body: &[u8]) -> Result<Value, Reply> {
    if body.is_empty() {
        return Ok(Map::new().into());
    }
    let problem = match Value::parse(body) {
        Ok(object @ Value::Map(_)) => return Ok(object),
        Ok(other) => format!("it is {}", other.kind()),
        Err(error) => error.to_string(),
    };
    let message = format!("the body must be a JSON object, but {problem}");
    Err(Reply::error(StatusCode::BAD_REQUEST, message))
}

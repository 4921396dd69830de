//! A project's chat model, if it has one, and its part in routing.

use std::sync::Arc;

use interlock_skills::{
    ModelReply, ModelRequest, Route, RouteDecision, SecondOpinion, Shelf, Usage,
};

use super::ChatModel;
use crate::{Host, Project};

pub(crate) struct Advisor {
    model: Option<Result<ChatModel, String>>,
    shelf: Arc<Shelf>,
    routes: bool,
}

impl Advisor {
    pub fn new(Project { settings, .. }: &Project, shelf: Arc<Shelf>, host: &Host) -> Self {
        Self {
            model: (settings.model.as_ref()).map(|model| ChatModel::new(model, host)),
            routes: settings.skills.route_with_model,
            shelf,
        }
    }

    pub fn problem(&self) -> Option<String> {
        self.model.as_ref()?.as_ref().err().cloned()
    }

    pub async fn ask(&self, request: &ModelRequest) -> Result<ModelReply, String> {
        match &self.model {
            Some(Ok(model)) => model.ask(request).await,
            Some(Err(problem)) => Err(problem.clone()),
            None => Err("interlock.yaml has no `model`".to_owned()),
        }
    }

    /// If the model fails, the first route stands.
    pub async fn reconsider(&self, text: &str, tier: &str, first: Route) -> (Route, Usage) {
        if !self.routes || first.decision == RouteDecision::Match {
            return (first, Usage::default());
        }
        let shelf = &self.shelf;
        let opinion = SecondOpinion { shelf, tier, first };
        match self.ask(&opinion.request(text)).await {
            Ok(reply) => (opinion.weigh(&reply), reply.usage),
            Err(cause) => {
                let note = Some(format!("routed without the chat model: {cause}"));
                (
                    Route {
                        note,
                        ..opinion.first
                    },
                    Usage::default(),
                )
            }
        }
    }
}

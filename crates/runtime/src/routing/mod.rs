//! Routing a message under one load of a project. The rules are `interlock_skills::Router`'s; this
//! finds it a model, and keeps its work off the async threads.

mod models;

use std::sync::{Arc, Mutex, OnceLock};

use interlock_core::Digest;
use interlock_embedding::Model;
use interlock_skills::{
    Meanings, Reading, Route, RouteDecision, Router, SecondOpinion, Shelf, Stage, Usage,
};
use interlock_spec::Skills;
use tokio::task::spawn_blocking;

pub(crate) use self::models::Models;
use self::models::Origin;
use crate::model::ChatModel;
use crate::mutex::locked;
use crate::{Host, Project};

/// Chooses skills for messages. It is cheap to make and to clone, and learns on first use.
#[derive(Clone)]
pub struct Routing(Arc<Shared>);

struct Shared {
    skills: Arc<Skills>,
    host: Host,
    origin: Origin,
    learnt: Arc<Learnt>,
    /// With `route_with_model`.
    last_stage: Option<(Result<ChatModel, String>, Shelf)>,
}

#[derive(Default)]
struct Learnt {
    router: OnceLock<Router>,
    meanings: OnceLock<Result<Meanings, String>>,
}

/// What a host learnt last. It serves each later load that has the same skills.
#[derive(Default)]
pub(crate) struct Memory(Mutex<Option<(Lesson, Arc<Learnt>)>>);

type Lesson = (Digest, Origin);

impl Memory {
    fn of(&self, lesson: Lesson) -> Arc<Learnt> {
        let mut last = locked(&self.0);
        last.take_if(|(known, _)| *known != lesson);
        last.get_or_insert_with(|| (lesson, Arc::default()))
            .1
            .clone()
    }
}

impl Routing {
    pub fn new(project: &Project, host: &Host) -> Self {
        let (settings, origin) = (&project.settings, Origin::of(project, host));
        let files = project
            .skills
            .values()
            .flat_map(|it| [&it.path, &it.source]);
        let model = settings
            .model
            .as_ref()
            .filter(|_| settings.skills.route_with_model);
        Self(Arc::new(Shared {
            skills: project.skills.clone(),
            host: host.clone(),
            learnt: host.routing.of((Digest::of(files), origin.clone())),
            origin,
            last_stage: model.map(|model| (ChatModel::new(model, host), project.shelf())),
        }))
    }

    /// The last stage, with `route_with_model`: the chat model, on what the others did not match.
    /// If it fails, the first route stands.
    pub async fn reconsider(&self, text: &str, tier: &str, first: Route) -> (Route, Usage) {
        let stage = self.0.last_stage.as_ref();
        let Some((model, shelf)) = stage.filter(|_| first.decision != RouteDecision::Match) else {
            return (first, Usage::default());
        };
        let opinion = SecondOpinion { shelf, tier, first };
        let reply = async { model.as_ref()?.ask(&opinion.request(text)).await };
        match reply.await {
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

    /// Without the embedding model it goes by words alone, and [`Route::note`] says why.
    pub async fn route(&self, text: &str, tier: &str) -> Route {
        let route = self.route_all(&[text], tier).await.pop();
        route.unwrap_or_else(broken)
    }

    /// A route for each text, sooner than one by one.
    pub async fn route_all(&self, texts: &[&str], tier: &str) -> Vec<Route> {
        let model = match self.0.skills.is_empty() {
            true => None,
            false => Some(Models::get(&self.0.host, &self.0.origin).await),
        };
        let owned: Vec<_> = texts.iter().map(|&text| text.to_owned()).collect();
        let (shared, tier) = (self.0.clone(), tier.to_owned());
        let routes = spawn_blocking(move || shared.route(&owned, &tier, model)).await;
        routes.unwrap_or_else(|_| vec![broken(); texts.len()])
    }
}

impl Shared {
    fn route(
        &self,
        texts: &[String],
        tier: &str,
        model: Option<Result<Arc<Model>, String>>,
    ) -> Vec<Route> {
        let router = self.learnt.router.get_or_init(|| Router::new(&self.skills));
        let readings: Vec<_> = texts.iter().map(|text| router.read(text, tier)).collect();
        let embedded = model.map(|model| self.embed(router, &*model?, &readings));
        match embedded.transpose() {
            Ok(Some((meanings, vectors))) => {
                let mut vectors = vectors.into_iter();
                let route = |reading: Reading| {
                    let own: Vec<_> = vectors.by_ref().take(reading.wanted().len()).collect();
                    router.route_by_meaning(reading, meanings, &own)
                };
                readings.into_iter().map(route).collect()
            }
            Ok(None) => readings.into_iter().map(Reading::route_by_words).collect(),
            Err(why) => {
                let route = |reading: Reading| {
                    let mut route = reading.route_by_words();
                    let note =
                        || format!("routed by words alone, without the embedding model: {why}");
                    route.note.get_or_insert_with(note);
                    route
                };
                readings.into_iter().map(route).collect()
            }
        }
    }

    fn embed(
        &self,
        router: &Router,
        model: &Model,
        readings: &[Reading],
    ) -> Result<(&Meanings, Vec<Vec<f32>>), String> {
        let meanings = self.learnt.meanings.get_or_init(|| {
            let vectors = match models::cache(&self.host) {
                Some(cache) => model.embed_and_keep(&router.lines(), &cache),
                None => model.embed(&router.lines()),
            };
            Ok(router.learn(&vectors.map_err(|error| error.to_string())?))
        });
        let meanings = meanings.as_ref().map_err(String::clone)?;
        let wanted: Vec<_> = readings.iter().flat_map(Reading::wanted).collect();
        let vectors = model.embed(&wanted).map_err(|error| error.to_string())?;
        Ok((meanings, vectors))
    }
}

/// For a thread that panicked, or a runtime that is shutting down.
fn broken() -> Route {
    Route {
        decision: RouteDecision::None,
        candidates: Vec::new(),
        stage: Stage::Words,
        note: Some("routing was cut off".to_owned()),
    }
}

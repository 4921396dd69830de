//! The shipped skills, the built-in shop and a scripted model.

mod access;
mod crashes;
mod explaining;
mod hostile;
mod masking;
mod nodes;
mod providers;
mod released;
mod replay;
mod shipped;
mod upkeep;
mod watching;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use interlock_runtime::*;
use interlock_spec::SkillFile;
use serde_json::json as literal;

use crate::rig::{Rig, person};
use crate::scripted::{Scripted, response};

const KEY: &str = "sk-0123456789abcdef";
const REFUND: &str = r#"{"order_id": "o-1005", "amount": 12.50}"#;

static SKILLS: LazyLock<Vec<SkillFile>> = LazyLock::new(|| {
    let project = Project::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")).unwrap();
    let skills = project.skills().values();
    skills
        .map(|it| SkillFile::new(&it.path, &it.source))
        .collect()
});

fn completion(message: serde_json::Value) -> String {
    let usage = literal!({"prompt_tokens": 300, "completion_tokens": 20});
    let body = literal!({"choices": [{"message": message}], "usage": usage});
    response(200, "", &body.to_string())
}

fn says(text: &str) -> String {
    completion(literal!({"role": "assistant", "content": text}))
}

fn calls(name: &str, args: &str) -> String {
    let call =
        literal!({"id": "x", "type": "function", "function": {"name": name, "arguments": args}});
    completion(literal!({"role": "assistant", "content": null, "tool_calls": [call]}))
}

fn order(id: &str) -> String {
    format!(r#"{{"order_id": "{id}"}}"#)
}

fn host_named(name: &str) -> Principal {
    Principal {
        actor: person(name, "none"),
        scopes: [Scope::Chat].into(),
        workflows: None,
        customer: None,
    }
}

fn checked(rig: &Rig) -> Project {
    let files = ProjectFiles::check(rig.sources.clone());
    files.with_skills(SKILLS.clone()).project().unwrap()
}

struct Stage {
    rig: Rig,
    model: Scripted,
    project: Project,
}

struct Talk {
    engine: Engine,
    desk: Desk,
    id: ConversationId,
}

impl Stage {
    async fn new(replies: Vec<String>) -> Self {
        Self::with("kind: openai", "", replies).await
    }

    async fn with(model_keys: &str, more_settings: &str, replies: Vec<String>) -> Self {
        let (mut rig, model) = (Rig::new().await, Scripted::start(replies, 1).await);
        rig.sources.settings.text = format!(
            "backends: {{ shop: {{ url: '{}' }} }}\nskills: {{ embedding: none, {more_settings} }}\n\
             model: {{ {model_keys}, url: '{}/v1/', name: small, key: '${{{{ env.KEY }}}}' }}",
            rig.shop.url(),
            model.url
        );
        let project = checked(&rig);
        Self {
            rig,
            model,
            project,
        }
    }

    async fn engine_on(&self, store: Arc<dyn Store>) -> Result<Engine, Error> {
        let host = self
            .rig
            .host()
            .with_env(|name| (name == "KEY").then(|| KEY.into()));
        Engine::open(store, self.project.clone(), host).await
    }

    async fn talk(&self) -> Talk {
        self.talk_as("customer").await
    }

    async fn talk_as(&self, tier: &str) -> Talk {
        self.talk_on(self.rig.store.clone(), tier).await.unwrap()
    }

    /// With a new engine, and the same conversation.
    async fn talk_on(&self, store: Arc<dyn Store>, tier: &str) -> Result<Talk, Error> {
        let engine = self.engine_on(store).await?;
        let desk = engine.desk(host_named("shopfront"));
        let new = NewConversation {
            tier: Some(tier.into()),
            session: Some("visit".into()),
            ..NewConversation::with("c-100")
        };
        let id = desk.open_conversation(&new).await?.id;
        Ok(Talk { engine, desk, id })
    }

    fn sent(&self) -> String {
        self.model.requests().concat()
    }

    fn bodies(&self) -> Vec<serde_json::Value> {
        let requests = self.model.requests();
        let bodies = requests
            .iter()
            .map(|it| it.split_once("\r\n\r\n").unwrap().1);
        bodies.map(|it| serde_json::from_str(it).unwrap()).collect()
    }

    /// The content of the last message that the model was sent.
    fn told(&self) -> String {
        let body = self.bodies().pop().unwrap();
        let last = body["messages"].as_array().unwrap().last().unwrap();
        last["content"].as_str().unwrap().to_owned()
    }

    async fn journaled(&self, talk: &Talk) -> String {
        let records = self
            .rig
            .store
            .read(&format!("conversation/{}", talk.id))
            .await;
        String::from_utf8(records.unwrap().concat()).unwrap()
    }
}

impl Talk {
    async fn say(&self, skill: &str, text: &str) -> TurnView {
        self.desk.say(self.id, text, Some(skill)).await.unwrap()
    }

    async fn answer(&self, turn: &TurnView, agreed: bool) -> Result<TurnView, Error> {
        let open = turn.confirmations.last().unwrap();
        let digest = open.confirmation.digest;
        self.desk
            .confirm_proposal(self.id, open.run, digest, agreed)
            .await
    }
}

fn text(turn: &TurnView) -> String {
    let texts = turn.news.iter().chain(&turn.answer);
    Vec::from_iter(texts.map(|it| it.text.as_str())).join("\n")
}

//! A conversation, with the test in the place of routing, the model, the tools and the runs.

use std::sync::Arc;
use std::time::Duration;

use interlock_core::{ConversationId, RunId, Time, Value};
use interlock_freeform::*;
use interlock_skills::*;
use interlock_spec::{SkillFile, SourceFile, Sources, check, check_skills};

pub const MODEL: &str = "model: { kind: openai, name: m }\n";
pub const PHONE: &str = "5035550142";
pub const PAYMENT: &str =
    r#"{"order_id": "o-1", "amount": 10, "to": {"name": "Desk", "country": "US"}}"#;

const SKILLS: [(&str, &str); 5] = [
    (
        "orders",
        "examples: [where is my order, 我的订单到哪了, {text: hello, reply: EXAMPLE REPLY}]
tools:
  order.get:
    guest: { fields: [status] }
    customer:
      holds: result.owner == caller.subject
      fields: [status, phone]
      mask: { phone: 2 }
    agent: {}
  order.list:
    customer: { with: { customer: '${{ caller.subject }}' } }
constraints: { max_calls: 3, timeout: 10s, fallback: { en: No orders now., zh: 查不了。 } }",
    ),
    (
        "refund",
        "workflow: pay\ntiers: [customer]\nexcludes: [quiet]",
    ),
    ("quiet", "deny: [team.tell]"),
    (
        "help",
        "tools: { team.tell: { any: { holds: args.about == caller.subject } } }",
    ),
    ("minutes", "context: fork\ntools: [order_get]"),
];

pub fn json(text: &str) -> Value {
    Value::parse(text.as_bytes()).unwrap()
}

pub fn order_of(owner: &str) -> Value {
    json(&format!(
        r#"{{"owner": "{owner}", "status": "sent", "phone": "{PHONE}", "margin": 7.25, "extra": "UNDECLARED"}}"#
    ))
}

pub fn call(name: &str, args: &str) -> ToolCall {
    let (name, args) = (name.to_owned(), json(args));
    ToolCall { name, args }
}

pub fn news(number: u8, standing: Standing) -> RunNews {
    RunNews {
        run: RunId::new(Time::default(), [number; 10]),
        standing,
        refusal: None,
        output: Value::Null,
        came_to_nothing: standing == Standing::Refused,
    }
}

/// `more` adds to the usual skills, or replaces one.
pub fn shelf(settings: &str, more: &[(&str, &str)]) -> Arc<Shelf> {
    let file = |path: &str, text: &str| SourceFile {
        path: path.into(),
        text: text.into(),
    };
    let checked = check(&Sources {
        settings: file("interlock.yaml", settings),
        tools: Some(file("tools.yaml", include_str!("tools.yaml"))),
        workflows: vec![file("pay.yaml", include_str!("pay.yaml"))],
    });
    let usual = SKILLS
        .iter()
        .filter(|(name, _)| more.iter().all(|it| it.0 != *name));
    let files = Vec::from_iter(usual.chain(more).map(|(name, keys)| {
        let text =
            format!("---\nname: {name}\ndescription: About {name}.\n{keys}\n---\nBODY OF {name}\n");
        let mut file = SkillFile::new(format!("skills/{name}/SKILL.md"), text);
        file.references
            .extend((*name == "help").then(|| "references/faq.md".into()));
        file
    }));
    let skills = check_skills(&files, &checked);
    assert!(
        skills.skipped.iter().all(|it| it.path.contains("broken")),
        "{:?} {:?}",
        skills.skipped,
        checked.diagnostics
    );
    Arc::new(Shelf::new(
        skills.skills,
        !skills.skipped.is_empty(),
        checked.settings.as_ref().unwrap(),
        checked.catalogue.as_ref().unwrap(),
        checked.plans.as_ref().unwrap().values(),
    ))
}

pub struct Bench {
    pub shelf: Arc<Shelf>,
    pub state: Conversation,
    pub now: Time,
    /// Everything that a model was sent.
    pub sent: String,
    blank: Conversation,
    journal: Vec<(Arc<Shelf>, Decision)>,
}

impl Bench {
    pub fn new() -> Self {
        Self::on(shelf(MODEL, &[]), "customer", Channel::Chat)
    }

    pub fn with(more: &[(&str, &str)]) -> Self {
        Self::on(shelf(MODEL, more), "customer", Channel::Chat)
    }

    pub fn on(shelf: Arc<Shelf>, tier: &str, channel: Channel) -> Self {
        let caller = Caller {
            name: "host".into(),
            roles: Vec::new(),
            subject: "me".into(),
            tier: tier.into(),
            session: "s".into(),
        };
        let (opening, now) = (
            Opening {
                caller,
                channel,
                proposals: Vec::new(),
            },
            Time::from_millis(1 << 40),
        );
        let blank = Conversation::new(ConversationId::new(now, [0; 10]), opening.clone());
        let mut bench = Self {
            shelf,
            state: blank.clone(),
            now,
            sent: String::new(),
            blank,
            journal: Vec::new(),
        };
        bench.hear(Input::Open(opening));
        bench
    }

    pub fn try_hear(&mut self, input: Input) -> Result<(), Unwelcome> {
        let (now, shelf) = (self.now, &*self.shelf);
        let decision = decide(&self.state, Moment { now, shelf }, input)?;
        for event in &decision.events {
            apply(&mut self.state, decision.at, event);
        }
        self.journal.push((self.shelf.clone(), decision));
        assert_eq!(self.effect().is_some(), self.state.is_in_a_turn());
        if let Some(Effect::AskModel(request)) = self.effect() {
            self.sent += &format!("{request:?}\n");
        }
        Ok(())
    }

    pub fn hear(&mut self, input: Input) -> &mut Self {
        self.try_hear(input).unwrap();
        self
    }

    pub fn pass(&mut self, seconds: u64) -> &mut Self {
        self.now = self.now + Duration::from_secs(seconds);
        self
    }

    pub fn say(&mut self, text: &str) -> &mut Self {
        let (text, skill) = (text.to_owned(), None);
        self.hear(Input::Message { text, skill })
    }

    pub fn route(&mut self, decision: RouteDecision, skills: &[&str]) -> &mut Self {
        let candidates = skills.iter().map(|&skill| Candidate {
            skill: skill.into(),
            score: 50,
            why: String::new(),
        });
        let route = Route {
            decision,
            candidates: candidates.collect(),
            stage: Stage::Words,
            note: None,
        };
        let usage = Usage::default();
        self.hear(Input::Routed { route, usage })
    }

    /// A message that routing sends to these skills.
    pub fn ask(&mut self, skills: &[&str]) -> &mut Self {
        self.say("a request").route(RouteDecision::Match, skills)
    }

    pub fn reply(&mut self, text: &str, calls: Vec<ToolCall>) -> &mut Self {
        let usage = Usage {
            prompt: 100,
            completion: 10,
        };
        let text = text.to_owned();
        self.hear(Input::ModelAnswered(ModelReply { text, calls, usage }))
    }

    pub fn model_says(&mut self, text: &str) -> &mut Self {
        self.reply(text, Vec::new())
    }

    pub fn model_calls(&mut self, name: &str, args: &str) -> &mut Self {
        self.reply("", vec![call(name, args)])
    }

    pub fn model_loads(&mut self, name: &str) -> &mut Self {
        self.model_calls("load_skill", &format!(r#"{{"name": "{name}"}}"#))
    }

    pub fn tool_gives(&mut self, result: Value) -> &mut Self {
        self.hear(Input::ToolAnswered(ToolOutcome::Done(result)))
    }

    pub fn effect(&self) -> Option<Effect<'_>> {
        pending(&self.state, &self.shelf).map(|pending| pending.effect)
    }

    pub fn request(&self) -> ModelRequest {
        match self.effect() {
            Some(Effect::AskModel(request)) => request,
            other => panic!("no model is asked: {other:?}"),
        }
    }

    pub fn tools(&self) -> Vec<String> {
        self.request().tools.into_iter().map(|it| it.name).collect()
    }

    /// The last thing that the model was given for a call.
    pub fn told(&self) -> String {
        match self.request().messages.pop() {
            Some(Message::Result { content, .. }) => content,
            other => panic!("no result comes last: {other:?}"),
        }
    }

    /// Such as `order.get {"order_id":"o-1"}`.
    pub fn calling(&self) -> String {
        match self.effect() {
            Some(Effect::Call { tool, args }) => format!("{} {args}", tool.tool().name),
            other => panic!("no tool is called: {other:?}"),
        }
    }

    /// Its input and key.
    pub fn proposing(&self) -> (Value, String) {
        match self.effect() {
            Some(Effect::Propose(Proposing { input, key, .. })) => (input.clone(), key.to_owned()),
            other => panic!("nothing is proposed: {other:?}"),
        }
    }

    pub fn events(&self) -> impl DoubleEndedIterator<Item = &Event> {
        self.journal.iter().flat_map(|(_, it)| &it.events)
    }

    pub fn answer(&self) -> Answer {
        match self.events().next_back() {
            Some(Event::Answered { answer, .. } | Event::Reported(answer)) => answer.clone(),
            other => panic!("the turn has not ended: {other:?}"),
        }
    }

    pub fn denials(&self) -> Vec<String> {
        let denials = self.events().filter_map(|event| match event {
            Event::Denied { tool, denial, .. } => Some(format!("{} {tool}", denial.kind)),
            _ => None,
        });
        denials.collect()
    }

    pub fn loaded(&self) -> String {
        Vec::from_iter(self.state.loaded_skills()).join(" ")
    }
}

impl Drop for Bench {
    /// Each input, read back from its stored form, leads to the same events.
    fn drop(&mut self) {
        let mut state = self.blank.clone();
        for (shelf, decision) in self.journal.iter().filter(|_| !std::thread::panicking()) {
            let stored = serde_json::to_string(&decision.events).unwrap();
            let events: Vec<Event> = serde_json::from_str(&stored).unwrap();
            let (Event::Heard(input), now) = (events[0].clone(), decision.at) else {
                panic!("a decision begins with its input");
            };
            assert_eq!(
                decide(&state, Moment { now, shelf }, input).unwrap().events,
                events
            );
            events.iter().for_each(|it| apply(&mut state, now, it));
        }
    }
}

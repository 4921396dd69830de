//! The lines that each event of a conversation gives.

use interlock_core::{Digest, Value};
use interlock_freeform::{Answer, AnswerKind, Channel, Event, Input, ToolOutcome, Work};
use interlock_skills::{Candidate, ModelReply, Route, SkillMark, ToolCall, Usage};
use interlock_spec::Language;

use super::Detail::{Data, Run, Text};
use super::{Detail, Line, causes};
use crate::console::words::Tone::{self, Milestone, Person, Routine, Trouble};
use crate::console::words::{name, say};

enum Topic {
    Host,
    Customer,
    Agent,
    Route,
    Skill,
    Model,
    Tool,
    Denial,
    Run,
    Fault,
    Answer,
}

pub struct Teller {
    pub lines: Vec<Line>,
    language: Language,
    channel: Channel,
    /// Of this turn, with the model.
    rounds: u32,
    /// The one that was last called.
    tool: String,
}

impl Teller {
    pub fn new(language: Language, channel: Channel) -> Self {
        Self {
            lines: Vec::new(),
            language,
            channel,
            rounds: 0,
            tool: String::new(),
        }
    }

    pub fn tell(&mut self, event: &Event) {
        let language = self.language;
        match event {
            Event::Heard(input) => self.tell_input(input),
            Event::Began(work) => self.tell_work(work),
            Event::ShelfSeen(digest) => {
                let digest = short(digest);
                let sentence = say!(
                    language,
                    "from here on, the project's files have the digest {digest}",
                    "此后项目文件的摘要为 {digest}"
                );
                self.add(Topic::Skill, Routine, sentence, None);
            }
            Event::SkillLoaded { skill, cause } => {
                let (skill, cause) = (mark(language, skill), causes::loading(language, *cause));
                let sentence = say!(language, "loaded {skill}: {cause}", "加载 {skill}：{cause}");
                self.add(Topic::Skill, Routine, sentence, None);
            }
            Event::SkillUnloaded { name, cause } => {
                let cause = causes::unloading(language, *cause);
                let sentence = say!(language, "unloaded {name}: {cause}", "卸载 {name}：{cause}");
                self.add(Topic::Skill, Routine, sentence, None);
            }
            Event::Denied {
                skill,
                tool,
                denial,
            } => {
                let (tool, rule) = (name(tool), &denial.detail);
                let kind = causes::denial_kind(language, denial.kind);
                let under = skill.iter();
                let under = under.map(|skill| say!(language, " under {skill}", "（技能 {skill}）"));
                let under = String::from_iter(under);
                let sentence = say!(
                    language,
                    "{tool}{under}, {kind}: {rule}",
                    "{tool}{under}，{kind}：{rule}"
                );
                self.add(Topic::Denial, Trouble, sentence, None);
            }
            Event::Told { content, .. } => {
                let shown = Value::parse(content.as_bytes());
                let shown = shown.map_or_else(|_| Text(content.clone()), Data);
                let sentence = say!(language, "was shown", "看到的是");
                self.add(Topic::Model, Routine, sentence, Some(shown));
            }
            Event::Answered { answer, .. } | Event::Reported(answer) => self.tell_answer(answer),
        }
    }

    pub fn tell_of_no_routing(&mut self) {
        let sentence = say!(
            self.language,
            "not needed: it answers the question before",
            "无需路由：这是对上一个问题的回答"
        );
        self.add(Topic::Route, Routine, sentence, None);
    }

    pub fn tell_of_no_answer(&mut self) {
        let sentence = say!(
            self.language,
            "none yet: the turn is under way, or was cut off",
            "尚无回复：本轮仍在进行，或已中断"
        );
        self.add(Topic::Answer, Trouble, sentence, None);
    }

    fn tell_input(&mut self, input: &Input) {
        let language = self.language;
        match input {
            Input::Open(opening) => {
                let caller = &opening.caller;
                let [host, subject, tier] = [&caller.name, &caller.subject, &caller.tier];
                let [host, subject, tier] = [host, subject, tier].map(|text| name(text));
                let sentence = say!(
                    language,
                    "{host} opened it for {subject}, of the tier {tier}",
                    "{host} 为客户 {subject} 开启，客户等级为 {tier}"
                );
                self.add(Topic::Host, Routine, sentence, None);
            }
            Input::Message { text, .. } => {
                self.rounds = 0;
                let sentence = say!(language, "wrote", "写道");
                self.add(Topic::Customer, Person, sentence, Some(Text(text.clone())));
            }
            Input::Call(call) => self.tell_request(Topic::Agent, Person, call),
            Input::Routed { route, usage } => self.tell_route(route, *usage),
            Input::ModelAnswered(reply) => self.tell_round(reply),
            Input::ToolAnswered(outcome) => {
                let tool = &self.tool;
                let (sentence, detail) = match outcome {
                    ToolOutcome::Done(result) => (
                        say!(
                            language,
                            "{tool} gave, before permissions",
                            "{tool} 返回（未经权限过滤）"
                        ),
                        Data(result.clone()),
                    ),
                    ToolOutcome::Rejected { cause } => (
                        say!(language, "{tool} said no", "{tool} 拒绝了请求"),
                        Text(cause.clone()),
                    ),
                };
                self.add(Topic::Tool, Routine, sentence, Some(detail));
            }
            // What the model was shown of it follows.
            Input::ReferenceRead { .. } => {}
            Input::RunSeen(news) => {
                let sentence = causes::standing(language, news.standing);
                self.add(Topic::Run, Routine, sentence, Some(Run(news.run)));
            }
            Input::Failed { cause } => {
                let sentence = say!(language, "it could not go on", "无法继续");
                self.add(Topic::Fault, Trouble, sentence, Some(Text(cause.clone())));
            }
        }
    }

    fn tell_work(&mut self, work: &Work) {
        let language = self.language;
        match work {
            Work::Routing => {}
            Work::Thinking { falls_back, apart } => {
                self.rounds += 1;
                let how = match apart {
                    _ if self.rounds > 1 => None,
                    _ if *falls_back => Some(say!(
                        language,
                        "is given the legacy prompt",
                        "改用旧版提示词"
                    )),
                    Some(skill) => Some(say!(
                        language,
                        "works apart under {skill}, so other skills will see only its answer",
                        "在 {skill} 下单独处理，其他技能只能看到回复"
                    )),
                    None => None,
                };
                if let Some(how) = how {
                    self.add(Topic::Model, Routine, how, None);
                }
            }
            Work::Calling {
                skill, tool, args, ..
            } => {
                self.tool.clone_from(tool);
                let sentence = say!(
                    language,
                    "{tool} was called under {skill}, with",
                    "{skill} 调用 {tool}，参数为"
                );
                self.add(Topic::Tool, Routine, sentence, Some(Data(args.clone())));
            }
            Work::Reading { skill, path } => {
                let path = name(path);
                let sentence = say!(language, "read {path} of {skill}", "读取 {skill} 的 {path}");
                self.add(Topic::Skill, Routine, sentence, None);
            }
            Work::Proposing {
                skill,
                workflow,
                input,
                ..
            } => {
                let sentence = say!(
                    language,
                    "the skill {skill} proposed the workflow {workflow}, with",
                    "技能 {skill} 提议执行工作流 {workflow}，输入为"
                );
                self.add(Topic::Run, Tone::Write, sentence, Some(Data(input.clone())));
            }
        }
    }

    fn tell_route(&mut self, route: &Route, usage: Usage) {
        let language = self.language;
        let mut sentences = vec![causes::route(language, route.decision, route.stage)];
        for Candidate { skill, score, why } in &route.candidates {
            sentences.push(say!(
                language,
                "{skill} scored {score}: {why}",
                "{skill} 得分 {score}：{why}"
            ));
        }
        sentences.extend((usage != Usage::default()).then(|| tokens(language, usage)));
        sentences.extend(route.note.clone());
        for sentence in sentences {
            self.add(Topic::Route, Routine, sentence, None);
        }
    }

    fn tell_round(&mut self, ModelReply { text, calls, usage }: &ModelReply) {
        let (language, round) = (self.language, self.rounds);
        let tokens = tokens(language, *usage);
        let sentence = say!(
            language,
            "round {round}: {tokens}",
            "第 {round} 次请求：{tokens}"
        );
        self.add(Topic::Model, Routine, sentence, None);
        if !calls.is_empty() && !text.trim().is_empty() {
            let sentence = say!(
                language,
                "wrote this beside its calls, and the customer did not see it",
                "随调用写下了这段话，客户看不到"
            );
            self.add(Topic::Model, Routine, sentence, Some(Text(text.clone())));
        }
        for call in calls {
            self.tell_request(Topic::Model, Routine, call);
        }
    }

    fn tell_request(&mut self, by: Topic, tone: Tone, call: &ToolCall) {
        let tool = name(&format!("{:.200}", call.name));
        let sentence = say!(
            self.language,
            "asked for {tool}, with",
            "请求 {tool}，参数为"
        );
        self.add(by, tone, sentence, Some(Data(call.args.clone())));
    }

    fn tell_answer(&mut self, answer: &Answer) {
        let detail = match (self.channel, answer.kind, &answer.data) {
            (Channel::Agent, AnswerKind::Result, Some(data)) => Data(data.clone()),
            _ => Text(answer.text.clone()),
        };
        let sentence = causes::answer(self.language, answer.kind);
        self.add(Topic::Answer, Milestone, sentence, Some(detail));
    }

    fn add(&mut self, topic: Topic, tone: Tone, sentence: String, detail: Option<Detail>) {
        let language = self.language;
        let topic = match topic {
            Topic::Host => say!(language, "host", "接入方"),
            Topic::Customer => say!(language, "customer", "客户"),
            Topic::Agent => say!(language, "agent", "智能体"),
            Topic::Route => say!(language, "routing", "路由"),
            Topic::Skill => say!(language, "skills", "技能"),
            Topic::Model => say!(language, "model", "模型"),
            Topic::Tool => say!(language, "tool", "工具"),
            Topic::Denial => say!(language, "denied", "拦截"),
            Topic::Run => say!(language, "run", "运行"),
            Topic::Fault => say!(language, "fault", "故障"),
            Topic::Answer => say!(language, "answer", "回复"),
        };
        self.lines.push(Line {
            topic,
            tone,
            sentence,
            detail,
        });
    }
}

fn mark(language: Language, skill: &SkillMark) -> String {
    let version = skill.version.iter().map(|it| format!(" {}", name(it)));
    let (version, digest) = (String::from_iter(version), short(&skill.digest));
    let (origin, skill) = (name(&skill.origin), &skill.name);
    say!(
        language,
        "{skill}{version} (from {origin}, digest {digest})",
        "{skill}{version}（来源 {origin}，摘要 {digest}）"
    )
}

fn tokens(language: Language, Usage { prompt, completion }: Usage) -> String {
    say!(
        language,
        "{prompt} prompt and {completion} completion tokens",
        "输入 {prompt}、输出 {completion} 个 token"
    )
}

fn short(digest: &Digest) -> String {
    format!("{:.12}", digest.to_string())
}

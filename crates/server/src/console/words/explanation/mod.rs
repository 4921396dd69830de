//! A run's explanation in plain words, as an outline that the terminal, the console and the page
//! for download each set in their own way.

mod calls;
mod cards;
mod checks;
mod happenings;
mod record;
mod recorded;
mod remains;
mod repeats;
mod request;
mod summary;
mod writes;

use interlock_audit::{Account, Explanation};
use interlock_core::{Time, Value};
use interlock_dag::{Actor, Excerpt, Status};
use interlock_spec::Language;

use super::{Tone, name, say, terms};

pub struct Outline {
    pub title: String,
    /// With its word.
    pub status: Option<(Status, String)>,
    pub summary: Chapter,
    pub chapters: Vec<Chapter>,
}

pub struct Chapter {
    pub heading: String,
    pub points: Vec<Point>,
}

pub struct Point {
    pub at: Option<Time>,
    /// Empty for the run as a whole.
    pub step: String,
    pub tone: Tone,
    pub sentence: String,
    /// Says so, where a later point took this one's place.
    pub superseded: Option<String>,
    pub parts: Vec<Part>,
}

/// What stands under a point's sentence.
pub enum Part {
    Note(String),
    /// An expression, on one line.
    Rule(String),
    Datum(Datum),
    /// It is a customer's or a model's, and must not pass for our own words.
    Speech(String),
    Point(Point),
}

pub struct Datum {
    pub label: String,
    /// Set where the label is a name in the rule above. It says where the value is from.
    pub gloss: Option<String>,
    pub value: Value,
    /// Says so, where the value is only the start of one.
    pub cut: Option<String>,
}

pub fn outline(explanation: &Explanation, language: Language) -> Outline {
    let chapter = |heading, points| Chapter { heading, points };
    let summary = |points| chapter(say!(language, "In short", "概要"), points);
    let record = chapter(
        say!(language, "The record", "记录"),
        record::points(language, explanation),
    );
    let story = match &explanation.account {
        Account::Story(story) => story,
        Account::Erased(remains) => {
            let kept = remains.erased.run.as_ref();
            let title = kept.map(|run| format!("{} {}", name(&run.workflow), name(&run.version)));
            return Outline {
                title: title.unwrap_or_else(|| say!(language, "An erased run", "已抹除的运行")),
                status: kept.map(|run| (run.status, terms::status(language, run.status))),
                summary: summary(remains::points(language, remains)),
                chapters: vec![record],
            };
        }
        Account::Archived { archive } => {
            return Outline {
                title: say!(language, "An archived run", "已归档的运行"),
                status: None,
                summary: summary(vec![record::archived(language, archive)]),
                chapters: vec![record],
            };
        }
    };
    let (request, status) = (&story.request, story.summary.status);
    Outline {
        title: format!("{} {}", name(&request.workflow), name(&request.version)),
        status: Some((status, terms::status(language, status))),
        summary: summary(summary::points(language, story)),
        chapters: vec![
            chapter(
                say!(language, "Who asked", "谁发起的"),
                request::points(language, request),
            ),
            chapter(
                say!(language, "What happened", "经过"),
                happenings::points(language, &story.happenings),
            ),
            record,
        ],
    }
}

impl Point {
    fn new(tone: Tone, sentence: String) -> Self {
        Self {
            at: None,
            step: String::new(),
            tone,
            sentence,
            superseded: None,
            parts: Vec::new(),
        }
    }

    fn with(mut self, parts: impl IntoIterator<Item = Part>) -> Self {
        self.parts.extend(parts);
        self
    }
}

impl Datum {
    fn new(language: Language, label: String, excerpt: &Excerpt) -> Self {
        let cut = |bytes: usize| {
            say!(
                language,
                "Only the start of {bytes} bytes. The run's history has them all.",
                "共 {bytes} 字节，这里只是开头。完整内容见运行历史。"
            )
        };
        Self {
            label,
            gloss: None,
            value: excerpt.value.clone(),
            cut: excerpt.whole_bytes.map(cut),
        }
    }
}

fn datum(language: Language, label: String, excerpt: &Excerpt) -> Part {
    Part::Datum(Datum::new(language, label, excerpt))
}

fn description(text: &Option<String>) -> Option<Part> {
    text.as_deref().map(|text| Part::Note(on_one_line(text)))
}

fn on_one_line(text: &str) -> String {
    Vec::from_iter(text.trim().lines().map(str::trim)).join(" ")
}

fn listed(language: Language, items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(&say!(language, ", ", "、"))
}

/// For a name that nothing proved.
fn only_asserted(language: Language, actor: &Actor) -> Option<Part> {
    let (person, user) = (name(&actor.name), name(actor.asserted_by.as_ref()?));
    Some(Part::Note(say!(
        language,
        "The name {person} and its roles were only asserted, by the system user {user}.",
        "{person} 这个名字及其角色只是由系统用户 {user} 自行声明的，未经验证。"
    )))
}

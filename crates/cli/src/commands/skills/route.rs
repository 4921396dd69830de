//! `skills route`, which needs no store.

use interlock_runtime::{Project, Route, RouteDecision, Routing};
use serde::{Deserialize, Serialize};

use super::{messages, project};
use crate::args::RouteArgs;
use crate::commands::{Context, Outcome};
use crate::exit::Exit;
use crate::failure::Failure;
use crate::print::{self, Page, Reader};

/// Enough for the model to work in bulk, and few enough that results come steadily.
const AT_ONCE: usize = 500;

#[derive(Deserialize)]
struct Message {
    text: String,
}

#[derive(Serialize)]
struct Routed<'a> {
    skill: Option<&'a str>,
    #[serde(flatten)]
    route: &'a Route,
}

pub async fn route(context: &Context, args: RouteArgs) -> Outcome {
    let project = project(context)?;
    let check = |it: &Message| messages::check_length(&it.text);
    let messages = match &args.batch {
        Some(path) => messages::read(path, r#"{"text": "where is my order"}"#, check)?,
        None => {
            let text = args.text.unwrap_or_default();
            messages::check_length(&text).map_err(Failure::Usage)?;
            vec![Message { text }]
        }
    };
    let texts: Vec<_> = messages.iter().map(|it| it.text.as_str()).collect();
    each_route(context, &project, &texts, &args.tier.tier, |route| {
        print::to_stdout(&match context.json || args.batch.is_some() {
            true => {
                let skill = route.candidates.first().map(|it| it.skill.as_str());
                Page::of_line(print::json_line(&Routed {
                    skill,
                    route: &route,
                })?)
            }
            false => page(&route),
        })
    })
    .await?;
    Ok(Exit::Done)
}

/// In the order of `texts`. What routing lacked is said once on standard error.
pub async fn each_route(
    context: &Context,
    project: &Project,
    texts: &[&str],
    tier: &str,
    mut take: impl FnMut(Route) -> Result<Reader, Failure>,
) -> Result<(), Failure> {
    let routing = Routing::new(project, &context.host);
    let mut notes = Vec::new();
    for texts in texts.chunks(AT_ONCE) {
        for (text, route) in texts.iter().zip(routing.route_all(texts, tier).await) {
            let (route, _) = routing.reconsider(text, tier, route).await;
            if let Some(note) = route.note.as_ref().filter(|it| !notes.contains(*it)) {
                print::to_stderr(&Page::of_line(format!("note: {note}")));
                notes.push(note.clone());
            }
            if take(route)? == Reader::Gone {
                return Ok(());
            }
        }
    }
    Ok(())
}

fn page(route: &Route) -> Page {
    let mut page = Page::of_line(match route.decision {
        RouteDecision::Match => format!("match, by {}", route.stage),
        RouteDecision::Ask => "ask: it may be for one of these".to_owned(),
        RouteDecision::None => "none: no skill fits".to_owned(),
    });
    for it in &route.candidates {
        page.line(format!("  {:20} {:>3}  {}", it.skill, it.score, it.why));
    }
    page
}

//! Signing in and out, and choosing a language.

use axum::extract::State;
use axum::response::Response;
use interlock_runtime::{Engine, Error};
use maud::html;

use crate::console::address::{Local, public_url};
use crate::console::cookies::Kept;
use crate::console::parts::frame::{Screen, Watch};
use crate::console::parts::widgets::{form, hidden};
use crate::console::visit::{Outcome, Visit, go};
use crate::console::words::{self, Note, say};
use crate::console::{Problem, oidc};

pub async fn page(State(engine): State<Engine>, visit: Visit) -> Outcome {
    let back = Local::or_inbox(visit.query.text("back"));
    show(&engine, &visit, &back, None).await
}

pub async fn with_token(State(engine): State<Engine>, visit: Visit) -> Outcome {
    let back = Local::or_inbox(visit.form.text("back"));
    match engine
        .sign_in_with_token(visit.form.text("token").trim())
        .await
    {
        Ok(session) => Ok(welcome(&visit, &session, &back)),
        Err(error) => show(&engine, &visit, &back, Some(error.into())).await,
    }
}

pub fn welcome(visit: &Visit, session: &str, back: &Local) -> Response {
    let mut response = go(back);
    visit.jar.set(&mut response, Kept::Session, session);
    response
}

pub async fn sign_out(State(engine): State<Engine>, visit: Visit) -> Outcome {
    match engine
        .sign_out(visit.jar.get(Kept::Session).unwrap_or_default())
        .await
    {
        Ok(()) | Err(Error::NotSignedIn) => {}
        Err(error) => return Err(error.into()),
    }
    let mut response = visit.go_with_note(&Local::or_inbox("/sign-in"), Note::SignedOut);
    visit.jar.clear(&mut response, Kept::Session);
    Ok(response)
}

pub async fn choose_language(visit: Visit) -> Response {
    let mut response = go(&Local::or_inbox(visit.form.text("back")));
    let chosen = words::language(visit.form.get("language"), None);
    visit
        .jar
        .set(&mut response, Kept::Language, &words::tag(chosen));
    response
}

pub async fn show(
    engine: &Engine,
    visit: &Visit,
    back: &Local,
    problem: Option<Problem>,
) -> Outcome {
    let (language, has_sso) = (visit.language, engine.in_force().settings().oidc.is_some());
    // The attempt's cookie must be set on the host that the provider sends the browser back to.
    let site = public_url(engine).ok().flatten();
    let site = site
        .map(|url| url.origin().ascii_serialization())
        .unwrap_or_default();
    let title = say!(language, "Sign in", "登录");
    let body = html! {
        section.panel.sign-in {
            h1 { (title) }
            @if has_sso {
                a.button.primary href={ (site) (Local::with_query(oidc::BEGIN, [("back", back.as_str())])) } {
                    (say!(language, "Use single sign-on", "使用单点登录"))
                }
                p.or { (say!(language, "or", "或")) }
            }
            (form(visit, "/sign-in/token", html! {
                (hidden("back", back.as_str()))
                label.field {
                    span.label { (say!(language, "Token", "令牌")) }
                    input type="password" name="token" required maxlength="256" autocomplete="off"
                        placeholder="ilk_…" autofocus[!has_sso];
                }
                button.primary[!has_sso] { (say!(language, "Sign in with a token", "使用令牌登录")) }
            }))
            p.hint {
                (say!(language, "Whoever runs this server can make you one:", "服务器的管理员可以用这条命令为你创建令牌："))
                br;
                code { "interlock token create NAME --scope operate --role ROLE" }
            }
        }
    };
    let screen = Screen {
        title,
        section: None,
        watch: Watch::Not,
        problem,
        body,
    };
    Ok(screen.show(visit).await)
}

//! Tokens and sign-ins.

use std::time::Duration;

use interlock_runtime::Scope::{Admin, Audit, Operate, Start};
use interlock_runtime::*;
use interlock_store::KeyRange;

use crate::lab::*;
use crate::rig::{HOUR, person};

fn grant(name: &str, scopes: &[Scope]) -> Grant {
    Grant {
        name: name.into(),
        scopes: scopes.iter().copied().collect(),
        roles: vec!["finance".into()],
        workflows: None,
        customer: None,
        expires_at: None,
    }
}

async fn issue(engine: &Engine, grant: Grant) -> IssuedToken {
    engine.create_token(grant, ops()).await.unwrap()
}

#[tokio::test]
async fn a_token_gives_its_grant_after_a_restart_and_nothing_else_does() {
    let lab = Lab::new();
    let held = Grant {
        workflows: Some(["mark".into()].into()),
        ..grant("ann", &[Operate])
    };
    let token = issue(&lab.engine().await, held.clone()).await.token;
    let engine = lab.engine().await;
    let principal = Principal {
        actor: person("ann", "finance"),
        scopes: held.scopes,
        workflows: held.workflows,
        customer: None,
    };
    assert_eq!(engine.authenticate(&token).await.unwrap(), principal);
    let cookie = engine.sign_in_with_token(&token).await.unwrap();
    assert_eq!(
        lab.engine().await.signed_in(&cookie).await.unwrap(),
        principal
    );

    let foreign = issue(&Lab::new().engine().await, grant("ann", &[Admin])).await;
    for wrong in ["", &token[..token.len() - 1], &cookie, &foreign.token] {
        assert_eq!(code(engine.authenticate(wrong).await), "not_signed_in");
    }
    assert_eq!(code(engine.signed_in(&token).await), "not_signed_in");
}

#[tokio::test]
async fn the_store_holds_no_secret_and_its_keys_name_nobody() {
    let lab = Lab::new();
    let engine = lab.engine().await;
    let token = issue(&engine, grant("annika", &[Operate])).await.token;
    let cookie = engine.sign_in_with_token(&token).await.unwrap();
    let run = engine.start(&pay("quentin/zebra", 500)).await.unwrap();
    (engine
        .claim(run.approvals[0].id, person("annika", "finance"))
        .await)
        .unwrap();
    (engine
        .pause(Pause::Caller("annika".into()), ops(), None)
        .await)
        .unwrap();

    let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
    let everything = KeyRange {
        limit: usize::MAX,
        ..KeyRange::default()
    };
    let keys = lab.store.scan(&everything).await.unwrap().into_iter();
    let mut stored: String = keys.map(|(key, entry)| key + &text(entry.value)).collect();
    for name in ["annika", "olga", "quentin", "zebra"] {
        assert!(!stored.contains(name), "{name}");
    }
    for stream in ["action/1", "action/2"] {
        stored += &text(lab.store.read(stream).await.unwrap().remove(0));
    }
    assert!(!stored.contains(&token[4..]) && !stored.contains(&cookie));
}

#[tokio::test]
async fn a_token_that_could_do_nothing_or_too_much_is_not_made() {
    let engine = Lab::new().engine().await;
    let held_to = |names: &[&str], scope| Grant {
        workflows: Some(names.iter().map(|name| name.to_string()).collect()),
        ..grant("ann", &[scope])
    };
    for bad in [
        grant("ann", &[]),
        grant("a\nb", &[Start]),
        grant("ann", &[Scope::Mcp]),
        held_to(&[], Start),
        held_to(&["mark"], Admin),
        Grant {
            expires_at: Some(engine.journal().now()),
            ..grant("ann", &[Start])
        },
    ] {
        assert_eq!(code(engine.create_token(bad, ops()).await), "bad_text");
    }
    assert!(engine.tokens().await.unwrap().is_empty());
}

#[tokio::test]
async fn a_sign_in_ends_with_its_token_or_after_twelve_hours() {
    let lab = Lab::new();
    let engine = lab.engine().await;
    let brief = Grant {
        expires_at: Some(engine.journal().now() + Duration::from_hours(1)),
        ..grant("ann", &[Audit])
    };
    let mut ways_in = Vec::new();
    for grant in [brief, grant("bo", &[Audit])] {
        let token = issue(&engine, grant).await.token;
        ways_in.push((engine.sign_in_with_token(&token).await.unwrap(), token));
    }
    for (seconds, open) in [
        (HOUR - 1, [true, true, true, true]),
        (1, [false, false, true, true]),
        (11 * HOUR, [false, false, false, true]),
    ] {
        lab.move_clock(seconds);
        let mut found = Vec::new();
        for (cookie, token) in &ways_in {
            found.push(engine.signed_in(cookie).await.is_ok());
            found.push(engine.authenticate(token).await.is_ok());
        }
        assert_eq!(found, open);
    }
}

#[tokio::test]
async fn revoking_ends_one_token_or_all_of_a_name_with_their_sign_ins() {
    let engine = Lab::with_settings(OIDC).engine().await;
    let mut ways_in = Vec::new();
    for name in ["ann", "ann", "bo"] {
        let issued = issue(&engine, grant(name, &[Operate])).await;
        ways_in.push((
            engine.sign_in_with_token(&issued.token).await.unwrap(),
            issued,
        ));
    }
    let vouched = engine.sign_in_vouched_for(person("Ann", "finance")).await;
    let vouched = vouched.unwrap();
    for (holder, first_left) in [
        (Holder::Id(ways_in[0].1.id), 1),
        (Holder::Name("ANN".into()), 2),
    ] {
        assert_eq!(code(engine.signed_in(&vouched).await), "ok");
        engine.revoke(&holder, ops()).await.unwrap();
        for (place, (cookie, issued)) in ways_in.iter().enumerate() {
            assert_eq!(engine.signed_in(cookie).await.is_ok(), place >= first_left);
            assert_eq!(
                engine.authenticate(&issued.token).await.is_ok(),
                place >= first_left
            );
        }
        assert_eq!(engine.tokens().await.unwrap().len(), 3 - first_left);
        assert_eq!(code(engine.revoke(&holder, ops()).await), "unknown_token");
    }
    assert_eq!(code(engine.signed_in(&vouched).await), "not_signed_in");

    let (cookie, issued) = &ways_in[2];
    engine.sign_out(cookie).await.unwrap();
    assert_eq!(code(engine.signed_in(cookie).await), "not_signed_in");
    assert_eq!(code(engine.authenticate(&issued.token).await), "ok");
}

#[tokio::test]
async fn a_person_has_the_scopes_that_todays_settings_give_their_roles() {
    let mut lab = Lab::with_settings(OIDC);
    let engine = lab.engine().await;
    let job = issue(&engine, grant("job", &[Start])).await.token;
    assert_eq!(code(engine.sign_in_with_token(&job).await), "forbidden");
    assert_eq!(
        code(engine.sign_in_vouched_for(person("bo", "admin")).await),
        "forbidden"
    );

    let cookie = engine.sign_in_vouched_for(person("ann", "finance")).await;
    let cookie = cookie.unwrap();
    for (settings, scope) in [
        (OIDC.to_owned(), Some(Operate)),
        (
            OIDC.replace("finance", "x").replace("books", "finance"),
            Some(Audit),
        ),
        (OIDC.replace("finance", "x"), None),
        (String::new(), None),
    ] {
        lab.sources.settings.text = settings;
        engine.load(&lab.files()).await.unwrap();
        let scopes = engine.signed_in(&cookie).await.ok().map(|it| it.scopes);
        assert_eq!(scopes, scope.map(|scope| [scope].into()));
    }
}

#[tokio::test]
async fn a_fifty_first_sign_in_ends_that_persons_oldest_and_nobody_elses() {
    let engine = Lab::with_settings(OIDC).engine().await;
    let mut cookies = Vec::new();
    for name in ["bo"].into_iter().chain(["ann"; 51]) {
        cookies.push(
            engine
                .sign_in_vouched_for(person(name, "finance"))
                .await
                .unwrap(),
        );
    }
    for (place, cookie) in cookies.iter().enumerate() {
        assert_eq!(engine.signed_in(cookie).await.is_ok(), place != 1);
    }
}

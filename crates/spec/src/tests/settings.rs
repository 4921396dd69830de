//! The keys of `interlock.yaml` that the service reads.

use super::full_project;
use crate::testing::*;
use crate::{CallbackEvent, ChatKind, Language, Settings, Sources, check};

const SIGN_IN: &str = "issuer: 'https://id.example', client_id: a";
const SERVER: &str = "server: { url: 'https://desk.example' }\n";
const HOOK: &str = "url: 'https://a.example', secret: '${{ env.S }}'";

/// The usual backends are added, unless it has its own.
fn sources(text: &str) -> Sources {
    match text.starts_with("backends:") {
        true => with_settings(text),
        false => configured(text),
    }
}

fn loaded(text: &str) -> Settings {
    check(&sources(text)).settings.unwrap()
}

/// Puts each row's text in place of the `@` in `frame`.
fn table(frame: &str, rows: &[(&str, &str)]) {
    for (text, expected) in rows {
        let text = frame.replace('@', text);
        assert_eq!(codes_in(&sources(&text)), *expected, "{text}");
    }
}

#[test]
fn an_empty_file_is_the_default() {
    let empty = check(&with_settings("")).settings.unwrap();
    assert_eq!(format!("{empty:?}"), format!("{:?}", Settings::default()));
    assert_eq!(empty.max_live_runs, 1000);
}

#[test]
fn every_key_is_kept() {
    let settings = check(&full_project()).settings.unwrap();
    assert_eq!(settings.max_live_runs, 50);
    assert_eq!(
        format!("{:?}", settings.public_url.unwrap().parts),
        r#"[Text("https://desk.example:8443")]"#
    );
    let oidc = settings.oidc.unwrap();
    assert_eq!(
        format!("{:?}", oidc.client_secret.unwrap().parts),
        r#"[Variable("SIGN_IN")]"#
    );
    assert_eq!(oidc.scopes, ["openid", "groups"]);
    assert_eq!([oidc.name_claim, oidc.roles_claim], ["sub", "realm.roles"]);
    let roles = [oidc.operate, oidc.audit, oidc.admin].map(Vec::from_iter);
    assert_eq!(roles, [["lead"], ["auditor"], ["platform"]]);
    let callback = &settings.callbacks["ledger"];
    assert_eq!(
        callback.events,
        [CallbackEvent::Ended, CallbackEvent::InDoubt]
    );
    assert_eq!(callback.workflows, Some(["return".to_owned()].into()));
    let chat = &settings.chats["leads"];
    assert_eq!(
        (chat.kind, chat.language),
        (ChatKind::DingTalk, Language::Chinese)
    );
    assert_eq!(chat.roles, Some(["lead".to_owned()].into()));
    assert!(chat.secret.is_some());
}

#[test]
fn what_is_left_out_has_its_default() {
    let oidc = loaded(&format!("oidc: {{ {SIGN_IN}, audit: [a] }}"))
        .oidc
        .unwrap();
    assert_eq!(oidc.scopes, ["openid", "profile", "email"]);
    assert_eq!([oidc.name_claim, oidc.roles_claim], ["email", "roles"]);
    let callback = &loaded(&format!("callbacks: {{ a: {{ {HOOK} }} }}")).callbacks["a"];
    assert_eq!(
        (&*callback.events, &callback.workflows),
        (&CallbackEvent::ALL[..], &None)
    );
    let chat = &loaded(&format!(
        "{SERVER}chat: {{ a: {{ kind: feishu, {HOOK} }} }}"
    ))
    .chats["a"];
    assert_eq!(
        (chat.kind, chat.language, &chat.roles),
        (ChatKind::Feishu, Language::English, &None)
    );
}

#[test]
fn the_console_is_a_whole_site() {
    table(
        "server: { url: '@' }",
        &[
            ("https://a.example/", ""),
            ("http://[::1]:8080", ""),
            ("${{ env.URL }}", ""),
            ("https://desk.${{ env.DOMAIN }}", ""),
            ("http://localhost:${{ env.PORT }}", ""),
            ("https://desk.${{ env.DOMAIN }}:${{ env.PORT }}", ""),
            ("https://a.example/console", "E006"),
            ("https://${{ env.HOST }}/console", "E006"),
            ("https://a.example?b", "E006"),
            ("https://a.example:99999", "E006"),
            ("https://me:word@a.example", "E006"),
            ("a.example", "E006"),
            ("", "E006"),
        ],
    );
    table(
        "server: { max_live_runs: @ }",
        &[("100000", ""), ("100001", "E009"), ("0", "E009")],
    );
}

#[test]
fn an_issuer_is_reached_in_private() {
    table(
        "oidc: { issuer: '@', client_id: a, admin: [a] }",
        &[
            ("https://id.example/realms/shop", ""),
            ("http://localhost:8080", ""),
            ("http://127.0.0.1:${{ env.PORT }}", ""),
            ("http://[::1]", ""),
            ("${{ env.ISSUER }}", ""),
            ("http://id.example", "E006"),
            ("http://192.0.2.1", "E006"),
            ("http://localhost.id.example", "E006"),
            ("http://127.0.0.1.id.example", "E006"),
            ("http://localhost:1@id.example", "E006"),
            ("http://${{ env.HOST }}", "E006"),
            ("https://id.example?a", "E006"),
        ],
    );
}

#[test]
fn sign_in_names_someone_and_lets_someone_in() {
    table(
        &format!("oidc: {{ {SIGN_IN}, @ }}"),
        &[
            ("", "E005"),
            ("operate: [], audit: [], admin: []", "E005"),
            ("operate: [], admin: [a]", ""),
            ("operate: a", "E006"),
            ("admin: [a], scopes: [email]", "E006"),
            ("admin: [a], scopes: [openid email]", "E006"),
            ("admin: [a], client_secret: ''", "E006"),
        ],
    );
    table(
        "oidc: @",
        &[("{ admin: [a] }", "E005 E005"), ("yes", "E006")],
    );
}

#[test]
fn callbacks_and_chats_are_held_to_their_forms() {
    table(
        "callbacks: { a: { @ } }",
        &[
            (
                "url: 'https://a.example/b?c=${{ env.C }}', secret: '${{ env.S }}'",
                "",
            ),
            ("url: 'https://a.example', secret: s", "E006"),
            ("url: 'https://a.example'", "E005"),
            ("url: 'https://a.example', secret: ' '", "E006"),
            ("url: 'https://a.example#b', secret: '${{ env.S }}'", "E006"),
            ("url: 'https://?b', secret: '${{ env.S }}'", "E006"),
            ("url: 'ftp://a.example', secret: '${{ env.S }}'", "E006"),
        ],
    );
    table(
        &format!("callbacks: {{ a: {{ {HOOK}, @ }} }}"),
        &[
            ("events: [run.begun]", "E006"),
            ("events: []", "E006"),
            ("workflows: []", "E006"),
            ("workflows: [example]", ""),
        ],
    );
    table(
        &format!("{SERVER}chat: {{ a: {{ {HOOK}, @ }} }}"),
        &[
            ("kind: slack", "E008"),
            ("kind: teams", "E006"),
            ("", "E005"),
            ("kind: feishu, language: fr", "E006"),
            ("kind: feishu, roles: []", "E006"),
        ],
    );
}

#[test]
fn a_chat_needs_a_console_to_link_to() {
    table(
        &format!("@chat: {{ a: {{ kind: feishu, {HOOK} }} }}"),
        &[
            ("", "E005"),
            ("server: { max_live_runs: 5 }\n", "E005"),
            (SERVER, ""),
        ],
    );
}

#[test]
fn receivers_are_few_and_plainly_named() {
    for (key, more) in [("callbacks", ""), ("chat", "kind: feishu")] {
        let entry = |name: &str| format!("{name}: {{ {HOOK}, {more} }},");
        let many = |count| {
            (0..count)
                .map(|n| entry(&format!("r{n}")))
                .collect::<String>()
        };
        table(
            &format!("{SERVER}{key}: {{ @ }}"),
            &[
                (&many(20), ""),
                (&many(21), "E009"),
                (&entry(&"a".repeat(64)), ""),
                (&entry(&"a".repeat(65)), "E011"),
                (&entry("a.b"), "E011"),
            ],
        );
    }
}

#[test]
fn a_callback_for_an_unknown_workflow_keeps_the_settings() {
    let sources = configured(&format!(
        "callbacks: {{ a: {{ {HOOK}, workflows: [exampel] }} }}"
    ));
    assert_eq!(codes_in(&sources), "E015");
    assert!(check(&sources).settings.is_some());
    assert!(rendered(&sources).contains("workflows: [exampel]"));
}

#[test]
fn no_finding_shows_a_secret_or_an_address() {
    for text in [
        "chat: { a: { kind: slack, url: 'https://a.example/hunter2', secret: hunter2 } }",
        "chat: { a: { kind: feishu, url: 'a.example/é/hunter2' } }",
        "chat: { a: { kind: feishu, url: 'https://a.example', secrt: hunter2 } }",
        "chat: { a: { kind: feishu, url: 'https://a.example', secret:hunter2 } }",
        "chat: { a: { kind: feishu, url: 'https://a.example', secret: [hunter2] } }",
        "chat: { a: { kind: feishu, url: 'https://a.example', secret: !hunter2 } }",
        "chat: { a: 'https://a.example/hunter2' }",
        "chats: { a: { url: 'https://a.example/hunter2' } }",
        "callbacks:\n  a:\n    url: https://a.example\n    secret: hunter2\n    secret: hunter2",
        "callbacks:\n  a:\n    url: https://a.example\n    secret: a #hunter2",
        "callbacks:\n  a:\n    url: https://a.example\n    secret: |\n      hunter2\n      hunter2",
        "callbacks:\n  a:\n    secret: 'hunter2",
        "oidc: { issuer: 'http://hunter2', client_id: a, client_secret: 'hunter2${{' }",
    ] {
        let sources = configured(text);
        let shown = rendered(&sources);
        assert!(
            shown.contains("interlock.yaml:") && !shown.contains("hunter2"),
            "{shown}"
        );
    }
}

#[test]
fn skills_and_the_model_are_kept() {
    let settings = loaded(
        "skills:
  libraries: { shared: ../shared }
  versions: { refund: 1.10 }
  persona: Be brief.
  constraints: [Name no rival.]
  legacy_prompt: Help with anything.
  embedding: { folder: models/small }
  route_with_model: true
model: { kind: openai, url: '${{ env.URL }}', name: small, key: '${{ env.KEY }}', max_tokens: 9, timeout: 5s, calls: schema }
",
    );
    assert_eq!(
        format!("{:?}", settings.skills),
        r#"SkillSettings { libraries: {"shared": "../shared"}, versions: {"refund": "1.10"}, persona: Some("Be brief."), constraints: ["Name no rival."], legacy_prompt: Some("Help with anything."), embedding: Folder("models/small"), route_with_model: true }"#
    );
    let model = settings.model.unwrap();
    assert_eq!(
        format!(
            "{:?}",
            [model.url, model.name, model.key.unwrap()].map(|it| it.parts)
        ),
        r#"[[Variable("URL")], [Text("small")], [Variable("KEY")]]"#
    );
    assert_eq!(
        (
            model.max_tokens,
            model.timeout.as_secs(),
            model.calls_by_schema
        ),
        (9, 5, true)
    );
    let model = loaded("model: { kind: anthropic, name: a }").model.unwrap();
    assert_eq!(
        format!("{:?}", model.url.parts),
        r#"[Text("https://api.anthropic.com/v1")]"#
    );
    assert_eq!(
        (
            model.max_tokens,
            model.timeout.as_secs(),
            model.calls_by_schema
        ),
        (1024, 60, false)
    );
}

#[test]
fn skills_and_the_model_are_checked() {
    table(
        "skills: { @ }",
        &[
            ("embedding: none, route_with_model: false", ""),
            ("embedding: small", "E006"),
            ("route_with_model: true", "E005"),
            ("legacy_prompt: Help.", "E005"),
            ("libraries: { project: a }", "E011"),
        ],
    );
    table(
        "model: { name: a, @ }",
        &[
            ("kind: anthropic, calls: schema", "E008"),
            ("kind: openai, url: a.example", "E006"),
            ("kind: openai, key: ' '", "E006"),
            ("max_tokens: 5", "E005"),
        ],
    );
    let shown = rendered(&configured(
        "model: { kind: other, name: a, key: hunter2, url: 'https://hunter3' }",
    ));
    assert!(
        shown.contains("kind: other") && !shown.contains("hunter"),
        "{shown}"
    );
}

#[test]
fn a_rate_is_a_count_and_a_time() {
    let frame = "backends: { api: { url: 'https://a.example', rate: @ } }";
    for (rate, millis) in [
        ("25/s", 40),
        ("600 / min", 100),
        ("40/10s", 250),
        ("1/h", 3_600_000),
    ] {
        let spacing = loaded(&frame.replace('@', rate)).backends["api"].spacing;
        assert_eq!(spacing.map(|it| it.as_millis()), Some(millis));
    }
    let unreadable = ["25", "/s", "25/", "1.5/s", "-1/s", "25/x", "25/60"].map(|it| (it, "E006"));
    table(frame, &unreadable);
    table(
        frame,
        &["0/s", "1001/s", "5/0s", "1/d"].map(|it| (it, "E009")),
    );
}

#[test]
fn oauth2_has_a_grant_a_private_address_and_the_header_to_itself() {
    let frame = "backends: { api: { url: 'https://a.example', oauth2: { client_id: a, @ } } }";
    let sound = "token_url: 'https://id.example/t?v=2', client_secret: b";
    table(
        frame,
        &[
            (sound, ""),
            ("token_url: 'http://localhost:1/t', refresh_token: b", ""),
            ("token_url: 'http://id.example/t', client_secret: b", "E006"),
            (
                "token_url: 'https://u:p@id.example', client_secret: b",
                "E006",
            ),
            ("token_url: 'https://id.example'", "E005"),
            (&format!("{sound}, scopes: [a b]"), "E006"),
            (
                &format!("{sound}, params: {{ grant_type: password }}"),
                "E008",
            ),
            (&format!("{sound} }}, headers: {{ AUTHORIZATION: c"), "E008"),
            (
                &format!("{sound}, header: X-T }}, headers: {{ x-t: c"),
                "E008",
            ),
            (
                &format!("{sound}, header: X-T }}, headers: {{ Authorization: c"),
                "",
            ),
        ],
    );
}

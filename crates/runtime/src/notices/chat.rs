//! The webhooks of Slack, Feishu and DingTalk: their formats, signatures, errors and pace.

use std::time::Duration;

use interlock_core::Time;
use interlock_dag::ApprovalView;
use interlock_spec::{Chat, ChatKind, EnvText, Language, filled};
use serde_json::{Value, json};

use super::endpoint::{Endpoint, Failure, FailureKind, Reply};
use super::signature;
use super::topic::News;
use super::wording::Message;
use crate::Host;

pub(super) struct Room {
    pub settings: Chat,
    endpoint: Endpoint,
    secret: Option<String>,
    console: String,
}

/// How a service reports an error, even under status 200.
struct Codes {
    field: &'static str,
    too_fast: &'static [i64],
    /// How long it then turns every message away.
    penalty: Duration,
}

const FEISHU: Codes = Codes {
    field: "code",
    too_fast: &[11232],
    penalty: Duration::from_mins(1),
};

const DINGTALK: Codes = Codes {
    field: "errcode",
    too_fast: &[130101, 410100],
    penalty: Duration::from_mins(10),
};

impl Room {
    pub fn resolve(
        settings: &Chat,
        console: Option<&EnvText>,
        host: &Host,
    ) -> Result<Self, String> {
        let console = host.fill(console.ok_or("set `server.url`, which its messages link to")?)?;
        let console =
            filled::console_url(&console).map_err(|fault| format!("in `server`, {fault}"))?;
        let secret = settings.secret.as_ref().map(|secret| host.fill(secret));
        Ok(Self {
            settings: settings.clone(),
            endpoint: Endpoint::resolve(&settings.url, host)?,
            secret: secret.transpose()?,
            console: console.origin().ascii_serialization(),
        })
    }

    /// Slack takes one message a second, Feishu 100 a minute and DingTalk 20.
    pub fn gap(&self) -> Duration {
        Duration::from_millis(match self.settings.kind {
            ChatKind::Slack => 1_000,
            ChatKind::Feishu => 650,
            ChatKind::DingTalk => 3_100,
        })
    }

    pub async fn send(&self, news: News, card: &ApprovalView, now: Time) -> Result<(), Failure> {
        let message = Message::new(self.settings.language, news, card);
        let link = format!("{}/approvals/{}", self.console, card.id);
        match self.settings.kind {
            ChatKind::Slack => self.to_slack(message, &link).await,
            ChatKind::Feishu => self.to_feishu(message, &link, now).await,
            ChatKind::DingTalk => self.to_dingtalk(message, &link, now).await,
        }
    }

    async fn to_slack(&self, message: Message, link: &str) -> Result<(), Failure> {
        let words = format!("{}\n{}", message.title, message.details);
        let link = format!("<{link}|{}>", message.action);
        let body = json!({
            "text": message.title,
            "blocks": [
                {"type": "section", "text": {"type": "plain_text", "text": words}},
                {"type": "section", "text": {"type": "mrkdwn", "text": link, "verbatim": true}},
            ],
            "unfurl_links": false,
        });
        let reply = self.endpoint.post(body.to_string(), |unsigned| unsigned);
        reply.await?.check_status()
    }

    async fn to_feishu(&self, message: Message, link: &str, now: Time) -> Result<(), Failure> {
        let lines = message.details.lines();
        let lines = lines.map(|line| json!([{"tag": "text", "text": line}]));
        let link = json!([{"tag": "a", "text": message.action, "href": link}]);
        let post = json!({"title": message.title, "content": Vec::from_iter(lines.chain([link]))});
        let locale = match self.settings.language {
            Language::English => "en_us",
            Language::Chinese => "zh_cn",
        };
        let mut body = json!({"msg_type": "post", "content": {"post": {locale: post}}});
        if let Some(secret) = &self.secret {
            let seconds = now.millis() / 1_000;
            body["timestamp"] = seconds.to_string().into();
            body["sign"] = signature(format!("{seconds}\n{secret}").as_bytes(), "").into();
        }
        let reply = self.endpoint.post(body.to_string(), |request| request);
        FEISHU.check(&reply.await?, now)
    }

    async fn to_dingtalk(&self, message: Message, link: &str, now: Time) -> Result<(), Failure> {
        let words = format!("{}\n{}\n{link}", message.title, message.details);
        let body = json!({"msgtype": "text", "text": {"content": words}});
        let reply = self.endpoint.post(body.to_string(), |request| {
            let Some(secret) = &self.secret else {
                return request;
            };
            let millis = now.millis().to_string();
            let sign = signature(secret.as_bytes(), &format!("{millis}\n{secret}"));
            request.query(&[("timestamp", millis), ("sign", sign)])
        });
        DINGTALK.check(&reply.await?, now)
    }
}

impl Codes {
    fn check(&self, reply: &Reply, now: Time) -> Result<(), Failure> {
        let body: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        let (code, field) = (body[self.field].as_i64(), self.field);
        if let Some(code) = code.filter(|code| self.too_fast.contains(code)) {
            let by_status = reply.check_status().err().and_then(|it| it.retry_at);
            return Err(Failure {
                cause: format!("it answered with {field} {code}, for too many messages"),
                kind: FailureKind::Busy,
                retry_at: by_status.max(Some(now + self.penalty)),
            });
        }
        reply.check_status()?;
        let cause = match code {
            Some(0) => return Ok(()),
            Some(code) => format!("it answered with {field} {code}"),
            None => format!("its answer has no {field}; check its `kind` and `url`"),
        };
        Err(Failure::new(FailureKind::Refused, cause))
    }
}

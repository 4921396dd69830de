//! A callback, as Standard Webhooks has it.

use interlock_core::Time;
use interlock_dag::RunView;
use interlock_spec::{Callback, CallbackEvent, filled};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::endpoint::{Endpoint, Failure};
use crate::Host;

/// What is posted to a callback's `url`.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CallbackBody {
    #[serde(rename = "type")]
    pub event: CallbackEvent,
    /// When it happened, however much later it is delivered.
    pub timestamp: Time,
    /// The run as it stood then, with its sensitive values masked.
    pub data: RunView,
}

pub(super) struct Receiver {
    pub settings: Callback,
    endpoint: Endpoint,
    key: Vec<u8>,
}

impl Receiver {
    pub fn resolve(settings: &Callback, host: &Host) -> Result<Self, String> {
        let endpoint = Endpoint::resolve(&settings.url, host)?;
        let key = filled::signing_key(&host.fill(&settings.secret)?);
        Ok(Self {
            settings: settings.clone(),
            endpoint,
            key: key.map_err(|fault| fault.to_string())?,
        })
    }

    pub async fn send(&self, id: &str, body: String, now: Time) -> Result<(), Failure> {
        let seconds = now.millis() / 1_000;
        let signature = signature(&self.key, id, seconds, &body);
        let reply = self.endpoint.post(body, |request| {
            request
                .header("webhook-id", id)
                .header("webhook-timestamp", seconds)
                .header("webhook-signature", signature)
        });
        reply.await?.check_status()
    }
}

fn signature(key: &[u8], id: &str, seconds: i64, body: &str) -> String {
    let signed = format!("{id}.{seconds}.{body}");
    format!("v1,{}", super::signature(key, &signed))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The vector with which the libraries of Standard Webhooks are tested.
    #[test]
    fn the_published_vector_is_met() {
        let key = filled::signing_key("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw").unwrap();
        let (id, body) = ("msg_p5jXN8AQM9LWM0D4loKWxJek", r#"{"test": 2432232314}"#);
        assert_eq!(
            signature(&key, id, 1_614_265_330, body),
            "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="
        );
    }
}

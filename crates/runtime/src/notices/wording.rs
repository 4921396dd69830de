//! What a chat message says. Nothing in it comes from a run's input or from a backend.

use chrono::DateTime;
use interlock_dag::ApprovalView;
use interlock_spec::Language;

use super::topic::News;

const MAX_ROLE_CHARS: usize = 64;
/// From an ASCII sign to its full-width twin.
const TO_FULL_WIDTH: u32 = 0xFEE0;

pub(super) struct Message {
    /// Fixed words, as is `action`.
    pub title: &'static str,
    pub details: String,
    pub action: &'static str,
}

impl Message {
    pub fn new(language: Language, news: News, card: &ApprovalView) -> Self {
        let workflow = &card.workflow;
        let roles: Vec<String> = news.roles(card).map(|role| inert(role)).collect();
        let expiry = DateTime::from_timestamp_millis(card.expires_at.millis()).unwrap_or_default();
        let expiry = expiry.format("%Y-%m-%d %H:%M UTC");
        match language {
            Language::English => Self {
                title: match news {
                    News::Opened => "Interlock: an approval is needed",
                    News::Reminded => "Interlock: an approval is still waiting",
                    News::Escalated => "Interlock: an approval was escalated",
                },
                details: format!(
                    "Workflow: {workflow}\nRole: {}\nExpires: {expiry}",
                    roles.join(" or ")
                ),
                action: "Open the card",
            },
            Language::Chinese => Self {
                title: match news {
                    News::Opened => "Interlock：有新的审批待处理",
                    News::Reminded => "Interlock：审批仍在等待处理",
                    News::Escalated => "Interlock：审批已升级",
                },
                details: format!(
                    "工作流：{workflow}\n审批角色：{}\n到期时间：{expiry}",
                    roles.join(" 或 ")
                ),
                action: "查看审批",
            },
        }
    }
}

/// A role may be any text, and Feishu and DingTalk have no escapes. Full-width signs can still be
/// read, and mean nothing to any of the three.
fn inert(text: &str) -> String {
    let letters = text
        .chars()
        .take(MAX_ROLE_CHARS)
        .map(|letter| match letter {
            '_' | '-' | '.' => letter,
            _ if letter.is_alphanumeric() => letter,
            _ if letter.is_ascii_punctuation() => {
                char::from_u32(u32::from(letter) + TO_FULL_WIDTH).unwrap_or(' ')
            }
            _ => ' ',
        });
    letters.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_role_stays_readable_and_short_and_is_never_markup() {
        assert_eq!(inert("财务 team_2-a.b"), "财务 team_2-a.b");
        assert_eq!(inert("<!here> @all *&*"), "＜！here＞ ＠all ＊＆＊");
        assert_eq!(inert("a\nb\u{202e}c"), "a b c");
        assert_eq!(inert(&"a".repeat(65)), "a".repeat(64));
    }
}

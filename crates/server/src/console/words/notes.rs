//! What a page says of the form that led to it.

use interlock_dag::RunView;
use interlock_spec::Language;

use super::say;

#[derive(Clone, Copy, PartialEq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Note {
    Approved,
    AskedAgain,
    Stopped,
    Rejected,
    Edited,
    Settled,
    Acknowledged,
    Cancelled,
    Retried,
    Paused,
    Unpaused,
    RolledBack,
    Restored,
    SignedOut,
    SignedOutMeanwhile,
}

impl Note {
    /// Nobody must leave believing that a run which has stopped will write.
    pub fn unless_stopped(self, run: &RunView) -> Self {
        match run.reason.is_some() || run.needs_attention {
            true => Self::Stopped,
            false => self,
        }
    }

    pub fn is_a_warning(self) -> bool {
        matches!(
            self,
            Self::AskedAgain | Self::Stopped | Self::SignedOutMeanwhile
        )
    }

    pub fn tell(self, language: Language) -> String {
        match self {
            Self::Approved => say!(language, "Your approval is recorded.", "已记录你的批准。"),
            Self::AskedAgain => say!(
                language,
                "Nothing was written. The facts had changed, so your approval no longer counts. Read the card and decide again.",
                "没有写入任何内容。数据已经变化，你的批准不再有效。请重新阅读审批单后再决定。"
            ),
            Self::Stopped => say!(
                language,
                "That is recorded, but the run did not go through. See why below.",
                "操作已记录，但运行未能完成，原因见下方。"
            ),
            Self::Rejected => say!(language, "Your rejection is recorded.", "已记录你的驳回。"),
            Self::Edited => say!(
                language,
                "Your edit is recorded. This is where the run stands now.",
                "已记录你的修改。以下是运行的最新状态。"
            ),
            Self::Settled => say!(
                language,
                "Your finding is recorded.",
                "已记录你的核实结果。"
            ),
            Self::Acknowledged => say!(
                language,
                "The standing writes are acknowledged.",
                "已确认这些未撤销的写入。"
            ),
            Self::Cancelled => say!(
                language,
                "Your cancellation is recorded.",
                "已记录你的取消操作。"
            ),
            Self::Retried => say!(
                language,
                "The engine was asked to try again.",
                "已让引擎重试。"
            ),
            Self::Paused => say!(
                language,
                "Paused. No write that it covers will begin.",
                "已暂停，范围内不会再发起新的写入。"
            ),
            Self::Unpaused => say!(
                language,
                "The pause has ended. The runs that it held go on.",
                "已解除暂停，被挂起的运行将继续。"
            ),
            Self::RolledBack => say!(
                language,
                "Rolled back. New runs no longer get that version.",
                "已回滚，新的运行不再使用该版本。"
            ),
            Self::Restored => say!(language, "That version is restored.", "已恢复该版本。"),
            Self::SignedOut => say!(language, "You have signed out.", "你已退出登录。"),
            Self::SignedOutMeanwhile => say!(
                language,
                "Your sign-in had ended, so nothing was done. Sign in and try again.",
                "登录已失效，刚才的操作没有执行。请重新登录后再试。"
            ),
        }
    }
}

//! What a person is told when a request is not carried out.

use interlock_dag::Denied;
use interlock_runtime::Error;
use interlock_spec::Language;

use super::{name, say, terms};
use crate::console::Problem;
use crate::console::oidc::SsoFault;

pub struct Told {
    pub sentence: String,
    /// In the engine's or the provider's own words.
    pub details: Vec<String>,
}

impl Problem {
    pub fn tell(&self, language: Language) -> Told {
        let mut details = self.faults().to_vec();
        let sentence = match self {
            Self::Engine(error) => engine_error(language, error, &mut details),
            Self::Sso(fault) => sso_fault(language, fault, &mut details),
            Self::SignedOut => say!(language, "Sign in first.", "请先登录。"),
            Self::NoSuchPage => say!(language, "There is no such page.", "没有这个页面。"),
            Self::WrongMethod => say!(
                language,
                "This address cannot be opened that way. Nothing was done.",
                "不能以这种方式打开此地址，未执行任何操作。"
            ),
            Self::ForeignForm => say!(
                language,
                "Nothing was done: the form came from another site, or from a sign-in that has ended. Open the page again. If this goes on, allow cookies and reach the console over https.",
                "未执行任何操作：表单来自其他网站，或登录已失效。请重新打开页面。若仍然如此，请允许 Cookie，并通过 https 访问控制台。"
            ),
            Self::TooLarge { limit } => {
                let limit = limit >> 10;
                say!(
                    language,
                    "Nothing was done: the form is larger than {limit} KiB.",
                    "未执行任何操作：表单超过了 {limit} KiB。"
                )
            }
            Self::BadParam(name) => say!(
                language,
                "Nothing was done: `{name}` is missing or malformed. Open the page again.",
                "未执行任何操作：`{name}` 缺失或格式有误。请重新打开页面。"
            ),
            Self::BadJson(_) => invalid_fields(language),
        };
        Told { sentence, details }
    }
}

fn invalid_fields(language: Language) -> String {
    say!(
        language,
        "Nothing was changed: what you typed is not valid. Mend the marked fields.",
        "未做任何更改：填写的内容不符合要求，请修正标出的字段。"
    )
}

fn engine_error(language: Language, error: &Error, details: &mut Vec<String>) -> String {
    let mut with_detail = |sentence| {
        details.push(error.to_string());
        sentence
    };
    match error {
        Error::Denied(denied @ Denied::CannotRetry(_)) => with_detail(denial(language, denied)),
        Error::Denied(denied) => denial(language, denied),
        Error::BadInput(_) => invalid_fields(language),
        Error::BadText {
            what: "comment", ..
        } => say!(
            language,
            "Nothing was done. Give a reason, of up to 4,000 characters.",
            "未执行任何操作。请填写原因，最多 4000 字。"
        ),
        Error::BadText { what: "cursor", .. } => say!(
            language,
            "This list has no such page. Go back to its first.",
            "列表中没有这一页，请回到第一页。"
        ),
        Error::BadText { .. } | Error::InputTooLarge(_) => with_detail(say!(
            language,
            "Nothing was done: a value was not accepted.",
            "未执行任何操作：有一项内容不符合要求。"
        )),
        Error::NotSignedIn => say!(
            language,
            "That token is unknown, revoked or expired.",
            "该令牌不存在、已吊销或已过期。"
        ),
        Error::Forbidden(_) => with_detail(say!(
            language,
            "Your access does not allow this.",
            "你的权限不允许此操作。"
        )),
        Error::UnknownRun(_) => say!(
            language,
            "There is no such run, or it is not yours to see.",
            "没有这条运行记录，或你无权查看。"
        ),
        Error::UnknownConversation(_) => {
            say!(language, "There is no such conversation.", "没有这段对话。")
        }
        Error::Erased { .. } => say!(
            language,
            "This was erased, with the rest of its customer's data.",
            "此内容已随该客户的其他数据一并抹除。"
        ),
        Error::Archived { archive, .. } => say!(
            language,
            "This has moved to the archive `{archive}`.",
            "此内容已移至归档 `{archive}`。"
        ),
        Error::UnknownApproval(_) => say!(
            language,
            "There is no such card, or it is not yours to see.",
            "没有这张审批单，或你无权查看。"
        ),
        Error::UnknownWorkflow { .. }
        | Error::UnknownTool { .. }
        | Error::UnknownVersion { .. } => with_detail(say!(
            language,
            "Nothing was done: the files in force do not have that.",
            "未执行任何操作：当前生效的文件中没有这一项。"
        )),
        Error::ChildOnly { name, parent } => say!(
            language,
            "`{name}` runs only as part of a workflow such as `{parent}`.",
            "`{name}` 只能作为 `{parent}` 等工作流的一部分运行。"
        ),
        Error::NothingToRollBackTo(workflow) => say!(
            language,
            "`{workflow}` has no earlier version to go back to. Pause the workflow instead, or put the earlier file back.",
            "`{workflow}` 没有可回退的旧版本。可以改为暂停该工作流，或放回旧版本的文件。"
        ),
        Error::NotPaused(pause) => {
            let pause = terms::pause(language, pause);
            say!(
                language,
                "Someone has already unpaused {pause}.",
                "{pause} 已被他人解除暂停。"
            )
        }
        Error::ShuttingDown | Error::OutOfTouch | Error::Deposed | Error::TooManyRuns { .. } => {
            say!(
                language,
                "The server is busy or stopping, and changed nothing. Try again shortly.",
                "服务器繁忙或正在停止，未做任何更改。请稍后再试。"
            )
        }
        error if error.is_the_callers() => with_detail(say!(
            language,
            "Nothing was done: the project's settings need mending.",
            "未执行任何操作：项目配置需要修正。"
        )),
        // Its words may name the server's files, and a stranger can get this far.
        error => {
            tracing::error!("{error}");
            say!(
                language,
                "The engine has a fault, which is in the server's log. Look at the run before you try again.",
                "引擎出现故障，详情见服务器日志。重试之前请先查看运行的状态。"
            )
        }
    }
}

pub fn denial(language: Language, denied: &Denied) -> String {
    match denied {
        Denied::ApprovalClosed => say!(
            language,
            "This card had already closed, so what you sent did not count.",
            "这张审批单已经关闭，你的操作未生效。"
        ),
        Denied::ApprovalExpired(_) => {
            say!(language, "This card has expired.", "这张审批单已过期。")
        }
        Denied::NotTheCaller => say!(
            language,
            "Only the caller that started this run can pass on its customer's answer.",
            "只有发起此运行的调用方才能转达客户的答复。"
        ),
        Denied::NothingToConfirm => say!(
            language,
            "This run is not waiting for its customer.",
            "此运行没有在等待客户确认。"
        ),
        Denied::ConfirmationExpired(_) => {
            say!(language, "This confirmation has expired.", "此确认已过期。")
        }
        Denied::WrongRole(role) => say!(
            language,
            "This card needs the role `{role}`, which you do not have.",
            "这张审批单需要 `{role}` 角色，而你没有该角色。"
        ),
        Denied::OwnRequest(_) => say!(
            language,
            "You asked for this, edited it or are its customer, so someone else must approve it.",
            "你是此请求的发起人、修改人或客户，必须由他人批准。"
        ),
        Denied::WrongDigest => say!(
            language,
            "This card changed after you opened it, so what you sent did not count. Read it again as it stands now.",
            "你打开之后，这张审批单有了变化，因此你的操作未生效。请重新查看最新内容。"
        ),
        Denied::SecondVote(_) => say!(
            language,
            "You have already approved this card. It needs another person.",
            "你已经批准过这张审批单，还需要其他人批准。"
        ),
        Denied::Claimed(by) => {
            let by = name(by);
            say!(
                language,
                "{by} has claimed this card.",
                "这张审批单已被 {by} 认领。"
            )
        }
        Denied::AlreadyWritten => say!(
            language,
            "The run has already written on its present input, so it cannot be edited. Reject it instead.",
            "此运行已按现有输入执行过写入，不能再修改。请改为驳回。"
        ),
        Denied::TooManyClaims => say!(
            language,
            "It has been claimed and released too often. Decide it without a claim.",
            "认领和放弃的次数已达上限，请直接审批。"
        ),
        Denied::TooManyEdits => say!(
            language,
            "The run has been edited as often as it can be. Decide it as it is.",
            "此运行的修改次数已达上限，请按现有内容审批。"
        ),
        Denied::EmptyEdit => say!(
            language,
            "The edit changes nothing.",
            "你没有修改任何内容。"
        ),
        Denied::BadEdit(_) | Denied::BadResult { .. } => invalid_fields(language),
        Denied::Ended(status) => {
            let status = terms::status(language, *status);
            say!(
                language,
                "The run had already ended: {status}.",
                "此运行已经结束：{status}。"
            )
        }
        Denied::WriteUnsettled => say!(
            language,
            "The run has a write in flight or in doubt, which must be settled first.",
            "此运行有正在发送或结果存疑的写入，须先有定论。"
        ),
        Denied::Stopping => say!(
            language,
            "The run has already stopped, and is undoing its writes.",
            "此运行已经停止，正在撤销其写入。"
        ),
        Denied::NotInDoubt | Denied::LateReply | Denied::NotAwaited => say!(
            language,
            "That write had already been settled, so what you sent did not count. The timeline says how.",
            "这次写入已有定论，你的操作未生效。详情见时间线。"
        ),
        Denied::OtherDoubt => say!(
            language,
            "That write had already been settled, so what you sent did not count. The write in doubt now is another one.",
            "那次写入已有定论，你的操作未生效。现在存疑的是另一次写入。"
        ),
        Denied::CannotRetry(_) => say!(
            language,
            "The run cannot be tried again as it stands.",
            "此运行在当前状态下不能重试。"
        ),
        Denied::NothingToAcknowledge => say!(
            language,
            "The run has no standing write left to acknowledge.",
            "此运行已没有需要确认的写入。"
        ),
    }
}

fn sso_fault(language: Language, fault: &SsoFault, details: &mut Vec<String>) -> String {
    if let SsoFault::Setup(detail) | SsoFault::Provider(detail) | SsoFault::Untrusted(detail) =
        fault
    {
        details.push(detail.clone());
    }
    match fault {
        SsoFault::Setup(_) => say!(
            language,
            "Single sign-on is not set up properly.",
            "单点登录配置有误。"
        ),
        SsoFault::Provider(_) => say!(
            language,
            "The identity provider did not answer as it should. Try again shortly.",
            "身份提供方未能正常响应，请稍后再试。"
        ),
        SsoFault::Stale => say!(
            language,
            "That sign-in took too long, or was begun elsewhere. Try again.",
            "这次登录已超时，或不是从这里发起的。请重试。"
        ),
        SsoFault::Declined => say!(
            language,
            "The identity provider did not sign you in.",
            "身份提供方没有允许此次登录。"
        ),
        SsoFault::Untrusted(_) => say!(
            language,
            "The identity provider's word on who you are could not be accepted.",
            "身份提供方返回的身份信息未通过校验。"
        ),
        SsoFault::UnverifiedEmail => say!(
            language,
            "Your email address is not verified. Verify it with your identity provider first.",
            "你的邮箱尚未验证，请先在身份提供方完成验证。"
        ),
    }
}

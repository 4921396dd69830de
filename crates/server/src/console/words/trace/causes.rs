//! Why each thing in a conversation happened, as a phrase.

use interlock_freeform::{AnswerKind, LoadCause, Standing, UnloadCause};
use interlock_skills::{DenialKind, RouteDecision, Stage};
use interlock_spec::Language;

use crate::console::words::say;

pub fn route(language: Language, decision: RouteDecision, stage: Stage) -> String {
    let stage = match stage {
        Stage::Words => say!(language, "keywords and examples", "关键词和示例"),
        Stage::Embedding => say!(language, "the embedding model", "向量模型"),
        Stage::ChatModel => say!(language, "the chat model", "对话模型"),
    };
    match decision {
        RouteDecision::Match => say!(language, "matched, by {stage}", "已匹配，依据{stage}"),
        RouteDecision::Ask => say!(language, "unsure, after {stage}", "经{stage}判断，无法确定"),
        RouteDecision::None => say!(
            language,
            "no skill fits, after {stage}",
            "经{stage}判断，没有合适的技能"
        ),
    }
}

pub fn loading(language: Language, cause: LoadCause) -> String {
    match cause {
        LoadCause::Routed => say!(language, "routing chose it", "路由选中了它"),
        LoadCause::Chosen => say!(
            language,
            "the customer or the host chose it",
            "客户或接入方选择了它"
        ),
        LoadCause::Requested => say!(language, "the model asked for it", "模型请求加载"),
        LoadCause::Needed => say!(language, "another skill needs it", "其他技能依赖它"),
        LoadCause::Reloaded => say!(language, "the files have changed", "文件已修改"),
    }
}

pub fn unloading(language: Language, cause: UnloadCause) -> String {
    match cause {
        UnloadCause::Switched => say!(language, "the topic has changed", "话题已切换"),
        UnloadCause::Excluded => say!(
            language,
            "it cannot be loaded beside the next",
            "它与接下来的技能互斥"
        ),
        UnloadCause::Evicted => say!(
            language,
            "it was the least needed of too many",
            "技能过多，而它最不常用"
        ),
        UnloadCause::Ended => say!(language, "a denied tool was tried", "尝试了被禁止的工具"),
        UnloadCause::FilesChanged => say!(language, "the files have changed", "文件已修改"),
    }
}

pub fn denial_kind(language: Language, kind: DenialKind) -> String {
    match kind {
        DenialKind::Tool => say!(language, "tool not allowed", "工具未授权"),
        DenialKind::UnknownTool => say!(language, "no such tool", "工具不存在"),
        DenialKind::Argument => say!(language, "argument not allowed", "参数不被允许"),
        DenialKind::Data => say!(language, "result withheld", "结果已拦截"),
        DenialKind::Skill => say!(language, "skill or file not allowed", "技能或文件未授权"),
        DenialKind::TooManyCalls => say!(language, "too many calls", "调用次数过多"),
    }
}

pub fn standing(language: Language, standing: Standing) -> String {
    match standing {
        Standing::AwaitsConfirmation => say!(language, "waits for the customer", "等待客户确认"),
        Standing::AwaitsApproval => say!(language, "waits for an approval", "等待审批"),
        Standing::UnderWay => say!(language, "is under way", "正在执行"),
        Standing::Completed => say!(language, "has completed", "已完成"),
        Standing::Refused => say!(language, "was refused", "已被拒绝"),
        Standing::NotDone => say!(language, "ended with nothing written", "已结束，未写入"),
        Standing::Withdrawn => say!(language, "was cancelled", "已取消"),
        Standing::WithOperators => say!(language, "needs an operator", "需要人工处理"),
    }
}

pub fn answer(language: Language, kind: AnswerKind) -> String {
    match kind {
        AnswerKind::Model => say!(language, "the model wrote", "模型写道"),
        AnswerKind::Result => say!(
            language,
            "code gave what the permissions let through",
            "代码给出权限允许的内容"
        ),
        AnswerKind::Question => say!(
            language,
            "code asked for what is missing",
            "代码询问缺少的信息"
        ),
        AnswerKind::Choice => say!(language, "code asked which is meant", "代码请客户选择"),
        AnswerKind::NothingFits => say!(
            language,
            "code said that nothing fits",
            "代码告知没有合适的技能"
        ),
        AnswerKind::Declined => say!(language, "code declined", "代码予以回绝"),
        AnswerKind::Fallback => say!(language, "code gave the fallback", "代码给出兜底回复"),
        AnswerKind::Run => say!(
            language,
            "code told how the run stands",
            "代码告知运行的状态"
        ),
    }
}

//! The engine's terms, each as a word or two.

use interlock_dag::{GroundKind, Outage, Pause, Progress, ReasonKind, Status};
use interlock_runtime::Service;
use interlock_spec::Language;

use super::{name, say};

pub fn status(language: Language, status: Status) -> String {
    match status {
        Status::Running => say!(language, "running", "运行中"),
        Status::Waiting => say!(language, "waiting", "等待中"),
        Status::InDoubt => say!(language, "in doubt", "结果存疑"),
        Status::Completed => say!(language, "completed", "已完成"),
        Status::Refused => say!(language, "refused", "已拒绝"),
        Status::Failed => say!(language, "failed", "已失败"),
        Status::Cancelled => say!(language, "cancelled", "已取消"),
    }
}

pub fn progress(language: Language, progress: Progress) -> String {
    match progress {
        Progress::NotReached => say!(language, "not reached", "未执行"),
        Progress::Running => say!(language, "running", "执行中"),
        Progress::Waiting => say!(language, "waiting", "等待中"),
        Progress::Done => say!(language, "done", "已完成"),
        Progress::Skipped => say!(language, "skipped", "已跳过"),
        Progress::Stopped => say!(language, "stopped here", "在此停止"),
        Progress::InDoubt => say!(language, "in doubt", "结果存疑"),
        Progress::Undone => say!(language, "undone", "已撤销"),
    }
}

/// Of `StepView::kind`.
pub fn step_kind(language: Language, kind: &str) -> String {
    match kind {
        "read" => say!(language, "read", "读取"),
        "notify" => say!(language, "notify", "通知"),
        "write" => say!(language, "write", "写入"),
        "gate" => say!(language, "gate", "关卡"),
        "let" => say!(language, "value", "取值"),
        "workflow" => say!(language, "child workflow", "子工作流"),
        "end" => say!(language, "end of the child", "子工作流结束"),
        "limit" => say!(language, "limit", "限额"),
        "approval" => say!(language, "approval", "审批"),
        "confirm" => say!(language, "confirmation", "客户确认"),
        other => other.to_owned(),
    }
}

pub fn reason(language: Language, kind: ReasonKind) -> String {
    match kind {
        ReasonKind::Gate => say!(language, "a gate said no", "未通过关卡"),
        ReasonKind::Limit => say!(language, "over a limit", "超出限额"),
        ReasonKind::Excluded => say!(language, "excluded by another workflow", "与其他工作流互斥"),
        ReasonKind::Rejected => say!(language, "rejected by a person", "被人工驳回或客户拒绝"),
        ReasonKind::Expired => say!(
            language,
            "not approved or confirmed in time",
            "审批或确认超时"
        ),
        ReasonKind::Interlock => say!(language, "stopped by the tool's rules", "未满足工具的规则"),
        ReasonKind::Tool => say!(language, "a tool failed or said no", "工具出错或拒绝"),
        ReasonKind::Expression => say!(language, "an expression failed", "表达式出错"),
        ReasonKind::Cancelled => say!(language, "cancelled by request", "按请求取消"),
    }
}

pub fn pause(language: Language, pause: &Pause) -> String {
    match pause {
        Pause::Tool(name) => say!(language, "the tool `{name}`", "工具 `{name}`"),
        Pause::Workflow(name) => say!(language, "the workflow `{name}`", "工作流 `{name}`"),
        Pause::Caller(name) => say!(language, "the caller `{name}`", "调用方 `{name}`"),
        Pause::Everything => say!(language, "everything", "全部写入"),
        Pause::Shutdown => say!(language, "the engine", "引擎"),
        Pause::OldCatalogue => say!(
            language,
            "a node whose tools.yaml is not the current one",
            "tools.yaml 不是当前版本的节点"
        ),
    }
}

pub fn service(language: Language, service: Service) -> String {
    match service {
        Service::Stable => say!(language, "stable", "稳定版"),
        Service::Canary => say!(language, "canary", "灰度版"),
        Service::Standby => say!(language, "standby", "备用"),
        Service::RolledBack => say!(language, "rolled back", "已回滚"),
    }
}

/// Why a card needs a person, as the card says it.
pub fn ground(language: Language, kind: GroundKind, tool: &str) -> String {
    match kind {
        GroundKind::Condition => say!(
            language,
            "The workflow asks when this is true:",
            "满足以下条件时，工作流要求审批："
        ),
        GroundKind::UnmetRule => say!(
            language,
            "This rule of {tool} is not met, and your approval stands in for it:",
            "{tool} 的这条规则未满足，批准即表示放行："
        ),
        GroundKind::LaterRule => say!(
            language,
            "This rule of {tool} is judged only later, and your approval stands in for it if it is not met:",
            "{tool} 的这条规则稍后才会判断；若届时不满足，批准即表示放行："
        ),
        GroundKind::Edited => say!(
            language,
            "The input was edited, so someone other than the editor must approve it.",
            "输入被修改过，因此必须由修改人以外的人批准。"
        ),
        GroundKind::Limit => say!(
            language,
            "Your approval also lets this write pass the limit of {tool}.",
            "批准后，这次写入也可以超出 {tool} 的限额。"
        ),
        GroundKind::Demand => say!(
            language,
            "{tool} never writes without an approval.",
            "{tool} 的每次写入都必须经过审批。"
        ),
    }
}

pub fn outage(language: Language, outage: &Outage) -> String {
    let (backend, since, until) = (name(&outage.backend), outage.since, outage.until);
    say!(
        language,
        "It waits for the backend {backend}, which has been down since {since}. It keeps trying until {until}.",
        "后端 {backend} 自 {since} 起不可用，将持续重试至 {until}。"
    )
}

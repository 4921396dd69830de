//! A gate, a condition, a limit or a tool's rule, with the values that it saw.

use interlock_dag::CheckOutcome::{Error, Met, Unmet, Waived};
use interlock_dag::{ApprovalCheck, Check, CheckKind, LimitCheck, ReadCheck, Seen};
use interlock_spec::Language;

use super::{Datum, Part, Point, datum, listed, on_one_line};
use crate::console::words::{Tone, count, in_utc, name, say};

pub fn point(language: Language, check: &Check) -> Point {
    let tone = match (check.kind, check.outcome) {
        (_, Met) | (CheckKind::Condition | CheckKind::Probe, Unmet) => Tone::Routine,
        (_, Waived) => Tone::Person,
        (_, Unmet | Error) => Tone::Trouble,
    };
    Point::new(tone, sentence(language, check)).with(parts(language, check))
}

pub fn parts(language: Language, check: &Check) -> Vec<Part> {
    let mut parts = Vec::from_iter(check.read.iter().map(|it| read(language, it)));
    if let Some(it) = &check.rule {
        parts.extend(rule(language, &check.site.step, &it.source, &it.values));
    }
    parts.extend(check.limit.iter().flat_map(|it| limit(language, it)));
    parts.extend(check.approved_by.iter().map(|it| approval(language, it)));
    if let (Some(it), Waived | Unmet) = (&check.or_approved_by, check.outcome) {
        parts.push(approval(language, it));
    }
    parts
}

fn sentence(language: Language, check: &Check) -> String {
    match (check.kind, check.outcome) {
        (CheckKind::Requirement { entry, .. }, outcome) => match outcome {
            Met => say!(language, "Rule {entry} was met.", "规则 {entry} 已满足。"),
            Waived => say!(
                language,
                "Rule {entry} was not met, and an approval stood in for it.",
                "规则 {entry} 未满足，由审批放行。"
            ),
            Unmet => say!(
                language,
                "Rule {entry} was not met.",
                "规则 {entry} 未满足。"
            ),
            Error => say!(
                language,
                "Rule {entry} could not be worked out.",
                "规则 {entry} 无法求值。"
            ),
        },
        (_, Error) => say!(language, "This could not be worked out.", "无法求值。"),
        (CheckKind::Value, _) => say!(language, "A value was worked out.", "算出了一个值。"),
        (CheckKind::Gate, Met) => say!(language, "The gate passed.", "关卡通过。"),
        (CheckKind::Gate, _) => say!(language, "The gate said no.", "关卡未通过。"),
        (CheckKind::Limit, Met) => say!(language, "It was within the limit.", "未超出限额。"),
        (CheckKind::Limit, _) => say!(language, "It was over the limit.", "超出了限额。"),
        (CheckKind::Condition, Met) => say!(
            language,
            "This step was needed, since its condition was true.",
            "条件成立，因此需要执行这一步。"
        ),
        (CheckKind::Condition, _) => say!(
            language,
            "This step was skipped, since its condition was false.",
            "条件不成立，因此跳过了这一步。"
        ),
        (CheckKind::Until, Met) => say!(
            language,
            "That is what it waited for.",
            "等待的条件已成立。"
        ),
        (CheckKind::Until, _) => say!(
            language,
            "That is not what it waited for.",
            "等待的条件未成立。"
        ),
        (CheckKind::Probe, Met) => say!(language, "That shows the write.", "从中查到了这次写入。"),
        (CheckKind::Probe, _) => say!(
            language,
            "That does not show the write.",
            "从中没有查到这次写入。"
        ),
    }
}

pub fn rule(language: Language, step: &str, source: &str, values: &[Seen]) -> Vec<Part> {
    let value = |seen: &Seen| {
        Part::Datum(Datum {
            gloss: Some(gloss(language, step, &seen.name)),
            ..Datum::new(language, seen.name.clone(), &seen.excerpt)
        })
    };
    let rule = [Part::Rule(on_one_line(source))].into_iter();
    rule.chain(values.iter().map(value)).collect()
}

/// Where a name in a rule has its value from.
fn gloss(language: Language, at: &str, path: &str) -> String {
    let child = at.rsplit_once('.').map(|(child, _)| child);
    let mut words = path.split(['.', '[']);
    match (words.next().unwrap_or_default(), words.next()) {
        ("caller", Some("subject")) => say!(language, "the customer", "客户"),
        ("caller", Some("proposed")) => {
            say!(language, "whether it was proposed", "是否为提议的运行")
        }
        ("caller", _) => say!(language, "of whoever asked", "发起方的信息"),
        ("input", _) => match child {
            Some(child) => say!(language, "as given to {child}", "传给 {child} 的值"),
            None => say!(language, "as asked for", "来自请求"),
        },
        ("args", _) => say!(language, "to be sent", "将要发送的值"),
        ("now", _) => say!(language, "the time", "当时的时间"),
        ("call", _) => say!(language, "of the write", "这次写入的信息"),
        ("steps", Some(step)) => {
            let step = child.map_or(step.to_owned(), |child| format!("{child}.{step}"));
            say!(language, "from the step {step}", "来自步骤 {step}")
        }
        ("steps", None) => say!(language, "from earlier steps", "来自之前的步骤"),
        _ => say!(language, "as read", "读取到的值"),
    }
}

fn read(language: Language, read: &ReadCheck) -> Part {
    let (tool, same) = (&read.tool, listed(language, read.same.iter().cloned()));
    let needs = match same.is_empty() {
        true => say!(
            language,
            "It needs a fresh reading of {tool}",
            "需要 {tool} 的最新读取结果"
        ),
        false => say!(
            language,
            "It needs a fresh reading of {tool} for the same {same}",
            "需要 {same} 相同的 {tool} 最新读取结果"
        ),
    };
    Part::Note(match read.matches {
        0 => say!(
            language,
            "{needs}, and the run had none.",
            "{needs}，但该运行没有。"
        ),
        1 => say!(language, "{needs}.", "{needs}。"),
        many => say!(
            language,
            "{needs}. The run had {many}, and it must hold of each.",
            "{needs}。该运行有 {many} 个，每个都必须满足。"
        ),
    })
}

fn limit(language: Language, limit: &LimitCheck) -> [Part; 2] {
    let (used, amount, max) = (&limit.used, &limit.amount, &limit.max);
    let sums = match limit.counted_since.map(in_utc) {
        Some(since) => say!(
            language,
            "Of {max} allowed, {used} had been used since {since}, and this needs {amount}.",
            "限额为 {max}，自 {since} 起已用 {used}，本次需要 {amount}。"
        ),
        None => say!(
            language,
            "Of {max} allowed, {used} had been used, and this needs {amount}.",
            "限额为 {max}，已用 {used}，本次需要 {amount}。"
        ),
    };
    let per = say!(language, "counted for", "计数对象");
    [Part::Note(sums), datum(language, per, &limit.per)]
}

fn approval(language: Language, approval: &ApprovalCheck) -> Part {
    let (role, number) = (name(&approval.role), approval.count as usize);
    let by = listed(language, approval.given_by.iter().map(|it| name(&it.name)));
    let approvals = count(number, "approval");
    Part::Note(match &approval.step {
        Some(step) => say!(
            language,
            "That takes {approvals} by the role {role}, and {by} approved these very arguments at the step {step}.",
            "这需要 {role} 角色的 {number} 人批准；{by} 已在步骤 {step} 批准了这些参数。"
        ),
        None => say!(
            language,
            "That takes {approvals} of these very arguments by the role {role}, which it did not have.",
            "这需要 {role} 角色的 {number} 人批准这些参数，但没有得到这样的批准。"
        ),
    })
}

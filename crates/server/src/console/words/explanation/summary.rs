//! The outcome of a run, and why.

use interlock_audit::{Gist, Story, WritesOfStep};
use interlock_dag::{Check, CheckKind, CheckOutcome, Reason, ReasonKind, Status, Wait};
use interlock_spec::Language;

use super::{Part, Point, cards, checks, datum, description, listed, only_asserted, request};
use crate::console::words::{Tone, count, in_utc, name, quoted, say, terms};

pub fn points(language: Language, story: &Story) -> Vec<Point> {
    let gist = &story.summary;
    let mut points = vec![outcome(language, gist)];
    points.extend(gist.reason.iter().map(|it| why(language, gist, it)));
    points.extend(waiting(language, gist));
    let asked = request::sentence(language, &story.request);
    points.push(Point::new(Tone::Routine, asked));
    points.extend(gist.writes.iter().map(|it| writes(language, it)));
    points.extend(people(language, gist));
    points.extend(gist.waived.iter().map(|it| waived(language, it)));
    points.extend(clearance(language, gist));
    points
}

fn outcome(language: Language, gist: &Gist) -> Point {
    let total = |of: fn(&WritesOfStep) -> usize| gist.writes.iter().map(of).sum::<usize>();
    let (standing, undone) = (total(|it| it.standing), total(|it| it.undone));
    let unknown = total(|it| it.unsettled + it.undo_unsettled);
    let at = in_utc(gist.as_of);
    let mut sentences = vec![match gist.status {
        Status::Completed => say!(language, "It completed.", "运行已完成。"),
        Status::Refused => say!(language, "It was refused.", "运行被拒绝。"),
        Status::Failed => say!(language, "It failed.", "运行失败。"),
        Status::Cancelled => say!(language, "It was cancelled.", "运行已取消。"),
        Status::InDoubt => say!(
            language,
            "As of {at} it is in doubt, until someone settles it.",
            "截至 {at}，结果存疑，有待核实。"
        ),
        Status::Running | Status::Waiting => say!(
            language,
            "As of {at} it has not ended.",
            "截至 {at}，运行尚未结束。"
        ),
    }];
    let mut add = |number: usize, sentence| sentences.extend((number > 0).then_some(sentence));
    let writes = count(standing, "write");
    add(
        standing,
        match gist.reason {
            None => say!(language, "It made {writes}.", "已执行 {standing} 次写入。"),
            Some(_) => say!(
                language,
                "It made {writes} that it did not undo.",
                "有 {standing} 次写入已生效且未撤销。"
            ),
        },
    );
    let writes = count(undone, "write");
    add(
        undone,
        say!(
            language,
            "It made and undid {writes}.",
            "有 {undone} 次写入生效后已撤销。"
        ),
    );
    let writes = count(unknown, "write");
    add(
        unknown,
        say!(
            language,
            "The outcome of {writes} is not known.",
            "有 {unknown} 次写入的结果未知。"
        ),
    );
    if standing + undone + unknown == 0 {
        sentences.push(say!(language, "Nothing was written.", "没有写入任何内容。"));
    }
    Point::new(Tone::Milestone, sentences.join(&say!(language, " ", "")))
}

fn why(language: Language, gist: &Gist, reason: &Reason) -> Point {
    let told = quoted(&reason.message.as_str().into());
    let told = say!(
        language,
        "Its caller was told: {told}",
        "调用方收到的说明：{told}"
    );
    let point = match (&gist.stopped_by, &gist.cancelled_by) {
        (Some(check), _) => {
            Point::new(Tone::Trouble, stopped(language, check)).with(checks::parts(language, check))
        }
        (None, Some(actor)) => {
            let by = name(&actor.name);
            Point::new(
                Tone::Person,
                say!(language, "{by} cancelled it.", "{by} 取消了运行。"),
            )
            .with(only_asserted(language, actor))
        }
        (None, None) => {
            let sentence = self::reason(language, reason.kind, &reason.step);
            Point::new(Tone::Trouble, sentence).with(gist.detail.clone().map(Part::Note))
        }
    };
    point.with([Part::Note(told)])
}

pub fn reason(language: Language, kind: ReasonKind, step: &Option<String>) -> String {
    let why = terms::reason(language, kind);
    match step.as_deref().map(name) {
        Some(step) => say!(
            language,
            "Why, at the step {step}: {why}.",
            "原因（步骤 {step}）：{why}。"
        ),
        None => say!(language, "Why: {why}.", "原因：{why}。"),
    }
}

fn stopped(language: Language, check: &Check) -> String {
    let step = &check.site;
    match (check.kind, check.outcome) {
        (_, CheckOutcome::Error) => say!(
            language,
            "At the step {step}, this could not be worked out.",
            "在步骤 {step}，以下内容无法求值。"
        ),
        (
            CheckKind::Requirement {
                entry,
                is_newer: false,
            },
            _,
        ) => say!(
            language,
            "The write at the step {step} did not meet its tool's rule {entry}.",
            "步骤 {step} 的写入未满足其工具的规则 {entry}。"
        ),
        (
            CheckKind::Requirement {
                entry,
                is_newer: true,
            },
            _,
        ) => say!(
            language,
            "The write at the step {step} did not meet its tool's rule {entry}. The rules had changed since the run began.",
            "步骤 {step} 的写入未满足其工具的规则 {entry}（规则在运行开始后有变）。"
        ),
        (CheckKind::Limit, _) => say!(
            language,
            "It was over the limit {step}.",
            "超出了限额 {step}。"
        ),
        (
            CheckKind::Gate
            | CheckKind::Condition
            | CheckKind::Value
            | CheckKind::Until
            | CheckKind::Probe,
            _,
        ) => say!(
            language,
            "The gate {step} said no, since this was false.",
            "以下条件不成立，因此未通过关卡 {step}。"
        ),
    }
}

fn waiting(language: Language, gist: &Gist) -> Option<Point> {
    let sentence = match gist.waiting_for.as_ref()? {
        Wait::Approval => {
            let role = listed(language, gist.awaited_roles.iter().map(|it| name(it)));
            say!(
                language,
                "It waits for the role {role}.",
                "正在等待 {role} 角色审批。"
            )
        }
        Wait::Confirmation => say!(
            language,
            "It waits for the customer to agree.",
            "正在等待客户确认。"
        ),
        Wait::Until {
            step,
            tool,
            expires_at,
        } => say!(
            language,
            "At the step {step} it reads {tool} again and again, up to {expires_at}.",
            "在步骤 {step} 反复读取 {tool}，最迟至 {expires_at}。"
        ),
        Wait::Timer(at) => say!(language, "It waits until {at}.", "等待至 {at}。"),
        Wait::Run(ahead) => say!(
            language,
            "It waits behind the run {ahead}.",
            "排在运行 {ahead} 之后等待。"
        ),
        Wait::Outage(outage) => terms::outage(language, outage),
        Wait::Pause(pause) => {
            let pause = terms::pause(language, pause);
            say!(
                language,
                "It waits while {pause} is paused.",
                "{pause} 已暂停，正在等待恢复。"
            )
        }
    };
    Some(Point::new(Tone::Person, sentence))
}

fn writes(language: Language, writes: &WritesOfStep) -> Point {
    let fates = [
        (writes.standing, say!(language, "landed", "已生效")),
        (
            writes.undone,
            say!(language, "landed, and then got undone", "生效后已撤销"),
        ),
        (
            writes.undo_unsettled,
            say!(
                language,
                "landed, and may have been undone",
                "已生效，是否已撤销未知"
            ),
        ),
        (
            writes.unsettled,
            say!(language, "may have landed", "可能已生效"),
        ),
        (writes.missed, say!(language, "did not land", "未生效")),
    ];
    let is_one = fates.iter().map(|(number, _)| number).sum::<usize>() == 1;
    let fates = fates.into_iter().filter(|(number, _)| *number > 0);
    let fates = Vec::from_iter(fates.map(|(number, fate)| match is_one {
        true => fate,
        false => say!(language, "{number} {fate}", "{number} 次{fate}"),
    }));
    let (tool, fates) = (&writes.first.tool, fates.join(&say!(language, "; ", "；")));
    let (sentence, label) = match is_one {
        true => (
            say!(
                language,
                "The write {tool} {fates}.",
                "写入 {tool}：{fates}。"
            ),
            say!(language, "sent", "发送"),
        ),
        false => (
            say!(
                language,
                "Of the writes {tool}, {fates}.",
                "写入 {tool}：{fates}。"
            ),
            say!(language, "the first", "第一次"),
        ),
    };
    Point::new(Tone::Write, sentence)
        .with(description(&writes.first.description))
        .with([datum(language, label, &writes.first.args)])
}

fn people(language: Language, gist: &Gist) -> Vec<Point> {
    let deed = |sentence| Point::new(Tone::Person, sentence);
    let editors = listed(language, gist.edited_by.iter().map(|it| name(it)));
    let edited = (!editors.is_empty()).then(|| {
        deed(say!(
            language,
            "The request was edited by {editors}, so it is not as first asked.",
            "请求经 {editors} 修改，已不同于最初的内容。"
        ))
    });
    let agreed = gist.customer_agreed.map(|agreed| match agreed {
        true => deed(say!(
            language,
            "The customer agreed, as its caller passed on.",
            "据发起方转达，客户已同意。"
        )),
        false => deed(say!(
            language,
            "The customer declined, as its caller passed on.",
            "据发起方转达，客户已拒绝。"
        )),
    });
    let votes = gist.votes.iter().map(|it| cards::ballot(language, it));
    let settled = gist.settled_by.iter().map(|actor| {
        let by = name(&actor.name);
        deed(say!(
            language,
            "A write was in doubt, and {by} settled it.",
            "有写入结果存疑，已由 {by} 核实。"
        ))
        .with(only_asserted(language, actor))
    });
    (edited.into_iter().chain(agreed).chain(votes).chain(settled)).collect()
}

fn waived(language: Language, check: &Check) -> Point {
    let step = &check.site;
    let sentence = say!(
        language,
        "At the step {step}, an approval stood in for a rule that was not met.",
        "在步骤 {step}，有一条规则未满足，由审批放行。"
    );
    Point::new(Tone::Routine, sentence).with(checks::parts(language, check))
}

/// Why its writes were allowed, where nothing above says.
fn clearance(language: Language, gist: &Gist) -> Option<Point> {
    if !gist.is_decided_alike {
        let sentence = say!(
            language,
            "This version of Interlock would not decide all of it as recorded, so some checks are not shown.",
            "当前版本的 Interlock 得出的部分决定与记录不同，因此有些检查没有列出。"
        );
        return Some(Point::new(Tone::Trouble, sentence));
    }
    let sentence = match (gist.waived.is_empty(), gist.votes.is_empty()) {
        (true, true) => say!(
            language,
            "No check said no, and nobody had to approve.",
            "没有任何检查不通过，也无需人工审批。"
        ),
        (true, false) => say!(language, "No check said no.", "没有任何检查不通过。"),
        (false, _) => say!(language, "No other check said no.", "其余检查均已通过。"),
    };
    (gist.status == Status::Completed && !gist.was_reopened)
        .then(|| Point::new(Tone::Routine, sentence))
}

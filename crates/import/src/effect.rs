//! Whether an operation's words speak of changing something.

use heck::ToSnakeCase;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Read,
    Write,
}

/// These speak of a change wherever they stand.
const VERBS: &str = "abort accept acknowledge activate add adjust append apply approve assign attach \
    authorize cancel clear confirm consume create deactivate decline decrement delete deny destroy \
    detach disable disconnect dismiss edit enable enqueue erase execute expire finalize flush \
    fulfil fulfill generate increment insert invalidate kill logout modify pay publish purge \
    reactivate reboot recalculate redeem regenerate register reject remove rename renew reopen replace resend \
    reserve reset restart restock restore resume revert revoke rotate save send settle shutdown \
    signout submit subscribe suspend terminate toggle unarchive unassign unblock undo uninstall \
    unlink unlock unpublish unregister unset unsubscribe update upsert verify wipe withdraw write";
/// These are also things that one may look at: `get_refund` reads, and `refund_order` does not.
const VERBS_OR_NOUNS: &str = "archive ban block book buy capture change charge checkout claim close commit \
    complete copy deploy deposit dispatch drop exchange grant hold import install invite issue lock login make \
    mark merge move notify open patch pause place post process purchase push put refresh refund release \
    retry return run set ship start stop sync transfer trigger upgrade upload void";
const LOOKING: &str = "check count describe detail download explain fetch find get history info list \
    lookup query read retrieve search show status view";
const JOINTS: [&str; 3] = ["and", "or", "then"];
/// Found even where words are run together, as in `/cancelorder`.
const STEMS: [&str; 5] = ["cancel", "create", "delete", "remove", "update"];
const CHINESE: &str =
    "取消 删除 创建 新增 添加 修改 更新 提交 发送 设置 重置 撤销 关闭 确认 发起 申请";

pub(crate) fn change_in_name(name: &str) -> Option<String> {
    let words = words(name);
    let only_looks = words.iter().any(|word| is_among(LOOKING, word));
    verb(&words).or_else(|| {
        let is_joined =
            |at: usize| is_joint(&words, at.wrapping_sub(1)) || is_joint(&words, at + 1);
        let mut found = words.iter().enumerate();
        let found = found
            .find(|(at, word)| is_among(VERBS_OR_NOUNS, word) && (!only_looks || is_joined(*at)));
        found.map(|(_, word)| word.clone())
    })
}

/// A sentence's verbs come first, or after a joint, and may end in `s`.
pub(crate) fn change_in_summary(summary: &str) -> Option<String> {
    let words = words(summary);
    let is_acting = |(at, word): &(usize, &String)| {
        let forms = [
            Some(word.as_str()),
            word.strip_suffix('s'),
            word.strip_suffix("es"),
        ];
        let changes = |form| is_among(VERBS, form) || is_among(VERBS_OR_NOUNS, form);
        (*at == 0 || is_joint(&words, at - 1))
            && forms.into_iter().flatten().any(changes)
            && !(*at == 0 && returns(&words))
    };
    let acting = words.iter().enumerate().find(is_acting);
    let chinese = CHINESE.split(' ').find(|word| summary.contains(word));
    (verb(&words).or(acting.map(|(_, word)| word.clone()))).or(chinese.map(str::to_owned))
}

/// `/orders/{id}/refund` may refund or show the refund, and only its summary can say which.
pub(crate) fn change_in_path(path: &str, summary: &str) -> Option<String> {
    let fixed = path
        .split('{')
        .map(|part| part.rsplit('}').next().unwrap_or(part));
    let fixed = Vec::from_iter(fixed).join("/");
    let said = words(summary);
    let looks =
        |first: &String| is_among(LOOKING, first.trim_end_matches('s')) || first == "fetches";
    let only_looks = said.first().is_some_and(looks) || returns(&said);
    let last = fixed.rsplit('/').find(|segment| !segment.is_empty());
    verb(&words(&fixed)).or_else(|| change_in_name(last?).filter(|_| !only_looks))
}

/// "Returns an order" is how documents say that they read one. "Return an order" may be either.
fn returns(words: &[String]) -> bool {
    words.first().is_some_and(|first| first == "returns")
}

fn verb(words: &[String]) -> Option<String> {
    let is_run_together = |word: &str| {
        let rest = STEMS.iter().find_map(|stem| word.strip_prefix(stem));
        rest.is_some_and(|rest| {
            rest.len() > 3
                && !["lat", "lab", "lin", "able", "dat", "dby"]
                    .iter()
                    .any(|it| rest.starts_with(it))
        })
    };
    let is_verb = |word: &&String| is_among(VERBS, word) || is_run_together(word);
    words.iter().find(is_verb).cloned()
}

fn words(text: &str) -> Vec<String> {
    text.to_snake_case().split('_').map(str::to_owned).collect()
}

fn is_among(list: &str, word: &str) -> bool {
    !word.is_empty() && list.contains(word) && list.split(' ').any(|known| known == word)
}

fn is_joint(words: &[String], at: usize) -> bool {
    words
        .get(at)
        .is_some_and(|word| JOINTS.contains(&word.as_str()))
}

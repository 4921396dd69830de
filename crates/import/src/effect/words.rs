//! The words by which an operation is judged.

use heck::ToSnakeCase;

pub(super) struct Words(&'static str);

/// These speak of a change wherever they stand.
pub(super) const VERBS: Words = Words(
    "abort accept acknowledge activate add adjust append apply approve assign attach \
    authorize cancel clear confirm consume create deactivate decline decrement delete deny destroy \
    detach disable disconnect dismiss edit enable enqueue erase execute expire finalize flush \
    fulfil fulfill generate increment insert invalidate kill logout modify pay publish purge \
    reactivate reboot recalculate redeem regenerate register reject remove rename renew reopen replace resend \
    reserve reset restart restock restore resume revert revoke rotate save send settle shutdown \
    signout submit subscribe suspend terminate toggle unarchive unassign unblock undo uninstall \
    unlink unlock unpublish unregister unset unsubscribe update upsert verify wipe withdraw write",
);
/// These are also things that one may look at: `get_refund` reads, and `refund_order` does not.
pub(super) const VERBS_OR_NOUNS: Words = Words(
    "archive ban block book buy capture change charge checkout claim close commit \
    complete copy credit debit deploy deposit dispatch drop exchange grant hold import install invite issue lock login make \
    mark merge move notify open patch pause place post process purchase push put refresh refund release \
    retry return run set ship start stop sync transfer trigger upgrade upload void",
);
/// No other verb takes these as its object, so they look wherever they stand in a name.
pub(super) const LOOKS: Words = Words("describe fetch find get lookup retrieve");
/// These look where they lead, and not in `flag_as_read` or `email_list`.
pub(super) const LOOKS_IF_FIRST: Words = Words(
    "browse check count display download explain inspect list look query read search show view",
);
/// A path that ends in one of these names something to look at, as one that ends in a plural does.
pub(super) const THINGS: Words = Words(
    "balance detail health healthz history info inventory me metadata ping profile status summary version",
);
pub(super) const JOINTS: Words = Words("and or then");
pub(super) const ARTICLES: Words = Words("a an it the their them this your");
/// What may come before a sentence's verb.
pub(super) const LEAD_INS: Words = Words(
    "allows also api call can endpoint is it lets method operation request route this to use used will you",
);
pub(super) const CHINESE_VERBS: Words =
    Words("取消 删除 创建 新增 添加 修改 更新 提交 发送 设置 重置 撤销 关闭 确认 发起 申请");
pub(super) const CHINESE_VERBS_OR_NOUNS: Words = Words("退款 退货 支付 发货 充值 转账");
pub(super) const CHINESE_LOOKS: Words = Words("查询 获取 查看 搜索 列表 详情");
/// Found even where words are run together, as in `/cancelorder`.
const STEMS: [&str; 5] = ["cancel", "create", "delete", "remove", "update"];

impl Words {
    pub fn has(&self, word: &str) -> bool {
        !word.is_empty() && self.0.contains(word) && self.0.split(' ').any(|known| known == word)
    }

    /// Also as `cancels` or `cancelling`.
    pub fn has_form(&self, word: &str) -> bool {
        let before_ing = word.strip_suffix("ing").unwrap_or_default();
        let undoubled = before_ing.strip_suffix(|_| true);
        let stems = [word.strip_suffix('s'), word.strip_suffix("es"), undoubled];
        (stems.into_iter().flatten().chain([word, before_ing])).any(|it| self.has(it))
            || self.has(&format!("{before_ing}e"))
    }

    /// For a script without spaces.
    pub fn within(&self, text: &str) -> Option<String> {
        self.0
            .split(' ')
            .find(|it| text.contains(it))
            .map(str::to_owned)
    }
}

pub(super) fn split(text: &str) -> Vec<String> {
    let text = text.to_snake_case();
    text.split_terminator('_').map(str::to_owned).collect()
}

/// Empty past either end.
pub(super) fn word_at(words: &[String], at: usize) -> &str {
    words.get(at).map_or("", String::as_str)
}

pub(super) fn is_plural(word: &str) -> bool {
    word.len() > 3 && word.ends_with('s') && !["ss", "us", "is"].iter().any(|it| word.ends_with(it))
}

/// One that speaks of a change whatever else is said.
pub(super) fn verb_among(words: &[String]) -> Option<&String> {
    let is_run_together = |word: &str| {
        let rest = STEMS.iter().find_map(|stem| word.strip_prefix(stem));
        rest.is_some_and(|rest| {
            rest.len() > 3
                && !["lat", "lab", "lin", "able", "dat", "dby"]
                    .iter()
                    .any(|it| rest.starts_with(it))
        })
    };
    words
        .iter()
        .find(|word| VERBS.has(word) || is_run_together(word))
}

/// Whether the word at `at` leads with a look. To check in or out is none.
pub(super) fn leads_with_a_look(words: &[String], at: usize) -> bool {
    let word = word_at(words, at);
    (LOOKS.has_form(word) || LOOKS_IF_FIRST.has_form(word))
        && !(word.starts_with("check") && ["in", "out"].contains(&word_at(words, at + 1)))
}

//! What code, and not a model, says to a customer.

use interlock_core::Value;
use interlock_skills::Slot;
use interlock_spec::Skill;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Choice, Standing};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub enum Language {
    #[serde(rename = "en")]
    English,
    #[serde(rename = "zh")]
    Chinese,
}

impl Language {
    /// `None` for a message such as an order number, which could be in either.
    pub(crate) fn of(text: &str) -> Option<Self> {
        let is_word = |word: &&str| word.chars().all(|letter| letter.is_ascii_alphabetic());
        let words = text.split_whitespace().filter(is_word).count();
        let is_han = |letter: &char| ('\u{4e00}'..='\u{9fff}').contains(letter);
        let first_han = text.chars().position(|letter| is_han(&letter));
        // "Send it to 文一西路" is English, and "把 Nike Air Max 退了" is not.
        let words_before = |end| String::from_iter(text.chars().take(end));
        match first_han.map(words_before) {
            Some(start) if start.split_whitespace().filter(is_word).count() < 3 => {
                Some(Self::Chinese)
            }
            _ => (words >= 2).then_some(Self::English),
        }
    }

    pub fn pick<T>(self, english: T, chinese: T) -> T {
        match self {
            Self::English => english,
            Self::Chinese => chinese,
        }
    }

    pub(crate) fn nothing_fits(self, labels: &[String]) -> String {
        let sorry = self.pick("I cannot help with that here.", "这个问题我这里处理不了。");
        match labels {
            [] => sorry.to_owned(),
            _ => self.pick(
                format!("{sorry} You can say things like {}.", labels.join(", ")),
                format!("{sorry}您可以这样问：{}。", labels.join("、")),
            ),
        }
    }

    pub(crate) fn not_available(self) -> &'static str {
        self.pick(
            "That is not available to you here.",
            "您目前无法在这里使用这项服务。",
        )
    }

    pub(crate) fn form_dropped(self) -> &'static str {
        self.pick(
            "I have dropped the request that we were filling in.",
            "刚才未填完的申请已放弃。",
        )
    }

    pub(crate) fn not_found(self) -> &'static str {
        self.pick("I could not find that.", "没有查到相关记录。")
    }

    pub(crate) fn dropped(self) -> &'static str {
        self.pick("All right. Nothing was done.", "好的，没有做任何操作。")
    }

    pub(crate) fn fallback(self, skill: Option<&Skill>) -> &str {
        match skill.and_then(|skill| skill.constraints.fallback.as_ref()) {
            Some(own) => self.pick(&own.text, own.chinese.as_ref().unwrap_or(&own.text)),
            None => self.pick(
                "Sorry, I cannot do that right now.",
                "抱歉，暂时无法处理这个请求。",
            ),
        }
    }

    /// A description is written for models, so an example in the customer's language goes first.
    pub(crate) fn label(self, skill: &Skill) -> String {
        let mut examples = skill.cues.examples.iter().map(|example| &example.text);
        match examples.find(|text| Self::of(text) == Some(self)) {
            Some(example) => format!("“{example}”"),
            None => format!("{:.200}", skill.description.trim()),
        }
    }

    pub(crate) fn which(self, choices: &[Choice]) -> String {
        if let [Choice { label, .. }] = choices {
            return self.pick(
                format!("Do you mean something like {label}? Say yes, or put it another way."),
                format!("您是想说{label}吗？请回复“是”，或换个说法。"),
            );
        }
        let question = self.pick(
            "Which of these is nearest? Answer with its number.",
            "您想办理哪一项？请回复序号。",
        );
        let lines = (1..).zip(choices);
        let lines = lines.map(|(number, choice)| format!("\n{number}. {}", choice.label));
        question.to_owned() + &String::from_iter(lines)
    }

    pub(crate) fn ask_for(self, slots: &[Slot]) -> String {
        let opening = self.pick("Please tell me:", "请提供：");
        let before_each = if slots.len() == 1 { " " } else { "\n- " };
        let lines = slots.iter().map(|slot| {
            let mut words = vec![format!("{before_each}{}", slot.name().replace('_', " "))];
            let description = slot.schema.get("description").and_then(Value::as_str);
            words.extend(description.map(|text| format!("({})", text.trim())));
            let choices = slot.schema.get("enum").and_then(Value::as_list);
            words.extend(choices.map(|choices| {
                format!(
                    "[{}]",
                    Vec::from_iter(choices.iter().map(Value::to_text)).join(", ")
                )
            }));
            let skip = self.pick("or say “skip”", "（可回复“跳过”）");
            words.extend((!slot.is_required).then(|| skip.to_owned()));
            words.join(" ")
        });
        opening.to_owned() + &String::from_iter(lines)
    }

    pub(crate) fn ask_again(self, slot: &Slot) -> String {
        let opening = self.pick(
            "That does not fit. Try again, or say “stop”.",
            "格式不对，请重新输入，或回复“算了”。",
        );
        format!("{opening}\n{}", self.ask_for(std::slice::from_ref(slot)))
    }

    pub(crate) fn standing(self, standing: Standing) -> &'static str {
        match standing {
            Standing::AwaitsConfirmation => self.pick(
                "Nothing is changed until you confirm the details.",
                "请核对以下内容，确认后才会办理。",
            ),
            Standing::AwaitsApproval => self.pick(
                "A person has to approve this first, so it is not done yet.",
                "这项申请需要人工审核，目前还没有办理。",
            ),
            Standing::UnderWay => self.pick(
                "This is under way, and not finished yet.",
                "正在处理，尚未完成。",
            ),
            Standing::Completed => self.pick("That is done.", "已办理完成。"),
            Standing::Refused => self.pick("That was not done.", "这项申请没有办理。"),
            Standing::NotDone => self.pick(
                "That could not be done, and nothing was changed.",
                "未能办理，没有做任何更改。",
            ),
            Standing::Withdrawn => self.pick(
                "That request was withdrawn, and changed nothing.",
                "这项申请已撤回，没有做任何更改。",
            ),
            Standing::WithOperators => self.pick(
                "That may be partly done. Our staff will check it, so please do not ask again.",
                "这项申请可能已部分生效，工作人员会核实，请不要重复提交。",
            ),
        }
    }

    pub(crate) fn earlier_one_stands(self) -> &'static str {
        self.pick(
            "Your earlier request about this still stands. This one would be in addition to it.",
            "您之前就此提交的申请仍然有效，本次申请将另外办理。",
        )
    }

    pub(crate) fn passed_on(self) -> &'static str {
        self.pick("That has been passed on.", "已为您转达。")
    }

    pub(crate) fn done_before(self) -> &'static str {
        self.pick(
            "The same was done earlier in this conversation, and is not done a second time.",
            "本次会话中已经办理过同样的申请，不会重复办理。",
        )
    }
}

/// A value for people to read: a line for each field, and for each item of a list.
pub(crate) fn plainly(value: &Value) -> String {
    let Some(fields) = value.as_map() else {
        return on_one_line(value);
    };
    let lines = fields.iter().map(|(name, value)| {
        let name = name.replace('_', " ");
        match value.as_list() {
            Some(items) if !items.is_empty() => {
                let items = items
                    .iter()
                    .map(|item| format!("\n- {}", on_one_line(item)));
                format!("{name}:{}", String::from_iter(items))
            }
            _ => format!("{name}: {}", on_one_line(value)),
        }
    });
    Vec::from_iter(lines).join("\n")
}

fn on_one_line(value: &Value) -> String {
    let Some(fields) = value.as_map() else {
        return value.to_text();
    };
    let fields = fields.iter();
    let fields =
        fields.map(|(name, value)| format!("{} {}", name.replace('_', " "), value.to_text()));
    Vec::from_iter(fields).join(", ")
}

#[cfg(test)]
mod tests {
    use super::Language::{self, Chinese, English};

    #[test]
    fn the_language_is_that_of_the_sentence_and_not_of_a_name_in_it() {
        for (text, language) in [
            ("where is it", Some(English)),
            ("o-1005 到哪了", Some(Chinese)),
            ("把 Nike Air Max 退了", Some(Chinese)),
            ("send it to 文一西路 969 号", Some(English)),
            ("o-1005", None),
            ("ok", None),
        ] {
            assert_eq!(Language::of(text), language, "{text}");
        }
    }
}

//! Reading a customer's short answers, where no model does.

use interlock_core::Value;
use interlock_skills::Slot;

const YES: [&str; 10] = [
    "yes", "y", "yeah", "yep", "ok", "是", "是的", "对", "对的", "好的",
];
const NO: [&str; 6] = ["no", "n", "nope", "不", "不是", "否"];
const SKIP: [&str; 7] = ["skip", "-", "none", "all", "跳过", "没有", "全部"];
const STOP: [&str; 8] = [
    "stop",
    "cancel",
    "quit",
    "never mind",
    "nevermind",
    "算了",
    "取消",
    "不用了",
];
/// Fewer digits on their own are as likely an amount.
const MIN_ID_DIGITS: usize = 5;

fn is_one_of(text: &str, words: &[&str]) -> bool {
    let text = text.trim().trim_end_matches(['.', '!', '。', '！']);
    words.contains(&text.to_lowercase().as_str())
}

pub(crate) fn is_no(text: &str) -> bool {
    is_one_of(text, &NO)
}

pub(crate) fn is_skip(text: &str) -> bool {
    is_one_of(text, &SKIP) || is_no(text)
}

pub(crate) fn is_stop(text: &str) -> bool {
    is_one_of(text, &STOP)
}

/// By its number or its name, or with a yes if there is only one.
pub(crate) fn chosen<'a>(text: &str, skills: &'a [String]) -> Option<&'a String> {
    let is_yes = skills.len() == 1 && is_one_of(text, &YES);
    let mut numbered = (1..).zip(skills);
    let found =
        numbered.find(|(number, name)| is_yes || is_one_of(text, &[&format!("{number}"), name]));
    found.map(|(_, name)| name)
}

/// The one word of a message that looks like an id, for a field that wants one.
pub(crate) fn id_in(text: &str, slot: &Slot) -> Option<Value> {
    if !wants_an_id(slot) {
        return None;
    }
    let words =
        text.split(|letter: char| !(letter.is_ascii_alphanumeric() || "-_".contains(letter)));
    let mut ids = words
        .map(|word| word.trim_matches(['-', '_']))
        .filter(|word| {
            let digits = word.chars().filter(char::is_ascii_digit).count();
            let begins_with_a_letter = word.starts_with(|first: char| first.is_ascii_alphabetic());
            digits >= MIN_ID_DIGITS || digits > 0 && begins_with_a_letter
        });
    ids.next().filter(|_| ids.next().is_none()).map(Value::from)
}

/// What an answer could mean, the likeliest first. The field's schema decides among them.
pub(crate) fn meanings(text: &str, slot: &Slot) -> Vec<Value> {
    let text = text.trim();
    if wants_an_id(slot) {
        let is_one_word = text.is_ascii() && !text.contains(char::is_whitespace);
        let whole = is_one_word.then(|| text.trim_start_matches('#').trim_end_matches('.').into());
        return whole.into_iter().chain(id_in(text, slot)).collect();
    }
    let texts = [text.to_owned(), text.to_uppercase(), text.to_lowercase()];
    let number =
        Value::exact_decimal(text.trim_matches(['$', '€', '£', '¥', '￥', '元', '块', ' ']));
    let flag = (is_one_of(text, &YES) || is_no(text)).then(|| !is_no(text));
    let items = Value::list(text.split([',', '，', '、']).map(|item| item.trim().into()));
    (texts.into_iter().map(Value::from))
        .chain(number.map(Value::from))
        .chain(flag.map(Value::from))
        .chain(Value::parse(text.as_bytes()).ok())
        .chain([items])
        .collect()
}

fn wants_an_id(slot: &Slot) -> bool {
    let is_text = slot.schema.get("type").and_then(Value::as_str) == Some("string");
    is_text && slot.path.len() == 1 && names_an_id(slot.name())
}

/// What an input is about, such as an order's number.
pub(crate) fn ids_of(input: &Value) -> Vec<String> {
    let fields = input.as_map().into_iter().flatten();
    let ids = fields.filter(|(name, _)| names_an_id(name));
    ids.map(|(_, id)| id.to_text()).collect()
}

fn names_an_id(field: &str) -> bool {
    matches!(field, "id" | "code") || field.ends_with("_id")
}

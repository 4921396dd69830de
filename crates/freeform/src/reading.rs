//! Reading a customer's short answers, where no model does.

use interlock_core::Value;
use interlock_skills::Slot;

/// Each list has its phrases between bars.
const YES: &str =
    "yes|y|yeah|yep|yes please|ok|okay|sure|confirm|是|是的|对|对的|好|好的|确认|确定|同意";
const NO: &str = "no|n|nope|no thanks|不|不是|不要|否";
const SKIP: &str = "skip|-|跳过";
/// What leaves out an optional field, such as an amount.
const NOTHING: &str = "all|all of it|everything|full|full refund|全部|全额|全退|全额退款";
const STOP: &str = "stop|cancel|quit|取消";
/// These mean the same anywhere in a message.
const GIVING_UP: &str = "never mind|nevermind|forget it|changed my mind|算了|不用了|不办了";
const AROUND_AN_ID: &str =
    "it|is|its|s|my|the|that|this|one|number|id|code|please|是|号|单|订|编|我|的|这|个";
const AROUND_AN_AMOUNT: &str = "refund|just|only|please|dollars|dollar|euros|euro|yuan|usd|rmb|$|€|£|¥|￥|退款|退|块钱|块|元|吧";
/// Fewer digits on their own are as likely an amount or a postal code.
const MIN_ID_DIGITS: usize = 7;
const PUNCTUATION: [char; 9] = ['.', ',', '!', '?', ';', '。', '，', '！', '？'];

fn is_one_of(text: &str, phrases: &str) -> bool {
    let text = text
        .trim()
        .trim_end_matches(['.', '!', '。', '！'])
        .to_lowercase();
    phrases.split('|').any(|phrase| phrase == text)
}

/// A plain yes, with nothing added.
pub fn is_yes(text: &str) -> bool {
    is_one_of(text, YES)
}

pub fn is_no(text: &str) -> bool {
    is_one_of(text, NO)
}

pub(crate) fn is_skip(text: &str) -> bool {
    is_one_of(text, SKIP)
}

pub(crate) fn is_nothing(text: &str) -> bool {
    is_skip(text) || is_one_of(text, NOTHING)
}

pub fn is_stop(text: &str) -> bool {
    let text = text.to_lowercase();
    GIVING_UP.split('|').any(|phrase| text.contains(phrase))
        || (text.split(PUNCTUATION)).any(|clause| is_one_of(clause, STOP))
}

/// By its number or its name, or with a yes if there is only one.
pub(crate) fn chosen<'a>(text: &str, skills: &'a [String]) -> Option<&'a String> {
    let is_yes = skills.len() == 1 && is_yes(text);
    let mut numbered = (1..).zip(skills);
    let found =
        numbered.find(|(number, name)| is_yes || is_one_of(text, &format!("{number}|{name}")));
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
    // A "no" is not a street, nor a wish to leave the amount out and be refunded everything.
    // In capitals, "OK" is Oklahoma and "NO" is Norway.
    if (is_yes(text) || is_no(text)) && !["OK", "NO"].contains(&text) {
        return vec![is_yes(text).into()];
    }
    if wants_an_id(slot) {
        let word = text.trim_matches(PUNCTUATION).trim_start_matches('#');
        let whole = (word.is_ascii() && !word.contains(char::is_whitespace)).then(|| word.into());
        return whole.into_iter().chain(lone_id(text, slot)).collect();
    }
    let texts = [text.to_owned(), text.to_uppercase(), text.to_lowercase()];
    let items = Value::list(text.split([',', '，', '、']).map(|item| item.trim().into()));
    (texts.into_iter().map(Value::from))
        .chain(amount(text))
        .chain(["OK", "NO"].contains(&text).then(|| is_yes(text).into()))
        .chain(Value::parse(text.as_bytes()).ok())
        .chain([items])
        .collect()
}

/// Not where more is said, as in "do not cancel o-1001": that is a message to be routed.
fn lone_id(text: &str, slot: &Slot) -> Option<Value> {
    let id = id_in(text, slot)?;
    let rest = text.replace(id.as_str()?, " ").to_lowercase();
    let is_idle =
        |word: &str| is_one_of(word, AROUND_AN_ID) || slot.name().split('_').any(|it| it == word);
    let mut words = rest.split(|letter: char| !letter.is_alphanumeric());
    let says_nothing = words.all(|word| {
        is_idle(word)
            || word
                .chars()
                .all(|it| !it.is_ascii() && is_idle(&it.to_string()))
    });
    says_nothing.then_some(id)
}

/// Nothing where more than a currency stands beside it, or a comma in it: `1,234` is two amounts.
fn amount(text: &str) -> Option<Value> {
    let narrow = |letter: char| match letter {
        '０'..='９' | '．' => char::from_u32(u32::from(letter) - 0xfee0).unwrap_or(letter),
        _ => letter,
    };
    let text = String::from_iter(text.to_lowercase().chars().map(narrow));
    let bare = AROUND_AN_AMOUNT
        .split('|')
        .fold(text, |text, word| text.replace(word, " "));
    Value::exact_decimal(bare.trim().trim_end_matches(['.', '。']).trim_end()).map(Value::from)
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

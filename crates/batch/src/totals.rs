//! Sums of writes. Nothing in a catalogue says what is money, so every number among a write's
//! arguments is summed, and no two tools, arguments or currencies are ever added together.

use std::collections::{BTreeMap, BTreeSet};

use interlock_core::{Decimal, Value};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::money::{is_currency, is_money, names_a_currency, words_of};

const ID_WORDS: [&str; 6] = ["id", "ids", "no", "number", "code", "zip"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Total {
    pub tool: String,
    /// Such as `amount` or `lines[].price`.
    pub argument: String,
    pub currency: Option<String>,
    /// How many values were added.
    pub count: usize,
    /// A number, or null where a value is no plain number, or 28 digits cannot hold the sum.
    pub sum: Value,
}

impl Total {
    /// One for each amount in these arguments. Where they name no currency, it is that of the first
    /// group in `beside` that does.
    pub(crate) fn each_in(tool: &str, args: &Value, beside: &[Vec<&Value>]) -> Vec<Self> {
        let named = |values: &[&Value]| {
            let mut names = BTreeSet::new();
            values.iter().for_each(|it| currencies(it, &mut names));
            (!names.is_empty()).then(|| Vec::from_iter(names).join("/"))
        };
        let currency = named(&[args]).or_else(|| beside.iter().find_map(|group| named(group)));
        let mut found = Vec::new();
        amounts(tool, "", args, currency.as_deref(), &mut found);
        found
    }

    pub(crate) fn added<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Vec<Self> {
        let mut totals = BTreeMap::new();
        for part in parts {
            let kind = (&part.tool, &part.argument, &part.currency);
            let add = |total: &mut Self| {
                total.count += part.count;
                total.sum = exact_sum(&total.sum, &part.sum).map_or(Value::Null, Value::Number);
            };
            (totals.entry(kind).and_modify(add)).or_insert_with(|| part.clone());
        }
        totals.into_values().collect()
    }
}

/// An addition that runs out of digits rounds, and says nothing.
fn exact_sum(one: &Value, other: &Value) -> Option<Decimal> {
    let (one, other) = (one.as_number()?, other.as_number()?);
    let needed = one.normalize().scale().max(other.normalize().scale());
    (one.checked_add(other)).filter(|sum| sum.is_zero() || sum.scale() >= needed)
}

fn amounts(tool: &str, path: &str, value: &Value, currency: Option<&str>, found: &mut Vec<Total>) {
    let words = words_of(path.rsplit('.').next().unwrap_or_default());
    let is_id = words.last().is_some_and(|it| ID_WORDS.contains(&&**it));
    let is_amount = words.last().is_some_and(|it| is_money(it));
    let is_money = words.iter().any(|it| is_money(it));
    let sum = match value {
        Value::Map(fields) => {
            let own = fields.iter().find_map(|(name, it)| currency_in(name, it));
            for (name, inner) in fields.iter() {
                let path = format!("{path}{}{name}", if path.is_empty() { "" } else { "." });
                amounts(tool, &path, inner, own.as_deref().or(currency), found);
            }
            None
        }
        Value::List(items) => {
            let path = format!("{path}[]");
            (items.iter()).for_each(|item| amounts(tool, &path, item, currency, found));
            None
        }
        _ if is_id || !is_money && words.iter().any(|word| is_currency(word)) => None,
        Value::Number(_) => Some(value.clone()),
        Value::WideNumber(_) => Some(Value::Null),
        // To leave out an amount that cannot be read would show too low a total.
        Value::Text(text) if is_money => match Value::exact_decimal(text) {
            Some(number) => Some(number.into()),
            None => (is_amount && !text.is_empty() || text.contains(char::is_numeric))
                .then_some(Value::Null),
        },
        Value::Text(_) | Value::Bool(_) | Value::Null => None,
    };
    found.extend(sum.map(|sum| Total {
        tool: tool.to_owned(),
        argument: path.to_owned(),
        currency: currency.map(String::from),
        count: 1,
        sum,
    }));
}

fn currencies(value: &Value, names: &mut BTreeSet<String>) {
    for (name, inner) in value.as_map().into_iter().flatten() {
        names.extend(currency_in(name, inner));
        currencies(inner, names);
    }
    (value.as_list().into_iter().flatten()).for_each(|item| currencies(item, names));
}

fn currency_in(field: &str, value: &Value) -> Option<String> {
    let is_name = matches!(value, Value::Text(_) | Value::Number(_)) && names_a_currency(field);
    is_name.then(|| value.to_text().to_uppercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn totals(writes: &[(&str, &str)], fact: &str) -> Vec<String> {
        let json = |text: &str| Value::parse(text.as_bytes()).unwrap();
        let fact = json(fact);
        let parts = writes
            .iter()
            .flat_map(|(tool, args)| Total::each_in(tool, &json(args), &[vec![&fact]]));
        let totals = Total::added(&Vec::from_iter(parts)).into_iter();
        Vec::from_iter(totals.map(|it| {
            format!(
                "{} {} {} {}",
                it.tool,
                it.argument,
                it.sum,
                it.currency.unwrap_or_default()
            )
        }))
    }

    #[test]
    fn tools_arguments_and_currencies_are_kept_apart() {
        let writes = [
            (
                "pay",
                r#"{"amount": 0.1, "currency": "usd", "orderId": 7, "postcode": "02108"}"#,
            ),
            ("pay", r#"{"amount": "0.2", "currency": "USD"}"#),
            ("pay", r#"{"amount": 5}"#),
            (
                "credit",
                r#"{"lines": [{"price": 1, "currencyCode": "JPY"}, {"price": 2, "currencyCode": "USD"}]}"#,
            ),
        ];
        assert_eq!(
            totals(&writes, r#"{"order": {"currency": "EUR"}}"#),
            [
                "credit lines[].price 1 JPY",
                "credit lines[].price 2 USD",
                "pay amount 5 EUR",
                "pay amount 0.3 USD"
            ]
        );
    }

    #[test]
    fn an_amount_that_cannot_be_read_makes_its_total_unknown() {
        for amount in ["1,234.50", "$5", "all"] {
            let args = format!(r#"{{"amount": "{amount}", "price_type": "net"}}"#);
            let writes = [("pay", r#"{"amount": "10.00"}"#), ("pay", &args)];
            assert_eq!(totals(&writes, "{}"), ["pay amount null "]);
        }
    }

    #[test]
    fn a_sum_is_never_rounded() {
        let writes = [
            ("pay", r#"{"amount": 1e27}"#),
            ("pay", r#"{"amount": 0.001}"#),
        ];
        assert_eq!(totals(&writes, "{}"), ["pay amount null "]);
    }
}

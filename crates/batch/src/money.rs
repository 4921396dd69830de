//! Which names speak of money, and which currencies a sign can stand for.

/// Many backends take money as text. Other text that looks like a number is no amount.
const MONEY_WORDS: [&str; 5] = ["amount", "total", "price", "fee", "value"];

/// A sign comes before any that is a part of it.
#[rustfmt::skip]
const SIGNS: [(&str, &[&str]); 24] = [
    ("US$", &["USD"]), ("CA$", &["CAD"]), ("AU$", &["AUD"]), ("A$", &["AUD"]), ("NZ$", &["NZD"]),
    ("HK$", &["HKD"]), ("MX$", &["MXN"]), ("NT$", &["TWD"]), ("R$", &["BRL"]),
    ("$", &["USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "ARS", "CLP", "COP"]),
    ("€", &["EUR"]), ("£", &["GBP"]), ("¥", &["JPY", "CNY"]), ("円", &["JPY"]), ("元", &["CNY", "TWD"]),
    ("₹", &["INR"]), ("₩", &["KRW"]), ("₽", &["RUB"]), ("₺", &["TRY"]), ("₪", &["ILS"]), ("฿", &["THB"]),
    ("zł", &["PLN"]), ("Kč", &["CZK"]), ("kr", &["SEK", "NOK", "DKK", "ISK"]),
];

/// The currency's sign or code at either end, and the rest with its minus.
pub fn split_sign(cell: &str, is_code: impl Fn(&str) -> bool) -> (Option<&str>, String) {
    let unsigned = cell.strip_prefix(['-', '−', '+']).unwrap_or(cell);
    let minus = &cell[..cell.len() - unsigned.len()];
    let ends = [
        unsigned.get(..3),
        unsigned.get(unsigned.len().saturating_sub(3)..),
    ];
    let codes = ends.into_iter().flatten().filter(|it| is_code(it));
    let split = SIGNS
        .iter()
        .map(|(sign, _)| *sign)
        .chain(codes)
        .find_map(|sign| {
            let rest = unsigned
                .strip_prefix(sign)
                .or(unsigned.strip_suffix(sign))?;
            Some((Some(sign), format!("{minus}{}", rest.trim())))
        });
    split.unwrap_or((None, cell.to_owned()))
}

/// Of a heading such as `Amount (€)`.
pub fn sign_in(heading: &str) -> Option<&'static str> {
    let is_symbol = |sign: &&str| !sign.chars().all(char::is_alphabetic);
    let mut symbols = SIGNS.iter().map(|(sign, _)| *sign).filter(is_symbol);
    symbols.find(|sign| heading.contains(sign))
}

pub fn is_sign(text: &str) -> bool {
    SIGNS.iter().any(|(sign, _)| *sign == text)
}

pub fn can_mean(sign: &str, currency: &str) -> bool {
    let currency = currency.to_uppercase();
    let has_it = |(it, codes): &(&str, &[&str])| *it == sign && codes.contains(&&*currency);
    sign.to_uppercase() == currency || SIGNS.iter().any(has_it)
}

pub fn is_money(word: &str) -> bool {
    MONEY_WORDS.contains(&word)
}

pub fn is_currency(word: &str) -> bool {
    ["currency", "ccy"].contains(&word)
}

/// As `currency_code` does, and `amount_in_currency` does not.
pub fn names_a_currency(name: &str) -> bool {
    let words = words_of(name);
    words.iter().any(|it| is_currency(it)) && !words.iter().any(|it| is_money(it))
}

pub fn names_a_minor_unit(name: &str) -> bool {
    let units = ["cent", "cents", "minor", "micros", "pence", "fen", "paise"];
    words_of(name).iter().any(|word| units.contains(&&**word))
}

/// `orderId` and `order_id` have the same.
pub fn words_of(name: &str) -> Vec<String> {
    let (mut spaced, mut follows_lower) = (String::new(), false);
    for letter in name.chars() {
        if follows_lower && letter.is_uppercase() {
            spaced.push(' ');
        }
        follows_lower = letter.is_lowercase();
        spaced.extend(letter.to_lowercase());
    }
    let words = spaced.split(|letter: char| !letter.is_alphanumeric());
    (words.filter(|word| !word.is_empty()).map(String::from)).collect()
}

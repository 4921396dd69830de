//! Names for tools that every provider takes: up to 64 of `[A-Za-z0-9_-]`, and no two alike.

use std::collections::BTreeSet;

const MAX_LENGTH: usize = 64;

pub fn valid_name(name: &str) -> String {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || letter == '-';
    let clean = name.replace(|letter| !is_allowed(letter), "_");
    format!("{clean:_<1.MAX_LENGTH$}")
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Names(BTreeSet<String>);

impl Names {
    /// The nearest name that is still free.
    pub fn take(&mut self, wanted: &str) -> String {
        let clean = valid_name(wanted);
        let mut ending = String::new();
        for number in 2.. {
            let name = format!("{clean:.0$}{ending}", MAX_LENGTH - ending.len());
            if self.0.insert(name.clone()) {
                return name;
            }
            ending = format!("_{number}");
        }
        clean
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_collide_once_cleaned_or_cut_stay_apart() {
        let (mut names, long) = (Names::default(), "a".repeat(80));
        let wanted = ["order.query", "order_query", "order_query_2", "订单.查"];
        let taken = wanted.map(|name| names.take(name));
        assert_eq!(
            taken,
            ["order_query", "order_query_2", "order_query_2_2", "____"]
        );
        assert_eq!(names.take(&format!("{long}x")), "a".repeat(64));
        assert_eq!(names.take(&format!("{long}y")), "a".repeat(62) + "_2");
    }
}

//! Which keys a scan asks for.

use std::ops::Bound;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    Ascending,
    Descending,
}

/// Up to `limit` keys that begin with `prefix` and come after `after`, in this order of their bytes.
#[derive(Clone, Debug, Default)]
pub struct KeyRange {
    pub prefix: String,
    pub after: Option<String>,
    pub order: Order,
    pub limit: usize,
}

impl KeyRange {
    /// The low and the high end. `None` where no key can lie between them.
    pub fn bounds(&self) -> Option<(Bound<String>, Bound<String>)> {
        let (mut low, mut high) = (Bound::Included(self.prefix.clone()), past(&self.prefix));
        if let Some(after) = &self.after {
            let is_past = high.as_ref().is_some_and(|high| after >= high);
            match self.order {
                Order::Ascending if is_past => return None,
                Order::Ascending if *after >= self.prefix => low = Bound::Excluded(after.clone()),
                Order::Descending if *after <= self.prefix => return None,
                Order::Descending if !is_past => high = Some(after.clone()),
                Order::Ascending | Order::Descending => {}
            }
        }
        Some((low, high.map_or(Bound::Unbounded, Bound::Excluded)))
    }
}

impl Order {
    pub(crate) fn walk<'a, T>(
        self,
        ascending: impl DoubleEndedIterator<Item = T> + 'a,
    ) -> Box<dyn Iterator<Item = T> + 'a> {
        match self {
            Self::Ascending => Box::new(ascending),
            Self::Descending => Box::new(ascending.rev()),
        }
    }
}

/// The least text above all that begin with `prefix`.
fn past(prefix: &str) -> Option<String> {
    let mut text = prefix.trim_end_matches(char::MAX).to_owned();
    let next = (text.pop()?..=char::MAX).nth(1)?;
    text.push(next);
    Some(text)
}

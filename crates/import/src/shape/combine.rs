//! Two shapes as one.

use super::{BOUNDS, Kind, Shape};
use crate::tree::Tree;

impl<'a> Shape<'a> {
    /// For `allOf`. Documents use it to make a field nullable too, so a null that either names stays.
    pub fn and(mut self, other: Self) -> Self {
        let shared = (self.kinds.iter()).filter_map(|kind| match kind {
            Kind::Integer if other.may_be(Kind::Number) => Some(Kind::Integer),
            Kind::Number if other.kinds.contains(&Kind::Integer) && !other.kinds.contains(kind) => {
                Some(Kind::Integer)
            }
            Kind::Null => None,
            _ => other.may_be(*kind).then_some(*kind),
        });
        let mut kinds = std::collections::BTreeSet::from_iter(shared);
        let either = self.kinds.union(&other.kinds).copied();
        let contradict = kinds.is_empty();
        kinds.extend(either.filter(|kind| contradict || *kind == Kind::Null));
        self.kinds = kinds;
        self.values = match (self.values, other.values) {
            (Some(mut ours), Some(theirs)) => {
                ours.retain(|value| theirs.contains(value));
                Some(ours)
            }
            (ours, theirs) => ours.or(theirs),
        };
        for (keyword, bound) in other.bounds {
            self.bounds.entry(keyword).or_insert(bound);
        }
        for (name, theirs) in other.fields {
            let ours = self.fields.entry(name).or_default();
            *ours = std::mem::take(ours).and(theirs);
        }
        self.required.extend(other.required);
        self.items = match (self.items, other.items) {
            (Some(ours), Some(theirs)) => Some(Box::new(ours.and(*theirs))),
            (ours, theirs) => ours.or(theirs),
        };
        self.description = self.description.or(other.description);
        self.is_absent |= other.is_absent;
        self.is_closed |= other.is_closed;
        self.is_cut |= other.is_cut;
        self
    }

    /// For `oneOf` and `anyOf`: an object has the fields of both, and requires what both require.
    pub fn or(mut self, mut other: Self) -> Self {
        let bounds = BOUNDS.iter().filter_map(|(keyword, kind)| {
            let (ours, theirs) = (self.bounds.get(keyword), other.bounds.get(keyword));
            let bound = match (self.may_be(*kind), other.may_be(*kind)) {
                (true, true) => ours.filter(|_| ours == theirs),
                (true, false) => ours,
                (false, _) => theirs,
            };
            Some((*keyword, *bound?))
        });
        self.bounds = bounds.collect();
        self.values = self.listed().zip(other.listed()).map(|(mut ours, theirs)| {
            ours.extend(theirs);
            ours
        });
        self.items = match (self.may_be(Kind::Array), other.may_be(Kind::Array)) {
            (true, true) => (self.items.take().zip(other.items.take()))
                .map(|(ours, theirs)| Box::new(ours.or(*theirs))),
            (true, false) => self.items.take(),
            (false, _) => other.items.take(),
        };
        self.take_fields_of(&mut other);
        match self.kinds.is_empty() || other.kinds.is_empty() {
            true => self.kinds.clear(),
            false => self.kinds.extend(other.kinds),
        }
        self.description = self.description.or(other.description);
        self.is_absent &= other.is_absent;
        self.is_closed &= other.is_closed;
        self.is_cut |= other.is_cut;
        self
    }

    fn listed(&self) -> Option<Vec<&'a Tree>> {
        let is_null = self.kinds.iter().eq([&Kind::Null]);
        self.values.clone().or(is_null.then(|| vec![&Tree::Null]))
    }

    fn take_fields_of(&mut self, other: &mut Self) {
        let fields = std::mem::take(&mut other.fields);
        if !self.may_be(Kind::Object) {
            (self.fields, self.required) = (fields, std::mem::take(&mut other.required));
        } else if other.may_be(Kind::Object) {
            self.required.retain(|name| other.required.contains(name));
            // A form that names no field may have any, of any kind.
            if self.fields.is_empty() && !self.is_closed || fields.is_empty() && !other.is_closed {
                return self.fields.clear();
            }
            for (name, theirs) in fields {
                match self.fields.get_mut(name) {
                    Some(ours) => *ours = std::mem::take(ours).or(theirs),
                    None => drop(self.fields.insert(name, theirs)),
                }
            }
        }
    }
}

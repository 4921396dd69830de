//! Following `$ref` within one document. Nothing is ever fetched.

use std::cell::Cell;

use percent_encoding::percent_decode_str;

use crate::tree::Tree;
use crate::yaml::cited;

const MAX_IN_A_ROW: usize = 32;
const MAX_WORK: usize = 10_000_000;

/// How many keys have been looked at, since `$ref`s let a small document stand for a vast one.
#[derive(Default)]
pub(crate) struct Work(Cell<usize>);

impl Work {
    pub fn add(&self, keys: usize) {
        self.0.set(self.0.get() + keys);
    }

    pub fn done(&self) -> usize {
        self.0.get()
    }

    pub fn is_spent(&self) -> bool {
        self.done() > MAX_WORK
    }
}

#[derive(Clone, Copy)]
pub(crate) struct References<'a> {
    pub root: &'a Tree,
    pub work: &'a Work,
}

impl<'a> References<'a> {
    pub fn target(self, reference: &str) -> Result<&'a Tree, String> {
        let fault = |problem| format!("its `$ref` {} {problem}", cited(reference));
        let pointer = reference.strip_prefix('#').ok_or_else(|| {
            fault("leads outside the document, and is not fetched; bundle the files into one")
        })?;
        self.work.add(pointer.len() / 64);
        let pointer = percent_decode_str(pointer).decode_utf8_lossy();
        let mut keys = pointer.split('/');
        let start = (keys.next() == Some("")).then_some(self.root);
        let found = keys.fold(start, |tree, key| match tree? {
            Tree::List(items) => items.get(key.parse::<usize>().ok()?),
            tree => tree
                .entries()
                .get(&key.replace("~1", "/").replace("~0", "~")),
        });
        found.ok_or_else(|| fault("leads nowhere"))
    }

    /// For anything but a schema, where no keys count beside a `$ref`.
    pub fn follow(self, mut tree: &'a Tree) -> Result<&'a Tree, String> {
        for _ in 0..MAX_IN_A_ROW {
            self.work.add(1);
            match tree.text_at("$ref") {
                Some(reference) => tree = self.target(reference)?,
                None => return Ok(tree),
            }
        }
        Err("one of its `$ref`s leads round in a circle".to_owned())
    }
}

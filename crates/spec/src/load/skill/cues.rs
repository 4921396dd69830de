//! Loads what routing and the model go by. None of it grants anything.

use super::words::{is_null, one_or_many};
use crate::report::Report;
use crate::rules::unclear_value::Care;
use crate::rules::{off_format, too_large};
use crate::yaml::{Body, Node};
use crate::{Cues, Example};

pub(super) struct Reader<'a> {
    pub report: &'a mut Report,
    pub care: Care,
}

impl Reader<'_> {
    pub fn cues(&mut self, tree: &Node) -> Cues {
        let mut cues = Cues::default();
        let occasions = self.texts(tree, "when_to_use");
        cues.when_to_use = (!occasions.is_empty()).then(|| occasions.join("\n"));
        match tree.get("triggers").filter(|node| is_map(node)) {
            Some(node) => {
                self.only(node, &["core", "auxiliary"]);
                cues.core = self.texts(node, "core");
                cues.auxiliary = self.texts(node, "auxiliary");
            }
            None => cues.core = self.texts(tree, "triggers"),
        }
        if let Some(node) = tree.get("examples") {
            self.examples(node, &mut cues);
        }
        if let Some(node) = tree.get("priority") {
            let number = node.text().and_then(|text| text.parse().ok());
            if number.is_none() {
                let help = "write digits; the higher wins a tie";
                self.doubt(node, "`priority` must be a whole number", help);
            }
            cues.priority = number.unwrap_or_default();
        }
        cues
    }

    /// One text, or a list of them.
    pub fn texts(&mut self, owner: &Node, key: &str) -> Vec<String> {
        let nodes = self.entries(owner.get(key), key).iter();
        nodes.filter_map(|node| self.text(node, key)).collect()
    }

    pub fn text(&mut self, node: &Node, key: &str) -> Option<String> {
        if node.text().is_none() && !node.is_broken() {
            let help = "put it in quotes, if it has `: ` in it or begins with `[` or `{`";
            self.doubt(node, &format!("text is expected here in `{key}`"), help);
        }
        off_format::check_cut(self.report, node);
        let text = node.text().filter(|_| !is_null(node))?.trim();
        too_large::check_text(self.report, key, node);
        (!text.is_empty()).then(|| text.to_owned())
    }

    fn entries<'n>(&mut self, node: Option<&'n Node>, key: &str) -> &'n [Node] {
        too_large::check_entries(self.report, key, node.map_or(&[][..], one_or_many))
    }

    fn examples(&mut self, node: &Node, cues: &mut Cues) {
        if !node.has("match") && !node.has("not") {
            for entry in self.entries(Some(node), "examples") {
                self.example(entry, cues);
            }
            return;
        }
        self.only(node, &["match", "not"]);
        for entry in self.entries(node.get("match"), "match") {
            self.example(entry, cues);
        }
        cues.counter_examples.extend(self.texts(node, "not"));
    }

    fn example(&mut self, node: &Node, cues: &mut Cues) {
        if node.has("not") {
            self.only(node, &["not"]);
            return cues.counter_examples.extend(self.texts(node, "not"));
        }
        let mut reply = None;
        if node.has("text") {
            self.only(node, &["text", "reply"]);
            reply = node.get("reply").and_then(|node| self.text(node, "reply"));
        }
        let text = self.text(node.get("text").unwrap_or(node), "examples");
        cues.examples
            .extend(text.map(|text| Example { text, reply }));
    }

    fn only(&mut self, node: &Node, keys: &[&str]) {
        let others = node.entries().iter();
        for (_, other) in others.filter(|(key, _)| !keys.contains(&&**key)) {
            let help = format!("the keys here are `{}`", keys.join("`, `"));
            let message = "this key means nothing here";
            self.care
                .report(self.report, other.key.clone(), message, &help);
        }
    }

    pub fn doubt(&mut self, node: &Node, message: &str, help: &str) {
        self.care.report(self.report, node.place(), message, help);
    }
}

pub(super) fn is_map(node: &Node) -> bool {
    matches!(node.body, Body::Map(_))
}

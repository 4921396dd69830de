//! Where each node of the CEL parser's tree is in the text.

use std::ops::Range;

use cel::common::ast::{Expr, IdedExpr, SourceInfo};

use super::tree::is_word;

pub(super) struct Places<'a> {
    pub text: &'a str,
    /// Where `text` begins in its scalar.
    pub offset: usize,
    pub tokens: SourceInfo,
    pub brackets: Vec<Range<usize>>,
}

impl Places<'_> {
    pub fn in_scalar(&self, range: Range<usize>) -> Range<usize> {
        range.start + self.offset..range.end + self.offset
    }

    /// The one token that the parser records: an operator, a `.`, an opening bracket or a leaf.
    pub fn token(&self, tree: &IdedExpr) -> Range<usize> {
        let place = self.tokens.offset_for(tree.id);
        place.map_or(0..self.text.len(), |(first, last)| {
            first as usize..last as usize + 1
        })
    }

    /// The word after a selection's `.` or before a call's `(`; otherwise the token.
    pub fn name(&self, tree: &IdedExpr) -> Range<usize> {
        let token = self.token(tree);
        match &tree.expr {
            Expr::Select(select) => {
                let start = self.text.len() - self.text[token.end..].trim_start().len();
                start..start + select.field.len()
            }
            Expr::Call(call) if is_word(&call.func_name) => {
                let end = self.text[..token.start].trim_end().len();
                end - call.func_name.len()..end
            }
            _ => token,
        }
    }

    /// All of a node's text, widened so that it cuts no pair of brackets in two.
    pub fn extent(&self, tree: &IdedExpr) -> Range<usize> {
        let cover = |a: Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
        let (mut range, mut waiting) = (self.token(tree), vec![tree]);
        while let Some(part) = waiting.pop() {
            range = cover(range, cover(self.token(part), self.name(part)));
            match &part.expr {
                Expr::Select(select) => waiting.push(&select.operand),
                Expr::Call(call) => {
                    waiting.extend(call.target.as_deref().into_iter().chain(&call.args))
                }
                _ => {}
            }
        }
        let cut =
            |pair: &&Range<usize>| range.contains(&pair.start) != range.contains(&(pair.end - 1));
        self.brackets
            .iter()
            .filter(cut)
            .cloned()
            .fold(range.clone(), cover)
    }
}

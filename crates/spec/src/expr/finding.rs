//! What is wrong with an expression, and where.

use std::ops::Range;

/// The caller's mark for one YAML scalar, such as its bytes in the file. It is only handed back.
pub(crate) type Origin = Range<usize>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FindingKind {
    /// Also a literal that cannot be read, and an expression that is past a limit.
    Syntax,
    UnknownName,
    /// `steps.ID` where the environment has no such step, or `steps` without a literal id.
    UnknownStep,
    UnknownField,
    UnknownFunction,
    WrongType,
    NeverEqual,
    /// What `+` made of two strings is put in order.
    JoinedText,
    TextOrder,
}

impl FindingKind {
    /// Such an expression has a meaning, and must keep it when it is restored from a journal.
    pub(crate) fn leaves_the_type(self) -> bool {
        matches!(self, Self::JoinedText | Self::TextOrder)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Finding {
    pub kind: FindingKind,
    pub origin: Origin,
    /// Bytes of the scalar's text, after YAML has unquoted and folded it.
    pub range: Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

impl Finding {
    pub(super) fn new(kind: FindingKind, range: Range<usize>, message: impl Into<String>) -> Self {
        Self {
            kind,
            origin: 0..0,
            range,
            message: message.into(),
            help: None,
        }
    }

    pub(super) fn within(mut self, origin: &Origin) -> Self {
        self.origin = origin.clone();
        self
    }

    pub(super) fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

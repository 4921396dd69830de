//! What a saved case can leave out.

/// What most cases can do without.
#[derive(Clone, Copy)]
pub(super) struct Details {
    /// Of every reply and decision, to the millisecond.
    pub times: bool,
    /// Which of parallel calls was answered first, and every timer.
    pub order: bool,
    pub run_id: bool,
    pub session: bool,
    /// The caller's and the approvers' names and roles.
    pub people: bool,
    /// The fields of replies that their tools' `output` does not declare.
    pub undeclared: bool,
    /// The same, within the fields that it declares.
    pub undeclared_within: bool,
}

impl Details {
    pub const ALL: Self = Self::every(true);
    pub const NONE: Self = Self::every(false);
    pub const OMISSIONS: [fn(Self) -> Self; 7] = [
        |it| Self { order: false, ..it },
        |it| Self { times: false, ..it },
        |it| Self {
            session: false,
            ..it
        },
        |it| Self {
            run_id: false,
            ..it
        },
        |it| Self {
            people: false,
            ..it
        },
        |it| Self {
            undeclared: false,
            ..it
        },
        |it| Self {
            undeclared_within: false,
            ..it
        },
    ];

    const fn every(is_given: bool) -> Self {
        Self {
            times: is_given,
            order: is_given,
            run_id: is_given,
            session: is_given,
            people: is_given,
            undeclared: is_given,
            undeclared_within: is_given,
        }
    }
}

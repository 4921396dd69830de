//! What the person who runs a batch says about its file.

use crate::Template;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Each stands in for the column of its name.
    pub key: Option<Template>,
    pub subject: Option<Template>,
    pub session: Option<Template>,
    pub tier: Option<Template>,
    /// A column's heading, and the field that it holds.
    pub columns: Vec<(String, String)>,
    /// The headings of columns that hold no field.
    pub ignored: Vec<String>,
    pub decimal: Option<DecimalMark>,
    pub dates: Option<DateOrder>,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString, strum::VariantNames, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString, strum::VariantNames, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// What a row has beside its input.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Label {
    Key,
    Subject,
    Session,
    Tier,
}

impl Label {
    pub const ALL: [Self; 4] = [Self::Key, Self::Subject, Self::Session, Self::Tier];

    pub fn is_needed(self) -> bool {
        matches!(self, Self::Key | Self::Subject)
    }

    pub fn template(self, options: &Options) -> Option<&Template> {
        match self {
            Self::Key => options.key.as_ref(),
            Self::Subject => options.subject.as_ref(),
            Self::Session => options.session.as_ref(),
            Self::Tier => options.tier.as_ref(),
        }
    }

    pub fn set(self, row: &mut crate::Row, text: String) {
        match self {
            Self::Key => row.key = text,
            Self::Subject => row.subject = text,
            Self::Session => row.session = Some(text),
            Self::Tier => row.tier = Some(text),
        }
    }

    /// Why a row needs it, and the flag that gives it.
    pub fn mend(self) -> &'static str {
        match self {
            Self::Key => {
                "a key keeps a rerun from doing a row twice. Add one, or make it from other fields, as in --key 'refund-{order_id}'"
            }
            Self::Subject => {
                "it is the customer that a row is for. Add one, or take it from another field, as in --subject '{customer_id}'"
            }
            Self::Session | Self::Tier => "it may be left out",
        }
    }
}

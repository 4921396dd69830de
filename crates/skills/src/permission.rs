//! Holding a call to what its skill allows: the arguments before it, and the data after it.

use std::collections::BTreeMap;

use interlock_core::{Map, Time, Value};
use interlock_spec::{FieldError, Harmless, Scope, Terms};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Form, Shelf, Slot, filter};

/// As the host vouches. None of it ever comes from a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Caller {
    pub name: String,
    pub roles: Vec<String>,
    pub subject: String,
    pub tier: String,
    pub session: String,
}

/// One tool, on one tier's terms.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub tool: &'a Harmless,
    pub(crate) terms: &'a Terms,
}

#[derive(Debug)]
pub enum BadCall {
    Missing(Vec<Slot>),
    Invalid(String),
    Denied(Denial),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Denial {
    pub kind: DenialKind,
    /// For operators. A model is never told it.
    pub detail: String,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DenialKind {
    /// No loaded skill grants the tool, or one denies it.
    Tool,
    /// No tool has the name.
    UnknownTool,
    Argument,
    /// The call was made, and its result withheld.
    Data,
    /// A skill or a reference that is not this conversation's to load.
    Skill,
    /// The skill has made its `max_calls`.
    TooManyCalls,
}

impl Denial {
    pub fn new(kind: DenialKind, detail: impl ToString) -> Self {
        let detail = detail.to_string();
        Self { kind, detail }
    }
}

impl Caller {
    fn to_value(&self) -> Value {
        let roles = self.roles.iter().map(|role| role.as_str().into());
        Value::map([
            ("name", self.name.as_str().into()),
            ("roles", Value::list(roles)),
            ("subject", self.subject.as_str().into()),
            ("tier", self.tier.as_str().into()),
            ("session", self.session.as_str().into()),
            ("proposed", true.into()),
        ])
    }
}

impl Form<'_> {
    /// Valid arguments, with their defaults.
    pub fn accept(&self, given: &Value) -> Result<Value, BadCall> {
        if given.as_map().is_none() {
            let problem = "the arguments must be one JSON object";
            return Err(BadCall::Invalid(problem.to_owned()));
        }
        let given = self.without_blanks(given);
        let missing = self.missing(&given);
        if !missing.is_empty() {
            return Err(BadCall::Missing(missing));
        }
        self.fields.accept(&given).map_err(|faults| {
            let faults = Vec::from_iter(faults.iter().map(FieldError::to_string));
            BadCall::Invalid(faults.join("; "))
        })
    }
}

impl<'a> Access<'a> {
    pub fn form(&self) -> Form<'a> {
        Form {
            fields: &self.tool.tool().input,
            fixed: Some(&self.terms.with),
        }
    }

    /// The arguments to send.
    pub fn admit(&self, given: &Value, caller: &Caller, now: Time) -> Result<Value, BadCall> {
        let denied = |detail: String| BadCall::Denied(Denial::new(DenialKind::Argument, detail));
        let caller = caller.to_value();
        let scope = Scope::at(now).with("caller", &caller);
        let Some(mut args) = given.as_map().cloned() else {
            return self.form().accept(given);
        };
        for (name, template) in &self.terms.with {
            let value = template.evaluate(&scope);
            let value = value.map_err(|error| denied(error.to_string()))?;
            let given = args.insert(name.clone(), value.clone());
            if given.is_some_and(|given| given != value) {
                return Err(denied(format!("`{name}` is not the model's to give")));
            }
        }
        let args = self.form().accept(&args.into())?;
        if !self.terms.holds_needs_result {
            self.holds(&scope.with("args", &args)).map_err(denied)?;
        }
        Ok(args)
    }

    /// What a model may see of a result.
    pub fn show(
        &self,
        args: &Value,
        result: &Value,
        caller: &Caller,
        now: Time,
    ) -> Result<Value, Denial> {
        if self.terms.holds_needs_result {
            let caller = caller.to_value();
            let scope = Scope::at(now).with("caller", &caller).with("args", args);
            let held = self.holds(&scope.with("result", result));
            held.map_err(|detail| Denial::new(DenialKind::Data, detail))?;
        }
        let declared = self.tool.tool().output.as_ref();
        let declared = declared.map(|output| output.names().map(|name| vec![name.to_owned()]));
        let shown = match self.terms.fields.clone().or(declared.map(Vec::from_iter)) {
            Some(paths) => {
                let kept = filter::keep(result, &Vec::from_iter(paths.iter().map(Vec::as_slice)));
                kept.unwrap_or_else(|| Map::new().into())
            }
            None => result.clone(),
        };
        let masks = self.terms.mask.iter();
        Ok(masks.fold(shown, |shown, mask| filter::mask(&shown, mask)))
    }

    /// An expression that errors says no.
    fn holds(&self, scope: &Scope) -> Result<(), String> {
        let Some(condition) = &self.terms.holds else {
            return Ok(());
        };
        match condition.holds(scope) {
            Ok(true) => Ok(()),
            Ok(false) => Err(format!("`{}` is false", condition.source())),
            Err(error) => Err(error.to_string()),
        }
    }
}

impl Shelf {
    /// A workflow's output, with every field hidden whose name any skill masks for this tier.
    pub fn mask_output(&self, output: &Value, tier: &str) -> Value {
        if self.is_incomplete {
            return Value::Null;
        }
        let permits = self.skills().flat_map(|skill| &skill.tools);
        let terms = permits.filter_map(|permit| permit.terms(tier));
        let mut names = BTreeMap::<&str, usize>::new();
        for mask in terms.flat_map(|terms| &terms.mask) {
            let name = mask.path.last().map_or("", String::as_str);
            let keep_last = names.entry(name).or_insert(usize::MAX);
            *keep_last = mask.keep_last.min(*keep_last);
        }
        filter::mask_named(output, &names)
    }
}

//! A tool's or workflow's `input` and `output`: field name to JSON Schema.

mod arguments;
mod errors;
mod exact;
mod expansion;
mod instance;
mod keywords;
mod marks;
mod schema;
#[cfg(test)]
mod tests;
mod typing;

use std::collections::BTreeMap;
use std::sync::Arc;

use interlock_core::{Map, Value};

use crate::expr::{Member, Template, Type, shortened};
use errors::{Faults, Keys, fault};
use marks::Marked;
use schema::Schema;

use crate::{EvalError, Scope};
pub use marks::Mark;
pub(crate) use schema::SchemaFinding;

/// The default has no fields.
#[derive(Clone, Debug, Default)]
pub struct Fields {
    fields: Arc<BTreeMap<String, Field>>,
    sensitive: Arc<Marked>,
    keep: Arc<Marked>,
}

#[derive(Debug)]
struct Field {
    written: Value,
    /// `None` if it drew a finding.
    schema: Option<Schema>,
    ty: Type,
    default: Option<Value>,
    optional: bool,
}

/// Names the field and what it must be, but never quotes its value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{field}` {problem}")]
pub struct FieldError {
    /// Such as `address.zip` or `items[2].id`.
    pub field: String,
    pub problem: String,
}

impl Fields {
    /// Validates input and fills in defaults. Other fields are refused. Gives every fault.
    pub fn accept(&self, input: &Value) -> Result<Value, Vec<FieldError>> {
        let given = object(input, "input")?;
        let mut faults = Faults::default();
        for (name, value) in given {
            match self.fields.get(name) {
                Some(field) => faults.extend(field.input_faults(name, value)),
                None => faults.add(|| errors::unknown("", name, self.names())),
            }
        }
        self.complete(given, faults)
    }

    /// Validates a reply and fills in defaults. Other fields may be present, and are kept.
    pub fn accept_reply(&self, reply: &Value) -> Result<Value, Vec<FieldError>> {
        let given = object(reply, "reply")?;
        let mut faults = Faults::default();
        for (name, field) in self.fields.iter() {
            if let Some(value) = given.get(name) {
                faults.extend(field.faults(name, value, Keys::Hidden));
            }
        }
        self.complete(given, faults)
    }

    /// Whether a field could have this schema.
    pub fn is_schema(schema: &Value) -> bool {
        Schema::compile("", schema).is_ok()
    }

    /// True for a field with `default` or `optional: true`.
    pub fn may_omit(&self, field: &str) -> bool {
        self.fields
            .get(field)
            .is_some_and(|field| field.optional || field.default.is_some())
    }

    /// The value for one field. `None` where it may be left out, and is taken from one that is absent.
    pub fn argument(
        &self,
        field: &str,
        given: &Template,
        scope: &Scope,
    ) -> Result<Option<Value>, EvalError> {
        match self.may_omit(field) {
            true => given.evaluate_optional(scope),
            false => given.evaluate(scope).map(Some),
        }
    }

    /// Each field's name and JSON Schema, as its file has it but for the marks.
    pub fn schemas(&self) -> impl Iterator<Item = (String, Value)> {
        let fields = self.fields.iter();
        fields.map(|(name, field)| (name.clone(), field.written.clone()))
    }

    /// Adds the defaults of absent fields, without validating.
    pub fn fill_defaults(&self, fields: &mut Map) {
        for (name, field) in self.fields.iter() {
            if let Some(default) = &field.default {
                fields
                    .entry(name.clone())
                    .or_insert_with(|| default.clone());
            }
        }
    }

    /// Whether any field, or any part of one, has the mark.
    pub fn has_mark(&self, mark: Mark) -> bool {
        self.marks(mark).any()
    }

    /// `fields` with each marked value but null replaced. It need not be valid: a value that has
    /// the wrong shape to find its marked parts in is replaced whole.
    pub fn replace_marked(
        &self,
        mark: Mark,
        fields: &Value,
        mut with: impl FnMut(&Value) -> Value,
    ) -> Value {
        self.marks(mark).replace(fields, &mut with)
    }

    /// The values that [`Self::replace_marked`] would replace.
    pub fn marked(&self, mark: Mark, fields: &Value) -> Vec<Value> {
        let mut found = Vec::new();
        self.replace_marked(mark, fields, |value| {
            found.push(value.clone());
            Value::Null
        });
        found
    }

    /// `fields` cut down to its marked values, if it has any. An item without one becomes null.
    pub fn only_marked(&self, mark: Mark, fields: &Value) -> Option<Value> {
        self.marks(mark).only(fields)
    }

    fn marks(&self, mark: Mark) -> &Marked {
        match mark {
            Mark::Sensitive => &self.sensitive,
            Mark::Keep => &self.keep,
        }
    }

    fn complete(&self, given: &Map, mut faults: Faults) -> Result<Value, Vec<FieldError>> {
        let missing = self.required().filter(|name| !given.contains_key(*name));
        faults.extend(missing.map(|name| errors::missing("", name)));
        faults.into_result()?;
        let mut fields = given.clone();
        self.fill_defaults(&mut fields);
        Ok(fields.into())
    }

    /// Takes each field's name and schema. So that the check can go on, a field with a finding is
    /// kept: its type is `Any`, and at run time it accepts nothing.
    pub(crate) fn compile(schemas: &Map) -> (Self, Vec<SchemaFinding>) {
        let mut findings = Vec::new();
        let compile = |(name, schema): (&String, &Value)| {
            (name.clone(), Field::compile(name, schema, &mut findings))
        };
        let fields = Arc::new(schemas.iter().map(compile).collect());
        let marked = |mark| Arc::new(Marked::of_fields(schemas, mark));
        let compiled = Self {
            fields,
            sensitive: marked(Mark::Sensitive),
            keep: marked(Mark::Keep),
        };
        (compiled, findings)
    }

    /// An object of the fields. One with a `default` is always present.
    pub(crate) fn ty(&self) -> Type {
        let members = self.fields.iter().map(|(name, field)| {
            let optional = field.optional && field.default.is_none();
            (
                name.clone(),
                Member {
                    ty: field.ty.clone(),
                    optional,
                },
            )
        });
        Type::Object(Arc::new(members.collect()))
    }

    pub(crate) fn field_ty(&self, field: &str) -> Option<&Type> {
        self.fields.get(field).map(|field| &field.ty)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.fields.keys().map(String::as_str)
    }

    pub(crate) fn default_of(&self, field: &str) -> Option<&Value> {
        self.fields.get(field)?.default.as_ref()
    }

    /// The fields with neither `default` nor `optional: true`.
    pub(crate) fn required(&self) -> impl Iterator<Item = &str> {
        self.names().filter(|name| !self.may_omit(name))
    }

    /// Why `argument`, whose checked type is `ty`, can never suit `field`. A literal one is
    /// validated in full. Empty for a field that is not here.
    pub(crate) fn check_argument(
        &self,
        field: &str,
        argument: &Template,
        ty: &Type,
    ) -> Vec<FieldError> {
        let Some(
            declared @ Field {
                schema: Some(schema),
                ..
            },
        ) = self.fields.get(field)
        else {
            return Vec::new();
        };
        match argument.literal() {
            Some(value) => declared.input_faults(field, value),
            None => arguments::mismatches(field, ty, &declared.ty, &schema.document),
        }
    }
}

fn object<'a>(value: &'a Value, whole: &str) -> Result<&'a Map, Vec<FieldError>> {
    value.as_map().ok_or_else(|| {
        vec![fault(
            whole,
            format!("must be an object, but is {}", value.kind()),
        )]
    })
}

impl Field {
    fn compile(name: &str, written: &Value, findings: &mut Vec<SchemaFinding>) -> Self {
        let schema = Schema::compile(name, written)
            .map_err(|found| findings.extend(found))
            .ok();
        let mut field = Self {
            written: marks::unmarked(written),
            ty: schema
                .as_ref()
                .map_or(Type::Any, |_| typing::type_of(written)),
            schema,
            default: written.get("default").cloned(),
            optional: written.get("optional") == Some(&Value::Bool(true)),
        };
        if let (Some(_), Some(default)) = (&field.schema, &field.default)
            && let Some(error) = field.input_faults(name, default).first()
        {
            let help = "for a field that may be left out, write `optional: true`";
            findings.push(SchemaFinding {
                path: vec![name.to_owned(), "default".to_owned()],
                on_key: false,
                message: format!("this default breaks its own schema: {error}"),
                help: (*default == Value::Null).then(|| help.to_owned()),
            });
            (field.schema, field.ty) = (None, Type::Any);
        }
        field
    }

    fn input_faults(&self, name: &str, value: &Value) -> Vec<FieldError> {
        match errors::wide_number(value) {
            Some(path) => vec![fault(&(shortened(name) + &path), exact::TOO_WIDE)],
            None => self.faults(name, value, Keys::Shown),
        }
    }

    fn faults(&self, name: &str, value: &Value, keys: Keys) -> Vec<FieldError> {
        match &self.schema {
            Some(schema) => errors::validate(schema, name, value, keys),
            None => vec![fault(name, "has a schema that is not valid")],
        }
    }
}

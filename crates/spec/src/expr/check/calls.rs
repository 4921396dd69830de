//! The type check of functions and operators.

use interlock_core::Value;

use super::Checker;
use crate::expr::functions::{self, Args};
use crate::expr::meter::Meter;
use crate::expr::tree::{Call, Kind, MacroKind, Node};
use crate::expr::{FindingKind, Type, closest, listed, shortened};

impl<'a> Checker<'a> {
    /// `truncated` says that the call stands directly inside `int()`.
    pub(super) fn call(&mut self, call: &'a Call, node: &Node, truncated: bool) -> Type {
        let types = match call.args.as_slice() {
            [
                only @ Node {
                    kind: Kind::Call(inner),
                    ..
                },
            ] if call.name == "int" => vec![self.call(inner, only, true)],
            args => self.types_of(args),
        };
        if call.overloads.is_empty() {
            return self.unknown_function(call);
        }
        let fitting = call
            .overloads
            .iter()
            .filter(|function| function.admits(&types));
        let results: Vec<_> = fitting.map(|function| (function.gives)(&types)).collect();
        if results.is_empty() {
            return self.no_overload(call, node, &types);
        }
        match (call.name.as_str(), call.args.as_slice(), types.as_slice()) {
            ("==" | "!=", [a, b], [a_type, b_type]) => {
                self.comparison(node, (a, a_type), (b, b_type))
            }
            ("<" | "<=" | ">" | ">=" | "min" | "max", operands, _) => {
                self.ordering(node, operands, &types)
            }
            ("in", [a, b], [a_type, b_type]) => self.membership(node, (a, a_type), (b, b_type)),
            ("count", [list, a], [list_type, a_type]) => {
                self.membership(node, (a, a_type), (list, list_type))
            }
            ("/", [a, _], _) if !truncated && types.iter().all(Type::is_integer) => {
                self.integer_division(node, a)
            }
            ("decimal" | "duration" | "timestamp", [only], _) => {
                self.literal_conversion(call, only)
            }
            _ => {}
        }
        Type::union(results)
    }

    fn unknown_function(&mut self, call: &Call) -> Type {
        let known = functions::names()
            .chain(MacroKind::ALL.map(MacroKind::name))
            .chain(["has"]);
        let likely = match call.name.as_str() {
            "len" | "length" => Some("size"),
            "any" | "some" => Some("exists"),
            "every" => Some("all"),
            "lower" | "toLowerCase" => Some("lowerAscii"),
            "upper" | "toUpperCase" => Some("upperAscii"),
            "float" | "number" => Some("decimal"),
            "str" | "toString" => Some("string"),
            name => closest(name, known),
        };
        let help = match likely {
            _ if call.name == "now" => "write `now`, without brackets".to_owned(),
            Some(name) => format!("did you mean `{name}`?"),
            None => "docs/expressions.md lists the functions".to_owned(),
        };
        let message = format!("there is no function `{}`", shortened(&call.name));
        self.report(
            FindingKind::UnknownFunction,
            &call.name_range,
            message,
            Some(help),
        )
    }

    fn no_overload(&mut self, call: &Call, node: &Node, types: &[Type]) -> Type {
        let signatures = listed(call.overloads.iter().map(|function| function.signature()));
        let help = match (call.name.as_str(), types) {
            ("contains", [Type::List(_), _]) => Some("write `x in list`".to_owned()),
            ("+", [Type::String, Type::Number | Type::Integer]) => {
                Some("convert one side, with `string(x)` or `decimal(x)`".to_owned())
            }
            ("<" | "<=" | ">" | ">=" | "+" | "-" | "*" | "/", [a, b]) => conversion_help(a, b),
            _ => None,
        };
        let help = help.unwrap_or_else(|| format!("it can be used as {signatures}"));
        let kinds = types.iter().map(|ty| Type::union(ty.kinds()));
        self.report(
            FindingKind::WrongType,
            &node.range,
            functions::cannot_take(&call.name, kinds),
            Some(help),
        )
    }

    fn comparison(&mut self, whole: &Node, a: (&Node, &Type), b: (&Node, &Type)) {
        if !a.1.can_equal(b.1) {
            let message = format!(
                "`{}` is {} and `{}` is {}, so they are never equal",
                self.quote(a.0),
                a.1,
                self.quote(b.0),
                b.1
            );
            self.report(
                FindingKind::NeverEqual,
                &whole.range,
                message,
                self.equality_help(a, b),
            );
            return;
        }
        self.enum_value(&self.quote(a.0), a.1, b.0);
        self.enum_value(&self.quote(b.0), b.1, a.0);
    }

    /// Where text meets a number, a literal is likely the slip, and otherwise they are ids.
    fn equality_help(&self, a: (&Node, &Type), b: (&Node, &Type)) -> Option<String> {
        let pair = [(a, b), (b, a)].into_iter().find(|(number, text)| {
            number.1.can_equal(&Type::Number)
                && text.1.can_equal(&Type::String)
                && text.0.literal().is_none()
        });
        let Some(((number, _), _)) = pair else {
            return conversion_help(a.1, b.1);
        };
        let as_text = match number.literal() {
            Some(_) => format!("'{}'", self.quote(number)),
            None => format!("string({})", self.quote(number)),
        };
        Some(format!(
            "for an id, write `{as_text}`; for an amount, read the string with `decimal(x)`"
        ))
    }

    /// Reports `written` if it is a literal that `ty` does not list.
    fn enum_value(&mut self, subject: &str, ty: &Type, written: &Node) {
        let Some(value) = written
            .literal()
            .filter(|value| !ty.can_equal(&Type::Enum([value.clone()].into())))
        else {
            return;
        };
        let values = ty.options().iter().flat_map(|option| match option {
            Type::Enum(values) => &values[..],
            _ => &[],
        });
        let help = match value
            .as_str()
            .and_then(|word| closest(word, values.filter_map(Value::as_str)))
        {
            Some(word) => format!("did you mean `'{word}'`?"),
            None => format!("it is {ty}"),
        };
        let message = format!("`{subject}` is never `{}`", self.quote(written));
        self.report(FindingKind::NeverEqual, &written.range, message, Some(help));
    }

    fn membership(
        &mut self,
        whole: &Node,
        sought: (&Node, &Type),
        (among, among_type): (&Node, &Type),
    ) {
        let reported = self.findings.len();
        if let Kind::List(items) = &among.kind {
            for item in items {
                if let Some(value) = item.literal().filter(|value| *value != Value::Null) {
                    self.comparison(item, sought, (item, &Type::of(&value)));
                }
            }
        }
        if self.findings.len() > reported {
            return;
        }
        match (among_type.item(), sought.0.literal_text()) {
            (Some(item), _) if !sought.1.can_equal(&item) => {
                let message = format!(
                    "`{}` is {}, so it is never in {among_type}",
                    self.quote(sought.0),
                    sought.1
                );
                self.report(
                    FindingKind::NeverEqual,
                    &whole.range,
                    message,
                    match sought.1.can_equal(&Type::Number) {
                        true => self.equality_help(sought, (among, &item)),
                        false => conversion_help(sought.1, &item),
                    },
                );
            }
            (Some(item), _) => {
                self.enum_value(&format!("{}[…]", self.quote(among)), &item, sought.0)
            }
            (None, Some(key)) => drop(self.field(among, among_type, key, &sought.0.range)),
            (None, None) => {}
        }
    }

    /// Standard CEL would drop the fraction and we would keep it, so the author must say which.
    fn integer_division(&mut self, node: &Node, a: &Node) {
        let help = format!(
            "write `decimal({})` to keep the fraction, or `int({})` to drop it",
            self.quote(a),
            self.quote(node)
        );
        let message =
            "it is unclear whether dividing two integers should keep the fraction".to_owned();
        self.report(FindingKind::WrongType, &node.range, message, Some(help));
    }

    fn literal_conversion(&mut self, call: &Call, argument: &Node) {
        let Some(value) = argument.literal() else {
            return;
        };
        let args = Args {
            values: &[value.into()],
            meter: &mut Meter::default(),
            pattern: None,
            trim_zeros: false,
        };
        if let Err(fault) = functions::apply(call, args) {
            self.report(FindingKind::Syntax, &argument.range, fault, None);
        }
    }
}

fn conversion_help(a: &Type, b: &Type) -> Option<String> {
    let between = |one: Type, other: Type| {
        (a.can_equal(&one) && b.can_equal(&other)) || (b.can_equal(&one) && a.can_equal(&other))
    };
    let help = if *a == Type::Null || *b == Type::Null {
        "to test whether a field is there, write `has(a.b)`"
    } else if *a == Type::Any || *b == Type::Any {
        return None;
    } else if between(Type::String, Type::Number) {
        "write the number without quotes, or read the string with `decimal(x)`"
    } else if between(Type::String, Type::Timestamp) {
        "read the string with `timestamp(x)`"
    } else if between(Type::String, Type::Duration) {
        "read the string with `timestamp(x)` or `duration(x)`"
    } else if between(Type::Number, Type::Duration) || between(Type::Number, Type::Timestamp) {
        "write a length of time as `duration('30d')`"
    } else if between(Type::String, Type::Bool) {
        "write `true` or `false` without quotes"
    } else {
        return None;
    };
    Some(help.to_owned())
}

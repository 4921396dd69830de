//! The editor's fields on a page, each with what its schema asks of it.

use interlock_core::Value;
use interlock_spec::Language;
use maud::{Markup, html};

use super::{Editor, Field, Kind, type_of};
use crate::console::Problem;
use crate::console::parts::text::{marked, shown, value};
use crate::console::visit::Visit;
use crate::console::words::{quoted, say};

impl Editor<'_> {
    /// After a refusal it shows what was typed, and marks the fields at fault.
    pub fn fields(&self, visit: &Visit, problem: Option<&Problem>) -> Markup {
        let faults = problem.map(Problem::faults).unwrap_or_default();
        html! { div.editor { @for field in &self.fields { (field.show(visit, faults)) } } }
    }
}

impl Field<'_> {
    fn show(&self, visit: &Visit, faults: &[String]) -> Markup {
        let (language, name, initial) = (visit.language, self.name(), self.initial());
        let typed = visit.form.get(&name).unwrap_or(&initial);
        let is_named_in = |fault: &String| {
            let path = self.path.join(".");
            ["`", ".", "["]
                .iter()
                .any(|end| fault.contains(&format!("`{path}{end}")))
        };
        let invalid = faults.iter().any(is_named_in).then_some("true");
        html! {
            label.field.wide[self.kind == Kind::Json] {
                span.label { @for name in &self.path { span.name { (shown(name)) } } }
                @match self.kind {
                    Kind::Text | Kind::Number => {
                        input name=(name) value=(typed) aria-invalid=[invalid] autocomplete="off" spellcheck="false"
                            inputmode=[self.is_unsigned_number().then_some("decimal")];
                    }
                    Kind::Choice => select name=(name) aria-invalid=[invalid] {
                        @if self.is_optional || self.present.is_none() { option value="" {} }
                        @for choice in self.choices() {
                            option value=(choice) selected[Value::parse(typed.as_bytes()).is_ok_and(|it| it == choice)] {
                                (quoted(&choice))
                            }
                        }
                    },
                    Kind::Json => textarea.json name=(name) aria-invalid=[invalid] spellcheck="false"
                        rows=(typed.lines().count().clamp(2, 16)) { (typed) },
                }
                span.hint.bad[invalid.is_some()] {
                    (self.demands(language, invalid.is_some()).join(&say!(language, "; ", "；")))
                    @if let Some(description) = self.schema.get("description").and_then(Value::as_str) {
                        br; (marked(description))
                    }
                }
                @if let Some(present) = self.present.filter(|_| typed != initial && self.kind != Kind::Json) {
                    span.hint { (say!(language, "The run has: ", "当前输入：")) (value(present)) }
                }
            }
        }
    }

    /// A phone's keys for decimals have no minus.
    fn is_unsigned_number(&self) -> bool {
        let floors = ["minimum", "exclusiveMinimum"].iter();
        let mut floors = floors.filter_map(|key| self.schema.get(key)?.as_number());
        self.kind == Kind::Number && floors.any(|floor| !floor.is_sign_negative())
    }

    fn choices(&self) -> Vec<Value> {
        let listed = self.schema.get("enum").and_then(Value::as_list);
        listed.map_or_else(|| vec![true.into(), false.into()], <[Value]>::to_vec)
    }

    /// Few people can read a pattern, so it is given only once it has been broken.
    fn demands(&self, language: Language, is_at_fault: bool) -> Vec<String> {
        let kind = match (self.kind, type_of(self.schema)) {
            (Kind::Text, _) => say!(language, "text", "文本"),
            (Kind::Number, Some("integer")) => say!(language, "a whole number", "整数"),
            (Kind::Number, _) => say!(language, "a number", "数字"),
            (Kind::Choice, _) => say!(language, "one of these", "请选择"),
            (Kind::Json, _) => say!(
                language,
                "JSON, with text in double quotes",
                "JSON，文本须加英文双引号"
            ),
        };
        let keywords = self.schema.as_map().into_iter().flatten();
        let bounds = keywords.filter_map(|(keyword, bound)| {
            let bound = bound.to_text();
            Some(match &**keyword {
                "minimum" => say!(language, "at least {bound}", "不小于 {bound}"),
                "maximum" => say!(language, "at most {bound}", "不大于 {bound}"),
                "exclusiveMinimum" => say!(language, "more than {bound}", "大于 {bound}"),
                "exclusiveMaximum" => say!(language, "less than {bound}", "小于 {bound}"),
                "multipleOf" => say!(language, "a multiple of {bound}", "{bound} 的倍数"),
                "minLength" => say!(
                    language,
                    "{bound} or more characters",
                    "至少 {bound} 个字符"
                ),
                "maxLength" => say!(language, "up to {bound} characters", "最多 {bound} 个字符"),
                "minItems" => say!(language, "{bound} or more items", "至少 {bound} 项"),
                "maxItems" => say!(language, "up to {bound} items", "最多 {bound} 项"),
                "format" => say!(language, "in the format {bound}", "格式为 {bound}"),
                "pattern" if is_at_fault => say!(language, "matching {bound}", "须匹配 {bound}"),
                _ => return None,
            })
        });
        let optional = self
            .is_optional
            .then(|| say!(language, "may be left empty", "可留空"));
        [kind].into_iter().chain(bounds).chain(optional).collect()
    }
}

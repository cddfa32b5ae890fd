//! Nested blocks that 0.11 took from a list of maps, and 0.12 takes from a `dynamic` block.

use super::code::Code;
use super::schema::{Member, Schema};
use super::shape::Shape;
use super::writer::Writer;
use crate::propose::rules;
use crate::syntax::hcl1::Value;

pub struct Dynamic {
    pub name: String,
    pub for_each: String,
    pub arguments: Vec<(String, String)>,
    pub nested: Vec<Dynamic>,
}

impl Writer<'_> {
    /// The blocks called `name` that the string `value` stands for.
    pub fn dynamic(&mut self, name: &str, value: &Value, schema: Schema) -> Dynamic {
        let code = self.scalar(value);
        self.at = value.span;
        self.changed(
            &rules::DYNAMIC_BLOCK,
            "0.12 does not take blocks from a list",
        );
        if matches!(schema, Schema::Observed(_)) {
            self.doubt(
                &rules::NO_SCHEMA,
                "only the arguments that the state shows are passed on",
            );
        }
        let for_each = match &code.shape {
            shape if shape.is_list() => code.text.clone(),
            Shape::Map(_) => format!("[{}]", code.text),
            _ => format!("flatten([{}])", code.text),
        };
        self.blocks_from(name, for_each, &code.shape.flattened(), schema)
    }

    fn blocks_from(
        &self,
        name: &str,
        for_each: String,
        element: &Shape,
        schema: Schema,
    ) -> Dynamic {
        let mut dynamic = Dynamic {
            name: name.to_owned(),
            for_each,
            arguments: Vec::new(),
            nested: Vec::new(),
        };
        for member in schema.settable() {
            let field = element.field(Some(member));
            match schema.member(member) {
                Some(Member::Argument(ty)) => {
                    self.require_type(&field, ty);
                    let lookup =
                        format!("lookup({name}.value, {}, null)", Code::string(member).text);
                    dynamic.arguments.push((member.to_owned(), lookup));
                }
                // A map of strings holds no blocks.
                Some(Member::Blocks { schema, .. })
                    if !matches!(element.element(), Shape::Scalar(_)) =>
                {
                    let for_each = format!("flatten([try({name}.value.{member}, [])])");
                    dynamic.nested.push(self.blocks_from(
                        member,
                        for_each,
                        &field.flattened(),
                        schema,
                    ));
                }
                _ => {}
            }
        }
        dynamic
    }
}

impl Dynamic {
    pub fn native(&self) -> String {
        let arguments: String = self
            .arguments
            .iter()
            .map(|(name, value)| format!("{name} = {value}\n"))
            .collect();
        let nested = self.nested.iter().map(|dynamic| dynamic.native() + "\n");
        let content: Vec<String> = [arguments]
            .into_iter()
            .chain(nested)
            .filter(|part| !part.is_empty())
            .collect();
        let Self { name, for_each, .. } = self;
        format!(
            "dynamic \"{name}\" {{\nfor_each = {for_each}\n\ncontent {{\n{}}}\n}}",
            content.join("\n")
        )
    }

    /// What stands under the key `dynamic`.
    pub fn json(dynamics: &[Self]) -> serde_json::Value {
        let template = |code: &str| serde_json::Value::from(format!("${{{code}}}"));
        let block = |dynamic: &Self| {
            let mut content: serde_json::Map<_, _> = dynamic
                .arguments
                .iter()
                .map(|(name, value)| (name.clone(), template(value)))
                .collect();
            content.extend(
                (!dynamic.nested.is_empty())
                    .then(|| ("dynamic".to_owned(), Self::json(&dynamic.nested))),
            );
            serde_json::json!({ &dynamic.name: { "for_each": template(&dynamic.for_each), "content": content } })
        };
        dynamics.iter().map(block).collect()
    }
}

//! Writes the local value that gives a variable the value that it had in 0.11. `variables` says when one is needed.

use super::shape::Shape;
use super::value::Want;
use super::variables::Variable;
use super::writer::{Reading, Writer};
use crate::config::Usage;
use crate::config::reference::Symbol;
use crate::propose::{Resolution, rules};
use crate::syntax::hcl1::{Block, Item};

pub struct VariableLocal {
    pub name: String,
    pub value: String,
    comments: Vec<&'static str>,
}

impl VariableLocal {
    pub fn native(&self) -> String {
        let comments: String = self
            .comments
            .iter()
            .map(|comment| format!("# {comment}\n"))
            .collect();
        format!("locals {{\n{comments}{} = {}\n}}", self.name, self.value)
    }
}

impl Writer<'_> {
    /// Whether the default's entries leave the declaration for the local value, so that they stand once.
    /// A module's callers and files that are in 0.12's dialect already still read the variable itself.
    pub fn moves_default(&self, variable: &Variable) -> bool {
        variable.merges_default()
            && variable.usage == Usage::Stack
            && !self.is_json
            && self.module.files.iter().all(|file| file.legacy.is_some())
    }

    /// The local value that goes with a top-level block, if that declares a variable which needs one.
    pub fn variable_local(&mut self, block: &Block) -> Option<VariableLocal> {
        let label = block
            .labels
            .first()
            .filter(|_| block.item.key.name == "variable")?;
        let know = self.know;
        let variable = know
            .variable(self.module.id, &label.name)
            .filter(|variable| know.has_local(variable))?;
        let default: Vec<&Item> = block.body.all("default").collect();
        if self.overrides && (default.is_empty() || !variable.merges_default()) {
            return None;
        }
        let symbol = Symbol::Variable(&label.name);
        let name = variable.local_name.clone();
        let mut local = VariableLocal {
            name,
            value: self.renamed(symbol),
            comments: Vec::new(),
        };
        let remedy = format!(
            "References now read local.{}, which does the same.",
            local.name
        );
        if variable.merges_default() && !default.is_empty() {
            let entries = self.reading_as(Reading::Literal, |writer| {
                writer.argument(&default, Want::StoredMap)
            });
            local.value = merged(&entries.text, &local.value, variable.usage);
            local.comments.push(match variable.usage {
                Usage::Stack => "A given map is merged into these defaults, as Terraform 0.11 did.",
                _ => "In the root module, a given map is merged into the defaults, as Terraform 0.11 did.",
            });
            self.at = label.span;
            let message = format!(
                "0.11 merged a value of {} into its default, and 0.12 replaces it",
                label.name
            );
            self.report(&rules::MAP_MERGE, Resolution::Automatic, message, &remedy);
        }
        if know.spells_booleans(variable) {
            local.value = spelled(&local.value, &know.shape_of(self.module.id, symbol), 1);
            local
                .comments
                .push("Terraform 0.11 read true and false without quotes as \"1\" and \"0\".");
            self.at = label.span;
            let message = format!(
                "0.11 turned a bare true or false in {} into \"1\" or \"0\"",
                label.name
            );
            self.report(
                &rules::BOOLEAN_AS_DIGIT,
                Resolution::Automatic,
                message,
                &remedy,
            );
        }
        Some(local)
    }
}

fn merged(default: &str, variable: &str, usage: Usage) -> String {
    if usage == Usage::Stack {
        return format!("merge({default}, {variable})");
    }
    format!(
        "merge({{ for key, value in {default} : key => value if path.module == path.root }}, {variable})"
    )
}

/// An expression that turns the booleans in `text` into digits, and its other scalars into strings.
fn spelled(text: &str, shape: &Shape, depth: usize) -> String {
    let suffix = if depth > 1 {
        depth.to_string()
    } else {
        String::new()
    };
    let (key, value) = (format!("key{suffix}"), format!("value{suffix}"));
    let inner = || spelled(&value, &shape.element(), depth + 1);
    match shape {
        Shape::List(_) | Shape::Set(_) => format!("[for {value} in {text} : {}]", inner()),
        Shape::Map(_) => format!("{{ for {key}, {value} in {text} : {key} => {} }}", inner()),
        _ => format!("{text} == true ? \"1\" : {text} == false ? \"0\" : {text}"),
    }
}

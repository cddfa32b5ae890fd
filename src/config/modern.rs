//! The outline of a 0.12 file.

use std::sync::Arc;

use super::Outline;
use super::outline::{
    Backend, ModuleCall, Named, ProviderConfig, RequiredProvider, Resource, Setting, Takes,
    Variable,
};
use super::reference::Symbol;
use super::schema::Type;
use crate::state::Mode;
use crate::syntax::hcl2::{self, Block, Body, Expr, Kind, Name};
use crate::syntax::{SourceFile, SyntaxError};

/// Reads a `.tf` or `.tf.json` file as 0.12 does.
pub(super) fn read(file: &Arc<SourceFile>) -> Result<Outline, SyntaxError> {
    let body = hcl2::parse(file)?;
    if let Some(attribute) = body.attributes.first() {
        return Err(SyntaxError::new(
            file.locate(attribute.name.span),
            "only blocks may stand at the top of a file",
        ));
    }
    let mut outline = Outline::default();
    for block in &body.blocks {
        let wanted = super::legacy::label_count(&block.kind.text);
        if let Some(labels) = wanted.filter(|labels| *labels != block.labels.len()) {
            let message = format!("a {} block takes {labels} label(s)", block.kind.text);
            return Err(SyntaxError::new(file.locate(block.kind.span), message));
        }
        declare(file, block, &mut outline);
    }
    outline.file_references = super::data_files::in_modern(file, &body);
    Ok(outline)
}

/// Whether a native file, of configuration or of variables, is in 0.12's syntax.
pub(super) fn check(file: &Arc<SourceFile>) -> Result<(), SyntaxError> {
    hcl2::parse(file)?;
    Ok(())
}

/// What a top-level block declares, unless it is a provider configuration or holds several things.
pub fn declared(block: &Block) -> Option<Symbol<'_>> {
    let resource = |mode| Symbol::Resource {
        mode,
        type_name: block.label(0),
        name: block.label(1),
    };
    match block.kind.text.as_str() {
        "resource" => Some(resource(Mode::Managed)),
        "data" => Some(resource(Mode::Data)),
        "module" => Some(Symbol::Module(block.label(0))),
        "variable" => Some(Symbol::Variable(block.label(0))),
        "output" => Some(Symbol::Output(block.label(0))),
        _ => None,
    }
}

/// What a reference that starts with `words` is to, and how many of the words say so.
pub fn referent(words: &[Name]) -> Option<(Symbol<'_>, usize)> {
    let word = |position: usize| words.get(position).map(|word| word.text.as_str());
    Some(match (word(0)?, word(1)?) {
        ("count" | "each" | "path" | "self" | "terraform", _) => return None,
        ("var", name) => (Symbol::Variable(name), 2),
        ("local", name) => (Symbol::Local(name), 2),
        ("module", name) => (Symbol::Module(name), 2),
        ("data", type_name) => (
            Symbol::Resource {
                mode: Mode::Data,
                type_name,
                name: word(2)?,
            },
            3,
        ),
        (type_name, name) => (
            Symbol::Resource {
                mode: Mode::Managed,
                type_name,
                name,
            },
            2,
        ),
    })
}

/// Visits every reference in a top-level block, the quoted ones of `depends_on` included.
pub fn each_reference<'a>(block: &'a Block, visit: &mut impl FnMut(&'a Expr)) {
    let kind = block.kind.text.as_str();
    let mut in_expr = |expr: &'a Expr| {
        if matches!(expr.kind, Kind::Reference(..)) {
            visit(expr);
        }
    };
    for attribute in &block.body.attributes {
        let is_value = !matches!(
            (kind, attribute.name.text.as_str()),
            ("resource" | "data", "provider") | ("module", "providers") | ("variable", "type")
        );
        if is_value {
            attribute.value.walk(&mut in_expr);
        }
    }
    for inner in &block.body.blocks {
        for attribute in &inner.body.attributes {
            // `ignore_changes` lists the resource's own arguments.
            if attribute.name.text != "ignore_changes" {
                attribute.value.walk(&mut in_expr);
            }
        }
        for nested in &inner.body.blocks {
            nested.body.walk(&mut in_expr);
        }
    }
    if kind != "locals"
        && let Some(dependencies) = block.body.get("depends_on")
    {
        for dependency in dependencies.elements() {
            if dependency.as_text().is_some() {
                visit(dependency);
            }
        }
    }
}

fn setting(file: &Arc<SourceFile>, expr: &Expr) -> Setting {
    let value = expr.as_text().unwrap_or_else(|| expr.span.of(&file.text));
    Setting {
        value: value.to_owned(),
        location: file.locate(expr.span),
    }
}

fn declare(file: &Arc<SourceFile>, block: &Block, outline: &mut Outline) {
    let body = &block.body;
    let get = |name: &str| body.get(name).map(|expr| setting(file, expr));
    let key = block.labels.last().unwrap_or(&block.kind);
    let (name, location) = (key.text.clone(), file.locate(key.span));
    match block.kind.text.as_str() {
        kind @ ("resource" | "data") => outline.resources.push(Resource {
            mode: if kind == "data" {
                Mode::Data
            } else {
                Mode::Managed
            },
            type_name: block.label(0).to_owned(),
            name,
            counted: body.get("count").or(body.get("for_each")).is_some(),
            provider: get("provider"),
            location,
        }),
        "module" => outline.module_calls.push(ModuleCall {
            name,
            source: get("source"),
            version: get("version"),
            location,
        }),
        "variable" => {
            let has_default = body.get("default").is_some();
            outline.variables.push(Variable {
                name,
                has_default,
                takes: Some(takes(file, body)),
                location,
            });
        }
        "output" => outline.outputs.push(Named { name, location }),
        "provider" => outline.providers.push(ProviderConfig {
            name,
            alias: get("alias"),
            version: get("version"),
            location,
        }),
        "locals" => outline
            .locals
            .extend(body.attributes.iter().map(|local| Named {
                name: local.name.text.clone(),
                location: file.locate(local.name.span),
            })),
        "terraform" => declare_settings(file, body, outline),
        _ => {}
    }
}

fn takes(file: &Arc<SourceFile>, variable: &Body) -> Takes {
    match (
        variable.get("type"),
        variable.get("default").map(|default| &default.kind),
    ) {
        (Some(written), _) => Takes::Type(constraint(&setting(file, written).value)),
        (None, Some(Kind::Scalar(serde_json::Value::Bool(_)))) => Takes::Boolean,
        (None, _) => Takes::Anything,
    }
}

/// A type constraint such as `list(string)`. Objects and tuples count as types that the value decides.
fn constraint(text: &str) -> Type {
    let text = text.trim();
    let call = text.strip_suffix(')').and_then(|text| text.split_once('('));
    match call.unwrap_or((text, "any")) {
        ("string", _) => Type::String,
        ("number", _) => Type::Number,
        ("bool", _) => Type::Bool,
        ("list", element) => Type::List(constraint(element).into()),
        ("set", element) => Type::Set(constraint(element).into()),
        ("map", element) => Type::Map(constraint(element).into()),
        _ => Type::Dynamic,
    }
}

fn declare_settings(file: &Arc<SourceFile>, body: &Body, outline: &mut Outline) {
    if let Some(constraint) = body.get("required_version") {
        outline.required_versions.push(setting(file, constraint));
    }
    for entry in body
        .blocks("required_providers")
        .flat_map(|block| &block.body.attributes)
    {
        outline.required_providers.push(RequiredProvider {
            name: entry.name.text.clone(),
            source: entry.value.entry("source").map(|expr| setting(file, expr)),
            version: required_version_of(&entry.value).map(|expr| setting(file, expr)),
            location: file.locate(entry.name.span),
        });
    }
    for block in body.blocks("backend").chain(body.blocks("cloud")) {
        let kind = block.labels.first().unwrap_or(&block.kind);
        let (settings, location) = (settings(&block.body), file.locate(kind.span));
        outline.backend = Some(Backend {
            kind: kind.text.clone(),
            settings,
            location,
        });
    }
}

/// The constraint in an entry of `required_providers`, which 0.12 writes alone and 0.13 in an object.
pub fn required_version_of(entry: &Expr) -> Option<&Expr> {
    if let Kind::Object(_) = entry.kind {
        entry.entry("version")
    } else {
        Some(entry)
    }
}

fn settings(body: &Body) -> serde_json::Map<String, serde_json::Value> {
    let arguments = body
        .attributes
        .iter()
        .map(|attribute| (attribute.name.text.clone(), to_json(&attribute.value)));
    arguments
        .chain(
            body.blocks
                .iter()
                .map(|block| (block.kind.text.clone(), settings(&block.body).into())),
        )
        .collect()
}

fn to_json(expr: &Expr) -> serde_json::Value {
    match &expr.kind {
        Kind::Scalar(value) => value.clone(),
        Kind::Text(text) => text.as_str().into(),
        Kind::Template(parts) => parts
            .iter()
            .map(Expr::as_text)
            .collect::<Option<String>>()
            .into(),
        Kind::List(elements) => elements.iter().map(to_json).collect(),
        Kind::Object(entries) => entries
            .iter()
            .filter_map(|(key, value)| Some((key.as_text()?, to_json(value))))
            .collect(),
        _ => serde_json::Value::Null,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NATIVE: &str = r#"
terraform {
  required_version = ">= 0.12"
  required_providers {
    null = "~> 2.1"
    aws  = { source = "hashicorp/aws", "version" = "2.70.0" }
  }
  backend "s3" { encrypt = true }
}
resource "aws_vpc" "1a" {
  provider = aws.west
  for_each = var.all
}
"#;
    const JSON: &str = r#"{
  "terraform": {
    "required_version": ">= 0.12",
    "required_providers": {"null": "~> 2.1", "aws": {"source": "hashicorp/aws", "version": "2.70.0"}},
    "backend": {"s3": {"encrypt": true}}
  },
  "resource": [{"aws_vpc": {"1a": {"provider": "aws.west", "for_each": "${var.all}"}}}]
}"#;

    #[test]
    fn both_forms_give_the_same_outline() {
        for text in [NATIVE, &NATIVE.replace('\n', "\r\n"), JSON] {
            let outline = read(&SourceFile::new("main.tf", text)).unwrap();
            let value =
                |setting: &Option<Setting>| setting.as_ref().map(|setting| setting.value.clone());
            let pins: Vec<_> = outline
                .required_providers
                .iter()
                .filter_map(|p| value(&p.version))
                .collect();
            assert_eq!(pins, ["~> 2.1", "2.70.0"]);
            assert_eq!(
                value(&outline.required_providers[1].source).unwrap(),
                "hashicorp/aws"
            );
            assert_eq!(outline.required_versions[0].value, ">= 0.12");
            assert_eq!(outline.backend.unwrap().settings["encrypt"], true);
            let vpc = &outline.resources[0];
            assert_eq!(
                (
                    vpc.location.text(),
                    vpc.counted,
                    value(&vpc.provider).unwrap()
                ),
                ("1a", true, "aws.west".into())
            );
        }
    }
}

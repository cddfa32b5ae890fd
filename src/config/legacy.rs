//! The outline of a 0.11 file.

use std::sync::Arc;

use super::outline::{
    Backend, ModuleCall, Named, Outline, ProviderConfig, Resource, Setting, Variable,
};
use crate::state::Mode;
use crate::syntax::hcl1::{self, Block, Body, Item, Kind, Value};
use crate::syntax::{SourceFile, Span, SyntaxError};

/// How many labels a top-level block of this type takes in 0.11.
pub fn label_count(block_type: &str) -> Option<usize> {
    match block_type {
        "resource" | "data" => Some(2),
        "module" | "variable" | "output" | "provider" => Some(1),
        "locals" | "terraform" | "atlas" => Some(0),
        _ => None,
    }
}

/// The provider that a block's label names, and any alias after it. 0.11 took `aws.west` for an alias of `aws`.
pub fn provider_label(label: &str) -> (&str, Option<&str>) {
    label
        .split_once('.')
        .map_or((label, None), |(provider, alias)| (provider, Some(alias)))
}

/// The alias that a `provider` block has by its label and by its `alias`, either of which may give none.
pub fn whole_alias(label: &str, argument: &str) -> String {
    match (provider_label(label).1, argument) {
        (None, alias) | (Some(alias), "") => alias.to_owned(),
        (Some(first), second) => format!("{first}.{second}"),
    }
}

/// Reads a file as 0.11 does, interpolations included.
pub(super) fn read(file: &Arc<SourceFile>) -> Result<(Body, Outline), SyntaxError> {
    let body = hcl1::parse(file)?;
    let mut outline = Outline::default();
    for item in &body.items {
        for block in blocks(file, item)? {
            check_block(file, &block)?;
            declare(file, &block, &mut outline);
        }
    }
    outline.file_references = super::data_files::in_legacy(file, &body);
    Ok((body, outline))
}

fn blocks<'a>(file: &Arc<SourceFile>, item: &'a Item) -> Result<Vec<Block<'a>>, SyntaxError> {
    let name = &item.key.name;
    let error = |message| Err(SyntaxError::new(file.locate(item.key.span), message));
    let Some(labels) = label_count(name) else {
        return error(format!("Terraform 0.11 has no block of type {name:?}"));
    };
    let blocks = item.blocks(labels);
    if blocks.is_empty() && !hcl1::is_json(&file.text) {
        return error(format!(
            "a {name} block takes {labels} label(s), then a body in braces"
        ));
    }
    Ok(blocks)
}

/// Fails on the first interpolation that 0.11 cannot parse, and on blocks that only 0.12 has.
fn check_block(file: &Arc<SourceFile>, block: &Block) -> Result<(), SyntaxError> {
    let kind = block.item.key.name.as_str();
    let mut error = None;
    for item in &block.body.items {
        let name = item.key.name.as_str();
        let is_modern = match kind {
            "terraform" => matches!(name, "required_providers" | "cloud"),
            "variable" => !matches!(name, "type" | "default" | "description"),
            "resource" | "data" => {
                name == "for_each" || name == "dynamic" && !item.labels.is_empty()
            }
            _ => false,
        };
        if is_modern {
            let message = format!("Terraform 0.11 has no {name:?} in a {kind} block");
            return Err(SyntaxError::new(file.locate(item.key.span), message));
        }
        if matches!(
            (kind, name),
            ("variable" | "terraform", _) | ("output", "description")
        ) {
            continue;
        }
        item.value.each_text(&mut |text| {
            if let (Some(Err(fault)), None) = (&text.template, &error) {
                let place = file.locate(text.in_file(Span::at(fault.offset)));
                error = Some(SyntaxError::new(place, &fault.message));
            }
        });
    }
    error.map_or(Ok(()), Err)
}

fn declare(file: &Arc<SourceFile>, block: &Block, outline: &mut Outline) {
    let body = block.body;
    let setting = |name: &str| {
        let value = body.get(name)?;
        let text = value.as_str().unwrap_or_else(|| value.span.of(&file.text));
        Some(Setting {
            value: text.to_owned(),
            location: file.locate(value.span),
        })
    };
    let key = block.labels.last().copied().unwrap_or(&block.item.key);
    let (name, location) = (key.name.clone(), file.locate(key.span));
    match block.item.key.name.as_str() {
        kind @ ("resource" | "data") => outline.resources.push(Resource {
            mode: if kind == "data" {
                Mode::Data
            } else {
                Mode::Managed
            },
            type_name: block.labels[0].name.clone(),
            name,
            counted: body.get("count").is_some(),
            provider: setting("provider").filter(|provider| !provider.value.is_empty()),
            location,
        }),
        "module" => {
            let (source, version) = (setting("source"), setting("version"));
            outline.module_calls.push(ModuleCall {
                name,
                source,
                version,
                location,
            });
        }
        "variable" => {
            let has_default = body.get("default").is_some();
            outline.variables.push(Variable {
                name,
                has_default,
                takes: None,
                location,
            });
        }
        "output" => outline.outputs.push(Named { name, location }),
        "provider" => {
            let argument = setting("alias");
            let alias = Setting {
                value: whole_alias(&name, argument.as_ref().map_or("", |alias| &alias.value)),
                location: argument.map_or(location.clone(), |alias| alias.location),
            };
            outline.providers.push(ProviderConfig {
                name: provider_label(&name).0.to_owned(),
                alias: (!alias.value.is_empty()).then_some(alias),
                version: setting("version"),
                location,
            });
        }
        "locals" => outline.locals.extend(body.items.iter().map(|item| Named {
            name: item.key.name.clone(),
            location: file.locate(item.key.span),
        })),
        "terraform" => {
            if let Some(constraint) = setting("required_version") {
                outline.required_versions.push(constraint);
            }
            for backend in body.blocks("backend", 1) {
                let kind = backend.labels[0];
                let (settings, location) = (settings(backend.body), file.locate(kind.span));
                outline.backend = Some(Backend {
                    kind: kind.name.clone(),
                    settings,
                    location,
                });
            }
        }
        _ => {}
    }
}

pub(super) fn settings(body: &Body) -> serde_json::Map<String, serde_json::Value> {
    body.items
        .iter()
        .map(|item| (item.key.name.clone(), to_json(&item.value)))
        .collect()
}

fn to_json(value: &Value) -> serde_json::Value {
    match &value.kind {
        Kind::Bool(truth) => (*truth).into(),
        Kind::Int(number) => (*number).into(),
        Kind::Float(number) => (*number).into(),
        Kind::Text(text) => text.value.as_str().into(),
        Kind::List(values) => values.iter().map(to_json).collect(),
        Kind::Object(body) => settings(body).into(),
    }
}

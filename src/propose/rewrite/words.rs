//! Arguments that name things: `depends_on`, `ignore_changes`, `provider` and `providers`.

use std::collections::HashSet;

use super::code::{Code, attribute_step};
use super::reference::is_digits;
use super::role::Role;
use super::schema::{Member, Schema};
use super::writer::Writer;
use crate::config::ModuleId;
use crate::config::reference::Symbol;
use crate::config::schema::Type;
use crate::propose::{Resolution, rules};
use crate::syntax::hcl1::{Body, Item, Value};
use crate::syntax::is_identifier;

impl<'a> Writer<'a> {
    pub fn depends_on(&mut self, item: &Item) -> Role<'a> {
        let word = |element: &Value| match element.as_str().and_then(Symbol::starting) {
            Some((symbol, _)) => vec![self.renamed(symbol)],
            None => vec![element.span.of(&self.source.text).to_owned()],
        };
        Role::Words(item.value.elements().iter().map(word).collect())
    }

    /// A provider configuration of `module`, such as `aws.west`.
    pub fn provider_word(&mut self, module: Option<ModuleId>, text: &str) -> String {
        let Some(symbol @ Symbol::ProviderAlias { provider, alias }) = Symbol::provider(text)
        else {
            return text.to_owned();
        };
        let alias = module.map_or(alias, |module| self.know.names.of(module, symbol));
        if !is_identifier(alias) {
            let message =
                format!("0.12 rejects the alias in {text}, and no block of its module declares it");
            self.report(
                &rules::UNSUPPORTED,
                Resolution::Manual,
                message,
                "Add a provider block with this alias there.",
            );
        }
        format!("{provider}.{alias}")
    }

    pub fn passed_providers(&mut self, callee: Option<ModuleId>, group: &[&Item]) -> Role<'a> {
        let pairs = group
            .iter()
            .filter_map(|item| item.value.as_object())
            .flat_map(|body| &body.items)
            .map(|pair| {
                let ours = pair.value.as_str().unwrap_or_default();
                (
                    self.provider_word(callee, &pair.key.name),
                    self.provider_word(Some(self.module.id), ours),
                )
            });
        Role::WordMap(pairs.collect())
    }

    /// In 0.11 each entry is a prefix of flat attribute names; in 0.12 it is the path of one value.
    pub fn ignore_changes(&mut self, item: &Item) -> Role<'a> {
        let entries = item.value.elements();
        if entries
            .iter()
            .any(|entry| matches!(entry.as_str(), Some("*" | "")))
        {
            return Role::Word("all".to_owned());
        }
        let Some((symbol, body)) = self.resource else {
            return Role::Inert;
        };
        let schema = self.know.schema(self.module.id, symbol);
        let mut seen = HashSet::new();
        let words = entries.iter().map(|entry| {
            self.at = entry.span;
            let prefix = entry.as_str().unwrap_or_default();
            let mut paths = self.ignored_paths(prefix, schema, body);
            if paths != [prefix] {
                self.changed(
                    &rules::IGNORE_CHANGES,
                    "0.11 ignored the flat attributes that start with this text",
                );
            }
            paths.retain(|path| seen.insert(path.clone()));
            paths
        });
        Role::Words(words.collect())
    }

    fn ignored_paths(&mut self, prefix: &str, schema: Option<Schema>, body: &Body) -> Vec<String> {
        let member = |name: &str| schema.and_then(|schema| schema.member(name));
        let exists = |name: &str| {
            is_identifier(name)
                && (member(name).is_some() || !matches!(schema, Some(Schema::Provided(_))))
        };
        let Some((name, rest)) = prefix.split_once('.') else {
            let longer = body
                .items
                .iter()
                .map(|item| item.key.name.as_str())
                .filter(|name| name.starts_with(prefix));
            let is_meta = |name: &str| {
                matches!(
                    name,
                    "connection"
                        | "count"
                        | "depends_on"
                        | "lifecycle"
                        | "provider"
                        | "provisioner"
                )
            };
            let mut names: Vec<&str> = [prefix]
                .into_iter()
                .chain(longer)
                .filter(|name| exists(name) && !is_meta(name))
                .collect();
            names.dedup();
            return names.into_iter().map(str::to_owned).collect();
        };
        let nested = || {
            body.all(name)
                .flat_map(|item| item.value.elements())
                .filter_map(Value::as_object)
        };
        let (index, inner) = rest.split_once('.').unwrap_or((rest, ""));
        let paths = match member(name) {
            _ if !exists(name) => vec![],
            _ if rest.is_empty() => vec![String::new()],
            // The number of elements alone, and a star, which stood for itself, never hid a change.
            _ if matches!(index, "%" | "#" | "*") => vec![],
            _ if is_digits(index)
                && !matches!(member(name), Some(Member::Argument(Type::Map(_)))) =>
            {
                let is_set = schema
                    .and_then(|s| s.shape_of(name))
                    .is_some_and(|shape| matches!(shape, super::shape::Shape::Set(_)));
                let inner_schema = match member(name) {
                    Some(Member::Blocks { schema, .. }) => Some(schema),
                    _ => None,
                };
                if is_set || index.len() > 3 {
                    self.doubt(
                        &rules::IGNORE_CHANGES,
                        "0.12 cannot name one element of a set, so it ignores them all",
                    );
                    vec![String::new()]
                } else if inner.is_empty() {
                    vec![format!("[{index}]")]
                } else {
                    let empty = Body::default();
                    let block = index
                        .parse()
                        .ok()
                        .and_then(|position| nested().nth(position))
                        .unwrap_or(&empty);
                    self.ignored_paths(inner, inner_schema, block)
                        .iter()
                        .map(|path| format!("[{index}].{path}"))
                        .collect()
                }
            }
            Some(Member::Blocks { .. })
                if schema
                    .and_then(|s| s.shape_of(name))
                    .is_some_and(|shape| shape.is_list()) =>
            {
                vec![]
            }
            Some(Member::Blocks { .. }) => vec![attribute_step(rest)],
            Some(Member::Argument(ty)) if !matches!(ty, Type::Map(_)) => vec![],
            _ => {
                let longer = nested()
                    .flat_map(|map| &map.items)
                    .map(|item| item.key.name.as_str());
                let keys = [rest]
                    .into_iter()
                    .chain(longer.filter(|key| key.starts_with(rest) && *key != rest));
                keys.map(|key| format!("[{}]", Code::string(key).text))
                    .collect()
            }
        };
        paths
            .into_iter()
            .map(|path| format!("{name}{path}"))
            .collect()
    }
}

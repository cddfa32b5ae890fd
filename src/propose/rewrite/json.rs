//! Files in JSON, which are edited in place.

use serde_json::json;

use super::code::Code;
use super::dynamic::Dynamic;
use super::overrides::Placement;
use super::role::{Addition, Context, Role};
use super::schema::Schema;
use super::value::Want;
use super::variable_locals::VariableLocal;
use super::writer::{Reading, Writer};
use crate::config::legacy::label_count;
use crate::propose::rules;
use crate::syntax::hcl1::{Block, Body, Item, Key, Kind, Value};
use crate::syntax::{Edit, Span};

/// A JSON file's writer, with the edits so far.
pub struct JsonWriter<'w, 'a> {
    pub writer: &'w mut Writer<'a>,
    pub edits: Vec<Edit>,
}

impl<'a> JsonWriter<'_, 'a> {
    /// A configuration file. Blocks that cannot stay in it are added to `moved`, in the native syntax.
    pub fn file(&mut self, body: &'a Body, placement: &Placement, moved: &mut Vec<String>) {
        let mut top = Top {
            placement,
            moved,
            labels: Vec::new(),
            locals: Vec::new(),
        };
        let kept = body.items.iter().map(|item| {
            (
                item.span(),
                item.key.name != "atlas" && self.top_blocks(item, &item.value, &mut top),
            )
        });
        let kept = kept.collect();
        self.prune(kept);
        self.add_locals(body, top.locals);
    }

    fn add_locals(&mut self, file: &Body, locals: Vec<VariableLocal>) {
        let members = locals
            .iter()
            .map(|local| (local.name.as_str(), json!(format!("${{{}}}", local.value))));
        if let Some(block) = file.blocks("locals", 0).next() {
            self.insert(
                block.body,
                members.map(|(name, value)| (name, value.to_string())),
            );
        } else if !locals.is_empty() {
            self.insert(
                file,
                [("locals", serde_json::Value::from_iter(members).to_string())].into_iter(),
            );
        }
    }

    /// Descends through a block type's labels. Says whether anything of `value` stays.
    fn top_blocks(&mut self, item: &'a Item, value: &'a Value, top: &mut Top<'_, 'a>) -> bool {
        let kept: Vec<(Span, bool)> = match &value.kind {
            Kind::List(values) => values
                .iter()
                .map(|value| (value.span, self.top_blocks(item, value, top)))
                .collect(),
            Kind::Object(body) if Some(top.labels.len()) == label_count(&item.key.name) => {
                return self.top_block(
                    &Block {
                        item,
                        labels: top.labels.clone(),
                        body,
                    },
                    top,
                );
            }
            Kind::Object(body) => (body.items.iter())
                .map(|inner| {
                    top.labels.push(&inner.key);
                    let stays = self.top_blocks(item, &inner.value, top);
                    top.labels.pop();
                    (inner.span(), stays)
                })
                .collect(),
            _ => Vec::new(),
        };
        let stays = kept.iter().any(|(_, stays)| *stays);
        if stays {
            self.prune(kept);
        }
        stays
    }

    fn top_block(&mut self, block: &Block<'a>, top: &mut Top) -> bool {
        if !self.writer.place(block, top.placement) {
            top.moved.push(self.writer.top_block(block));
            return false;
        }
        let (context, symbol) = self.writer.enter(block);
        if let (Some(label), Some(symbol)) = (block.labels.last(), symbol) {
            self.rename(
                label,
                self.writer.know.names.of(self.writer.module.id, symbol),
            );
        }
        self.body(context, block.body);
        top.locals.extend(self.writer.variable_local(block));
        true
    }

    pub fn body(&mut self, context: Context<'a>, body: &Body) {
        let kept: Vec<_> = body
            .items
            .iter()
            .map(|item| (item.span(), self.item(context, item)))
            .collect();
        let addition = self.writer.additions(context, body);
        let mut added = match &addition {
            Some(Addition::Type(constraint)) => vec![("type", json!(constraint))],
            Some(Addition::Host(host)) => vec![("host", json!(format!("${{{host}}}")))],
            Some(Addition::Connection { host }) => {
                vec![("connection", json!({ "host": format!("${{{host}}}") }))]
            }
            Some(Addition::Overridden(names)) => names
                .iter()
                .map(|name| (name.as_str(), json!(null)))
                .collect(),
            None => Vec::new(),
        };
        // In JSON an argument of objects is never read as blocks, so each object needs every attribute.
        if let Context::Nested(Some(schema @ Schema::Object(_))) = context {
            let missing = schema
                .settable()
                .into_iter()
                .filter(|name| body.get(name).is_none());
            added.extend(missing.map(|name| (name, json!(null))));
        }
        self.insert(
            body,
            added
                .into_iter()
                .map(|(name, value)| (name, value.to_string())),
        );
        self.prune(kept);
    }

    /// Says whether the item stays.
    fn item(&mut self, context: Context<'a>, item: &Item) -> bool {
        self.writer.at = item.key.span;
        let value = &item.value;
        match self.writer.role(context, item, &[item]) {
            Role::Inert => return false,
            Role::Description => {}
            Role::Argument(want) => self.value(value, want),
            Role::Literal(want) => {
                let outer = std::mem::replace(&mut self.writer.reading, Reading::Literal);
                self.value(value, want);
                self.writer.reading = outer;
            }
            Role::Text(text) | Role::Word(text) => self.replace(value.span, &json!(text)),
            Role::EmptyMap => self.replace(value.span, &json!({})),
            Role::Words(words) => self.replace(value.span, &json!(words.concat())),
            Role::WordMap(pairs) => self.replace(value.span, &pairs.into_iter().collect()),
            Role::Provisioners => {
                item.blocks(1).iter().for_each(|block| {
                    self.body(Context::provisioner(&block.labels[0].name), block.body)
                });
            }
            Role::Blocks {
                context: Context::Nested(Some(schema)),
                ..
            } if value.elements().iter().any(|v| v.as_text().is_some()) => {
                let dynamics: Vec<_> = value
                    .elements()
                    .iter()
                    .map(|v| self.writer.dynamic(&item.key.name, v, schema))
                    .collect();
                self.edits.push(Edit::replace(
                    item.span(),
                    format!("\"dynamic\": {}", Dynamic::json(&dynamics)),
                ));
                return true;
            }
            Role::Blocks { labels, context } => {
                let wraps = matches!(context, Context::Nested(Some(Schema::Object(_))))
                    && value.as_object().is_some();
                self.wrapped(value, wraps, |json| {
                    item.blocks(labels)
                        .iter()
                        .for_each(|block| json.body(context, block.body))
                });
            }
        }
        self.writer.holds_template = false;
        self.writer.at = item.key.span;
        let name = self.writer.item_name(context, item);
        self.rename(&item.key, &name);
        true
    }

    fn value(&mut self, value: &Value, want: Want) {
        let interpolates = self.writer.reading != Reading::Literal;
        match &value.kind {
            Kind::Object(body) => self.wrapped(value, want.is_list(), |json| {
                let want = if want.is_list() { want.inner("") } else { want };
                for item in &body.items {
                    let key = json.writer.key(&item.key);
                    json.rename(
                        &item.key,
                        &if interpolates {
                            key.unquoted()
                        } else {
                            item.key.name.clone()
                        },
                    );
                    json.value(&item.value, want.inner(&item.key.name));
                }
            }),
            Kind::List(elements) if want.is_map() && elements.len() == 1 => {
                let inner = &elements[0];
                self.edits
                    .push(Edit::replace(value.span.start..inner.span.start, ""));
                self.edits
                    .push(Edit::replace(inner.span.end..value.span.end, ""));
                self.value(inner, want);
            }
            Kind::List(elements) if !interpolates || !want.is_map() && !self.splices(elements) => {
                for element in elements.iter() {
                    self.value(element, want.inner(""));
                }
            }
            _ => {
                let code = self.writer.value(&[value], want);
                self.replace(value.span, &to_json(&code, interpolates));
            }
        }
    }

    fn splices(&mut self, elements: &[Value]) -> bool {
        elements
            .iter()
            .filter(|element| element.as_object().is_none())
            .any(|element| {
                let shape = self.writer.scalar(element).shape;
                shape.is_list() || shape.is_undecided()
            })
    }

    /// Edits `value`, inside brackets if it `wraps`.
    fn wrapped(&mut self, value: &Value, wraps: bool, edit: impl FnOnce(&mut Self)) {
        self.edits
            .extend(wraps.then(|| Edit::insert(value.span.start, "[")));
        edit(self);
        self.edits
            .extend(wraps.then(|| Edit::insert(value.span.end, "]")));
    }

    fn rename(&mut self, key: &Key, name: &str) {
        if key.name != name {
            self.edits
                .push(Edit::replace(key.span, json!(name).to_string()));
        }
    }

    fn replace(&mut self, span: Span, new: &serde_json::Value) {
        if serde_json::from_str(span.of(&self.writer.source.text))
            .ok()
            .as_ref()
            != Some(new)
        {
            self.edits.push(Edit::replace(span, new.to_string()));
        }
    }

    /// Adds members at the start of an object, laid out as its first one is.
    pub fn insert<'n>(&mut self, body: &Body, members: impl Iterator<Item = (&'n str, String)>) {
        let first = body.items.first().map(|item| item.key.span.start);
        let blanks = first.map_or(" ", |first| {
            Span::new(body.span.start, first).of(&self.writer.source.text)
        });
        let mut members: Vec<String> = members
            .map(|(name, value)| format!("{blanks}{}: {value}", json!(name)))
            .collect();
        if !members.is_empty() {
            self.writer
                .tally(&rules::BLOCK_OR_ARGUMENT, "objects that gain members");
            members.extend(first.map(|_| String::new()));
            self.edits.push(Edit::insert(
                body.span.start,
                members.join(if blanks.is_empty() { ", " } else { "," }),
            ));
        }
    }

    /// Removes the members that do not stay, with their commas.
    fn prune(&mut self, members: Vec<(Span, bool)>) {
        let last_kept = members.iter().rposition(|(_, stays)| *stays);
        for (position, (span, _)) in members.iter().enumerate().filter(|(_, (_, stays))| !stays) {
            let removed = match position.checked_sub(1) {
                _ if last_kept > Some(position) => {
                    Span::new(span.start, members[position + 1].0.start)
                }
                Some(previous) => Span::new(members[previous].0.end, span.end),
                None => *span,
            };
            self.edits.push(Edit::replace(removed, ""));
        }
    }
}

struct Top<'t, 'a> {
    placement: &'t Placement<'t>,
    moved: &'t mut Vec<String>,
    labels: Vec<&'a Key>,
    locals: Vec<VariableLocal>,
}

/// An expression as a JSON value. Only where strings are interpolated is it a template.
fn to_json(code: &Code, interpolates: bool) -> serde_json::Value {
    match (&code.constant, &code.pieces) {
        (Some(_), None) => {
            serde_json::from_str(&code.text).unwrap_or_else(|_| json!(code.constant))
        }
        (Some(text), Some(_)) if !interpolates => json!(text),
        _ => json!(code.unquoted()),
    }
}

impl Writer<'_> {
    /// A literal value of either syntax, as JSON.
    pub fn literal_json(&mut self, value: &Value) -> serde_json::Value {
        match &value.kind {
            Kind::List(values) => values
                .iter()
                .map(|value| self.literal_json(value))
                .collect(),
            Kind::Object(body) => body
                .items
                .iter()
                .map(|item| (item.key.name.clone(), self.literal_json(&item.unlabelled())))
                .collect(),
            Kind::Text(text) => json!(text.value),
            _ => to_json(&self.value(&[value], Want::Stored), false),
        }
    }
}

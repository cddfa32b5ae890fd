//! Files and blocks in the native syntax.

use super::code::Code;
use super::entries::Entries;
use super::overrides::Placement;
use super::role::{Addition, Context, Role};
use super::value::Want;
use super::writer::{Reading, Writer};
use crate::config::legacy::label_count;
use crate::propose::rules;
use crate::syntax::Span;
use crate::syntax::hcl1::{Block, Body, Item, Kind, Value};

impl<'a> Writer<'a> {
    /// A configuration file, not yet indented. Blocks that cannot stay in it are added to `moved`.
    pub fn native_file(
        &mut self,
        body: &'a Body,
        placement: &Placement,
        moved: &mut Vec<String>,
    ) -> String {
        let (mut texts, mut end) = (Vec::new(), 0);
        for item in &body.items {
            let mut kept = Vec::new();
            self.at = item.key.span;
            if item.key.name == "atlas" {
                self.changed(
                    &rules::UNSUPPORTED,
                    "0.12 has no atlas block, which only `terraform push` read",
                );
                kept.push(self.commented_out(item.span()));
            }
            for block in item
                .blocks(label_count(&item.key.name).unwrap_or(0))
                .iter()
                .filter(|_| item.key.name != "atlas")
            {
                if self.place(block, placement) {
                    kept.push(self.top_block(block));
                } else {
                    moved.push(self.comments_above(end, item.span()) + &self.top_block(block));
                }
            }
            texts.push((!kept.is_empty()).then(|| kept.join("\n\n")));
            end = item.value.span.end;
        }
        let mut texts = texts.into_iter();
        self.items(&[body], |_, _, _| texts.next().flatten())
            .lines("")
    }

    pub fn top_block(&mut self, block: &Block<'a>) -> String {
        let (context, symbol) = self.enter(block);
        let mut labels: Vec<&str> = block
            .labels
            .iter()
            .map(|label| label.name.as_str())
            .collect();
        if let (Some(name), Some(symbol)) = (labels.last_mut(), symbol) {
            *name = self.know.names.of(self.module.id, symbol);
        }
        // Comments inside a default go where it is written first.
        let variable = self.know.variable(
            self.module.id,
            block.labels.first().map_or("", |label| &label.name),
        );
        let (written, local) = if variable.is_some_and(|variable| self.moves_default(variable)) {
            let local = self.variable_local(block);
            (self.block(block.item, &labels, context, block.body), local)
        } else {
            (
                self.block(block.item, &labels, context, block.body),
                self.variable_local(block),
            )
        };
        match local {
            Some(local) => format!("{written}\n\n{}", local.native()),
            None => written,
        }
    }

    fn block(&mut self, item: &Item, labels: &[&str], context: Context<'a>, body: &Body) -> String {
        self.at = item.key.span;
        if item.assigned && !self.is_json {
            self.tally(
                &rules::BLOCK_OR_ARGUMENT,
                "blocks and arguments in each other's form",
            );
        }
        let header = labels.iter().fold(item.key.name.clone(), |header, label| {
            header + " " + &Code::string(label).text
        });
        let mut entries = self.items(&[body], |writer, item, group| {
            writer.native_item(context, item, group)
        });
        self.at = item.key.span;
        match self.additions(context, body) {
            Some(Addition::Type(constraint)) => entries.push_first(format!("type = {constraint}")),
            Some(Addition::Host(host)) => entries.push_first(format!("host = {host}")),
            Some(Addition::Connection { host }) => {
                entries.push_last(format!("\nconnection {{\nhost = {host}\n}}"))
            }
            Some(Addition::Overridden(names)) => {
                for name in names.iter() {
                    entries.push_last(format!("{name} = null # Set in an override file.\n"))
                }
            }
            None => {}
        }
        entries.block(&header)
    }

    pub fn native_item(
        &mut self,
        context: Context<'a>,
        item: &Item,
        group: &[&Item],
    ) -> Option<String> {
        let value = match self.role(context, item, group) {
            Role::Inert => return Some(self.commented_out(item.span())),
            Role::Provisioners => return self.labelled_blocks(item, 1, None),
            Role::Blocks { labels: 0, context } => {
                return self.nested_blocks(item, &item.unlabelled(), context);
            }
            Role::Blocks { labels, context } => {
                return self.labelled_blocks(item, labels, Some(context));
            }
            _ if !std::ptr::eq(item, group[0]) => return None,
            Role::Argument(want) => self.argument(group, want).text,
            Role::Literal(want) => {
                self.reading_as(Reading::Literal, |writer| writer.argument(group, want))
                    .text
            }
            Role::Description => {
                self.is_prose = true;
                let code = self.reading_as(Reading::Literal, |writer| {
                    writer.argument(group, Want::Unchecked)
                });
                self.is_prose = false;
                code.text
            }
            Role::Text(text) => Code::string(&text).text,
            Role::EmptyMap => "{}".to_owned(),
            Role::Word(word) => self.unquoted(word),
            Role::Words(words) => {
                let list = self.word_list(&item.value, words).list("[", "]");
                self.unquoted(list)
            }
            Role::WordMap(pairs) => {
                let bodies: Vec<&Body> = group
                    .iter()
                    .filter_map(|item| item.value.as_object())
                    .collect();
                let mut pairs = pairs
                    .into_iter()
                    .map(|(key, value)| format!("{key} = {value}"));
                let object = self.items(&bodies, |_, _, _| pairs.next()).object();
                self.unquoted(object)
            }
        };
        self.holds_template = false;
        self.at = item.key.span;
        Some(format!("{} = {value}", self.item_name(context, item)))
    }

    fn unquoted(&mut self, text: String) -> String {
        self.tally(
            &rules::QUOTED_KEYWORD,
            "keywords, types and references in quotes",
        );
        text
    }

    fn word_list(&mut self, list: &Value, words: Vec<Vec<String>>) -> Entries {
        let (mut entries, mut end) = (Entries::default(), list.span.start);
        for (element, words) in list.elements().iter().zip(words) {
            entries.push_gap(self.gap(end, element.span.start));
            for word in words.into_iter() {
                entries.push(word);
            }
            end = element.span.end;
        }
        entries.close(self.gap(end, list.span.end));
        entries
    }

    /// Blocks with labels. Without a context they are provisioners, whose label decides theirs.
    fn labelled_blocks(
        &mut self,
        item: &Item,
        labels: usize,
        context: Option<Context<'a>>,
    ) -> Option<String> {
        let write = |block: Block| {
            let labels: Vec<&str> = block
                .labels
                .iter()
                .map(|label| label.name.as_str())
                .collect();
            self.block(
                item,
                &labels,
                context.unwrap_or_else(|| Context::provisioner(labels[0])),
                block.body,
            )
        };
        let blocks: Vec<String> = item.blocks(labels).into_iter().map(write).collect();
        (!blocks.is_empty()).then(|| blocks.join("\n\n"))
    }

    /// The blocks that an object, a list of them or an interpolation stands for.
    fn nested_blocks(
        &mut self,
        item: &Item,
        value: &Value,
        context: Context<'a>,
    ) -> Option<String> {
        match (&value.kind, context) {
            (Kind::Object(body), _) => Some(self.block(item, &[], context, body)),
            (Kind::List(elements), _) => {
                if elements.is_empty() {
                    self.changed(
                        &rules::BLOCK_OR_ARGUMENT,
                        "an empty list of blocks is written as no block",
                    );
                }
                let (mut blocks, mut end) = (Vec::new(), value.span.start);
                for element in elements {
                    let comments = self.stray_comments(Span::new(end, element.span.start));
                    blocks.push(
                        comments
                            + self
                                .nested_blocks(item, element, context)
                                .unwrap_or_default()
                                .trim_start(),
                    );
                    end = element.span.end;
                }
                (!blocks.is_empty()).then(|| format!("\n{}", blocks.join("\n\n")))
            }
            (_, Context::Nested(Some(schema))) => Some(format!(
                "\n{}",
                self.dynamic(&item.key.name, value, schema).native()
            )),
            _ => Some(format!("{} = {}", item.key.name, self.scalar(value).text)),
        }
    }
}

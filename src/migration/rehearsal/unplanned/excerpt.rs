//! Copies probes, and the variables, locals and outputs that they need, into blocks that need no provider.

use std::collections::HashMap;

use super::files::{BlockKind, Blocks, Written};
use super::literal;
use super::objects::key_of;
use super::side::{Probe, Reads, Side};
use crate::config::Dialect;
use crate::migration::disk;
use crate::migration::rehearsal::expressions::{Arguments, Expression, Reference, Target};
use crate::secrets::is_secret_name;
use crate::state::{Address, Key, ModulePath};
use crate::syntax::{Edit, Span, apply_edits};

/// A longer chain of references is not followed.
const MOST_DEPTH: usize = 100;

pub struct Excerpt<'a> {
    side: &'a Side<'a>,
    pub blocks: Blocks,
    /// What each copied block reads, by its module and a text such as `var.name`. `None` if it cannot be evaluated.
    copied: HashMap<(ModulePath, String), Option<Reads>>,
    /// The name of the local that has been made for each value that is written out.
    values: HashMap<(ModulePath, String), String>,
    /// By resource and the words after it, the reference that stands for it and what that reads.
    resources: HashMap<(Address, String), (String, Reads)>,
    depth: usize,
}

impl<'a> Excerpt<'a> {
    pub fn new(side: &'a Side<'a>) -> Self {
        let mut excerpt = Self {
            side,
            blocks: Blocks::default(),
            copied: HashMap::new(),
            values: HashMap::new(),
            resources: HashMap::new(),
            depth: 0,
        };
        // After 0.11, a -var for a variable that is not declared is an error.
        let root = ModulePath::default();
        if side.dialect == Dialect::Modern
            && let Some(module) = side.modules.get(&root)
        {
            for name in module.variables.keys() {
                excerpt.variable(&root, name, &mut Reads::default());
            }
        }
        excerpt
    }

    /// The probe's expression as the excerpt has to have it. `None` if it needs something that has no value yet.
    pub fn write(&mut self, probe: &Probe, reads: &mut Reads) -> Option<Written> {
        self.expression(
            &probe.module,
            probe.instance.as_ref(),
            probe.expression,
            reads,
        )
    }

    fn expression(
        &mut self,
        module: &ModulePath,
        instance: Option<&Address>,
        expression: &Expression,
        reads: &mut Reads,
    ) -> Option<Written> {
        if expression.is_unclear {
            return None;
        }
        let mut edits = Vec::new();
        for call in &expression.calls {
            let name = Span::new(call.span.start, call.span.start + call.name.len());
            match call.name.as_str() {
                "timestamp" | "plantimestamp" => {
                    edits.push(Edit::replace(
                        call.span,
                        self.text_value(module, "2020-02-03T04:05:06Z"),
                    ));
                }
                "uuid" => {
                    let value = self.text_value(module, "01234567-89ab-cdef-0123-456789abcdef");
                    edits.push(Edit::replace(call.span, value));
                }
                "bcrypt" => return None,
                // Passwords and keys are often kept in files.
                "file" | "filebase64" => reads.secret = true,
                // Terraform would refuse to give out a marked value. Without the name, parentheses are left.
                "sensitive" | "nonsensitive" => {
                    reads.secret = true;
                    edits.push(Edit::replace(name, ""));
                }
                _ => {}
            }
        }
        for reference in &expression.references {
            edits.extend(self.reference(module, instance, reference, reads)?);
        }
        let start = expression.location.span.start;
        for edit in &mut edits {
            edit.span = Span::new(
                edit.span.start.checked_sub(start)?,
                edit.span.end.checked_sub(start)?,
            );
        }
        Some(written(
            expression,
            apply_edits(expression.location.text(), edits).ok()?,
        ))
    }

    /// Provides what a reference names, and gives the edit that it needs, if any.
    fn reference(
        &mut self,
        module: &ModulePath,
        instance: Option<&Address>,
        reference: &Reference,
        reads: &mut Reads,
    ) -> Option<Option<Edit>> {
        let side = self.side;
        let (target, used) = reference.target(module)?;
        let rest = reference.words_after(used);
        let replacement = match target {
            Target::Variable(name) => return self.variable(module, name, reads).map(|()| None),
            Target::Local(name) => return self.local(module, name, reads).map(|()| None),
            Target::Output { call, name } => {
                return self.output(&module.child(call), name, reads).map(|()| None);
            }
            Target::RootFolder => {
                reads.folder = true;
                return Some(None);
            }
            Target::ModuleFolder => {
                reads.folder = true;
                let dir = &side.modules.get(module)?.dir;
                match side.dialect {
                    Dialect::Legacy => self.text_value(module, dir.to_str()?),
                    Dialect::Modern => {
                        self.text_value(module, disk::relative(&side.folder, dir).to_str()?)
                    }
                }
            }
            Target::Workspace => {
                self.text_value(module, &side.planner.scope.deployment.id.workspace)
            }
            Target::Resource(resource) => self.resource(resource, &rest, reads)?,
            Target::Instance => self.value(module, side.instance_value(instance?, &rest, reads)?),
            Target::CountIndex => match key_of(instance?) {
                Key::Index(index) => format!("({index})"),
                Key::Name(_) => return None,
            },
            Target::EachKey => self.text_value(module, key_name(instance?)?),
            Target::EachValue => self.each_value(instance?, reads)?,
        };
        let span = match side.dialect {
            Dialect::Legacy => reference.span,
            Dialect::Modern => reference.start(used),
        };
        Some(Some(Edit::replace(span, replacement)))
    }

    /// Each instance of one resource may read all instances of another, so the value is written only once.
    fn resource(&mut self, resource: Address, rest: &[&str], reads: &mut Reads) -> Option<String> {
        let key = (resource, rest.join("."));
        if !self.resources.contains_key(&key) {
            let mut own = Reads::default();
            let value = self.side.resource_value(&key.0, rest, &mut own)?;
            let reference = self.value(&key.0.module, value);
            self.resources.insert(key.clone(), (reference, own));
        }
        let (reference, own) = self.resources.get(&key)?;
        reads.add(own);
        Some(reference.clone())
    }

    fn variable(&mut self, module: &ModulePath, name: &str, reads: &mut Reads) -> Option<()> {
        self.once(module, format!("var.{name}"), reads, |this, reads| {
            let side = this.side;
            let declared = side.modules.get(module)?.variables.get(name)?;
            reads.secret = is_sensitive(declared)
                || side
                    .planner
                    .scope
                    .context
                    .secrets
                    .is_secret_setting(name, "");
            if let Some((caller, given)) = side.modules.given(module, name) {
                let value = this.expression(&caller, None, given, reads)?;
                let call = &module.0.last()?.name;
                this.blocks
                    .block(&caller, BlockKind::Module, call)
                    .insert(name.to_owned(), value);
            }
            let block = this.blocks.block(module, BlockKind::Variable, name);
            for argument in ["type", "default", "nullable"] {
                if let Some(value) = declared.get(argument) {
                    block.insert(
                        argument.to_owned(),
                        written(value, value.location.text().to_owned()),
                    );
                }
            }
            Some(())
        })
    }

    fn local(&mut self, module: &ModulePath, name: &str, reads: &mut Reads) -> Option<()> {
        self.once(module, format!("local.{name}"), reads, |this, reads| {
            let value = this.expression(
                module,
                None,
                this.side.modules.get(module)?.locals.get(name)?,
                reads,
            )?;
            this.blocks.add_local(module, name, value);
            Some(())
        })
    }

    fn output(&mut self, module: &ModulePath, name: &str, reads: &mut Reads) -> Option<()> {
        self.once(module, format!("output.{name}"), reads, |this, reads| {
            let declared = this.side.modules.get(module)?.outputs.get(name)?;
            reads.secret = is_sensitive(declared);
            let value = this.expression(module, None, declared.get("value")?, reads)?;
            this.blocks
                .block(module, BlockKind::Output, name)
                .insert("value".to_owned(), value);
            Some(())
        })
    }

    fn each_value(&mut self, instance: &Address, reads: &mut Reads) -> Option<String> {
        let (module, name) = (
            &instance.module,
            format!("tfuplift_each_{}_{}", instance.type_name, instance.name),
        );
        self.once(
            module,
            format!("for_each of {}", instance.resource()),
            reads,
            |this, reads| {
                let for_each = this.side.modules.resource(instance)?.for_each.as_ref()?;
                let value = this.expression(module, None, for_each, reads)?;
                this.blocks.add_local(module, &name, value);
                Some(())
            },
        )?;
        let key = literal::text(key_name(instance)?);
        // A set has no index.
        Some(self.value(
            module,
            format!("{{ for key, value in local.{name} : key => value }}[{key}]"),
        ))
    }

    /// Calls `copy` unless it has been called for this name, and adds what the copied block reads.
    fn once(
        &mut self,
        module: &ModulePath,
        name: String,
        reads: &mut Reads,
        copy: impl FnOnce(&mut Self, &mut Reads) -> Option<()>,
    ) -> Option<()> {
        let key = (module.clone(), name);
        if !self.copied.contains_key(&key) && self.depth < MOST_DEPTH {
            // A cycle finds this.
            self.copied.insert(key.clone(), None);
            let mut own = Reads::default();
            self.depth += 1;
            let is_copied = copy(self, &mut own).is_some();
            self.depth -= 1;
            own.secret |= is_secret_name(&key.1);
            self.copied.insert(key.clone(), is_copied.then_some(own));
        }
        reads.add(self.copied.get(&key)?.as_ref()?);
        Some(())
    }

    fn text_value(&mut self, module: &ModulePath, text: &str) -> String {
        self.value(module, literal::text(text))
    }

    /// A reference to a local with this expression. Unlike the expression, it can stand in any kind of string.
    fn value(&mut self, module: &ModulePath, expression: String) -> String {
        let count = self.values.len();
        let name = self
            .values
            .entry((module.clone(), expression))
            .or_insert_with_key(|(_, expression)| {
                let text = match self.side.dialect {
                    Dialect::Legacy => format!("\"${{{expression}}}\""),
                    Dialect::Modern => expression.clone(),
                };
                let name = format!("tfuplift_value_{count}");
                self.blocks.add_local(module, &name, Written::Native(text));
                name
            });
        format!("local.{name}")
    }
}

fn written(expression: &Expression, text: String) -> Written {
    if expression.is_json() {
        Written::Json(text)
    } else {
        Written::Native(text)
    }
}

fn key_name(instance: &Address) -> Option<&str> {
    if let Some(Key::Name(name)) = &instance.key {
        Some(name)
    } else {
        None
    }
}

pub fn is_sensitive(block: &Arguments) -> bool {
    block
        .get("sensitive")
        .is_some_and(|value| !value.location.text().contains("false"))
}

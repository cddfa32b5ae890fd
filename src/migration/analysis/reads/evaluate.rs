//! Works out a value from literals, variables, locals and the workspace. Anything else has no known value.

use std::cell::Cell;
use std::path::Path;

use serde_json::Value;

use super::functions::{self, text_of};
use super::proposed::ParsedFile;
use crate::syntax::hcl2::{Expr, Kind, TraversalStep};

/// Locals can refer to themselves, or double at each step.
const MOST_STEPS: usize = 2_000;
const MOST_DEPTH: usize = 100;

/// What holds throughout one deployment.
pub struct Run<'a> {
    pub stack: &'a Path,
    pub workspace: &'a str,
    /// The values of the root's variables, in the order in which later ones win.
    pub values: Vec<RootValue<'a>>,
    pub steps: Cell<usize>,
    pub depth: Cell<usize>,
}

pub enum RootValue<'a> {
    Text(&'a str, &'a str),
    File(ParsedFile),
}

/// One call of a module, or the root.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub run: &'a Run<'a>,
    pub dir: &'a Path,
    pub files: &'a [ParsedFile],
    /// The caller, and its name for this call.
    pub caller: Option<(&'a Scope<'a>, &'a str)>,
}

/// An expression, with the file that its spans are in.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub file: &'a ParsedFile,
    pub expr: &'a Expr,
}

impl<'a> Written<'a> {
    pub fn part(self, expr: &'a Expr) -> Self {
        Self { expr, ..self }
    }
}

impl<'a> Scope<'a> {
    /// The argument of the blocks with this kind and labels. An override file's wins.
    pub fn argument(&self, kind: &str, labels: &[&str], name: &str) -> Option<Written<'a>> {
        for file in self.files.iter().rev() {
            for block in file.body.blocks(kind) {
                if block.labels.iter().map(|label| &label.text).eq(labels)
                    && let Some(expr) = block.body.get(name)
                {
                    return Some(Written { file, expr });
                }
            }
        }
        None
    }

    /// The value of a whole argument, which gets an allowance of steps of its own.
    pub fn value(&self, written: Written) -> Option<Value> {
        self.run.steps.set(0);
        self.evaluate(written)
    }

    fn evaluate(&self, written: Written) -> Option<Value> {
        let Run { steps, depth, .. } = self.run;
        steps.set(steps.get() + 1);
        if steps.get() > MOST_STEPS || depth.get() > MOST_DEPTH {
            return None;
        }
        depth.set(depth.get() + 1);
        let value = self.by_kind(written);
        depth.set(depth.get() - 1);
        value
    }

    fn by_kind(&self, written: Written) -> Option<Value> {
        let of = |expr: &Expr| self.evaluate(written.part(expr));
        Some(match &written.expr.kind {
            Kind::Scalar(value) => value.clone(),
            Kind::Text(text) => text.as_str().into(),
            Kind::Template(parts) => match &parts[..] {
                [only] => of(only)?,
                _ => {
                    let texts = parts.iter().map(|part| text_of(&of(part)?));
                    texts.collect::<Option<String>>()?.into()
                }
            },
            Kind::List(items) => items.iter().map(of).collect::<Option<_>>()?,
            Kind::Object(entries) => {
                let entry = |(key, value): &(Expr, Expr)| Some((text_of(&of(key)?)?, of(value)?));
                entries.iter().map(entry).collect::<Option<_>>()?
            }
            Kind::Parenthesized(inner) => of(inner)?,
            Kind::Reference(first, steps) => {
                let (name, rest) = steps.split_first()?;
                let start = self.named(&first.text, &name.name()?.text)?;
                self.follow(start, rest, written)?
            }
            Kind::Traversal(base, steps) => self.follow(of(base)?, steps, written)?,
            Kind::Call(call) if !call.expands => {
                let arguments: Option<Vec<Value>> = call.arguments.iter().map(of).collect();
                functions::call(&call.name.text, &arguments?)?
            }
            Kind::Conditional(parts) => {
                let [condition, yes, no] = &parts[..] else {
                    return None;
                };
                match text_of(&of(condition)?)?.as_str() {
                    "true" => of(yes)?,
                    "false" => of(no)?,
                    _ => return None,
                }
            }
            Kind::Operation(operands) => {
                let [left, right] = &operands[..] else {
                    return None;
                };
                let between = written
                    .file
                    .source
                    .text
                    .get(left.span.end..right.span.start)?;
                functions::operate(between.trim(), &of(left)?, &of(right)?)?
            }
            Kind::Call(_) | Kind::Bound(_) | Kind::For(_) => return None,
        })
    }

    fn named(&self, kind: &str, name: &str) -> Option<Value> {
        match (kind, name) {
            ("var", _) => self.variable(name),
            ("local", _) => self.evaluate(self.argument("locals", &[], name)?),
            ("terraform", "workspace") => Some(self.run.workspace.into()),
            ("path", "module") => Some(self.dir.to_str()?.into()),
            ("path", "root" | "cwd") => Some(self.run.stack.to_str()?.into()),
            _ => None,
        }
    }

    fn variable(&self, name: &str) -> Option<Value> {
        if let Some((caller, call)) = self.caller {
            if let Some(given) = caller.argument("module", &[call], name) {
                return caller.evaluate(given);
            }
        } else {
            for source in self.run.values.iter().rev() {
                match source {
                    RootValue::Text(own, text) if *own == name => return Some((*text).into()),
                    RootValue::Text(..) => {}
                    RootValue::File(file) => {
                        if let Some(expr) = file.body.get(name) {
                            return self.evaluate(Written { file, expr });
                        }
                    }
                }
            }
        }
        self.evaluate(self.argument("variable", &[name], "default")?)
    }

    fn follow(&self, mut value: Value, steps: &[TraversalStep], written: Written) -> Option<Value> {
        for step in steps {
            let key = match step {
                TraversalStep::Attribute(name) => name.text.clone(),
                TraversalStep::Index(key) => text_of(&self.evaluate(written.part(key))?)?,
                TraversalStep::Splat => return None,
            };
            value = functions::item(&value, &key)?.clone();
        }
        Some(value)
    }
}

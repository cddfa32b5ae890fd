//! A file with the settings of Terragrunt 0.18 or earlier: what may stand where, and the calls in its strings.

use std::path::Path;
use std::sync::Arc;

use super::builtins::OLD_NAMES;
use super::files::World;
use super::form::{KEY, OLDEST_FILE};
use crate::syntax::hcl1::{self, Body, Item, Value};
use crate::syntax::hil::{ExprKind, Part};
use crate::syntax::{Location, SourceFile, Span, SyntaxError};

pub struct OldFile {
    pub source: Arc<SourceFile>,
    /// The whole file.
    pub body: Body,
}

/// What an item is, which HCL 1's syntax does not tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Setting,
    Block,
    LabelledBlock,
    /// `lock`, which has had no effect since Terraform locks states itself.
    Obsolete,
}

/// A part of a string.
#[derive(Clone, PartialEq, Eq)]
pub enum Piece {
    Text(String),
    /// A function, by its name today, and its arguments.
    Call(&'static str, Vec<String>),
}

impl OldFile {
    pub fn read(path: &Path, world: &World) -> Result<Self, SyntaxError> {
        Self::parse(world.read(path)?)
    }

    pub fn parse(source: Arc<SourceFile>) -> Result<Self, SyntaxError> {
        let body = hcl1::parse(&source).map_err(crate::config::explain)?;
        let file = Self { source, body };
        if let Some(second) = file.body.all(KEY).nth(1) {
            return Err(file.error(second.key.span, "the settings are here a second time"));
        }
        Ok(file)
    }

    /// The entry `terragrunt = { … }`. The oldest form has none.
    pub fn entry(&self) -> Option<&Item> {
        self.body.all(KEY).next()
    }

    pub fn settings(&self) -> Result<&Body, SyntaxError> {
        if self.source.name().ends_with(OLDEST_FILE) {
            return Ok(&self.body);
        }
        let body = self.entry().and_then(|item| item.value.as_object());
        let whole = || Location::whole(&self.source.path);
        body.ok_or_else(|| SyntaxError::new(whole(), "this file has no `terragrunt = { … }`"))
    }

    pub fn error(&self, span: Span, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(self.source.locate(span), message)
    }

    /// The role of `item` in a block of the kind `parent`, which is empty for the outermost level.
    pub fn role(&self, parent: &str, item: &Item) -> Result<Role, SyntaxError> {
        Ok(match (parent, item.key.name.as_str()) {
            ("", "include" | "terraform" | "remote_state" | "dependencies") => Role::Block,
            ("", "lock") => Role::Obsolete,
            ("terraform", "extra_arguments" | "before_hook" | "after_hook") => Role::LabelledBlock,
            ("", "prevent_destroy" | "skip" | "iam_role")
            | ("include", "path")
            | ("terraform", "source")
            | ("remote_state", "backend" | "config")
            | ("dependencies", "paths")
            | ("before_hook" | "after_hook", "commands" | "execute" | "run_on_error")
            | (
                "extra_arguments",
                "commands" | "arguments" | "required_var_files" | "optional_var_files" | "env_vars",
            ) => Role::Setting,
            (_, name) => {
                let message = format!(
                    "Terragrunt 0.18 has no setting {name} in this place, and later releases reject \
                     what they do not know; move it or remove it"
                );
                return Err(self.error(item.key.span, message));
            }
        })
    }

    /// The blocks that `item` stands for.
    pub fn blocks<'a>(
        &self,
        item: &'a Item,
        role: Role,
    ) -> Result<Vec<hcl1::Block<'a>>, SyntaxError> {
        let labels = usize::from(role == Role::LabelledBlock);
        let blocks = item.blocks(labels);
        if blocks.is_empty() {
            let form = ["{ … }", "\"NAME\" { … }"][labels];
            let message = format!("write this as `{} {form}`", item.key.name);
            return Err(self.error(item.key.span, message));
        }
        Ok(blocks)
    }

    /// The parts of a string. 0.18 knew only calls, with quoted text as their arguments.
    pub fn pieces(&self, value: &Value) -> Result<Vec<Piece>, SyntaxError> {
        let Some(text) = value.as_text() else {
            return Err(self.error(value.span, "a string is expected here"));
        };
        if !text.value.contains("${") {
            return Ok(vec![Piece::Text(text.value.clone())]);
        }
        let invalid = || {
            let message = "Terragrunt 0.18 reads only a call of one of its functions in `${ }`, \
                           with plain strings as arguments";
            self.error(value.span, message)
        };
        let Some(Ok(template)) = &text.template else {
            return Err(invalid());
        };
        let mut pieces = Vec::new();
        for part in &template.parts {
            pieces.push(match part {
                Part::Literal(text) if !text.contains("${") => Piece::Text(text.clone()),
                Part::Literal(_) => return Err(invalid()),
                Part::Interpolation(expr) => call(&expr.kind).ok_or_else(invalid)?,
            });
        }
        Ok(pieces)
    }
}

fn call(expr: &ExprKind) -> Option<Piece> {
    let ExprKind::Call(name, arguments) = expr else {
        return None;
    };
    let (_, name) = OLD_NAMES.iter().find(|(old, _)| old == name)?;
    let mut texts = Vec::new();
    for argument in arguments {
        let ExprKind::Quoted(template) = &argument.kind else {
            return None;
        };
        let text = match template.parts.as_slice() {
            [] => "",
            [Part::Literal(text)] if *name == "get_env" => text.trim(),
            [Part::Literal(text)] => text,
            _ => return None,
        };
        texts.push(text.to_owned());
    }
    Some(Piece::Call(name, texts))
}

//! The local value that renders the same text as a `template_file`.

use super::expression::{edited_part, substitute};
use super::snippet::with_comments;
use crate::propose::check::{Document, ModuleContext, quoted};
use crate::syntax::hcl2::{self, Block, Expr, Kind};
use crate::syntax::{Edit, SourceFile, Span, apply_edits, layout};
use crate::version::Release;

const FIRST_WITH_TEMPLATESTRING: Release = Release::Terraform { major: 1, minor: 9 };

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// Only `rendered` is read, so the local value is the text.
    Text,
    /// It is used as a whole, so the local value is an object with `rendered`.
    Object,
}

pub struct Rendering<'a> {
    pub context: &'a ModuleContext<'a>,
    pub document: &'a Document,
    pub block: &'a Block,
    /// The name of the local value.
    pub local: &'a str,
    pub form: Form,
    /// Further edits inside the block.
    pub edits: Vec<Edit>,
}

impl Rendering<'_> {
    /// The `locals` block, or why there can be none.
    pub fn locals(&self) -> Result<String, &'static str> {
        let body = &self.block.body;
        if self.document.is_json() {
            return Err("it is written in JSON");
        }
        if body.get("depends_on").is_some() || !body.blocks.is_empty() {
            return Err("it waits for something, or has a nested block");
        }
        let mut lines = vec!["locals {".to_owned()];
        lines.extend(self.comments());
        let value = match (body.get("template"), body.get("filename")) {
            (Some(template), None) => match file_argument(template) {
                Some(path) => self.of_file(path)?,
                None => self.of_string(template, &mut lines)?,
            },
            (None, Some(path)) => self.of_file(path)?,
            _ => return Err("it has no single template"),
        };
        let value = match self.form {
            Form::Text => value,
            Form::Object => format!("{{\nrendered = {value}\n}}"),
        };
        lines.extend([
            format!("{} = {}", self.local, self.repeated(&value)),
            "}".to_owned(),
        ]);
        let text = layout::format(&lines.join("\n").replace("\r\n", "\n"));
        Ok(text
            .trim_end()
            .replace('\n', self.document.source.line_end()))
    }

    /// The comments between the block's arguments.
    fn comments(&self) -> Vec<String> {
        let (source, braces) = (&self.document.source.text, self.block.braces);
        let (mut start, mut gaps) = (braces.start + 1, Vec::new());
        for argument in &self.block.body.attributes {
            gaps.push(&source[start..argument.name.span.start]);
            start = argument.value.span.end;
        }
        gaps.push(&source[start..braces.end - 1]);
        let lines = gaps.into_iter().flat_map(str::lines).map(str::trim);
        lines
            .filter(|line| !line.is_empty())
            .map(str::to_owned)
            .collect()
    }

    /// The author's text, with the names that [`Self::repeated`] binds.
    fn text(&self, expr: &Expr) -> String {
        self.text_with(expr, expr.span, Vec::new())
    }

    fn text_with(&self, expr: &Expr, span: Span, mut edits: Vec<Edit>) -> String {
        let source = &self.document.source.text;
        for (word, name) in [
            ("count.index", "count_index"),
            ("each.key", "each_key"),
            ("each.value", "each_value"),
        ] {
            edits.extend(substitute(source, expr, word, name));
        }
        edits.extend(self.edits.iter().cloned());
        edited_part(source, span, edits).unwrap_or_else(|| span.of(source).to_owned())
    }

    fn repeated(&self, value: &str) -> String {
        let body = &self.block.body;
        let (before, after) = if value.contains('\n') {
            ("\n", "\n")
        } else {
            ("", "")
        };
        match (body.get("count"), body.get("for_each")) {
            (Some(count), _) => format!(
                "[{before}for count_index in range({}) : {value}{after}]",
                self.text(count)
            ),
            (_, Some(all)) => format!(
                "{{\nfor each_key, each_value in {} : each_key => {value}\n}}",
                self.text(all)
            ),
            _ => value.to_owned(),
        }
    }

    fn of_file(&self, path: &Expr) -> Result<String, &'static str> {
        let end = path
            .children()
            .last()
            .copied()
            .unwrap_or(path)
            .as_text()
            .unwrap_or_default();
        let name = end.rsplit('/').next().unwrap_or_default();
        let mut templates = Vec::new();
        // A path that is partly computed may lead to files that are not known.
        for file in self
            .context
            .data_files()
            .iter()
            .filter(|_| end.contains('/') || path.as_text().is_some())
        {
            if file.source.name() == name {
                let document = self.context.files.unparsed(&file.source, &file.source.path);
                refuse_unlike_escapes(&document.source.text)?;
                templates.push(hcl2::parse_template(&document.source).ok());
            }
        }
        let holds = |test: &dyn Fn(&Expr) -> bool| {
            !templates.is_empty() && templates.iter().all(|one| one.as_ref().is_some_and(test))
        };
        let call = format!(
            "templatefile({}, {})",
            self.text(path),
            self.variables(holds(&only_inserts))
        );
        Ok(if holds(&|template| !is_lone_value(template)) {
            call
        } else {
            format!("tostring({call})")
        })
    }

    /// The provider makes a string of each variable. That matters unless the template only inserts them.
    fn variables(&self, only_inserts: bool) -> String {
        let Some(vars) = self.block.body.get("vars") else {
            return "{}".to_owned();
        };
        if only_inserts {
            return self.text(vars);
        }
        if !matches!(vars.kind, Kind::Object(_)) {
            return format!(
                "{{ for name, value in {} : name => tostring(value) }}",
                self.text(vars)
            );
        }
        let mut edits = Vec::new();
        for (_, value) in vars.entries().iter().filter(|(_, value)| !is_string(value)) {
            edits.extend([
                Edit::insert(value.span.start, "tostring("),
                Edit::insert(value.span.end, ")"),
            ]);
        }
        self.text_with(vars, vars.span, edits)
    }

    fn of_string(&self, template: &Expr, lines: &mut Vec<String>) -> Result<String, &'static str> {
        let literal: Option<String> = match &template.kind {
            Kind::Template(parts) => parts.iter().map(Expr::as_text).collect(),
            _ => template.as_text().map(str::to_owned),
        };
        let written = self.document.text(template.span);
        refuse_unlike_escapes(written)?;
        // The tree keeps the margin of an indented heredoc.
        let is_exact = !written.starts_with("<<-");
        if let Some(text) = literal
            .filter(|_| is_exact)
            .and_then(|literal| self.inlined(&literal))
        {
            return Ok(text);
        }
        if self.context.inputs.target < FIRST_WITH_TEMPLATESTRING {
            return Err("its template is computed, and templatestring() needs Terraform 1.9");
        }
        // The function takes its template only as a reference.
        let (name, body) = (format!("{}_template", self.local), &self.block.body);
        lines.push(format!("{name} = {}", self.repeated(&self.text(template))));
        let key = match (body.get("count"), body.get("for_each")) {
            (Some(_), _) => "[count_index]",
            (_, Some(_)) => "[each_key]",
            _ => "",
        };
        Ok(format!(
            "templatestring(local.{name}{key}, {})",
            self.variables(false)
        ))
    }

    /// A template that only inserts variables, as a string with their values in it.
    fn inlined(&self, literal: &str) -> Option<String> {
        let template = hcl2::parse_template(&SourceFile::new("", literal)).ok()?;
        let (vars, source) = (self.block.body.get("vars"), &self.document.source.text);
        let has_comment = |(key, value): &(Expr, Expr)| {
            with_comments(source, key.span.to(value.span)) != key.span.to(value.span)
        };
        if vars.iter().flat_map(|vars| vars.entries()).any(has_comment) {
            return None;
        }
        if let [only] = template.children()[..]
            && is_variable(only)
        {
            let value = vars?.entry(&only.dotted())?;
            return Some(if is_string(value) {
                self.text(value)
            } else {
                format!("tostring({})", self.text(value))
            });
        }
        if !only_inserts(&template) {
            return None;
        }
        let is_heredoc =
            literal.ends_with('\n') && !literal.contains("EOT") && !literal.contains('\r');
        let mut edits = Vec::new();
        for part in template.children() {
            if part.as_text().is_none() {
                edits.push(self.inserted(literal, part.span, vars?.entry(&part.dotted())?));
            } else if !is_heredoc {
                let escaped = quoted(part.span.of(literal));
                edits.push(Edit::replace(part.span, &escaped[1..escaped.len() - 1]));
            }
        }
        let text = apply_edits(literal, edits).ok()?;
        Some(if is_heredoc {
            format!("<<EOT\n{text}EOT")
        } else {
            format!("\"{text}\"")
        })
    }

    /// The edit that gives the variable at `name` its value. Plain words need no interpolation.
    fn inserted(&self, literal: &str, name: Span, value: &Expr) -> Edit {
        let is_plain = |text: &&str| {
            !text.is_empty()
                && text
                    .chars()
                    .all(|c| c.is_alphanumeric() || " -_./:".contains(c))
        };
        if let Some(text) = value.as_text().filter(is_plain)
            && literal[..name.start].ends_with("${")
            && literal[name.end..].starts_with('}')
        {
            return Edit::replace(name.start - 2..name.end + 1, text);
        }
        let text = self.text(value);
        // Nothing may follow the end of a heredoc on its line.
        let end = if text.starts_with("<<") { "\n" } else { "" };
        Edit::replace(name, text + end)
    }
}

fn refuse_unlike_escapes(text: &str) -> Result<(), &'static str> {
    if ["$$${", "%%%{", "$%{", "$%%{"]
        .iter()
        .any(|run| text.contains(run))
    {
        return Err(
            "Terraform reads a run of signs such as `$$${` otherwise than the provider does",
        );
    }
    Ok(())
}

/// The `path` of `file(path)`.
fn file_argument(template: &Expr) -> Option<&Expr> {
    match &template.kind {
        Kind::Call(call) if call.name.text == "file" => call.arguments.first(),
        Kind::Parenthesized(inner) => file_argument(inner),
        Kind::Template(parts) if parts.len() == 1 => file_argument(&parts[0]),
        _ => None,
    }
}

/// Whether it is text with plain variables in it. A variable alone would keep its own type.
fn only_inserts(template: &Expr) -> bool {
    let parts = template.children();

    parts
        .iter()
        .all(|part| part.as_text().is_some() || is_variable(part))
        && !is_lone_value(template)
}

/// A template of one interpolation and nothing else has the type of that value.
fn is_lone_value(template: &Expr) -> bool {
    matches!(template.children()[..], [only] if only.as_text().is_none())
}

fn is_variable(part: &Expr) -> bool {
    matches!(&part.kind, Kind::Reference(_, steps) if steps.is_empty())
}

fn is_string(value: &Expr) -> bool {
    match &value.kind {
        Kind::Text(_) => true,
        Kind::Template(_) => !is_lone_value(value),
        Kind::Call(call) => [
            "base64encode",
            "file",
            "format",
            "join",
            "jsonencode",
            "replace",
            "tostring",
        ]
        .contains(&&*call.name.text),
        _ => false,
    }
}

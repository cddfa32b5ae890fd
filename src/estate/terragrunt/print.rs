//! Writes a file of 0.18's settings in the language of `terragrunt.hcl`, with its comments.

use std::path::Path;

use super::form::VARIABLE_FILE;
use super::old_file::{OldFile, Piece, Role};
use crate::config::terragrunt_span;
use crate::syntax::hcl1::{Body, Item, Kind, Value};
use crate::syntax::{Span, SyntaxError, is_identifier, layout};

const UNIT_FOLDER: Piece = Piece::Call("get_terragrunt_dir", Vec::new());
const FIND: &str = "find_in_parent_folders";

/// What the new file needs besides the old one's settings.
#[derive(Clone, Default)]
pub struct Changes {
    /// The old and the new name of the file that this one includes.
    pub included: Option<(String, String)>,
    /// Whether only other files use this one.
    pub is_only_included: bool,
}

struct Printer<'a> {
    file: &'a OldFile,
    changes: &'a Changes,
}

pub fn print(file: &OldFile, changes: &Changes) -> Result<String, SyntaxError> {
    let (printer, settings) = (Printer { file, changes }, file.settings()?);
    let mut text = String::new();
    if let Some((entry, whole)) = file.entry().zip(terragrunt_span(&file.source, &file.body)) {
        text = printer.gap(whole.start, entry.key.span.start, 0);
        if !text.is_empty() && !text.ends_with("\n\n") {
            text.push('\n');
        }
    }
    text += printer.body("", settings)?.trim();
    let text = layout::format(&format!("{}\n", text.trim()));
    Ok(text.replace('\n', file.source.line_end()))
}

impl Printer<'_> {
    /// The comments and line feeds between two nodes, with at least `least` line feeds at the end.
    fn gap(&self, start: usize, end: usize, least: usize) -> String {
        let text = &self.file.source.text;
        let feeds = |from, to| Span::new(from, to).of(text).matches('\n').count().min(2);
        let (mut gap, mut offset, mut least) = (String::new(), start, least);
        for comment in &self.file.body.comments {
            if comment.start < start || comment.end > end {
                continue;
            }
            gap += &match feeds(offset, comment.start) {
                0 => " ".to_owned(),
                count => "\n".repeat(count),
            };
            let written = comment.of(text).trim_end();
            gap += &written.replace("\r\n", "\n");
            offset = comment.start + written.len();
            least = least.max(1);
        }
        gap + &"\n".repeat(feeds(offset, end).max(least))
    }

    /// Each item on lines of its own.
    fn lines(
        &self,
        body: &Body,
        mut write: impl FnMut(&Item) -> Result<String, SyntaxError>,
    ) -> Result<String, SyntaxError> {
        let (mut text, mut end) = (String::new(), body.span.start);
        for item in &body.items {
            text += &self.gap(end, item.key.span.start, 1);
            // Comments between a name and its value go above them.
            let inside = self.gap(item.key.span.end, item.value.span.start, 0);
            if !inside.trim().is_empty() {
                text += &format!("{}\n", inside.trim());
            }
            text += &write(item)?;
            end = item.value.span.end;
        }
        Ok(text + self.gap(end, body.span.end, 1).trim_end() + "\n")
    }

    fn body(&self, kind: &str, body: &Body) -> Result<String, SyntaxError> {
        let is_local = body.get("backend").and_then(Value::as_str) == Some("local");
        self.lines(body, |item| {
            let (name, role) = (item.key.name.as_str(), self.file.role(kind, item)?);
            let value = item.unlabelled();
            Ok(match (role, name) {
                (Role::Obsolete, _) => self.commented_out(item, "This has long had no effect."),
                (Role::Block | Role::LabelledBlock, _) => self.blocks(item, role)?,
                (_, "skip") if self.changes.is_only_included => {
                    self.commented_out(item, "Terragrunt does not run a file of this name.")
                }
                (_, "skip") => format!(
                    "exclude {{\nif = {}\nno_run = true\nactions = [\"all\"]\n}}",
                    self.value(&value)?
                ),
                (_, "path") => format!("path = {}", self.included_path(&value)?),
                (_, "config") if is_local => format!("config = {}", self.local_config(&value)?),
                _ => format!("{name} = {}", self.value(&value)?),
            })
        })
    }

    fn commented_out(&self, item: &Item, why: &str) -> String {
        let lines = item.span().of(&self.file.source.text).lines();
        let lines = [why].into_iter().chain(lines);
        Vec::from_iter(lines.map(|line| format!("# {}", line.trim()))).join("\n")
    }

    fn blocks(&self, item: &Item, role: Role) -> Result<String, SyntaxError> {
        let (name, mut blocks) = (&item.key.name, Vec::new());
        for block in self.file.blocks(item, role)? {
            let mut text = name.clone();
            for label in &block.labels {
                text += &format!(" {}", quoted(&label.name));
            }
            let mut inside = self.body(name, block.body)?;
            // 0.18 took these for empty, and later releases insist on them.
            let required = match name.as_str() {
                "extra_arguments" | "before_hook" | "after_hook" => Some(("commands", "[]")),
                "dependencies" => Some(("paths", "[]")),
                "remote_state" => Some(("config", "{}")),
                _ => None,
            };
            if let Some((key, empty)) = required.filter(|(key, _)| block.body.get(key).is_none()) {
                inside += &format!("{key} = {empty}\n");
            }
            blocks.push(format!("{text} {{{inside}}}"));
        }
        Ok(blocks.join("\n\n"))
    }

    fn value(&self, value: &Value) -> Result<String, SyntaxError> {
        Ok(match &value.kind {
            Kind::Bool(flag) => flag.to_string(),
            Kind::Int(number) => number.to_string(),
            Kind::Float(number) => number.to_string(),
            Kind::Text(_) => template(&self.modernised(self.file.pieces(value)?)),
            Kind::List(elements) => self.list(value.span, elements)?,
            Kind::Object(body) => self.object(body, |item| self.value(&item.unlabelled()))?,
        })
    }

    fn object(
        &self,
        body: &Body,
        value: impl Fn(&Item) -> Result<String, SyntaxError>,
    ) -> Result<String, SyntaxError> {
        let inside = self.lines(body, |item| {
            let name = &item.key.name;
            let is_bare = is_identifier(name) && !["for", "null"].contains(&name.as_str());
            let key = if is_bare { name.clone() } else { quoted(name) };
            Ok(format!("{key} = {}", value(item)?))
        })?;
        Ok(if inside == "\n" {
            "{}".to_owned()
        } else {
            format!("{{{inside}}}")
        })
    }

    fn list(&self, span: Span, elements: &[Value]) -> Result<String, SyntaxError> {
        let is_one_line = !span.of(&self.file.source.text).contains('\n');
        let (mut inside, mut end, mut calls) = (String::new(), span.start, 0);
        for (position, element) in elements.iter().enumerate() {
            let gap = self.gap(end, element.span.start, 0);
            inside += if gap.is_empty() && position > 0 {
                " "
            } else {
                &gap
            };
            let written = self.value(element)?;
            calls += usize::from(written.starts_with("get_terraform_commands_that_need_"));
            inside += &written;
            if position + 1 < elements.len() || !is_one_line {
                inside.push(',');
            }
            end = element.span.end;
        }
        inside += &self.gap(end, span.end, 0);
        // 0.18 wrote a function's list into the list around the call.
        Ok(match (calls, elements) {
            (0, _) => format!("[{inside}]"),
            (_, [only]) if inside.trim().trim_end_matches(',') == self.value(only)? => {
                self.value(only)?
            }
            _ => format!("flatten([{inside}])"),
        })
    }

    /// The included file has a new name.
    fn included_path(&self, value: &Value) -> Result<String, SyntaxError> {
        let mut pieces = self.file.pieces(value)?;
        let (old, new) = self.changes.included.clone().unwrap_or_default();
        let renamed = |path: &str| Some(format!("{}{new}", path.strip_suffix(&old)?));
        let last = match pieces.pop() {
            Some(Piece::Text(path)) => renamed(&path).map(Piece::Text),
            Some(Piece::Call(FIND, arguments)) => {
                let name = arguments
                    .first()
                    .map_or(Some(new.clone()), |name| renamed(name));
                name.map(|name| Piece::Call(FIND, vec![name]))
            }
            _ => None,
        };
        let message = "tfuplift cannot give this path the included file's new name; let it end in \
                       a plain name, or in find_in_parent_folders()";
        pieces.push(last.ok_or_else(|| self.file.error(value.span, message))?);
        Ok(template(&self.modernised(pieces)))
    }

    /// Current Terragrunt runs Terraform in a copy of the unit, so a relative path would lead to another state.
    fn local_config(&self, config: &Value) -> Result<String, SyntaxError> {
        let Some(body) = config.as_object() else {
            return self.value(config);
        };
        self.object(body, |item| {
            let mut pieces = self.modernised(self.file.pieces(&item.value)?);
            let is_relative = match pieces.first() {
                Some(Piece::Text(path)) => !path.is_empty() && Path::new(path).is_relative(),
                Some(Piece::Call(name, _)) => name.starts_with("path_relative_"),
                None => false,
            };
            if is_relative {
                pieces.splice(..0, [UNIT_FOLDER, Piece::Text("/".to_owned())]);
            }
            Ok(template(&pieces))
        })
    }

    /// Replaces the calls whose results have changed since 0.18.
    fn modernised(&self, pieces: Vec<Piece>) -> Vec<Piece> {
        // In a file with an `include`, 0.18 answered as if there were none.
        let has_include = self.changes.included.is_some();
        let mut new: Vec<Piece> = Vec::new();
        for mut piece in pieces {
            match &mut piece {
                Piece::Call("get_parent_terragrunt_dir", _) if has_include => piece = UNIT_FOLDER,
                Piece::Call(name, _) if has_include && name.starts_with("path_relative_") => {
                    piece = Piece::Text(".".to_owned());
                }
                // It looked for `terraform.tfvars`, and gave a relative path.
                Piece::Call(FIND, arguments) => {
                    if arguments.is_empty() {
                        arguments.push(VARIABLE_FILE.to_owned());
                    }
                    if new.ends_with(&[UNIT_FOLDER, Piece::Text("/".to_owned())]) {
                        new.truncate(new.len() - 2);
                        if let Some(fallback) = arguments.get_mut(1) {
                            *fallback = format!("{FROM_UNIT}{fallback}");
                        }
                    }
                }
                _ => {}
            }
            new.push(piece);
        }
        new
    }
}

/// Starts an argument that is a path from the unit's folder. No string of 0.18's settings can hold `${`.
const FROM_UNIT: &str = "${get_terragrunt_dir()}/";

fn template(pieces: &[Piece]) -> String {
    let call = |name: &str, arguments: &[String]| {
        let arguments: Vec<String> = arguments.iter().map(|text| quoted(text)).collect();
        format!("{name}({})", arguments.join(", "))
    };
    if let [Piece::Call(name, arguments)] = pieces {
        return call(name, arguments);
    }
    let mut text = String::new();
    for piece in pieces {
        match piece {
            Piece::Text(literal) => text += &escaped(literal),
            // A dollar sign before `${` would escape it.
            Piece::Call(name, arguments) if text.ends_with('$') => {
                text.pop();
                text += &format!("${{\"$\"}}${{{}}}", call(name, arguments));
            }
            Piece::Call(name, arguments) => text += &format!("${{{}}}", call(name, arguments)),
        }
    }
    format!("\"{text}\"")
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for sign in text.chars() {
        match sign {
            '"' | '\\' | '\n' | '\r' | '\t' => escaped.extend(sign.escape_default()),
            _ if sign.is_control() => escaped += &format!("\\u{:04x}", u32::from(sign)),
            _ => escaped.push(sign),
        }
    }
    escaped.replace("%{", "%%{")
}

//! Templates of `template_file`. Version 1 of its provider reads them as 0.11 does, version 2 as 0.12 does.

use std::path::{Path, PathBuf};

use super::code::{Code, Piece};
use super::knowledge::Knowledge;
use super::writer::{Input, Reading, Writer};
use super::{Rewritten, RewrittenFile};
use crate::propose::providers::Pick;
use crate::propose::{Fix, rules};
use crate::stack::reference::Symbol;
use crate::stack::{Module, read_source};
use crate::syntax::hcl1::{Body, Text};
use crate::syntax::hil::{Expr, ExprKind, Part};
use crate::version::Version;

/// Stands for an outer interpolation while the template around it is rewritten.
const HOLE: char = '\u{f8ff}';

impl Knowledge<'_> {
    /// Whether this is a `template_file` whose provider goes from version 1 to version 2.
    pub fn is_old_template(&self, resource: Symbol) -> bool {
        matches!(resource, Symbol::Resource { type_name: "template_file", .. }) && self.upgrades_templates()
    }

    fn upgrades_templates(&self) -> bool {
        self.inputs.providers.by_name.get("template").is_some_and(|choice| match &choice.today {
            Pick::AtHand(version) => version.major < 2,
            Pick::Wanted(wanted) => match &wanted.best {
                Some(version) => version.major < 2,
                None => [(2, 0, 0), (2, 1, 2), (2, 2, 0)]
                    .iter()
                    .all(|&(a, b, c)| !wanted.range.allows(&Version::new(a, b, c))),
            },
        })
    }
}

impl<'a> Writer<'a> {
    /// A string that holds a template, with that template rewritten.
    pub fn inner_template(&mut self, code: Code) -> Code {
        let Some(pieces) = &code.pieces else { return code };
        let (mut template, mut holes) = (String::new(), Vec::new());
        for piece in pieces {
            match piece {
                Piece::Literal(text) => template.push_str(text),
                Piece::Interpolation(_) => {
                    template.push(HOLE);
                    holes.push(piece.clone());
                }
            }
        }
        let at = self.at;
        let Some(rewritten) = self.template_text(&Text::at(at.start, &template)) else { return code };
        let mut holes = holes.into_iter();
        let pieces =
            rewritten.split(HOLE).flat_map(|text| [Some(Piece::Literal(text.to_owned())), holes.next()]);
        let pieces =
            pieces.flatten().filter(|piece| !matches!(piece, Piece::Literal(text) if text.is_empty()));
        Code::template(pieces.collect(), code.traits())
    }

    /// A template in 0.12's language, if that differs.
    fn template_text(&mut self, text: &Text) -> Option<String> {
        let at = self.at;
        let code = match &text.template {
            None => Code::string(&text.value),
            Some(Ok(template)) => self.reading_as(Reading::TemplateFile, |writer| {
                let code = writer.template(text, template);
                writer.as_text(code)
            }),
            Some(Err(fault)) => {
                self.doubt(&rules::TEMPLATE, &format!("this template cannot be read: {}", fault.message));
                return None;
            }
        };
        let rewritten = Some(code.unquoted()).filter(|rewritten| *rewritten != text.value)?;
        self.at = at;
        self.changed(
            &rules::TEMPLATE,
            "version 2 of the template provider reads this template in another way",
        );
        Some(rewritten)
    }

    /// Rewrites the files that this file's `template_file` blocks read.
    pub fn template_files(&mut self, input: Input<'a>, rewritten: &mut Rewritten) {
        let blocks = ["data", "resource"].into_iter().filter(|_| self.know.upgrades_templates());
        let blocks = blocks
            .flat_map(|kind| input.body.blocks(kind, 2))
            .filter(|block| block.labels[0].name == "template_file");
        for value in blocks.filter_map(|block| block.body.get("template")) {
            let template = value.as_text().and_then(|text| text.template.as_ref()?.as_ref().ok());
            let Some(template) = template else { continue };
            let mut calls = Vec::new();
            template.walk(&mut |expr| match &expr.kind {
                ExprKind::Call(name, arguments) if name == "file" => calls.extend(arguments.first()),
                _ => {}
            });
            self.at = value.span;
            let roots = self
                .know
                .group
                .roots
                .iter()
                .filter(|root| root.instances.iter().any(|(_, id)| *id == self.module.id));
            let paths: Option<Vec<PathBuf>> = roots
                .flat_map(|root| calls.iter().map(|path| file_at(path, self.module, &root.dir)))
                .collect();
            let paths = paths.filter(|paths| !paths.is_empty() || template.sole().is_none());
            let Some(paths) = paths else {
                let message =
                    "this template is not a file that can be found, and its provider's language changes";
                self.report(
                    &rules::TEMPLATE,
                    Fix::Note,
                    message,
                    "In it, write $ for $$ (but keep $${) and %%{ for %{.",
                );
                continue;
            };
            for (path, source) in
                paths.into_iter().filter_map(|path| Some((path.clone(), read_source(&path).ok()?)))
            {
                let body = Body::default();
                let mut writer = Writer::new(self.know, Input { source: &source, body: &body, ..input });
                writer.is_json = false;
                if let Some(text) = writer.template_text(&Text::at(0, &source.text)) {
                    rewritten.findings.extend(writer.into_findings());
                    rewritten.files.push(RewrittenFile {
                        tree: None,
                        path,
                        source: Some(source.clone()),
                        text,
                    });
                }
            }
        }
    }
}

/// The file that `expr` names, if that is known and it exists.
fn file_at(expr: &Expr, module: &Module, root: &Path) -> Option<PathBuf> {
    root.join(known_path(expr, module, root)?).canonicalize().ok()
}

fn known_path(expr: &Expr, module: &Module, root: &Path) -> Option<String> {
    let part = |part: &Part| match part {
        Part::Literal(text) => Some(text.clone()),
        Part::Interpolation(inner) => known_path(inner, module, root),
    };
    match &expr.kind {
        ExprKind::Name(name) if name == "path.module" => module.dir.to_str().map(str::to_owned),
        ExprKind::Name(name) if name == "path.root" || name == "path.cwd" => root.to_str().map(str::to_owned),
        ExprKind::Quoted(template) => template.parts.iter().map(part).collect(),
        _ => None,
    }
}

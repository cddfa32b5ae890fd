//! Templates of `template_file`. Version 1 of its provider reads them as 0.11 does, version 2 as 0.12 does.

use super::code::{Code, Piece};
use super::knowledge::Knowledge;
use super::writer::{Input, Reading, Writer};
use super::{Rewritten, RewrittenFile};
use crate::config::reference::Symbol;
use crate::config::template_arguments;
use crate::propose::providers::Pick;
use crate::propose::{Resolution, rules};
use crate::syntax::hcl1::{Body, Text};
use crate::version::Version;

/// Stands for an outer interpolation while the template around it is rewritten.
const HOLE: char = '\u{f8ff}';

impl Knowledge<'_> {
    /// Whether this is a `template_file` whose provider goes from version 1 to version 2.
    pub fn is_old_template(&self, resource: Symbol) -> bool {
        matches!(
            resource,
            Symbol::Resource {
                type_name: "template_file",
                ..
            }
        ) && self.upgrades_templates()
    }

    fn upgrades_templates(&self) -> bool {
        self.inputs
            .providers
            .by_name
            .get("template")
            .is_some_and(|choice| match &choice.today {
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
        let Some(pieces) = &code.pieces else {
            return code;
        };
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
        let Some(rewritten) = self.template_text(&Text::at(at.start, &template)) else {
            return code;
        };
        let mut holes = holes.into_iter();
        let pieces = rewritten
            .split(HOLE)
            .flat_map(|text| [Some(Piece::Literal(text.to_owned())), holes.next()]);
        let pieces = pieces
            .flatten()
            .filter(|piece| !matches!(piece, Piece::Literal(text) if text.is_empty()));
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
                self.doubt(
                    &rules::TEMPLATE,
                    &format!("this template cannot be read: {}", fault.message),
                );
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
        if !self.know.upgrades_templates() {
            return;
        }
        for argument in template_arguments(input.body) {
            let (value, template, calls) = (argument.value, argument.template, argument.paths);
            self.at = value.span;
            let roots = self
                .know
                .group
                .roots
                .iter()
                .filter(|root| root.instances.iter().any(|(_, id)| *id == self.module.id));
            let paths: Option<Vec<_>> = roots
                .flat_map(|root| {
                    calls
                        .iter()
                        .map(|path| root.templates.named_by(path, &self.module.dir, &root.dir))
                })
                .collect();
            let paths = paths.filter(|paths| !paths.is_empty() || template.sole().is_none());
            let Some(paths) = paths else {
                let message = "this template is not a file that can be found, and its provider's language changes";
                self.report(
                    &rules::TEMPLATE,
                    Resolution::Note,
                    message,
                    "In it, write $ for $$ (but keep $${) and %%{ for %{.",
                );
                continue;
            };
            for (path, source) in paths
                .into_iter()
                .filter_map(|path| Some((path.real_path.clone(), path.source.clone()?)))
            {
                let body = Body::default();
                let mut writer = Writer::new(
                    self.know,
                    Input {
                        source: &source,
                        body: &body,
                        ..input
                    },
                );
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

//! The files that 0.11's `template_file` blocks read, whose language changes with their provider.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::read_source;
use crate::syntax::SourceFile;
use crate::syntax::hcl1::{Body, Value};
use crate::syntax::hil::{Expr, ExprKind, Part, Template};

/// The templates of one root, by the path that the configuration gives for each.
#[derive(Clone, Debug, Default)]
pub struct TemplateFiles(BTreeMap<PathBuf, TemplateFile>);

#[derive(Clone, Debug)]
pub struct TemplateFile {
    /// With links resolved.
    pub real_path: PathBuf,
    /// `None` if it is not text.
    pub source: Option<Arc<SourceFile>>,
}

/// The `template` argument of a `template_file` block.
pub struct TemplateArgument<'a> {
    pub value: &'a Value,
    pub template: &'a Template,
    /// The argument of each `file()` call in it.
    pub paths: Vec<&'a Expr>,
}

impl TemplateFiles {
    /// Reads the templates that a file of the module in `module` names.
    pub(super) fn read(&mut self, body: &Body, module: &Path, root: &Path) {
        for argument in template_arguments(body) {
            for expr in argument.paths {
                if let Some(path) = known_path(expr, module, root).map(|path| root.join(path))
                    && !self.0.contains_key(&path)
                    && let Ok(real_path) = path.canonicalize()
                {
                    let source = read_source(&real_path).ok();
                    self.0.insert(path, TemplateFile { real_path, source });
                }
            }
        }
    }

    /// The file that `expr` names, if that is known and it exists.
    pub fn named_by(&self, expr: &Expr, module: &Path, root: &Path) -> Option<&TemplateFile> {
        self.0.get(&root.join(known_path(expr, module, root)?))
    }
}

pub fn template_arguments(body: &Body) -> Vec<TemplateArgument<'_>> {
    let mut arguments = Vec::new();
    for block in body.blocks("data", 2).chain(body.blocks("resource", 2)) {
        if block.labels[0].name == "template_file"
            && let Some(value) = block.body.get("template")
            && let Some(Ok(template)) = value.as_text().and_then(|text| text.template.as_ref())
        {
            let mut paths = Vec::new();
            template.walk(&mut |expr| match &expr.kind {
                ExprKind::Call(name, given) if name == "file" => paths.extend(given.first()),
                _ => {}
            });
            arguments.push(TemplateArgument {
                value,
                template,
                paths,
            });
        }
    }
    arguments
}

fn known_path(expr: &Expr, module: &Path, root: &Path) -> Option<String> {
    let part = |part: &Part| match part {
        Part::Literal(text) => Some(text.clone()),
        Part::Interpolation(inner) => known_path(inner, module, root),
    };
    match &expr.kind {
        ExprKind::Name(name) if name == "path.module" => module.to_str().map(str::to_owned),
        ExprKind::Name(name) if name == "path.root" || name == "path.cwd" => {
            root.to_str().map(str::to_owned)
        }
        ExprKind::Quoted(template) => template.parts.iter().map(part).collect(),
        _ => None,
    }
}

//! Templates of `template_file`. Version 1 of its provider reads them as 0.11 does, version 2 as 0.12 does.

use std::path::PathBuf;
use std::sync::Arc;

use super::scope::Scope;
use super::{convert, expression};
use crate::config::template_arguments;
use crate::propose::providers::TemplateLanguage;
use crate::propose::translate::expr::{TemplatePart, TypedExpr};
use crate::propose::translate::findings::Findings;
use crate::propose::translate::types::StringMode;
use crate::propose::translate::{print, simplify};
use crate::propose::{Resolution, rules};
use crate::syntax::SourceFile;
use crate::syntax::hcl1::Text;

/// Stands for an outer interpolation while the template around it is translated.
const HOLE: char = '\u{f8ff}';

/// A file that a `template_file` reads.
pub struct LoweredTemplate {
    pub real_path: PathBuf,
    pub source: Arc<SourceFile>,
    pub value: TypedExpr,
    pub language: TemplateLanguage,
    pub findings: Findings,
}

/// A string that holds a template, with that template translated.
///
/// The inner template is a program of its own, and its text is the value of the outer string. So it goes
/// through all the stages here.
pub fn lower_inline(scope: Scope, outer: TypedExpr) -> TypedExpr {
    let Some(parts) = outer.template_parts() else {
        return outer;
    };
    let (mut written, mut holes) = (String::new(), Vec::new());
    for part in parts {
        match part {
            TemplatePart::Literal(text) => written.push_str(text),
            TemplatePart::Interpolation(_) => {
                written.push(HOLE);
                holes.push(part.clone());
            }
        }
    }
    let Some(mut inner) = lower(scope, &Text::at(scope.findings.position().start, &written)) else {
        return outer;
    };
    simplify::expression(&mut inner);
    let translated = print::template_body(&inner, scope.declarations().inputs.target);
    if translated == written || !report_change(scope.findings, scope.template_language()) {
        return outer;
    }
    let (mut parts, mut holes) = (Vec::new(), holes.into_iter());
    for text in translated.split(HOLE) {
        if !text.is_empty() {
            parts.push(TemplatePart::Literal(text.to_owned()));
        }
        if let Some(hole) = holes.next() {
            parts.push(hole);
        }
    }
    TypedExpr::template(parts, outer.facts())
}

/// Reports a template that the two languages read differently. Returns whether its translation suits every stack.
pub fn report_change(findings: &Findings, language: TemplateLanguage) -> bool {
    if language == TemplateLanguage::Mixed {
        findings.report(
            &rules::PROVIDER_CONFLICT,
            Resolution::Manual,
            "the stacks that share this template have versions 1 and 2 of the template provider, which read it differently",
            "Pin the stacks to the version that they were applied with. If those differ, give each its own copy of this.",
        );
        return false;
    }
    findings.changed(
        &rules::TEMPLATE,
        "version 2 of the template provider reads this template in another way",
    );
    true
}

fn lower(scope: Scope, text: &Text) -> Option<TypedExpr> {
    let scope = scope.with_strings(StringMode::ProviderTemplate);
    match &text.template {
        None => Some(TypedExpr::string(&text.value)),
        Some(Ok(template)) => Some(convert::as_text(
            scope,
            expression::template(scope, text, template),
        )),
        Some(Err(fault)) => {
            scope.findings.doubt(
                &rules::TEMPLATE,
                &format!("this template cannot be read: {}", fault.message),
            );
            None
        }
    }
}

/// Lowers the files that the `template_file` blocks of this file read.
pub fn lower_files(scope: Scope) -> Vec<LoweredTemplate> {
    let mut lowered = Vec::new();
    if !scope.upgrades_templates() {
        return lowered;
    }
    let mut roots = scope.declarations().group.roots.clone();
    roots.retain(|root| root.instances.iter().any(|(_, id)| *id == scope.module()));
    for argument in template_arguments(scope.file.body) {
        scope.findings.point_at(argument.value.span);
        let mut files = Vec::new();
        for root in &roots {
            for path in &argument.paths {
                files.push(
                    root.templates
                        .named_by(path, &scope.file.module.dir, &root.dir),
                );
            }
        }
        if files.iter().any(Option::is_none)
            || files.is_empty() && argument.template.sole().is_some()
        {
            let message = "this template is not a file that can be found, and its provider's language changes";
            scope.findings.report(
                &rules::TEMPLATE,
                Resolution::Note,
                message,
                "In it, write $ for $$ (but keep $${) and %%{ for %{.",
            );
            continue;
        }
        for file in files.into_iter().flatten() {
            let Some(source) = &file.source else { continue };
            let findings = Findings::new(source);
            if let Some(value) = lower(
                Scope {
                    findings: &findings,
                    ..scope
                },
                &Text::at(0, &source.text),
            ) {
                lowered.push(LoweredTemplate {
                    real_path: file.real_path.clone(),
                    source: source.clone(),
                    value,
                    language: TemplateLanguage::of(
                        scope.declarations().inputs.providers,
                        &[scope.file.real_path, &file.real_path],
                    ),
                    findings,
                });
            }
        }
    }
    lowered
}

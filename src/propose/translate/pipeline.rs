//! Runs the stages for each group of modules, and adds the results to the draft.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::document::{Document, Statement};
use super::explain::Explainer;
use super::infer::declarations::Declarations;
use super::infer::inference::Inference;
use super::infer::variables::ParsedFile;
use super::infer::{outside_values, solve};
use super::lower::file::{self, Job, LoweredFile};
use super::lower::variable_files::Layer;
use super::lower::{overrides, templates};
use super::print::{self, Printed};
use super::types::Evidence;
use super::{groups, simplify, verify};
use crate::config::{Dialect, Loading, ModuleGraph, have_same_values};
use crate::propose::{Draft, Finding, Inputs, Names, Resolution, rules};
use crate::syntax::{Location, SourceFile, hcl2};
use crate::version::Release;

/// What translating one file gives.
#[derive(Default)]
struct Translation {
    files: Vec<TranslatedFile>,
    findings: Vec<Finding>,
}

struct TranslatedFile {
    path: PathBuf,
    /// `None` for a new file.
    source: Option<Arc<SourceFile>>,
    printed: Printed,
    tree: Option<hcl2::Body>,
}

/// Adds the 0.12 text of every file that is written for 0.11.
pub fn apply(graph: &ModuleGraph, inputs: &Inputs, names: &Names, draft: &mut Draft) {
    let (groups, evidence) = (groups::of(graph), Evidence::gather(inputs));
    let translations: Vec<Translation> = groups
        .par_iter()
        .flat_map_iter(|group| {
            translate_group(&Declarations::gather(
                graph, group, inputs, names, &evidence,
            ))
        })
        .collect();
    for translation in translations {
        for finding in translation.findings {
            draft.report(finding);
        }
        for file in translation.files {
            add(file, draft);
        }
    }
}

fn translate_group(declarations: &Declarations) -> Vec<Translation> {
    let inference = match solve::infer(declarations) {
        Ok(inference) => inference,
        Err(solve::TooLarge(location)) => {
            let message = "this value repeats others so often that it is past the limit, so nothing here is rewritten";
            let finding = Finding::new(&rules::TOO_LARGE, Resolution::Manual, location, message)
                .remedy("Refer to its parts where they are needed, instead of nesting them.");
            return vec![Translation {
                files: Vec::new(),
                findings: vec![finding],
            }];
        }
    };
    let mut findings = outside_values::findings(declarations);
    let mut jobs: Vec<(Job, ParsedFile)> = declarations
        .files
        .iter()
        .map(|&(config, file)| (Job::Config(config), file))
        .collect();
    jobs.extend(variable_file_jobs(declarations, &mut findings));
    jobs.retain(|(_, file)| declarations.inputs.edits(file.module));
    let mut translations: Vec<Translation> = jobs
        .par_iter()
        .map(|(job, file)| translate_file(&inference, *job, file))
        .collect();
    translations.push(Translation {
        files: Vec::new(),
        findings,
    });
    translations
}

fn variable_file_jobs<'a>(
    declarations: &Declarations<'a>,
    findings: &mut Vec<Finding>,
) -> Vec<(Job<'a>, ParsedFile<'a>)> {
    let mut jobs = Vec::new();
    for &root in &declarations.group.roots {
        for (position, values) in root.variable_files.iter().enumerate() {
            let Some(file) = declarations.variable_file(root, values) else {
                continue;
            };
            if let Some(block) = &root.terragrunt
                && block.path() == values.source.path
            {
                let finding = Finding::new(
                    &rules::TERRAGRUNT,
                    Resolution::Manual,
                    block.clone(),
                    "0.12 cannot read this block",
                );
                findings.push(
                    finding
                        .about(values.source.path.display())
                        .remedy("Name this folder alone, or one above it, and tfuplift moves it to terragrunt.hcl."),
                );
                continue;
            }
            let declared = &file.module.outline.variables;
            let is_ours = values.loading != Loading::Unnamed
                || declared
                    .iter()
                    .any(|variable| file.body.get(&variable.name).is_some());
            if is_ours && (file.module.dialect == Dialect::Legacy || !is_modern(&file)) {
                jobs.push((Job::Values(Layer { root, position }), file));
            }
        }
    }
    jobs
}

/// Whether 0.12 can read the file as it is.
fn is_modern(file: &ParsedFile) -> bool {
    if file.is_json {
        file.is_named_json()
    } else {
        hcl2::parse(file.source).is_ok()
    }
}

/// Lowers, simplifies and prints a file, and keeps the result only if 0.12's parser reads it.
fn translate_file(inference: &Inference, job: Job, file: &ParsedFile) -> Translation {
    let target = inference.declarations.inputs.target;
    let explainer = Explainer::default();
    let finish = |mut block: Statement| {
        simplify::statement(&mut block);
        explainer.statement(&mut block);
        print::top_block(&block, target)
    };
    let LoweredFile {
        document,
        moved,
        templates,
        findings,
    } = file::lower(inference, job, file, &finish);
    let mut translation = Translation::default();
    for template in templates {
        add_template(template, target, &mut translation);
    }
    translation.findings.extend(findings);
    if translation
        .findings
        .iter()
        .any(|finding| finding.rule == &rules::TOO_LARGE)
    {
        return translation;
    }
    let whole = Location::whole(&file.source.path);
    match simplify_and_print(document, moved, job, file, target).and_then(verified) {
        Ok(files) if files.is_empty() => {}
        Ok(files) if !translation.findings.is_empty() => translation.files.extend(files),
        Ok(files) if is_needless(job, file, &files) => {}
        Ok(files) => {
            let finding = Finding::new(
                &rules::LAYOUT,
                Resolution::Automatic,
                whole,
                "only names, quotes and layout change",
            );
            translation
                .findings
                .push(finding.remedy("Written as `terraform fmt` of 0.12 would."));
            translation.files.extend(files);
        }
        // Another finding names the cause.
        Err(_)
            if translation
                .findings
                .iter()
                .any(|finding| finding.fix == Resolution::Manual) => {}
        Err(why) => {
            let message = format!("this file cannot be rewritten: {why}");
            let finding = Finding::new(&rules::UNSUPPORTED, Resolution::Manual, whole, message);
            translation.findings.push(finding.remedy(
                "Check it with 0.11's `terraform validate`. If that passes, please report it.",
            ));
        }
    }
    translation
}

/// The file, if it changes, and the new file for the blocks that leave it.
fn simplify_and_print(
    mut document: Document,
    mut moved: Vec<Statement>,
    job: Job,
    file: &ParsedFile,
    target: Release,
) -> Result<Vec<TranslatedFile>, String> {
    let (source, mut files) = (file.source, Vec::new());
    simplify::document(&mut document);
    let explainer = Explainer::default();
    explainer.document(&mut document);
    let printed =
        print::document(document, source, target).map_err(|overlap| overlap.to_string())?;
    if printed.text != source.text {
        files.push(TranslatedFile {
            path: job.real_path().to_owned(),
            source: Some(source.clone()),
            printed,
            tree: None,
        });
    }
    if !moved.is_empty() {
        for block in &mut moved {
            simplify::statement(block);
            explainer.statement(block);
        }
        let path = overrides::ordinary_path(file.module, &source.path);
        files.push(TranslatedFile {
            path,
            source: None,
            printed: print::moved_blocks(&moved, source, target),
            tree: None,
        });
    }
    Ok(files)
}

fn verified(mut files: Vec<TranslatedFile>) -> Result<Vec<TranslatedFile>, String> {
    for file in &mut files {
        file.tree = verify::parse(&file.path, &file.printed.text)?;
    }
    Ok(files)
}

/// Other stacks may use a variable file that lies elsewhere, so its layout alone is no reason to touch it.
fn is_needless(job: Job, file: &ParsedFile, translated: &[TranslatedFile]) -> bool {
    matches!(job, Job::Values(layer) if !job.real_path().starts_with(&layer.root.dir))
        && is_modern(file)
        && translated
            .iter()
            .all(|new| have_same_values(&file.source.text, &new.printed.text))
}

fn add_template(
    mut template: templates::LoweredTemplate,
    target: Release,
    translation: &mut Translation,
) {
    simplify::expression(&mut template.value);
    let printed = print::template_file(&template.value, &template.source, target);
    if printed.text == template.source.text {
        return;
    }
    let suits_all = templates::report_change(&template.findings, template.language);
    translation.findings.extend(template.findings.finish());
    if suits_all {
        translation.files.push(TranslatedFile {
            path: template.real_path,
            source: Some(template.source),
            printed,
            tree: None,
        });
    }
}

/// A file that several modules link to is written once, so they must agree.
fn add(file: TranslatedFile, draft: &mut Draft) {
    let TranslatedFile {
        path,
        source,
        printed,
        tree,
    } = file;
    if draft
        .changed(&path)
        .is_some_and(|earlier| earlier != printed.text)
    {
        let place = Location::whole(source.as_ref().map_or(&path, |source| &source.path));
        let message = format!(
            "{} is shared by modules that need it rewritten in different ways",
            path.display()
        );
        let finding = Finding::new(&rules::SHARED_FILE, Resolution::Manual, place, message);
        draft.report(finding.remedy("Give this folder a copy of its own."));
        return;
    }
    draft.write(
        &path,
        source.as_ref().map(|source| source.text.as_str()),
        printed.text,
    );
    if let Some(tree) = tree {
        draft.trees.insert(path.clone(), tree.into());
    }
    draft.source_maps.insert(path, Arc::new(printed.map));
}

//! Rewrites 0.11's language to 0.12's, keeping what every expression means.
//!
//! `knowledge` infers what each variable, local value and output can hold. A `Writer` then writes each file
//! anew from its tree: `role` says what an item is, `value` and `expression` write it, and `convert` spells
//! out a conversion wherever 0.12's own would differ from 0.11's.

mod code;
mod convert;
mod dynamic;
mod entries;
mod expression;
mod format;
mod functions;
mod given;
mod groups;
mod json;
mod knowledge;
mod native;
mod origin;
mod outputs;
mod overrides;
mod reference;
mod role;
mod schema;
mod shape;
mod strings;
mod templates;
#[cfg(test)]
mod tests;
mod value;
mod variable_files;
mod variable_locals;
mod variables;
mod words;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use self::json::JsonWriter;
use self::knowledge::Knowledge;
use self::overrides::Placement;
use self::schema::Evidence;
use self::variable_files::Layer;
use self::writer::{Input, Writer};
use super::{Draft, Finding, Inputs, Names, Resolution, rules};
use crate::config::{ConfigFile, Dialect, Loading, ModuleGraph, have_same_values};
use crate::syntax::{Edit, Location, SourceFile, apply_edits, hcl1, hcl2, layout};

const PIECE_BYTES: usize = 1 << 16;

/// A file to rewrite.
#[derive(Clone, Copy)]
enum Job<'a> {
    Config(&'a ConfigFile),
    Values(Layer<'a>),
}

/// What rewriting one file gives.
#[derive(Default)]
struct Rewritten {
    files: Vec<RewrittenFile>,
    findings: Vec<Finding>,
}

struct RewrittenFile {
    path: PathBuf,
    /// `None` for a new file.
    source: Option<Arc<SourceFile>>,
    text: String,
    tree: Option<hcl2::Body>,
}

/// Adds the 0.12 text of every file that is written for 0.11.
pub(super) fn apply(stack: &ModuleGraph, inputs: &Inputs, names: &Names, draft: &mut Draft) {
    let (groups, evidence) = (groups::of(stack), Evidence::gather(inputs));
    let each = groups
        .par_iter()
        .flat_map_iter(|group| rewrite(Knowledge::gather(stack, group, inputs, names, &evidence)));
    for rewritten in each.collect::<Vec<_>>() {
        draft.findings.extend(rewritten.findings);
        rewritten
            .files
            .into_iter()
            .for_each(|file| add(file, draft));
    }
}

/// Writes a group's files until no use of a value asks more of its source.
fn rewrite(mut know: Knowledge) -> Vec<Rewritten> {
    let mut findings = given::findings(&know);
    let mut jobs: Vec<(Job, Input)> = know
        .config_files()
        .map(|(file, input)| (Job::Config(file), input))
        .collect();
    jobs.extend(variable_jobs(&know, &mut findings));
    let run = |know: &mut Knowledge| {
        know.infer();
        let know = &*know;
        jobs.par_iter()
            .map(|&(job, input)| write(know, job, input))
            .collect::<Vec<_>>()
    };
    let mut written = run(&mut know);
    while know.too_large.get().is_none() && know.needs.settle() {
        drop(written);
        written = run(&mut know);
    }
    if let Some(location) = know.too_large.get() {
        let message = "this value repeats others so often that it is past the limit, so nothing here is rewritten";
        let finding = Finding::new(
            &rules::TOO_LARGE,
            Resolution::Manual,
            location.clone(),
            message,
        );
        let findings = vec![
            finding.remedy("Refer to its parts where they are needed, instead of nesting them."),
        ];
        return vec![Rewritten {
            files: Vec::new(),
            findings,
        }];
    }
    let finish = |(&(job, input), written): (&(Job, Input), _)| {
        know.inputs
            .edits(input.module)
            .then(|| finish(job, input, written))
    };
    let mut rewritten: Vec<_> = jobs.par_iter().zip(written).filter_map(finish).collect();
    rewritten.push(Rewritten {
        files: Vec::new(),
        findings,
    });
    rewritten
}

fn variable_jobs<'a>(
    know: &Knowledge<'a>,
    findings: &mut Vec<Finding>,
) -> Vec<(Job<'a>, Input<'a>)> {
    let mut jobs = Vec::new();
    for &root in &know.group.roots {
        for (position, file) in root.variable_files.iter().enumerate() {
            let Some(input) = know.variable_file(root, file) else {
                continue;
            };
            let declared = &input.module.outline.variables;
            let is_ours = file.loading != Loading::Unnamed
                || declared.iter().any(|v| input.body.get(&v.name).is_some());
            if let Some(block) = root
                .terragrunt
                .as_ref()
                .filter(|block| block.path() == file.source.path)
            {
                let finding = Finding::new(
                    &rules::TERRAGRUNT,
                    Resolution::Manual,
                    block.clone(),
                    "0.12 cannot read this block",
                );
                findings.push(
                    finding
                        .about(file.source.path.display())
                        .remedy("Move it to terragrunt.hcl."),
                );
            } else if is_ours
                && (input.module.dialect == Dialect::Legacy || !is_modern(&file.source))
            {
                jobs.push((Job::Values(Layer { root, position }), input));
            }
        }
    }
    jobs
}

fn is_modern(file: &Arc<SourceFile>) -> bool {
    if hcl1::is_json(&file.text) {
        is_named_json(file)
    } else {
        hcl2::parse(file).is_ok()
    }
}

/// 0.11 knew JSON by its first character, and 0.12 knows it by the file's name.
fn is_named_json(file: &SourceFile) -> bool {
    file.name().ends_with(".json")
}

/// A file's new text before it is laid out, and the blocks that leave it.
struct Written {
    text: Text,
    moved: Vec<String>,
    rest: Rewritten,
}

enum Text {
    Native(String),
    Json(Vec<Edit>),
}

fn write<'a>(know: &'a Knowledge<'a>, job: Job<'a>, input: Input<'a>) -> Written {
    let mut writer = Writer::new(know, input);
    writer.has_crlf = input.source.text.contains("\r\n");
    let stays_json = writer.is_json && is_named_json(input.source);
    if writer.is_json && !stays_json {
        writer.changed(
            &rules::JSON_BY_NAME,
            "0.12 reads JSON only from a file whose name ends in .json",
        );
    } else if !writer.is_json && is_named_json(input.source) {
        let message = "0.12 reads only JSON from a file whose name ends in .json";
        writer.report(
            &rules::JSON_BY_NAME,
            Resolution::Manual,
            message,
            "Take .json off its name.",
        );
    }
    let (mut moved, mut rest) = (Vec::new(), Rewritten::default());
    let text = match job {
        Job::Values(layer) if stays_json => Text::Json(writer.json_values(input.body, layer)),
        Job::Values(layer) => Text::Native(writer.native_values(input.body, layer)),
        Job::Config(file) => {
            writer.template_files(input, &mut rest);
            let placement = Placement::of(input.module, file);
            if stays_json {
                let mut json = JsonWriter {
                    writer: &mut writer,
                    edits: Vec::new(),
                };
                json.file(input.body, &placement, &mut moved);
                Text::Json(json.edits)
            } else {
                Text::Native(writer.native_file(input.body, &placement, &mut moved))
            }
        }
    };
    rest.findings.extend(writer.into_findings());
    Written { text, moved, rest }
}

/// Lays a file out, and keeps it only if 0.12's parser reads it.
fn finish(
    job: Job,
    input: Input,
    Written {
        text,
        moved,
        rest: mut rewritten,
    }: Written,
) -> Rewritten {
    let source = input.source;
    let laid_out = |text: &str| layout::with_line_ends_of(&source.text, layout::format(text));
    let text = match text {
        Text::Native(text) if hcl1::is_json(&source.text) => Ok(laid_out(text.trim_start())),
        Text::Native(text) => Ok(laid_out(&text)),
        Text::Json(edits) => {
            apply_edits(&source.text, edits).map_err(|overlap| overlap.to_string())
        }
    };
    let path = match job {
        Job::Config(file) => &file.real_path,
        Job::Values(layer) => &layer.root.variable_files[layer.position].real_path,
    };
    let mut files = Vec::new();
    let outcome = text.and_then(|text| {
        files.extend((text != source.text).then(|| RewrittenFile {
            path: path.clone(),
            source: Some(source.clone()),
            text,
            tree: None,
        }));
        if !moved.is_empty() {
            let text = laid_out(&(moved.join("\n\n") + "\n"));
            files.push(RewrittenFile {
                path: overrides::ordinary_path(input.module, &source.path),
                source: None,
                text,
                tree: None,
            });
        }
        files
            .iter_mut()
            .try_for_each(|file| check(&file.path, &file.text).map(|tree| file.tree = tree))
    });
    let whole = || Location::whole(&source.path);
    // Other stacks may use a variable file that lies elsewhere, so its layout alone is no reason to touch it.
    let lies_elsewhere = matches!(job, Job::Values(layer) if !path.starts_with(&layer.root.dir));
    let is_same =
        |file: &RewrittenFile| is_modern(source) && have_same_values(&source.text, &file.text);
    match outcome {
        _ if rewritten
            .findings
            .iter()
            .any(|finding| finding.rule == &rules::TOO_LARGE) =>
        {
            files.clear()
        }
        Ok(()) if lies_elsewhere && rewritten.findings.is_empty() && files.iter().all(is_same) => {
            files.clear()
        }
        Ok(()) if rewritten.findings.is_empty() && !files.is_empty() => {
            let finding = Finding::new(
                &rules::LAYOUT,
                Resolution::Automatic,
                whole(),
                "only names, quotes and layout change",
            );
            rewritten
                .findings
                .push(finding.remedy("Written as `terraform fmt` of 0.12 would."));
        }
        Ok(()) => {}
        Err(_)
            if rewritten
                .findings
                .iter()
                .any(|finding| finding.fix == Resolution::Manual) =>
        {
            files.clear()
        }
        Err(why) => {
            let finding = Finding::new(
                &rules::UNSUPPORTED,
                Resolution::Manual,
                whole(),
                format!("this file cannot be rewritten: {why}"),
            );
            rewritten.findings.push(finding.remedy(
                "Check it with 0.11's `terraform validate`. If that passes, please report it.",
            ));
            files.clear();
        }
    }
    rewritten.files.extend(files);
    rewritten
}

/// Gives the tree, where checking has made one.
fn check(path: &Path, text: &str) -> Result<Option<hcl2::Body>, String> {
    if hcl1::is_json(text) {
        return serde_json::from_str::<serde::de::IgnoredAny>(text)
            .map(|_| None)
            .map_err(|error| error.to_string());
    }
    // A huge file is parsed in pieces, side by side. A cut inside a heredoc fails, and proves nothing.
    if text.len() > PIECE_BYTES
        && pieces(text)
            .par_iter()
            .all(|piece| is_modern(&SourceFile::new(path, *piece)))
    {
        return Ok(None);
    }
    let parsed = hcl2::parse(&SourceFile::new(path, text));
    parsed.map(Some).map_err(|error| {
        format!(
            "{} on line {} of the result",
            error.message,
            error.location.line()
        )
    })
}

/// Cuts laid-out text after the closing braces of top-level blocks.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let least = text.floor_char_boundary(PIECE_BYTES);
        let brace = text[least..]
            .find("\n}")
            .map_or(text.len(), |at| least + at + 1);
        let (piece, rest) = text.split_at(
            text[brace..]
                .find('\n')
                .map_or(text.len(), |at| brace + at + 1),
        );
        pieces.push(piece);
        text = rest;
    }
    pieces
}

/// A file that several modules link to is rewritten once, so they must agree.
fn add(
    RewrittenFile {
        path,
        source,
        text,
        tree,
    }: RewrittenFile,
    draft: &mut Draft,
) {
    if draft.changed(&path).is_some_and(|earlier| earlier != text) {
        let place = Location::whole(source.as_ref().map_or(&path, |source| &source.path));
        let message = format!(
            "{} is shared by modules that need it rewritten in different ways",
            path.display()
        );
        draft.report(
            Finding::new(&rules::SHARED_FILE, Resolution::Manual, place, message)
                .remedy("Give this folder a copy of its own."),
        );
    } else {
        draft.write(
            &path,
            source.as_ref().map(|source| source.text.as_str()),
            text,
        );
        draft.trees.extend(tree.map(|tree| (path, tree.into())));
    }
}

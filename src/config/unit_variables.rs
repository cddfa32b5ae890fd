//! The variable files that Terragrunt's units bring to a root module.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::terragrunt::terragrunt_span;
use super::{Dialect, Loading, Root, VariableFile, files, variables};
use crate::syntax::hcl1::Body;
use crate::syntax::{Span, SyntaxError};

/// Adds those that Terraform loads by itself once a unit's folder is laid over the root's.
pub(super) fn add(
    known: &mut Vec<VariableFile>,
    units: &[(String, PathBuf)],
    dialect: Dialect,
    problems: &mut Vec<SyntaxError>,
) {
    let mut added = Vec::new();
    for (label, dir) in units {
        let names = files::names_in(dir).unwrap_or_default();
        for mut file in variables::read(dir, &names, &[], dialect, problems) {
            // A file that the unit also names is loaded again, later.
            let is_named = |other: &VariableFile| {
                other.real_path == file.real_path
                    && matches!(&other.loading, Loading::Named(only) if only.entry.as_ref() == Some(label))
            };
            if file.loading == Loading::Automatic && !known.iter().any(is_named) {
                file.loading = Loading::LaidOver(label.clone());
                added.push(file);
            }
        }
    }
    let after_own = known.partition_point(|file| file.loading == Loading::Automatic);
    known.splice(after_own..after_own, added);
}

/// Takes Terragrunt's settings out of the trees of the files in `converted`, so that a rewrite leaves them out.
pub(super) fn hide_settings(files: &mut [VariableFile], converted: &BTreeSet<PathBuf>) {
    for file in files
        .iter_mut()
        .filter(|file| converted.contains(&file.real_path))
    {
        if let Some(body) = &mut file.body
            && let Some(settings) = terragrunt_span(&file.source, body)
        {
            let is_outside = |span: &Span| span.end <= settings.start || span.start >= settings.end;
            let Body {
                items, comments, ..
            } = Arc::make_mut(body);
            items.retain(|item| is_outside(&item.span()));
            comments.retain(is_outside);
        }
    }
}

impl Root {
    /// The files that Terraform loads by itself for the unit that has the file at `position`, in its order.
    pub fn loaded_with(&self, position: usize) -> Vec<&VariableFile> {
        let (all, of_unit) = (&self.variable_files, &self.variable_files[position].loading);
        let own = all.iter().filter(|file| file.loading == *of_unit);
        let of_module = all.iter().filter(|file| file.loading == Loading::Automatic);
        let mut files: Vec<&VariableFile> = own.chain(of_module).collect();
        files.sort_by_key(|file| (file.source.name().contains(".auto."), file.source.name()));
        // The unit's file replaces the module's of the same name.
        files.dedup_by_key(|file| file.source.name());
        files
    }
}

//! Reports what a check has found, and applies the fixes that are due.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use rayon::prelude::*;

use crate::propose::check::{Fix, Requirements, Violation, WorkingFiles};
use crate::propose::{CopiedPackage, Decisions, FileCopy, Finding, KindChange, Resolution, rules};

/// What checks have produced, besides the new text of files.
#[derive(Default)]
pub(super) struct Applied {
    pub findings: Vec<Finding>,
    pub kind_changes: Vec<KindChange>,
    pub copies: Vec<FileCopy>,
    pub packages: Vec<CopiedPackage>,
    pub requirements: Requirements,
    pub has_changed_files: bool,
}

impl Applied {
    pub fn merge(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.kind_changes.extend(other.kind_changes);
        self.copies.extend(other.copies);
        self.packages.extend(other.packages);
        self.requirements.merge(other.requirements);
        self.has_changed_files |= other.has_changed_files;
    }

    /// Takes the violations of one check.
    pub fn resolve(
        &mut self,
        violations: Vec<Violation>,
        decisions: &Decisions,
        files: &mut WorkingFiles,
    ) {
        let mut due = Fix::default();
        let mut counted = Vec::new();
        for Violation {
            finding,
            fix,
            is_once_per_file,
        } in violations
        {
            let is_due = match finding.fix {
                Resolution::Automatic => true,
                Resolution::Offered => decisions.accepts(&finding),
                Resolution::Manual | Resolution::Note => false,
            };
            if is_due {
                due.merge(fix);
            }
            // Each offer is accepted by its own id, so none may be left out.
            if is_once_per_file && finding.fix != Resolution::Offered {
                counted.push(finding);
            } else {
                self.findings.push(finding);
            }
        }
        self.findings.extend(first_in_each_file(counted));
        self.apply(due, files);
    }

    /// If two edits of a file overlap, that file stays as it is and the collision blocks the migration.
    pub fn apply(&mut self, mut fix: Fix, files: &mut WorkingFiles) {
        self.has_changed_files |= !fix.edits.is_empty() || !fix.new_files.is_empty();
        let edited: Vec<_> = fix
            .take_edits_by_file()
            .into_par_iter()
            .map(|(document, edits)| (document.edited(edits), document))
            .collect();
        for (revision, document) in edited {
            match revision {
                Ok(revision) => files.replace(&document, revision),
                Err(overlap) => self.findings.push(Finding::new(
                    &rules::UNREADABLE,
                    Resolution::Manual,
                    document.locate(overlap.0),
                    "two changes collide here",
                )),
            }
        }
        for (path, text) in fix.new_files {
            files.create(&path, text);
        }
        self.copies.extend(fix.copies);
        self.packages.extend(fix.packages);
        self.kind_changes.extend(fix.kind_changes);
        self.requirements.merge(fix.requirements);
    }
}

/// Of the findings with one message in one file, keeps the first, which then counts the others.
fn first_in_each_file(findings: Vec<Finding>) -> Vec<Finding> {
    let mut firsts = BTreeMap::new();
    for finding in findings {
        match firsts.entry((finding.location.path().to_owned(), finding.message.clone())) {
            Entry::Vacant(slot) => {
                slot.insert((finding, 0));
            }
            Entry::Occupied(mut first) => first.get_mut().1 += 1,
        }
    }
    let mut kept = Vec::new();
    for (mut finding, others) in firsts.into_values() {
        if others > 0 {
            finding.message += &format!(", here and in {others} more place(s) in this file");
        }
        kept.push(finding);
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{Edit, SourceFile};

    #[test]
    fn fixes_that_overlap_change_nothing_and_block() {
        let source = SourceFile::new("/main.tf", "a = 1\n");
        let (mut files, mut applied) = (WorkingFiles::default(), Applied::default());
        let document = files.unparsed(&source, &source.path);
        let edits = vec![Edit::replace(0..3, "b ="), Edit::replace(2..5, "= 2")];
        applied.apply(Fix::edits(&document, edits), &mut files);
        assert_eq!(files.changed_text(&source.path), None);
        assert_eq!(applied.findings[0].fix, Resolution::Manual);
    }
}

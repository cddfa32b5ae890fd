//! What the operator has to do after the commit for the remote modules in a checkout.

use std::collections::HashSet;

use crate::estate::terragrunt::real;
use crate::migration::analysis::Analysis;
use crate::migration::results::NextStep;
use crate::propose::{Finding, Subject, Tag};

pub fn tag_steps(analysis: &Analysis) -> Vec<NextStep> {
    let mut steps = Vec::new();
    for tag in analysis.proposal.tags() {
        let mut lines = Vec::new();
        for finding in &analysis.proposal.findings {
            if is_about(finding, tag) {
                lines.extend(lines_with(tag, analysis, finding));
            }
        }
        let mut seen = HashSet::new();
        lines.retain(|line| seen.insert(line.clone()));
        steps.push(NextStep::PublishTag {
            tag: tag.clone(),
            lines,
        });
    }
    steps
}

/// Where the finding's file names the tag once it is written. A unit's settings may be in another file by then.
fn lines_with(tag: &Tag, analysis: &Analysis, finding: &Finding) -> Vec<String> {
    let old_path = finding.location.path();
    let mut units = analysis
        .options
        .listed()
        .filter_map(|entry| entry.unit.as_ref());
    let path = match units.find(|unit| unit.pin.iter().any(|pin| pin.location == finding.location))
    {
        Some(unit) => unit.converted_path(old_path),
        None => real(old_path),
    };
    let change = analysis
        .proposal
        .files
        .iter()
        .find(|file| file.path == path);
    let text = change.and_then(|file| file.after.as_deref());
    let ends = ['"', '&'].map(|end| format!("ref={}{end}", tag.name));
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(text.unwrap_or_default().lines()) {
        if ends.iter().any(|end| line.contains(end)) {
            lines.push(format!("{}:{number}", analysis.shown(&path)));
        }
    }
    if lines.is_empty() {
        lines.push(analysis.shown_line(&finding.location));
    }
    lines
}

fn is_about(finding: &Finding, tag: &Tag) -> bool {
    matches!(&finding.subject, Some(Subject::CallOfCheckout(own)) if own == tag)
}

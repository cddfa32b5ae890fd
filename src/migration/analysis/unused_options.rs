//! Refuses an option that would have no effect, since it is most likely mistyped.

use super::model::Analysis;
use crate::config::CheckoutError;
use crate::migration::UsageError;
use crate::propose::{RenameKind, Resolution};

pub fn refuse(analysis: &Analysis) -> Result<(), UsageError> {
    refuse_unknown_workspaces(analysis)?;
    refuse_taken_tag(analysis)?;
    // A file that cannot be read may hold what the option names.
    if analysis.proposal.is_whole() {
        refuse_unknown_variables(analysis)?;
        // The finding may be in a stack that was not chosen.
        let mut listed = analysis.options.listed();
        if listed.all(|entry| analysis.is_asked_for(&entry.stack)) {
            refuse_unknown_fixes(analysis)?;
        }
    }
    Ok(())
}

fn refuse_taken_tag(analysis: &Analysis) -> Result<(), CheckoutError> {
    match &analysis.options.checkouts.tag {
        Some(wanted)
            if analysis
                .proposal
                .tags()
                .iter()
                .any(|tag| tag.name != *wanted) =>
        {
            Err(CheckoutError::TagIsTaken(wanted.clone()))
        }
        _ => Ok(()),
    }
}

fn refuse_unknown_workspaces(analysis: &Analysis) -> Result<(), UsageError> {
    if analysis.stacks.iter().any(|stack| !stack.is_state_known()) {
        return Ok(());
    }
    for file in &analysis.options.var_files {
        if let Some(name) = &file.only.workspace
            && analysis
                .deployments()
                .all(|deployment| deployment.id.workspace != *name)
        {
            return Err(UsageError::UnknownWorkspace(name.clone()));
        }
    }
    Ok(())
}

fn refuse_unknown_variables(analysis: &Analysis) -> Result<(), UsageError> {
    let graph = &analysis.graph;
    for (name, _) in &analysis.options.vars {
        let mut declared = graph
            .roots
            .iter()
            .flat_map(|root| &graph[root.module].outline.variables);
        let mut renames = analysis.proposal.renames.iter();
        if !declared.any(|variable| variable.name == *name)
            && !renames.any(|rename| rename.kind == RenameKind::Variable && rename.new == *name)
        {
            return Err(UsageError::UnknownVariable(name.clone()));
        }
    }
    Ok(())
}

/// Once a fix is applied its finding is gone, so an id is taken for a mistake only while others are still open.
fn refuse_unknown_fixes(analysis: &Analysis) -> Result<(), UsageError> {
    let accepted = &analysis.options.decisions.accepted_fixes;
    let findings = &analysis.proposal.findings;
    let has_open_offer = findings
        .iter()
        .any(|finding| finding.fix == Resolution::Offered && !accepted.contains(&finding.id));
    for id in accepted {
        if has_open_offer && findings.iter().all(|finding| finding.id != *id) {
            return Err(UsageError::UnknownFix(id.clone()));
        }
    }
    Ok(())
}

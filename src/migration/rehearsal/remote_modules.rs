//! What the operator has to do about remote modules: before the commit, and after it for a checkout.

use std::collections::BTreeMap;

use crate::migration::analysis::Analysis;
use crate::migration::results::{Caution, DeploymentReport, NextStep};
use crate::propose::{Finding, Resolution, Subject, Tag, rules};

/// The modules that were not read, and those that a failed plan may have stumbled on. Each remedy is given once.
pub fn cautions(analysis: &Analysis, deployments: &[DeploymentReport]) -> Vec<Caution> {
    let has_failure = deployments
        .iter()
        .any(|report| report.migrated.assessment().is_none());
    let mut by_remedy: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
    for finding in &analysis.proposal.findings {
        let is_open =
            finding.fix == Resolution::Note || has_failure && finding.fix == Resolution::Offered;
        if finding.rule == &rules::REMOTE_MODULE && is_open {
            by_remedy.entry(&finding.remedy).or_default().push(finding);
        }
    }
    let caution = |findings: Vec<&Finding>| Caution::RemoteModule {
        place: line_of(analysis, findings[0]),
        message: findings[0].message.clone(),
        others: findings.len() - 1,
        remedy: findings[0].remedy.clone(),
    };
    by_remedy.into_values().map(caution).collect()
}

pub fn tag_steps(analysis: &Analysis) -> Vec<NextStep> {
    let mut steps = Vec::new();
    for tag in analysis.proposal.tags() {
        let findings = analysis.proposal.findings.iter();
        let lines = findings
            .filter(|finding| is_about(finding, tag))
            .map(|finding| line_of(analysis, finding))
            .collect();
        steps.push(NextStep::PublishTag {
            tag: tag.clone(),
            lines,
        });
    }
    steps
}

fn is_about(finding: &Finding, tag: &Tag) -> bool {
    matches!(&finding.subject, Some(Subject::CallOfCheckout(own)) if own == tag)
}

fn line_of(analysis: &Analysis, Finding { location, .. }: &Finding) -> String {
    format!("{}:{}", analysis.shown(location.path()), location.line())
}

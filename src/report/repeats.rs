//! Puts together findings that say the same thing in several places.

use std::collections::HashMap;
use std::hash::Hash;

use crate::propose::{Finding, Resolution, Subject};

/// Findings that can share one explanation. Notes ask for no work, so those of one rule can, unless each is about
/// another change of a provider.
pub fn alike<'a>(findings: &[&'a Finding]) -> Vec<Vec<&'a Finding>> {
    grouped(findings, |finding| {
        let is_of_upgrade = matches!(finding.subject, Some(Subject::Upgrade { .. }));
        let words = (finding.fix != Resolution::Note || is_of_upgrade)
            .then(|| (gist(finding), &finding.remedy));
        (finding.fix, finding.rule.name, words)
    })
}

/// Findings that differ only in their place and subject.
pub fn repeated<'a>(findings: &[&'a Finding]) -> Vec<Vec<&'a Finding>> {
    grouped(findings, |finding| (gist(finding), &finding.remedy))
}

pub fn by_rule<'a>(findings: &[&'a Finding]) -> Vec<Vec<&'a Finding>> {
    grouped(findings, |finding| finding.rule.name)
}

/// The message without the address that it starts with, and without the count that it ends with.
fn gist(finding: &Finding) -> &str {
    match finding.message.split_once(": ") {
        Some((address, rest)) if !address.contains(' ') => rest,
        Some((start, count)) if count.ends_with(" in this file") => start,
        _ => &finding.message,
    }
}

/// The groups are in the order of their first findings.
fn grouped<'a, K: Eq + Hash>(
    findings: &[&'a Finding],
    key: impl Fn(&'a Finding) -> K,
) -> Vec<Vec<&'a Finding>> {
    let (mut groups, mut positions) = (Vec::<Vec<&Finding>>::new(), HashMap::new());
    for &finding in findings {
        let position = *positions.entry(key(finding)).or_insert(groups.len());
        if position == groups.len() {
            groups.push(Vec::new());
        }
        groups[position].push(finding);
    }
    groups
}

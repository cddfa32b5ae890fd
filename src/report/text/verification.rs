//! A verification as text.

use std::fmt::Write;

use super::rehearsal::{heading, indented, rows};
use crate::migration::{DataResource, Outcome, Verification, VerifiedDeployment};
use crate::plan::{Verdict, counted, named_place, some_of, utc};
use crate::report::table::{BOLD, DIM, colour, short_table, table};
use crate::report::{Cleaner, words};

const MOST_NAMED: usize = 8;

pub fn verification(verification: &Verification, cleaner: &Cleaner) -> String {
    let mut versions = vec![verification.target.to_string()];
    for provider in &verification.providers {
        let known = provider.target.iter();
        versions.extend(known.map(|version| format!("{} {version}", provider.name)));
    }
    versions.dedup();
    let mut out = format!("{BOLD}{}{BOLD:#}\n", cleaner.name(&versions.join(" · ")));
    for one in &verification.deployments {
        deployment(&mut out, one, cleaner);
    }
    out.push('\n');
    for note in verification.notes() {
        let _ = writeln!(out, "{DIM}{}{DIM:#}", cleaner.line(note));
    }
    if !verification.left_out.is_empty() {
        let ids = verification.left_out.iter().map(ToString::to_string);
        let ids = cleaner.name(&some_of(ids, MOST_NAMED));
        let _ = writeln!(out, "Not migrated yet, and so not planned: {ids}.");
    }
    let all = &verification.deployments;
    let open = all.iter().filter(|one| !one.holds());
    if all.len() > 1 && !verification.holds() {
        let ids = some_of(open.map(|one| one.id.to_string()), MOST_NAMED);
        let _ = writeln!(out, "Look at {}.", cleaner.name(&ids));
    }
    let style = colour(verification.holds().then_some(Verdict::Safe));
    let _ = write!(out, "{style}{}{style:#}", verification.headline());
    if !verification.holds() {
        out += ". Do not apply until you know why";
    }
    out + ".\n"
}

fn deployment(out: &mut String, one: &VerifiedDeployment, cleaner: &Cleaner) {
    let detail = one.committed.map(|at| format!("committed {}", utc(at)));
    *out += &heading(
        &one.id,
        &detail.unwrap_or("no commit in this checkout".into()),
        &one.site,
        cleaner,
    );
    if !one.data.is_empty() {
        // A long list is cut, so whatever has changed comes first.
        let mut data: Vec<&DataResource> = one.data.iter().collect();
        data.sort_by_key(|data| data.id == data.new_id);
        let titles = ["Holds data", "Id before", "Id now"]
            .map(str::to_owned)
            .to_vec();
        let lines = data.into_iter().map(|data| ids(data, cleaner));
        *out += &short_table(std::iter::once(titles).chain(lines).collect());
    }
    let style = colour(
        one.outcome
            .assessment()
            .map(|assessment| assessment.verdict),
    );
    let _ = writeln!(
        out,
        "Plan now: {style}{}{style:#}",
        words::headline(&one.outcome)
    );
    match &one.outcome {
        // Each row would say the same, and bury the hint.
        Outcome::Planned(_) if one.may_be_in_another_account() => {
            if let Some(place) = named_place(&one.site.regions, &one.site.accounts) {
                let _ = writeln!(out, "  {}", cleaner.line(&place));
            }
        }
        Outcome::Planned(assessment) => rows(out, &assessment.rows, &[], cleaner),
        Outcome::Failed(failure) => *out += &indented(failure, cleaner),
    }
    if !one.differences.is_empty() {
        let (bad, count) = (colour(None), counted(one.differences.len(), "difference"));
        let lines = one.differences.iter().map(|text| vec![cleaner.line(text)]);
        let _ = write!(out, "{bad}{count}{bad:#}\n{}", table(lines.collect()));
    }
    for difference in &one.excused {
        let _ = writeln!(out, "Accepted: {}", cleaner.line(difference));
    }
}

fn ids(data: &DataResource, cleaner: &Cleaner) -> Vec<String> {
    let id = |id: &Option<String>| id.as_ref().map_or("-".to_owned(), |id| cleaner.line(id));
    let bad = colour(None);
    let remark = match (&data.id, &data.new_id) {
        (None, _) => String::new(),
        (Some(_), None) => format!("{bad}gone{bad:#}"),
        (old, new) if old == new => "same".to_owned(),
        _ => format!("{BOLD}changed{BOLD:#}"),
    };
    vec![
        cleaner.name(&data.new_address.to_string()),
        id(&data.id),
        id(&data.new_id),
        remark,
    ]
}

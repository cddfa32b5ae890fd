//! Where the upgrade stands, and how it got there.

use std::collections::HashSet;

use super::page::Page;
use super::terraform::{real_rows, totals};
use crate::migration::history::{Commit, Fate, History};
use crate::migration::{GitRevision, Operation, RehearsalReport, Status};
use crate::plan::{Verdict, counted, utc};
use crate::report::words;

pub fn summary(page: &mut Page, history: &History) {
    let Some(last) = history.last_report() else {
        return;
    };
    let mut facts = Vec::new();
    if let Some(commit) = history.standing().rfind(|commit| commit.report.is_some()) {
        facts.push(format!(
            "Status: Committed at {}{}.",
            utc(commit.at),
            revision(page, commit.git.as_ref())
        ));
    }
    if let Some(pending) = &history.pending {
        let label = if facts.is_empty() { "Status" } else { "Next" };
        let status = match pending.status {
            Status::Rehearsed => "Rehearsed, not committed",
            Status::Committed => "Committed",
            Status::NothingToDo => "Nothing to write",
        };
        facts.push(format!(
            "{label}: {status}. The rehearsal is of {}{}.",
            utc(pending.at),
            revision(page, pending.git.as_ref())
        ));
    }
    let is_accepted = last.verdict() != Some(Verdict::Safe) && !last.is_blocked();
    facts.push(format!(
        "Verdict: **{}**, with {}.{}",
        words::qualified_verdict(last),
        words::versions(last),
        if is_accepted {
            " What is not safe was accepted, and is in the evidence."
        } else {
            ""
        }
    ));
    facts.extend(first_apply(page, history));
    facts.extend(verified(history));
    page.list(facts);
    if history
        .commits
        .last()
        .is_some_and(|commit| commit.fate == Fate::Interrupted)
    {
        page.say("The last commit was interrupted. Run `tfuplift migrate` to settle it before anything else.");
    }
    if last.is_blocked() {
        blockers(page, last);
    }
}

/// The result of the latest verification, unless an earlier one that is still the last word on a state has failed.
fn verified(history: &History) -> Option<String> {
    let mut seen = HashSet::new();
    let (mut telling, mut unverified) = (None, 0);
    for commit in history.standing().rev() {
        let deployments = commit.report.iter().flat_map(|report| &report.deployments);
        for deployment in deployments.filter(|one| seen.insert(&one.id)) {
            let verification = commit.verification.as_ref();
            let mut all = verification.iter().flat_map(|one| &one.deployments);
            match all.find(|one| one.id == deployment.id) {
                None => unverified += 1,
                Some(one) if telling.is_none() || !one.holds() => telling = verification,
                Some(_) => {}
            }
        }
    }
    let Some(verification) = telling else {
        return (unverified > 0).then(|| "Not verified yet.".to_owned());
    };
    let rest = match unverified {
        0 => String::new(),
        count => format!(" Not verified yet: {}.", counted(count, "deployment")),
    };
    Some(format!(
        "{}, at {}.{rest}",
        verification.headline(),
        utc(verification.at)
    ))
}

fn blockers(page: &mut Page, report: &RehearsalReport) {
    if report.status == Status::Committed {
        page.block("## Do not apply");
        page.say("The plan in the real folder differs from the rehearsal.");
    } else {
        page.block("## Still blocking the commit");
        page.say("Settle these and rehearse again before anyone follows the steps.");
    }
    let rows = report.blockers().into_iter();
    let rows = rows.map(|(id, row)| {
        format!(
            "{}: {} {}",
            row.risk,
            row.action,
            page.code(report.name_of(id, row))
        )
    });
    let obstacles = report
        .open_obstacles()
        .map(|one| page.prose(format!("{} {}", one.message, one.remedy)));
    page.list(rows.chain(obstacles).collect());
    for failure in report.failures() {
        page.output(&failure.to_string());
    }
}

/// Every entry of the journal, also those that were undone.
pub fn journal(page: &mut Page, history: &History) {
    if history.commits.is_empty() {
        return;
    }
    page.block("## History");
    let entry = |commit: &Commit| {
        let fate = match commit.fate {
            Fate::Done => "",
            Fate::Undone => " It was undone.",
            Fate::RolledBack if matches!(commit.operation, Operation::Undo(_)) => {
                " It failed, and changed nothing."
            }
            Fate::RolledBack => " It was rolled back.",
            Fate::Interrupted => " It was interrupted.",
        };
        let recovery = if commit.was_interrupted && commit.fate != Fate::Interrupted {
            " It was interrupted, and a later run settled it."
        } else {
            ""
        };
        format!(
            "{}{}: {}.{recovery}{fate}",
            utc(commit.at),
            revision(page, commit.git.as_ref()),
            deed(page, commit)
        )
    };
    page.list(history.commits.iter().map(entry).collect());
}

fn deed(page: &Page, commit: &Commit) -> String {
    let files = counted(commit.files.len(), "file");
    match (commit.operation, &commit.report, commit.reverses) {
        (Operation::Undo(_), _, Some(at)) => format!("undo of the commit of {}", utc(at)),
        (_, Some(report), _) => {
            let start = report.route.first().map(|hop| hop.from);
            let stops = start
                .into_iter()
                .chain(report.route.iter().map(|hop| hop.to));
            let way = match Vec::from_iter(stops.map(|stop| stop.to_string())).join(" → ") {
                way if way.is_empty() => format!("on {}", report.target.release),
                way => way,
            };
            let pushed = report.deployments.iter().filter(|one| one.is_pushed);
            match page.codes(pushed.map(|one| &one.id)) {
                ids if ids.is_empty() => format!("migration {way} of {files} and no state"),
                ids => format!("migration {way} of {files} and the state of {ids}"),
            }
        }
        (operation, ..) => format!("{operation} of {files}"),
    }
}

/// Such as ", from git revision `5f0c…`". Empty if it is not known.
fn revision(page: &Page, git: Option<&GitRevision>) -> String {
    git.map_or_else(String::new, |git| {
        format!(", from {}", starting_point(page, git))
    })
}

pub fn starting_point(page: &Page, git: &GitRevision) -> String {
    let edits = if git.has_edits {
        " with uncommitted changes"
    } else {
        ""
    };
    format!(
        "git revision {}{edits}",
        page.code(git.revision.get(..12).unwrap_or(&git.revision))
    )
}

/// What the plans of each deployment's last migration do, and which data that erases.
fn first_apply(page: &Page, history: &History) -> Vec<String> {
    let (mut rows, mut erased) = (Vec::new(), Vec::new());
    for (report, deployment) in history
        .by_deployment()
        .iter()
        .filter_map(|parts| parts.last())
    {
        let Some(plan) = deployment.deciding().assessment() else {
            return Vec::new();
        };
        let own = real_rows(deployment, &plan.rows);
        rows.extend(&own);
        for row in own.iter().filter(|row| row.action.destroys()) {
            if let Some(noun) = &row.holds {
                let name = page.code(report.name_of(&deployment.id, row));
                let size = row
                    .size
                    .as_ref()
                    .map(|size| format!(" ({})", page.prose(size)));
                erased.push(format!(
                    "the {} {name}{}",
                    page.prose(noun),
                    size.unwrap_or_default()
                ));
            }
        }
    }
    let mut facts = vec![format!("The first apply has {}.", totals(&rows))];
    if !erased.is_empty() {
        facts.push(format!(
            "**That apply erases all the data** in {}.",
            erased.join(", ")
        ));
    }
    facts
}

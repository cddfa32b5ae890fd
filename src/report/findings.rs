//! An analysis as text: names first, then what needs a person with its source line, then the rest.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fmt::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use rayon::prelude::*;

use super::table::{BOLD, DIM, short_table, table};
use super::{Cleaner, repeats, words};
use crate::migration::{Analysis, shell_words};
use crate::plan::counted;
use crate::propose::moves::{Cause, Move};
use crate::propose::{Finding, Resolution, rules};
use crate::syntax::{Location, SyntaxError};

/// How many further places of a finding are named before the rest is counted.
const MOST_PLACES: usize = 3;
/// How many further notes of one rule get a line each.
const MOST_MESSAGES: usize = 20;
const SHOW_ALL: &str = "--all lists everything.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// What needs a person in full, and the rest counted.
    Brief,
    All,
}

pub fn scan(analysis: &Analysis, detail: Detail, cleaner: &Cleaner) -> String {
    let list = match detail {
        Detail::Brief => short_table,
        Detail::All => table,
    };
    let mut out = String::new();
    let proposal = &analysis.proposal;
    if !proposal.renames.is_empty() {
        let row = |rename: &crate::propose::Rename| {
            let references = match rename.references.len() {
                0 => String::new(),
                number => format!(", {}", counted(number, "reference")),
            };
            let place = format!(
                "{DIM}{}{references}{DIM:#}",
                place(&rename.location, cleaner)
            );
            vec![
                cleaner.name(&rename.key),
                format!("→ {}", cleaner.name(&rename.new)),
                place,
            ]
        };
        let _ = writeln!(
            out,
            "{BOLD}Names to change{BOLD:#}\n{}",
            list(proposal.renames.iter().map(row).collect())
        );
    }
    let moves = state_only_moves(analysis);
    if !moves.is_empty() {
        let rows = moves
            .iter()
            .map(|listed| {
                [
                    move_cells(listed, cleaner),
                    vec![format!("{DIM}{}{DIM:#}", listed.cause)],
                ]
                .concat()
            })
            .collect();
        let _ = writeln!(
            out,
            "{BOLD}Entries of the state to move{BOLD:#}\n{}",
            list(rows)
        );
    }
    let (mut automatic, open): (Vec<_>, Vec<_>) = others(analysis)
        .into_iter()
        .partition(|finding| finding.fix == Resolution::Automatic);
    let (accepted, open): (Vec<_>, Vec<_>) = open
        .into_iter()
        .partition(|finding| is_accepted(analysis, finding));
    let applied = |finding: &Finding| Finding {
        fix: Resolution::Automatic,
        ..finding.clone()
    };
    let accepted: Vec<Finding> = accepted.into_iter().map(applied).collect();
    automatic.extend(&accepted);
    out += &listed(&open, detail, cleaner);
    out += &match detail {
        Detail::Brief => counted_by_rule(&automatic, cleaner),
        Detail::All => each_rewrite(&automatic, cleaner),
    };
    if let Some(stack) = analysis.stacks.iter().find(|stack| !stack.is_state_known()) {
        let _ = writeln!(
            out,
            "The state in the {} backend was not read; `tfuplift rehearse` reads it.",
            cleaner.name(&stack.backend_kind.to_string())
        );
    }
    let _ = writeln!(out, "{}", summary(analysis));
    out
}

/// Findings with their source lines. Unless all are wanted, those that are alike share one explanation.
pub fn listed(findings: &[&Finding], detail: Detail, cleaner: &Cleaner) -> String {
    let groups = match detail {
        Detail::Brief => repeats::alike(findings),
        Detail::All => findings.iter().map(|finding| vec![*finding]).collect(),
    };
    let explained = groups.par_iter().map(|group| {
        let first = finding(group[0], cleaner);
        match other_places(group, cleaner) {
            others if others.is_empty() => first,
            others => format!("{}\n{others}\n", first.trim_end()),
        }
    });
    explained.collect()
}

/// The lines for all of a group but its first finding: where that is repeated, and then what else the rule says.
fn other_places(group: &[&Finding], cleaner: &Cleaner) -> String {
    let (mut out, mut unlisted) = (String::new(), 0);
    let messages = repeats::repeated(group);
    for other in messages[0].iter().skip(1).take(MOST_PLACES) {
        let _ = write!(out, "  also at {}", place(&other.location, cleaner));
        if other.fix == Resolution::Offered {
            let _ = write!(out, "; {}", fix_option(other, cleaner));
        }
        out.push('\n');
    }
    unlisted += messages[0].len().saturating_sub(1 + MOST_PLACES);
    for same in messages.iter().skip(1).take(MOST_MESSAGES) {
        let mut text = cleaner.line(&same[0].message);
        if same[0].remedy != group[0].remedy {
            text = format!("{text}. {}", cleaner.line(&same[0].remedy));
        }
        let place = place(&same[0].location, cleaner);
        let _ = writeln!(out, "  {DIM}{place}:{DIM:#} {text}");
        unlisted += same.len() - 1;
    }
    unlisted += messages
        .iter()
        .skip(1 + MOST_MESSAGES)
        .map(Vec::len)
        .sum::<usize>();
    if unlisted > 0 {
        let _ = writeln!(
            out,
            "  and in {}; {SHOW_ALL}",
            counted(unlisted, "more place")
        );
    }
    out
}

fn counted_by_rule(automatic: &[&Finding], cleaner: &Cleaner) -> String {
    if automatic.is_empty() {
        return String::new();
    }
    let mut groups = repeats::by_rule(automatic);
    groups.sort_by_key(|group| {
        (
            is_routine(group[0]),
            Reverse(group.len()),
            group[0].rule.name,
        )
    });
    let width = automatic.len().to_string().len();
    let row = |group: &Vec<&Finding>| {
        let files: HashSet<_> = group
            .iter()
            .map(|finding| finding.location.path())
            .collect();
        let places = match (&group[..], files.len()) {
            ([only], _) => place(&only.location, cleaner),
            (_, 1) => cleaner.path(group[0].location.path()),
            (_, count) => counted(count, "file"),
        };
        vec![
            format!("{:width$}", group.len()),
            group[0].rule.to_string(),
            format!("{DIM}{places}{DIM:#}"),
        ]
    };
    let mut rows = String::new();
    for (line, group) in table(groups.iter().map(row).collect()).lines().zip(&groups) {
        let reason = words::reason(group[0].rule);
        let _ = writeln!(rows, "{line}\n  {:width$}  {DIM}{reason}{DIM:#}", "");
    }
    format!("{BOLD}To fix automatically{BOLD:#}\n{rows}  {SHOW_ALL}\n\n")
}

fn each_rewrite(automatic: &[&Finding], cleaner: &Cleaner) -> String {
    let (routine, notable): (Vec<&Finding>, Vec<&Finding>) =
        automatic.iter().partition(|finding| is_routine(finding));
    let mut out = listed(&notable, Detail::All, cleaner);
    if !routine.is_empty() {
        let row = |finding: &&Finding| {
            vec![
                place(&finding.location, cleaner),
                finding.rule.to_string(),
                cleaner.line(&finding.message),
            ]
        };
        let rows = table(routine.par_iter().map(row).collect());
        let _ = writeln!(out, "{BOLD}Routine rewrites{BOLD:#}\n{rows}");
    }
    out
}

pub fn move_cells(listed: &Move, cleaner: &Cleaner) -> Vec<String> {
    let to = match listed.moved.new_text() {
        Some(to) => format!("→ {}", cleaner.name(&to)),
        None => "is dropped".to_owned(),
    };
    vec![cleaner.name(&listed.moved.old_text()), to]
}

/// The moves that no rename of ours accounts for, once however many workspaces need them.
pub fn state_only_moves(analysis: &Analysis) -> Vec<&Move> {
    let all = analysis
        .deployments()
        .flat_map(|deployment| &deployment.moves.listed);
    let mut moves: Vec<&Move> = all
        .filter(|listed| listed.cause != Cause::Renamed)
        .collect();
    moves.sort_by_cached_key(|listed| (listed.moved.old_text(), listed.moved.new_text()));
    moves.dedup();
    moves
}

/// The findings that the list of renames does not tell already, the most pressing kind first.
pub fn others(analysis: &Analysis) -> Vec<&Finding> {
    let is_rename = |finding: &Finding| {
        finding.fix == Resolution::Automatic
            && [
                &rules::INVALID_NAME,
                &rules::RESERVED_NAME,
                &rules::CHOSEN_NAME,
            ]
            .contains(&finding.rule)
    };
    let mut findings: Vec<&Finding> = analysis
        .proposal
        .findings
        .iter()
        .filter(|finding| !is_rename(finding))
        .collect();
    findings.sort_by_key(|finding| {
        (
            KINDS.iter().position(|kind| *kind == finding.fix),
            is_routine(finding),
        )
    });
    findings
}

const KINDS: [Resolution; 4] = [
    Resolution::Manual,
    Resolution::Offered,
    Resolution::Note,
    Resolution::Automatic,
];

/// A change of spelling that every stack needs, and that no value depends on.
fn is_routine(finding: &Finding) -> bool {
    finding.fix == Resolution::Automatic && finding.rule.is_routine
}

fn is_accepted(analysis: &Analysis, finding: &Finding) -> bool {
    finding.fix == Resolution::Offered && analysis.options.decisions.accepts(finding)
}

pub fn summary(analysis: &Analysis) -> String {
    if !analysis.has_work() {
        return format!("Nothing stands in the way of {}.", analysis.target);
    }
    let of = |kind: Resolution| {
        analysis
            .proposal
            .findings
            .iter()
            .filter(|finding| finding.fix == kind)
            .count()
    };
    let findings = analysis.proposal.findings.iter();
    let accepted = findings
        .filter(|finding| is_accepted(analysis, finding))
        .count();
    let counts = [
        (of(Resolution::Manual), "to fix by hand"),
        (of(Resolution::Offered) - accepted, "offered"),
        (accepted, "accepted"),
        (of(Resolution::Automatic), "to fix automatically"),
        (state_only_moves(analysis).len(), "in the state alone"),
    ];
    let parts: Vec<String> = counts
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(n, what)| format!("{n} {what}"))
        .collect();
    let files = counted(analysis.proposal.files.len(), "file");
    format!(
        "Findings for {}: {}. {files} to write. Nothing has been changed yet.",
        analysis.target,
        parts.join(", ")
    )
}

fn finding(finding: &Finding, cleaner: &Cleaner) -> String {
    let level = match finding.fix {
        Resolution::Manual => Level::ERROR,
        Resolution::Offered => Level::WARNING,
        Resolution::Automatic => Level::HELP,
        Resolution::Note => Level::NOTE,
    };
    let mut remedy = cleaner.lines(&finding.remedy);
    if finding.fix == Resolution::Offered {
        remedy = format!("{remedy} Accept it with {}", fix_option(finding, cleaner));
    }
    let title = level
        .with_name(words::fix(finding.fix))
        .primary_title(cleaner.line(&finding.message))
        .id(finding.rule.name);
    excerpt(Group::with_title(title), &finding.location, remedy, cleaner)
}

fn fix_option(finding: &Finding, cleaner: &Cleaner) -> String {
    cleaner.name(&shell_words(["--fix", &finding.id]))
}

pub fn syntax_error(error: &SyntaxError, cleaner: &Cleaner) -> String {
    cleaner.learn_source(&error.location.file.text);
    let title = Level::ERROR.primary_title(cleaner.line(&error.message));
    excerpt(
        Group::with_title(title),
        &error.location,
        String::new(),
        cleaner,
    )
}

fn excerpt(group: Group, location: &Location, remedy: String, cleaner: &Cleaner) -> String {
    let (line, path) = (
        cleaner.line(location.excerpt()),
        cleaner.path(location.path()),
    );
    let marked = location.text().lines().next().unwrap_or_default();
    // Masking and tabs shift the columns, so the span is found again, nearest to where it was.
    let start = line
        .match_indices(marked)
        .map(|(at, _)| at)
        .min_by_key(|at| at.abs_diff(location.column() - 1));
    let span = start.map_or(0..line.len(), |start| start..start + marked.len());
    let group = if location.file.text.is_empty() {
        group.element(annotate_snippets::Origin::path(path))
    } else {
        group.element(
            Snippet::source(line)
                .line_start(location.line())
                .path(path)
                .annotation(AnnotationKind::Primary.span(span)),
        )
    };
    let group = if remedy.is_empty() {
        group
    } else {
        group.element(Level::NOTE.no_name().message(remedy))
    };
    Renderer::styled().render(&[group]) + "\n\n"
}

pub fn place(location: &Location, cleaner: &Cleaner) -> String {
    let path = cleaner.path(location.path());
    if location.file.text.is_empty() {
        path
    } else {
        format!("{path}:{}", location.line())
    }
}

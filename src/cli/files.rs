//! `scan` and `rewrite`: the commands that touch no state.

use serde_json::json;

use super::console::Console;
use super::exit::Exit;
use crate::config::configuration_folders;
use crate::migration::{
    Accepted, Access, Analysis, Binaries, Error, Options, Rewrite, analyse, tag_steps,
};
use crate::plan::counted;
use crate::propose::{Finding, Resolution};
use crate::report::{Cleaner, diff, findings, json, text};

pub fn scan(options: Options, console: &Console) -> Result<Exit, Error> {
    let options = with_folders_below(&options);
    let analysis = until_exit(analyse(&options, Access::Files, &console.context)?);
    console.say(|cleaner| findings::scan(analysis, console.detail, cleaner))?;
    console.document(|cleaner| json::scan(analysis, cleaner))?;
    Ok(if analysis.has_work() {
        Exit::Attention
    } else {
        Exit::Done
    })
}

fn analysis(options: &Options, console: &Console) -> Result<&'static Analysis, Error> {
    let binaries = Binaries::new(&options.terraform, &console.context)?;
    analyse(
        &with_folders_below(options),
        Access::Schemas(&binaries),
        &console.context,
    )
    .map(until_exit)
}

/// Without an estate, a folder that holds no Terraform file stands for those below it that do.
fn with_folders_below(options: &Options) -> Options {
    let mut options = options.clone();
    if options.estate.is_none() {
        options.home = options.roots.first().cloned();
        options.roots = options
            .roots
            .iter()
            .flat_map(|dir| configuration_folders(dir))
            .collect();
    } else if let Some(estate) = options.estate.as_ref().filter(|estate| !estate.has_file()) {
        let below = options
            .roots
            .iter()
            .flat_map(|dir| configuration_folders(dir));
        let is_unlisted =
            |dir: &std::path::PathBuf| dir.canonicalize().is_ok_and(|dir| !estate.lists(&dir));
        let unlisted: Vec<_> = below.filter(is_unlisted).collect();
        options.roots.extend(unlisted);
    }
    options
}

/// The process ends after one command, and taking a large analysis apart would only delay that.
fn until_exit(analysis: Analysis) -> &'static Analysis {
    Box::leak(Box::new(analysis))
}

pub fn diff(options: &Options, accepted: &Accepted, console: &Console) -> Result<Exit, Error> {
    let analysis = analysis(options, console)?;
    let diff = || {
        analysis
            .proposal
            .files
            .iter()
            .map(|file| diff::unified(file, &console.cleaner))
            .collect::<String>()
    };
    console.say(|_| diff())?;
    console.document(|cleaner| {
        json::with_fields(json::scan(analysis, cleaner), json!({"diff": diff()}))
    })?;
    let manual = analysis
        .proposal
        .findings
        .iter()
        .filter(|finding| finding.fix == Resolution::Manual);
    let manual: Vec<&Finding> = manual.collect();
    if !manual.is_empty() {
        console.warn(&findings::listed(&manual, console.detail, &console.cleaner));
    }
    let obstacles = Rewrite::of(analysis, accepted, &console.context).obstacles;
    if obstacles.is_empty() {
        return Ok(remaining(analysis));
    }
    console.warn(&text::obstacles(&obstacles, &console.cleaner));
    Ok(Exit::Attention)
}

pub fn rewrite(options: &Options, accepted: &Accepted, console: &Console) -> Result<Exit, Error> {
    let analysis = analysis(options, console)?;
    let rewrite = Rewrite::of(analysis, accepted, &console.context);
    let is_written = !rewrite.is_blocked();
    if is_written {
        rewrite.write(&console.context)?;
    }
    console.say(|cleaner| {
        let mut left = findings::others(analysis);
        left.retain(|finding| finding.fix != Resolution::Automatic);
        let mut out = findings::listed(&left, console.detail, cleaner);
        out += &text::obstacles(rewrite.obstacles.iter().chain(&rewrite.affected), cleaner);
        out += &outcome(analysis, &rewrite, cleaner);
        if is_written {
            for step in tag_steps(analysis) {
                out += &(cleaner.line(&step.to_string()) + "\n");
            }
        }
        out
    })?;
    console.document(|cleaner| {
        let obstacles = rewrite.obstacles.iter().chain(&rewrite.affected);
        let obstacles: Vec<_> = obstacles
            .map(|obstacle| json::obstacle(obstacle, cleaner))
            .collect();
        let needs_moves: Vec<String> = rewrite
            .needed_moves
            .iter()
            .map(ToString::to_string)
            .collect();
        let more =
            json!({"is_written": is_written, "needs_moves": needs_moves, "obstacles": obstacles});
        json::with_fields(json::scan(analysis, cleaner), more)
    })?;
    Ok(if is_written && rewrite.affected.is_empty() {
        remaining(analysis)
    } else {
        Exit::Attention
    })
}

fn outcome(analysis: &Analysis, rewrite: &Rewrite, cleaner: &Cleaner) -> String {
    if !analysis.proposal.is_whole() {
        return "Nothing was written, since a file cannot be read or rewritten.\n".to_owned();
    }
    if !rewrite.needed_moves.is_empty() {
        let changes: String = rewrite
            .needed_moves
            .iter()
            .map(|change| format!("  {}\n", cleaner.name(&change.to_string())))
            .collect();
        return format!(
            "Nothing was written. These changes need the state moved with them, or the next apply destroys what they \
             name:\n{changes}Run `tfuplift migrate` on each stack that uses this module.\n"
        );
    }
    match analysis.proposal.files.len() {
        _ if rewrite.is_blocked() => "Nothing was written.\n".to_owned(),
        0 => format!("Nothing to rewrite for {}.\n", analysis.target),
        files => format!(
            "Wrote {} for {}. `tfuplift undo` restores them.\n",
            counted(files, "file"),
            analysis.target
        ),
    }
}

fn remaining(analysis: &Analysis) -> Exit {
    let is_open = |finding: &Finding| {
        finding.fix == Resolution::Offered
            && !analysis
                .options
                .decisions
                .accepted_fixes
                .contains(&finding.id)
    };
    let is_left = analysis
        .proposal
        .findings
        .iter()
        .any(|finding| finding.fix == Resolution::Manual || is_open(finding));
    if is_left { Exit::Attention } else { Exit::Done }
}

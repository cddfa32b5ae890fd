//! `scan` and `rewrite`: the commands that touch no state.

use serde_json::json;

use super::{Console, Exit};
use crate::migration::{Error, Options, Reach, Rewrite, Survey, Toolbox};
use crate::propose::{Finding, Fix};
use crate::report::{Cleaner, diff, findings, json, text, words};
use crate::stack::configuration_folders;

pub fn scan(options: Options, console: &Console) -> Result<Exit, Error> {
    let options = Options {
        roots: options.roots.iter().flat_map(|dir| configuration_folders(dir)).collect(),
        ..options
    };
    let survey = Survey::take(&options, Reach::Files, &console.context)?;
    console.say(|cleaner| findings::scan(&survey, cleaner))?;
    console.document(|cleaner| json::scan(&survey, cleaner))?;
    let exit = if survey.has_work() { Exit::Attention } else { Exit::Done };
    // The process is about to end, and taking a large stack apart would only delay that.
    std::mem::forget(survey);
    Ok(exit)
}

fn survey(options: &Options, console: &Console) -> Result<Survey, Error> {
    let toolbox = Toolbox::new(&options.terraform, &console.context)?;
    Survey::take(options, Reach::Schemas(&toolbox), &console.context)
}

pub fn diff(options: &Options, allow: &[String], console: &Console) -> Result<Exit, Error> {
    let survey = survey(options, console)?;
    let diff =
        || survey.proposal.files.iter().map(|file| diff::unified(file, &console.cleaner)).collect::<String>();
    console.say(|_| diff())?;
    console.document(|cleaner| with(json::scan(&survey, cleaner), json!({"diff": diff()})))?;
    let manual = survey.proposal.findings.iter().filter(|finding| finding.fix == Fix::Manual);
    manual.for_each(|finding| console.warn(&findings::finding(finding, &console.cleaner)));
    let obstacles = Rewrite::of(&survey, allow).obstacles;
    if obstacles.is_empty() {
        return Ok(remaining(&survey));
    }
    console.warn(&text::obstacles(&obstacles, &console.cleaner));
    Ok(Exit::Attention)
}

pub fn rewrite(options: &Options, allow: &[String], console: &Console) -> Result<Exit, Error> {
    let survey = survey(options, console)?;
    let rewrite = Rewrite::of(&survey, allow);
    let is_written = !rewrite.is_blocked();
    if is_written {
        rewrite.write(&console.context)?;
    }
    console.say(|cleaner| {
        let left = findings::others(&survey).into_iter().filter(|finding| finding.fix != Fix::Automatic);
        let mut out: String = left.map(|finding| findings::finding(finding, cleaner)).collect();
        out += &text::obstacles(rewrite.obstacles.iter().chain(&rewrite.affected), cleaner);
        out + &outcome(&survey, &rewrite, cleaner)
    })?;
    console.document(|cleaner| {
        let obstacles: Vec<_> = rewrite.obstacles.iter().chain(&rewrite.affected).collect();
        let more =
            json!({"is_written": is_written, "needs_moves": rewrite.needed_moves, "obstacles": obstacles});
        with(json::scan(&survey, cleaner), more)
    })?;
    Ok(if is_written && rewrite.affected.is_empty() { remaining(&survey) } else { Exit::Attention })
}

fn outcome(survey: &Survey, rewrite: &Rewrite, cleaner: &Cleaner) -> String {
    if !survey.proposal.is_whole() {
        return "Nothing was written, since a file cannot be read or rewritten.\n".to_owned();
    }
    if !rewrite.needed_moves.is_empty() {
        let changes: String =
            rewrite.needed_moves.iter().map(|change| format!("  {}\n", cleaner.name(change))).collect();
        return format!(
            "Nothing was written. These changes need the state moved with them, or the next apply destroys what they \
             name:\n{changes}Run `tfuplift migrate` on each stack that uses this module.\n"
        );
    }
    match survey.proposal.files.len() {
        _ if rewrite.is_blocked() => "Nothing was written.\n".to_owned(),
        0 => format!("Nothing to rewrite for {}.\n", survey.target),
        files => format!(
            "Wrote {} for {}. `tfuplift undo` restores them.\n",
            words::count(files, "file"),
            survey.target
        ),
    }
}

fn remaining(survey: &Survey) -> Exit {
    let is_open = |finding: &Finding| {
        finding.fix == Fix::Offered && !survey.options.decisions.accepted_fixes.contains(&finding.id)
    };
    let is_left =
        survey.proposal.findings.iter().any(|finding| finding.fix == Fix::Manual || is_open(finding));
    if is_left { Exit::Attention } else { Exit::Done }
}

/// A document with more fields.
fn with<T: serde::Serialize>(body: T, more: serde_json::Value) -> impl serde::Serialize {
    #[derive(serde::Serialize)]
    struct Joined<T> {
        #[serde(flatten)]
        body: T,
        #[serde(flatten)]
        more: serde_json::Value,
    }
    Joined { body, more }
}

//! `scan` and `rewrite`: the commands that touch no state.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Console, Exit};
use crate::migration::{self, Error, Options, Reach, Survey, Toolbox};
use crate::propose::{Finding, Fix, rules};
use crate::report::{diff, findings, json, words};

pub fn scan(options: Options, console: &Console) -> Result<Exit, Error> {
    let options = Options { roots: options.roots.iter().flat_map(|dir| stacks_in(dir)).collect(), ..options };
    let survey = Survey::take(&options, Reach::Files, &console.context)?;
    console.say(|cleaner| findings::scan(&survey, cleaner))?;
    console.document(|cleaner| json::scan(&survey, cleaner))?;
    let exit = if survey.has_work() { Exit::Attention } else { Exit::Done };
    // The process is about to end, and taking a large stack apart would only delay that.
    std::mem::forget(survey);
    Ok(exit)
}

/// The folder itself, or if it holds no Terraform file, every folder below it that does.
fn stacks_in(dir: &Path) -> Vec<PathBuf> {
    let below = match migration::has_configuration(dir) {
        true => Vec::new(),
        false => migration::terraform_folders(dir, None).into_keys().collect(),
    };
    if below.is_empty() { vec![dir.to_owned()] } else { below }
}

fn survey(options: &Options, console: &Console) -> Result<Survey, Error> {
    let toolbox = Toolbox::new(&options.terraform, &console.context)?;
    Survey::take(options, Reach::Schemas(&toolbox), &console.context)
}

pub fn diff(options: &Options, console: &Console) -> Result<Exit, Error> {
    let survey = survey(options, console)?;
    let diff =
        || survey.proposal.files.iter().map(|file| diff::unified(file, &console.cleaner)).collect::<String>();
    console.say(|_| diff())?;
    console.document(|cleaner| with(json::scan(&survey, cleaner), json!({"diff": diff()})))?;
    let manual = survey.proposal.findings.iter().filter(|finding| finding.fix == Fix::Manual);
    manual.for_each(|finding| console.warn(&findings::finding(finding, &console.cleaner)));
    Ok(remaining(&survey))
}

pub fn rewrite(options: &Options, console: &Console) -> Result<Exit, Error> {
    let survey = survey(options, console)?;
    let moves = migration::moves_needed(&survey);
    // With a file unread, references to a renamed or converted value would be missed.
    let is_whole = survey.proposal.findings.iter().all(|finding| finding.rule != &rules::UNREADABLE);
    let is_written = moves.is_empty() && is_whole;
    if is_written {
        migration::rewrite(&survey, &console.context)?;
    }
    console.say(|cleaner| {
        let left = findings::others(&survey).into_iter().filter(|finding| finding.fix != Fix::Automatic);
        let mut out: String = left.map(|finding| findings::finding(finding, cleaner)).collect();
        out += &match (&moves[..], survey.proposal.files.len()) {
            _ if !is_whole => "Nothing was written, since a file cannot be read.\n".to_owned(),
            ([], 0) => format!("Nothing to rewrite for {}.\n", survey.target),
            ([], files) => format!("Wrote {} for {}. `tfuplift undo` restores them.\n", words::count(files, "file"), survey.target),
            _ => format!(
                "Nothing was written. These changes need the state moved with them, or the next apply destroys what they name:\n{}\
                 Run `tfuplift migrate` on each stack that uses this module.\n",
                moves.iter().map(|change| format!("  {}\n", cleaner.name(change))).collect::<String>()
            ),
        };
        out
    })?;
    console.document(|cleaner| {
        with(json::scan(&survey, cleaner), json!({"is_written": is_written, "needs_moves": moves}))
    })?;
    Ok(if is_written { remaining(&survey) } else { Exit::Attention })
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

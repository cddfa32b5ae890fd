//! Units whose `source` is a git repository that `--checkout` maps: which they are, and their new `ref`.

use std::collections::BTreeMap;
use std::path::Path;

use super::selection::Selection;
use super::stack::Stack;
use super::units;
use crate::config::{Checkout, GitSource, ModuleGraph};
use crate::estate::Estate;
use crate::estate::terragrunt::{Pin, Source, Unit, World};
use crate::migration::{Error, Options};
use crate::propose::{FileChange, Finding, Proposal, Resolution, Subject, Tag, rules};
use crate::version::Release;

/// The same options with the units as they are now, since a commit or an undo changes their files.
///
/// Only the chosen units get their module from a checkout. The others keep their ref, so the rewrite does not reach them.
pub fn with_current_units(options: &Options) -> Result<Options, Error> {
    let mut options = options.clone();
    let Some(estate) = options
        .estate
        .take_if(|estate| estate.units().next().is_some())
    else {
        return Ok(options);
    };
    let estate = Estate::read(&estate.root, &World::real())?;
    options.estate = Some(estate.clone().into());
    let (selection, mut checkouts) = (Selection::of(&options)?, BTreeMap::new());
    for (entry, unit) in estate.units() {
        if let Some(Source::Remote(pin)) = &unit.source
            && let Some((checkout, _)) = options.checkouts.of_source(&pin.address)
            && selection.may_choose(entry)
        {
            checkouts.insert(unit.dir.clone(), checkout.dir.clone());
        }
    }
    if !checkouts.is_empty() {
        let world = World {
            checkouts: checkouts.into(),
            ..World::real()
        };
        options.estate = Some(Estate::read(&estate.root, &world)?.into());
    }
    Ok(options)
}

/// The tag that stands for the proposed files of a checkout.
pub fn tag_of(
    checkout: &Checkout,
    proposal: &Proposal,
    graph: &ModuleGraph,
    target: Release,
) -> Tag {
    let mut of_calls = proposal.tags().into_iter();
    if let Some(tag) = of_calls.find(|tag| tag.checkout == checkout.dir) {
        return tag.clone();
    }
    let mut changed = proposal.files.iter();
    let is_changed = changed.any(|file| file.path.starts_with(&checkout.dir));
    Tag::choose(graph, checkout, is_changed, target)
}

/// Gives each unit of `stacks` the tag of its rewritten module. One that this misses fails its rehearsal.
pub fn raise(
    proposal: &mut Proposal,
    estate: &Estate,
    stacks: &[Stack],
    graph: &ModuleGraph,
    target: Release,
) {
    for checkout in &graph.checkouts.list {
        let tag = tag_of(checkout, proposal, graph, target);
        for (_, unit) in units::of_stacks(estate, stacks) {
            let Some(pin) = &unit.pin else { continue };
            let old = GitSource::parse(&pin.address);
            if old.repository != checkout.repository || !tag.replaces(checkout, old.reference()) {
                continue;
            }
            let fix = if old.reference() == tag.name {
                Resolution::Note
            } else if write_ref(proposal, estate, unit, pin, &tag.name) {
                Resolution::Automatic
            } else {
                continue;
            };
            let message = tag.message_for(&old);
            let mut finding =
                Finding::new(&rules::CHECKOUT_REF, fix, pin.location.clone(), message)
                    .remedy("Terragrunt cannot fetch the module until that tag is published.");
            finding.subject = Some(Subject::CallOfCheckout(tag.clone()));
            // Units may share the file that has the source.
            if !proposal.findings.contains(&finding) {
                proposal.findings.push(finding);
            }
        }
    }
    proposal.files.sort_by(|a, b| a.path.cmp(&b.path));
}

/// Edits the line of the `source`, unless its file also serves a unit that keeps its ref. Returns whether it did.
fn write_ref(proposal: &mut Proposal, estate: &Estate, unit: &Unit, pin: &Pin, name: &str) -> bool {
    let keeps_its_ref = |other: &Unit| matches!(&other.source, Some(Source::Remote(own)) if own.location == pin.location);
    if estate.units().any(|(_, other)| keeps_its_ref(other)) {
        return false;
    }
    let path = unit.converted_path(pin.location.path());
    let position = proposal.files.iter().position(|file| file.path == path);
    let mut change = position.map_or_else(|| unchanged(&path), |at| proposal.files[at].clone());
    let old = GitSource::parse(&pin.address);
    let edits = [
        (
            format!("\"{}\"", pin.address),
            format!("\"{}\"", old.with_reference(name)),
        ),
        (
            format!("ref={}\"", old.reference()),
            format!("ref={name}\""),
        ),
    ];
    let (mut after, mut is_raised) = (String::new(), false);
    for line in change
        .after
        .iter()
        .flat_map(|text| text.split_inclusive('\n'))
    {
        let is_source = line.contains("source") && !line.trim_start().starts_with('#');
        let mut fitting = edits.iter().filter(|_| is_source);
        // Another unit of the same file may have raised it.
        match fitting.find(|(old, new)| line.contains(old) || line.contains(new)) {
            Some((old, new)) if !is_raised => {
                after += &line.replacen(old, new, 1);
                is_raised = true;
            }
            _ => after += line,
        }
    }
    change.after = Some(after);
    match position {
        Some(at) if is_raised => proposal.files[at] = change,
        None if is_raised => proposal.files.push(change),
        _ => {}
    }
    is_raised
}

fn unchanged(path: &Path) -> FileChange {
    let text = std::fs::read_to_string(path).ok();
    FileChange {
        path: path.to_owned(),
        before: text.clone(),
        after: text,
    }
}

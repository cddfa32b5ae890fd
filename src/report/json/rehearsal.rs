//! The document of `rehearse`, `migrate`, `runbook` and `demo`.

use std::fmt::Display;

use serde_json::{Value, json};

use super::moves::moves;
use crate::migration::{DataResource, DeploymentReport, Obstacle, Outcome, RehearsalReport, Site};
use crate::plan::{AttributeChange, Failure, Row, Shown};
use crate::report::Cleaner;
use crate::terraform::Binary;

pub fn rehearsal(report: &RehearsalReport, cleaner: &Cleaner) -> Value {
    let accept_as = |(_, row): &(_, &Row)| name(&row.accept_as, cleaner);
    json!({
        "at": report.at,
        "status": report.status,
        "verdict": report.verdict().map_or(json!("failed"), |verdict| json!(verdict)),
        "is_blocked": report.is_blocked(),
        "blockers": list(&report.blockers(), accept_as),
        "accepted": list(&report.accepted_rows(), accept_as),
        "allow": list(&report.allow_patterns(), |pattern| name(pattern, cleaner)),
        "obstacles": list(&report.obstacles, |found| obstacle(found, cleaner)),
        "refresh": report.refresh,
        "today": report.today.as_ref().map(|today| binary(today, cleaner)),
        "target": binary(&report.target, cleaner),
        "providers": list(&report.providers, |provider| {
            json!({"name": provider.name, "today": provider.today, "target": provider.target})
        }),
        "route": list(&report.route, |hop| json!({"from": hop.from, "to": hop.to, "changes": hop.lines()})),
        "renames": list(&report.renames, |rename| {
            json!({"key": name(&rename.key, cleaner), "new": name(&rename.new, cleaner), "why": rename.why})
        }),
        "files": list(&report.files, |file| name(file.display(), cleaner)),
        "command": name(report.command_line(), cleaner),
        "cautions": list(&report.cautions, |caution| text(caution, cleaner)),
        "next_steps": list(&report.next_steps, |step| text(step, cleaner)),
        "workspaces": list(&report.deployments, |one| deployment(one, cleaner)),
    })
}

pub fn obstacle(obstacle: &Obstacle, cleaner: &Cleaner) -> Value {
    json!({
        "allow": obstacle.name.as_ref().map(ToString::to_string),
        "message": text(&obstacle.message, cleaner),
        "remedy": text(&obstacle.remedy, cleaner),
    })
}

pub(super) fn binary(binary: &Binary, cleaner: &Cleaner) -> Value {
    json!({
        "path": name(binary.path.display(), cleaner),
        "version": binary.version,
        "release": binary.release,
        "origin": binary.origin,
    })
}

fn deployment(report: &DeploymentReport, cleaner: &Cleaner) -> Value {
    let plan = |plan: &Option<Outcome>| plan.as_ref().map(|plan| outcome(plan, cleaner));
    json!({
        "id": name(&report.id, cleaner),
        "stack": name(report.id.stack.display(), cleaner),
        "name": name(&report.id.workspace, cleaner),
        "backend": name(&report.backend, cleaner),
        "site": site(&report.site, cleaner),
        "is_pushed": report.is_pushed,
        "is_irreversible": report.is_irreversible,
        "moves": moves(&report.moves, cleaner),
        "edits": list(&report.edits, |edit| {
            json!({"kind": edit.kind, "subject": name(&edit.subject, cleaner), "attributes": edit.attributes})
        }),
        "state_mv": list(&report.state_mv, |(from, to)| json!([name(from, cleaner), name(to, cleaner)])),
        "data": list(&report.data, |one| data(one, cleaner)),
        "today": plan(&report.today),
        "without_moves": plan(&report.without_moves),
        "migrated": outcome(&report.migrated, cleaner),
        "in_place": plan(&report.in_place),
        "hints": list(&report.hints, |hint| json!({
            "address": name(&hint.address, cleaner),
            "stored_as": name(&hint.stored_as, cleaner),
            "candidates": list(&hint.candidates, |address| name(address, cleaner)),
            "agree": list(&hint.agree, |agreement| text(agreement, cleaner)),
            "differ": list(&hint.differ, |change| attribute(change, cleaner)),
        })),
    })
}

/// Null where the state was not read, and in a record of format 1.
pub(super) fn site(site: &Site, cleaner: &Cleaner) -> Value {
    if site.place.is_empty() {
        return Value::Null;
    }
    json!({
        "place": text(&site.place, cleaner),
        "serial": site.serial,
        "regions": list(&site.regions, |region| text(region, cleaner)),
        "accounts": list(&site.accounts, |account| text(account, cleaner)),
    })
}

pub(super) fn data(data: &DataResource, cleaner: &Cleaner) -> Value {
    json!({
        "holds": data.holds,
        "address": name(&data.address, cleaner),
        "id": optional_text(&data.id, cleaner),
        "new_address": name(&data.new_address, cleaner),
        "new_id": optional_text(&data.new_id, cleaner),
    })
}

pub(super) fn outcome(outcome: &Outcome, cleaner: &Cleaner) -> Value {
    match outcome {
        Outcome::Planned(assessment) => json!({"planned": {
            "verdict": assessment.verdict,
            "headline": assessment.headline,
            "rows": list(&assessment.rows, |one| row(one, cleaner)),
        }}),
        Outcome::Failed(failed) => json!({"failed": {
            "hop": failed.hop,
            "message": text(&failed.message, cleaner),
            "failure": failed.failure.as_ref().map(|one| failure(one, cleaner)),
        }}),
    }
}

/// Any part of it may quote Terraform, so all its text is masked.
fn failure(failure: &Failure, cleaner: &Cleaner) -> Value {
    fn mask(value: &mut Value, cleaner: &Cleaner) {
        match value {
            Value::String(text) => *text = cleaner.masked(text),
            Value::Array(items) => {
                for item in items {
                    mask(item, cleaner);
                }
            }
            Value::Object(fields) => {
                for field in fields.values_mut() {
                    mask(field, cleaner);
                }
            }
            _ => {}
        }
    }
    let mut value = json!(failure);
    mask(&mut value, cleaner);
    value
}

fn row(row: &Row, cleaner: &Cleaner) -> Value {
    json!({
        "address": name(&row.subject, cleaner),
        "accept_as": name(&row.accept_as, cleaner),
        "new_address": row.new_address.as_ref().map(|address| name(address, cleaner)),
        "action": row.action,
        "risk": row.risk,
        "origin": row.cause,
        "holds": row.holds,
        "deposed": row.deposed,
        "id": optional_text(&row.id, cleaner),
        "size": optional_text(&row.size, cleaner),
        "forcing": list(&row.forcing, |path| text(path, cleaner)),
        "attributes": list(&row.attributes, |change| attribute(change, cleaner)),
        "why": text(&row.why, cleaner),
    })
}

fn attribute(change: &AttributeChange, cleaner: &Cleaner) -> Value {
    let shown = |value: &Shown| match value {
        Shown::Text(value) => json!({"text": text(value, cleaner)}),
        other => json!(other),
    };
    json!({
        "path": name(&change.path, cleaner),
        "before": shown(&change.before),
        "after": shown(&change.after),
        "forces_replacement": change.forces_replacement,
    })
}

pub(super) fn list<T>(items: &[T], convert: impl Fn(&T) -> Value) -> Value {
    items.iter().map(convert).collect()
}

pub(super) fn name(name: impl Display, cleaner: &Cleaner) -> Value {
    cleaner.redacted(&name.to_string()).into()
}

pub(super) fn text(text: impl Display, cleaner: &Cleaner) -> Value {
    cleaner.masked(&text.to_string()).into()
}

fn optional_text(value: &Option<String>, cleaner: &Cleaner) -> Value {
    value
        .as_ref()
        .map_or(Value::Null, |value| text(value, cleaner))
}

//! A report as `record.json` and `rehearsal.json` store it. Addresses and advice are stored as text.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::migration::results::{
    Accepted, Caution, DataResource, DeploymentReport, GitRevision, Hop, HopChanges, NextStep,
    Obstacle, Outcome, PairingHint, PlanFailure, ProviderUse, RehearsalReport, Renamed,
    RepeatCommand, Site, StateEdit, Status, StepKind,
};
use crate::migration::{DeploymentId, Refresh};
use crate::plan::{
    Action, Assessment, AttributeChange, ChangeCause, Failure, Row, RowSubject, Verdict,
};
use crate::propose::moves::{Cause, Move, Moved};
use crate::state::{Address, Mode, ModulePath};
use crate::terraform::Binary;
use crate::version::{Release, Version};

#[derive(Serialize, Deserialize)]
pub struct StoredReport {
    at: Timestamp,
    status: Status,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    estate: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    git: Option<GitRevision>,
    today: Option<Binary>,
    target: Binary,
    refresh: Refresh,
    providers: Vec<StoredProvider>,
    route: Vec<StoredHop>,
    renames: Vec<StoredRename>,
    files: Vec<PathBuf>,
    obstacles: Vec<StoredObstacle>,
    workspaces: Vec<StoredDeployment>,
    allow: Vec<String>,
    command: Vec<String>,
    cautions: Vec<String>,
    next_steps: Vec<String>,
    /// The kinds of the next steps, by their place in that list. Most steps have none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    step_kinds: Vec<(usize, StepKind)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredProvider {
    name: String,
    today: Option<Version>,
    target: Option<Version>,
}

#[derive(Serialize, Deserialize)]
struct StoredHop {
    from: Release,
    to: Release,
    changes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredRename {
    key: String,
    new: String,
    why: String,
}

#[derive(Serialize, Deserialize)]
struct StoredObstacle {
    allow: Option<String>,
    message: String,
    remedy: String,
}

#[derive(Serialize, Deserialize)]
struct StoredDeployment {
    stack: PathBuf,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    entry: String,
    name: String,
    backend: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    site: Option<Site>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lineage: Option<String>,
    is_pushed: bool,
    #[serde(default)]
    is_irreversible: bool,
    moves: Vec<StoredMove>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    edits: Vec<StateEdit>,
    state_mv: Vec<(String, String)>,
    data: Vec<StoredData>,
    today: Option<StoredOutcome>,
    without_moves: Option<StoredOutcome>,
    migrated: StoredOutcome,
    in_place: Option<StoredOutcome>,
    hints: Vec<StoredHint>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pending_outputs: Vec<StoredRow>,
}

#[derive(Serialize, Deserialize)]
struct StoredMove {
    from: String,
    /// Empty for a leftover that is dropped.
    to: String,
    cause: Cause,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    evidence: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredData {
    holds: String,
    address: String,
    id: Option<String>,
    new_address: String,
    new_id: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum StoredOutcome {
    Planned {
        verdict: Verdict,
        headline: String,
        rows: Vec<StoredRow>,
    },
    Failed {
        hop: Option<(Release, Release)>,
        message: String,
        failure: Option<Box<Failure>>,
    },
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredRow {
    address: String,
    accept_as: String,
    new_address: Option<String>,
    action: Action,
    risk: Verdict,
    origin: ChangeCause,
    holds: Option<String>,
    deposed: bool,
    id: Option<String>,
    size: Option<String>,
    forcing: Vec<String>,
    attributes: Vec<AttributeChange>,
    why: String,
}

#[derive(Serialize, Deserialize)]
struct StoredHint {
    address: String,
    stored_as: String,
    candidates: Vec<String>,
    agree: Vec<String>,
    differ: Vec<AttributeChange>,
}

pub(super) fn each<T, U>(items: impl IntoIterator<Item = T>, convert: impl Fn(T) -> U) -> Vec<U> {
    items.into_iter().map(convert).collect()
}

impl From<&RehearsalReport> for StoredReport {
    fn from(report: &RehearsalReport) -> Self {
        let allow = report.allow_patterns();
        let report = report.clone();
        let steps = report.next_steps.iter().enumerate();
        let step_kinds = steps
            .filter_map(|(place, step)| Some((place, step.kind()?)))
            .collect();
        Self {
            at: report.at,
            status: report.status,
            estate: report.estate,
            git: report.git,
            today: report.today,
            target: report.target,
            refresh: report.refresh,
            providers: each(report.providers, Into::into),
            route: each(report.route, |hop| StoredHop {
                from: hop.from,
                to: hop.to,
                changes: hop.lines(),
            }),
            renames: each(report.renames, |Renamed { key, new, why }| StoredRename {
                key,
                new,
                why,
            }),
            files: report.files,
            obstacles: each(report.obstacles, |obstacle| StoredObstacle {
                allow: obstacle.name.map(|name| name.to_string()),
                message: obstacle.message,
                remedy: obstacle.remedy,
            }),
            workspaces: each(report.deployments, StoredDeployment::from),
            allow,
            command: report.command.words,
            cautions: each(&report.cautions, Caution::to_string),
            next_steps: each(&report.next_steps, NextStep::to_string),
            step_kinds,
        }
    }
}

impl From<StoredReport> for RehearsalReport {
    fn from(stored: StoredReport) -> Self {
        Self {
            at: stored.at,
            status: stored.status,
            estate: stored.estate,
            git: stored.git,
            today: stored.today,
            target: stored.target,
            refresh: stored.refresh,
            providers: each(stored.providers, Into::into),
            route: each(stored.route, |hop| Hop {
                from: hop.from,
                to: hop.to,
                changes: HopChanges::Recorded(hop.changes),
            }),
            renames: each(stored.renames, |StoredRename { key, new, why }| Renamed {
                key,
                new,
                why,
            }),
            files: stored.files,
            obstacles: each(stored.obstacles, |obstacle| Obstacle {
                name: obstacle.allow.map(|name| name.as_str().into()),
                message: obstacle.message,
                remedy: obstacle.remedy,
            }),
            deployments: each(stored.workspaces, DeploymentReport::from),
            accepted: Accepted::from_patterns(&stored.allow),
            command: RepeatCommand {
                words: stored.command,
            },
            cautions: each(stored.cautions, Caution::Recorded),
            next_steps: each(
                stored.next_steps.into_iter().enumerate(),
                |(place, text)| {
                    let kind = stored.step_kinds.iter().find(|(at, _)| *at == place);
                    NextStep::Recorded(text, kind.map(|(_, kind)| *kind))
                },
            ),
        }
    }
}

impl From<DeploymentReport> for StoredDeployment {
    fn from(report: DeploymentReport) -> Self {
        Self {
            stack: report.id.stack,
            entry: report.id.entry,
            name: report.id.workspace,
            backend: report.backend.to_string(),
            site: Some(report.site).filter(|site| *site != Site::default()),
            lineage: report.lineage,
            pending_outputs: each(report.pending_outputs, Into::into),
            is_pushed: report.is_pushed,
            edits: report.edits,
            is_irreversible: report.is_irreversible,
            moves: each(report.moves, |listed| StoredMove {
                from: listed.moved.old_text(),
                to: listed.moved.new_text().unwrap_or_default(),
                cause: listed.cause,
                evidence: listed.evidence,
            }),
            state_mv: each(report.state_mv, |(from, to)| {
                (from.to_string(), to.to_string())
            }),
            data: each(report.data, Into::into),
            today: report.today.map(Into::into),
            without_moves: report.without_moves.map(Into::into),
            migrated: report.migrated.into(),
            in_place: report.in_place.map(Into::into),
            hints: each(report.hints, |hint| StoredHint {
                address: hint.address.to_string(),
                stored_as: hint.stored_as.to_string(),
                candidates: each(&hint.candidates, Address::to_string),
                agree: hint.agree,
                differ: hint.differ,
            }),
        }
    }
}

impl From<StoredDeployment> for DeploymentReport {
    fn from(stored: StoredDeployment) -> Self {
        Self {
            id: DeploymentId::new(&stored.stack, &stored.entry, &stored.name),
            backend: stored.backend.as_str().into(),
            site: stored.site.unwrap_or_default(),
            lineage: stored.lineage,
            pending_outputs: each(stored.pending_outputs, Into::into),
            is_pushed: stored.is_pushed,
            edits: stored.edits,
            is_irreversible: stored.is_irreversible,
            moves: each(stored.moves, |listed| Move {
                moved: moved(listed.from, listed.to),
                cause: listed.cause,
                evidence: listed.evidence,
            }),
            state_mv: each(stored.state_mv, |(from, to)| (address(from), address(to))),
            data: each(stored.data, Into::into),
            today: stored.today.map(Into::into),
            without_moves: stored.without_moves.map(Into::into),
            migrated: stored.migrated.into(),
            in_place: stored.in_place.map(Into::into),
            hints: each(stored.hints, |hint| PairingHint {
                address: address(hint.address),
                stored_as: address(hint.stored_as),
                candidates: each(hint.candidates, address),
                agree: hint.agree,
                differ: hint.differ,
            }),
        }
    }
}

impl From<ProviderUse> for StoredProvider {
    fn from(used: ProviderUse) -> Self {
        Self {
            name: used.name,
            today: used.today,
            target: used.target,
        }
    }
}

impl From<StoredProvider> for ProviderUse {
    fn from(stored: StoredProvider) -> Self {
        Self {
            name: stored.name,
            today: stored.today,
            target: stored.target,
        }
    }
}

impl From<DataResource> for StoredData {
    fn from(data: DataResource) -> Self {
        Self {
            holds: data.holds,
            address: data.address.to_string(),
            id: data.id,
            new_address: data.new_address.to_string(),
            new_id: data.new_id,
        }
    }
}

impl From<StoredData> for DataResource {
    fn from(data: StoredData) -> Self {
        Self {
            holds: data.holds,
            address: address(data.address),
            id: data.id,
            new_address: address(data.new_address),
            new_id: data.new_id,
        }
    }
}

impl From<Outcome> for StoredOutcome {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Planned(assessment) => Self::Planned {
                verdict: assessment.verdict,
                headline: assessment.headline,
                rows: each(assessment.rows, StoredRow::from),
            },
            Outcome::Failed(failed) => Self::Failed {
                hop: failed.hop,
                message: failed.message,
                failure: failed.failure.map(Box::new),
            },
        }
    }
}

impl From<StoredOutcome> for Outcome {
    fn from(stored: StoredOutcome) -> Self {
        match stored {
            StoredOutcome::Planned {
                verdict,
                headline,
                rows,
            } => Self::Planned(Assessment {
                verdict,
                headline,
                rows: each(rows, Row::from),
            }),
            StoredOutcome::Failed {
                hop,
                message,
                failure,
            } => Self::Failed(Box::new(PlanFailure {
                hop,
                message,
                failure: failure.map(|failure| *failure),
            })),
        }
    }
}

impl From<Row> for StoredRow {
    fn from(row: Row) -> Self {
        Self {
            address: row.subject.to_string(),
            accept_as: row.accept_as,
            new_address: row.new_address.map(|address| address.to_string()),
            action: row.action,
            risk: row.risk,
            origin: row.cause,
            holds: row.holds,
            deposed: row.deposed,
            id: row.id,
            size: row.size,
            forcing: row.forcing,
            attributes: row.attributes,
            why: row.why,
        }
    }
}

impl From<StoredRow> for Row {
    fn from(row: StoredRow) -> Self {
        Self {
            subject: match row.address.strip_prefix("output.") {
                Some(name) => RowSubject::Output(name.to_owned()),
                None => RowSubject::Instance(address(row.address)),
            },
            accept_as: row.accept_as,
            new_address: row.new_address.map(address),
            action: row.action,
            risk: row.risk,
            cause: row.origin,
            holds: row.holds,
            deposed: row.deposed,
            id: row.id,
            size: row.size,
            forcing: row.forcing,
            attributes: row.attributes,
            why: row.why,
        }
    }
}

/// A name in an old state can hold any character. Such an address still prints as it was stored.
fn address(text: String) -> Address {
    text.parse().unwrap_or_else(|_| {
        let (type_name, name) = text.split_once('.').unwrap_or((&text, ""));
        Address {
            module: ModulePath::default(),
            mode: Mode::Managed,
            type_name: type_name.into(),
            name: name.into(),
            key: None,
        }
    })
}

/// The stored form does not say what was moved, but each kind is spelled in its own way.
fn moved(from: String, to: String) -> Moved {
    match (
        from.parse::<ModulePath>(),
        to.parse::<ModulePath>(),
        to.parse::<Address>(),
    ) {
        (Ok(from), ..) if to.is_empty() => Moved::Leftover(from),
        (Ok(from), Ok(to), _) => Moved::Module { from, to },
        (_, _, Ok(to)) if to.type_name != "provider" => Moved::Resource {
            from: address(from),
            to,
        },
        _ => Moved::Provider { from, to },
    }
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use serde_json::Value;

    use super::*;

    #[test]
    fn a_record_of_format_1_loses_nothing_on_its_way_through_the_model() {
        let text = include_str!(
            "../../../tests/fixtures/stored-format-1/tfuplift-folder/journal/0001/record.json"
        );
        let mut stored: Value = serde_json::from_str(text).unwrap();
        let report = RehearsalReport::from(serde_json::from_str::<StoredReport>(text).unwrap());
        stored.as_object_mut().unwrap().remove("format");
        stored["workspaces"][0]["is_irreversible"] = false.into();
        assert_eq!(
            serde_json::to_value(StoredReport::from(&report)).unwrap(),
            stored
        );
    }

    #[test]
    fn each_kind_of_move_is_recognised() {
        let kind = |from: &str, to: &str| {
            let moved = moved(from.into(), to.into());
            assert_eq!(
                (&*moved.old_text(), &*moved.new_text().unwrap_or_default()),
                (from, to)
            );
            moved
        };
        assert_matches!(kind("module.1a", ""), Moved::Leftover(_));
        assert_matches!(kind("module.1a", "module.a"), Moved::Module { .. });
        assert_matches!(kind("a_b.x[y", "module.a.a_b.c[0]"), Moved::Resource { .. });
        assert_matches!(
            kind("aws.2nd", "provider.aws.second"),
            Moved::Provider { .. }
        );
        assert_matches!(
            kind("module.1a.provider.aws", "module.a.provider.aws"),
            Moved::Provider { .. }
        );
    }
}

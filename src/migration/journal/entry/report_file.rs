//! The file that holds a report, and the report as it is for the folder in which that file now lies.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::migration::journal::record::StoredReport;
use crate::migration::results::{Acceptance, Caution, RehearsalReport};
use crate::migration::{Error, disk, store};

#[derive(Serialize, Deserialize)]
struct ReportFile {
    #[serde(flatten)]
    report: StoredReport,
    /// The words of their caution may leave the commands out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    snapshots: Option<Snapshots>,
}

#[derive(Serialize, Deserialize)]
struct Snapshots {
    /// Its place among the cautions.
    caution: usize,
    objects: String,
    commands: Vec<String>,
}

pub fn save(path: &Path, report: &RehearsalReport) -> Result<(), Error> {
    let mut file = ReportFile {
        report: report.into(),
        snapshots: None,
    };
    for (caution, one) in report.cautions.iter().enumerate() {
        if let Caution::Snapshots { objects, commands } = one.clone() {
            file.snapshots = Some(Snapshots {
                caution,
                objects,
                commands,
            });
        }
    }
    Ok(store::save(path, &file)?)
}

/// `home` is the stack or estate whose `.tfuplift/` has the file.
pub fn load(path: &Path, home: &Path) -> Result<Option<RehearsalReport>, Error> {
    let Some(file) = store::load::<ReportFile>(path)? else {
        return Ok(None);
    };
    let mut report = RehearsalReport::from(file.report);
    if let Some(Snapshots {
        caution,
        objects,
        commands,
    }) = file.snapshots
        && let Some(recorded) = report.cautions.get_mut(caution)
    {
        *recorded = Caution::Snapshots { objects, commands };
    }
    if let Some(old_home) = recorded_as(&report, home).filter(|old| old != home) {
        relocate(&mut report, &old_home, home);
    }
    Ok(Some(report))
}

/// The path that `home` had when the report was made.
fn recorded_as(report: &RehearsalReport, home: &Path) -> Option<PathBuf> {
    let roots: Vec<&Path> = report.command.roots().iter().map(Path::new).collect();
    let same = roots.iter().find(|root| **root == home);
    let namesake = roots
        .iter()
        .find(|root| root.file_name() == home.file_name());
    let root = same.or(namesake).or(roots.first());
    report.estate.clone().or(root.map(PathBuf::from))
}

/// Leads the paths of a checkout that was moved or copied to its own folders.
fn relocate(report: &mut RehearsalReport, from: &Path, to: &Path) {
    let moved = |path: &Path| disk::resolve(to, &disk::relative(from, path));
    // A name for `--allow` may hold that of the folder.
    let mut accepted = Vec::new();
    for (id, row) in report.accepted_rows() {
        let mut id = id.clone();
        id.stack = moved(&id.stack);
        accepted.push(Acceptance::of(&id, row));
    }
    report.accepted.items.extend(accepted);
    report.estate = report.estate.as_deref().map(moved);
    for deployment in &mut report.deployments {
        deployment.id.stack = moved(&deployment.id.stack);
    }
    let roots = report.command.roots().to_vec();
    for word in &mut report.command.words {
        if roots.contains(word) || Path::new(word).starts_with(from) {
            *word = moved(Path::new(word)).to_string_lossy().into_owned();
        }
    }
}

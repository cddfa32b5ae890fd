//! The commands with which the operator can snapshot what holds data. tfuplift never runs them.

use std::collections::{BTreeMap, BTreeSet};

use crate::migration::Extent;
use crate::migration::analysis::Analysis;
use crate::migration::results::{Caution, DeploymentReport, shell_words};
use crate::plan::counted;
use crate::secrets::Secrets;
use crate::state::Mode;

/// Keeps a line of the runbook readable.
const IDS_IN_A_LOOP: usize = 10;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Recipe {
    type_name: &'static str,
    noun: &'static str,
    /// The attribute by which AWS knows the object.
    attribute: &'static str,
    /// What follows `aws`. The object is `$id`.
    command: &'static str,
    /// The option for the snapshot's own name, if it needs one.
    name_option: Option<&'static str>,
}

const RECIPES: &[Recipe] = &[
    Recipe {
        type_name: "aws_ebs_volume",
        noun: "volume",
        attribute: "id",
        command: r#"ec2 create-snapshot --volume-id "$id""#,
        name_option: None,
    },
    Recipe {
        type_name: "aws_instance",
        noun: "instance",
        attribute: "id",
        command: r#"ec2 create-snapshots --instance-specification "InstanceId=$id""#,
        name_option: None,
    },
    Recipe {
        type_name: "aws_db_instance",
        noun: "database",
        attribute: "identifier",
        command: r#"rds create-db-snapshot --db-instance-identifier "$id""#,
        name_option: Some("--db-snapshot-identifier"),
    },
    Recipe {
        type_name: "aws_rds_cluster",
        noun: "database",
        attribute: "cluster_identifier",
        command: r#"rds create-db-cluster-snapshot --db-cluster-identifier "$id""#,
        name_option: Some("--db-cluster-snapshot-identifier"),
    },
    Recipe {
        type_name: "aws_redshift_cluster",
        noun: "database",
        attribute: "cluster_identifier",
        command: r#"redshift create-cluster-snapshot --cluster-identifier "$id""#,
        name_option: Some("--snapshot-identifier"),
    },
    Recipe {
        type_name: "aws_dynamodb_table",
        noun: "table",
        attribute: "name",
        command: r#"dynamodb create-backup --table-name "$id""#,
        name_option: Some("--backup-name"),
    },
];

/// The objects that one command can take, which are those of one type, region and account.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Batch<'a> {
    accounts: &'a [String],
    recipe: &'static Recipe,
    region: Option<&'a str>,
}

/// `None` if the commit writes nothing, or nothing has a known command.
pub fn caution(
    analysis: &Analysis,
    deployments: &[DeploymentReport],
    secrets: &Secrets,
) -> Option<Caution> {
    let writes = !analysis.proposal.files.is_empty() || deployments.iter().any(|one| one.is_pushed);
    if !writes || analysis.options.extent == Extent::FilesOnly {
        return None;
    }
    let mut batches: BTreeMap<Batch, BTreeSet<String>> = BTreeMap::new();
    for report in deployments {
        let objects = analysis
            .deployment(&report.id)
            .into_iter()
            .flat_map(|one| one.state().objects());
        for object in objects.filter(|object| object.address.mode == Mode::Managed) {
            let Some(recipe) = RECIPES
                .iter()
                .find(|one| one.type_name == object.address.type_name)
            else {
                continue;
            };
            let attributes = object.attributes();
            let batch = Batch {
                accounts: &report.site.accounts,
                recipe,
                region: region_of(&attributes, &report.site.regions),
            };
            let id = attributes.get(recipe.attribute).cloned().or(object.id());
            // An object's name may have come from a secret.
            let shown = |id: String| {
                if secrets.mask(&id) == id {
                    id
                } else {
                    format!("NAME_OF_{}", secrets.mask(&object.address.to_string()))
                }
            };
            batches.entry(batch).or_default().extend(id.map(shown));
        }
    }
    let accounts: BTreeSet<_> = batches
        .keys()
        .map(|batch| batch.accounts)
        .filter(|one| !one.is_empty())
        .collect();
    let (mut counts, mut commands) = (BTreeMap::<&str, usize>::new(), Vec::new());
    for (batch, ids) in &batches {
        *counts.entry(batch.recipe.noun).or_default() += ids.len();
        for ids in Vec::from_iter(ids).chunks(IDS_IN_A_LOOP) {
            let mut command = batch.command(ids);
            // Each account needs its own credentials.
            if accounts.len() > 1 && !batch.accounts.is_empty() {
                let notice = format!("Account {}", batch.accounts.join(", "));
                command = format!("{}; {command}", shell_words(["echo", &notice]));
            }
            commands.push(command);
        }
    }
    let objects: Vec<_> = counts
        .into_iter()
        .map(|(noun, count)| counted(count, noun))
        .collect();
    (!commands.is_empty()).then(|| Caution::Snapshots {
        objects: objects.join(", "),
        commands,
    })
}

/// Which of its state's regions an object is in.
fn region_of<'a>(attributes: &BTreeMap<String, String>, regions: &'a [String]) -> Option<&'a str> {
    let has = |name: &str, text: &str| {
        attributes
            .get(name)
            .is_some_and(|value| value.contains(text))
    };
    let is_own =
        |region: &&String| has("arn", &format!(":{region}:")) || has("availability_zone", region);
    match regions {
        [only] => Some(only),
        several => several.iter().find(is_own).map(String::as_str),
    }
}

impl Batch<'_> {
    fn command(&self, ids: &[&String]) -> String {
        let mut call = format!("aws {}", self.recipe.command);
        if let Some(option) = self.recipe.name_option {
            call += &format!(r#" {option} "$id-$(date +%s)""#);
        }
        if let Some(region) = self.region {
            call += &format!(" {}", shell_words(["--region", region]));
        }
        let ids = shell_words(ids.iter().map(|id| id.as_str()));
        format!("for id in {ids}; do {call}; done")
    }
}

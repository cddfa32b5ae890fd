//! The resource types that hold data, from `assets/data-types.toml`.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use globset::{Glob, GlobSet};
use serde::Deserialize;

use super::values::{Flat, names};

#[derive(Deserialize)]
struct Catalogue {
    types: HashMap<String, Kind>,
    endings: BTreeMap<String, String>,
    exceptions: Exceptions,
}

#[derive(Deserialize)]
struct Exceptions {
    types: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Kind {
    noun: String,
    size: Option<String>,
    unit: Option<String>,
}

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    toml::from_str(include_str!("../../assets/data-types.toml"))
        .expect("the embedded catalogue is valid")
});

static EXCEPTIONS: LazyLock<GlobSet> = LazyLock::new(|| {
    let globs: Result<Vec<_>, _> = CATALOGUE
        .exceptions
        .types
        .iter()
        .map(|glob| Glob::new(glob))
        .collect();
    globs
        .and_then(GlobSet::new)
        .expect("the embedded patterns are valid")
});

/// The noun for a type that holds data, such as "volume". `protected` are the types given with `--protect`.
pub fn holds(type_name: &str, protected: &[String]) -> Option<&'static str> {
    let listed = kind(type_name).map(|kind| kind.noun.as_str());
    listed
        .or_else(|| noun_by_ending(unversioned(type_name)))
        .or_else(|| {
            protected
                .iter()
                .any(|p| p == type_name)
                .then_some("protected resource")
        })
}

fn kind(type_name: &str) -> Option<&'static Kind> {
    CATALOGUE
        .types
        .get(type_name)
        .or_else(|| CATALOGUE.types.get(unversioned(type_name)))
}

/// The longest ending decides, so that a `_db_instance` is a database.
fn noun_by_ending(type_name: &str) -> Option<&'static str> {
    let matching = CATALOGUE
        .endings
        .iter()
        .filter(|(ending, _)| type_name.ends_with(*ending));
    let (_, noun) = matching.max_by_key(|(ending, _)| ending.len())?;
    (!EXCEPTIONS.is_match(type_name)).then_some(noun)
}

/// Later versions of a type (`_v1`, `_v3`) hold what the first one does.
fn unversioned(type_name: &str) -> &str {
    type_name
        .trim_end_matches(|c: char| c.is_ascii_digit())
        .strip_suffix("_v")
        .unwrap_or(type_name)
}

/// The size with its unit, if the type has one and `values` give it.
pub(super) fn size(type_name: &str, values: &Flat) -> Option<String> {
    let Kind { size, unit, .. } = kind(type_name)?;
    let size = size.as_ref()?;
    let amount = values
        .iter()
        .find(|(path, _)| names(path) == *size)?
        .1
        .text()
        .filter(|a| !matches!(*a, "" | "0"))?;
    Some(
        unit.as_ref()
            .map_or_else(|| amount.to_owned(), |unit| format!("{amount} {unit}")),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backups_stacks_and_groups_of_machines_hold_data() {
        for (type_name, noun) in [
            ("azurerm_backup_protected_vm", "backup"),
            ("azurerm_cosmosdb_gremlin_graph", "table"),
            ("azurerm_hdinsight_spark_cluster", "cluster"),
            ("azurerm_dev_test_linux_virtual_machine", "instance"),
            ("azurerm_template_deployment", "stack"),
            ("aws_cloudformation_stack_set_instance", "stack"),
            ("openstack_orchestration_stack_v1", "stack"),
            ("aws_spot_fleet_request", "machine group"),
            ("aws_eks_node_group", "machine group"),
            ("google_container_node_pool", "machine group"),
            ("aws_lightsail_domain", "DNS zone"),
        ] {
            assert_eq!(holds(type_name, &[]), Some(noun), "{type_name}");
        }
    }

    #[test]
    fn the_longest_ending_counts_in_any_version_of_a_type() {
        assert_eq!(holds("example_volume_v3", &[]), Some("volume"));
        assert_eq!(holds("example_db_instance", &[]), Some("database"));
    }

    #[test]
    fn a_type_that_only_refers_to_data_holds_none_unless_it_is_protected() {
        for type_name in [
            "aws_opsworks_rds_db_instance",
            "aws_ebs_default_kms_key",
            "aws_route_table",
            "google_compute_attached_disk",
            "google_compute_backend_bucket",
            "google_project_usage_export_bucket",
            "azurerm_iothub_endpoint_servicebus_queue",
        ] {
            assert_eq!(holds(type_name, &[]), None, "{type_name}");
            assert_eq!(
                holds(type_name, &[type_name.to_owned()]),
                Some("protected resource")
            );
        }
    }
}

//! Recognises what kOps generates, and which release does. `docs/kops.md` has the table.

use std::collections::HashSet;

use super::names::conventional_name;
use crate::config::{ConfigFile, Module};
use crate::state::Address;
use crate::syntax::{Location, is_identifier};
use crate::version::Version;

/// The names of the one configuration file that kOps writes.
pub const FILE_NAMES: [&str; 2] = ["kubernetes.tf", "kubernetes.tf.json"];
const CLUSTER_TAGS: [&str; 2] = ["KubernetesCluster", "kubernetes.io/cluster/"];
const VOLUME: &str = "aws_ebs_volume";

pub const FIRST_WITH_0_12_SYNTAX: Version = Version::new(1, 18, 0);
/// The first whose files require Terraform 0.15.
pub const FIRST_FOR_0_15: Version = Version::new(1, 22, 0);

/// Whether the module looks like a cluster that kOps generated, and will generate again.
pub fn is_cluster(module: &Module) -> bool {
    module
        .outline
        .outputs
        .iter()
        .any(|output| output.name == "cluster_name")
        && module
            .files
            .iter()
            .any(|file| is_overwritten(file) || file.text().contains(CLUSTER_TAGS[0]))
}

/// Whether the next `kops update` of a cluster replaces this file.
pub fn is_overwritten(file: &ConfigFile) -> bool {
    FILE_NAMES.contains(&file.source.name())
}

/// Whether a cluster's generated file declares a resource whose name 0.12 rejects.
pub fn has_rejected_names(module: &Module) -> bool {
    let mut resources = module.outline.resources.iter();
    is_cluster(module)
        && resources.any(|one| is_in_own_file(&one.location) && !is_identifier(&one.name))
}

/// The oldest release that writes 0.12's syntax and gives these names. Those from hand-written files do not count.
pub fn oldest_to_generate<'a>(
    module: &Module,
    names: impl Iterator<Item = &'a Address>,
) -> Version {
    let mut by_hand = HashSet::new();
    if module.files.iter().any(is_overwritten) {
        for resource in module
            .outline
            .resources
            .iter()
            .filter(|one| !is_in_own_file(&one.location))
        {
            let (type_name, name) = (&resource.type_name, &resource.name);
            by_hand.extend([
                (type_name, name.clone()),
                (type_name, conventional_name(type_name, name)),
            ]);
        }
    }
    let generated = names
        .filter(|at| at.module.is_root() && !by_hand.contains(&(&at.type_name, at.name.clone())));
    generated
        .map(first_to_generate)
        .fold(FIRST_WITH_0_12_SYNTAX, Version::max)
}

fn first_to_generate(address: &Address) -> Version {
    match address.type_name.as_str() {
        "aws_security_group_rule" if address.name.starts_with("from-") => Version::new(1, 20, 0),
        // These have had their prefixes since 1.17.
        "aws_route" | "aws_vpc_ipv4_cidr_block_association" => FIRST_WITH_0_12_SYNTAX,
        _ if !is_prefixed(address) => FIRST_WITH_0_12_SYNTAX,
        VOLUME => Version::new(1, 18, 3),
        _ => Version::new(1, 22, 0),
    }
}

/// Whether kOps demands `KOPS_TERRAFORM_0_12_RENAMED` because of this resource.
pub fn is_prefixed_volume(address: &Address) -> bool {
    address.module.is_root() && address.type_name == VOLUME && is_prefixed(address)
}

fn is_prefixed(address: &Address) -> bool {
    let rest = address
        .name
        .strip_prefix(&conventional_name(&address.type_name, ""));
    rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

fn is_in_own_file(location: &Location) -> bool {
    FILE_NAMES
        .iter()
        .any(|name| location.path().ends_with(name))
}

/// The first release of kOps that generates files for this version of the aws provider.
pub fn first_for_aws(provider: &Version) -> &'static str {
    match provider.major {
        ..=2 => "1.18",
        3 => "1.21",
        4 => "1.24",
        _ => "1.29",
    }
}

/// The file that kOps itself wrote in 0.12's syntax, if the module has one. Every mark must be there: its name,
/// the cluster's name as a local value and an output, the cluster's tags, no variable or module call, and a
/// `required_version` with three numbers, which neither tfuplift nor `0.12upgrade` writes.
pub fn generated_file(module: &Module) -> Option<&ConfigFile> {
    let file = module
        .files
        .iter()
        .find(|file| is_overwritten(file) && file.legacy.is_none())?;
    let (outline, is_in_it) = (&module.outline, |at: &Location| at.path() == file.path());
    let names_cluster = [&outline.locals, &outline.outputs].iter().all(|names| {
        names
            .iter()
            .any(|named| named.name == "cluster_name" && is_in_it(&named.location))
    });
    let has_inputs = outline
        .variables
        .iter()
        .any(|variable| is_in_it(&variable.location))
        || outline
            .module_calls
            .iter()
            .any(|call| is_in_it(&call.location));
    let mut floors = outline
        .required_versions
        .iter()
        .filter(|setting| is_in_it(&setting.location));
    let has_floor = floors.any(|setting| {
        let floor = setting
            .value
            .strip_prefix(">= ")
            .and_then(|floor| floor.parse::<Version>().ok());
        floor.is_some_and(|floor| floor >= Version::new(0, 12, 0))
    });
    let has_tags = CLUSTER_TAGS.iter().any(|tag| file.text().contains(tag));
    (names_cluster && has_floor && has_tags && !has_inputs).then_some(file)
}

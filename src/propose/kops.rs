//! Recognises what kOps generates.

use crate::config::{ConfigFile, Module};
use crate::syntax::Location;
use crate::version::Version;

/// The names of the one configuration file that kOps writes.
pub const FILE_NAMES: [&str; 2] = ["kubernetes.tf", "kubernetes.tf.json"];
const CLUSTER_TAGS: [&str; 2] = ["KubernetesCluster", "kubernetes.io/cluster/"];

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

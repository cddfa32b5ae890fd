//! The rules for targets after 0.12, in a table for each release that made them necessary.

use super::Rule;
use crate::version::Release;

super::rules! { SINCE_0_13:
    PROVIDER_SOURCE = "provider-source",
        "From 0.13 each module names the source of its providers, in one `required_providers` block.",
        "provider \"datadog\" {}" =>
        "required_providers {\n  datadog = {\n    source = \"DataDog/datadog\"\n  }\n}";
    DESTROY_PROVISIONER = "destroy-provisioner",
        "From 0.13 a destroy-time provisioner and its connection may refer only to `self`, `count.index`, \
         `each.key`, `path` and `terraform`. Adding a trigger would replace the resource, so none is added.",
        "triggers = { host = var.host }\n…\ncommand = \"forget ${var.host}\"" =>
        "triggers = { host = var.host }\n…\ncommand = \"forget ${self.triggers.host}\"";
    QUOTED_REFERENCE = "quoted-reference",
        "Every release after 0.12 warns about references and keywords in quotes.",
        "depends_on = [\"aws_vpc.main\"]" => "depends_on = [aws_vpc.main]";
    CONCLUDED_EXPERIMENT = "concluded-experiment",
        "Variable validation became part of the language in 0.13, which rejects the experiment's keyword.",
        "terraform {\n  experiments = [variable_validation]\n}" => "terraform {\n}";
    REMOVED_BACKEND_SETTING = "removed-backend-setting",
        "0.13 and 0.15 removed backend settings that had been deprecated. The rehearsal uses a local copy of \
         the state, so it would not notice.",
        "lock_table = \"locks\"" => "";
}

super::rules! { SINCE_0_15:
    REMOVED_FUNCTION = "removed-function",
        "0.15 removed `list` and `map`. `tolist` and `tomap` convert the elements to one type, as they did.",
        "map(\"Name\", var.name)" => "tomap({ \"Name\" = var.name })";
    QUOTED_TYPE = "quoted-type",
        "0.15 rejects type constraints in quotes.",
        "type = \"list\"" => "type = list(any)";
    IGNORE_WILDCARD = "ignore-wildcard",
        "0.15 rejects `*` in `ignore_changes`.",
        "ignore_changes = [\"*\"]" => "ignore_changes = all";
    SENSITIVE_OUTPUT = "sensitive-output",
        "From 0.15 a root output that is derived from a sensitive attribute or output has to say so.",
        "value = random_password.db.result" => "value     = random_password.db.result\nsensitive = true";
    PIN_IN_PROVIDER_BLOCK = "pin-in-provider-block",
        "0.15 warns about `version` in a `provider` block, and rejects it in a module that is passed that provider.",
        "provider \"aws\" {\n  version = \"~> 2.70\"\n}" =>
        "required_providers {\n  aws = {\n    source  = \"hashicorp/aws\"\n    version = \"~> 2.70\"\n  }\n}";
    REMOVED_PROVISIONER = "removed-provisioner",
        "0.15 removed the `chef`, `habitat`, `puppet` and `salt-masterless` provisioners.",
        "provisioner \"chef\" { … }" => "";
}

super::rules! { SINCE_1_3:
    REMOVED_BACKEND = "removed-backend",
        "By 1.3 the `artifactory`, `atlas`, `azure`, `etcd`, `etcdv3`, `manta` and `swift` backends were gone.",
        "backend \"swift\" { … }" => "";
}

pub const V0_15: Release = Release::Terraform {
    major: 0,
    minor: 15,
};
pub const V1_3: Release = Release::Terraform { major: 1, minor: 3 };

impl Rule {
    /// The release that made the rule necessary.
    pub fn since(&self) -> Release {
        let tables = [
            (SINCE_0_13, Release::V0_13),
            (SINCE_0_15, V0_15),
            (SINCE_1_3, V1_3),
        ];
        tables
            .into_iter()
            .find(|(table, _)| table.contains(&self))
            .map_or(Release::V0_12, |(_, release)| release)
    }
}

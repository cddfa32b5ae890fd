//! The rules of reading, naming and the rewrite from 0.11 to 0.12.

super::rules! { TABLE:
    UNREADABLE = "unreadable",
        "A file or module that cannot be read cannot be rewritten, and may refer to names that change.",
        "name = \"unclosed" => "";
    TERRAGRUNT = "terragrunt",
        "Terragrunt supplies a backend and variables that the Terraform files do not show.",
        "terragrunt = {\n  include { … }\n}" => "";
    INVALID_NAME = "invalid-name",
        "In 0.12 a name starts with a letter or an underscore, and holds only those, digits and dashes. \
         A resource renamed in the files alone is destroyed, so its address in the state moves too.",
        "resource \"aws_ebs_volume\" \"1-etcd-main\" {}" => "resource \"aws_ebs_volume\" \"ebs-1-etcd-main\" {}";
    RESERVED_NAME = "reserved-name",
        "0.12 keeps `count`, `depends_on`, `for_each`, `lifecycle`, `locals`, `provider`, `providers`, `source` \
         and `version` for itself. Callers and variable files follow the new name.",
        "variable \"count\" {}" => "variable \"instance_count\" {}";
    CHOSEN_NAME = "chosen-name",
        "A name given with `--rename` is used if it is valid and free.",
        "--rename aws_ebs_volume.data=logs" => "resource \"aws_ebs_volume\" \"logs\" {}";
    OUTSIDE_REFERENCE = "outside-reference",
        "`TF_VAR_` variables, scripts and other stacks may use a root variable or output by its old name. \
         0.12 ignores a value for an undeclared variable and takes the default.",
        "TF_VAR_version=8 terraform apply" => "";
}

use super::check::NameError;
use super::*;
use crate::propose::testing::{Case, said};
use crate::propose::{Proposal, Resolution};

fn renames(proposal: &Proposal) -> Vec<String> {
    proposal
        .renames
        .iter()
        .map(|rename| format!("{} {} {}", rename.key, rename.new, rename.references.len()))
        .collect()
}

const DISKS: &str = r#"
resource "aws_ebs_volume" "1-etcd" {}
resource "aws_ebs_volume" "ebs-1-etcd" {}
resource "aws_vpc" "208-example" {}
output "cluster_name" { value = "${aws_vpc.208-example.id} aws_vpc.208-example" }
"#;

#[test]
fn kops_stacks_get_the_names_that_kops_writes_and_none_collides() {
    let names = |file| renames(&Case::new("0.12", &[(file, DISKS)]).propose());
    assert_eq!(
        names("kubernetes.tf"),
        [
            "aws_ebs_volume.1-etcd ebs-1-etcd_2 0",
            "aws_vpc.208-example prefix_208-example 1"
        ]
    );
    assert_eq!(names("main.tf")[1], "aws_vpc.208-example vpc-208-example 1");
}

#[test]
fn a_childs_names_are_followed_in_its_callers() {
    let root = "module \"m\" {\n source = \"./m\"\n count = 2\n providers = { \"aws.2nd\" = \"aws\" }\n}\n\
                output \"a b\" { value = \"${module.m.1st}\" }\n";
    let child = "variable \"count\" {}\nprovider \"aws\" { alias = \"2nd\" }\noutput \"1st\" { value = \"${var.count}\" }\n";
    let mut case = Case::new("0.12", &[("main.tf", root), ("m/main.tf", child)]);
    let proposal = case.rewrite();
    let expected = [
        "output.a b a_b 0",
        "module.m.var.count instance_count 2",
        "module.m.output.1st first 1",
        "module.m.provider.aws.2nd second 0",
    ];
    assert_eq!(renames(&proposal), expected);
    let root = case.read("main.tf");
    assert!(
        [
            "instance_count = 2",
            "{ aws.second = aws }",
            "module.m.first"
        ]
        .iter()
        .all(|part| root.contains(part)),
        "{root}"
    );
    assert_eq!(
        said(&proposal, "outside-reference", Resolution::Note).len(),
        1
    );
}

#[test]
fn the_operators_names_are_used_if_they_are_valid_and_free() {
    let mut case = Case::new("0.12", &[("main.tf", DISKS)]);
    let chosen = [
        ("aws_vpc.208-example", "aws_vpc.main"),
        ("aws_ebs_volume.1-etcd", "ebs-1-etcd"),
        ("output.cluster_name", "name"),
    ];
    case.decisions.renames = chosen.map(|(old, new)| (old.into(), new.into())).into();
    let proposal = case.propose();
    assert_eq!(
        renames(&proposal),
        [
            "aws_ebs_volume.1-etcd ebs-1-etcd_2 0",
            "aws_vpc.208-example main 1",
            "output.cluster_name name 0"
        ]
    );
    assert_eq!(said(&proposal, "chosen-name", Resolution::Manual).len(), 1);

    let check = |name| check_name(&case.load(), &proposal, &proposal.renames[0], name);
    assert_eq!(check("main"), Ok(()));
    assert_eq!(check("2nd"), Err(NameError::Syntax));
    assert_eq!(
        check("ebs-1-etcd"),
        Err(NameError::Taken("aws_ebs_volume.ebs-1-etcd".into()))
    );
}

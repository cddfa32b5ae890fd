use super::*;

const MANIFEST: &str = r#"{"Modules": [
  {"Key": "1.a;acme/net/aws.1.0.0", "Source": "acme/net/aws", "Version": "1.0.0", "Dir": ".terraform/modules/aa", "Root": "acme-net-1f3"},
  {"Key": "1.a;acme/net/aws|b;git::file:///srv/tools.git//tags", "Source": "git::file:///srv/tools.git//tags", "Dir": ".terraform/modules/bb", "Root": "tags"}
]}"#;

#[test]
fn a_registry_module_is_copied_with_all_that_it_calls() {
    let call =
        |name: &str, source: &str| format!("module \"{name}\" {{\n  source = \"{source}\"\n}}\n");
    let main = "module \"a\" {\n  source  = \"acme/net/aws\"\n  version = \"~> 1.0\"\n}\n";
    let mut case = Case::new(
        "0.12",
        &[
            ("main.tf", main),
            (".terraform/modules/modules.json", MANIFEST),
            (
                ".terraform/modules/aa/acme-net-1f3/main.tf",
                &call("b", "git::file:///srv/tools.git//tags"),
            ),
            (".terraform/modules/bb/.git/HEAD", ""),
            (
                ".terraform/modules/bb/tags/main.tf",
                &call("c", "../common"),
            ),
            (".terraform/modules/bb/common/main.tf", "locals {}\n"),
        ],
    );
    case.write(".terraform/modules/bb/common/code.zip", [0xff, 0]);
    let offered = case.propose();
    assert_eq!(
        said(&offered, "remote-module", Resolution::Offered),
        ["1: the remote module a is still in 0.11's syntax"]
    );
    assert!(offered.copies.is_empty() && offered.files.len() == 1);
    case.decisions.vendor = true;
    let vendored = case.rewrite();
    assert!(
        vendored
            .files
            .iter()
            .all(|file| !file.path.starts_with(case.root.join(".terraform")))
    );
    assert_eq!(case.read("main.tf"), call("a", "./vendored/net"));
    assert_eq!(
        case.read("vendored/net/main.tf"),
        call("b", "../tools/tags")
    );
    assert_eq!(case.read("vendored/tools/common/versions.tf"), MODERN.1);
    assert_eq!(
        std::fs::read(case.root.join("vendored/tools/common/code.zip")).unwrap(),
        [0xff, 0]
    );
    assert!(!case.root.join("vendored/tools/.git").exists());
}

fn calling_a_download() -> Case {
    let main = "module \"a\" {\n  source  = \"acme/net/aws\"\n  version = \"~> 1.0\"\n}\n\n\
                locals {\n  agent = \"${file(\"agent.yaml\")}\"\n}\n";
    Case::new(
        "0.12",
        &[
            ("main.tf", main),
            ("agent.yaml", "port: '⎂'\n"),
            ("vendored/net/README", ""),
            (".terraform/modules/modules.json", MANIFEST),
            (".terraform/modules/aa/acme-net-1f3/main.tf", "locals {}\n"),
            (".terraform/modules/aa/acme-net-1f3/LICENSE", ""),
        ],
    )
}

#[test]
fn accepting_the_offer_vendors_the_module() {
    let mut case = calling_a_download();
    let finding_of = |proposal: Proposal| {
        let mut findings = proposal.findings.into_iter();
        findings
            .find(|finding| finding.subject == Some(Subject::ModuleToVendor))
            .unwrap()
    };
    case.decisions
        .accepted_fixes
        .insert("remote-module:mistyped".into());
    let offer = finding_of(case.propose());
    assert_eq!(offer.fix, Resolution::Offered);

    case.decisions.toggle(&offer);
    let accepted = finding_of(case.propose());
    assert_eq!(accepted.id, offer.id);
    case.decisions.toggle(&accepted);
    assert_eq!(finding_of(case.propose()), offer);

    case.decisions.toggle(&offer);
    case.rewrite();
    assert!(case.read("main.tf").contains("\"./vendored/net-2\""));
}

#[test]
fn a_further_proposal_reads_nothing_anew() {
    let mut case = calling_a_download();
    case.decisions.vendor = true;
    let graph = case.load();
    let first = case.propose_for(&graph);
    std::fs::remove_dir_all(&case.root).unwrap();
    let second = case.propose_for(&graph);
    assert_eq!(said(&second, "garbled-port", Resolution::Offered).len(), 1);
    assert_eq!(second.copies.len(), 2);
    assert_eq!(
        (first.findings, first.files, first.copies),
        (second.findings, second.files, second.copies)
    );
}

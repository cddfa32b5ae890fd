use std::assert_matches;
use std::os::unix::fs::symlink;

use super::*;
use crate::version::Release;

const BOTH: (&str, &str) = ("both.tf", "output \"a\" {\n  value = \"${7 / 2}\"\n}\n");
const ONLY_LEGACY: (&str, &str) = ("old.tf", "locals {\n  a = 0x10\n}\n");
const ONLY_MODERN: (&str, &str) = ("new.tf", "locals {\n  b = local.a\n}\n");

fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

fn load(folder: &tempfile::TempDir) -> Result<ModuleGraph, LoadError> {
    ModuleGraph::load(&[folder.path().to_owned()], &LoadOptions::default())
}

fn call(name: &str, source: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"{source}\"\n}}\n")
}

fn paths(graph: &ModuleGraph) -> Vec<String> {
    graph.roots[0]
        .instances
        .iter()
        .map(|(path, _)| path.to_string())
        .collect()
}

#[test]
fn a_file_valid_in_both_dialects_follows_the_evidence() {
    let required =
        |constraint| format!("terraform {{\n  required_version = \"{constraint}\"\n}}\n");
    let (later, earlier) = (required(">= 0.12"), required(">= 0.11.7"));
    for (others, writer, dialect) in [
        (vec![], Release::V0_11, Dialect::Legacy),
        (vec![], Release::V0_12, Dialect::Modern),
        (
            vec![("v.tf", earlier.as_str())],
            Release::V0_11,
            Dialect::Legacy,
        ),
        (
            vec![("v.tf", later.as_str())],
            Release::V0_11,
            Dialect::Modern,
        ),
        (vec![ONLY_MODERN], Release::V0_11, Dialect::Modern),
        (
            vec![ONLY_MODERN, ONLY_LEGACY],
            Release::V0_12,
            Dialect::Legacy,
        ),
        (
            vec![("digit.tf", "resource \"a_b\" \"1c\" {}\n")],
            Release::V0_12,
            Dialect::Legacy,
        ),
    ] {
        let folder = folder(&[&[BOTH], &others[..]].concat());
        let options = LoadOptions {
            written_by: [(folder.path().to_owned(), writer)].into(),
            ..LoadOptions::default()
        };
        let graph = ModuleGraph::load(&[folder.path().to_owned()], &options).unwrap();
        assert_eq!(
            (graph.modules[0].files[0].dialect(), graph.problems.len()),
            (dialect, 0),
            "{others:?} {writer}"
        );
    }
}

#[test]
fn a_broken_file_is_a_problem_and_the_rest_is_read() {
    let ignored = [
        (".hidden.tf", "{{"),
        ("main.tf~", "{{"),
        ("#main.tf#", "{{"),
        ("sub.tf/main.tf", "{{"),
    ];
    let broken = [
        ("bom.tf", "\u{feff}a {\n"),
        ("open.tf", "\nlocals {\n  a = \"${1 +}\"\n}\n"),
        ("empty.tf", ""),
        ("space.tf", "locals {\n  a = <<END \nb\nEND\n}\n"),
    ];
    let folder = folder(&[&[BOTH], &ignored[..], &broken[..]].concat());
    std::fs::write(folder.path().join("wide.tf"), b"\xff\xfea\0").unwrap();
    symlink("loop.tf", folder.path().join("loop.tf")).unwrap();
    let graph = load(&folder).unwrap();
    let expected = [
        ("bom.tf", "byte-order mark"),
        ("loop.tf", "cannot read"),
        ("open.tf:3", "expected"),
        ("space.tf:2", "ends with a space"),
        ("wide.tf", "UTF-16"),
    ];
    assert_eq!(graph.problems.len(), expected.len(), "{:?}", graph.problems);
    for (problem, (place, cause)) in graph.problems.iter().map(ToString::to_string).zip(expected) {
        assert!(
            problem.contains(place) && problem.contains(cause),
            "{problem}"
        );
    }
    assert_eq!(
        (
            graph.modules[0].outline.outputs.len(),
            graph.modules[0].complete
        ),
        (1, false)
    );
}

#[test]
fn a_module_is_loaded_once_and_may_not_call_itself() {
    let root = call("a", "pool") + &call("b", "./pool/../pool") + &call("gone", "./absent");
    let graph = load(&folder(&[
        ("main.tf", &root),
        ("pool/main.tf", &call("back", "..")),
    ]))
    .unwrap();
    assert_eq!(
        (graph.modules.len(), paths(&graph)),
        (2, ["", "module.a", "module.b"].map(String::from).into())
    );
    let problems: Vec<_> = graph
        .problems
        .iter()
        .map(|problem| &problem.message[..15])
        .collect();
    assert_eq!(problems, ["cannot open thi", "this module cal"]);
}

#[test]
fn remote_modules_are_found_where_init_put_them() {
    let manifest = r#"{"Modules": [
        {"Key": "1.net;acme/net/aws.1.2.0", "Source": "acme/net/aws", "Version": "1.2.0", "Dir": ".terraform/modules/a1", "Root": "net"},
        {"Key": "db", "Source": "git::https://example.test/db", "Dir": ".terraform/modules/db"}]}"#;
    let root = call("net", "acme/net/aws")
        + &call("db", "git::https://example.test/db")
        + &call("new", "acme/new/aws");
    let graph = load(&folder(&[
        ("main.tf", &root),
        (".terraform/modules/modules.json", manifest),
        (
            ".terraform/modules/a1/net/main.tf",
            &call("inner", "./inner"),
        ),
        (".terraform/modules/a1/net/inner/main.tf", ""),
        (".terraform/modules/db/main.tf", ""),
    ]))
    .unwrap();
    assert_eq!(
        paths(&graph),
        ["", "module.net", "module.db", "module.net.module.inner"]
    );
    assert!(
        graph.modules[1..]
            .iter()
            .all(|module| module.origin == ModuleOrigin::Downloaded)
            && graph.problems.is_empty()
    );
}

#[test]
fn an_override_file_replaces_the_backend() {
    let backend =
        |kind: &str| format!("terraform {{\n  backend \"{kind}\" {{\n    path = \"x\"\n  }}\n}}\n");
    let graph = load(&folder(&[
        ("z.tf", &backend("s3")),
        ("a_override.tf", &backend("local")),
    ]))
    .unwrap();
    let backend = graph.modules[0].outline.backend.as_ref().unwrap();
    assert_eq!(
        (backend.kind.as_str(), backend.settings["path"].as_str()),
        ("local", Some("x"))
    );
}

#[test]
fn terragrunt_folders_are_recognised() {
    let settings = (
        "terraform.tfvars",
        "terragrunt = {\n  terraform {\n    source = \"../app\"\n  }\n}\n",
    );
    assert_matches!(load(&folder(&[settings])), Err(LoadError::Empty(_)));
    assert_matches!(
        load(&folder(&[("terragrunt.hcl", "")])),
        Err(LoadError::Empty(_))
    );
    assert_matches!(
        load(&folder(&[("notes.txt", "")])),
        Err(LoadError::Empty(_))
    );
    assert!(
        load(&folder(&[settings, BOTH])).unwrap().roots[0]
            .terragrunt
            .is_some()
    );
}

#[test]
fn a_data_folder_of_any_name_holds_downloads_and_shows_a_stack() {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path().canonicalize().unwrap();
    let manifest = r#"{"Modules": [{"Key": "m", "Source": "a/b/c", "Dir": ".tf-prod/modules/m"}]}"#;
    for (name, text) in [
        ("main.tf", "module \"m\" {\n  source = \"a/b/c\"\n}\n"),
        (".tf-prod/terraform.tfstate", "{}"),
        (".tf-prod/modules/modules.json", manifest),
        (".tf-prod/modules/m/main.tf", ""),
        ("modules/modules.json", r#"{"Modules": [{"Name": "own"}]}"#),
        ("modules/own/main.tf", ""),
    ] {
        std::fs::create_dir_all(dir.join(name).parent().unwrap()).unwrap();
        std::fs::write(dir.join(name), text).unwrap();
    }
    let options = LoadOptions {
        data_folders: [(dir.clone(), dir.join(".tf-prod"))].into(),
        ..LoadOptions::default()
    };

    let graph = ModuleGraph::load(std::slice::from_ref(&dir), &options).unwrap();

    assert_eq!(graph.modules[1].dir, dir.join(".tf-prod/modules/m"));
    assert!(has_run_in(&dir));
    let folders = Vec::from_iter(Repository::below(&dir).folders.into_keys());
    assert_eq!(folders, [dir.clone(), dir.join("modules/own")]);
}

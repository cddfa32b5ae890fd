//! Any text as a file of settings, and each of its lines as the value of an option. Reading them must not panic, and
//! what is printed of an address must be read as that address.
#![no_main]

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use tfuplift::fuzzing::{
    Address, Constraint, Converter, GitSource, Globs, Manifest, ModulePath, ProviderRef, Unit,
    Upgrade, World, discover, parse_assignments, parse_version, read_backend_file, read_setting,
};
use tfuplift::internals::{
    Environment, Estate, ModuleGraph, Provider, ProviderSearch, Release, Request, Version,
};

const MOST_LINES: usize = 8;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    for name in ["terragrunt.hcl", "terraform.tfvars"] {
        terragrunt(&stack_with(&[name], text));
    }

    let _ = Estate::read(&stack_with(&["tfuplift.toml"], text), &World::default());
    let dir = stack_with(&["atlantis.yaml", "prod.backend"], text);
    let _ = (discover(&dir), read_backend_file(&dir.join("prod.backend")));

    let of_init = [
        ".terraform.lock.hcl",
        ".terraform/modules/modules.json",
        ".terraform/plugins/selections.json",
    ];
    let dir = stack_with(&of_init, text);
    let environment = Environment::default();
    let search = ProviderSearch::new(&environment, None).unwrap();
    search.in_use(&dir);
    Manifest::read(&dir).downloads().count();

    let _ = parse_assignments(text);
    text.lines().take(MOST_LINES).for_each(option);
});

/// A checkout with one stack, in which each of these files holds `text`.
fn stack_with(names: &[&str], text: &str) -> PathBuf {
    let dir = FOLDER.path().canonicalize().unwrap().join(names[0]);
    let own = [
        (".git/HEAD", ""),
        ("main.tf", "terraform {\n  backend \"s3\" {}\n}\n"),
    ];
    for (name, text) in names.iter().map(|name| (*name, text)).chain(own) {
        let path = dir.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    dir
}

fn terragrunt(dir: &Path) {
    if let Some(unit) = Unit::read(dir, &World::default())
        && unit.usable_settings().is_ok()
    {
        Converter::new(dir, &[&unit], &ModuleGraph::default(), &[]).convert(&[&unit]);
    }
}

fn option(text: &str) {
    if let Ok(address) = text.parse::<Address>() {
        assert_eq!(address.to_string().parse::<Address>().unwrap(), address);
    }
    if let Ok(module) = text.parse::<ModulePath>() {
        assert_eq!(module.to_string().parse::<ModulePath>().unwrap(), module);
    }
    assert!(Globs::new(&[text.to_owned()]).matches(text));
    if let Ok(constraint) = text.parse::<Constraint>() {
        constraint.allows(&Version::new(1, 2, 3));
    }
    let source = GitSource::parse(text);
    let _ = (source.reference(), source.with_reference("v1"));
    let _ = (parse_version(text), text.parse::<Release>());
    let _ = (text.parse::<Request>(), text.parse::<Upgrade>());
    let _ = ProviderRef::parse(text, "aws_vpc").source();
    let _ = Provider::at(&FOLDER.path().join(format!("terraform-provider-{text}")));
    read_setting("assume_role", text);
}

//! Providers at hand, plugin folders and schemas.

use std::collections::BTreeMap;
use std::path::Path;

use tfuplift::internals::{
    Environment, Invocation, Mode, ProviderSearch, Runner, cached_schemas, lay_out_providers,
    schemas,
};

use super::{Recorded, bare_machine};
use crate::support::{Stack, Tf, provider};

/// Each as `name version`, with a star on those in use.
fn listed(environment: &Environment, stack: &Stack, plugin_dir: Option<&Path>) -> Vec<String> {
    let providers = ProviderSearch::new(environment, plugin_dir)
        .unwrap()
        .installed(stack.dir());
    providers
        .iter()
        .map(|p| {
            format!(
                "{} {}{}",
                p.name,
                p.version,
                if p.in_use { "*" } else { "" }
            )
        })
        .collect()
}

#[test]
fn the_version_that_init_selected_is_in_use() {
    let stack = Stack::new(&["null", "random", "template@1.0.0", "template"]);
    stack
        .write(
            "main.tf",
            "provider \"template\" { version = \"~> 1.0\" }\nprovider \"null\" {}\n",
        )
        .init(Tf::V0_11);
    let machine = bare_machine(&stack.root());
    let expected = [
        "null 2.1.2*",
        "random 2.3.0",
        "template 1.0.0*",
        "template 2.2.0",
    ];
    assert_eq!(listed(&machine, &stack, None), expected);
    assert_eq!(listed(&machine, &stack, Some(&stack.plugins())), expected);

    assert_eq!(
        listed(
            &machine,
            &stack,
            Some(&crate::support::plugins(&["template"]))
        ),
        ["template 2.2.0"]
    );
    assert_eq!(
        ProviderSearch::new(&machine, None)
            .unwrap()
            .in_use(stack.dir())["template"]
            .to_string(),
        "1.0.0"
    );
}

#[test]
fn providers_are_found_where_terraform_keeps_them() {
    let stack = Stack::new(&[]);
    for file in [
        "terraform.d/plugins/terraform-provider-inhouse",
        ".terraform/plugins/windows_amd64/terraform-provider-foreign_v1.0.0_x4",
        ".terraform/providers/example.com/acme/cloud/3.1.0/any/terraform-provider-cloud",
        "../.terraform.d/plugins/terraform-provider-google-beta_v2.20.3_x4",
        "../.terraform.d/plugins/terraform-provider-aws_2.70.0_linux_amd64.zip",
        "../shared cache/terraform-provider-tls_v2.2.0_x4",
        "../cache/providers/tls/2.2.0/terraform-provider-tls_v2.2.0",
        "../cache/providers/dns/2.1.0/terraform-provider-dns_v2.1.0",
    ] {
        stack.write(file, "");
    }
    stack.write(
        "../.terraformrc",
        "plugin_cache_dir = \"$HOME/shared cache\"\r\n",
    );
    let machine = bare_machine(&stack.root());
    let expected = [
        "cloud 3.1.0",
        "dns 2.1.0",
        "google-beta 2.20.3",
        "inhouse 0.0.0",
        "tls 2.2.0",
    ];
    assert_eq!(listed(&machine, &stack, None), expected);
    assert!(
        ProviderSearch::new(&machine, None)
            .unwrap()
            .installed(stack.dir())[4]
            .path
            .starts_with(stack.root().join("shared cache"))
    );

    let error = ProviderSearch::new(&machine, Some(&stack.dir().join("typo")))
        .err()
        .unwrap();
    assert!(error.to_string().contains("typo"), "{error}");
}

#[test]
fn later_releases_plan_from_the_layout_under_any_source() {
    let old = Stack::applied(&["null"], "resource \"null_resource\" \"a\" {}\n");
    assert_eq!(old.planned(Tf::V0_13, &[]), BTreeMap::new());

    let sources = [("nothing".to_owned(), "Acme/null".to_owned())].into();
    let renamed = [tfuplift::internals::Provider {
        name: "nothing".into(),
        ..provider("null")
    }];
    for tf in [Tf::V0_13, Tf::V1_15, Tf::Tofu] {
        let stack = Stack::new(&[]);
        let binary = tf.binary();
        let required =
            "terraform {\n required_providers {\n null = { source = \"Acme/null\" }\n }\n}\n";
        stack.write(
            "main.tf",
            format!("{required}resource \"null_resource\" \"a\" {{}}\n"),
        );
        let machine = bare_machine(&stack.root());
        let plugins = stack.root().join("plugins");
        lay_out_providers(&plugins, binary.release, &renamed, &sources).unwrap();
        let runner = Runner::new(machine.clone());
        runner
            .run_ok(
                &binary,
                Invocation::init(stack.dir()).option("-plugin-dir", &plugins),
            )
            .unwrap();
        let plan = runner
            .run_ok(&binary, Invocation::plan(stack.dir()))
            .unwrap();
        assert!(plan.stdout_text().contains("1 to add"));
        assert!(
            listed(&machine, &stack, None).contains(&"null 2.1.2*".to_owned()),
            "{tf:?}"
        );
    }
}

#[test]
fn schemas_come_from_the_binary_once_and_then_from_the_cache() {
    for tf in [Tf::V0_12, Tf::V0_13, Tf::V1_15, Tf::Tofu] {
        let home = tempfile::tempdir().unwrap();
        let recorded = Recorded::new(bare_machine(home.path()));
        let random = [provider("random")];
        for processes in [4, 0] {
            let loaded = schemas(&recorded.runner, &tf.binary(), &random).unwrap();
            assert!(loaded.failures.is_empty(), "{tf:?}: {:?}", loaded.failures);
            let password = loaded
                .schemas
                .resource(Mode::Managed, "random_password")
                .unwrap();
            assert!(password.attributes["result"].sensitive);
            assert!(
                loaded
                    .schemas
                    .resource(Mode::Data, "terraform_remote_state")
                    .is_some()
            );
            assert_eq!(recorded.started(), processes);
        }
        assert!(
            cached_schemas(recorded.runner.environment(), &random)
                .provider("random")
                .is_some()
        );
    }
}

#[test]
fn a_provider_that_is_too_old_spoils_no_other_schema() {
    let home = tempfile::tempdir().unwrap();
    let providers = [provider("template@1.0.0"), provider("null")];
    let loaded = schemas(
        &Runner::new(bare_machine(home.path())),
        &Tf::V0_12.binary(),
        &providers,
    )
    .unwrap();
    assert!(
        loaded.schemas.provider("null").is_some() && loaded.schemas.provider("template").is_none()
    );
    let [failure] = &loaded.failures[..] else {
        panic!("{:?}", loaded.failures)
    };
    assert!(
        failure.to_string().contains("Incompatible API version"),
        "{failure}"
    );
}

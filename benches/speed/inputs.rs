//! Generated stacks.

use serde_json::{Map, json};

use crate::support::{Stack, Tf};

pub fn demo() -> Stack {
    let stack = Stack::new(&["aws"]);
    tfuplift::internals::unpack_demo(stack.dir()).unwrap();
    stack
}

fn name(index: usize) -> String {
    if index % 2 == 1 {
        format!("{index}-disk")
    } else {
        format!("disk-{index}")
    }
}

fn block(name: &str, value: &str) -> String {
    format!(
        "resource \"null_resource\" \"{name}\" {{\n  triggers {{\n    parent = \"{value}\"\n  }}\n}}\n\n"
    )
}

/// Resources that each refer to an earlier one, half with a digit-leading name, and their state. Each object
/// stores `ballast` more attributes.
pub fn resources(count: usize, ballast: usize) -> Stack {
    let (mut text, mut entries) = (String::new(), Map::new());
    for index in 0..count {
        let parent = format!("null_resource.{}", name(index / 10));
        let (value, stored) = if index == 0 {
            ("0".into(), 0)
        } else {
            (format!("${{{parent}.id}}"), index / 10 + 1)
        };
        text += &block(&name(index), &value);
        let mut attributes = json!({"id": (index + 1).to_string(), "triggers.%": "1", "triggers.parent": stored.to_string()});
        (0..ballast).for_each(|n| {
            attributes[format!("stored_{n}")] = format!("value {index} of attribute {n}").into()
        });
        let primary = json!({"id": (index + 1).to_string(), "attributes": attributes});
        let entry = json!({"type": "null_resource", "provider": "provider.null", "depends_on": [parent], "primary": primary});
        entries.insert(format!("null_resource.{}", name(index)), entry);
    }
    let root = json!({"path": ["root"], "resources": entries});
    let state = json!({"version": 3, "terraform_version": "0.11.14", "serial": 1, "lineage": "generated", "modules": [root]});
    let stack = Stack::new(&["null"]);
    stack
        .write("main.tf", text)
        .write("terraform.tfstate", format!("{state:#}"));
    stack
}

/// Modules of ten resources each, chained through their outputs in groups of ten.
pub fn modules(count: usize) -> Stack {
    let (stack, mut calls) = (Stack::new(&["null"]), String::new());
    let body: String = (0..10)
        .map(|index| block(&name(index), "${var.input}"))
        .collect();
    for index in 0..count {
        let module = format!(
            "variable \"input\" {{}}\n\n{body}output \"id\" {{\n  value = \"${{null_resource.1-disk.id}}\"\n}}\n"
        );
        stack.write(format!("m/{index}/main.tf"), module);
        let input = if index % 10 == 0 {
            "a".to_owned()
        } else {
            format!("${{module.m{}.id}}", index - 1)
        };
        calls += &format!(
            "module \"m{index}\" {{\n  source = \"./m/{index}\"\n  input  = \"{input}\"\n}}\n\n"
        );
    }
    stack.write("main.tf", calls);
    stack
}

pub fn applied_modules(count: usize) -> Stack {
    let stack = modules(count);
    stack.init(Tf::V0_11).apply(Tf::V0_11);
    stack
}

/// One renamed resource with many references, each in a division that is a finding too.
pub fn references(count: usize) -> Stack {
    let output = |index| {
        format!(
            "output \"o{index}\" {{\n  value = \"${{length(null_resource.1a.id) / 2}}\"\n}}\n\n"
        )
    };
    let stack = Stack::new(&["null"]);
    stack.write(
        "main.tf",
        block("1a", "a") + &(0..count).map(output).collect::<String>(),
    );
    stack
}

/// Stacks that share one module and each read the one before, with a local state for each environment.
pub fn estate(stacks: usize, environments: usize) -> Stack {
    let (root, mut listed) = (Stack::new(&["null"]), String::new());
    root.write(".git/HEAD", "").write(
        "modules/disk/main.tf",
        format!(
            "variable \"input\" {{}}\n\n{}",
            block("1-disk", "${var.input}")
        ),
    );
    for stack in 0..stacks {
        let mut text = "terraform {\n  backend \"local\" {}\n}\n\nvariable \"env\" {}\n\n\
             output \"name\" {\n  value = \"${var.env}\"\n}\n\n"
            .to_owned();
        let mut input = "var.env";
        if let Some(upstream) = stack.checked_sub(1) {
            input = "data.terraform_remote_state.up.name";
            text += &format!(
                "data \"terraform_remote_state\" \"up\" {{\n  backend = \"local\"\n\n  config {{\n    \
                 path = \"../s{upstream}/states/${{var.env}}.tfstate\"\n  }}\n}}\n\n"
            );
        }
        text += &format!(
            "module \"disk\" {{\n  source = \"../../modules/disk\"\n  input  = \"${{{input}}}\"\n}}\n"
        );
        root.write(format!("stacks/s{stack}/main.tf"), text);
        for name in (0..environments).map(|number| format!("e{number}")) {
            let id = format!("{stack}-{name}");
            let primary = json!({"id": id, "attributes": {"id": id, "triggers.%": "1", "triggers.parent": name}});
            let entry =
                json!({"type": "null_resource", "provider": "provider.null", "primary": primary});
            let modules = json!([
                {"path": ["root"], "outputs": {"name": {"type": "string", "value": name}}},
                {"path": ["root", "disk"], "resources": {"null_resource.1-disk": entry}},
            ]);
            let state = json!({"version": 3, "terraform_version": "0.11.14", "serial": 1, "lineage": id, "modules": modules});
            root.write(
                format!("stacks/s{stack}/states/{name}.tfstate"),
                format!("{state:#}"),
            )
            .write(
                format!("stacks/s{stack}/env/{name}.backend"),
                format!("path = \"states/{name}.tfstate\"\n"),
            )
            .write(
                format!("stacks/s{stack}/env/{name}.tfvars"),
                format!("env = \"{name}\"\n"),
            );
            listed += &format!(
                "[[deployment]]\nstack = \"stacks/s{stack}\"\nname = \"{name}\"\n\
                 backend-config = [\"env/{name}.backend\"]\nvar-file = [\"env/{name}.tfvars\"]\n\n"
            );
        }
    }
    root.write("tfuplift.toml", listed);
    root
}

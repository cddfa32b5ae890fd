//! What 0.12 accepts in `depends_on` and `for_each`, and later releases do not.

use crate::safety::assert_plans_nothing;
use crate::support::{Stack, Tf, run};

const ROOT: &str = r#"
module "names" { source = "./names" }

module "secret" {
  source = "./each"
  names  = module.names.all
}

module "plain" {
  source = "./each"
  names  = ["c"]
}

output "done" {
  value      = true
  depends_on = [module.plain.null_resource.a["c"].id, module.names.all[0]]
}
"#;
const NAMES: &str = r#"
output "all" {
  value     = ["a", "b"]
  sensitive = true
}
"#;
const EACH: &str = r#"
variable "names" {}

resource "null_resource" "a" {
  for_each = toset(var.names)
  triggers = { name = each.value }
}
"#;

#[test]
fn a_module_with_a_sensitive_and_a_plain_caller_reaches_opentofu() {
    let stack = Stack::new(&["null"]);
    stack
        .write("main.tf", ROOT)
        .write("names/main.tf", NAMES)
        .write("each/main.tf", EACH);
    stack.init(Tf::V0_12).apply(Tf::V0_12);
    run(&mut stack.tfuplift_command("migrate", &["--yes", "--to", "tofu"], &[Tf::Tofu.path()]))
        .exits(0);
    assert!(
        stack
            .read("main.tf")
            .contains("[module.plain, module.names.all]")
    );
    assert_plans_nothing(&stack, Tf::Tofu);
}

//! A migration to 1.x that keeps its providers leaves nothing for the first apply.

use super::*;

const PROVIDERS: [&str; 2] = ["null@2.1.2", "random@2.3.0"];

const STACK: &str = r#"
resource "random_password" "db" {
  length = 12
}

resource "null_resource" "only" {
  count = 1

  triggers = {
    password = "${random_password.db.result}"
  }
}

output "ids" {
  value = "${null_resource.only.*.id}"
}

output "names" {
  value = {
    first = "a"
  }
}
"#;

#[test]
fn the_first_plan_has_no_move_no_mark_and_no_output_to_store() {
    for (today, target) in [
        (Tf::V0_11, Tf::V1_15),
        (Tf::V0_13, Tf::V1_15),
        (Tf::V0_11, Tf::Tofu),
    ] {
        let stack = Stack::new(&PROVIDERS);
        init(stack.write("main.tf", STACK), today, &PROVIDERS);
        let (ids, outputs) = (stack.apply(today).object_ids(), stack.outputs());
        let report = tfuplift(&stack, "migrate", target, &["--yes", "--json"])
            .exits(0)
            .json();
        assert_eq!(
            report["workspaces"][0]["migrated"]["planned"]["rows"],
            serde_json::json!([])
        );
        assert_at_rest(&stack, target, &PROVIDERS);
        assert_eq!((stack.object_ids(), stack.outputs()), (ids, outputs));
    }
}

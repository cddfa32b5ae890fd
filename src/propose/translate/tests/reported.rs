//! Other forms of the faults in `tests/reported`.

use super::{assert_becomes, cloud};
use crate::propose::Resolution;
use crate::propose::testing::said;

#[test]
fn an_alias_moves_from_the_label_in_each_syntax() {
    assert_becomes(
        "provider \"aws.a\" {\n  region = \"x\"\n}\n\nprovider \"aws.b\" {\n  alias = \"c\"\n}\n\n\
         resource \"aws_instance\" \"a\" {\n  provider = \"aws.b.c\"\n}\n",
        "provider \"aws\" {\n  alias  = \"a\"\n  region = \"x\"\n}\n\nprovider \"aws\" {\n  alias = \"b_c\"\n}\n\n\
         resource \"aws_instance\" \"a\" {\n  provider = aws.b_c\n}\n",
    );
    let mut case = cloud(&[(
        "main.tf.json",
        r#"{"provider": {"aws.a": {"region": "x"}}}"#,
    )]);
    case.rewrite();
    let after: serde_json::Value = serde_json::from_str(&case.read("main.tf.json")).unwrap();
    assert_eq!(
        after["provider"],
        serde_json::json!({"aws": {"alias": "a", "region": "x"}})
    );
}

#[test]
fn an_outputs_dependencies_are_what_it_names_or_refers_to() {
    let file = |value, list| {
        format!(
            "resource \"aws_instance\" \"a\" {{}}\n\noutput \"o\" {{\n  value      = {value}\n  depends_on = {list}\n}}\n"
        )
    };
    assert_becomes(
        &file(
            "\"x\"",
            r#"["nothing", "module.absent", "aws_instance.absent", "${aws_instance.a.id} ${aws_instance.a.arn}"]"#,
        ),
        &file("\"x\"", "[aws_instance.a]"),
    );
}

#[test]
fn an_invalid_argument_is_moved_dropped_or_reported() {
    let main = "variable \"n\" {}\n\
                resource \"null_resource\" \"a\" {\n  count = \"${var.n}\"\n  triggers { n = 1 }\n  ERROR_bad = true\n  \"Also bad\" = 1\n}\n\
                resource \"aws_instance\" \"b\" {\n  count = 0\n  \"Never made\" = true\n}\n";
    let mut case = cloud(&[("main.tf", main)]);
    case.rewrite();
    let after = case.read("main.tf");
    for line in [
        r#"{ assertion = tobool("ERROR_bad (${count.index})") }"#,
        "# triggers { n = 1 }",
        r#"# "Also bad" = 1"#,
        r#"# "Never made" = true"#,
    ] {
        assert!(after.contains(line), "{after}");
    }
    let main = "variable \"n\" {}\nresource \"aws_instance\" \"a\" {\n  count = \"${var.n}\"\n  \"Not here\" = true\n}\n";
    let proposal = cloud(&[("main.tf", main)]).propose();
    assert_eq!(said(&proposal, "assertion", Resolution::Manual).len(), 1);
}

#[test]
fn a_verb_without_a_counterpart_and_binary_data_are_reported_at_their_lines() {
    let main = "variable \"a\" { default = \"3q2+7w==\" }\nlocals {\n  a = \"${format(\"%x\", var.a)}\"\n  \
                b = \"${format(var.a, 1)}\"\n  c = \"${base64decode(\"3q2+7w==\")}\"\n  d = \"${sha1(base64decode(var.a))}\"\n  \
                e = \"${sha1(base64decode(random_id.a.b64_std))}\"\n}\nresource \"random_id\" \"a\" {}\n";
    let proposal = cloud(&[("main.tf", main)]).propose();
    let lines = |rule, resolution| -> Vec<String> {
        said(&proposal, rule, resolution)
            .iter()
            .map(|text| text[..1].to_owned())
            .collect()
    };
    assert_eq!(lines("format-verb", Resolution::Manual), ["3"]);
    assert_eq!(lines("format-verb", Resolution::Note), ["4"]);
    assert_eq!(lines("binary-data", Resolution::Manual), ["5"]);
    assert_eq!(lines("binary-data", Resolution::Note), ["6", "7"]);
}

#[test]
fn nothing_is_added_that_no_value_needs() {
    let main = "variable \"unread\" {\n  default = { a = \"b\" }\n}\nvariable \"a\" {}\nlocals {\n  \
                a = \"${format(\"%0*d\", 4, length(var.a))}\"\n  b = \"${format(\"%q\", var.a)}\"\n}\n";
    let mut case = cloud(&[("main.tf", main)]);
    case.rewrite();
    let after = case.read("main.tf");
    assert!(after.contains(r#"format("%04d", length("#), "{after}");
    assert!(
        !after.contains("merge(") && !after.contains(r#"format("%s""#),
        "{after}"
    );
}

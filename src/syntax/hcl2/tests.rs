use super::*;

fn parsed(text: &str) -> Body {
    parse(&SourceFile::new("main.tf", text)).unwrap()
}

/// The text at the span of every reference.
fn references(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    parsed(text).walk(&mut |expr| {
        if let Kind::Reference(..) = expr.kind {
            assert!(
                expr.words()
                    .iter()
                    .all(|word| word.span.of(text) == word.text),
                "{expr:?}"
            );
            found.push(expr.span.of(text));
        }
    });
    found
}

#[test]
fn references_are_found_wherever_they_stand() {
    let text = "a = \"é${var.a}%{ if var.b }$${not.one}%{ endif }\"\r\nb = <<-END\r\n  x ${-local.c[var.d]}\r\n  END\r\n\
                c = [for var in var.e : var.f if !g.h]\r\nd { e = f(data.t.n.*.id...) }";
    assert_eq!(
        references(text),
        [
            "var.a",
            "var.b",
            "local.c[var.d]",
            "var.d",
            "var.e",
            "g.h",
            "data.t.n.*.id"
        ]
    );
}

#[test]
fn json_strings_and_keys_are_templates() {
    let text = r#"{"locals": {"//": "${no.one}", "a": ["\n\u00e9${f(\"x\", var.a)}", {"${var.b}": 1}]},
                   "variable": {"v": {"default": "${no.two}"}}}"#;
    assert_eq!(references(text), ["var.a", "var.b"]);
}

#[test]
fn names_that_start_with_a_digit_are_read_whole() {
    let text =
        "a = [aws_ebs_volume.1-etcd.id, data.t.4core.x, module.3m.1st, 1.5, a.b.0.1, \"v1.2\"]";
    assert_eq!(
        references(text),
        [
            "aws_ebs_volume.1-etcd.id",
            "data.t.4core.x",
            "module.3m.1st",
            "a.b.0.1"
        ]
    );
    assert_eq!(
        parsed(text).get("a").unwrap().elements()[5].as_text(),
        Some("v1.2")
    );
}

#[test]
fn what_terraform_accepts_is_accepted() {
    for text in [
        "\u{feff}a = x.y",
        "m {\n  a = 1\n\n  2nd = {\n    3rd = x.y\n  }\n}",
        "a = { k = 1, k = 2, \"q\" = 3, \"q\" = 4, k = x.y }",
        "a = <<END\nEND\nb = x.y\nc = <<END\nz\nEND\n",
        "a = <<END\nEND of it ${x.y}\nEND\n",
        "a = { for k in [1] : k =>\n  k > 0\n  ? x.y\n  : 2\n}",
        "a = [for k in true ?\n [1] :\n [2] : x.y]",
    ] {
        assert_eq!(references(text), ["x.y"], "{text}");
    }
}

#[test]
fn faults_and_deep_nesting_are_errors() {
    let fails = |text: String| {
        parse(&SourceFile::new("main.tf", text))
            .unwrap_err()
            .location
            .line()
    };
    assert_eq!(fails("a = 1\nb = true ?\n 1 : 2\n".into()), 2);
    assert_eq!(fails("m {\n  tls.crt = 1\n}\n".into()), 2);
    for (open, close) in [
        ("[", "]"),
        ("(", ")"),
        ("!", ""),
        ("\"${", "}\""),
        ("1 ? 1 : ", ""),
        ("1 + ", ""),
    ] {
        assert_eq!(
            fails(format!(
                "a = {}1{}",
                open.repeat(50_000),
                close.repeat(50_000)
            )),
            1
        );
    }
}

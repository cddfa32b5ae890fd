use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::syntax::hil::ExprKind;

fn parsed(text: &str) -> Result<Body, SyntaxError> {
    parse(&SourceFile::new("main.tf", text))
}

fn string(value: &str) -> Text {
    parsed(&format!("a = {value}\n"))
        .unwrap()
        .get("a")
        .unwrap()
        .as_text()
        .unwrap()
        .clone()
}

/// The source, put together from the tree's leaves and the punctuation between them.
fn print(source: &str, file: &Body) -> String {
    fn leaves(value: &Value, found: &mut Vec<Span>) {
        match &value.kind {
            Kind::List(values) => {
                for value in values {
                    leaves(value, found);
                }
            }
            Kind::Object(body) => items(body, found),
            _ => found.push(value.span),
        }
    }
    fn items(body: &Body, found: &mut Vec<Span>) {
        for item in &body.items {
            found.push(item.key.span);
            found.extend(item.labels.iter().map(|label| label.span));
            leaves(&item.value, found);
        }
    }
    let mut spans = file.comments.clone();
    items(file, &mut spans);
    spans.sort();
    let mut printed = String::new();
    let mut end = 0;
    for span in spans.into_iter().chain([Span::at(source.len())]) {
        printed.extend(
            source[end..span.start]
                .chars()
                .filter(|c| c.is_whitespace() || "{}[]=,:".contains(*c)),
        );
        printed.push_str(span.of(source));
        end = span.end;
    }
    printed
}

#[test]
fn strings_have_the_values_that_0_11_gives_them() {
    for (written, value) in [
        (r#""a\tb\x41\101\u00e9""#, "a\tbAAé"),
        (r#""${f("\n")} $${x}""#, r#"${f("\n")} $${x}"#),
        ("<<E\na\r\nbE", "a\nb"),
        ("<<E\na\n  E", "a\n  "),
        ("<<-E\n    a\n  b\n  E", "  a\nb\n"),
        ("<<-E\n  a\n\n  b\n  E", "  a\n\n  b\n"),
    ] {
        assert_eq!(string(written).value, value, "{written}");
    }
}

#[test]
fn a_name_in_an_interpolation_is_found_in_the_file() {
    let source = "a = <<-E\r\n  \\ é\r\n  ${f(disk.1-a.*.id)}\r\n  E\r\n";
    let body = parsed(source).unwrap();
    let text = body.get("a").unwrap().as_text().unwrap();
    let mut names = Vec::new();
    text.template
        .as_ref()
        .unwrap()
        .as_ref()
        .unwrap()
        .walk(&mut |expr| {
            if matches!(expr.kind, ExprKind::Name(_)) {
                names.push(text.in_file(expr.span).of(source));
            }
        });
    assert_eq!(names, ["disk.1-a.*.id"]);
}

#[test]
fn faults_name_their_line() {
    for (text, line, message) in [
        ("a = 1\nb = \"open\n", 2, "no closing quote"),
        ("a {\n  b = c\n}\n", 2, "needs quotes"),
        ("\na = 09", 2, "not a number"),
        ("a {\n", 1, "never closed"),
        ("a = <<E\nx\n", 1, "no line ends"),
        ("{\n\"a\": 1\n\"b\": 2}", 3, "expected ,"),
    ] {
        let error = parsed(text).unwrap_err();
        assert!(
            error.location.line() == line && error.message.contains(message),
            "{text}: {error}"
        );
    }
}

#[test]
fn deep_nesting_is_refused_without_overflowing_the_stack() {
    for text in [
        format!("a = {}", "[".repeat(100_000)),
        "a {".repeat(100_000),
        "{\"a\":".repeat(100_000),
    ] {
        assert!(parsed(&text).unwrap_err().message.contains("nested"));
    }
    for opening in ["(", "!", "f(", "\"${", "1 ? 1 : ", "1 + "] {
        assert!(crate::syntax::hil::parse(&format!("${{{}", opening.repeat(100_000))).is_err());
    }
}

const TOKENS: &[&str] = &[
    "a", "b.c-1", "é", "\"k\"", "\"${", "${", "}\"", "$$", "\"", "\\", "\\u00e9", "\\xff", " = ",
    ":", "{", "}", "[", "]", "(", ")", ",", "\n", "\r\n", " ", "# c", "//", "/*", "*/", "<<E\n",
    "<<-E\n", "E\n", "1", "-0x1F", "1.5e3", ".", "*", "?", "true",
];

fn well_formed() -> impl Strategy<Value = String> {
    let gap =
        || prop::sample::select(&[" ", "\n", "\r\n\t", " # é\n", " /* } */ ", " // \"\r\n"][..]);
    let scalars = [
        "1",
        "0750",
        "-1.5",
        "true",
        "\"\"",
        "\"${f(\"a\", 1)}\\n\"",
        "<<E\n}\nE\n",
        "<<-E\r\n  é\r\n  E\r\n",
    ];
    let item = move |value| {
        let key = prop::sample::select(&["a", "tls.crt", "\"b c\""][..]);
        (gap(), key, gap(), value, gap())
            .prop_map(|(a, key, b, value, c)| format!("{a}{key}{b}={b}{value}{c}"))
    };
    let value = prop::sample::select(scalars.to_vec())
        .prop_map(str::to_owned)
        .prop_recursive(4, 24, 4, move |inner| {
            prop_oneof![
                (prop::collection::vec(inner.clone(), 0..4), gap())
                    .prop_map(|(all, gap)| format!("[{}{gap}]", all.join(","))),
                prop::collection::vec(item(inner), 0..4)
                    .prop_map(|items| format!("{{{}}}", items.concat())),
            ]
        });
    prop::collection::vec(item(value.boxed()), 0..4)
        .prop_map(|items| format!("block \"label\" {{{}}}", items.concat()))
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_is_parsed_losslessly_or_refused(start in "(a = |\\{\"a\":)?", tokens in prop::collection::vec(prop::sample::select(TOKENS), 0..12)) {
        let text = start + &tokens.concat();
        // It may fail, but must not panic.
        let _ = crate::syntax::hil::parse(&text);
        match parsed(&text) {
            Ok(body) => prop_assert_eq!(print(&text, &body), text),
            Err(error) => prop_assert!(error.location.column() > 0 && text.contains(error.location.excerpt())),
        }
    }

    #[test]
    fn parse_then_print_gives_the_same_bytes(text in well_formed()) {
        prop_assert_eq!(print(&text, &parsed(&text).unwrap()), text);
    }
}

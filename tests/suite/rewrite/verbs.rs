//! Go's verbs, with each flag, width and precision, print the same after the rewrite.

use super::values::assert_same_values;

const FLAGS: [&str; 8] = ["", "-", "+", " ", "0", "#", "-0", "+0"];

#[derive(Clone, Copy)]
enum Argument {
    Text,
    Int,
    Float,
    Bool,
}

/// Each type with some of its values, and with its own verbs and a wrong one.
const TYPES: [(Argument, &[&str], &str); 4] = [
    (Argument::Text, &["var.markup", "var.seven"], "sqvd"),
    (Argument::Int, &["-42", "0", "1234567"], "dboxXvs"),
    (
        Argument::Float,
        &["-0.125", "1234567.5", "2.675"],
        "eEfFgGvd",
    ),
    (Argument::Bool, &["true"], "tvs"),
];

/// These get a finding instead.
fn has_no_counterpart(ty: Argument, flags: &str, width: &str, precision: &str, verb: char) -> bool {
    let (is_sharp, has_no_digits) = (flags == "#", precision == ".0");
    match (ty, verb) {
        (Argument::Text, 'q') => is_sharp || flags.contains('+') || has_no_digits,
        (Argument::Text, 'v') => is_sharp && has_no_digits,
        (Argument::Int, _) => has_no_digits && !width.is_empty() || is_sharp && verb == 'o',
        (Argument::Float, _) => is_sharp && (has_no_digits || "gGvd".contains(verb)),
        _ => false,
    }
}

#[test]
fn each_verb_prints_the_same_with_each_flag_width_and_precision() {
    let mut expressions = Vec::new();
    for (ty, values, verbs) in TYPES {
        for verb in verbs.chars() {
            let mut pattern = String::new();
            for flags in FLAGS {
                for width in ["", "9"] {
                    for precision in ["", ".0", ".2"] {
                        if !has_no_counterpart(ty, flags, width, precision, verb) {
                            pattern += &format!("%{flags}{width}{precision}[1]{verb}|");
                        }
                    }
                }
            }
            // In halves, since the rewrite refuses to make one expression very long.
            let directives: Vec<&str> = pattern.split_inclusive('|').collect();
            for some in directives.chunks(24) {
                expressions.extend(
                    values
                        .iter()
                        .map(|value| format!("format(\"{}\", {value})", some.concat())),
                );
            }
        }
    }
    assert_same_values(&expressions);
}

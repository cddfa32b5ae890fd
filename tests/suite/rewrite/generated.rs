//! Expressions made at random keep their values. `TFUPLIFT_SEED=N` tries others.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::values::assert_same_values;

/// For each kind of expression, its forms that need no other expression, and those that do. A capital in
/// angle brackets stands for an expression of that kind. No form can fail in 0.11.
const GRAMMAR: [(char, &[&str], &[&str]); 7] = [
    // Whole numbers.
    (
        'I',
        &["0", "1", "2", "7", "25", "-3", "length(var.names)"],
        &[
            "<W> + <W>",
            "<W> - <W>",
            "<W> * <W>",
            "<W> / <D>",
            "<W> % <D>",
            "(<I>)",
            "-(<W>)",
            "signum(<W>)",
            "(<C> ? <I> : <W>)",
            "ceil(<F>)",
            "floor(<F>)",
            "length(<L>)",
            "length(\"<T>x\")",
        ],
    ),
    // What converts to a whole number.
    (
        'W',
        &[
            "var.seven",
            "var.zero",
            "var.minus",
            "var.digits",
            "var.octal",
            "var.yes",
            "var.no",
            "var.yes_typed",
            "local.half",
            "local.count",
            "local.yes",
            "\"5\"",
            "var.numbers[1]",
            "var.flags[0]",
            "local.numbers[2]",
        ],
        &[
            "<I>",
            "<I>",
            "\"${<I>}\"",
            "(<C> ? <W> : <W>)",
            "lookup(var.sizes, \"on\")",
            "element(local.numbers, 4)",
        ],
    ),
    // Divisors.
    (
        'D',
        &[
            "2",
            "3",
            "-2",
            "var.seven",
            "var.minus",
            "var.digits",
            "var.yes",
        ],
        &["(<C> ? <D> : <D>)"],
    ),
    (
        'F',
        &["0.5", "2.0", "0.1", "1.25"],
        &[
            "(<W>) * <F>",
            "(<F> + <W>)",
            "(<W>) / 4.0",
            "(<F>) / 3",
            "max(<W>, <F>)",
            "abs(<W>)",
        ],
    ),
    // Conditions.
    (
        'C',
        &[
            "true",
            "false",
            "var.yes",
            "var.no",
            "var.one",
            "var.yes_text",
            "var.yes_title",
            "local.bigger",
            "var.flags[1]",
        ],
        &[
            "(<W>) == (<W>)",
            "(<I>) != (<W>)",
            "<S> == <S>",
            "<S> != (<I>)",
            "<S> == (<C>)",
            "<W> < <W>",
            "<F> >= <W>",
            "!(<C>)",
            "<C> && <C>",
            "<C> || <C>",
            "(<C>)",
            "true == (<C>)",
            "contains(<L>, <S>)",
        ],
    ),
    // Strings.
    (
        'S',
        &[
            "var.word",
            "var.empty",
            "var.yes",
            "var.no",
            "var.seven",
            "var.tenth",
            "var.yes_text",
            "local.bigger",
            "local.count",
            "local.yes",
            "\"\"",
            "\"1\"",
            "\"true\"",
            "var.sizes[\"on\"]",
        ],
        &[
            "\"<T>\"",
            "\"${<W>}\"",
            "\"${<C>}\"",
            "(<C> ? <S> : <S>)",
            "coalesce(<S>, <S>)",
            "upper(<S>)",
            "join(<S>, <L>)",
            "element(concat(<L>, list(\"z\")), length(<L>) / 2)",
            "lookup(map(\"a\", <S>, \"b\", <I>, \"c\", <C>), \"b\")",
            "lookup(map(\"k\", <C>), <S>, <S>)",
            "format(\"%s:%d:%v\", <S>, <I>, <S>)",
            "jsonencode(<L>)",
            "jsonencode(map(\"k\", concat(<L>, list(<S>))))",
            "substr(\"abcdef\", 1, length(<L>) % 3)",
            "replace(<S>, <S>, <S>)",
        ],
    ),
    // Lists of strings.
    (
        'L',
        &[
            "var.names",
            "var.numbers",
            "var.flags",
            "var.none",
            "local.numbers",
            "local.spliced",
            "list()",
        ],
        &[
            "list(<S>, <S>)",
            "concat(<L>, <L>)",
            "compact(<L>)",
            "distinct(<L>)",
            "sort(<L>)",
            "coalescelist(<L>, <L>)",
            "split(\",\", <S>)",
            "flatten(list(<L>, <L>))",
            "formatlist(\"<%s>\", <L>)",
            "values(map(\"a\", <S>, \"b\", <W>))",
        ],
    ),
];

pub type Grammar = [(char, &'static [&'static str], &'static [&'static str])];

pub fn seeded() -> TestRng {
    let seed = std::env::var("TFUPLIFT_SEED").map_or(1, |seed| seed.parse().unwrap());
    TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32])
}

fn generate(kind: char, depth: u32, random: &mut TestRng) -> String {
    generate_from(&GRAMMAR, kind, depth, random)
}

pub fn generate_from(grammar: &Grammar, kind: char, depth: u32, random: &mut TestRng) -> String {
    if kind == 'T' {
        return format!(
            "${{{}}}-${{{}}}",
            generate('S', depth, random),
            generate('I', depth, random)
        );
    }
    let (_, leaves, branches) = grammar.iter().find(|(name, ..)| *name == kind).unwrap();
    let forms = if depth == 0 || random.next_u32().is_multiple_of(5) {
        leaves
    } else {
        branches
    };
    let mut rest = forms[random.next_u32() as usize % forms.len()];
    let mut expression = String::new();
    while let Some(at) = rest
        .as_bytes()
        .windows(3)
        .position(|w| w[0] == b'<' && w[1].is_ascii_uppercase() && w[2] == b'>')
    {
        expression += &rest[..at];
        expression += &generate_from(
            grammar,
            char::from(rest.as_bytes()[at + 1]),
            depth.saturating_sub(1),
            random,
        );
        rest = &rest[at + 3..];
    }
    expression + rest
}

#[test]
fn generated_expressions_keep_their_values() {
    let mut random = seeded();
    let kinds = ['I', 'C', 'S', 'F', 'S'].into_iter().cycle().take(300);
    assert_same_values(
        &kinds
            .map(|kind| generate(kind, 3, &mut random))
            .collect::<Vec<_>>(),
    );
}

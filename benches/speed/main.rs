//! Times every feature through the real program, beside the by-hand route where there is one.
//!
//! `cargo bench` runs all; `cargo bench -- WORD` those whose name has the word. `docs/speed.md` has the results.
#![allow(clippy::unwrap_used)]

mod commands;
mod comparison;
mod estate;
mod inputs;
mod measure;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/suite/support/mod.rs"]
mod support;
#[allow(dead_code)]
#[path = "../../tests/suite/ui/terminal.rs"]
mod terminal;
mod tour;
mod ui;
mod upgrade;

fn main() {
    let benchmarks: [(&str, fn()); 17] = [
        ("comparison", comparison::cases),
        ("tour-commands", tour::commands),
        ("tour-screens", tour::screens),
        ("rehearse", commands::rehearse),
        ("verify", commands::verify),
        ("rewrite", commands::rewrite),
        ("migrate", commands::migrate),
        ("upgrade", upgrade::upgrade),
        ("scan", commands::scan),
        ("growth", commands::growth),
        ("memory", commands::memory),
        ("estate-workspaces", estate::workspaces),
        ("estate-deployments", estate::deployments),
        ("estate-discover", estate::discover),
        ("ui-findings", ui::findings),
        ("ui-plan", ui::plan),
        ("ui-dashboard", ui::dashboard),
    ];
    let words: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    for (name, benchmark) in benchmarks {
        if words.is_empty() || words.iter().any(|word| name.contains(word)) {
            println!("{name}");
            benchmark();
        }
    }
}

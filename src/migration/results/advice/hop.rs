//! One step of the route from today's release to the target, in plain words.

use std::collections::BTreeMap;
use std::fmt;

use crate::plan::counted;
use crate::version::Release;

/// What the rules of these names do to the files. The fixes of all others are counted.
const WORDS_FOR_RULES: &[(&str, &[&str])] = &[
    (
        "new names",
        &["invalid-name", "reserved-name", "chosen-name"],
    ),
    (
        "new syntax",
        &[
            "interpolation",
            "block-or-argument",
            "key-form",
            "quoted-keyword",
            "quoted-reference",
            "quoted-type",
            "variable-type",
            "remote-state-outputs",
            "layout",
        ],
    ),
    ("Terraform's version", &["required-version"]),
    (
        "provider versions",
        &["provider-pin", "provider-unpinned", "pin-in-provider-block"],
    ),
    ("where providers come from", &["provider-source"]),
    ("changes for the newer providers", &["provider-upgrade"]),
    (
        "backend settings",
        &["backend-setting", "removed-backend-setting"],
    ),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hop {
    pub from: Release,
    pub to: Release,
    pub changes: HopChanges,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HopChanges {
    Planned {
        /// How many automatic fixes each rule makes.
        files: BTreeMap<&'static str, usize>,
        state: Vec<StateChange>,
    },
    Recorded(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateChange {
    Moves { count: usize },
    MarkForTarget,
    Format4,
    ProviderAddresses,
    TofuRegistry,
}

impl Hop {
    /// One line for the files and one for the state, where they change.
    pub fn lines(&self) -> Vec<String> {
        let (files, state) = match &self.changes {
            HopChanges::Planned { files, state } => (files, state),
            HopChanges::Recorded(lines) => return lines.clone(),
        };
        let mut lines = Vec::new();
        if !files.is_empty() {
            lines.push(format!("files: {}", file_changes(files).join(", ")));
        }
        if !state.is_empty() {
            let changes: Vec<_> = state.iter().map(StateChange::to_string).collect();
            lines.push(format!("state: {}", changes.join(", ")));
        }
        lines
    }
}

fn file_changes(fixes: &BTreeMap<&str, usize>) -> Vec<String> {
    let (mut changes, mut others) = (Vec::new(), fixes.values().sum::<usize>());
    for (words, rules) in WORDS_FOR_RULES {
        let count: usize = rules.iter().filter_map(|rule| fixes.get(rule)).sum();
        if count > 0 {
            changes.push((*words).to_owned());
            others -= count;
        }
    }
    if others > 0 {
        let noun = if changes.is_empty() {
            "edit"
        } else {
            "other edit"
        };
        changes.push(counted(others, noun));
    }
    changes
}

impl fmt::Display for StateChange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Moves { count } => return f.write_str(&counted(*count, "move")),
            Self::MarkForTarget => "0.11 can no longer plan with it",
            Self::Format4 => "saved as 0.12 and later store it",
            Self::ProviderAddresses => "providers get their registry addresses",
            Self::TofuRegistry => "providers come from OpenTofu's registry",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hop_says_what_happens_and_names_no_rule() {
        let hop = Hop {
            from: Release::V0_11,
            to: Release::V0_12,
            changes: HopChanges::Planned {
                files: [
                    ("block-or-argument", 1),
                    ("invalid-name", 7),
                    ("set-order", 2),
                ]
                .into(),
                state: vec![StateChange::Moves { count: 7 }, StateChange::MarkForTarget],
            },
        };
        assert_eq!(
            hop.lines(),
            [
                "files: new names, new syntax, 2 other edits",
                "state: 7 moves, 0.11 can no longer plan with it"
            ]
        );
        let rules = include_str!("../../../../docs/rules.md");
        for name in WORDS_FOR_RULES.iter().flat_map(|(_, names)| *names) {
            assert!(rules.contains(&format!("### {name}\n")), "{name}");
        }
    }
}

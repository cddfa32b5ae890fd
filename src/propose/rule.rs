//! What is said of each kind of finding: its name, its reason and an example.

use std::fmt;

use crate::version::Release;

#[derive(Debug)]
pub struct Rule {
    /// Stable, in kebab case.
    pub name: &'static str,
    /// The release that made the rule necessary. Its checks do not run for an earlier target.
    pub since: Release,
    /// Whether nearly every stack needs this change, and no value depends on it. Reports give it one line.
    pub is_routine: bool,
    pub reason: &'static str,
    pub example: Example,
}

/// Shown in `docs/rules.md`, and run as a test.
#[derive(Debug)]
pub struct Example {
    /// Text that gives a finding of the rule.
    pub before: &'static str,
    /// What it becomes. `None` if it stays as it is.
    pub after: Option<&'static str>,
    pub given: &'static [Given],
}

/// What an example needs besides its text. With none of these, it is all of a stack's `main.tf`, is read as 0.11
/// if 0.11 can read it, and is upgraded to the rule's `since`.
#[derive(Debug)]
pub enum Given {
    /// The text is the body of a block with this header. If there are several, the outermost comes first.
    Within(&'static str),
    /// The text is in the file of this name.
    InFile(&'static str),
    /// `after` is the text of this file, which the fix creates.
    AfterInFile(&'static str),
    /// The stack is in 0.12's dialect.
    Modern,
    /// The operator accepts the rule's offered fixes.
    Accepted,
    /// The operator gives `--tidy`.
    Tidy,
    /// A further file's name and text.
    File(&'static str, &'static str),
    /// The folder of a further stack.
    OtherStack(&'static str),
    /// The two sides of a `--checkout`. The commit `1a2b3c4` is checked out.
    Checkout(&'static str, &'static str),
    /// A link's name and target.
    Link(&'static str, &'static str),
    /// The stack's state, as JSON.
    State(&'static str),
    /// A provider's name and its schema, as JSON.
    Schema(&'static str, &'static str),
    /// An installed provider, such as `aws 2.70.0`.
    Provider(&'static str),
    /// The two sides of a `--provider`.
    Upgrade(&'static str, &'static str),
    /// A provider's name and its schema after the upgrade, as JSON.
    UpgradedSchema(&'static str, &'static str),
    /// The two sides of a `--rename`.
    Rename(&'static str, &'static str),
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Rule {}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name)
    }
}

pub(super) const V0_15: Release = Release::Terraform {
    major: 0,
    minor: 15,
};
pub(super) const V1_3: Release = Release::Terraform { major: 1, minor: 3 };

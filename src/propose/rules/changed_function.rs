//! To be written.

use crate::propose::check::Check;
use crate::propose::{Example, Rule};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "changed-function",
    since: Release::V0_13,
    is_routine: false,
    reason: "",
    example: Example {
        before: "",
        after: None,
        given: &[],
    },
};

pub const CHECKS: &[Check] = &[];

//! The rewrite from 0.11 to 0.12, as the two real binaries judge it.

pub mod generated;
mod values;
mod verbs;

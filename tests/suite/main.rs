//! Whole journeys with the real binaries, in one test program so that it links once.
#![allow(clippy::unwrap_used)]

mod later_syntax;
mod providers;
mod rewrite;
mod support;
mod terraform;

//! Whole journeys with the real binaries, in one test program so that it links once.
#![allow(clippy::unwrap_used)]

mod backend_settings;
mod cases;
mod commands;
mod current_providers;
mod discover;
mod estate;
mod git_modules;
mod imports;
mod later_syntax;
mod providers;
mod proxy_providers;
mod real_files;
mod rewrite;
mod safety;
mod scan_output;
mod stuck;
mod support;
mod terraform;
mod terragrunt;
mod ui;

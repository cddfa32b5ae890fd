//! Whole journeys with the real binaries, in one test program so that it links once.
#![allow(clippy::unwrap_used)]

mod backend_settings;
mod backends;
mod cases;
mod commands;
mod current_providers;
mod destroy_triggers;
mod discover;
mod estate;
mod git_followers;
mod git_modules;
mod imports;
mod kops;
mod later_functions;
mod later_syntax;
mod manual;
mod pasted_options;
mod provider_wiring;
mod providers;
mod proxy_providers;
mod real_files;
mod reported;
mod rewrite;
mod runbook;
mod safety;
mod scan_output;
mod stuck;
mod support;
mod surroundings;
mod terraform;
mod terragrunt;
mod tidy;
mod ui;
mod unplanned;
mod verify;

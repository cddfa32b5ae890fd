//! The command line: parses the arguments, calls the migration layer, and prints.

mod args;
mod binaries;
mod console;
mod demo;
mod discover;
mod exit;
mod files;
mod interactive;
mod migrate;
mod run;
mod status;
mod verify;

pub use run::main;

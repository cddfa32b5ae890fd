//! Stage 2: from 0.11's syntax tree to typed 0.12 trees in which every conversion is explicit.

mod additions;
mod arguments;
pub mod comments;
mod convert;
pub mod dynamic;
mod expression;
pub mod file;
mod format_verbs;
mod functions;
mod heredocs;
mod ignore_changes;
mod json;
pub mod json_values;
mod meta_arguments;
mod native;
mod operators;
mod outputs;
pub mod overrides;
mod references;
pub mod roles;
pub mod scope;
mod signatures;
mod strings;
pub mod templates;
pub mod values;
pub mod variable_files;
mod variable_locals;

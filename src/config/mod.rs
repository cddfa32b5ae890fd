//! The module tree, its variable files, declarations and provider schemas, as data.
//!
//! All reading of configuration happens here, so that `propose` needs no file system.

mod backend_file;
pub mod backend_settings;
mod checkout;
mod config_file;
mod data_files;
mod dialect;
mod downloads;
mod files;
pub mod flow;
mod git_source;
mod graph;
pub mod legacy;
mod load;
mod manifest;
pub mod modern;
mod options;
pub mod outline;
mod package;
pub mod reference;
pub mod remote_state;
pub mod removed_settings;
mod repository;
pub mod s3_settings;
pub mod schema;
mod source;
mod stacks;
mod surroundings;
mod templates;
mod terragrunt;
#[cfg(test)]
mod tests;
mod unit_variables;
mod variables;

pub use backend_file::backend_in;
pub use backend_file::{
    BackendFile, backend_with_table, read_backend_file, read_setting, read_settings,
};
pub use checkout::{Checkout, CheckoutError, Checkouts, History, is_plain_tag};
pub use config_file::{ConfigFile, Dialect};
pub use data_files::DataFile;
pub use dialect::Contents;
pub use files::{
    STATE_GUARD, explain, has_configuration, has_run_in, is_config, is_only_a_byte_order_mark,
    is_override, read_source,
};
pub use git_source::GitSource;
pub use graph::{Module, ModuleGraph, ModuleId, ModuleOrigin, Root, Usage};
pub use manifest::{MODULES_FOLDER, Manifest, ManifestEntry, OWN_DATA_FOLDER};
pub use options::{LoadError, LoadOptions, Only, RootValues, VarFile};
pub use outline::{Backend, Outline};
pub use package::{Package, PackageFile, VENDOR_FOLDER};
pub use repository::{
    Nearness, Repository, configuration_folders, files_below, files_through, is_checkout,
};
pub use schema::Schemas;
pub use source::{ModuleSource, is_from_public_registry};
pub use stacks::{files_with_module_calls, is_deployed, loading_by_name, read_folder};
pub use templates::{TemplateFiles, template_arguments};
pub use terragrunt::{holds_terragrunt_entry, terragrunt_span};
pub use variables::{Loading, VariableFile, have_same_values};

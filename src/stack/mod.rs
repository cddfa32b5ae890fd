//! The module tree, its variable files, declarations and provider schemas, as data.

pub mod schema;

pub use schema::Schemas;

//! State formats 3 and 4, addresses, and moves as edits of the JSON.

mod address;

pub use address::{Address, AddressError, Key, Mode, ModulePath, ModuleStep};

//! The guided terminal UI.

use std::path::PathBuf;

use crate::migration::{Context, Error, Options, Record};
use crate::report::Cleaner;

pub struct Settings {
    pub options: Options,
    pub allow: Vec<String>,
    pub is_read_only: bool,
    pub shows_keys: bool,
    pub recording: Option<PathBuf>,
}

pub fn run(_: Settings, _: &Context, _: &Cleaner) -> Result<Option<Record>, Error> {
    Err(Error::Option("this build has no terminal UI; use `tfuplift migrate`".into()))
}

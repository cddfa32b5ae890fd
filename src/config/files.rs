//! Which files of a folder Terraform reads, and reading them.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::syntax::{Location, SourceFile, SyntaxError};

/// The largest file that is read. 50,000 resources take about 20 MB.
const MAX_FILE_BYTES: u64 = 128 << 20;

/// Our file that makes Terraform refuse a stack whose files are ahead of its states. It is no part of the module.
pub const STATE_GUARD: &str = "tfuplift-state-not-moved.tf";

/// In a stack, its local state. In a data folder, the settings of its backend.
pub(super) const STATE_FILE: &str = "terraform.tfstate";

/// What some editors on Windows put at the start of a file. 0.12 and later skip it, and 0.11 fails on it.
pub(super) const BYTE_ORDER_MARK: char = '\u{feff}';

/// Whether Terraform has run in this folder with a state, local or remote.
pub fn has_run_in(dir: &Path) -> bool {
    // `TF_DATA_DIR` often gives each environment a data folder of its own, such as `.terraform-prod`.
    entries_of(dir).iter().any(|name| {
        name == STATE_FILE
            || name == "terraform.tfstate.d"
            || name.starts_with('.') && dir.join(name).join(STATE_FILE).exists()
    })
}

/// Whether the folder itself holds a `.tf` or `.tf.json` file.
pub fn has_configuration(dir: &Path) -> bool {
    names_in(dir).is_ok_and(|names| names.iter().any(|name| is_config(name)))
}

/// The names in a folder that are not folders themselves, sorted.
pub(super) fn names_in(dir: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in std::fs::read_dir(dir)? {
        let entry = entry?;
        if !entry.file_type()?.is_dir() {
            names.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    names.sort();
    Ok(names)
}

/// The names of everything in a folder. One that cannot be read has none.
pub(super) fn entries_of(dir: &Path) -> BTreeSet<String> {
    let Ok(entries) = std::fs::read_dir(dir) else {
        return BTreeSet::new();
    };
    entries
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .collect()
}

/// Whether a file of this name is configuration. Terraform skips hidden files and editors' backups.
pub fn is_config(name: &str) -> bool {
    stem(name).is_some() && !name.starts_with('.') && name != STATE_GUARD
}

pub fn is_override(name: &str) -> bool {
    stem(name).is_some_and(|stem| stem == "override" || stem.ends_with("_override"))
}

fn stem(name: &str) -> Option<&str> {
    name.strip_suffix(".tf").or(name.strip_suffix(".tf.json"))
}

/// Reads a text file, or says why Terraform could not.
pub fn read_source(path: &Path) -> Result<Arc<SourceFile>, SyntaxError> {
    let problem = |message: String| SyntaxError::new(Location::whole(path), message);
    let unreadable = |error: io::Error| problem(format!("cannot read this file: {error}"));
    let metadata = std::fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES {
        return Err(problem(format!(
            "this is not a regular file of at most {} MB",
            MAX_FILE_BYTES >> 20
        )));
    }
    let bytes = std::fs::read(path).map_err(unreadable)?;
    if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = bytes[..] {
        return Err(problem(
            "this file is UTF-16, which Terraform does not read; save it as UTF-8".into(),
        ));
    }
    let text = String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = 1 + valid.iter().filter(|&&byte| byte == b'\n').count();
        problem(format!(
            "line {line} is not UTF-8, which Terraform needs; save the file as UTF-8"
        ))
    })?;
    Ok(SourceFile::new(path, text))
}

const MARK_IN_0_11: &str = "this file starts with a byte-order mark, which Terraform 0.11 cannot read; save it as UTF-8 without one";

/// The problem of a file for 0.11 that starts with a byte-order mark, and that we could read without it.
pub(super) fn byte_order_mark(path: &Path) -> SyntaxError {
    SyntaxError::new(Location::whole(path), MARK_IN_0_11)
}

pub fn is_only_a_byte_order_mark(problem: &SyntaxError) -> bool {
    problem.message == MARK_IN_0_11
}

/// The error of a file that cannot be parsed, unless the way that it was saved is the cause.
pub fn explain(error: SyntaxError) -> SyntaxError {
    let message = match &error.location.file.text {
        text if text.starts_with(BYTE_ORDER_MARK) => {
            "this file starts with a byte-order mark; save it as UTF-8 without one"
        }
        text if text.contains('\r') && !text.contains('\n') => {
            "this file ends its lines with CR alone; save it with LF or CRLF"
        }
        _ => return error,
    };
    SyntaxError::new(Location::whole(error.location.path()), message)
}

//! Opens a file in the operator's editor.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use super::environment::Environment;
use super::files::file_name;

/// Opens `file` at `line` in `$VISUAL` or `$EDITOR`, and waits for it.
pub fn edit(environment: &Environment, file: &Path, line: usize) -> io::Result<()> {
    let setting = environment
        .get("VISUAL")
        .or(environment.get("EDITOR"))
        .unwrap_or("vi".as_ref());
    let words = shlex::split(&setting.to_string_lossy()).unwrap_or_default();
    let (program, options) = words
        .split_first()
        .ok_or_else(|| io::Error::other("$EDITOR names no program"))?;
    let at_line = || [file.as_os_str(), line.to_string().as_ref()].join(":".as_ref());
    let place: Vec<OsString> = match file_name(program.as_ref()) {
        "code" | "codium" | "cursor" => vec!["--goto".into(), at_line()],
        "subl" | "zed" => vec![at_line()],
        _ => vec![format!("+{line}").into(), file.into()],
    };
    let ran = duct::cmd(program, options.iter().map(OsString::from).chain(place))
        .unchecked()
        .run();
    match ran {
        Ok(_) => Ok(()),
        Err(error) => Err(io::Error::new(
            error.kind(),
            format!("cannot run {program}: {error}; set $EDITOR"),
        )),
    }
}

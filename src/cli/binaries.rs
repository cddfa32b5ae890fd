//! `versions` and `install`.

use serde_json::json;

use super::console::Console;
use super::exit::Exit;
use crate::migration::{self, Binaries, Error, Options};
use crate::report::table::table;
use crate::terraform::{Binary, Request, Source};

pub fn versions(options: &Options, console: &Console) -> Result<Exit, Error> {
    let binaries = Binaries::new(&options.terraform, &console.context)?.all();
    console.say(|cleaner| {
        let row = |binary: &Binary| {
            vec![
                binary.to_string(),
                binary.origin.to_string(),
                cleaner.name(&binary.path.to_string_lossy()),
            ]
        };
        if binaries.is_empty() {
            "No binary was found. `tfuplift install 0.11 0.12` installs the usual two.\n".to_owned()
        } else {
            table(binaries.iter().map(row).collect())
        }
    })?;
    console.document(|_| json!({"binaries": binaries}))?;
    Ok(Exit::Done)
}

pub fn install(requests: &[Request], source: Source, console: &Console) -> Result<Exit, Error> {
    let installer = migration::installer(source, &console.context);
    let mut listed = Vec::new();
    for request in requests {
        let installed = installer.install(request)?;
        let path = installed.path.to_string_lossy();
        console.say(|cleaner| {
            format!(
                "{} {} is at {}\n",
                installed.package,
                installed.version,
                cleaner.name(&path)
            )
        })?;
        listed.push(
            json!({"package": installed.package.to_string(), "version": installed.version, "path": path}),
        );
    }
    console.document(|_| json!({"installed": listed}))?;
    Ok(Exit::Done)
}

//! `status`: where each deployment stands.

use super::console::Console;
use super::exit::Exit;
use crate::migration::{self, Access, Binaries, Error, NextAction, Options};
use crate::report::{estate, json};

pub fn status(options: &Options, console: &Console) -> Result<Exit, Error> {
    let binaries = Binaries::new(&options.terraform, &console.context)?;
    let analysis = migration::analyse(options, Access::Everything(&binaries), &console.context)?;
    let rows = migration::status(&analysis);
    console.say(|cleaner| estate::status(&analysis, &rows, cleaner))?;
    console.document(|cleaner| json::status(&analysis, &rows, cleaner))?;
    let is_done = rows
        .iter()
        .all(|row| matches!(row.next, NextAction::Nothing));
    Ok(if is_done { Exit::Done } else { Exit::Attention })
}

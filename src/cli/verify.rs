//! `verify`: the real files and states beside the rehearsal.

use super::console::Console;
use super::exit::Exit;
use crate::migration::{self, Accepted, Binaries, Error, Options};
use crate::report::{json, text};

pub fn verify(options: &Options, accepted: &Accepted, console: &Console) -> Result<Exit, Error> {
    let binaries = Binaries::new(&options.terraform, &console.context)?;
    let verification = migration::verify(options, accepted, &binaries, &console.context)?;
    console.say(|cleaner| text::verification(&verification, cleaner))?;
    console.document(|cleaner| json::verification(&verification, cleaner))?;
    Ok(if verification.has_failed() {
        Exit::Failed
    } else if verification.holds() {
        Exit::Done
    } else {
        Exit::Attention
    })
}

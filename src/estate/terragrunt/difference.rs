//! Whether a unit means the same in its new files as in its old ones.

use std::path::Path;

use super::files;
use super::settings::Settings;
use super::source::Source;
use super::unit::Unit;
use crate::syntax::SyntaxError;

/// What the converted unit has that the old one had not, if anything.
pub fn difference(
    old: &Unit,
    before: &Settings,
    new: &Unit,
) -> Result<Option<&'static str>, SyntaxError> {
    let after = new.settings.as_ref().map_err(SyntaxError::clone)?;
    let address = |unit: &Unit| match &unit.source {
        Some(Source::Remote(pin)) => Some(pin.address.clone()),
        _ => unit
            .pin
            .as_ref()
            .map(|pin| pin.address.clone())
            .or(unit.module().map(files::text)),
    };
    let backend = |settings: &Settings| {
        let state = settings.remote_state.as_ref()?;
        Some((state.backend.clone(), state.config_seen_from(&old.dir)))
    };
    // A unit that ran in its own folder may have been given the backend that it had by default.
    let is_made_explicit = !old.has_other_module()
        && before.remote_state.is_none()
        && backend(after).is_some_and(|(kind, _)| kind == "local");
    let (given, now_given) = (&before.arguments, &after.arguments);
    let differences = [
        ("another module", address(old) != address(new)),
        (
            "another backend",
            backend(before) != backend(after) && !is_made_explicit
                || given.backend_config != now_given.backend_config,
        ),
        ("another file for -state", given.state != now_given.state),
        ("other variables", given.variables != now_given.variables),
        ("another environment", given.env != now_given.env),
        (
            "other dependencies",
            before.dependencies != after.dependencies,
        ),
        (
            "a hook with other arguments",
            !have_same_hooks(&old.dir, before, after),
        ),
        (
            "other hooks or another role",
            before.unrehearsed.len() != after.unrehearsed.len(),
        ),
        (
            "another value of skip",
            before.is_skipped != after.is_skipped,
        ),
    ];
    let found = differences.into_iter().find(|(_, differs)| *differs);
    Ok(found.map(|(what, _)| what))
}

/// `find_in_parent_folders` gives an absolute path now. That is no difference where it still names the same file.
fn have_same_hooks(dir: &Path, before: &Settings, after: &Settings) -> bool {
    let as_paths = |settings: &Settings| {
        let mut commands = Vec::new();
        for words in &settings.hook_commands {
            let paths = words.iter().flatten().map(|word| files::join(dir, word));
            commands.push(Vec::from_iter(paths));
        }
        commands
    };
    as_paths(before) == as_paths(after)
}

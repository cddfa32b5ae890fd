//! The words for the catalogue's changes.

use super::course::Subject;
use crate::propose::providers::changes::{Change, Entry};
use crate::version::Version;

/// Completes "aws 5.0.0 …".
pub fn what_changed(change: &Change) -> String {
    let names = change.paths().join(", ");
    match change {
        Change::RenameArgument(rename) => format!("replaces {names} by {}", rename.to),
        Change::ArgumentToBlock(to) | Change::ListToBlocks(to) => {
            format!("replaces {names} by {} blocks", to.block)
        }
        Change::BlockToMap { .. } => "takes a map in place of this block".to_owned(),
        Change::RenameType { to } => format!("replaces this type by {to}"),
        Change::Split(split) => format!("replaces {names} by the resource {}", split.to),
        Change::RenameAttribute { .. } => format!("no longer gives {names} as it did"),
        Change::KeepValue { .. } => format!("gives {names} another value"),
        Change::KeepDefault { .. } => format!("changes the default of {names}"),
        Change::ConvertArgument { .. } => format!("wants {names} in another form"),
        _ => "has no use for this any more".to_owned(),
    }
}

/// What the fix has done.
pub fn done(change: &Change) -> String {
    match change {
        Change::RemoveArgument {
            read: Some(read), ..
        } => format!("Removed. Where it is read, `{read}` takes its place."),
        Change::RemoveArgument { .. } => "Removed.".to_owned(),
        Change::RenameAttribute { read, .. } | Change::KeepValue { read, .. } => {
            format!(
                "Changed to `{}`, which gives the value that it had.",
                shown(read)
            )
        }
        Change::KeepDefault { value, .. } => format!("Set to the old default, {value}."),
        Change::RenameType { .. } => {
            "The block, its references and its state entries follow.".to_owned()
        }
        Change::Split(_) => {
            "Moved into that resource, which the state takes over without touching the object."
                .to_owned()
        }
        _ => "Rewritten, with the same value.".to_owned(),
    }
}

fn shown(read: &str) -> String {
    read.replace("self.", "RESOURCE.")
}

/// The catalogue's advice on a path, or on the block around it, with its release. An empty path is the whole type.
pub fn remedy_for(subject: &Subject, path: &str) -> Option<(&'static Version, String)> {
    let closeness = |entry: &Entry| {
        let covers = |own: &&String| {
            path == *own
                || path
                    .strip_prefix(&**own)
                    .is_some_and(|rest| rest.starts_with('.'))
        };
        match entry.change.paths() {
            [] => Some(0),
            paths => paths.iter().filter(covers).map(String::len).max(),
        }
    };
    let advice = subject.entries().into_iter().filter_map(|entry| {
        Some((
            closeness(entry)?,
            !entry.remedy.is_empty(),
            (&entry.release, by_hand(entry)?),
        ))
    });
    advice
        .max_by_key(|(closeness, is_written_out, _)| (*closeness, *is_written_out))
        .map(|(.., remedy)| remedy)
}

/// What to do about an entry that no fix has dealt with.
pub fn by_hand(entry: &Entry) -> Option<String> {
    Some(match &entry.change {
        Change::Explained { .. }
        | Change::RemovedType
        | Change::RemovedArguments { .. }
        | Change::RemovedAttributes { .. }
        | Change::RequiredArguments { .. } => entry.remedy.clone(),
        Change::RenameArgument(rename) => match &rename.value {
            Some(value) => format!(
                "Write `{} = {value}` instead, where `value` is what stands here.",
                rename.to
            ),
            None => format!("Use `{}` instead, and set it only once.", rename.to),
        },
        Change::RemoveArgument { .. } => "Remove it.".to_owned(),
        Change::ArgumentToBlock(to) | Change::ListToBlocks(to) => {
            format!("Write `{}` blocks instead.", to.block)
        }
        Change::BlockToMap { .. } => "Write it as a map, with `=`.".to_owned(),
        Change::RenameAttribute { read, .. } | Change::KeepValue { read, .. } => {
            format!("Read `{}` instead.", shown(read))
        }
        Change::RenameType { to } => format!("Use `{to}` instead, under a name that is free."),
        Change::Split(split) => format!(
            "Move it into an `{}` resource. The next run takes that into the state.",
            split.to
        ),
        Change::KeepDefault { name, value, .. } => {
            format!("Set `{name} = {value}` to keep the old default.")
        }
        Change::ConvertArgument {
            value: Some(value), ..
        } => format!("Write `{value}`, where `value` is what stands here."),
        _ => return None,
    })
}

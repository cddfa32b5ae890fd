//! What a destroy and a create have in common, and how much that says.

use super::model::{Agreement, Pair};
use super::wanted::Wanted;
use crate::plan::values::{is_index, names};
use crate::plan::{AttributeChange, Change, Shown, diff, holds};

/// The last words of arguments whose values unrelated objects share, or that providers fill by default.
const COMMONPLACE: &[&str] = &[
    "acl",
    "algorithm",
    "ami",
    "class",
    "curve",
    "direction",
    "encoding",
    "engine",
    "family",
    "format",
    "image",
    "kind",
    "level",
    "location",
    "mode",
    "namespace",
    "period",
    "permission",
    "project",
    "protocol",
    "region",
    "rfc3339",
    "separator",
    "size",
    "sku",
    "special",
    "state",
    "status",
    "tenancy",
    "tier",
    "timeout",
    "type",
    "version",
    "window",
    "zone",
    "zones",
];
/// The arguments that name an object.
const NAMING: &[&str] = &[
    "bucket",
    "bucket_prefix",
    "comment",
    "creation_token",
    "description",
    "display_name",
    "identifier",
    "identifier_prefix",
    "name",
    "name_prefix",
];

pub fn compare(destroy: &Change, create: &Change, wanted: &Wanted) -> Pair {
    let type_name = &create.address.type_name;
    let agreement = |(path, text): (&&str, &&str)| {
        let old = destroy
            .raw
            .before
            .get(*path)
            .filter(|old| old.text() == Some(*text))?;
        Some(Agreement {
            path: create.raw.secrets.mask(path).into_owned(),
            value: diff::show_either([destroy, create], path, Some(old)),
            identifying: identifies(type_name, path, text),
        })
    };
    let mut agree: Vec<Agreement> = wanted.known.iter().filter_map(agreement).collect();
    agree.sort_by_key(|agreement| !agreement.identifying);
    let mut differ = diff::between(destroy, create);
    // The plan has as unknown what was resolved through an earlier match.
    differ.retain(|attribute| {
        !agree
            .iter()
            .any(|agreement| agreement.path == attribute.path)
    });
    let aliases = destroy
        .raw
        .provider_alias
        .as_ref()
        .zip(create.raw.provider_alias.as_ref());
    if let Some((old, new)) = aliases.filter(|(old, new)| old != new) {
        let [before, after] = [old, new].map(|alias| {
            if alias.is_empty() {
                Shown::Absent
            } else {
                Shown::Text(alias.clone())
            }
        });
        differ.push(AttributeChange {
            path: "provider alias".into(),
            before,
            after,
            forces_replacement: false,
        });
    }
    Pair {
        from: destroy.address.clone(),
        to: create.address.clone(),
        agree,
        differ,
    }
}

/// What holds data needs a name of its own, in an argument or a tag. For the rest, any tag or keeper will do,
/// and any text that is not commonplace.
fn identifies(type_name: &str, path: &str, text: &str) -> bool {
    if path.contains('.') && !path.rsplit('.').take(2).any(is_index) {
        return holds(type_name, &[]).is_none() || path.to_lowercase().ends_with("name");
    }
    let path = names(path);
    let argument = path.rsplit('.').next().unwrap_or_default();
    let (stem, last_word) = argument.rsplit_once('_').unwrap_or(("", argument));
    if holds(type_name, &[]).is_some() {
        let names_itself =
            matches!(last_word, "name" | "id" | "identifier") && type_name.ends_with(stem);
        return NAMING.contains(&argument) || names_itself;
    }
    let is_text = text.parse::<f64>().is_err() && !matches!(text, "true" | "false");
    is_text
        && !COMMONPLACE.contains(&last_word)
        && !matches!(argument, "resource_group_name" | "kms_key_id")
}

//! The edits of a state besides moves. None of them touches any infrastructure.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::plan::counted;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StateEdit {
    pub kind: EditKind,
    /// An address after the commit, or `output.NAME`.
    pub subject: String,
    /// Names only, since their values may be secret.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attributes: Vec<String>,
}

/// In the order in which they are shown.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::EnumIter,
)]
#[serde(rename_all = "kebab-case")]
pub enum EditKind {
    /// The provider has read an existing object into a new entry.
    Imported,
    /// It has the new name of its type.
    Retyped,
    /// A value stands under the new name of its argument.
    Renamed,
    /// It has the values that its destroy-time provisioner reads, as new keys of its `triggers`.
    Triggers,
    /// A value has the form that the new provider gives it, such as `false` for null.
    Settled,
    /// The new provider identifies it by something else.
    NewId,
    /// The new provider has upgraded and refreshed it.
    Upgraded,
    /// Its flat attributes have become typed ones.
    Decoded,
    /// The only instance of a resource with `count` has its index.
    Indexed,
    /// It has the marks of sensitivity that its configuration gives it.
    Marked,
    /// An output has the type and sensitivity that it is declared with.
    Redeclared,
    /// A data source is stored as it was read now, or not at all.
    Reread,
}

impl EditKind {
    /// Whether the new files would plan a change without it.
    pub fn is_needed_by_files(self) -> bool {
        matches!(
            self,
            Self::Imported | Self::Retyped | Self::Renamed | Self::Triggers | Self::Settled
        )
    }

    fn label(self) -> &'static str {
        match self {
            Self::Imported => "imported",
            Self::Retyped => "new type",
            Self::Renamed => "renamed",
            Self::Triggers => "triggers",
            Self::Settled => "settled",
            Self::NewId => "new id",
            Self::Upgraded => "upgraded",
            Self::Decoded => "decoded",
            Self::Indexed => "indexed",
            Self::Marked => "marked",
            Self::Redeclared => "declared",
            Self::Reread => "read anew",
        }
    }

    /// How a count of them is put. `None` if each gets a line.
    fn summary(self, count: usize) -> Option<String> {
        let objects = counted(count, "object");
        Some(match self {
            Self::Upgraded => format!("{objects}, to the form that the new provider stores"),
            Self::Decoded => format!("{objects}, from 0.11's flat attributes"),
            Self::Indexed => format!("{objects}, as the only instance of a count"),
            Self::Marked => format!("{objects}, where a value is sensitive"),
            Self::Redeclared => format!(
                "{}, to the declared type, with the same value",
                counted(count, "output")
            ),
            Self::Reread => counted(count, "data source"),
            _ => return None,
        })
    }
}

impl StateEdit {
    /// A label and a text for each edit worth a look, and for each other kind.
    pub fn lines(edits: &[Self]) -> Vec<(&'static str, String)> {
        let mut by_kind: BTreeMap<EditKind, Vec<&Self>> = BTreeMap::new();
        for edit in edits {
            by_kind.entry(edit.kind).or_default().push(edit);
        }
        let mut lines = Vec::new();
        for (kind, edits) in by_kind {
            if let Some(summary) = kind.summary(edits.len()) {
                lines.push((kind.label(), summary));
                continue;
            }
            let mut label = kind.label();
            if kind == EditKind::Settled {
                lines.push((
                    std::mem::take(&mut label),
                    "values that differ only in form, such as null and false:".to_owned(),
                ));
            }
            for Self {
                subject,
                attributes,
                ..
            } in edits
            {
                let colon = if attributes.is_empty() { "" } else { ": " };
                lines.push((label, format!("{subject}{colon}{}", attributes.join(", "))));
            }
        }
        lines
    }
}

//! Backend settings that some releases reject, and what those releases get in their place.
//!
//! Settings are compared and merged under their current names. The new spellings that 1.6 gave to S3's settings are in
//! `s3_settings`.

use std::ops::RangeInclusive;

use serde_json::{Map, Value};

use super::s3_settings::{LOCK_TABLE, OLD_LOCK_TABLE};
use crate::version::Release;

pub struct Removal {
    kind: &'static str,
    pub name: &'static str,
    pub rejected_by: RangeInclusive<Release>,
    pub successor: Successor,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Successor {
    /// The releases that reject the setting reach and lock the same state without it.
    None,
    /// The same setting under another name, which releases take from `since` on. It wins if both are set.
    Name { new: &'static str, since: Release },
    /// A setting that leads to another place, so the state has to be moved.
    OtherPlace(&'static str),
}

const V0_15: Release = Release::Terraform {
    major: 0,
    minor: 15,
};
const V1_5: Release = Release::Terraform { major: 1, minor: 5 };

static REMOVALS: [Removal; 10] = [
    removal(
        "s3",
        OLD_LOCK_TABLE,
        Release::V0_13,
        Successor::Name {
            new: LOCK_TABLE,
            since: Release::V0_11,
        },
    ),
    removal(
        "s3",
        "skip_get_ec2_platforms",
        Release::V0_13,
        Successor::None,
    ),
    // 1.6.1 brought it back.
    Removal {
        kind: "s3",
        name: "skip_requesting_account_id",
        rejected_by: Release::V0_13..=V1_5,
        successor: Successor::None,
    },
    removal("gcs", "project", Release::V0_12, Successor::None),
    removal("gcs", "region", Release::V0_12, Successor::None),
    removal("gcs", "path", V0_15, Successor::OtherPlace("prefix")),
    azure("arm_client_id", "client_id"),
    azure("arm_client_secret", "client_secret"),
    azure("arm_subscription_id", "subscription_id"),
    azure("arm_tenant_id", "tenant_id"),
];

/// Settings without which older releases reach and lock the same state, each with the last release that lacks it.
const ADDITIONS: [(&str, &str, Release); 4] = [
    ("s3", "skip_s3_checksum", V1_5),
    ("http", "retry_max", Release::V0_11),
    ("http", "retry_wait_min", Release::V0_11),
    ("http", "retry_wait_max", Release::V0_11),
];

const fn removal(
    kind: &'static str,
    name: &'static str,
    first: Release,
    successor: Successor,
) -> Removal {
    Removal {
        kind,
        name,
        rejected_by: first..=Release::Tofu,
        successor,
    }
}

const fn azure(name: &'static str, new: &'static str) -> Removal {
    let since = Release::V0_12;
    removal("azurerm", name, V0_15, Successor::Name { new, since })
}

impl Removal {
    pub fn all_of(kind: &str) -> impl Iterator<Item = &'static Self> {
        let kind = if kind == "azure" { "azurerm" } else { kind };
        REMOVALS.iter().filter(move |row| row.kind == kind)
    }

    pub fn of(kind: &str, name: &str) -> Option<&'static Self> {
        Self::all_of(kind).find(|row| row.name == name)
    }

    pub fn is_rejected_by(&self, release: Release) -> bool {
        self.rejected_by.contains(&release)
    }

    pub fn new_name(&self) -> Option<&'static str> {
        match self.successor {
            Successor::Name { new, .. } => Some(new),
            Successor::None | Successor::OtherPlace(_) => None,
        }
    }

    /// Whether 0.11 takes the replacement too, so that it can be written before the migration.
    pub fn can_be_replaced_first(&self) -> bool {
        !matches!(self.successor, Successor::Name { since, .. } if since > Release::V0_11)
    }
}

/// Whether it is one of the settings in this file that have no effect on where the state is.
pub fn is_for_access(kind: &str, name: &str) -> bool {
    let is_its_row = |row: &Removal| match row.successor {
        Successor::None => row.name == name,
        Successor::Name { new, .. } => row.name == name || new == name,
        Successor::OtherPlace(_) => false,
    };
    let mut added = ADDITIONS.iter().map(|(kind, name, _)| (*kind, *name));
    Removal::all_of(kind).any(is_its_row) || added.any(|one| one == (kind, name))
}

fn has(values: &Map<String, Value>, name: &str) -> bool {
    let value = values.get(name);
    value.is_some_and(|value| !value.is_null() && *value != "")
}

/// Gives each renamed setting its current name.
pub fn rename(kind: &str, values: &mut Map<String, Value>) {
    for row in Removal::all_of(kind) {
        if let Some(new) = row.new_name()
            && let Some(value) = values.remove(row.name)
            && !has(values, new)
        {
            values.insert(new.to_owned(), value);
        }
    }
}

/// Takes out of `values` the old names that Terraform ignores, because `others` have the current one. It also
/// ignores an empty value under the current name, where `others` have the old one.
pub fn drop_overruled(kind: &str, values: &mut Map<String, Value>, others: &Map<String, Value>) {
    for row in Removal::all_of(kind) {
        if let Some(new) = row.new_name()
            && has(others, row.name)
            && !has(others, new)
            && !has(values, new)
        {
            values.remove(new);
        }
        if row.new_name().is_some_and(|new| has(others, new)) {
            values.remove(row.name);
        }
    }
}

/// Turns settings under their current names into those that `release` takes.
pub fn adapt_to(release: Release, kind: &str, values: &mut Map<String, Value>) {
    for row in Removal::all_of(kind) {
        match row.successor {
            Successor::None if row.is_rejected_by(release) => {
                values.remove(row.name);
            }
            Successor::Name { new, since } if release < since => {
                if let Some(value) = values.remove(new) {
                    values.insert(row.name.to_owned(), value);
                }
            }
            _ => {}
        }
    }
    for (own_kind, name, last_without) in ADDITIONS {
        if own_kind == kind && release <= last_without {
            values.remove(name);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_new_name_does_not_turn_the_old_lock_off() {
        let one = |name: &str, value: &str| Map::from_iter([(name.to_owned(), value.into())]);
        let block = one("lock_table", "locks");
        for (value, stays) in [("", false), ("other", true)] {
            let mut given = one("dynamodb_table", value);
            drop_overruled("s3", &mut given, &block);
            assert_eq!(given.contains_key("dynamodb_table"), stays);
        }
    }
}

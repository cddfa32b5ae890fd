//! The settings of the S3 backend that have an old and a new spelling, and the translation between the two.
//!
//! The old spelling is flat, so settings are compared and merged in that one.

use jiff::SignedDuration;
use serde_json::{Map, Value};

use crate::version::Release;

pub const KIND: &str = "s3";
/// Names the DynamoDB table that holds a state's lock and its digest.
pub const LOCK_TABLE: &str = "dynamodb_table";
/// What releases before 0.13 also take for [`LOCK_TABLE`].
pub const OLD_LOCK_TABLE: &str = "lock_table";
/// Locks with an object beside the state, and keeps no digest.
pub const LOCK_FILE: &str = "use_lockfile";
pub const ROLE: &str = "assume_role";
/// Without it, the other settings of [`ROLE`] have no effect.
pub const ROLE_ARN: &str = "role_arn";
pub const ENDPOINTS: &str = "endpoints";

/// What a release makes of an old spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    Current,
    Deprecated,
    Rejected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Old,
    New,
}

/// The releases in which a spelling changed.
#[derive(Clone, Copy)]
pub struct History {
    /// The first Terraform that takes the new spelling. OpenTofu takes them all.
    added: Release,
    deprecated: Release,
    removed: Option<Release>,
    in_tofu: Support,
}

/// How a value differs between the spellings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Same,
    /// The new spelling rejects an empty string.
    Text,
    /// The same, and it needs a scheme.
    Url,
    /// A number becomes a duration such as `900s`.
    Seconds,
    /// A path becomes a list of paths.
    File,
}

pub struct Respelling {
    pub old: &'static str,
    pub new: &'static str,
    /// Its name inside `new`, if that is an object.
    pub member: Option<&'static str>,
    pub form: Form,
    pub history: History,
}

const fn v1(minor: u64) -> Release {
    Release::Terraform { major: 1, minor }
}

const RENAMED: History = History {
    added: v1(6),
    deprecated: v1(6),
    removed: None,
    in_tofu: Support::Deprecated,
};
const REMOVED: History = History {
    removed: Some(v1(10)),
    ..RENAMED
};
/// From [`LOCK_TABLE`] to [`LOCK_FILE`]. These are two locks, so neither is ever translated into the other.
pub const LOCKING: History = History {
    added: v1(10),
    deprecated: v1(11),
    removed: None,
    in_tofu: Support::Current,
};

pub static RESPELLINGS: [Respelling; 14] = [
    endpoint("endpoint", "s3"),
    endpoint("dynamodb_endpoint", "dynamodb"),
    endpoint("iam_endpoint", "iam"),
    endpoint("sts_endpoint", "sts"),
    renamed("force_path_style", "use_path_style", Form::Same),
    renamed(
        "shared_credentials_file",
        "shared_credentials_files",
        Form::File,
    ),
    of_role(ROLE_ARN, ROLE_ARN, Form::Text),
    of_role("session_name", "session_name", Form::Text),
    of_role("external_id", "external_id", Form::Text),
    of_role("assume_role_duration_seconds", "duration", Form::Seconds),
    of_role("assume_role_policy", "policy", Form::Text),
    of_role("assume_role_policy_arns", "policy_arns", Form::Same),
    of_role("assume_role_tags", "tags", Form::Same),
    of_role(
        "assume_role_transitive_tag_keys",
        "transitive_tag_keys",
        Form::Same,
    ),
];

const fn renamed(old: &'static str, new: &'static str, form: Form) -> Respelling {
    Respelling {
        old,
        new,
        member: None,
        form,
        history: RENAMED,
    }
}

const fn endpoint(old: &'static str, member: &'static str) -> Respelling {
    Respelling {
        member: Some(member),
        ..renamed(old, ENDPOINTS, Form::Url)
    }
}

const fn of_role(old: &'static str, member: &'static str, form: Form) -> Respelling {
    Respelling {
        member: Some(member),
        history: REMOVED,
        ..renamed(old, ROLE, form)
    }
}

impl History {
    pub fn has_new(self, release: Release) -> bool {
        release >= self.added
    }

    pub fn of_old(self, release: Release) -> Support {
        if release == Release::Tofu {
            self.in_tofu
        } else if self.removed.is_some_and(|removed| release >= removed) {
            Support::Rejected
        } else if release >= self.deprecated {
            Support::Deprecated
        } else {
            Support::Current
        }
    }
}

impl Respelling {
    pub fn of(old: &str) -> Option<&'static Self> {
        RESPELLINGS.iter().find(|row| row.old == old)
    }

    /// Such as `endpoints.s3`.
    pub fn new_path(&self) -> String {
        match self.member {
            Some(member) => format!("{}.{member}", self.new),
            None => self.new.to_owned(),
        }
    }

    /// `None` for a value that stands for no setting at all.
    pub fn new_value(&self, old: &Value) -> Option<Value> {
        if !is_set(old) {
            return None;
        }
        Some(match (self.form, old) {
            (Form::Url, Value::String(host)) if !host.contains("://") => {
                format!("https://{host}").into()
            }
            (Form::Seconds, _) => {
                let seconds = old.as_str().map_or_else(|| old.to_string(), str::to_owned);
                (seconds != "0").then(|| format!("{seconds}s"))?.into()
            }
            (Form::File, _) => vec![old.clone()].into(),
            _ => old.clone(),
        })
    }

    /// `None` for a value that the old spelling cannot express.
    fn old_value(&self, new: &Value) -> Option<Value> {
        match self.form {
            Form::Seconds => Some(
                new.as_str()?
                    .parse::<SignedDuration>()
                    .ok()?
                    .as_secs()
                    .into(),
            ),
            Form::File => match &new.as_array()?[..] {
                [only] => Some(only.clone()),
                _ => None,
            },
            _ => Some(new.clone()),
        }
    }

    /// Takes the setting out of `values`, if it is there in the new spelling, and gives its old value.
    fn take_new(&self, values: &mut Map<String, Value>) -> Option<Value> {
        let (holder, name) = match self.member {
            Some(member) => (values.get_mut(self.new)?.as_object_mut()?, member),
            None => (&mut *values, self.new),
        };
        let old = self.old_value(holder.get(name)?)?;
        holder.remove(name);
        Some(old)
    }
}

fn is_set(value: &Value) -> bool {
    !value.is_null() && *value != ""
}

/// Whether this is the setting for the DynamoDB table, by either of its names.
pub fn names_lock_table(setting: &str) -> bool {
    [LOCK_TABLE, OLD_LOCK_TABLE].contains(&setting)
}

pub fn has_lock_table(values: &Map<String, Value>) -> bool {
    values.get(LOCK_TABLE).is_some_and(is_set)
}

pub fn has_lock_file(values: &Map<String, Value>) -> bool {
    let flag = values.get(LOCK_FILE);
    flag.is_some_and(|flag| *flag == true || *flag == "true")
}

/// Whether the setting takes an object or a list in its new spelling.
pub fn is_structured(name: &str) -> bool {
    let mut rows = RESPELLINGS.iter().filter(|row| row.new == name);
    rows.any(|row| row.member.is_some() || row.form == Form::File)
}

/// The settings of a backend of this kind in the old spelling. What has none stays as it is.
pub fn flat(kind: &str, mut values: Map<String, Value>) -> Map<String, Value> {
    if kind != KIND {
        return values;
    }
    for row in &RESPELLINGS {
        if let Some(value) = row.take_new(&mut values) {
            values.insert(row.old.to_owned(), value);
        }
        if values.get(row.new) == Some(&Value::Object(Map::new())) {
            values.remove(row.new);
        }
        // With its scheme, one address compares equal in both spellings.
        if row.form == Form::Url
            && let Some(url) = values.get(row.old).and_then(|old| row.new_value(old))
        {
            values.insert(row.old.to_owned(), url);
        }
    }
    values
}

/// Takes the settings that have no effect out of [`flat`] ones.
pub fn drop_idle(values: &mut Map<String, Value>) {
    let has_role = values.get(ROLE_ARN).is_some_and(is_set);
    values.retain(|name, value| {
        Respelling::of(name)
            .is_none_or(|row| row.new_value(value).is_some() && (has_role || row.new != ROLE))
    });
}

/// [`flat`] settings as `release` takes them.
pub fn spelled_for(release: Release, mut values: Map<String, Value>) -> Map<String, Value> {
    drop_idle(&mut values);
    for row in RESPELLINGS
        .iter()
        .filter(|row| row.history.has_new(release))
    {
        let Some(value) = values.remove(row.old).and_then(|old| row.new_value(&old)) else {
            continue;
        };
        let Some(member) = row.member else {
            values.insert(row.new.to_owned(), value);
            continue;
        };
        if let Value::Object(members) = values.entry(row.new).or_insert(Map::new().into()) {
            members.insert(member.to_owned(), value);
        }
    }
    // Such a release can still read the state, which takes no lock.
    if !LOCKING.has_new(release) {
        values.remove(LOCK_FILE);
    }
    values
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn spelled(release: &str, values: &Value) -> Value {
        let values = flat(KIND, values.as_object().unwrap().clone());
        spelled_for(release.parse().unwrap(), values).into()
    }

    #[test]
    fn each_release_gets_its_spelling_from_either() {
        let old = json!({
            "key": "k", "endpoint": "https://s3.test", "force_path_style": true, "shared_credentials_file": "c",
            "role_arn": "arn", "assume_role_duration_seconds": 900, "assume_role_tags": {"a": "b"},
        });
        let new = json!({
            "key": "k", "endpoints": {"s3": "https://s3.test"}, "use_path_style": true, "shared_credentials_files": ["c"],
            "assume_role": {"role_arn": "arn", "duration": "900s", "tags": {"a": "b"}},
        });
        for given in [&old, &new] {
            for (release, wanted) in [("0.11", &old), ("1.5", &old), ("1.6", &new), ("tofu", &new)]
            {
                assert_eq!(spelled(release, given), *wanted, "{release}");
            }
        }
    }

    #[test]
    fn what_has_no_old_spelling_is_never_dropped() {
        let new = json!({
            "assume_role": {"role_arn": "arn", "source_identity": "me"},
            "shared_credentials_files": ["a", "b"],
        });
        assert_eq!(spelled("1.15", &new), new);
        assert_eq!(
            spelled("0.11", &new)[ROLE],
            json!({"source_identity": "me"})
        );
    }

    #[test]
    fn values_are_made_fit_for_the_new_spelling() {
        let old = json!({"role_arn": "", "session_name": "ci", "iam_endpoint": "", "endpoint": "s3.test"});
        assert_eq!(
            spelled("1.15", &old),
            json!({"endpoints": {"s3": "https://s3.test"}})
        );
    }

    #[test]
    fn only_a_release_that_has_the_lock_file_gets_it() {
        let both = json!({LOCK_TABLE: "locks", LOCK_FILE: true});
        assert_eq!(spelled("1.10", &both), both);
        assert_eq!(spelled("1.9", &both), json!({LOCK_TABLE: "locks"}));
    }
}

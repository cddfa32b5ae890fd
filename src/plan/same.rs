//! Whether a change is the one that today's plan has too.
//!
//! 0.11 lists set elements under hashes and leaves out much that stays, so the two are compared by what
//! they add and remove under each path's names. A doubt means "not the same".

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::values::{Flat, Value, ancestors, is_blank, is_index, is_setting, names, top};
use super::{Action, Change};

/// Hashes are far larger than any position in a list.
const MAX_POSITION_DIGITS: usize = 3;

impl Change {
    pub(super) fn repeats(&self, today: &Self) -> bool {
        if self.action != today.action {
            return false;
        }
        let withheld = || {
            today
                .raw
                .after
                .values()
                .any(|value| *value == Value::Withheld)
        };
        let ignored = self.incomparable(today);
        let same_values = || {
            self.balance(&ignored) == today.balance(&ignored)
                && self.keeps_positions(today, &ignored)
        };
        match self.action {
            Action::Destroy | Action::Forget | Action::Move | Action::Read => true,
            Action::Replace => self.causes() == today.causes() && same_values(),
            Action::Create => !withheld() && same_values(),
            Action::Update => !withheld() && same_values() && self.touched() == today.touched(),
            Action::Recreate | Action::Unknown => false,
        }
    }

    /// The names of the paths for which today's plan gives no value. Where a value waits for another
    /// resource, 0.11 prints the expression.
    fn incomparable(&self, today: &Self) -> HashSet<String> {
        let unknown: HashSet<String> = self
            .raw
            .after
            .iter()
            .filter(|(_, value)| value.text().is_none())
            .map(|(path, _)| names(path))
            .collect();
        let paths = today
            .raw
            .after
            .iter()
            .map(|(path, value)| (names(path), value.text()));
        let valueless = paths.filter(|(path, text)| {
            text.is_none_or(|text| {
                text.contains("${") && ancestors(path).any(|path| unknown.contains(path))
            })
        });
        valueless.map(|(path, _)| path).collect()
    }

    /// How often each value is added, or for an update removed, under each path's names.
    fn balance(&self, ignored: &HashSet<String>) -> BTreeMap<(String, &str), i64> {
        let mut balance: BTreeMap<_, i64> = BTreeMap::new();
        for (flat, sign) in [(&self.raw.before, -1), (&self.raw.after, 1)] {
            for (path, text) in comparable(flat, ignored) {
                *balance.entry((names(path), text)).or_default() += sign;
            }
        }
        // A replacement drops the computed values, which the versions list differently.
        balance.retain(|_, count| *count > 0 || (*count < 0 && self.action == Action::Update));
        balance
    }

    /// Whether each value that today's plan puts in a list stands at the same position here.
    fn keeps_positions(&self, today: &Self, ignored: &HashSet<String>) -> bool {
        let is_exact = |path: &str| {
            !path
                .split('.')
                .any(|s| is_index(s) && s.len() > MAX_POSITION_DIGITS)
        };
        comparable(&today.raw.after, ignored)
            .filter(|(path, _)| is_exact(path))
            .all(|(path, text)| self.raw.after.get(path).and_then(Value::text) == Some(text))
    }

    fn causes(&self) -> BTreeSet<&str> {
        self.forcing().map(top).collect()
    }

    /// The attributes and blocks in which anything changes, be it only an order or to an unknown value.
    fn touched(&self) -> BTreeSet<&str> {
        let Self { raw, .. } = self;
        let paths = raw.before.keys().chain(raw.after.keys());
        let changed = paths.filter(|path| {
            let [old, new] =
                [&raw.before, &raw.after].map(|flat| flat.get(*path).filter(|v| !v.is_blank(path)));
            old != new
        });
        changed.map(|path| top(path)).collect()
    }
}

fn comparable<'a>(
    flat: &'a Flat,
    ignored: &HashSet<String>,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    flat.iter()
        .filter_map(|(path, value)| Some((path.as_str(), value.text()?)))
        .filter(|(path, text)| {
            !is_blank(path, text)
                && is_setting(path)
                && !ancestors(&names(path)).any(|p| ignored.contains(p))
        })
}

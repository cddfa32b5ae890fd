//! Recognises an old name in a new one.

use std::collections::HashMap;

use super::Cause;
use crate::propose::conventional_name;
use crate::syntax::is_identifier;

/// Pairs each old name with the one new name that is evidently it, if that has no other claimant.
///
/// Evident are: the same name but for kOps' prefixes, however often they were added; and a name that 0.12
/// rejects with anything put in front.
pub(super) fn by_name<'a>(
    type_name: &str,
    old: &[&'a str],
    new: &[&'a str],
) -> HashMap<&'a str, (&'a str, Cause)> {
    let prefixes = [conventional_name(type_name, ""), conventional_name("", "")];
    let stem = |name: &'a str| {
        let stripped = |name: &&'a str| {
            prefixes
                .iter()
                .find_map(|prefix| name.strip_prefix(prefix.as_str()))
        };
        std::iter::successors(Some(name), stripped)
            .last()
            .unwrap_or(name)
    };
    let mut by_stem: HashMap<&str, Vec<&str>> = HashMap::new();
    for &name in old {
        by_stem.entry(stem(name)).or_default().push(name);
    }
    let mut edges: Vec<(&str, &str)> = Vec::new();
    for &name in new {
        // The longest ending that starts a number: `disk-11-a` ends in `11-a`, never in `1-a`.
        let starts = name
            .match_indices(|c: char| c.is_ascii_digit())
            .map(|(at, _)| at);
        let endings = starts
            .filter(|&at| !name[..at].ends_with(|c: char| c.is_ascii_digit()))
            .map(|at| &name[at..]);
        // A bare number ends too many names to say anything.
        let rejected = |claimants: &&Vec<&str>| {
            claimants
                .iter()
                .all(|old| !is_identifier(old) && old.contains(char::is_alphabetic))
        };
        let claimants = by_stem
            .get(stem(name))
            .or_else(|| endings.filter_map(|end| by_stem.get(end)).find(rejected));
        edges.extend(claimants.into_iter().flatten().map(|&old| (old, name)));
    }
    let (mut from, mut to): (HashMap<&str, usize>, HashMap<&str, usize>) = Default::default();
    for (old, new) in &edges {
        *from.entry(old).or_default() += 1;
        *to.entry(new).or_default() += 1;
    }
    let cause = |old, new| {
        if stem(old) == stem(new) {
            Cause::Followed
        } else {
            Cause::Resembles
        }
    };
    let unique = edges
        .iter()
        .copied()
        .filter(|(old, new)| from[old] == 1 && to[new] == 1);
    unique
        .map(|(old, new)| (old, (new, cause(old, new))))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(old: &[&str], new: &[&str]) -> Vec<String> {
        let mut pairs: Vec<_> = by_name("aws_ebs_volume", old, new)
            .iter()
            .map(|(a, (b, _))| format!("{a}={b}"))
            .collect();
        pairs.sort();
        pairs
    }

    #[test]
    fn prefixes_are_seen_through() {
        assert_eq!(
            pairs(&["1-a", "ebs-ebs-2-a"], &["ebs-2-a", "ebs-1-a"]),
            ["1-a=ebs-1-a", "ebs-ebs-2-a=ebs-2-a"]
        );
        assert_eq!(
            pairs(&["1-a", "11-a"], &["disk-11-a", "disk-1-a"]),
            ["1-a=disk-1-a", "11-a=disk-11-a"]
        );
    }

    #[test]
    fn doubt_pairs_nothing() {
        assert!(pairs(&["1-a"], &["east-1-a", "west-1-a"]).is_empty());
        assert!(pairs(&["1-a", "ebs-ebs-1-a"], &["ebs-1-a"]).is_empty());
        assert!(pairs(&["2"], &["scratch-v2"]).is_empty());
        assert!(pairs(&["main"], &["other-main"]).is_empty());
        assert!(pairs(&["1-a"], &["disk-11-a"]).is_empty());
    }
}

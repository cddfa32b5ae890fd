//! Recognises an old name in a new one.

use std::collections::{HashMap, HashSet};

use super::Cause;
use crate::propose::conventional_name;
use crate::syntax::is_identifier;

/// Pairs each old name with the one new name that is evidently it, if that has no other claimant.
///
/// Evident are: one of its `usual_new_names`; the same name but for kOps' prefixes, however often they were
/// added; and a name that 0.12 rejects with anything put in front.
pub(super) fn by_name<'a>(
    type_name: &str,
    old: &[&'a str],
    new: &[&'a str],
    usual_new_names: impl Fn(&'a str) -> Vec<String>,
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
    let mut edges: Vec<(&str, &str, Cause)> = Vec::new();
    let vacant: HashSet<&str> = new.iter().copied().collect();
    for &name in old {
        match usual_new_names(name)
            .iter()
            .find_map(|usual| vacant.get(usual.as_str()))
        {
            Some(usual) => edges.push((name, usual, Cause::Followed)),
            None => by_stem.entry(stem(name)).or_default().push(name),
        }
    }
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
        let Some(claimants) = claimants else { continue };
        for &old in claimants {
            let cause = if stem(old) == stem(name) {
                Cause::Followed
            } else {
                Cause::Resembles
            };
            edges.push((old, name, cause));
        }
    }
    let (mut from, mut to): (HashMap<&str, usize>, HashMap<&str, usize>) = Default::default();
    for (old, new, _) in &edges {
        *from.entry(old).or_default() += 1;
        *to.entry(new).or_default() += 1;
    }
    let unique = edges
        .iter()
        .filter(|(old, new, _)| from[old] == 1 && to[new] == 1);
    unique
        .map(|&(old, new, cause)| (old, (new, cause)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(old: &[&str], new: &[&str]) -> Vec<String> {
        let mut pairs: Vec<_> = by_name("aws_ebs_volume", old, new, |_| Vec::new())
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

//! The destroys and creates of one type. Destroys are indexed by value and equal creates are handled
//! together, so a create is compared only with the few destroys that share its rarest value.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::evidence;
use super::model::{Ambiguity, Pair, Pairing};
use super::wanted::{Wanted, settings};
use crate::plan::Change;
use crate::plan::values::Value;
use crate::state::Address;

/// How many destroys are tried as the near miss of one create.
const NEAR_MISS_TRIES: usize = 24;

/// The destroy and the create of each match so far, by the create's address.
pub type Paired<'a> = HashMap<&'a Address, (&'a Change, &'a Change)>;

pub struct Pool<'a> {
    destroys: Vec<&'a Change>,
    /// Those not matched yet.
    creates: Vec<&'a Change>,
    /// Positions in `destroys`, by path and value.
    index: HashMap<(&'a str, &'a str), Vec<usize>>,
    matched: HashSet<usize>,
}

/// Creates that want the same, and the destroys that would do.
struct Claim<'a> {
    wanted: Wanted<'a>,
    creates: Vec<&'a Change>,
    fits: Vec<usize>,
}

struct Claims<'a> {
    all: Vec<Claim<'a>>,
    /// Positions in `all`, for each destroy.
    on: Vec<Vec<usize>>,
}

impl<'a> Pool<'a> {
    pub fn new(destroys: Vec<&'a Change>, creates: Vec<&'a Change>) -> Self {
        let mut index: HashMap<_, Vec<usize>> = HashMap::new();
        for (at, destroy) in destroys.iter().enumerate() {
            for setting in settings(&destroy.raw.before) {
                index.entry(setting).or_default().push(at);
            }
        }
        Self {
            destroys,
            creates,
            index,
            matched: HashSet::new(),
        }
    }

    pub fn take_matches(&mut self, paired: &mut Paired<'a>) -> Vec<Pair> {
        let claims = self.claims(paired);
        let mut matches = Vec::new();
        for (claim, at, create) in claims
            .all
            .iter()
            .filter_map(|claim| claims.one_to_one(claim))
        {
            let found = evidence::compare(self.destroys[at], create, &claim.wanted);
            if found.agree.iter().any(|agreement| agreement.identifying) {
                self.matched.insert(at);
                paired.insert(&create.address, (self.destroys[at], create));
                matches.push(found);
            }
        }
        self.creates
            .retain(|create| !paired.contains_key(&create.address));
        matches
    }

    /// Adds the suggestions, ambiguous groups and near misses among what was not matched.
    pub fn report_rest(&self, paired: &Paired<'a>, pairing: &mut Pairing) {
        let claims = self.claims(paired);
        let (mut taken, mut settled) = (self.matched.clone(), HashSet::new());
        for (position, claim) in claims.all.iter().enumerate() {
            if let Some((_, at, create)) = claims.one_to_one(claim) {
                pairing.suggestions.push(evidence::compare(
                    self.destroys[at],
                    create,
                    &claim.wanted,
                ));
                taken.insert(at);
                settled.insert(position);
            }
        }
        for (position, claim) in claims.all.iter().enumerate() {
            if claim.wanted.pending.is_empty() && !claim.fits.is_empty() && settled.insert(position)
            {
                pairing
                    .ambiguous
                    .push(self.group(position, &claims, &mut taken, &mut settled));
            }
        }
        let open = claims
            .all
            .iter()
            .enumerate()
            .filter(|(position, _)| !settled.contains(position));
        let mut near: Vec<_> = open
            .filter_map(|(_, claim)| self.nearest(claim, &taken))
            .collect();
        near.sort_by_key(|(_, found)| found.differ.len());
        pairing.near_misses.extend(
            near.into_iter()
                .filter(|(at, _)| taken.insert(*at))
                .map(|(_, found)| found),
        );
    }

    fn claims(&self, paired: &Paired<'a>) -> Claims<'a> {
        let mut equal: BTreeMap<Wanted, Vec<&Change>> = BTreeMap::new();
        for create in &self.creates {
            equal
                .entry(self.wanted(create, paired))
                .or_default()
                .push(create);
        }
        let mut claims = Claims {
            all: Vec::new(),
            on: vec![Vec::new(); self.destroys.len()],
        };
        for (wanted, creates) in equal {
            let rarest = wanted
                .known
                .iter()
                .map(|(path, text)| self.having(path, text))
                .min_by_key(|at| at.len());
            let mut fits =
                rarest.map_or_else(|| (0..self.destroys.len()).collect(), <[usize]>::to_vec);
            fits.retain(|at| !self.matched.contains(at) && wanted.fits(self.destroys[*at]));
            for at in fits.iter() {
                claims.on[*at].push(claims.all.len());
            }
            claims.all.push(Claim {
                wanted,
                creates,
                fits,
            });
        }
        claims
    }

    fn having(&self, path: &'a str, text: &'a str) -> &[usize] {
        self.index.get(&(path, text)).map_or(&[], Vec::as_slice)
    }

    fn wanted(&self, create: &'a Change, paired: &Paired<'a>) -> Wanted<'a> {
        let raw = &create.raw;
        let known = settings(&raw.after).collect();
        let mut wanted = Wanted {
            known,
            provider_alias: raw.provider_alias.as_deref(),
            ..Wanted::default()
        };
        for (path, value) in raw.after.iter().filter(|(_, value)| value.text().is_none()) {
            let source = raw.awaited.get(path);
            let resolved =
                source.and_then(|source| self.resolve(path, *paired.get(source.as_ref()?)?));
            match resolved {
                Some(text) => {
                    wanted.known.insert(path, text);
                }
                None if source.is_some() || *value == Value::Withheld => {
                    wanted.pending.insert(path);
                }
                None => {
                    wanted.computed.insert(path);
                }
            }
        }
        wanted
    }

    /// The value of a reference to a matched resource. The plan does not say which of its computed
    /// attributes is meant, so it has to be the only one that any destroy holds at this path.
    fn resolve(&self, path: &'a str, (old, new): (&'a Change, &'a Change)) -> Option<&'a str> {
        let computed = new
            .raw
            .after
            .iter()
            .filter(|(_, value)| **value == Value::Unknown);
        let values = computed.filter_map(|(attribute, _)| old.raw.before.get(attribute)?.text());
        let held: BTreeSet<&str> = values
            .filter(|text| !self.having(path, text).is_empty())
            .collect();
        if held.len() == 1 {
            held.first().copied()
        } else {
            None
        }
    }

    /// Everything connected to one claim through the destroys that it fits.
    fn group(
        &self,
        start: usize,
        claims: &Claims,
        taken: &mut HashSet<usize>,
        settled: &mut HashSet<usize>,
    ) -> Ambiguity {
        let mut group = Ambiguity {
            from: Vec::new(),
            to: Vec::new(),
        };
        let mut queue = vec![start];
        while let Some(claim) = queue.pop().map(|position| &claims.all[position]) {
            group
                .to
                .extend(claim.creates.iter().map(|create| create.address.clone()));
            for at in claim.fits.iter().filter(|at| taken.insert(**at)) {
                group.from.push(self.destroys[*at].address.clone());
                queue.extend(
                    claims.on[*at]
                        .iter()
                        .filter(|rival| settled.insert(**rival)),
                );
            }
        }
        group.from.sort();
        group.to.sort();
        group
    }

    /// The most similar destroy, if at least as much agrees as differs.
    fn nearest(&self, claim: &Claim<'a>, taken: &HashSet<usize>) -> Option<(usize, Pair)> {
        let [create] = claim.creates.as_slice() else {
            return None;
        };
        let mut sharing: Vec<_> = claim
            .wanted
            .known
            .iter()
            .map(|(path, text)| self.having(path, text))
            .collect();
        sharing.sort_by_key(|positions| positions.len());
        let tried = sharing
            .into_iter()
            .flatten()
            .filter(|at| !taken.contains(at))
            .take(NEAR_MISS_TRIES);
        let at = *tried.min_by_key(|at| claim.wanted.misses(self.destroys[**at]).count())?;
        let found = evidence::compare(self.destroys[at], create, &claim.wanted);
        (found.differ.len() <= found.agree.len()).then_some((at, found))
    }
}

impl<'a> Claims<'a> {
    /// The destroy and the create of a claim that is fully known and has no rival.
    fn one_to_one<'c>(&self, claim: &'c Claim<'a>) -> Option<(&'c Claim<'a>, usize, &'a Change)> {
        let ([at], [create]) = (claim.fits.as_slice(), claim.creates.as_slice()) else {
            return None;
        };
        // A create that waits for a value which this one already has refers to something else.
        let is_rival = |other: &Claim| {
            !std::ptr::eq(other, claim)
                && !other
                    .wanted
                    .pending
                    .iter()
                    .any(|path| claim.wanted.knows(path))
        };
        let is_alone = !self.on[*at].iter().any(|other| is_rival(&self.all[*other]));
        (claim.wanted.pending.is_empty() && is_alone).then_some((claim, *at, create))
    }
}

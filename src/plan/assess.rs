//! Decides the risk and the origin of every planned change.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::values::{Objects, canonical};
use super::{
    Action, Assessment, Change, ChangeCause, Plan, Row, Verdict, catalogue, diff, outputs, pair,
    wording,
};
use crate::secrets::Secrets;
use crate::state::{Address, Mode, Object, State};

/// Who wrote the files that were planned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilesAuthor {
    /// Nothing was migrated: this is today's plan itself.
    Untouched,
    /// Someone else changed them, and there is no plan of the old ones to compare with.
    Unknown,
    /// tfuplift rewrote them, so it answers for every difference from today's plan.
    Rewritten,
}

/// What a plan is judged against. Start from [`AssessmentInput::new`] and set what is known.
#[derive(Clone, Copy)]
pub struct AssessmentInput<'a> {
    /// The state that the plan was made against.
    pub state: &'a State,
    pub configuration: FilesAuthor,
    pub secrets: &'a Secrets,
    /// The plan of the untouched stack, if it could be made.
    pub today: Option<&'a Plan>,
    /// Turns an address of today's plan into the one that it has in this plan.
    pub migrated_address: &'a dyn Fn(&Address) -> Address,
    /// Old and new addresses, of instances or whole resources, that are known to be one object.
    pub same_objects: &'a [(Address, Address)],
    /// Instances whose change comes only from the rehearsal's folder.
    pub folder_only: &'a BTreeSet<Address>,
    /// Whether an object came to this address only because the names are alike.
    pub is_doubtful: &'a dyn Fn(&Address) -> bool,
    /// The new names of root outputs, by their name in the state.
    pub renamed_outputs: &'a BTreeMap<String, String>,
    /// The places that read a root output from the state.
    pub readers: &'a dyn Fn(&str) -> Vec<String>,
    /// Whether kOps provably generated what declares a resource. An output is given as `None`.
    pub is_generated: &'a dyn Fn(Option<&Address>) -> bool,
    /// Resources to which the operator gave a name that kOps will replace, each with the address that it will write.
    pub regenerated_as: &'a [(Address, Address)],
    /// The types given with `--protect`.
    pub protected: &'a [String],
}

impl<'a> AssessmentInput<'a> {
    pub fn new(state: &'a State, configuration: FilesAuthor, secrets: &'a Secrets) -> Self {
        static NO_ADDRESSES: BTreeSet<Address> = BTreeSet::new();
        static NO_NAMES: BTreeMap<String, String> = BTreeMap::new();
        Self {
            state,
            configuration,
            secrets,
            today: None,
            migrated_address: &Address::clone,
            same_objects: &[],
            folder_only: &NO_ADDRESSES,
            is_doubtful: &|_| false,
            renamed_outputs: &NO_NAMES,
            readers: &|_| Vec::new(),
            is_generated: &|_| false,
            regenerated_as: &[],
            protected: &[],
        }
    }
}

pub fn assess(plan: &Plan, basis: &AssessmentInput) -> Assessment {
    let judge = Judge::new(plan, basis);
    let recreated = judge.recreations();
    let merged: HashSet<&Address> = recreated.values().map(|create| &create.address).collect();
    let mut rows: Vec<(&Address, Row)> = Vec::new();
    for change in &plan.changes {
        let create = recreated
            .get(&change.address)
            .filter(|_| change.is_plain_destroy());
        if change.action != Action::Create || !merged.contains(&change.address) {
            rows.push((&change.address, judge.row(change, create.copied())));
        }
    }
    rows.sort_by_key(|(address, row)| (row.action, *address));
    let rows = rows.into_iter().map(|(_, row)| row);
    Assessment::of(
        rows.chain(undone_names(basis))
            .chain(outputs::rows(plan, basis))
            .collect(),
    )
}

/// What the plan after the next `kops update` would recreate.
fn undone_names(basis: &AssessmentInput) -> Vec<Row> {
    let mut rows = Vec::new();
    for (chosen, generated) in basis.regenerated_as {
        for object in basis
            .state
            .objects()
            .filter(|object| object.address.resource() == *chosen)
        {
            let holds = catalogue::holds(&chosen.type_name, basis.protected);
            rows.push(Row {
                address: object.address.to_string(),
                accept_as: object.address.to_string(),
                new_address: Some(generated.to_string()),
                action: Action::Recreate,
                risk: if holds.is_some() { Verdict::DataAtRisk } else { Verdict::NeedsReview },
                origin: ChangeCause::Migration,
                holds: holds.map(str::to_owned),
                deposed: object.deposed,
                id: object.id().map(|id| basis.secrets.mask(&id).into_owned()),
                size: None,
                forcing: Vec::new(),
                attributes: Vec::new(),
                why: format!(
                    "kOps does not know the name that you chose. The next `kops update` writes {generated}, \
                     and the plan after it destroys this {}. Take kOps' name instead.",
                    holds.unwrap_or("resource")
                ),
            });
        }
    }
    rows
}

struct Judge<'a> {
    plan: &'a Plan,
    basis: &'a AssessmentInput<'a>,
    objects: Objects<'a>,
    /// Today's changes by migrated address, and whether they concern a deposed object.
    today: HashMap<(Address, bool), &'a Change>,
    old_names: HashMap<Address, &'a Address>,
}

impl<'a> Judge<'a> {
    fn new(plan: &'a Plan, basis: &'a AssessmentInput<'a>) -> Self {
        let today = basis.today.iter().flat_map(|plan| &plan.changes);
        Self {
            plan,
            basis,
            objects: Objects::new(basis.state),
            today: today
                .map(|c| {
                    (
                        (canonical(&(basis.migrated_address)(&c.address)), c.deposed),
                        c,
                    )
                })
                .collect(),
            old_names: basis
                .same_objects
                .iter()
                .map(|(old, new)| (canonical(new), old))
                .collect(),
        }
    }

    /// The address that the caller knows `new` to have had.
    fn old_name(&self, new: &Address) -> Option<Address> {
        let of_instance = self
            .old_names
            .get(&canonical(new))
            .map(|old| (*old).clone());
        of_instance.or_else(|| {
            let old = self
                .old_names
                .get(&new.resource())
                .filter(|old| old.key.is_none())?;
            Some(Address {
                key: new.key.clone(),
                ..(*old).clone()
            })
        })
    }

    /// The create that belongs to each destroy, by the destroy's address.
    fn recreations(&self) -> HashMap<&'a Address, &'a Change> {
        let plan = self.plan;
        let destroys = plan
            .changes
            .iter()
            .filter(|change| change.is_plain_destroy());
        let mut destroys: HashMap<Address, &Address> = destroys
            .map(|change| (canonical(&change.address), &change.address))
            .collect();
        let paired: HashMap<Address, Address> = pair(plan)
            .matches
            .into_iter()
            .map(|found| (found.to, found.from))
            .collect();
        let creates = plan
            .changes
            .iter()
            .filter(|change| change.action == Action::Create);
        let (known, others): (Vec<_>, Vec<_>) = creates
            .map(|create| (self.old_name(&create.address), create))
            .partition(|(old, _)| old.is_some());
        let found = known.into_iter().chain(others).filter_map(|(old, create)| {
            let old = old.as_ref().or_else(|| paired.get(&create.address))?;
            Some((destroys.remove(&canonical(old))?, create))
        });
        found.collect()
    }

    /// The row for `change`, or with `create` for the two of them.
    fn row(&self, change: &Change, create: Option<&Change>) -> Row {
        let AssessmentInput {
            secrets, protected, ..
        } = *self.basis;
        let address = &change.address;
        let vanished = (change.action == Action::Create)
            .then(|| self.stored(change))
            .flatten();
        let mut row = Row {
            address: address.to_string(),
            accept_as: address.to_string(),
            new_address: create.map(|create| create.address.to_string()),
            action: if create.is_some() {
                Action::Recreate
            } else {
                change.action
            },
            risk: Verdict::Safe,
            origin: self.origin(change),
            holds: catalogue::holds(&address.type_name, protected)
                .filter(|_| address.mode == Mode::Managed)
                .map(str::to_owned),
            deposed: change.deposed,
            id: change
                .id
                .clone()
                .or_else(|| vanished?.id())
                .map(|id| secrets.mask(&id).into_owned()),
            size: change.size.clone(),
            forcing: change
                .forcing()
                .map(|path| secrets.mask(path).into_owned())
                .collect(),
            attributes: create.map_or_else(
                || change.attributes.clone(),
                |new| diff::between(change, new),
            ),
            why: String::new(),
        };
        // More secrets may have been learnt since the plan was read.
        diff::mask(&mut row.attributes, secrets);
        row.risk = if change.only_marks {
            Verdict::Safe
        } else {
            risk(&row, vanished.is_some())
        };
        let today = match self
            .today
            .contains_key(&(canonical(address), change.deposed))
        {
            true => wording::Today::ChangesIt,
            false if self.basis.today.is_some() => wording::Today::LeavesIt,
            false => wording::Today::NotPlanned,
        };
        row.why = wording::why(&row, change, vanished.map(|object| object.address), today);
        if row.action == Action::Update && !change.only_marks && (self.basis.is_doubtful)(address) {
            row.risk = Verdict::NeedsReview;
            row.why +=
                " It was moved here because the names are alike: check that it is the same object.";
        }
        row
    }

    /// The object of the state that the refresh did not find, and that this create may stand for.
    fn stored(&self, create: &Change) -> Option<&Object<'a>> {
        let old_name = self.old_name(&create.address);
        let type_name = &create.address.type_name;
        // Seen from the wrong account or region, a renamed volume is a plain create.
        let unlisted = self
            .plan
            .unlisted
            .get(type_name)
            .filter(|_| catalogue::holds(type_name, self.basis.protected).is_some());
        let names = [
            Some(&create.address),
            create.previous_address.as_ref(),
            old_name.as_ref(),
            unlisted,
        ];
        names
            .into_iter()
            .flatten()
            .filter(|address| address.mode == Mode::Managed)
            .find_map(|address| self.objects.current(address))
    }

    fn origin(&self, change: &Change) -> ChangeCause {
        let today = self
            .today
            .get(&(canonical(&change.address), change.deposed));
        match self.basis.configuration {
            _ if self.basis.folder_only.contains(&change.address) => ChangeCause::RehearsalFolder,
            _ if today.is_some_and(|today| change.repeats(today)) => ChangeCause::AlreadyPlanned,
            _ if (self.basis.is_generated)(Some(&change.address)) => ChangeCause::Regenerated,
            FilesAuthor::Untouched => ChangeCause::AlreadyPlanned,
            FilesAuthor::Unknown => ChangeCause::Unknown,
            FilesAuthor::Rewritten => ChangeCause::Migration,
        }
    }
}

fn risk(row: &Row, vanished: bool) -> Verdict {
    match (row.action, row.origin) {
        // The folder excuses no loss of data: that it is the only cause is proved only after the commit.
        (action, _) if row.holds.is_some() && (action.destroys() || vanished) => {
            Verdict::DataAtRisk
        }
        (Action::Unknown | Action::Forget, _) => Verdict::NeedsReview,
        // A shorter retention or another template erases data as surely as a destroy.
        (Action::Update, origin)
            if origin != ChangeCause::AlreadyPlanned && row.may_erase_in_place() =>
        {
            Verdict::NeedsReview
        }
        (Action::Move | Action::Read, _) | (_, ChangeCause::RehearsalFolder) => Verdict::Safe,
        (Action::Recreate | Action::Destroy | Action::Replace, _) => Verdict::NeedsReview,
        (Action::Create | Action::Update, ChangeCause::Migration | ChangeCause::Unknown) => {
            Verdict::NeedsReview
        }
        (
            Action::Create | Action::Update,
            ChangeCause::AlreadyPlanned | ChangeCause::Regenerated,
        ) => Verdict::Safe,
    }
}

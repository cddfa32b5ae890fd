//! Decides the risk and the cause of every planned change.

use std::collections::{HashMap, HashSet};

use super::shown::{AttributeChange, Shown};
use super::values::{Objects, canonical};
use super::{
    Action, Assessment, AssessmentInput, Change, ChangeCause, FilesAuthor, Plan, Row, RowSubject,
    Verdict, catalogue, diff, dropped, missing, outputs, pair, wording,
};
use crate::state::{Address, Mode, Object};

pub fn assess(plan: &Plan, input: &AssessmentInput) -> Assessment {
    let judge = Judge::new(plan, input);
    let recreated = judge.recreations();
    let merged: HashSet<&Address> = recreated.values().map(|create| &create.address).collect();
    let mut rows: Vec<(&Change, Row)> = Vec::new();
    for change in &plan.changes {
        let create = if change.is_plain_destroy() {
            recreated.get(&change.address)
        } else {
            None
        };
        if change.action != Action::Create || !merged.contains(&change.address) {
            rows.push((change, judge.row(change, create.copied())));
        }
    }
    let gone = rows.iter_mut().filter(|(change, _)| judge.is_gone(change));
    missing::judge(gone.map(|(_, row)| row).collect(), input);
    rows.sort_by_key(|&(change, ref row)| (row.action, &change.address));
    let rows = rows.into_iter().map(|(_, row)| row);
    Assessment::of(
        rows.chain(undone_names(input))
            .chain(dropped::rows(plan, input))
            .chain(outputs::rows(plan, input))
            .collect(),
    )
}

/// What the plan after the next `kops update` would recreate.
fn undone_names(input: &AssessmentInput) -> Vec<Row> {
    let mut rows = Vec::new();
    for (chosen, generated) in input.regenerated_as {
        for object in input
            .state
            .objects()
            .filter(|object| object.address.resource() == *chosen)
        {
            let holds = catalogue::holds(&chosen.type_name, input.protected);
            rows.push(Row {
                subject: RowSubject::Instance(object.address.clone()),
                accept_as: object.address.to_string(),
                new_address: Some(generated.clone()),
                action: Action::Recreate,
                risk: if holds.is_some() { Verdict::DataAtRisk } else { Verdict::NeedsReview },
                cause: ChangeCause::Migration,
                holds: holds.map(str::to_owned),
                deposed: object.deposed,
                id: object.id().map(|id| input.secrets.mask(&id).into_owned()),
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
    input: &'a AssessmentInput<'a>,
    objects: Objects<'a>,
    /// Today's changes by migrated address, and whether they concern a deposed object.
    today: HashMap<(Address, bool), &'a Change>,
    old_names: HashMap<Address, &'a Address>,
}

impl<'a> Judge<'a> {
    fn new(plan: &'a Plan, input: &'a AssessmentInput<'a>) -> Self {
        let today = input.today.iter().flat_map(|plan| &plan.changes);
        Self {
            plan,
            input,
            objects: Objects::new(input.state),
            today: today
                .map(|c| {
                    (
                        (canonical(&(input.migrated_address)(&c.address)), c.deposed),
                        c,
                    )
                })
                .collect(),
            old_names: input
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
        } = *self.input;
        let address = &change.address;
        let vanished = if change.action == Action::Create {
            self.stored(change)
        } else {
            None
        };
        let holds = if address.mode == Mode::Managed {
            catalogue::holds(&address.type_name, protected)
        } else {
            None
        };
        let mut row = Row {
            subject: RowSubject::Instance(address.clone()),
            accept_as: address.to_string(),
            new_address: create.map(|create| create.address.clone()),
            action: if create.is_some() {
                Action::Recreate
            } else {
                change.action
            },
            risk: Verdict::Safe,
            cause: match create {
                Some(_) if self.input.is_without_moves => ChangeCause::Comparison,
                _ => self.cause(change),
            },
            holds: holds.map(str::to_owned),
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
            attributes: match create {
                Some(new) => diff::between(change, new),
                None if change.action == Action::Destroy => diff::destroyed(change),
                None => change.attributes.clone(),
            },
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
            false if self.input.today.is_some() => wording::Today::LeavesIt,
            false => wording::Today::NotPlanned,
        };
        row.why = wording::why(&row, change, vanished.map(|object| object.address), today);
        if row.action == Action::Update && !change.only_marks && (self.input.is_doubtful)(address) {
            row.risk = Verdict::NeedsReview;
            row.why +=
                " It was moved here because the names are alike: check that it is the same object.";
        }
        if self.changes_stored_path(&row, change) {
            row.why += wording::STORED_PATH;
        }
        row
    }

    /// Whether it creates again what the state has in some account.
    fn is_gone(&self, change: &Change) -> bool {
        change.action == Action::Create
            && missing::is_in_an_account(&change.address)
            && !self.input.folder_only.contains(&change.address)
            && self.stored(change).is_some()
    }

    /// The object of the state that the refresh did not find, and that this create may stand for.
    fn stored(&self, create: &Change) -> Option<&Object<'a>> {
        let old_name = self.old_name(&create.address);
        let type_name = &create.address.type_name;
        // Seen from the wrong account or region, a renamed volume is a plain create.
        let holds_data = catalogue::holds(type_name, self.input.protected).is_some();
        let unlisted = if holds_data {
            self.plan.unlisted.get(type_name)
        } else {
            None
        };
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

    /// Whether a value changes that holds a path in the folder of a Terragrunt unit.
    fn changes_stored_path(&self, row: &Row, change: &Change) -> bool {
        let Some(folder) = self.input.unit_folder else {
            return false;
        };
        // A plan is shown without the copy's path, so a value that differs only in that looks unchanged.
        let may_be_the_path = |one: &AttributeChange| {
            one.before == one.after
                || matches!(&one.before, Shown::Text(text) if text.contains(folder))
        };
        row.distinguishing_attributes().iter().any(may_be_the_path)
            && self
                .stored(change)
                .is_some_and(|object| object.mentions(folder))
    }

    fn cause(&self, change: &Change) -> ChangeCause {
        let today = self
            .today
            .get(&(canonical(&change.address), change.deposed));
        match self.input.author {
            _ if self.input.folder_only.contains(&change.address) => ChangeCause::RehearsalFolder,
            _ if today.is_some_and(|today| change.repeats(today)) => ChangeCause::AlreadyPlanned,
            _ if (self.input.is_generated)(Some(&change.address)) => ChangeCause::Regenerated,
            FilesAuthor::Untouched => ChangeCause::AlreadyPlanned,
            _ if self.input.is_without_moves => ChangeCause::Comparison,
            FilesAuthor::Unknown => ChangeCause::Unknown,
            FilesAuthor::Rewritten => ChangeCause::Migration,
        }
    }
}

fn risk(row: &Row, vanished: bool) -> Verdict {
    match (row.action, row.cause) {
        // The folder excuses no loss of data: that it is the only cause is proved only after the commit.
        (action, _) if row.holds.is_some() && (action.destroys() || vanished) => {
            Verdict::DataAtRisk
        }
        (Action::Unknown | Action::Forget, _) => Verdict::NeedsReview,
        // A shorter retention or another template erases data as surely as a destroy.
        (Action::Update, cause)
            if cause != ChangeCause::AlreadyPlanned && row.may_erase_in_place() =>
        {
            Verdict::NeedsReview
        }
        (Action::Move | Action::Read, _) | (_, ChangeCause::RehearsalFolder) => Verdict::Safe,
        (Action::Recreate | Action::Destroy | Action::Replace, _) => Verdict::NeedsReview,
        (
            Action::Create | Action::Update,
            ChangeCause::Migration
            | ChangeCause::Unknown
            | ChangeCause::NotFound
            | ChangeCause::Comparison,
        ) => Verdict::NeedsReview,
        (
            Action::Create | Action::Update,
            ChangeCause::AlreadyPlanned | ChangeCause::Regenerated,
        ) => Verdict::Safe,
    }
}

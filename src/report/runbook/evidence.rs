//! One table of what was renamed, kept, planned, accepted and verified.

use std::collections::{HashMap, HashSet};

use super::page::Page;
use crate::migration::history::History;
use crate::migration::{
    DataResource, DeploymentId, DeploymentReport, RehearsalReport, StateEdit, Verification,
};
use crate::plan::{Row, Verdict, utc};
use crate::propose::moves::{Move, Moved};
use crate::report::words;

const HEADER: [&str; 7] = [
    "What",
    "Deployment",
    "Before",
    "After",
    "Id before",
    "Id after",
    "Note",
];

/// A row of the table. Its fields are Markdown.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Fact {
    what: String,
    names: [String; 2],
    ids: [String; 2],
    note: String,
}

/// What holds in several deployments has one row, which names them all.
struct Table<'a> {
    page: &'a Page<'a>,
    rows: Vec<(Fact, Vec<&'a DeploymentId>)>,
    positions: HashMap<Fact, usize>,
    /// The objects that hold data and have a row, each under its latest address.
    holders: HashSet<(&'a DeploymentId, String)>,
}

pub fn write(page: &mut Page, history: &History) {
    let mut table = Table {
        page,
        rows: Vec::new(),
        positions: HashMap::new(),
        holders: HashSet::new(),
    };
    let parts = history.by_deployment().concat();
    for (_, deployment) in &parts {
        table.add_moves(deployment);
    }
    table.add_renames(history);

    for (report, deployment) in &parts {
        table.add_edits(deployment);
        let number = history
            .reports()
            .position(|one| one.at == report.at)
            .unwrap_or(0)
            + 1;
        let commit = match history.reports().nth(1) {
            Some(_) => format!("commit {number}"),
            None => "the commit".to_owned(),
        };
        table.add_plans(report, deployment, &commit);
    }
    for report in history.reports() {
        for obstacle in report
            .obstacles
            .iter()
            .filter(|one| report.accepted.covers_obstacle(one))
        {
            table.add(None, Fact::noted("Accepted", page.prose(&obstacle.message)));
        }
    }
    for verification in history
        .standing()
        .filter_map(|commit| commit.verification.as_ref())
    {
        table.add_verification(verification);
    }
    let cells = |(fact, ids): (Fact, Vec<&DeploymentId>)| {
        let ([before, after], [id_before, id_after]) = (fact.names, fact.ids);
        [
            fact.what,
            page.codes(ids),
            before,
            after,
            id_before,
            id_after,
            fact.note,
        ]
    };
    let rows = table.rows.into_iter().map(cells).collect();
    page.block("## Evidence");
    page.table(HEADER, rows);
}

impl Fact {
    fn noted(what: impl Into<String>, note: String) -> Self {
        Self {
            what: what.into(),
            note,
            ..Self::default()
        }
    }
}

impl<'a> Table<'a> {
    fn add(&mut self, id: Option<&'a DeploymentId>, fact: Fact) {
        let position = *self
            .positions
            .entry(fact.clone())
            .or_insert(self.rows.len());
        if position == self.rows.len() {
            self.rows.push((fact, Vec::new()));
        }
        let ids = &mut self.rows[position].1;
        ids.extend(id.filter(|id| ids.last() != Some(id)));
    }

    /// The move of an object that holds data is in the row that has its ids.
    fn add_moves(&mut self, deployment: &'a DeploymentReport) {
        let (page, id) = (self.page, &deployment.id);
        let mut by_source = HashMap::new();
        for listed in &deployment.moves {
            if let Moved::Resource { from, .. } = &listed.moved {
                by_source.insert(from, listed);
            }
        }
        let mut shown = HashSet::new();
        for holder in &deployment.data {
            let listed = by_source
                .get(&holder.address)
                .or(by_source.get(&holder.address.resource()));
            shown.extend(listed.map(|listed| listed.moved.old_text()));
            let is_new = self.holders.insert((id, holder.new_address.to_string()));
            if is_new || holder.id != holder.new_id {
                let note = listed.map(|listed| why(page, listed)).unwrap_or_default();
                self.add(Some(id), holder_fact(page, holder, note));
            }
        }
        for listed in deployment
            .moves
            .iter()
            .filter(|one| !shown.contains(&one.moved.old_text()))
        {
            let names = [
                listed.moved.old_text(),
                listed.moved.new_text().unwrap_or_default(),
            ];
            let fact = Fact {
                names: names.map(|name| page.code(name)),
                ..Fact::noted("Move", why(page, listed))
            };
            self.add(Some(id), fact);
        }
    }

    /// The new names that no state follows, such as those of variables.
    fn add_renames(&mut self, history: &History) {
        let deployments = history.reports().flat_map(|report| &report.deployments);
        let mut moved = HashSet::new();
        for listed in deployments.flat_map(|one| &one.moves) {
            let old = listed.moved.old_text();
            moved.insert(last_two_steps(old.split('[').next().unwrap_or(&old)).to_owned());
        }
        for rename in history.reports().flat_map(|report| &report.renames) {
            if !moved.contains(last_two_steps(&rename.key)) {
                let fact = Fact {
                    names: [self.page.code(&rename.key), self.page.code(&rename.new)],
                    ..Fact::noted("Rename", self.page.prose(&rename.why))
                };
                self.add(None, fact);
            }
        }
    }

    fn add_edits(&mut self, deployment: &'a DeploymentReport) {
        let mut kind = "";
        for (label, text) in StateEdit::lines(&deployment.edits) {
            // Only the first line of a kind has its label.
            if !label.is_empty() {
                kind = label;
            }
            let note = format!("{kind}: {}", self.page.value(text.trim()));
            self.add(Some(&deployment.id), Fact::noted("Edit of the state", note));
        }
    }

    fn add_plans(
        &mut self,
        report: &RehearsalReport,
        deployment: &'a DeploymentReport,
        commit: &str,
    ) {
        let (page, id) = (self.page, &deployment.id);

        let mut plan =
            |what: &str, note: &str| self.add(Some(id), Fact::noted(what, page.prose(note)));
        if let Some(today) = &deployment.today {
            plan(&format!("Plan before {commit}"), words::headline(today));
        }
        if let Some(comparison) = &deployment.without_moves {
            let note = format!(
                "Plan without the moves: {}. That is the plan of the new files alone, which these steps never apply.",
                words::headline(comparison)
            );
            plan("Comparison only", &note);
        }
        plan(
            &format!("Plan after {commit}"),
            words::headline(deployment.deciding()),
        );
        for row in deployment.deciding().rows() {
            let standing = match row.risk {
                Verdict::Safe => "Planned",
                _ if report.accepted.covers_row(id, row) => "Accepted",
                _ => "Not accepted",
            };
            self.add(Some(id), change_fact(page, standing, row));
        }
    }

    fn add_verification(&mut self, verification: &'a Verification) {
        let page = self.page;
        for verified in &verification.deployments {
            let what = if verified.holds() {
                "Verified"
            } else {
                "**Not as rehearsed**"
            };
            let mut note = format!(
                "At {}, with {}: {}.",
                utc(verified.at),
                verification.target,
                words::headline(&verified.outcome)
            );
            let (kept, changed): (Vec<_>, Vec<_>) = verified
                .data
                .iter()
                .filter(|holder| holder.id.is_some())
                .partition(|holder| holder.id == holder.new_id);
            if !kept.is_empty() || !changed.is_empty() {
                note += &format!(
                    " Objects that hold data and have their id: {} of {}.",
                    kept.len(),
                    kept.len() + changed.len()
                );
            }
            let sentences = [&[note], &verified.differences[..], &verified.notes[..]]
                .concat()
                .join(" ");
            self.add(Some(&verified.id), Fact::noted(what, page.prose(sentences)));
            for difference in &verified.excused {
                let fact = Fact::noted("Accepted at the verification", page.prose(difference));
                self.add(Some(&verified.id), fact);
            }
            // One that is gone has no id to show, and the sentences above count it.
            for holder in changed.into_iter().filter(|holder| holder.new_id.is_some()) {
                let fact = Fact {
                    what: "New id at the verification".to_owned(),
                    ..holder_fact(page, holder, String::new())
                };
                self.add(Some(&verified.id), fact);
            }
        }
    }
}

fn holder_fact(page: &Page, holder: &DataResource, note: String) -> Fact {
    let new_address = if holder.address == holder.new_address {
        "the same".to_owned()
    } else {
        page.code(&holder.new_address)
    };
    Fact {
        what: page.prose(words::sentence(&holder.holds).trim_end_matches('.')),
        names: [page.code(&holder.address), new_address],
        ids: [&holder.id, &holder.new_id].map(|id| page.value(id.as_deref().unwrap_or_default())),
        note,
    }
}

fn change_fact(page: &Page, standing: &str, row: &Row) -> Fact {
    let mut note = vec![format!("{} ({})", row.risk, row.cause)];
    if row.holds.is_some() && row.action.destroys() {
        note.push("**its data is lost**".to_owned());
    }
    note.extend(
        words::facts_besides_id(row)
            .iter()
            .map(|fact| page.value(fact)),
    );
    Fact {
        what: format!("{standing}: {}", row.action),
        names: [page.code(&row.subject), page.codes(&row.new_address)],
        ids: [
            page.value(row.id.as_deref().unwrap_or_default()),
            String::new(),
        ],
        note: note.join(", "),
    }
}

fn why(page: &Page, listed: &Move) -> String {
    let evidence = listed
        .evidence
        .iter()
        .map(|agreement| format!("; {}", page.value(agreement)));
    format!("{}{}", listed.cause, evidence.collect::<String>())
}

/// `aws_route.a` of `module.net.aws_route.a`. A module's rename has one key for all its calls.
fn last_two_steps(address: &str) -> &str {
    address
        .rmatch_indices('.')
        .nth(1)
        .map_or(address, |(at, _)| &address[at + 1..])
}

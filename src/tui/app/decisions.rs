//! The operator's decisions: names, fixes, binaries, pairs and acceptances.

use std::collections::HashSet;

use super::{App, Question};
use crate::migration::Obstacle;
use crate::migration::{Acceptance, Error, PlanKind};
use crate::plan::{Action, Verdict};
use crate::propose::{Finding, Rename, Subject, check_name};
use crate::terraform::Request;
use crate::tui::items::{Item, Tool};
use crate::tui::keymap::{Motion, Page};
use crate::tui::message::Job;
use crate::version::Release;

impl App {
    pub(super) fn save(&mut self) {
        if let Err(error) = crate::migration::save_decisions(&self.options, &self.accepted.items) {
            self.tell(format!("Your decisions cannot be saved: {error}"));
        }
    }

    /// A plan that is under way would be stale on arrival.
    pub(super) fn decided(&mut self) {
        self.running
            .iter()
            .filter(|running| running.kind.plans())
            .for_each(|running| running.cancel.cancel());
        self.save();
    }

    /// The name that a rename will have once the proposal has caught up.
    pub fn new_name(&self, rename: &Rename) -> String {
        self.options
            .decisions
            .new_name(&rename.key)
            .unwrap_or_else(|| rename.new.clone())
    }

    pub(super) fn ask_for_name(&mut self) {
        match (self.selected_rename(), self.sourceless_provider()) {
            (Some(rename), _) => {
                let name = self.new_name(rename);
                self.ask(Question::Name(rename.clone().into()), &name);
            }
            (None, Some(name)) => self.ask(Question::ProviderSource(name), ""),
            (None, None) => {}
        }
    }

    pub(super) fn check_name(&self, rename: &Rename, name: &str) -> Result<(), String> {
        let Some(analysis) = &self.analysis else {
            return Ok(());
        };
        check_name(&analysis.graph, &analysis.proposal, rename, name)
            .map_err(|error| error.to_string())
    }

    /// The provider whose source the selected finding asks for.
    pub(super) fn sourceless_provider(&self) -> Option<String> {
        let Item::Finding(finding) = self.findings.selected()? else {
            return None;
        };
        match &finding.subject {
            Some(Subject::ProviderWithoutSource(name)) => Some(name.clone()),
            _ => None,
        }
    }

    pub fn has_taken(&self, finding: &Finding) -> bool {
        self.options.decisions.accepts(finding)
    }

    pub(super) fn toggle_fix(&mut self) {
        let Some(Item::Finding(finding)) = self.findings.selected() else {
            return;
        };
        self.options.decisions.toggle(finding);
        self.decided();
    }

    pub(super) fn select(&mut self) {
        let Some(key) = self.selected_rename().map(|rename| rename.key.clone()) else {
            return;
        };
        if !self.selection.remove(&key) {
            self.selection.insert(key);
        }
        self.findings.go(Motion::Down);
    }

    pub(super) fn select_all(&mut self) {
        let Some(analysis) = &self.analysis else {
            return;
        };
        let key = |item: &Item| {
            if let Item::Rename(index) = item {
                Some(analysis.proposal.renames[*index].key.clone())
            } else {
                None
            }
        };
        let shown: HashSet<String> = self.findings.shown().filter_map(key).collect();
        self.selection = if shown == self.selection {
            HashSet::new()
        } else {
            shown
        };
    }

    /// The selected renames, or else the one under the cursor.
    pub fn renames_to_prefix(&self) -> Vec<&Rename> {
        let all = self
            .analysis
            .iter()
            .flat_map(|analysis| &analysis.proposal.renames);
        if self.selection.is_empty() {
            self.selected_rename().into_iter().collect()
        } else {
            all.filter(|rename| self.selection.contains(&rename.key))
                .collect()
        }
    }

    pub(super) fn choose_tool(&mut self) {
        let binary = match self.tools.selected() {
            Some(Tool::Missing(release)) if self.running.is_none() => {
                return self.start(Job::Install(
                    self.options.clone(),
                    Request::series(*release),
                ));
            }
            Some(Tool::Found(binary)) if binary.release >= Release::V0_11 => binary.clone(),
            Some(Tool::Found(binary)) => {
                return self.tell(format!(
                    "{binary} is too old: upgrade the stack to 0.11 first."
                ));
            }
            _ => return,
        };
        let is_rival = |tool: &Tool, path: &std::path::PathBuf| matches!(tool, Tool::Found(other) if other.release == binary.release && std::path::absolute(path).is_ok_and(|path| path == other.path));
        let before = (self.binary(binary.release).cloned(), self.target());
        let target = if binary.release == Release::V0_11 {
            self.target()
        } else {
            binary.release
        };
        if before != (Some(binary.clone()), target) {
            self.options
                .terraform
                .retain(|path| !self.tools.shown().any(|tool| is_rival(tool, path)));
            self.options.terraform.insert(0, binary.path.clone());
            self.options.target = Some(target);
            self.decided();
            self.reload();
        }
        let role = if binary.release == Release::V0_11 {
            "plans today's stack"
        } else {
            "is the target"
        };
        self.tell(format!("{binary} {role}. Press p to plan."));
    }

    pub(super) fn ask_for_pair(&mut self) {
        let Some(plans) = &self.plans else { return };
        let Some((item, row)) = plans.selected(PlanKind::Migrated) else {
            return;
        };
        let Some(address) = row.address() else { return };
        let rows = plans.record.deployments[item.workspace].migrated.rows();
        let created = rows.iter().filter_map(|row| {
            if row.action == Action::Create {
                row.address()
            } else {
                row.new_address.as_ref()
            }
        });
        let hinted = plans
            .hint(item, row)
            .map_or(&[][..], |hint| &hint.candidates);
        let mut seen: HashSet<String> = self
            .options
            .decisions
            .renames
            .values()
            .map(ToString::to_string)
            .collect();
        let mut candidates = Vec::new();
        for candidate in hinted.iter().chain(created) {
            if candidate.type_name == address.type_name && seen.insert(candidate.to_string()) {
                candidates.push(candidate.to_string());
            }
        }
        if candidates.is_empty() {
            self.tell("The plan creates nothing of this type that it could become.")
        } else {
            self.ask(
                Question::Pair {
                    from: plans
                        .rehearsal
                        .stored_address(plans.deployment(item), address)
                        .to_string(),
                    candidates,
                },
                "",
            )
        }
    }

    /// The first obstacle that stands and can be accepted.
    pub fn acceptable_obstacle(&self) -> Option<&Obstacle> {
        self.plans
            .as_ref()?
            .record
            .open_obstacles()
            .find(|obstacle| obstacle.name.is_some())
    }

    pub(super) fn accept(&mut self) {
        if self.page == Page::Commit {
            let name = self
                .acceptable_obstacle()
                .and_then(|obstacle| obstacle.name.clone());
            return name
                .into_iter()
                .for_each(|name| self.ask(Question::Waive(name), ""));
        }
        let Some(plans) = &self.plans else { return };
        let Some((item, row)) = plans.selected(PlanKind::Migrated) else {
            return;
        };
        let id = plans.deployment(item);
        if self.accepted.has_item(id, row) {
            self.accepted.withdraw(id, row);
        } else if row.risk == Verdict::DataAtRisk {
            return self.ask(
                Question::GiveUp(row.accept_as.clone(), Acceptance::of(id, row)),
                "",
            );
        } else {
            self.accepted.items.insert(Acceptance::of(id, row));
        }
        self.go_on_accepting();
    }

    pub(super) fn accept_all(&mut self) {
        let Some(plans) = &self.plans else { return };
        for item in plans.rows[PlanKind::Migrated as usize].shown() {
            if let Some(row) = item.row(&plans.record)
                && row.risk == Verdict::NeedsReview
            {
                self.accepted
                    .items
                    .insert(Acceptance::of(plans.deployment(*item), row));
            }
        }
        self.go_on_accepting();
    }

    pub(super) fn go_on_accepting(&mut self) {
        self.apply_acceptances();
        self.plans
            .iter_mut()
            .for_each(|plans| plans.rows[PlanKind::Migrated as usize].go(Motion::Down));
        self.save();
    }

    pub(super) fn apply_acceptances(&mut self) {
        self.plans
            .iter_mut()
            .for_each(|plans| plans.accept(&self.accepted));
    }

    /// Keeps the rehearsal, with what was accepted, for `tfuplift runbook`.
    pub(super) fn save_record(&self) -> Result<(), Error> {
        self.plans
            .iter()
            .filter(|_| self.committed.is_none())
            .try_for_each(|plans| crate::migration::save_rehearsal(&plans.record))
    }
}

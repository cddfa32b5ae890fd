//! From a key to an intent, and from an intent to a change of the app.

use std::path::PathBuf;
use std::time::Instant;

use crossterm::event::{Event, KeyEventKind, MouseEventKind};

use super::{App, Ending, Freshness, Overlay, Question, WayOn};
use crate::migration::{PlanKind, Refresh};
use crate::plan::Verdict;
use crate::propose::{RenameKind, Resolution};
use crate::report::diff::Mark;
use crate::tui::items::Item;
use crate::tui::keymap::{self, Intent, Motion, Page};
use crate::tui::message::{Effect, Job};

const KEYS_SHOWN: usize = 8;
const LINES_PER_NOTCH: usize = 3;

impl App {
    pub(super) fn input(&mut self, event: &Event) {
        let key = match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => keymap::name(key),
            Event::Mouse(mouse) if self.prompt.is_none() => {
                let motion = match mouse.kind {
                    MouseEventKind::ScrollDown => Motion::Down,
                    MouseEventKind::ScrollUp => Motion::Up,
                    _ => return,
                };
                return (0..LINES_PER_NOTCH).for_each(|_| self.go(motion));
            }
            Event::Paste(text) => return self.paste(text),
            _ => return,
        };
        if self.is_hidden {
            return if keymap::intents(&key, self.page).any(|intent| intent == Intent::Quit) {
                self.quit()
            };
        }
        self.show_key(&key);
        self.notice = None;
        if self.prompt.is_some() {
            return self.type_into_prompt(&key, event);
        }
        if self.overlay.is_some() && !self.passes_overlay(&key) {
            return;
        }
        let intents = || keymap::intents(&key, self.page);
        match intents()
            .find(|intent| self.offers(*intent))
            .ok_or_else(|| intents().next())
        {
            Ok(intent) => self.act(intent, &key),
            Err(refused) => self.notice = refused.and_then(|intent| self.why_not(intent)),
        }
    }

    fn show_key(&mut self, key: &str) {
        let is_hidden = self
            .prompt
            .as_ref()
            .is_some_and(|prompt| prompt.question.is_secret())
            && !matches!(key, "enter" | "esc");
        if let Some((keys, last)) = &mut self.keys {
            keys.push_back(if is_hidden { "•" } else { key }.to_owned());
            keys.drain(..keys.len().saturating_sub(KEYS_SHOWN));
            *last = Instant::now();
        }
    }

    /// Handles a key while an overlay is open. Returns whether it closed it and is meant for the page.
    fn passes_overlay(&mut self, key: &str) -> bool {
        let intent = keymap::intents(key, self.page).last();
        if let Some(Intent::Move(motion)) = intent {
            self.go(motion);
            return false;
        }
        let was_problem = matches!(self.overlay.take(), Some((Overlay::Problem, _)));
        match (key, self.problem.as_ref().filter(|_| was_problem)) {
            ("e", Some(problem)) => self.effects.extend(
                problem
                    .location
                    .clone()
                    .map(|(file, line)| Effect::Edit(file, line)),
            ),
            ("f", Some(problem))
                if problem.way_on == WayOn::FinishCommit && self.running.is_none() =>
            {
                self.ask(Question::Recover, "");
            }
            ("enter" | "esc", _) => {}
            (_, Some(_)) => return true,
            (_, None) => {
                return matches!(intent, Some(Intent::GoToPage | Intent::Cancel))
                    || key == "ctrl-c";
            }
        }
        false
    }

    /// Whether an intent means anything now. The footer shows only those that do.
    pub fn offers(&self, intent: Intent) -> bool {
        let is_writing = self
            .running
            .as_ref()
            .is_some_and(|running| running.kind.writes());
        let can_decide = self.committed.is_none() && !is_writing;
        let row = self
            .plans
            .as_ref()
            .filter(|_| !self.is_planning(self.plan_tab))
            .and_then(|plans| plans.selected(self.plan_tab));
        let is_decidable =
            can_decide && self.plan_tab == PlanKind::Migrated && self.staleness().is_none();
        match intent {
            Intent::Cancel => self.running.is_some() && !is_writing,
            Intent::Rename => {
                can_decide
                    && (self.selected_rename().is_some() || self.sourceless_provider().is_some())
            }
            Intent::Select => can_decide && self.selected_rename().is_some(),
            Intent::Prefix => {
                can_decide && (self.selected_rename().is_some() || !self.selection.is_empty())
            }
            Intent::ToggleFix => {
                can_decide
                    && matches!(self.findings.selected(), Some(Item::Finding(f)) if f.fix == Resolution::Offered || self.has_taken(f))
            }
            Intent::Accept if self.page == Page::Commit => {
                can_decide && self.staleness().is_none() && self.acceptable_obstacle().is_some()
            }
            Intent::Accept | Intent::AcceptAll => {
                is_decidable && row.is_some_and(|(_, row)| row.risk != Verdict::Safe)
            }
            Intent::Pair => {
                is_decidable
                    && row.is_some_and(|(_, row)| {
                        row.action.destroys() && row.action != crate::plan::Action::Replace
                    })
            }
            Intent::Details if self.page == Page::Plan => row.is_some(),
            Intent::Details => self.findings.selected().is_some(),
            Intent::Filter if self.page == Page::Plan => self
                .plans
                .as_ref()
                .is_some_and(|plans| !plans.rows[self.plan_tab as usize].is_empty()),
            Intent::Filter => !self.findings.is_empty(),
            Intent::Edit => can_decide && self.place_to_edit().is_some(),
            Intent::Commit => can_decide && self.running.is_none() && self.hindrance().is_none(),
            Intent::Undo => self.undoable.is_some() && self.running.is_none() && !self.is_read_only,
            Intent::Runbook => self.plans.is_some() && self.staleness().is_none(),
            Intent::Install => self.running.is_none() && can_decide,
            Intent::Reload => !is_writing,
            Intent::Choose
            | Intent::SelectAll
            | Intent::Plan
            | Intent::SetVariable
            | Intent::ToggleRefresh => can_decide,
            _ => true,
        }
    }

    fn why_not(&self, intent: Intent) -> Option<String> {
        Some(match intent {
            Intent::Cancel if self.running.is_some() => {
                "A commit runs to its end, so that files and state agree.".into()
            }
            Intent::Undo if self.is_read_only => "Undo is disabled by --read-only.".into(),
            Intent::Undo if self.undoable.is_none() => "There is nothing to undo.".into(),
            Intent::Cancel | Intent::Details | Intent::Filter => return None,
            _ if self.committed.is_some() => {
                "This is committed. Press z to undo it, or r to read the stack again.".into()
            }
            Intent::Commit | Intent::Undo | Intent::Install if self.running.is_some() => {
                "Wait for the running work to end.".into()
            }
            Intent::Commit | Intent::Runbook => self.hindrance()?,
            Intent::Accept | Intent::Pair if self.staleness().is_some() => self.hindrance()?,
            Intent::Accept | Intent::Pair if self.plan_tab != PlanKind::Migrated => {
                "Only the migrated plan is committed. Press tab to see it.".into()
            }
            Intent::Pair => "Only an object that would be destroyed can be moved.".into(),
            _ => return None,
        })
    }

    fn act(&mut self, intent: Intent, key: &str) {
        match intent {
            Intent::Move(motion) => self.go(motion),
            Intent::GoToPage => self.turn_to(key.parse::<usize>().ok().map(|digit| digit - 1)),
            Intent::NextPage => self.turn_to(Some(self.page as usize + 1)),
            Intent::PreviousPage => self.turn_to((self.page as usize).checked_sub(1)),
            Intent::NextTab => self.switch_tab(1),
            Intent::PreviousTab => self.switch_tab(-1),
            Intent::Filter => self.ask(Question::Filter, &self.filter()),
            Intent::Details => self.open(Overlay::Details),
            Intent::Commands => self.open(Overlay::Commands),
            Intent::Help => self.open(Overlay::Help),
            Intent::Rename => self.ask_for_name(),
            Intent::ToggleFix => self.toggle_fix(),
            Intent::Select => self.select(),
            Intent::SelectAll => self.select_all(),
            Intent::Prefix => self.ask(Question::Prefix, ""),
            Intent::Edit => self.effects.extend(
                self.place_to_edit()
                    .map(|(file, line)| Effect::Edit(file, line)),
            ),
            Intent::Choose => self.choose_tool(),
            Intent::Install => self.ask(Question::Install, ""),
            Intent::Plan => self.plan_again(),
            Intent::Accept => self.accept(),
            Intent::AcceptAll => self.accept_all(),
            Intent::Pair => self.ask_for_pair(),
            Intent::SetVariable => self.ask(Question::VariableName, ""),
            Intent::SetBackend => self.ask(Question::BackendName, ""),
            Intent::ToggleRefresh => {
                let is_live = self.options.refresh == Refresh::Live;
                self.options.refresh = if is_live {
                    Refresh::Skipped
                } else {
                    Refresh::Live
                };
                self.tell(format!(
                    "Plans now run {} contacting the infrastructure. Press p to plan.",
                    if is_live { "without" } else { "by" }
                ));
            }
            Intent::Commit => self.ask(Question::Commit, ""),
            Intent::Undo => self.ask(Question::Undo, ""),
            Intent::Runbook => self.ask(Question::Runbook, "RUNBOOK.md"),
            Intent::Reload => self.reload(),
            Intent::Cancel => self.cancel(),
            Intent::Back if !self.filter().is_empty() => self.set_filter(""),
            Intent::Back => self.selection.clear(),
            Intent::Quit
                if self
                    .running
                    .as_ref()
                    .is_some_and(|running| running.kind.plans() || running.kind.writes()) =>
            {
                match key {
                    "q" => self.ask(Question::Quit, ""),
                    _ if self.offers(Intent::Cancel) => self.cancel(),
                    _ => self.notice = self.why_not(Intent::Cancel),
                }
            }
            Intent::Quit => self.quit(),
        }
    }

    pub(super) fn quit(&mut self) {
        self.ending.get_or_insert(Ending::Quit);
        self.cancel();
    }

    fn cancel(&mut self) {
        self.wanted.clear();
        let Some(running) = self
            .running
            .as_ref()
            .filter(|running| !running.kind.writes())
        else {
            return;
        };
        if running.cancel.is_cancelled() {
            running.cancel.force()
        } else {
            running.cancel.cancel()
        }
        if self.freshness != Freshness::Connected {
            self.freshness = Freshness::Failed;
        }
        self.tell("Cancelled. Press p to plan.");
    }

    pub(super) fn plan_again(&mut self) {
        self.reload();
        self.wanted.insert(PlanKind::Migrated);
        self.page = Page::Plan;
    }

    pub(super) fn commit(&mut self) {
        let Some(plans) = self.plans.as_ref().filter(|_| self.offers(Intent::Commit)) else {
            return self.notice = self.why_not(Intent::Commit);
        };
        let mut rehearsal = (*plans.rehearsal).clone();
        rehearsal.report = plans.record.clone();
        self.start(Job::Commit(rehearsal.into()));
    }

    fn go(&mut self, motion: Motion) {
        match (&mut self.overlay, self.page) {
            (Some((_, scroll)), _) => scroll.go(motion),
            (None, Page::Findings) => self.findings.go(motion),
            (None, Page::Changes) => self.changes.scroll.go(motion),
            (None, Page::Terraform) => self.tools.go(motion),
            (None, Page::Plan) => self
                .plans
                .iter_mut()
                .for_each(|plans| plans.rows[self.plan_tab as usize].go(motion)),
            (None, Page::Commit) => self.commit_scroll.go(motion),
        }
    }

    fn turn_to(&mut self, index: Option<usize>) {
        let Some(&page) = index.and_then(|index| Page::ALL.get(index)) else {
            return;
        };
        self.page = page;
        match page {
            Page::Changes if self.changes.diff.is_none() => self.show_change(self.changes.index),
            Page::Terraform => {
                let target = self.binary(self.target()).cloned();
                self.tools.go_to(|tool| !matches!(tool, crate::tui::items::Tool::Found(found) if Some(found) != target.as_ref()));
            }
            Page::Plan
                if self.plans.is_none()
                    && self.freshness != Freshness::Failed
                    && !self.is_planning(PlanKind::Migrated) =>
            {
                self.wanted.insert(PlanKind::Migrated);
            }
            Page::Plan | Page::Commit => self.check_files(),
            _ => {}
        }
    }

    fn switch_tab(&mut self, by: isize) {
        let turned = |index: usize, count: usize| {
            (index as isize + by).rem_euclid(count.max(1) as isize) as usize
        };
        if self.page == Page::Changes {
            let count = self
                .analysis
                .as_ref()
                .map_or(0, |analysis| analysis.proposal.files.len())
                + 1;
            return self.show_change(turned(self.changes.index, count));
        }
        self.plan_tab = <PlanKind as enum_map::Enum>::from_usize(turned(self.plan_tab as usize, 3));
        let is_missing = self
            .plans
            .as_ref()
            .is_some_and(|plans| plans.worst(self.plan_tab).is_none());
        if self.plan_tab == PlanKind::WithoutMoves
            && is_missing
            && !self.is_planning(self.plan_tab)
            && self.staleness().is_none()
        {
            self.wanted.insert(self.plan_tab);
        }
    }

    pub fn filter(&self) -> String {
        let of_plan = || {
            self.plans
                .as_ref()
                .map(|plans| plans.rows[self.plan_tab as usize].filter())
        };
        match self.page {
            Page::Findings => self.findings.filter(),
            Page::Plan => of_plan().unwrap_or_default(),
            _ => "",
        }
        .to_owned()
    }

    pub(super) fn set_filter(&mut self, filter: &str) {
        match (self.page, &mut self.plans) {
            (Page::Plan, Some(plans)) => plans.rows[self.plan_tab as usize].set_filter(filter),
            _ => self.findings.set_filter(filter),
        }
    }

    fn place_to_edit(&self) -> Option<(PathBuf, usize)> {
        let analysis = self.analysis.as_ref()?;
        let at = |location: &crate::syntax::Location| {
            Some((location.path().to_owned(), location.line()))
        };
        match self.page {
            Page::Findings => match self.findings.selected()? {
                Item::Finding(finding) => at(&finding.location),
                _ => at(&self.selected_rename()?.location),
            },
            Page::Changes => {
                let file = analysis
                    .proposal
                    .files
                    .get(self.changes.index)
                    .filter(|file| file.before.is_some())?;
                let mut lines = self
                    .changes
                    .diff
                    .iter()
                    .flatten()
                    .skip(self.changes.scroll.top());
                Some((
                    file.path.clone(),
                    lines
                        .find(|line| line.mark == Mark::Removed)
                        .and_then(|line| line.number)
                        .unwrap_or(1),
                ))
            }
            _ => {
                let plans = self.plans.as_ref()?;
                if let Some((workspace, trouble)) = plans.trouble(self.plan_tab) {
                    let (file, line) = trouble.failure.as_ref()?.location.as_ref()?;
                    return Some((
                        plans.record.deployments[workspace].id.stack.join(file),
                        *line,
                    ))
                    .filter(|(file, _)| file.is_file());
                }
                let (item, row) = plans.selected(self.plan_tab)?;
                let address = row.new_address.as_ref().or(row.address())?;
                let root = analysis
                    .graph
                    .root(&plans.record.deployments[item.workspace].id.stack)?;
                let old_name = |module, is_kind: fn(&RenameKind) -> bool, name: &str| {
                    let mut renames = analysis.proposal.renames.iter();
                    renames
                        .find(|r| r.module == module && r.new == name && is_kind(&r.kind))
                        .map_or(name.to_owned(), |r| r.old.clone())
                };
                let module = address.module.names().try_fold(
                    &analysis.graph[root.module],
                    |module, name| {
                        analysis.graph.child(
                            module,
                            &old_name(module.id, |kind| *kind == RenameKind::Module, name),
                        )
                    },
                )?;
                let name = old_name(
                    module.id,
                    |kind| matches!(kind, RenameKind::Resource { .. }),
                    &address.name,
                );
                at(&module
                    .outline
                    .resources
                    .iter()
                    .find(|r| r.type_name == address.type_name && r.name == name)?
                    .location)
            }
        }
    }
}

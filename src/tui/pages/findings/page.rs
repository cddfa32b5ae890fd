//! The state and the keys of the Findings page.

use std::collections::HashSet;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::questions::{NewName, Prefix, ProviderSource};
use super::source::SourcePane;
use super::{details, list};
use crate::plan::counted;
use crate::propose::{Finding, Rename, Resolution, Subject};
use crate::syntax::Location;
use crate::tui::command::{Command, Offer, OverlayKind, offer_command, offered};
use crate::tui::finding_list::{self, FindingList, FindingRow};
use crate::tui::keymap::{Intent, Motion};
use crate::tui::pages::page::{Details, Page, UNSETTLED};
use crate::tui::questions::FilterQuestion;
use crate::tui::stack::{News, OpenStack, Refusal, SourceLine, StackRequest};
use crate::tui::widgets::pane;
use crate::tui::widgets::rows::Rows;
use crate::tui::widgets::text::{Text, draw_message};
use crate::tui::widgets::theme::{BOLD, GOOD};
use crate::version::Release;

const DETAILS_HEIGHT: u16 = 8;

#[derive(Default)]
pub struct FindingsPage {
    rows: Rows<FindingRow>,
    /// The rows that need no plan.
    analysed: FindingList,
    has_pairs: bool,
    source: SourcePane,
    /// The keys of the renames that are selected for a prefix.
    selection: HashSet<String>,
    /// Where the new name of the row under the cursor was last drawn.
    name_field: Option<Rect>,
}

impl Page for FindingsPage {
    fn offer<'a>(&'a mut self, intent: Intent, stack: &'a OpenStack) -> Offer<'a> {
        match intent {
            Intent::Rename => {
                stack.check_can_decide()?;
                if let Some(rename) = self.rename_at_cursor() {
                    return offered(|| vec![Command::ask(NewName::of(rename, stack))]);
                }
                let finding = self.finding_at_cursor().ok_or(Refusal::Silent)?;
                let Some(Subject::ProviderWithoutSource(provider)) = finding.subject.clone() else {
                    return Err(Refusal::Silent);
                };
                offer_command(Command::ask(ProviderSource { provider }))
            }
            Intent::RestoreName => {
                stack.check_can_decide()?;
                let key = &self.rename_at_cursor().ok_or(Refusal::Silent)?.key;
                Refusal::unless(stack.options.decisions.new_name(key).is_some())?;
                offer_command(StackRequest::RestoreName(key.as_str().into()))
            }
            Intent::ToggleFix => {
                stack.check_can_decide()?;
                let finding = self.finding_at_cursor().ok_or(Refusal::Silent)?;
                Refusal::unless(
                    finding.fix == Resolution::Offered || stack.options.decisions.accepts(finding),
                )?;
                offer_command(StackRequest::ToggleFix(finding.clone().into()))
            }
            Intent::Select => {
                stack.check_can_decide()?;
                let key = self.rename_at_cursor().ok_or(Refusal::Silent)?.key.clone();
                offered(|| {
                    if !self.selection.remove(&key) {
                        self.selection.insert(key);
                    }
                    vec![Command::Move(Motion::Down)]
                })
            }
            Intent::SelectAll => {
                stack.check_can_decide()?;
                offered(|| {
                    self.select_all_or_none();
                    Vec::new()
                })
            }
            Intent::Back if !self.selection.is_empty() => offered(|| {
                self.selection.clear();
                Vec::new()
            }),
            Intent::Prefix => {
                stack.check_can_decide()?;
                Refusal::unless(self.rename_at_cursor().is_some() || !self.selection.is_empty())?;
                offered(|| {
                    let renames = self.renames_to_prefix(stack);
                    vec![Command::ask(Prefix { renames })]
                })
            }
            Intent::Details if self.rows.selected().is_some() => {
                offer_command(Command::Open(OverlayKind::Details))
            }
            Intent::Filter if !self.rows.is_empty() => {
                let current = self.filter().to_owned();
                offer_command(Command::ask(FilterQuestion { current }))
            }
            _ => Err(Refusal::Silent),
        }
    }

    fn go(&mut self, motion: Motion) {
        self.rows.go(motion);
    }

    fn hear(&mut self, news: &News, stack: &OpenStack) -> Vec<Command> {
        match news {
            News::Analysed(findings) => {
                self.analysed = findings.clone();
                self.list_rows(stack);
            }
            News::Rehearsed | News::PlansVoid => self.list_rows(stack),
            News::Prefixed => self.selection.clear(),
            _ => {}
        }
        Vec::new()
    }

    fn guidance(&self, stack: &OpenStack) -> Span<'static> {
        if !self.selection.is_empty() {
            format!(
                "{} selected. Press P to give them a prefix.",
                self.selection.len()
            )
            .into()
        } else if self.has_pairs
            || stack
                .analysis
                .as_ref()
                .is_some_and(|analysis| analysis.has_work())
        {
            "Nothing is written before step 5. Press 2 to read the changes.".into()
        } else {
            "Press 4 to confirm it with a plan, or 3 to choose a later target.".into()
        }
    }

    fn draw(&mut self, stack: &OpenStack, frame: &mut Frame, area: Rect) {
        self.name_field = None;
        match &stack.analysis {
            Some(analysis) if self.rows.is_empty() => draw_all_clear(analysis.target, frame, area),
            Some(analysis) => self.draw_rows(analysis.target, stack, frame, area),
            None => {
                let message = if stack.is_interrupted() {
                    UNSETTLED
                } else if stack.problem.is_some() {
                    "The stack could not be read."
                } else {
                    "Reading the stack…"
                };
                let inside = pane::framed(frame, area, "Findings");
                draw_message(frame, inside, message);
            }
        }
    }

    /// The guidance leads to the next page first.
    fn omits_from_footer(&self, intent: Intent) -> bool {
        matches!(intent, Intent::Plan | Intent::ToggleTidy)
    }

    fn details(&self, stack: &OpenStack) -> Details {
        Details {
            title: "Why".into(),
            text: details::of(self.rows.selected(), stack),
        }
    }

    fn filter(&self) -> &str {
        self.rows.filter()
    }

    fn set_filter(&mut self, filter: &str) {
        self.rows.set_filter(filter);
    }

    fn place_to_edit(&self, _stack: &OpenStack) -> Option<SourceLine> {
        self.location_at_cursor().map(SourceLine::from)
    }

    fn field_in_row(&self) -> Option<Rect> {
        self.name_field
    }
}

impl FindingsPage {
    fn list_rows(&mut self, stack: &OpenStack) {
        let rows = match stack.current_plans() {
            Some(plans) => finding_list::with_pairs(&self.analysed, &plans.report),
            None => self.analysed.clone(),
        };
        self.has_pairs = rows.len() > self.analysed.len();
        self.rows.replace(rows);
        self.source = SourcePane::default();
    }

    fn location_at_cursor(&self) -> Option<&Location> {
        match self.rows.selected()? {
            FindingRow::Finding(finding) => Some(&finding.location),
            FindingRow::Rename(rename) => Some(&rename.location),
            FindingRow::Heading(_) | FindingRow::Move(_) => None,
        }
    }

    fn rename_at_cursor(&self) -> Option<&Rename> {
        match self.rows.selected()? {
            FindingRow::Rename(rename) => Some(rename),
            _ => None,
        }
    }

    fn finding_at_cursor(&self) -> Option<&Finding> {
        match self.rows.selected()? {
            FindingRow::Finding(finding) => Some(finding),
            _ => None,
        }
    }

    fn select_all_or_none(&mut self) {
        let mut shown = HashSet::new();
        for row in self.rows.shown() {
            if let FindingRow::Rename(rename) = row {
                shown.insert(rename.key.clone());
            }
        }
        if shown == self.selection {
            self.selection.clear();
        } else {
            self.selection = shown;
        }
    }

    /// The selected renames, or else the one under the cursor.
    fn renames_to_prefix(&self, stack: &OpenStack) -> Vec<Rename> {
        if self.selection.is_empty()
            && let Some(rename) = self.rename_at_cursor()
        {
            return vec![rename.clone()];
        }
        let Some(analysis) = &stack.analysis else {
            return Vec::new();
        };
        let renames = analysis.proposal.renames.iter();
        renames
            .filter(|rename| self.selection.contains(&rename.key))
            .cloned()
            .collect()
    }

    fn draw_rows(&mut self, target: Release, stack: &OpenStack, frame: &mut Frame, area: Rect) {
        let [list_area, mut details_area] = pane::list_above(area, self.rows.len(), DETAILS_HEIGHT);
        let title = if !self.filter().is_empty() {
            let findings = counted(self.rows.shown().len(), "finding");
            format!("{findings} with \"{}\"", stack.cleaner.name(self.filter()))
        } else if stack.committed.is_some() {
            "What was found before the commit".to_owned()
        } else if stack.is_migrated() {
            format!("What remains after the migration to {target}")
        } else {
            format!("What stands in the way of {target}")
        };
        let inside = pane::framed(frame, list_area, &title);
        self.rows.fit(inside.height.into());
        self.name_field = Some(list::draw(
            &self.rows,
            &self.selection,
            stack,
            frame,
            inside,
        ));
        if area.width >= pane::WIDE
            && let Some(location) = self.location_at_cursor().cloned()
            && !location.file.text.is_empty()
        {
            let [left, right] = pane::halves(details_area);
            self.source.draw(&location, &stack.cleaner, frame, right);
            details_area = left;
        }
        let details = self.details(stack);
        let inside = pane::framed(frame, details_area, &details.title);
        details.text.draw(frame, inside, "o shows all");
    }
}

fn draw_all_clear(target: Release, frame: &mut Frame, area: Rect) {
    let inside = pane::framed(frame, area, "Findings");
    Text::default()
        .line("")
        .styled(format!("Nothing stands in the way of {target}."), BOLD.patch(GOOD))
        .gap()
        .plain("No name has to change and no file has to be rewritten. A plan shows whether the state agrees with the files.")
        .draw(frame, inside, "");
}

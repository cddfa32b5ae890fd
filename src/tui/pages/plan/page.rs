//! The state, the keys and the layout of the Plan page.

use enum_map::{Enum, EnumMap};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;

use super::pairing::Pairing;
use super::plan_pane::PlanPane;
use super::row::PlanRow;
use super::{declaration, details, live_output, tabs};
use crate::migration::PlanKind;
use crate::plan::{Action, FailureKind, Verdict, counted};
use crate::tui::command::{Command, Offer, OverlayKind, offer_command, offered};
use crate::tui::jobs::Reading;
use crate::tui::keymap::{Direction, Intent, Motion};
use crate::tui::pages::page::{Details, NO_MATCH, Page};
use crate::tui::questions::{Confirmation, FilterQuestion, RunbookQuestion, VariableValue};
use crate::tui::stack::{News, OpenStack, Plans, Refusal, SourceLine, StackRequest};
use crate::tui::widgets::pane;
use crate::tui::widgets::rows::Rows;
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::{ALARM, CAUTION};

const DETAILS_HEIGHT: u16 = 7;

pub struct PlanPage {
    tab: PlanKind,
    rows: EnumMap<PlanKind, Rows<PlanRow>>,
}

impl Page for PlanPage {
    fn offer<'a>(&'a mut self, intent: Intent, stack: &'a OpenStack) -> Offer<'a> {
        match intent {
            Intent::SwitchTab(direction) => offered(move || self.switch_tab(direction, stack)),
            Intent::Accept => {
                self.check_plan_takes_decisions(stack)?;
                let row = self.risky_row_at_cursor(stack).ok_or(Refusal::Silent)?;
                if stack.accepted.has_pattern_for(&row.deployment, &row.change) {
                    return Err(Refusal::because(
                        "--allow accepts this. Start again without it to take that back.",
                    ));
                }
                offered(|| vec![toggle_acceptance(row, stack)])
            }
            Intent::AcceptAll => {
                self.check_plan_takes_decisions(stack)?;
                self.risky_row_at_cursor(stack).ok_or(Refusal::Silent)?;
                offered(|| vec![self.accept_all_without_data_at_risk(stack)])
            }
            Intent::Pair => {
                self.check_plan_takes_decisions(stack)?;
                let Some(row) = self.row_at_cursor(stack).filter(|row| can_be_moved(row)) else {
                    return Err(Refusal::because(
                        "Only an object that would be destroyed, and not replaced, can be moved.",
                    ));
                };
                offered(|| match Pairing::of(row, stack) {
                    Some(question) => vec![Command::ask(question)],
                    None => vec![Command::Tell(
                        "The plan creates nothing of this type that it could become.".into(),
                    )],
                })
            }
            Intent::Details if self.row_at_cursor(stack).is_some() => {
                offer_command(Command::Open(OverlayKind::Details))
            }
            Intent::Filter if !self.rows[self.tab].is_empty() => {
                let current = self.filter().to_owned();
                offer_command(Command::ask(FilterQuestion { current }))
            }
            Intent::Runbook => RunbookQuestion::offer(stack),
            _ => Err(Refusal::Silent),
        }
    }

    fn go(&mut self, motion: Motion) {
        self.rows[self.tab].go(motion);
    }

    fn hear(&mut self, news: &News, stack: &OpenStack) -> Vec<Command> {
        match news {
            News::Rehearsed => {
                self.rows = EnumMap::default();
                self.list_rows(stack);
                if self.tab == PlanKind::WithoutMoves {
                    return vec![StackRequest::Plan(self.tab).into()];
                }
            }
            News::PlannedWithoutMoves | News::Committed => self.list_rows(stack),
            News::StartedOver => self.rows = EnumMap::default(),
            News::AcceptancesChanged => self.rows[PlanKind::Migrated].go(Motion::Down),
            _ => {}
        }
        Vec::new()
    }

    fn hear_while_shown(&self, news: &News, stack: &OpenStack) -> Vec<Command> {
        if matches!(news, News::Rehearsed)
            && let Some(plans) = &stack.plans
            && let Some(question) = VariableValue::for_each_of(missing_variables(plans))
        {
            return vec![Command::AskUnlessBusy(Box::new(question))];
        }
        Vec::new()
    }

    fn enter(&mut self, stack: &OpenStack) -> Vec<Command> {
        if stack.plans.is_some() {
            vec![StackRequest::CheckFiles.into()]
        } else if stack.jobs.reading() == Reading::Failed
            || stack.jobs.is_planning(PlanKind::Migrated)
        {
            Vec::new()
        } else {
            vec![StackRequest::Plan(PlanKind::Migrated).into()]
        }
    }

    fn guidance(&self, stack: &OpenStack) -> Span<'static> {
        let Some(plans) = &stack.plans else {
            return "Press p to plan on a copy.".into();
        };
        if let Some(warning) = stack.stale_warning() {
            Span::styled(warning, CAUTION)
        } else if self.tab != PlanKind::Migrated {
            "This plan is for comparison. Only the migrated one is committed.".into()
        } else if plans.report.verdict().is_none() {
            "Correct the cause and press p. v sets a variable, R plans without refresh.".into()
        } else if plans.open_changes > 0 {
            let changes = counted(plans.open_changes, "change");
            let is_movable = self.row_at_cursor(stack).is_some_and(can_be_moved);
            let keep = if is_movable { ", keep (m)" } else { "" };
            format!("{changes} to accept (space){keep} or correct (e).").into()
        } else {
            "Press tab to compare the plans, then 5 to go on.".into()
        }
    }

    fn draw(&mut self, stack: &OpenStack, frame: &mut Frame, area: Rect) {
        let [tabs_area, area] =
            Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(area);
        frame.render_widget(tabs::line(self.tab, &self.rows, stack), tabs_area);
        if stack.jobs.is_planning(self.tab) {
            live_output::draw(stack, frame, area);
            return;
        }
        let has_failed = stack
            .plans
            .as_ref()
            .is_some_and(|plans| plans.failure(self.tab).is_some());
        if has_failed || self.rows[self.tab].is_empty() {
            self.draw_plans(stack, frame, area);
            return;
        }
        let details_height = Constraint::Length(DETAILS_HEIGHT.max(area.height / 3));
        let [plans_area, details_area] =
            Layout::vertical([Constraint::Fill(1), details_height]).areas(area);
        self.draw_plans(stack, frame, plans_area);
        let inside = pane::framed(frame, details_area, "Why");
        self.details(stack)
            .text
            .draw(frame, inside, "enter shows all");
    }

    fn details(&self, stack: &OpenStack) -> Details {
        let Some(row) = self.rows[self.tab].selected() else {
            return Details {
                title: String::new(),
                text: Text::of(NO_MATCH),
            };
        };
        let hint = match &stack.plans {
            Some(plans) if self.tab == PlanKind::Migrated => row.pairing_hint(plans),
            _ => None,
        };
        details::of(&row.change, hint, &stack.cleaner)
    }

    fn filter(&self) -> &str {
        self.rows[self.tab].filter()
    }

    fn set_filter(&mut self, filter: &str) {
        self.rows[self.tab].set_filter(filter);
    }

    /// Where the plan failed, or else where the selected object is declared.
    fn place_to_edit(&self, stack: &OpenStack) -> Option<SourceLine> {
        if let Some((deployment, failed)) = stack.plans.as_ref()?.failure(self.tab) {
            let (file, line) = failed.failure.as_ref()?.location.as_ref()?;
            let file = deployment.stack.join(file);
            return file.is_file().then_some(SourceLine { file, line: *line });
        }
        let row = self.rows[self.tab].selected()?;
        let address = row.change.new_address.as_ref().or(row.change.address())?;
        let location = declaration::find(stack.analysis.as_ref()?, &row.deployment, address)?;
        Some(location.into())
    }
}

impl PlanPage {
    pub fn new() -> Self {
        Self {
            tab: PlanKind::Migrated,
            rows: EnumMap::default(),
        }
    }

    fn list_rows(&mut self, stack: &OpenStack) {
        if let Some(plans) = &stack.plans {
            for (kind, rows) in &mut self.rows {
                rows.replace(PlanRow::list(&plans.report, kind));
            }
        }
    }

    /// `None` while Terraform's output covers the rows.
    fn row_at_cursor(&self, stack: &OpenStack) -> Option<&PlanRow> {
        if stack.jobs.is_planning(self.tab) {
            return None;
        }
        self.rows[self.tab].selected()
    }

    fn risky_row_at_cursor(&self, stack: &OpenStack) -> Option<&PlanRow> {
        self.row_at_cursor(stack)
            .filter(|row| row.change.risk != Verdict::Safe)
    }

    /// Only the plan that would be committed does, and only while it is current.
    fn check_plan_takes_decisions(&self, stack: &OpenStack) -> Result<(), Refusal> {
        stack.check_can_decide()?;
        stack.check_not_stale()?;
        if self.tab != PlanKind::Migrated {
            return Err(Refusal::because(
                "Only the migrated plan is committed. Press tab to see it.",
            ));
        }
        Ok(())
    }

    fn accept_all_without_data_at_risk(&self, stack: &OpenStack) -> Command {
        let shown = self.rows[self.tab].shown();
        let to_review = shown.filter(|row| {
            row.change.risk == Verdict::NeedsReview
                && !stack.accepted.has_pattern_for(&row.deployment, &row.change)
        });
        StackRequest::Accept(to_review.map(PlanRow::acceptance).collect()).into()
    }

    /// The plan without the moves is made when it is first looked at.
    fn switch_tab(&mut self, direction: Direction, stack: &OpenStack) -> Vec<Command> {
        self.tab = PlanKind::from_usize(direction.cycle(self.tab.into_usize(), self.rows.len()));
        if self.tab == PlanKind::WithoutMoves
            && let Some(plans) = stack.current_plans()
            && plans.worst(self.tab).is_none()
            && !stack.jobs.is_planning(self.tab)
        {
            return vec![StackRequest::Plan(self.tab).into()];
        }
        Vec::new()
    }

    /// A wide screen has the migrated plan on the right, and one to compare it with on the left.
    fn draw_plans(&mut self, stack: &OpenStack, frame: &mut Frame, area: Rect) {
        let compared = match &stack.plans {
            Some(_) if self.tab != PlanKind::Migrated => Some(self.tab),
            Some(plans) if plans.worst(PlanKind::Today).is_some() => Some(PlanKind::Today),
            _ => None,
        };
        if let Some(compared) = compared
            && area.width >= pane::WIDE
        {
            let [left, right] = Layout::horizontal([Constraint::Fill(1); 2]).areas(area);
            self.pane(compared, stack).draw(frame, left);
            self.pane(PlanKind::Migrated, stack).draw(frame, right);
        } else {
            self.pane(self.tab, stack).draw(frame, area);
        }
    }

    fn pane<'a>(&'a mut self, kind: PlanKind, stack: &'a OpenStack) -> PlanPane<'a> {
        PlanPane {
            kind,
            has_cursor: kind == self.tab,
            rows: &mut self.rows[kind],
            stack,
        }
    }
}

fn can_be_moved(row: &PlanRow) -> bool {
    row.change.action.destroys() && row.change.action != Action::Replace
}

/// A loss of data is accepted only by typing its address.
fn toggle_acceptance(row: &PlanRow, stack: &OpenStack) -> Command {
    if stack.accepted.has_item(&row.deployment, &row.change) {
        return StackRequest::Withdraw(row.deployment.clone(), row.change.clone().into()).into();
    }
    let request = StackRequest::Accept(vec![row.acceptance()]);
    if row.change.risk != Verdict::DataAtRisk {
        return request.into();
    }
    Command::ask(Confirmation {
        title: "Data at risk",
        consequence: "The next apply will erase what this holds.".into(),
        phrase: row.change.accept_as.clone(),
        border: ALARM,
        request,
    })
}

fn missing_variables(plans: &Plans) -> &[String] {
    for failed in plans.report.failures() {
        if let Some(failure) = &failed.failure
            && let FailureKind::MissingVariables(names) = &failure.kind
        {
            return names;
        }
    }
    &[]
}

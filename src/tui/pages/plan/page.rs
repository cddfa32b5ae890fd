//! The state, the keys and the layout of the Plan page.

use enum_map::{Enum, EnumMap};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;

use super::details::Room;
use super::listing::{Listing, PlanItem};
use super::pairing::Pairing;
use super::plan_pane::PlanPane;
use super::row::PlanRow;
use super::{declaration, details, live_output, tabs};
use crate::migration::PlanKind;
use crate::plan::{Action, CHECK_THE_ACCOUNT, FailureKind, Verdict, counted};
use crate::tui::command::{Command, Offer, OverlayKind, offer_command, offered};
use crate::tui::jobs::Reading;
use crate::tui::keymap::{Direction, Intent, Motion};
use crate::tui::pages::page::{Details, NO_MATCH, Page};
use crate::tui::questions::{Confirmation, FilterQuestion, RunbookQuestion, VariableValue};
use crate::tui::stack::{News, OpenStack, Plans, Refusal, SourceLine, StackRequest};
use crate::tui::widgets::pane;
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::{ALARM, CAUTION};

const DETAILS_HEIGHT: u16 = 7;
/// For the changes that have to be read before a commit.
const CHANGE_DETAILS_HEIGHT: u16 = 9;
const LEAST_ROWS: usize = 4;

pub struct PlanPage {
    tab: PlanKind,
    listings: EnumMap<PlanKind, Listing>,
    /// The details of the row under the cursor, as last drawn. A diff of a long value takes too long for each frame.
    drawn_details: Option<((usize, Room), Details)>,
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
                if stack.is_in_doubt() {
                    return Err(Refusal::because(
                        "Most objects were not found. Check the account, or accept each with space.",
                    ));
                }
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
            Intent::Details if self.item_at_cursor(stack).is_some() => {
                offer_command(Command::Open(OverlayKind::Details))
            }
            Intent::Filter if !self.listing().rows.is_empty() => {
                let current = self.filter().to_owned();
                offer_command(Command::ask(FilterQuestion { current }))
            }
            Intent::Runbook => RunbookQuestion::offer(stack),
            _ => Err(Refusal::Silent),
        }
    }

    fn go(&mut self, motion: Motion) {
        self.listings[self.tab].rows.go(motion);
    }

    fn hear(&mut self, news: &News, stack: &OpenStack) -> Vec<Command> {
        self.drawn_details = None;
        match news {
            News::Rehearsed => {
                self.listings = EnumMap::default();
                self.list_rows(stack);
                if self.tab == PlanKind::WithoutMoves {
                    return vec![StackRequest::Plan(self.tab).into()];
                }
            }
            News::PlannedWithoutMoves => self.list_rows(stack),
            News::Committed => {
                self.tab = PlanKind::Migrated;
                self.list_rows(stack);
            }
            News::StartedOver | News::PlansVoid => *self = Self::new(),
            News::AcceptancesChanged => self.go_to_next_change(),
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
        if stack.committed.is_some() {
            self.show(PlanKind::Migrated);
        }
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
            "This plan is for comparison and is never committed. Tab leads to the real one.".into()
        } else if plans.report.verdict().is_none() {
            "Correct the cause and press p. v sets a variable, R plans without refresh.".into()
        } else if plans.open_changes > 0 && stack.is_in_doubt() {
            Span::styled(
                format!("{CHECK_THE_ACCOUNT}, then press p to plan again."),
                CAUTION,
            )
        } else if plans.open_changes > 0 && has_name_that_kops_undoes(stack) {
            Span::styled(
                "kOps will undo a name. Press 1, then ctrl-r on the row marked with !.",
                CAUTION,
            )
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
        frame.render_widget(tabs::line(self.tab, &self.listings, stack), tabs_area);
        if stack.jobs.is_planning(self.tab) {
            live_output::draw(stack, frame, area);
            return;
        }
        let plans = stack.plans.as_ref();
        let has_failed = plans.is_some_and(|plans| plans.failure(self.tab).is_some());
        let has_details = !has_failed && !self.listing().rows.is_empty();
        if area.width >= pane::WIDE {
            self.draw_wide(has_details, stack, frame, area);
        } else if has_details {
            let rows = self.pane(self.tab, stack).height(area.width);
            let height = match (self.tab, self.listing().change_count) {
                (PlanKind::Migrated, 1..) => CHANGE_DETAILS_HEIGHT,
                _ => DETAILS_HEIGHT,
            };
            let [above, below] = pane::list_above(area, rows.max(LEAST_ROWS), height);
            self.pane(self.tab, stack).draw(frame, above);
            self.draw_details(Room::FewLines, stack, frame, below);
        } else {
            self.pane(self.tab, stack).draw(frame, area);
        }
    }

    fn details(&self, stack: &OpenStack) -> Details {
        self.details_in(Room::Ample, stack)
    }

    fn filter(&self) -> &str {
        self.listing().rows.filter()
    }

    fn set_filter(&mut self, filter: &str) {
        self.listings[self.tab].rows.set_filter(filter);
        self.drawn_details = None;
    }

    /// Where the plan failed, or else where the selected object is declared.
    fn place_to_edit(&self, stack: &OpenStack) -> Option<SourceLine> {
        if let Some((deployment, failed)) = stack.plans.as_ref()?.failure(self.tab) {
            let (file, line) = failed.failure.as_ref()?.location.as_ref()?;
            let file = deployment.stack.join(file);
            return file.is_file().then_some(SourceLine { file, line: *line });
        }
        let row = self.listing().selected_change()?;
        let address = row.change.new_address.as_ref().or(row.change.address())?;
        let location = declaration::find(stack.analysis.as_ref()?, &row.deployment, address)?;
        Some(location.into())
    }
}

impl PlanPage {
    pub fn new() -> Self {
        Self {
            tab: PlanKind::Migrated,
            listings: EnumMap::default(),
            drawn_details: None,
        }
    }

    fn listing(&self) -> &Listing {
        &self.listings[self.tab]
    }

    fn show(&mut self, tab: PlanKind) {
        self.tab = tab;
        self.drawn_details = None;
    }

    fn go_to_next_change(&mut self) {
        let listing = &mut self.listings[PlanKind::Migrated];
        if listing.selected_change().is_some() {
            listing.rows.go(Motion::Down);
            if listing.selected_change().is_none() {
                listing.rows.go(Motion::Up);
            }
        }
    }

    fn list_rows(&mut self, stack: &OpenStack) {
        if let Some(plans) = &stack.plans {
            for (kind, listing) in &mut self.listings {
                listing.fill(&plans.report, kind);
            }
        }
    }

    /// `None` while Terraform's output covers the rows.
    fn item_at_cursor(&self, stack: &OpenStack) -> Option<&PlanItem> {
        if stack.jobs.is_planning(self.tab) {
            return None;
        }
        self.listing().rows.selected()
    }

    fn row_at_cursor(&self, stack: &OpenStack) -> Option<&PlanRow> {
        self.item_at_cursor(stack)?.change()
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
        let shown = self.listing().rows.shown().filter_map(PlanItem::change);
        let to_review = shown.filter(|row| {
            row.change.risk == Verdict::NeedsReview
                && !stack.accepted.has_pattern_for(&row.deployment, &row.change)
        });
        StackRequest::Accept(to_review.map(PlanRow::acceptance).collect()).into()
    }

    /// The plan without the moves is made when it is first looked at.
    fn switch_tab(&mut self, direction: Direction, stack: &OpenStack) -> Vec<Command> {
        let next = direction.cycle(self.tab.into_usize(), self.listings.len());
        self.show(PlanKind::from_usize(next));
        if self.tab == PlanKind::WithoutMoves
            && stack.committed.is_none()
            && let Some(plans) = stack.current_plans()
            && plans.worst(self.tab).is_none()
            && !stack.jobs.is_planning(self.tab)
        {
            return vec![StackRequest::Plan(self.tab).into()];
        }
        Vec::new()
    }

    /// The migrated plan is above one to compare it with. Beside them are the details, above the state's moves.
    fn draw_wide(
        &mut self,
        has_details: bool,
        stack: &OpenStack,
        frame: &mut Frame,
        mut area: Rect,
    ) {
        if has_details {
            let mut side;
            [area, side] =
                Layout::horizontal([Constraint::Fill(8), Constraint::Fill(5)]).areas(area);
            if let Some(moves) = details::of_moves(stack, side.height.into()) {
                let needed = moves.text.height(side.width - 4) + 2;
                let height = Constraint::Length(needed.min(side.height / 2));
                let below;
                [side, below] = Layout::vertical([Constraint::Fill(1), height]).areas(side);
                let inside = pane::framed(frame, below, &moves.title);
                moves.text.draw(frame, inside, "step 2 lists all");
            }
            self.draw_details(Room::Ample, stack, frame, side);
        }
        let compared = match &stack.plans {
            Some(_) if self.tab != PlanKind::Migrated => Some(self.tab),
            Some(plans) if plans.worst(PlanKind::Today).is_some() => Some(PlanKind::Today),
            _ => None,
        };
        if let Some(compared) = compared {
            let rows = self.pane(PlanKind::Migrated, stack).height(area.width);
            let rows = rows.max(usize::from(area.height / 2) - 2);
            let below;
            [area, below] = pane::list_above(area, rows, 0);
            self.pane(compared, stack).draw(frame, below);
        }
        self.pane(PlanKind::Migrated, stack).draw(frame, area);
    }

    fn details_in(&self, room: Room, stack: &OpenStack) -> Details {
        match self.listing().rows.selected() {
            Some(PlanItem::Change(row)) => {
                let hint = match &stack.plans {
                    Some(plans) if self.tab == PlanKind::Migrated => row.pairing_hint(plans),
                    _ => None,
                };
                let mut details = details::of(&row.change, hint, room, &stack.cleaner);
                if self.tab != PlanKind::Migrated {
                    details.title = format!("For comparison only: {}", details.title);
                }
                details
            }
            Some(PlanItem::Kept(kept)) => details::of_kept(kept, &stack.cleaner),
            Some(PlanItem::Heading(_)) | None => Details {
                title: String::new(),
                text: Text::of(NO_MATCH),
            },
        }
    }

    fn draw_details(&mut self, room: Room, stack: &OpenStack, frame: &mut Frame, area: Rect) {
        let wanted = (self.listing().rows.extent().cursor.unwrap_or(0), room);
        let drawn = self.drawn_details.take().filter(|(key, _)| *key == wanted);
        let (_, details) = drawn.unwrap_or_else(|| (wanted, self.details_in(room, stack)));
        let inside = pane::framed(frame, area, "Why");
        details.text.draw(frame, inside, "enter shows all");
        self.drawn_details = Some((wanted, details));
    }

    fn pane<'a>(&'a mut self, kind: PlanKind, stack: &'a OpenStack) -> PlanPane<'a> {
        PlanPane {
            kind,
            has_cursor: kind == self.tab,
            listing: &mut self.listings[kind],
            stack,
        }
    }
}

fn has_name_that_kops_undoes(stack: &OpenStack) -> bool {
    let mut renames = stack
        .analysis
        .iter()
        .flat_map(|found| &found.proposal.renames);
    renames.any(|rename| stack.kops_undoes_choice(rename))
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

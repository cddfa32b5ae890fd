//! The state, the keys and the layout of the dashboard.

use std::collections::HashSet;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use super::details;
use super::line::DeploymentLine;
use super::list::{Table, Widths};
use super::tally::Tally;
use crate::estate;
use crate::migration::{DeploymentId, Obstacle};
use crate::plan::counted;
use crate::tui::command::{Command, Offer, OverlayKind, offer_command, offered};
use crate::tui::jobs::Reading;
use crate::tui::keymap::{Direction, Intent, Motion, PageId};
use crate::tui::pages::page::{Details, NO_MATCH, Page, UNSETTLED};
use crate::tui::questions::{FilterQuestion, RunbookQuestion};
use crate::tui::stack::{
    News, OpenStack, Overview, Refusal, SourceLine, StackRequest, Standing, Target,
};
use crate::tui::widgets::pane;
use crate::tui::widgets::rows::Rows;
use crate::tui::widgets::text::{Text, draw_message};
use crate::tui::widgets::theme::{self, ACCENT, CAUTION};
use crate::tui::work::JobKind;

const DETAILS_HEIGHT: u16 = 7;
/// The frame and the titles of the columns.
const TABLE_TRIM: usize = 3;

#[derive(Default)]
pub struct DashboardPage {
    pub(super) rows: Rows<DeploymentLine>,
    pub(super) selection: HashSet<DeploymentId>,
    tab: Tab,
    widths: Widths,
    pub(super) tally: Tally,
    /// Those that have yet to be accepted.
    pub(super) obstacles: Vec<Obstacle>,
    has_stale_obstacles: bool,
    /// The rows are listed once for a frame, however many plans have finished since the last.
    is_outdated: bool,
    /// An estate that is migrated when it is first read opens on the next steps.
    has_been_read: bool,
}

/// What the pane beside the table shows.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Tab {
    #[default]
    Deployment,
    Obstacles,
    NextSteps,
}

impl Page for DashboardPage {
    fn offer<'a>(&'a mut self, intent: Intent, stack: &'a OpenStack) -> Offer<'a> {
        self.catch_up(stack);
        match intent {
            Intent::OpenRow(step) => {
                Refusal::unless(!stack.jobs.is_writing())?;
                let line = self.rows.selected().ok_or(Refusal::Silent)?;
                let step = step.unwrap_or_else(|| step_to_look_at(line));
                offer_command(Command::OpenPart(vec![line.row.id.clone()], step))
            }
            Intent::Select => {
                let id = self.rows.selected().ok_or(Refusal::Silent)?.row.id.clone();
                offered(|| {
                    if !self.selection.remove(&id) {
                        self.selection.insert(id);
                    }
                    vec![Command::Move(Motion::Down)]
                })
            }
            Intent::SelectAll => offered(|| self.select_or_clear(|_| true)),
            Intent::SelectReady if self.tally.has_ready() => {
                offered(|| self.select_or_clear(|line| line.standing.is_ready()))
            }
            Intent::SelectReady => Err(Refusal::because("No plan is safe or accepted yet.")),
            Intent::Back => offered(|| {
                self.selection.clear();
                Vec::new()
            }),
            Intent::Plan => {
                self.check_can_act(stack)?;
                offered(|| vec![StackRequest::PlanDeployments(self.chosen()).into()])
            }
            Intent::PlanAnew => {
                self.check_can_act(stack)?;
                offered(|| {
                    let forget = StackRequest::ForgetPlans(self.chosen());
                    let plan = StackRequest::PlanDeployments(self.chosen());
                    vec![forget.into(), plan.into()]
                })
            }
            Intent::Commit if stack.is_read_only => {
                Err(Refusal::because("The commit is disabled by --read-only."))
            }
            Intent::Commit => {
                self.check_can_act(stack)?;
                Refusal::unless(!self.tally.all_open(|_| false))?;
                offered(|| vec![Command::OpenPart(self.chosen(), PageId::Commit)])
            }
            Intent::Verify => {
                self.check_can_act(stack)?;
                if !self.tally.has_migrated() {
                    return Err(Refusal::because(
                        "There is nothing to verify before a commit.",
                    ));
                }
                offered(|| vec![StackRequest::Verify(self.chosen()).into()])
            }
            Intent::Runbook if stack.standing_commit().is_some() => RunbookQuestion::offer(stack),
            Intent::SwitchTab(direction) => offered(move || {
                self.tab = self.tab_beside(direction, stack);
                Vec::new()
            }),
            Intent::Details if !self.rows.is_empty() => {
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
        self.tab = Tab::Deployment;
    }

    fn hear(&mut self, news: &News, stack: &OpenStack) -> Vec<Command> {
        if stack.overview().is_none() {
            return Vec::new();
        }
        self.is_outdated |= matches!(news, News::OverviewChanged | News::Analysed(_));
        match news {
            News::Rehearsed => {
                self.catch_up(stack);
                if !self.obstacles.is_empty() {
                    self.tab = Tab::Obstacles;
                }
            }
            News::EnvironmentChanged if !stack.jobs.runs(JobKind::plans) => {
                let failed = self.rows.shown().filter(|line| {
                    line.misses_most_objects
                        || line.standing == Standing::Failed && line.lacks_credentials
                });
                let ids: Vec<_> = failed.map(|line| line.row.id.clone()).collect();
                if !ids.is_empty() {
                    return vec![StackRequest::PlanDeployments(ids).into()];
                }
            }
            News::Analysed(_)
                if !self.has_been_read && stack.jobs.reading() == Reading::Connected =>
            {
                self.has_been_read = true;
                self.catch_up(stack);
                if stack.standing_commit().is_some() && self.tally.all_open(|_| false) {
                    self.tab = Tab::NextSteps;
                }
            }
            News::Verified if let Some(verification) = &stack.records.verification => {
                self.catch_up(stack);
                self.tab = Tab::Deployment;
                let mut all = verification.deployments.iter();
                if let Some(open) = all.find(|one| !one.holds()) {
                    self.rows.go_to(|line| line.row.id == open.id);
                }
                let count = counted(verification.deployments.len(), "deployment");
                return vec![Command::Tell(format!(
                    "{}, in {count}.",
                    verification.headline()
                ))];
            }
            News::Committed | News::Recovered => {
                self.selection.clear();
                self.tab = Tab::NextSteps;
            }
            _ => {}
        }
        Vec::new()
    }

    fn heading(&self) -> Line<'static> {
        let mut line = self.tally.line();
        if !self.obstacles.is_empty() {
            let obstacles = counted(self.obstacles.len(), "obstacle");
            let start = [theme::badge(&obstacles, CAUTION), Span::raw(" ")];
            line.spans.splice(..0, start);
        }
        line
    }

    fn guidance(&self, stack: &OpenStack) -> Span<'static> {
        self.next_move(stack)
    }

    fn draw(&mut self, stack: &OpenStack, frame: &mut Frame, area: Rect) {
        self.catch_up(stack);
        if self.rows.is_empty() {
            let message = if stack.is_interrupted() {
                UNSETTLED
            } else if stack.jobs.is_idle() {
                "The estate could not be read."
            } else {
                "Reading the estate…"
            };
            let inside = pane::framed(frame, area, "Deployments");
            draw_message(frame, inside, message);
            return;
        }
        let [table_area, details_area] = self.areas(area);
        let inside = pane::framed(frame, table_area, &self.title(stack));
        let table = Table {
            rows: &mut self.rows,
            widths: &self.widths,
            selection: &self.selection,
            spinner: stack.jobs.running().map_or("", |job| job.spinner()),
        };
        table.draw(frame, inside);

        let Details { title, text } = self.details(stack);
        let inside = pane::framed(frame, details_area, &title);
        text.draw(frame, inside, "o shows all");
        self.draw_next_tab(stack, frame, details_area);
    }

    fn omits_from_footer(&self, intent: Intent) -> bool {
        intent == Intent::Details
    }

    fn details(&self, stack: &OpenStack) -> Details {
        let Some(overview) = stack.overview() else {
            return Details::default();
        };
        let cleaner = &stack.cleaner;
        let (title, text) = match (self.tab, self.rows.selected(), stack.standing_commit()) {
            (Tab::Obstacles, ..) => (
                "Blocking a commit of what was planned last".into(),
                details::of_obstacles(&self.obstacles, self.has_stale_obstacles, cleaner),
            ),
            (Tab::NextSteps, _, Some(commit)) => (
                "Next steps after the commit".into(),
                details::of_next_steps(commit, stack),
            ),
            (_, Some(line), _) => (
                line.name.clone(),
                details::of_deployment(line, overview, stack),
            ),
            (_, None, _) => (String::new(), Text::of(NO_MATCH)),
        };
        Details { title, text }
    }

    fn guides_after_commit(&self) -> bool {
        true
    }

    fn filter(&self) -> &str {
        self.rows.filter()
    }

    fn set_filter(&mut self, filter: &str) {
        self.rows.set_filter(filter);
        self.tab = Tab::Deployment;
    }

    /// Never all that are shown, which would mix environments.
    fn target(&self) -> Option<Target> {
        let mut labels: Vec<String> = self.selection.iter().map(|id| id.entry.clone()).collect();
        if labels.is_empty() {
            labels.push(self.rows.selected()?.row.id.entry.clone());
        }
        Some(Target::Entries(labels))
    }

    /// Where the deployment under the cursor is described.
    fn place_to_edit(&self, stack: &OpenStack) -> Option<SourceLine> {
        let estate = stack.options.estate.as_ref()?;
        let label = self.rows.selected().map(|line| &line.row.id.entry);
        let entry = estate
            .entries
            .iter()
            .find(|entry| Some(&entry.label) == label);
        let line = entry.and_then(|entry| entry.line);
        Some(match entry.and_then(|entry| entry.unit.as_ref()) {
            Some(unit) if line.is_none() => SourceLine::from(&unit.location()),
            _ => SourceLine {
                file: estate.root.join(estate::FILE_NAME),
                line: line.unwrap_or(1),
            },
        })
    }
}

impl DashboardPage {
    fn catch_up(&mut self, stack: &OpenStack) {
        if std::mem::take(&mut self.is_outdated)
            && let Some(overview) = stack.overview()
        {
            self.list_rows(overview, stack);
            if !self.tabs(stack).contains(&self.tab) {
                self.tab = Tab::Deployment;
            }
        }
    }

    /// Keeps the cursor on its deployment, wherever that is now.
    fn list_rows(&mut self, overview: &Overview, stack: &OpenStack) {
        let at_cursor = self.rows.selected().map(|line| line.row.id.clone());
        (self.widths, self.tally) = Default::default();
        let mut entries = Vec::new();
        for row in &overview.rows {
            let line = DeploymentLine::of(row, overview, stack);
            self.widths.include(&line);
            self.tally.add(&line);
            entries.push(line.into_entry());
        }
        self.rows.replace(entries);
        (self.rows).go_to(|line| Some(&line.row.id) == at_cursor.as_ref());

        let ids: HashSet<_> = overview.rows.iter().map(|row| &row.id).collect();
        self.selection.retain(|id| ids.contains(id));
        let obstacles = overview.obstacles().iter();
        let open = obstacles.filter(|obstacle| !stack.has_accepted(obstacle));
        self.obstacles = open.cloned().collect();
        self.has_stale_obstacles = overview.has_stale_obstacles();
    }

    fn check_can_act(&self, stack: &OpenStack) -> Result<(), Refusal> {
        Refusal::unless(self.rows.selected().is_some() || !self.selection.is_empty())?;
        if stack.jobs.runs(JobKind::plans) || stack.jobs.is_writing() {
            stack.check_idle()?;
        }
        Ok(())
    }

    /// The selected deployments, whatever the filter, or else all that are shown.
    fn chosen(&self) -> Vec<DeploymentId> {
        if self.selection.is_empty() {
            return self.rows.shown().map(|line| line.row.id.clone()).collect();
        }
        let mut ids = Vec::from_iter(self.selection.iter().cloned());
        ids.sort();
        ids
    }

    /// Selects the shown rows that pass the test, unless just those are selected already.
    fn select_or_clear(&mut self, test: impl Fn(&DeploymentLine) -> bool) -> Vec<Command> {
        let passing = self.rows.shown().filter(|line| test(line));
        let wanted: HashSet<_> = passing.map(|line| line.row.id.clone()).collect();
        self.selection = if wanted == self.selection {
            HashSet::new()
        } else {
            wanted
        };
        Vec::new()
    }

    /// Those that have something to show.
    fn tabs(&self, stack: &OpenStack) -> Vec<Tab> {
        let mut tabs = vec![Tab::Deployment];
        if !self.obstacles.is_empty() {
            tabs.push(Tab::Obstacles);
        }
        if stack.standing_commit().is_some() {
            tabs.push(Tab::NextSteps);
        }
        tabs
    }

    fn tab_beside(&self, direction: Direction, stack: &OpenStack) -> Tab {
        let tabs = self.tabs(stack);
        let position = tabs.iter().position(|tab| *tab == self.tab).unwrap_or(0);
        tabs[direction.cycle(position, tabs.len())]
    }

    fn draw_next_tab(&self, stack: &OpenStack, frame: &mut Frame, pane: Rect) {
        let label = match self.tab_beside(Direction::Next, stack) {
            tab if tab == self.tab => return,
            Tab::Deployment => " this row ",
            Tab::Obstacles => " obstacles ",
            Tab::NextSteps => " next steps ",
        };
        pane::corner(
            frame,
            pane,
            vec![Span::styled(" tab", ACCENT), label.into()],
        );
    }

    /// On a narrow screen, the details get what a short table leaves.
    fn areas(&self, area: Rect) -> [Rect; 2] {
        if area.width >= pane::WIDE {
            return pane::list_and_details(area, DETAILS_HEIGHT);
        }
        let most = area.height - DETAILS_HEIGHT.max(area.height / 3);
        let table = (self.rows.len() + TABLE_TRIM).min(most.into()) as u16;
        Layout::vertical([Constraint::Length(table), Constraint::Fill(1)]).areas(area)
    }

    fn title(&self, stack: &OpenStack) -> String {
        let all = counted(self.rows.len(), "deployment");
        if self.filter().is_empty() {
            return format!("{all}, upstream first");
        }
        let filter = stack.cleaner.name(self.filter());
        format!("{} of {all} with \"{filter}\"", self.rows.shown().len())
    }
}

/// The plan if that is what blocks the deployment, and else the start.
fn step_to_look_at(line: &DeploymentLine) -> PageId {
    let is_blocked = line.standing.is_verdict() && !line.standing.is_ready();
    if is_blocked && line.row.findings.manual.is_empty() {
        PageId::Plan
    } else if line.standing == Standing::NotVerified {
        PageId::Verify
    } else {
        PageId::Findings
    }
}

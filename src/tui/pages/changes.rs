//! Step 2: the diff of each file, and the state's moves.

mod file_diff;
mod moves;
mod search;

use std::collections::HashMap;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use self::file_diff::{DiffPane, FileDiff};
use self::moves::{StateMove, state_moves};
use self::search::{Place, Search};
use super::page::Page;
use crate::plan::counted;
use crate::propose::FileChange;
use crate::report::diff::{DiffLine, Mark};
use crate::tui::command::{Command, Offer, offered};
use crate::tui::keymap::{Direction, Intent, Motion};
use crate::tui::questions::FilterQuestion;
use crate::tui::stack::{News, OpenStack, Refusal, SourceLine, StackRequest};
use crate::tui::widgets::rows::{Extent, Scroll};
use crate::tui::widgets::text::draw_message;
use crate::tui::widgets::theme::{ACCENT, CAUTION, DIM};
use crate::tui::widgets::{fit, pane};

const STATUS_WIDTH: usize = 9;
const LISTED_WHEN_NARROW: usize = 4;
/// How many files are compared at a time for a search.
const COMPARED_AT_ONCE: usize = 8;
/// How many rows stay above a match that is scrolled to.
const ABOVE_A_MATCH: usize = 2;
/// The moves that set the width of the first column.
const MEASURED_MOVES: usize = 100;

#[derive(Default)]
pub struct ChangesPage {
    /// A position in the proposal's files. One past the last stands for the state's moves.
    tab: usize,
    /// By tab. `None` until a worker has compared the file.
    diffs: HashMap<usize, Option<FileDiff>>,
    scroll: Scroll,
    search: Search,
    /// Whether a search was begun, which needs the diffs of all files.
    wants_all: bool,
    /// Whether the first match is to be shown once the search is complete.
    seeks_match: bool,
    /// As last drawn.
    is_wide: bool,
}

impl Page for ChangesPage {
    fn offer<'a>(&'a mut self, intent: Intent, stack: &'a OpenStack) -> Offer<'a> {
        match intent {
            Intent::SwitchTab(direction) => offered(move || {
                self.tab = direction.cycle(self.tab, files(stack).len() + 1);
                self.scroll = Scroll::default();
                self.ask_for_diffs(stack)
            }),
            Intent::Filter if stack.analysis.is_some() => offered(|| {
                self.wants_all = true;
                let current = self.filter().to_owned();
                let mut commands = self.ask_for_diffs(stack);
                commands.push(Command::ask(FilterQuestion { current }));
                commands
            }),
            Intent::NextMatch(_) if !self.search.is_on() => {
                Err(Refusal::because("Press / to search the diffs."))
            }
            Intent::NextMatch(direction) => {
                self.search_on(stack);
                Refusal::unless(self.search.count() > 0)?;
                offered(move || {
                    self.go_to_match(direction);
                    Vec::new()
                })
            }
            _ => Err(Refusal::Silent),
        }
    }

    fn go(&mut self, motion: Motion) {
        self.scroll.go(motion);
    }

    fn hear(&mut self, news: &News, stack: &OpenStack) -> Vec<Command> {
        match news {
            // A plan may reveal further secrets and moves.
            News::Analysed(_) | News::Rehearsed => {
                self.tab = self.tab.min(files(stack).len());
                self.diffs.clear();
                self.search = Search::new(self.search.typed());
                if matches!(news, News::Rehearsed) || self.search.is_on() {
                    return self.ask_for_diffs(stack);
                }
                self.wants_all = false;
            }
            News::Diff(diff) => {
                let lines = FileDiff::new(diff.lines.clone());
                self.diffs.insert(diff.file, Some(lines));
                return self.ask_for_diffs(stack);
            }
            _ => {}
        }
        Vec::new()
    }

    fn hear_while_shown(&self, news: &News, _stack: &OpenStack) -> Vec<Command> {
        match news {
            News::Analysed(_) => vec![StackRequest::Diff(self.tab).into()],
            _ => Vec::new(),
        }
    }

    fn enter(&mut self, stack: &OpenStack) -> Vec<Command> {
        self.ask_for_diffs(stack)
    }

    fn guidance(&self, stack: &OpenStack) -> Span<'static> {
        let typed = stack.cleaner.name(self.search.typed());
        if !self.search.is_on() {
            "Press 3 to choose the Terraform binaries.".into()
        } else if !self.is_searched(stack) {
            "Searching…".into()
        } else if self.search.count() == 0 {
            let nothing =
                format!("No diff and no move has \"{typed}\". Press esc to end the search.");
            Span::styled(nothing, CAUTION)
        } else {
            format!("Press n or N for the next or previous \"{typed}\", esc to end the search.")
                .into()
        }
    }

    fn draw(&mut self, stack: &OpenStack, frame: &mut Frame, area: Rect) {
        let Some(analysis) = &stack.analysis else {
            let inside = pane::framed(frame, area, "Changes");
            draw_message(frame, inside, "The stack has not been read.");
            return;
        };
        self.is_wide = area.width >= pane::WIDE;
        self.search_on(stack);
        let files = files(stack);
        let moves = state_moves(stack, analysis);
        let most_listed = LISTED_WHEN_NARROW.max(usize::from(area.height / 5));
        let listed = Constraint::Length((files.len() + 1).min(most_listed) as u16 + 2);
        let [tabs_area, diff_area] = Layout::vertical([listed, Constraint::Fill(1)]).areas(area);
        self.draw_tabs(stack, moves.len(), frame, tabs_area);
        match files.get(self.tab) {
            Some(file) => {
                let inside = pane::framed(frame, diff_area, &stack.cleaner.path(&file.path));
                self.draw_diff(frame, inside);
            }
            None => {
                let inside = pane::framed(frame, diff_area, "Moves in the state");
                self.draw_moves(&moves, stack, frame, inside);
            }
        }
    }

    /// The guidance leads to the next page first.
    fn omits_from_footer(&self, intent: Intent) -> bool {
        intent == Intent::Plan
    }

    fn filter(&self) -> &str {
        self.search.typed()
    }

    fn set_filter(&mut self, filter: &str) {
        self.search = Search::new(filter);
        self.seeks_match = self.search.is_on();
    }

    /// The first removed line from the top of the screen on.
    fn place_to_edit(&self, stack: &OpenStack) -> Option<SourceLine> {
        let file = files(stack)
            .get(self.tab)
            .filter(|file| file.before.is_some())?;
        let lines = self.diff(self.tab).map_or(&[][..], |diff| &diff.lines);
        let mut below = lines.iter().skip(self.top().line);
        let removed = below.find(|line| line.mark == Mark::Removed);
        Some(SourceLine {
            file: file.path.clone(),
            line: removed.and_then(|line| line.number).unwrap_or(1),
        })
    }
}

impl ChangesPage {
    fn diff(&self, tab: usize) -> Option<&FileDiff> {
        self.diffs.get(&tab)?.as_ref()
    }

    /// Asks for the diff that is shown, and for the next few that a search needs.
    fn ask_for_diffs(&mut self, stack: &OpenStack) -> Vec<Command> {
        let count = files(stack).len();
        let searched = (0..count).filter(|tab| self.wants_all && self.diff(*tab).is_none());
        let mut wanted = Vec::from_iter(searched.take(COMPARED_AT_ONCE));
        wanted.extend(Some(self.tab).filter(|tab| *tab < count && !wanted.contains(tab)));
        wanted.retain(|tab| !self.diffs.contains_key(tab));
        self.diffs.extend(wanted.iter().map(|tab| (*tab, None)));
        let request = |tab| StackRequest::Diff(tab).into();
        wanted.into_iter().map(request).collect()
    }

    fn is_searched(&self, stack: &OpenStack) -> bool {
        self.search.next_tab() > files(stack).len()
    }

    /// Searches the diffs that have arrived, and then the moves.
    fn search_on(&mut self, stack: &OpenStack) {
        let Some(analysis) = stack.analysis.as_ref().filter(|_| self.search.is_on()) else {
            return;
        };
        while let Some(Some(diff)) = self.diffs.get(&self.search.next_tab()) {
            // A hunk's header is not shown.
            let shown = |line: &DiffLine| match line.mark {
                Mark::Hunk => String::new(),
                _ => line.text(),
            };
            self.search.add_tab(diff.lines.iter().map(shown));
        }
        if self.search.next_tab() == files(stack).len() {
            let moves = state_moves(stack, analysis);
            let texts = moves.iter().map(|moved| moved.text(&stack.cleaner));
            self.search.add_tab(texts);
        }
        if self.is_searched(stack) && std::mem::take(&mut self.seeks_match) {
            self.go_to_match(Direction::Next);
        }
    }

    /// The first line on the screen.
    fn top(&self) -> Place {
        let (tab, row) = (self.tab, self.scroll.top());
        let rows = self.diff(tab).map(|diff| diff.rows(self.is_wide));
        let line = rows.and_then(|rows| rows.get(row)?.lines().next());
        Place {
            tab,
            line: line.unwrap_or(row),
        }
    }

    fn go_to_match(&mut self, direction: Direction) {
        let Some(Place { tab, line }) = self.search.step(direction, self.top()) else {
            return;
        };
        let row = self.diff(tab).and_then(|diff| {
            let mut rows = diff.rows(self.is_wide).iter();
            rows.position(|row| row.lines().any(|shown| shown == line))
        });
        self.tab = tab;
        self.scroll = Scroll::at(row.unwrap_or(line).saturating_sub(ABOVE_A_MATCH));
    }

    fn draw_tabs(&self, stack: &OpenStack, move_count: usize, frame: &mut Frame, area: Rect) {
        let files = files(stack);
        let title = format!(
            "{} and {}",
            counted(files.len(), "file"),
            counted(move_count, "state move")
        );
        let inside = pane::framed(frame, area, &title);
        if self.search.is_on() {
            pane::corner(frame, area, vec![self.tally(stack)]);
        }
        let line = |tab: usize| {
            let status = match files.get(tab) {
                Some(file) if file.before.is_none() => "new",
                Some(file) if file.after.is_none() => "deleted",
                Some(_) => "changed",
                None if move_count == 0 => "same",
                None => "moved",
            };
            let name = match files.get(tab) {
                Some(file) => stack.cleaner.path(&file.path),
                None => "addresses in the state".to_owned(),
            };
            let matches = match self.search.count_in(tab) {
                0 => String::new(),
                count => format!("  {}", counted(count, "match")),
            };
            let room = usize::from(inside.width) - STATUS_WIDTH - matches.len();
            Line::from(vec![
                Span::styled(fit::padded(status, STATUS_WIDTH), DIM),
                Span::raw(fit::cut_start(&name, room)),
                Span::styled(matches, ACCENT),
            ])
        };
        let length = files.len() + 1;
        let height = usize::from(inside.height);
        let top = self
            .tab
            .saturating_sub(height / 2)
            .min(length.saturating_sub(height));
        let extent = Extent {
            top,
            length,
            cursor: Some(self.tab),
        };
        pane::list(frame, inside, (top..length).map(line), extent);
    }

    fn tally(&self, stack: &OpenStack) -> Span<'static> {
        match (self.search.position(), self.search.count()) {
            _ if !self.is_searched(stack) => Span::styled(" searching… ", DIM),
            (_, 0) => Span::styled(" no match ", CAUTION),
            (Some(position), count) => {
                Span::styled(format!(" match {position} of {count} "), ACCENT)
            }
            (None, count) => Span::styled(format!(" {} ", counted(count, "match")), ACCENT),
        }
    }

    fn draw_diff(&mut self, frame: &mut Frame, inside: Rect) {
        let Some(Some(diff)) = self.diffs.get(&self.tab) else {
            draw_message(frame, inside, "Comparing…");
            return;
        };
        let pane = DiffPane {
            diff,
            tab: self.tab,
            search: &self.search,
            is_wide: self.is_wide,
        };
        pane.draw(frame, inside, &mut self.scroll);
    }

    fn draw_moves(
        &mut self,
        moves: &[StateMove],
        stack: &OpenStack,
        frame: &mut Frame,
        inside: Rect,
    ) {
        if moves.is_empty() {
            let message =
                "No address has to move. The plan may yet find objects that were renamed.";
            draw_message(frame, inside, message);
            return;
        }
        let (cleaner, width) = (&stack.cleaner, usize::from(inside.width));
        let measured = moves.iter().take(MEASURED_MOVES);
        let widest = measured.map(|moved| moved.lines(cleaner)[0].width()).max();
        let column = widest.filter(|column| self.is_wide && *column < width / 2 - 10);
        pane::scrolled(frame, inside, &mut self.scroll, moves, |moved| {
            let place = Place {
                tab: self.tab,
                line: moved.index,
            };
            let lines = match column {
                Some(column) => moved.wide_lines(column, cleaner),
                None => moved.lines(cleaner),
            };
            let wrapped = |line| fit::wrapped(&self.search.highlight(line, 0, place), width, 4);
            lines.into_iter().flat_map(wrapped).collect()
        });
    }
}

fn files(stack: &OpenStack) -> &[FileChange] {
    match &stack.analysis {
        Some(analysis) => &analysis.proposal.files,
        None => &[],
    }
}

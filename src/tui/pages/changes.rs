//! Step 2: the diff of each file, and the state's moves.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Modifier;
use ratatui::text::{Line, Span};

use super::move_text::MoveText;
use super::page::Page;
use crate::migration::{Analysis, DeploymentId};
use crate::plan::counted;
use crate::propose::FileChange;
use crate::propose::moves::Move;
use crate::report::Cleaner;
use crate::report::diff::{DiffLine, Mark};
use crate::tui::command::{Command, Offer, offered};
use crate::tui::keymap::{Intent, Motion};
use crate::tui::stack::{News, OpenStack, Refusal, SourceLine, StackRequest};
use crate::tui::widgets::rows::{Extent, Scroll};
use crate::tui::widgets::text::draw_message;
use crate::tui::widgets::theme::{BAD, BOLD, DIM, GOOD, PLAIN};
use crate::tui::widgets::{fit, pane};

const GUTTER: usize = 7;
const STATUS_WIDTH: usize = 9;
const LISTED_WHEN_NARROW: usize = 4;
const MOST_EVIDENCE: usize = 3;

#[derive(Default)]
pub struct ChangesPage {
    /// A position in the proposal's files. One past the last stands for the state's moves.
    tab: usize,
    /// `None` until a worker has compared the file.
    diff: Option<Arc<[DiffLine]>>,
    scroll: Scroll,
}

struct StateMove<'a> {
    deployment: &'a DeploymentId,
    listed: &'a Move,
}

impl Page for ChangesPage {
    fn offer<'a>(&'a mut self, intent: Intent, stack: &'a OpenStack) -> Offer<'a> {
        match intent {
            Intent::SwitchTab(direction) => offered(move || {
                let tab = direction.cycle(self.tab, files(stack).len() + 1);
                self.show(tab)
            }),
            _ => Err(Refusal::Silent),
        }
    }

    fn go(&mut self, motion: Motion) {
        self.scroll.go(motion);
    }

    fn hear(&mut self, news: &News, stack: &OpenStack) -> Vec<Command> {
        match news {
            News::Analysed(_) => {
                self.tab = self.tab.min(files(stack).len());
                self.diff = None;
            }
            News::Diff(diff) if diff.file == self.tab => self.diff = Some(diff.lines.clone()),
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

    fn enter(&mut self, _stack: &OpenStack) -> Vec<Command> {
        if self.diff.is_some() {
            return Vec::new();
        }
        self.show(self.tab)
    }

    fn guidance(&self, _stack: &OpenStack) -> Span<'static> {
        "Press 3 to choose the Terraform binaries.".into()
    }

    fn draw(&mut self, stack: &OpenStack, frame: &mut Frame, area: Rect) {
        let Some(analysis) = &stack.analysis else {
            let inside = pane::framed(frame, area, "Changes");
            draw_message(frame, inside, "The stack has not been read.");
            return;
        };
        let files = files(stack);
        let moves = state_moves(stack, analysis);
        let layout = if area.width >= pane::WIDE {
            Layout::horizontal([Constraint::Length(48), Constraint::Fill(1)])
        } else {
            let listed = (files.len() + 1).min(LISTED_WHEN_NARROW) as u16;
            Layout::vertical([Constraint::Length(listed + 2), Constraint::Fill(1)])
        };
        let [tabs_area, diff_area] = layout.areas(area);
        self.draw_tabs(stack, moves.len(), frame, tabs_area);
        if let Some(file) = files.get(self.tab) {
            let inside = pane::framed(frame, diff_area, &stack.cleaner.path(&file.path));
            self.draw_diff(frame, inside);
            return;
        }
        let inside = pane::framed(frame, diff_area, "Moves in the state");
        if moves.is_empty() {
            let message =
                "No address has to move. The plan may yet find objects that were renamed.";
            draw_message(frame, inside, message);
            return;
        }
        let names_deployment = analysis.deployments().count() > 1;
        pane::scrolled(frame, inside, &mut self.scroll, &moves, |moved| {
            moved.lines(names_deployment, &stack.cleaner, inside.width.into())
        });
    }

    /// The guidance leads to the next page first.
    fn omits_from_footer(&self, intent: Intent) -> bool {
        intent == Intent::Plan
    }

    /// The first removed line from the top of the screen on.
    fn place_to_edit(&self, stack: &OpenStack) -> Option<SourceLine> {
        let file = files(stack)
            .get(self.tab)
            .filter(|file| file.before.is_some())?;
        let diff = self.diff.as_deref().unwrap_or_default();
        let removed = diff
            .iter()
            .skip(self.scroll.top())
            .find(|line| line.mark == Mark::Removed);
        Some(SourceLine {
            file: file.path.clone(),
            line: removed.and_then(|line| line.number).unwrap_or(1),
        })
    }
}

impl ChangesPage {
    fn show(&mut self, tab: usize) -> Vec<Command> {
        *self = Self {
            tab,
            ..Self::default()
        };
        vec![StackRequest::Diff(tab).into()]
    }

    fn draw_tabs(&self, stack: &OpenStack, move_count: usize, frame: &mut Frame, area: Rect) {
        let files = files(stack);
        let title = format!(
            "{} and {}",
            counted(files.len(), "file"),
            counted(move_count, "state move")
        );
        let inside = pane::framed(frame, area, &title);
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
            Line::from(vec![
                Span::styled(fit::padded(status, STATUS_WIDTH), DIM),
                Span::raw(fit::cut_start(
                    &name,
                    usize::from(inside.width) - STATUS_WIDTH,
                )),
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

    fn draw_diff(&mut self, frame: &mut Frame, inside: Rect) {
        match &self.diff {
            Some(diff) => pane::scrolled(frame, inside, &mut self.scroll, diff, |line| {
                fit::wrapped(&diff_line(line), inside.width.into(), GUTTER + 2)
            }),
            None => draw_message(frame, inside, "Comparing…"),
        }
    }
}

fn files(stack: &OpenStack) -> &[FileChange] {
    match &stack.analysis {
        Some(analysis) => &analysis.proposal.files,
        None => &[],
    }
}

/// The rehearsal's moves while it is current, since they include the pairs that its plans found.
fn state_moves<'a>(stack: &'a OpenStack, analysis: &'a Analysis) -> Vec<StateMove<'a>> {
    let mut all = Vec::new();
    let mut add = |deployment, moves: &'a [Move]| {
        all.extend(moves.iter().map(|listed| StateMove { deployment, listed }));
    };
    if let Some(plans) = stack.current_plans() {
        for deployment in &plans.report.deployments {
            add(&deployment.id, &deployment.moves);
        }
    } else {
        for deployment in analysis.deployments() {
            add(&deployment.id, &deployment.moves.listed);
        }
    }
    all
}

impl StateMove<'_> {
    fn lines(&self, names_deployment: bool, cleaner: &Cleaner, width: usize) -> Vec<Line<'static>> {
        let text = MoveText::of(&self.listed.moved, cleaner);
        let mut from = Line::raw(&text.old);
        if names_deployment {
            from.push_span(Span::styled(
                cleaner.name(&format!("  {}", self.deployment)),
                DIM,
            ));
        }
        let mut lines = vec![
            from,
            Line::styled(format!("  → {}", text.destination()), GOOD),
        ];
        for agreement in self.listed.evidence.iter().take(MOST_EVIDENCE) {
            lines.push(Line::styled(
                format!("    same {}", cleaner.line(agreement)),
                DIM,
            ));
        }
        lines
            .iter()
            .flat_map(|line| fit::wrapped(line, width, 4))
            .collect()
    }
}

fn diff_line(line: &DiffLine) -> Line<'_> {
    let style = match line.mark {
        Mark::Hunk => return Line::styled(format!("{:>1$}", "⋯", GUTTER - 2), DIM),
        Mark::Same => PLAIN,
        Mark::Removed => BAD,
        Mark::Added => GOOD,
    };
    let emphasis = style.add_modifier(Modifier::BOLD | Modifier::UNDERLINED);
    let mut spans = vec![
        Span::styled(format!("{:>5} ", line.number.unwrap_or(0)), DIM),
        Span::styled(line.mark.sign(), style.patch(BOLD)),
    ];
    for (is_changed, text) in &line.parts {
        spans.push(Span::styled(
            text,
            if *is_changed { emphasis } else { style },
        ));
    }
    Line::from(spans)
}

//! Step 2: the diff of each file, and the state's moves.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Modifier;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::theme::{BAD, BOLD, DIM, GOOD, PLAIN};
use super::{fit, pane};
use crate::migration::Analysis;
use crate::propose::moves::Move;
use crate::report::diff::{DiffLine, Mark};
use crate::tui::app::App;

const GUTTER: usize = 7;
const LISTED_WHEN_NARROW: usize = 4;

pub fn draw(app: &mut App, frame: &mut Frame, area: Rect) {
    let Some(analysis) = app.analysis.clone() else {
        let inside = pane::framed(frame, area, "Changes");
        return pane::message(frame, inside, "The stack has not been read.");
    };
    let (files, moves) = (&analysis.proposal.files, moves(app, &analysis));
    let count = files.len() + 1;
    let [list_area, diff_area] = if area.width >= pane::WIDE {
        Layout::horizontal([Constraint::Length(48), Constraint::Fill(1)]).areas(area)
    } else {
        Layout::vertical([
            Constraint::Length(count.min(LISTED_WHEN_NARROW) as u16 + 2),
            Constraint::Fill(1),
        ])
        .areas(area)
    };
    let inside = pane::framed(
        frame,
        list_area,
        &format!(
            "{} and {}",
            crate::plan::counted(files.len(), "file"),
            crate::plan::counted(moves.len(), "state move")
        ),
    );
    let height = usize::from(inside.height);
    let top = app
        .changes
        .index
        .saturating_sub(height / 2)
        .min(count.saturating_sub(height));
    let row = |index: usize| {
        let (name, what) = match files.get(index) {
            Some(file) if file.before.is_none() => (app.cleaner.path(&file.path), "new"),
            Some(file) if file.after.is_none() => (app.cleaner.path(&file.path), "deleted"),
            Some(file) => (app.cleaner.path(&file.path), "changed"),
            None => (
                "addresses in the state".to_owned(),
                if moves.is_empty() { "same" } else { "moved" },
            ),
        };
        let name = fit::cut_start(&name, usize::from(inside.width) - 9);
        (
            Line::from(vec![
                Span::styled(format!("{what:9}"), DIM),
                Span::raw(name),
            ]),
            index == app.changes.index,
        )
    };
    pane::list(
        frame,
        inside,
        (top..count.min(top + height)).map(row).collect(),
        (top, count),
    );

    let title = files
        .get(app.changes.index)
        .map_or("Moves in the state".to_owned(), |file| {
            app.cleaner.path(&file.path)
        });
    let inside = pane::framed(frame, diff_area, &title);
    let (width, cleaner) = (usize::from(inside.width), &app.cleaner);
    match (app.changes.index < files.len(), &app.changes.diff) {
        (true, None) => pane::message(frame, inside, "Comparing…"),
        (true, Some(diff)) => scrolled(frame, inside, &mut app.changes.scroll, diff, |line| {
            fit::wrapped(&diff_line(line), width, GUTTER + 2)
        }),
        (false, _) if moves.is_empty() => pane::message(
            frame,
            inside,
            "No address has to move. The plan may yet find objects that were renamed.",
        ),
        (false, _) => scrolled(
            frame,
            inside,
            &mut app.changes.scroll,
            &moves,
            |(place, listed)| {
                let to = if listed.moved.new_text().is_none() {
                    "dropped".to_owned()
                } else {
                    cleaner.name(&listed.moved.new_text().unwrap_or_default())
                };
                let from = Line::from(vec![
                    Span::raw(cleaner.name(&listed.moved.old_text())),
                    Span::styled(cleaner.name(place), DIM),
                ]);
                let evidence = listed.evidence.iter().take(3).map(|agreement| {
                    Line::styled(format!("    same {}", cleaner.line(agreement)), DIM)
                });
                let lines = [from, Line::styled(format!("  → {to}"), GOOD)]
                    .into_iter()
                    .chain(evidence);
                lines
                    .flat_map(|line| fit::wrapped(&line, width, 4))
                    .collect()
            },
        ),
    }
}

/// The rehearsal's moves while it is current, since they include the pairs that its plans found.
fn moves(app: &App, analysis: &Analysis) -> Vec<(String, Move)> {
    let several = analysis.deployments().count() > 1;
    let tagged = |place: String, moves: &[Move]| {
        let tag = if several {
            format!("  {place}")
        } else {
            String::new()
        };
        moves
            .iter()
            .map(|listed| (tag.clone(), listed.clone()))
            .collect::<Vec<_>>()
    };
    match app.plans.as_ref().filter(|_| app.staleness().is_none()) {
        Some(plans) => plans
            .record
            .deployments
            .iter()
            .flat_map(|w| tagged(w.id.to_string(), &w.moves))
            .collect(),
        None => analysis
            .deployments()
            .flat_map(|w| tagged(w.id.to_string(), &w.moves.listed))
            .collect(),
    }
}

/// Scrolls by item, and lays out only the items that are on the screen.
fn scrolled<T>(
    frame: &mut Frame,
    inside: Rect,
    scroll: &mut crate::tui::rows::Scroll,
    items: &[T],
    lines: impl Fn(&T) -> Vec<Line<'static>>,
) {
    let height = usize::from(inside.height);
    let fitting = |items: &mut dyn Iterator<Item = &T>| {
        let heights = items.scan(0, |used, item| {
            *used += lines(item).len();
            (*used <= height).then_some(())
        });
        heights.count().max(1)
    };
    let last_top = items.len().saturating_sub(fitting(&mut items.iter().rev()));
    let top = scroll.top().min(last_top);
    let page = fitting(&mut items[top..].iter());
    scroll.fit(last_top + page, page);
    frame.render_widget(
        Paragraph::new(
            items[top..]
                .iter()
                .flat_map(&lines)
                .take(height)
                .collect::<Vec<_>>(),
        ),
        inside,
    );
    pane::scrollbar(frame, inside, (top, last_top + height));
}

fn diff_line(line: &DiffLine) -> Line<'static> {
    let style = match line.mark {
        Mark::Hunk => return Line::styled(format!("{:>1$}", "⋯", GUTTER - 2), DIM),
        Mark::Same => PLAIN,
        Mark::Removed => BAD,
        Mark::Added => GOOD,
    };
    let gutter = [
        Span::styled(format!("{:>5} ", line.number.unwrap_or(0)), DIM),
        Span::styled(line.mark.sign(), style.patch(BOLD)),
    ];
    let part = |(is_changed, text): &(bool, String)| {
        Span::styled(
            text.clone(),
            if *is_changed {
                style.add_modifier(Modifier::BOLD | Modifier::UNDERLINED)
            } else {
                style
            },
        )
    };
    gutter
        .into_iter()
        .chain(line.parts.iter().map(part))
        .collect()
}

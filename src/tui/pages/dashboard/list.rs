//! Draws the table of deployments.

use std::collections::HashSet;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::line::{DeploymentLine, style};
use crate::migration::DeploymentId;
use crate::tui::stack::Standing;
use crate::tui::widgets::rows::Rows;
use crate::tui::widgets::theme::{ACCENT, ALARM, BOLD, DIM, PLAIN};
use crate::tui::widgets::{fit, pane};

const GAP: usize = 2;
const MARK_WIDTH: usize = 2;
const TITLES: [&str; 6] = [
    "Deployment",
    "Backend",
    "Release",
    "Findings",
    "Verdict",
    "At risk",
];
const VERDICT_WIDTH: usize = 12;
const AT_RISK_WIDTH: usize = 10;

/// The widths that all rows need, so that scrolling moves no column.
#[derive(Default)]
pub struct Widths {
    name: usize,
    backend: usize,
}

pub struct Table<'a> {
    pub rows: &'a mut Rows<DeploymentLine>,
    pub widths: &'a Widths,
    pub selection: &'a HashSet<DeploymentId>,
    /// The spinner's sign in this frame.
    pub spinner: &'a str,
}

impl Widths {
    pub fn include(&mut self, line: &DeploymentLine) {
        self.name = self.name.max(line.name.width());
        self.backend = self.backend.max(line.backend.width());
    }

    fn columns(&self, whole: usize) -> [usize; 6] {
        let mut columns = TITLES.map(str::len);
        columns[1] = columns[1].max(self.backend.min(10));
        columns[4] = VERDICT_WIDTH;
        columns[5] = AT_RISK_WIDTH;
        let others: usize = columns[1..].iter().map(|width| width + GAP).sum();
        let room = whole.saturating_sub(MARK_WIDTH + others);
        columns[0] = columns[0].max(self.name).min(room);
        // What the names leave goes to the last column.
        columns[5] += room - columns[0];
        columns
    }
}

impl Table<'_> {
    pub fn draw(self, frame: &mut Frame, inside: Rect) {
        let [titles_area, rows_area] =
            Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(inside);
        let columns = self.widths.columns(inside.width.into());
        let titles = TITLES.map(|title| (title.to_owned(), DIM));
        frame.render_widget(cells(false, titles, columns), titles_area);

        self.rows.fit(rows_area.height.into());
        let names: Vec<String> = self.rows.window().map(|line| line.name.clone()).collect();
        let lines = self.rows.window().map(|line| {
            let is_selected = self.selection.contains(&line.row.id);
            let name = shortened(&line.name, columns[0], &names);
            let texts = [
                (name, if is_selected { BOLD } else { PLAIN }),
                (line.backend.clone(), DIM),
                (line.release.clone(), PLAIN),
                findings(line),
                (verdict(line.standing, self.spinner), style(line.standing)),
                at_risk(line),
            ];
            cells(is_selected, texts, columns)
        });
        pane::list(frame, rows_area, lines, self.rows.extent());
    }
}

fn cells(is_selected: bool, texts: [(String, Style); 6], columns: [usize; 6]) -> Line<'static> {
    let mut line = Line::from(Span::styled(if is_selected { "● " } else { "  " }, ACCENT));
    for ((text, style), width) in texts.into_iter().zip(columns) {
        let text = fit::padded(&fit::cut_end(&text, width), width + GAP);
        line.push_span(Span::styled(text, style));
    }
    line
}

/// The end of an id tells most, unless another on the screen ends alike.
fn shortened(name: &str, width: usize, names: &[String]) -> String {
    let short = fit::cut_start(name, width);
    let is_alike = |other: &String| other != name && fit::cut_start(other, width) == short;
    if names.iter().any(is_alike) {
        fit::distinct(name, width, names)
    } else {
        short
    }
}

/// The number of all findings, and after `!` of those that have to be fixed by hand.
fn findings(line: &DeploymentLine) -> (String, Style) {
    let findings = &line.row.findings;
    match (findings.total(), findings.manual.len()) {
        (0, _) => ("none".into(), DIM),
        (total, 0) => (total.to_string(), PLAIN),
        (total, manual) => (format!("{total} !{manual}"), ALARM),
    }
}

fn verdict(standing: Standing, spinner: &str) -> String {
    match standing {
        Standing::Planning => format!("{spinner} {standing}"),
        Standing::Migrated => format!("✓ {standing}"),
        _ => standing.to_string(),
    }
}

fn at_risk(line: &DeploymentLine) -> (String, Style) {
    match &line.at_risk {
        Some(objects) => (objects.clone(), ALARM),
        None if line.standing.is_verdict() && line.standing != Standing::Failed => {
            ("none".into(), DIM)
        }
        None => (String::new(), PLAIN),
    }
}

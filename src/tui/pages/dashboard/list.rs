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

const MOST_BACKEND_WIDTH: usize = 10;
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

/// What all rows need, so that scrolling moves no column.
#[derive(Default)]
pub struct Widths {
    name: usize,
    backend: usize,
    /// The folders with which every id starts. `None` before the first row.
    shared_start: Option<String>,
}

/// The layout for one width of the screen.
struct Columns<'a> {
    widths: [usize; 6],
    gap: usize,
    /// It is left out of the ids, and stands above them.
    shared_start: &'a str,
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
        let start = self.shared_start.get_or_insert_with(|| line.name.clone());
        while !(start.is_empty() || start.ends_with('/') && line.name.starts_with(&**start)) {
            start.pop();
        }
    }

    /// Long ids first get the gaps between the columns, and then lose the start that they share.
    fn columns(&self, whole: usize) -> Columns<'_> {
        let mut widths = TITLES.map(str::len);
        widths[1] = widths[1].max(self.backend.min(MOST_BACKEND_WIDTH));
        widths[4] = VERDICT_WIDTH;
        widths[5] = AT_RISK_WIDTH;
        let others = MARK_WIDTH + widths[1..].iter().sum::<usize>();
        let room = |gap: usize| whole.saturating_sub(others + gap * (widths.len() - 1));
        let gap = if self.name <= room(2) { 2 } else { 1 };
        let room = room(gap);
        let shared_start = self.shared_start.as_deref().filter(|_| self.name > room);
        widths[0] = widths[0].max(self.name).min(room);
        // What the ids leave goes to the last column.
        widths[5] += room - widths[0];
        Columns {
            widths,
            gap,
            shared_start: shared_start.unwrap_or_default(),
        }
    }
}

impl Table<'_> {
    pub fn draw(self, frame: &mut Frame, inside: Rect) {
        let [titles_area, rows_area] =
            Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(inside);
        let columns = self.widths.columns(inside.width.into());
        let mut titles = TITLES.map(|title| (title.to_owned(), DIM));
        if !columns.shared_start.is_empty() {
            titles[0].0 =
                fit::cut_start(&format!("In {}", columns.shared_start), columns.widths[0]);
        }
        frame.render_widget(columns.line(false, titles), titles_area);

        self.rows.fit(rows_area.height.into());
        let own_part = |line: &DeploymentLine| line.name[columns.shared_start.len()..].to_owned();
        let names: Vec<String> = self.rows.window().map(own_part).collect();
        let lines = self.rows.window().zip(&names).map(|(line, name)| {
            let is_selected = self.selection.contains(&line.row.id);
            let name = shortened(name, columns.widths[0], &names);
            let texts = [
                (name, if is_selected { BOLD } else { PLAIN }),
                (line.backend.clone(), DIM),
                (line.release.clone(), PLAIN),
                findings(line),
                (verdict(line.standing, self.spinner), style(line.standing)),
                at_risk(line),
            ];
            columns.line(is_selected, texts)
        });
        pane::list(frame, rows_area, lines, self.rows.extent());
    }
}

impl Columns<'_> {
    fn line(&self, is_selected: bool, texts: [(String, Style); 6]) -> Line<'static> {
        let mut line = Line::from(Span::styled(if is_selected { "● " } else { "  " }, ACCENT));
        for ((text, style), width) in texts.into_iter().zip(self.widths) {
            let text = fit::padded(&fit::cut_end(&text, width), width + self.gap);
            line.push_span(Span::styled(text, style));
        }
        line
    }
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

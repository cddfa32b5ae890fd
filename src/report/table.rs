//! Styles and aligned rows for a terminal or a log.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::plan::Verdict;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
/// Lists that need no decision are cut after this many lines; `--json` and the runbook have them whole.
const LONGEST_LIST: usize = 25;

pub fn colour(verdict: Option<Verdict>) -> Style {
    let colour = match verdict {
        Some(Verdict::Safe) => AnsiColor::Green,
        Some(Verdict::NeedsReview) => AnsiColor::Yellow,
        Some(Verdict::DataAtRisk) | None => AnsiColor::Red,
    };
    colour.on_default().bold()
}

/// Indented rows whose cells line up. Only the last cell may hold styles.
pub fn table(rows: Vec<Vec<String>>) -> String {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.width().max(*width);
        }
    }
    let mut out = String::new();
    for row in &rows {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(&widths) {
            line += &format!("  {cell}{}", " ".repeat(width - cell.width()));
        }
        out += line.trim_end();
        out.push('\n');
    }
    out
}

/// A table of the first rows, and how many more there are.
pub fn short_table(mut rows: Vec<Vec<String>>) -> String {
    let rest = rows.len().saturating_sub(LONGEST_LIST);
    rows.truncate(LONGEST_LIST);
    let mut out = table(rows);
    if rest > 0 {
        out += &format!("  and {rest} more\n");
    }
    out
}

//! Draws the rows of the Findings page.

use std::collections::HashSet;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::propose::{Finding, Resolution};
use crate::report::findings;
use crate::tui::finding_list::FindingRow;
use crate::tui::pages::move_text::MoveText;
use crate::tui::stack::OpenStack;
use crate::tui::widgets::rows::Rows;
use crate::tui::widgets::theme::{ALARM, BOLD, CAUTION, DIM, GOOD, PLAIN};
use crate::tui::widgets::{fit, pane};

const ARROW: &str = " → ";
const SELECTION_MARK_WIDTH: usize = 1;
const LEAST_OLD_WIDTH: usize = 6;

/// A row's cleaned text, before it is fitted into columns.
enum RowText<'a> {
    Heading(&'a str),
    OldAndNew {
        old: String,
        new: String,
        is_selected: bool,
        is_undone_by_kops: bool,
    },
    Finding {
        finding: &'a Finding,
        place: String,
    },
}

/// The columns, sized for the rows that are on the screen.
#[derive(Default)]
struct Columns {
    olds: Vec<String>,
    news: Vec<String>,
    old_width: usize,
    /// For the old name and the new one together.
    room: usize,
    place_width: usize,
    whole_width: usize,
}

/// Returns the place of the new name in the row under the cursor.
pub fn draw(
    rows: &Rows<FindingRow>,
    selection: &HashSet<String>,
    stack: &OpenStack,
    frame: &mut Frame,
    inside: Rect,
) -> Rect {
    let texts: Vec<RowText> = rows
        .window()
        .map(|row| RowText::of(row, selection, stack))
        .collect();
    let columns = Columns::fitting(&texts, inside.width.into());
    let lines = texts.iter().map(|text| columns.line(text, stack));
    pane::list(frame, inside, lines, rows.extent());

    let line = rows.extent().cursor_line().unwrap_or(0);
    let old_width = match texts.get(line) {
        Some(RowText::OldAndNew { new, .. }) => columns.old_width_beside(new),
        _ => columns.old_width,
    };
    let start = (SELECTION_MARK_WIDTH + old_width + ARROW.width()) as u16;
    Rect::new(
        inside.x + start,
        inside.y + line as u16,
        inside.width + 1 - start,
        1,
    )
}

impl<'a> RowText<'a> {
    fn of(row: &'a FindingRow, selection: &HashSet<String>, stack: &OpenStack) -> Self {
        let cleaner = &stack.cleaner;
        match row {
            FindingRow::Heading(title) => Self::Heading(title),
            FindingRow::Rename(rename) => Self::OldAndNew {
                old: cleaner.name(&rename.key),
                new: cleaner.name(&stack.new_name(rename)),
                is_selected: selection.contains(&rename.key),
                is_undone_by_kops: stack.kops_undoes_choice(rename),
            },
            FindingRow::Move(listed) => {
                let text = MoveText::of(&listed.moved, cleaner);
                Self::OldAndNew {
                    new: text.short_destination().to_owned(),
                    old: text.old,
                    is_selected: false,
                    is_undone_by_kops: false,
                }
            }
            FindingRow::Finding(finding) => Self::Finding {
                finding,
                place: findings::place(&finding.location, cleaner),
            },
        }
    }
}

impl Columns {
    fn fitting(texts: &[RowText], width: usize) -> Self {
        let mut columns = Self {
            whole_width: width,
            ..Self::default()
        };
        let mut places = Vec::new();
        for text in texts {
            match text {
                RowText::Heading(_) => {}
                RowText::OldAndNew { old, new, .. } => {
                    columns.olds.push(old.clone());
                    columns.news.push(new.clone());
                }
                RowText::Finding { place, .. } => places.push(place),
            }
        }
        let room = width - SELECTION_MARK_WIDTH - ARROW.width();
        let least_new_width = fit::widest(&columns.news).min(room * 2 / 3);
        columns.old_width = fit::widest(&columns.olds).min(room - least_new_width);
        columns.room = room;
        columns.place_width = fit::widest(places).min(room / 3);
        columns
    }

    /// A new name that is too long for its column takes room from the old one.
    fn old_width_beside(&self, new: &str) -> usize {
        let needed = new.width().min(fit::own_name(new).width() + 1);
        let left = self.room.saturating_sub(needed);
        self.old_width.min(left.max(LEAST_OLD_WIDTH))
    }

    fn line(&self, text: &RowText, stack: &OpenStack) -> Line<'static> {
        match text {
            RowText::Heading(title) => Line::styled((*title).to_owned(), BOLD),
            RowText::OldAndNew {
                old,
                new,
                is_selected,
                is_undone_by_kops,
            } => {
                let mark = match (is_selected, is_undone_by_kops) {
                    (true, _) => Span::styled("●", BOLD),
                    (false, true) => Span::styled("!", ALARM),
                    (false, false) => Span::raw(" "),
                };
                let style = if *is_undone_by_kops { ALARM } else { GOOD };
                let old_width = self.old_width_beside(new);
                let old = fit::distinct(old, old_width, &self.olds);
                Line::from(vec![
                    mark,
                    Span::raw(fit::padded(&old, old_width)),
                    Span::styled(ARROW, DIM),
                    Span::styled(fit::distinct(new, self.room - old_width, &self.news), style),
                ])
            }
            RowText::Finding { finding, place } => {
                let mark = fix_mark(finding, stack);
                let place = fit::padded(
                    &fit::cut_start(place, self.place_width),
                    self.place_width + 2,
                );
                let room = self
                    .whole_width
                    .saturating_sub(mark.width() + place.width());
                let message = fit::cut_end(&stack.cleaner.line(&finding.message), room);
                Line::from(vec![mark, Span::styled(place, DIM), Span::raw(message)])
            }
        }
    }
}

fn fix_mark(finding: &Finding, stack: &OpenStack) -> Span<'static> {
    if stack.options.decisions.accepts(finding) {
        return Span::styled(" [x] ", GOOD);
    }
    match finding.fix {
        Resolution::Offered => Span::styled(" [ ] ", CAUTION),
        Resolution::Manual => Span::styled(" ! ", ALARM),
        Resolution::Automatic | Resolution::Note => Span::styled(" ", PLAIN),
    }
}

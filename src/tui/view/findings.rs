//! Step 1: the offending names with their proposals, then the other findings.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::pane::{self, Text};
use super::theme::{ALARM, BOLD, CAUTION, DIM, GOOD, PLAIN};
use super::{fit, prompt};
use crate::migration::Analysis;
use crate::propose::{Finding, Rename, Resolution};
use crate::report::{findings, words};
use crate::syntax::Location;
use crate::tui::app::{App, Question};
use crate::tui::items::{self, Item};

const DETAILS_HEIGHT: u16 = 8;
const MOST_REFERENCES: usize = 200;
const ARROW: &str = " → ";

pub fn draw(app: &mut App, frame: &mut Frame, area: Rect) {
    let Some(analysis) = app.analysis.clone() else {
        let inside = pane::framed(frame, area, "Findings");
        return pane::message(
            frame,
            inside,
            if app.problem.is_some() {
                "The stack could not be read."
            } else {
                "Reading the stack…"
            },
        );
    };
    if app.findings.is_empty() {
        let inside = pane::framed(frame, area, "Findings");
        let mut text = Text::default();
        text.line("")
            .styled(
                format!("Nothing stands in the way of {}.", analysis.target),
                BOLD.patch(GOOD),
            )
            .gap();
        text.plain("No name has to change and no file has to be rewritten. A plan shows whether the state agrees with the files.");
        return text.draw(frame, inside, "");
    }
    let [list_area, details_area] = pane::list_and_details(area, DETAILS_HEIGHT);
    let title = match app.findings.filter() {
        "" => format!("What stands in the way of {}", analysis.target),
        filter => format!(
            "{} with \"{}\"",
            crate::plan::counted(app.findings.shown().len(), "finding"),
            app.cleaner.name(filter)
        ),
    };
    let inside = pane::framed(frame, list_area, &title);
    app.findings.fit(inside.height.into());
    list(app, &analysis, frame, inside);
    let inside = pane::framed(frame, details_area, "Why");
    details(app).draw(frame, inside, "o shows all");
}

fn list(app: &App, analysis: &Analysis, frame: &mut Frame, inside: Rect) {
    let pair = |item: &Item| match item {
        Item::Rename(index) => {
            let rename = &analysis.proposal.renames[*index];
            Some((
                app.cleaner.name(&rename.key),
                app.cleaner.name(&app.new_name(rename)),
            ))
        }
        Item::Move(listed) if listed.moved.new_text().is_none() => Some((
            app.cleaner.name(&listed.moved.old_text()),
            "dropped".to_owned(),
        )),
        Item::Move(listed) => Some((
            app.cleaner.name(&listed.moved.old_text()),
            app.cleaner.name(without_shared_start(
                &listed.moved.old_text(),
                &listed.moved.new_text().unwrap_or_default(),
            )),
        )),
        _ => None,
    };
    let (olds, news): (Vec<String>, Vec<String>) = app
        .findings
        .window()
        .filter_map(|(item, _)| pair(item))
        .unzip();
    let widest = |names: &[String]| names.iter().map(|name| name.width()).max().unwrap_or(0);
    let room = usize::from(inside.width) - 1 - ARROW.width();
    let old_width = widest(&olds).min(room - widest(&news).min(room * 2 / 5));
    let places: Vec<String> = (app.findings.window())
        .filter_map(|(item, _)| {
            if let Item::Finding(finding) = item {
                Some(findings::place(&finding.location, &app.cleaner))
            } else {
                None
            }
        })
        .collect();
    let place_width = widest(&places).min(room / 3);

    let row = |item: &Item| match (item, pair(item)) {
        (Item::Heading(title), _) => Line::styled(title.clone(), BOLD),
        (Item::Finding(finding), _) => finding_row(app, finding, place_width, inside.width.into()),
        (_, pair) => {
            let (old, new) = pair.unwrap_or_default();
            let is_selected = matches!(item, Item::Rename(index) if app.selection.contains(&analysis.proposal.renames[*index].key));
            Line::from(vec![
                Span::styled(if is_selected { "●" } else { " " }, BOLD),
                Span::raw(fit::padded(
                    &fit::distinct(&old, old_width, &olds),
                    old_width,
                )),
                Span::styled(ARROW, DIM),
                Span::styled(fit::distinct(&new, room - old_width, &news), GOOD),
            ])
        }
    };
    pane::list(
        frame,
        inside,
        app.findings
            .window()
            .map(|(item, at)| (row(item), at))
            .collect(),
        app.findings.extent(),
    );
    if let Some(typing) = app
        .prompt
        .as_ref()
        .filter(|prompt| matches!(prompt.question, Question::Name(_)))
    {
        let line = app
            .findings
            .window()
            .position(|(_, is_selected)| is_selected)
            .unwrap_or(0) as u16;
        let start = (1 + old_width + ARROW.width()) as u16;
        prompt::field(
            app,
            typing,
            frame,
            Rect::new(
                inside.x + start,
                inside.y + line,
                inside.width + 1 - start,
                1,
            ),
        );
    }
}

/// The new address, less the module and type where they stay.
pub fn without_shared_start<'a>(from: &str, to: &'a str) -> &'a str {
    from.rsplit_once('.')
        .and_then(|(head, _)| to.strip_prefix(head)?.strip_prefix('.'))
        .unwrap_or(to)
}

fn finding_row(app: &App, finding: &Finding, place_width: usize, width: usize) -> Line<'static> {
    let (mark, style) = match finding.fix {
        _ if app.has_taken(finding) => (" [x] ", GOOD),
        Resolution::Offered => (" [ ] ", CAUTION),
        Resolution::Manual => (" ! ", ALARM),
        Resolution::Automatic | Resolution::Note => (" ", PLAIN),
    };
    let place = fit::padded(
        &fit::cut_start(
            &findings::place(&finding.location, &app.cleaner),
            place_width,
        ),
        place_width + 2,
    );
    let message = fit::cut_end(
        &app.cleaner.line(&finding.message),
        width.saturating_sub(mark.len() + place.width()),
    );
    Line::from(vec![
        Span::styled(mark, style),
        Span::styled(place, DIM),
        Span::raw(message),
    ])
}

pub fn details(app: &App) -> Text {
    let mut text = Text::default();
    match (
        app.findings.selected(),
        app.selected_rename(),
        &app.analysis,
    ) {
        (_, Some(rename), Some(analysis)) => rename_details(&mut text, app, analysis, rename),
        (Some(Item::Move(listed)), ..) => {
            text.styled(app.cleaner.name(&listed.moved.old_text()), BOLD);
            text.plain(if listed.moved.new_text().is_none() {
                "is dropped".to_owned()
            } else {
                format!(
                    "moves to {}",
                    app.cleaner
                        .name(&listed.moved.new_text().unwrap_or_default())
                )
            });
            text.plain(format!("in the state alone, since {}.", listed.cause));
        }
        (Some(Item::Finding(finding)), ..) => {
            source(&mut text, app, &finding.location);
            text.styled(words::sentence(&app.cleaner.lines(&finding.message)), BOLD)
                .plain(app.cleaner.lines(&finding.remedy));
            text.styled(format!("{}: {}", finding.rule, finding.rule.reason), DIM);
        }
        _ => {
            text.plain("No row has this text. Press esc to clear the filter.");
        }
    }
    text
}

fn rename_details(text: &mut Text, app: &App, analysis: &Analysis, rename: &Rename) {
    source(text, app, &rename.location);
    text.plain(format!(
        "{} It becomes {}.",
        words::sentence(rename.why),
        app.cleaner.name(&app.new_name(rename))
    ));
    if let Some(noun) = items::holds(analysis, rename) {
        text.styled(
            format!("The state moves with it, or this {noun} would be destroyed."),
            CAUTION,
        );
    }
    match rename.references.len() {
        0 => text.styled("Nothing refers to it.", DIM),
        count => text.styled(
            format!("{} will follow:", crate::plan::counted(count, "reference")),
            DIM,
        ),
    };
    rename
        .references
        .iter()
        .take(MOST_REFERENCES)
        .for_each(|reference| source(text, app, reference));
}

fn source(text: &mut Text, app: &App, location: &Location) {
    let place = Span::styled(
        format!("{}  ", findings::place(location, &app.cleaner)),
        DIM,
    );
    text.hanging(
        vec![
            place,
            Span::raw(app.cleaner.line(location.excerpt().trim())),
        ],
        2,
    );
}

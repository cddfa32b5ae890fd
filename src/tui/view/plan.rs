//! Step 4: the three plans, with what puts data at risk first.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::pane::{self, Text};
use super::theme::{self, ALARM, BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, REVERSED};
use super::{activity, fit};
use crate::migration::{Outcome, PlanKind, Refresh};
use crate::plan::{AttributeChange, Row, Verdict};
use crate::report::words;
use crate::tui::app::{App, Plans};
use crate::tui::items::PlanItem;

const DETAILS_HEIGHT: u16 = 7;

pub fn draw(app: &mut App, frame: &mut Frame, area: Rect) {
    let [tabs_area, area] =
        Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(area);
    tabs(app, frame, tabs_area);
    if app.is_planning(app.plan_tab) {
        return activity::draw(app, frame, area);
    }
    let has_rows = app.plans.as_ref().is_some_and(|plans| {
        !plans.rows[app.plan_tab as usize].is_empty() && plans.trouble(app.plan_tab).is_none()
    });
    let details_height = if has_rows {
        DETAILS_HEIGHT.max(area.height / 3)
    } else {
        0
    };
    let [plans_area, details_area] =
        Layout::vertical([Constraint::Fill(1), Constraint::Length(details_height)]).areas(area);
    let has_other = app.plan_tab != PlanKind::Migrated
        || app
            .plans
            .as_ref()
            .is_some_and(|plans| plans.worst(PlanKind::Today).is_some());
    if area.width >= pane::WIDE && app.plans.is_some() && has_other {
        let [left, right] = Layout::horizontal([Constraint::Fill(1); 2]).areas(plans_area);
        one_plan(
            app,
            frame,
            left,
            if app.plan_tab == PlanKind::WithoutMoves {
                app.plan_tab
            } else {
                PlanKind::Today
            },
        );
        one_plan(app, frame, right, PlanKind::Migrated);
    } else {
        one_plan(app, frame, plans_area, app.plan_tab);
    }
    if has_rows {
        let inside = pane::framed(frame, details_area, "Why");
        details(app).draw(frame, inside, "enter shows all");
    }
}

fn tabs(app: &App, frame: &mut Frame, area: Rect) {
    let tab = |kind: PlanKind| {
        let worst = app
            .plans
            .as_ref()
            .filter(|_| !app.is_planning(kind))
            .and_then(|plans| Some((plans, plans.worst(kind)?.1)));
        let (summary, style) = match worst
            .map(|(plans, outcome)| (plans.rows[kind as usize].len(), outcome.assessment()))
        {
            None if kind == PlanKind::Today && app.plans.is_some() && !app.is_planning(kind) => {
                (": no plan".to_owned(), DIM)
            }
            None => (String::new(), PLAIN),
            Some((_, None)) => (": failed".to_owned(), ALARM),
            Some((0, Some(_))) => (": no changes".to_owned(), GOOD),
            Some((count, Some(assessment))) => (
                format!(": {}", crate::plan::counted(count, "change")),
                theme::of(Some(assessment.verdict)),
            ),
        };
        if kind == app.plan_tab {
            Span::styled(
                format!("[{kind}{summary}]"),
                style.patch(BOLD).patch(REVERSED),
            )
        } else {
            Span::styled(format!(" {kind}{summary} "), style)
        }
    };
    frame.render_widget(
        std::iter::once(Span::raw(" "))
            .chain(<PlanKind as strum::IntoEnumIterator>::iter().map(tab))
            .collect::<Line>(),
        area,
    );
}

fn one_plan(app: &mut App, frame: &mut Frame, area: Rect, kind: PlanKind) {
    let binary = app.plans.as_ref().and_then(|plans| {
        if kind == PlanKind::Today {
            plans.record.today.as_ref()
        } else {
            Some(&plans.record.target)
        }
    });
    let what = match kind {
        PlanKind::Today => "files and state as they are",
        PlanKind::WithoutMoves => "new files, state as it is",
        PlanKind::Migrated => "new files, moved state",
    };
    let title = binary.map_or("Plan".to_owned(), |binary| format!("{binary}: {what}"));
    let inside = pane::framed(frame, area, &title);
    let Some((plans, (workspace, outcome))) = app
        .plans
        .as_ref()
        .and_then(|plans| Some((plans, plans.worst(kind)?)))
    else {
        return pane::message(
            frame,
            inside,
            match (&app.plans, kind) {
                (None, _) => "Nothing has been planned.",
                (Some(_), PlanKind::Today)
                    if app
                        .analysis
                        .as_ref()
                        .is_some_and(|analysis| analysis.files_release() == analysis.target) =>
                {
                    "The files are already written for the target, so no older Terraform can plan them. The plan without the moves shows the stack as it is."
                }
                (Some(_), PlanKind::Today) => {
                    "There is no plan for today: no binary at hand reads both these files and this state."
                }
                (Some(_), _) => "This plan has not been made. Press p to plan.",
            },
        );
    };
    let mut text = banner(app, plans, kind, workspace, outcome);
    if let Outcome::Failed(trouble) = outcome {
        text.gap().plain(app.cleaner.lines(&trouble.to_string()));
        let offers_skipping = trouble
            .failure
            .as_ref()
            .is_some_and(|failure| failure.without_refresh)
            && app.options.refresh == Refresh::Live;
        text.gap().styled(
            if offers_skipping {
                "Press R, then p, to plan without contacting the infrastructure."
            } else {
                ""
            },
            BOLD,
        );
        return text.draw(frame, inside, "…");
    }
    if plans.rows[kind as usize].is_empty() {
        kept(&mut text, app, plans, kind, inside.width.into());
        return text.draw(frame, inside, "the runbook lists all");
    }
    let [banner_area, list_area] = Layout::vertical([
        Constraint::Length(text.height(inside.width)),
        Constraint::Fill(1),
    ])
    .areas(inside);
    text.draw(frame, banner_area, "");
    app.plans
        .iter_mut()
        .for_each(|plans| plans.rows[kind as usize].fit(list_area.height.into()));
    app.plans
        .iter()
        .for_each(|plans| list(app, plans, frame, list_area, kind));
}

fn banner(app: &App, plans: &Plans, kind: PlanKind, workspace: usize, outcome: &Outcome) -> Text {
    let record = &plans.record;
    let place = match record.deployments.len() {
        1 => String::new(),
        count
            if outcome
                .assessment()
                .is_some_and(|assessment| assessment.rows.is_empty()) =>
        {
            format!(" in {count} workspaces")
        }
        _ => format!(
            " in {}",
            app.cleaner
                .name(&record.deployments[workspace].id.to_string())
        ),
    };
    let verdict = if kind == PlanKind::Migrated {
        record.verdict()
    } else {
        outcome.assessment().map(|assessment| assessment.verdict)
    };
    let badge = if app.staleness().is_some() {
        theme::badge("stale", CAUTION)
    } else {
        theme::verdict(verdict)
    };
    let mut text = Text::default();
    text.hanging(
        vec![
            badge,
            Span::styled(format!(" {}{place}", words::headline(outcome)), BOLD),
        ],
        1,
    );
    let obstacles = record.open_obstacles().count();
    if kind == PlanKind::Migrated && obstacles > 0 {
        text.styled(
            format!(
                "Step 5 lists {} besides.",
                crate::plan::counted(obstacles, "obstacle")
            ),
            CAUTION,
        );
    }
    let filter = plans.rows[kind as usize].filter();
    if !filter.is_empty() {
        text.styled(
            format!(
                "{} with \"{}\"",
                crate::plan::counted(plans.rows[kind as usize].shown().len(), "row"),
                app.cleaner.name(filter)
            ),
            DIM,
        );
    }
    text
}

/// An empty plan shows what it leaves alone.
fn kept(text: &mut Text, app: &App, plans: &Plans, kind: PlanKind, width: usize) {
    const MOST: usize = 60;
    let holders: Vec<_> = plans
        .record
        .deployments
        .iter()
        .flat_map(|workspace| &workspace.data)
        .take(MOST)
        .collect();
    let name = |holder: &&crate::migration::DataResource| {
        app.cleaner.name(&if kind == PlanKind::Migrated {
            holder.new_address.to_string()
        } else {
            holder.address.to_string()
        })
    };
    let names: Vec<String> = holders.iter().map(name).collect();
    let ids: Vec<String> = holders
        .iter()
        .map(|holder| {
            fit::cut_end(
                &app.cleaner
                    .line(holder.new_id.as_deref().unwrap_or_default()),
                width / 3,
            )
        })
        .collect();
    let widest = |texts: &[String]| texts.iter().map(|text| text.width()).max().unwrap_or(0);
    let name_width = widest(&names).min(width - widest(&ids) - 7);
    if !holders.is_empty() {
        text.gap().plain("Whatever holds data keeps its id:");
    }
    for (name, id) in names.iter().zip(&ids) {
        let name = fit::padded(&fit::distinct(name, name_width, &names), name_width + 2);
        text.line(vec![
            Span::styled("keep ", GOOD),
            Span::raw(name),
            Span::styled(id.clone(), DIM),
        ]);
    }
}

fn list(app: &App, plans: &Plans, frame: &mut Frame, inside: Rect, kind: PlanKind) {
    let rows = &plans.rows[kind as usize];
    let window: Vec<(PlanItem, &Row, bool)> = rows
        .window()
        .filter_map(|(item, at)| Some((*item, item.row(&plans.record)?, at)))
        .collect();
    let width = usize::from(inside.width);
    let facts = |(item, row, _): &(PlanItem, &Row, bool)| {
        let place = (plans.record.deployments.len() > 1).then(|| {
            app.cleaner
                .name(&plans.record.deployments[item.workspace].id.to_string())
        });
        let id = row
            .id
            .as_ref()
            .map(|id| fit::cut_end(&app.cleaner.line(id), (width / 6).max(12)));
        let holds_data = row.holds.is_some();
        [
            place,
            id.filter(|_| holds_data),
            row.size.as_ref().map(|size| app.cleaner.line(size)),
        ]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ")
    };
    let (names, facts): (Vec<String>, Vec<String>) = window
        .iter()
        .map(|entry| (app.cleaner.name(&entry.1.subject.to_string()), facts(entry)))
        .unzip();
    let widest = |texts: &[String]| texts.iter().map(|text| text.width()).max().unwrap_or(0);
    let marks = if kind == PlanKind::Migrated
        && window.iter().any(|(_, row, _)| row.risk != Verdict::Safe)
    {
        4
    } else {
        0
    };
    let name_width =
        widest(&names).min(width.saturating_sub(marks + 10 + widest(&facts).min(width / 2)));
    let line = |(((item, row, at), name), facts): ((&(PlanItem, &Row, bool), &String), &String)| {
        let mark = match row.risk {
            _ if marks == 0 => "",
            Verdict::Safe => "    ",
            _ if plans.is_open(*item, row) => "[ ] ",
            _ => "[x] ",
        };
        let action = if row.risk == Verdict::DataAtRisk {
            row.action.to_string().to_uppercase()
        } else {
            row.action.to_string()
        };
        let spans = vec![
            Span::raw(mark),
            Span::styled(
                format!("{action:9}"),
                if row.risk == Verdict::Safe {
                    PLAIN
                } else {
                    theme::of(Some(row.risk))
                },
            ),
            Span::raw(fit::padded(
                &fit::distinct(name, name_width, &names),
                name_width + 1,
            )),
            Span::styled(facts.clone(), DIM),
        ];
        (Line::from(spans), *at && kind == app.plan_tab)
    };
    pane::list(
        frame,
        inside,
        window.iter().zip(&names).zip(&facts).map(line).collect(),
        rows.extent(),
    );
}

pub fn details(app: &App) -> Text {
    let mut text = Text::default();
    let Some((plans, (item, row))) = app
        .plans
        .as_ref()
        .and_then(|plans| Some((plans, plans.selected(app.plan_tab)?)))
    else {
        text.plain("No row has this text. Press esc to clear the filter.");
        return text;
    };
    text.plain(app.cleaner.line(&row.why));
    let hint = plans
        .hint(item, row)
        .filter(|_| app.plan_tab == PlanKind::Migrated);
    if let Some(hint) = hint {
        text.styled(
            format!(
                "{} Press m to keep it.",
                app.cleaner.name(&words::hint(hint))
            ),
            CAUTION,
        );
    }
    let changes = hint
        .map(|hint| &hint.differ)
        .filter(|differ| !differ.is_empty())
        .unwrap_or(&row.attributes);
    let (forcing, others): (Vec<_>, Vec<_>) =
        changes.iter().partition(|change| change.forces_replacement);
    for change in forcing.into_iter() {
        attribute(&mut text, app, change);
    }
    let facts = [
        row.holds.clone(),
        row.id.clone(),
        row.size.clone(),
        row.deposed.then(|| "deposed".into()),
        Some(format!("from: {}", row.cause)),
    ];
    text.styled(
        app.cleaner
            .line(&facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")),
        DIM,
    );
    for change in others.into_iter() {
        attribute(&mut text, app, change);
    }
    for same in hint.into_iter().flat_map(|hint| &hint.agree) {
        text.styled(format!("same {}", app.cleaner.line(same)), DIM);
    }
    text
}

fn attribute(text: &mut Text, app: &App, change: &AttributeChange) {
    const LONGEST_VALUE: usize = 2000;
    let value = |shown: &crate::plan::Shown| {
        fit::cut_end(&app.cleaner.line(&shown.to_string()), LONGEST_VALUE)
    };
    let mut spans = vec![
        Span::styled(
            format!("{}: ", app.cleaner.name(&change.path)),
            if change.forces_replacement {
                BOLD
            } else {
                PLAIN
            },
        ),
        Span::styled(value(&change.before), BAD),
        Span::raw(" → "),
        Span::styled(value(&change.after), GOOD),
    ];
    spans.extend(
        change
            .forces_replacement
            .then_some(Span::styled("  forces replacement", ALARM)),
    );
    text.hanging(spans, 4);
}

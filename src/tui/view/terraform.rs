//! Step 3: the binaries, the route and the providers.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use super::fit;
use super::pane::{self, Text};
use super::theme::{ACCENT, ALARM, BOLD, CAUTION, DIM, PLAIN};
use crate::migration::{self, Analysis};
use crate::propose::providers::{Pick, ProviderChoice, catalogue};
use crate::tui::app::App;
use crate::tui::items::Tool;
use crate::version::Release;

pub fn draw(app: &mut App, frame: &mut Frame, area: Rect) {
    let height = (app.tools.shown().len().max(2) as u16 + 2).min(area.height / 2);
    let [list_area, details_area] =
        Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area);
    let inside = pane::framed(frame, list_area, "Binaries");
    app.tools.fit(inside.height.into());
    if app.tools.is_empty() {
        pane::message(
            frame,
            inside,
            if app.running.is_some() {
                "Looking…"
            } else {
                "None was found. Press i to install one."
            },
        );
    }
    let rows = app
        .tools
        .window()
        .map(|(tool, at)| (row(app, tool, inside.width.into()), at));
    pane::list(frame, inside, rows.collect(), app.tools.extent());
    let inside = pane::framed(frame, details_area, "Providers and route");
    if let Some(analysis) = &app.analysis {
        details(app, analysis).draw(frame, inside, "step 5 has the whole route");
    }
}

fn row(app: &App, tool: &Tool, width: usize) -> Line<'static> {
    let role = |release: Release| match release {
        _ if release == app.target() => "target",
        _ if Some(release) == app.today() => "today",
        _ => "",
    };
    match tool {
        Tool::Missing(release) => Line::from(vec![
            Span::styled(format!("{:8}", role(*release)), ACCENT),
            Span::styled(
                format!("{release} is missing or too old; enter installs it"),
                ALARM,
            ),
        ]),
        Tool::Found(binary) => {
            let role = if app.binary(binary.release) == Some(binary) {
                role(binary.release)
            } else {
                ""
            };
            Line::from(vec![
                Span::styled(format!("{role:8}"), ACCENT),
                Span::styled(
                    format!("{binary:19}"),
                    if role.is_empty() { PLAIN } else { BOLD },
                ),
                Span::raw(format!("{:13}", binary.origin)),
                Span::styled(
                    fit::cut_start(&app.cleaner.path(&binary.path), width.saturating_sub(40)),
                    DIM,
                ),
            ])
        }
    }
}

fn details(app: &App, analysis: &Analysis) -> Text {
    let mut text = Text::default();
    let providers = &analysis.providers.choices.by_name;
    let width = providers.keys().map(String::len).max().unwrap_or(0);
    for (name, choice) in providers {
        let label = Span::styled(
            format!("{}  ", fit::padded(&app.cleaner.name(name), width)),
            BOLD,
        );
        text.hanging(vec![label, provider(analysis, name, choice)], width + 2);
    }
    if providers.is_empty() {
        text.styled("The stack uses no provider.", DIM);
    }
    for failure in &analysis.providers.without_schema {
        text.styled(app.cleaner.line(failure), CAUTION);
    }
    text.gap();
    route(&mut text, &migration::route(analysis));
    text
}

pub fn route(text: &mut Text, hops: &[migration::Hop]) {
    for hop in hops {
        let labels = std::iter::once(format!("{} → {}", hop.from, hop.to))
            .chain(std::iter::repeat(String::new()));
        let lines = hop.lines();
        let changes = lines
            .iter()
            .map(String::as_str)
            .chain(lines.is_empty().then_some("nothing changes"));
        for (label, change) in labels.zip(changes) {
            text.hanging(
                vec![
                    Span::styled(fit::padded(&label, 13), BOLD),
                    Span::raw(change.to_owned()),
                ],
                20,
            );
        }
    }
}

fn provider(analysis: &Analysis, name: &str, choice: &ProviderChoice) -> Span<'static> {
    let today = choice
        .today
        .at_hand()
        .filter(|_| analysis.files_release() == Release::V0_11);
    let is_too_old = today
        .zip(catalogue::known(name))
        .is_some_and(|(version, known)| *version < known.first);
    match (today, &choice.target) {
        (_, pick @ Pick::Wanted(_)) => {
            let version = pick
                .version()
                .map_or("a version".to_owned(), ToString::to_string);
            Span::styled(
                format!(
                    "{version} for {} is not at hand; i installs it",
                    analysis.target
                ),
                ALARM,
            )
        }
        (Some(today), Pick::AtHand(target)) if is_too_old => {
            Span::styled(format!("{today} is too old for 0.12 → {target}"), CAUTION)
        }
        (Some(today), Pick::AtHand(target)) if today != target => {
            Span::styled(format!("{today} → {target}"), CAUTION)
        }
        (_, Pick::AtHand(target)) => Span::raw(format!("{target}, before and after")),
    }
}

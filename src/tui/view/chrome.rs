//! The lines around every step: where we are, what to do next, and the keys.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::fit;
use super::theme::{self, ACCENT, ALARM, BOLD, CAUTION, DIM, PLAIN, REVERSED};
use crate::migration::{PlanKind, Step};
use crate::tui::app::{App, Overlay, Question, Running, WayOn};
use crate::tui::items::Tool;
use crate::tui::keymap::{BINDINGS, Intent, Page};

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];

pub fn header(app: &App, frame: &mut Frame, area: Rect) {
    let version = |release| match app.binary(release) {
        Some(binary) if binary.release == crate::version::Release::Tofu => {
            format!("tofu {}", binary.version)
        }
        Some(binary) => binary.version.to_string(),
        None if app.knows_binaries() => format!("{release} missing"),
        None => release.to_string(),
    };
    let versions = app
        .today()
        .into_iter()
        .chain([app.target()])
        .map(version)
        .collect::<Vec<_>>()
        .join(" → ");
    let name = |path: &std::path::PathBuf| {
        let path = path.canonicalize().unwrap_or_else(|_| path.clone());
        app.cleaner.name(
            &path
                .file_name()
                .unwrap_or(path.as_os_str())
                .to_string_lossy(),
        )
    };
    let mut facts = vec![
        app.options
            .roots
            .iter()
            .map(name)
            .collect::<Vec<_>>()
            .join(" + "),
    ];
    if let Some(analysis) = &app.analysis {
        let distinct = |mut names: Vec<String>| {
            names.sort_unstable();
            names.dedup();
            app.cleaner.name(&names.join(", "))
        };
        let workspaces = distinct(
            analysis
                .deployments()
                .map(|deployment| deployment.id.workspace.clone())
                .collect(),
        );
        let count = crate::plan::counted(analysis.deployments().count(), "workspace");
        facts.extend((!workspaces.is_empty()).then_some(
            if workspaces.width() > usize::from(area.width / 4) {
                count
            } else {
                workspaces
            },
        ));
        facts.push(distinct(
            analysis
                .stacks
                .iter()
                .map(|stack| stack.backend_kind.to_string())
                .collect(),
        ));
    }
    let room = usize::from(area.width).saturating_sub(versions.width() + 14);
    let facts = fit::cut_start(&facts.join(" · "), room);
    frame.render_widget(
        Line::from(vec![Span::styled(" tfuplift  ", ACCENT), Span::raw(facts)]),
        area,
    );
    frame.render_widget(
        Line::from(Span::styled(versions + " ", BOLD)).right_aligned(),
        area,
    );
}

pub fn steps(app: &App, frame: &mut Frame, area: Rect) {
    let step = |page: Page| match (page == app.page, page as usize + 1, page.title()) {
        (true, number, title) => {
            Span::styled(format!("[{number} {title}]"), ACCENT.patch(REVERSED))
        }
        (false, number, title) => Span::raw(format!(" {number} {title} ")),
    };
    frame.render_widget(
        std::iter::once(Span::raw(" "))
            .chain(Page::ALL.map(step))
            .collect::<Line>(),
        area,
    );
    let keys = app.keys.as_ref().map(|(keys, _)| {
        keys.iter()
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(" ")
    });
    let corner = match keys.filter(|keys| !keys.is_empty()) {
        Some(keys) => Span::styled(
            format!(" {} ", fit::cut_start(&app.cleaner.name(&keys), 18)),
            BOLD.patch(REVERSED),
        ),
        None if app.is_read_only => theme::badge("read-only", DIM),
        None if app.options.refresh == crate::migration::Refresh::Skipped => {
            Span::styled("no refresh", DIM)
        }
        None => Span::raw(""),
    };
    frame.render_widget(
        Line::from(vec![corner, Span::raw(" ")]).right_aligned(),
        area,
    );
}

pub fn status(app: &App, frame: &mut Frame, area: Rect) {
    let (text, style) = match (&app.notice, &app.running, &app.problem) {
        (Some(notice), ..) => (app.cleaner.line(notice), BOLD),
        (None, Some(running), _) => (progress(app, running), ACCENT),
        (None, None, Some(problem)) => {
            let advice = match problem.way_on {
                WayOn::FinishCommit => "A commit was interrupted. Press r, then f to finish it.",
                WayOn::SetBackend => {
                    "The state has not been read. Press b to give a backend setting, r to retry."
                }
                WayOn::ChooseBinary => "A binary is needed. Choose or install it in step 3.",
                WayOn::Retry => "The last step failed. Correct the cause, then press r.",
            };
            (advice.to_owned(), ALARM)
        }
        (None, None, None) if app.page == Page::Plan && app.staleness().is_some() => {
            (guidance(app), CAUTION)
        }
        (None, None, None) => (guidance(app), PLAIN),
    };
    frame.render_widget(
        Span::styled(
            format!(" {}", fit::cut_end(&text, usize::from(area.width) - 2)),
            style,
        ),
        area,
    );
}

fn progress(app: &App, running: &Running) -> String {
    let elapsed = running.since.elapsed();
    let doing = match &app.activity.step {
        _ if running.cancel.is_cancelled() => {
            "Waiting for Terraform to stop; c kills it".to_owned()
        }
        Some(
            step @ Step::Install(crate::terraform::Progress {
                bytes,
                total: Some(total),
                ..
            }),
        ) => {
            let done = (bytes * 20 / (*total).max(1)).min(20) as usize;
            format!("{step} {}{}", "█".repeat(done), "░".repeat(20 - done))
        }
        Some(Step::Write(path)) => format!("Writing {}", app.cleaner.path(path)),
        Some(step) if !running.kind.plans() => app.cleaner.name(&step.to_string()),
        _ => running.kind.title().to_owned(),
    };
    format!(
        "{} {doing} · {}s",
        SPINNER[(elapsed.as_millis() / 80) as usize % SPINNER.len()],
        elapsed.as_secs()
    )
}

/// What to do next.
fn guidance(app: &App) -> String {
    let has_work = app
        .analysis
        .as_ref()
        .is_some_and(|analysis| analysis.has_work());
    match app.page {
        _ if app.committed.is_some() => {
            return "Committed. Step 5 has the next steps; w writes the runbook, z undoes.".into();
        }
        Page::Findings if !app.selection.is_empty() => {
            return format!(
                "{} selected. Press P to give them a prefix.",
                app.selection.len()
            );
        }
        Page::Findings if has_work => {
            "Nothing is written before step 5. Press 2 to read the changes."
        }
        Page::Findings => "Press 4 to confirm it with a plan, or 3 to choose a later target.",
        Page::Changes => "Press 3 to choose the Terraform binaries.",
        Page::Terraform
            if app
                .tools
                .shown()
                .any(|tool| matches!(tool, Tool::Missing(_))) =>
        {
            "A binary is missing. Press enter on it to install it."
        }
        Page::Terraform => {
            "Press 4 to plan on a copy. Choosing a later binary makes it the target."
        }
        Page::Plan if app.plans.is_none() => "Press p to plan on a copy.",
        Page::Plan if app.staleness().is_some() => {
            return format!(
                "Stale: {}. Press p to plan again.",
                app.staleness().unwrap_or_default()
            );
        }
        Page::Plan if app.plan_tab != PlanKind::Migrated => {
            "This plan is for comparison. Only the migrated one is committed."
        }
        Page::Plan => match app
            .plans
            .as_ref()
            .map(|plans| (plans.record.verdict(), plans.open))
        {
            Some((None, _)) => {
                "Correct the cause and press p. v sets a variable, R plans without refresh."
            }
            Some((_, open @ 1..)) => {
                return format!(
                    "{} to accept (space), keep (m) or correct (e).",
                    crate::plan::counted(open, "change")
                );
            }
            _ => "Press tab to compare the plans, then 5 to go on.",
        },
        Page::Commit => {
            return app.hindrance().unwrap_or_else(|| {
                "Press enter to commit. You will be asked to type a word.".into()
            });
        }
    }
    .to_owned()
}

pub fn footer(app: &App, frame: &mut Frame, area: Rect) {
    let mut keys: Vec<(&str, &str)> = match (
        app.prompt.as_ref().map(|prompt| &prompt.question),
        &app.overlay,
        &app.problem,
    ) {
        (Some(Question::Quit), ..) => vec![("y", "quit"), ("any other key", "stay")],
        (Some(Question::Pair { .. }), ..) => {
            vec![("↑↓", "choose"), ("enter", "move"), ("esc", "back")]
        }
        (Some(_), ..) => vec![("enter", "confirm"), ("ctrl-u", "clear"), ("esc", "back")],
        (None, Some((Overlay::Problem, _)), Some(problem)) => {
            let edit = problem.location.as_ref().map(|_| ("e", "edit"));
            let first = match problem.way_on {
                WayOn::FinishCommit => Some(("f", "finish it")),
                WayOn::SetBackend => Some(("b", "backend setting")),
                WayOn::ChooseBinary => Some(("3", "binaries")),
                WayOn::Retry => None,
            };
            first
                .into_iter()
                .chain(edit)
                .chain([("r", "try again"), ("@", "commands"), ("esc", "close")])
                .collect()
        }
        (None, Some(_), _) => vec![("↑↓", "scroll"), ("esc", "close")],
        (None, None, _) => offered(app),
    };
    let width = |keys: &[(&str, &str)]| {
        keys.iter()
            .map(|(key, label)| key.width() + label.width() + 3)
            .sum::<usize>()
    };
    // Help and quit are last, and always stay.
    while width(&keys) > usize::from(area.width) && keys.len() > 2 {
        keys.remove(keys.len() - 3);
    }
    let spans = keys.iter().flat_map(|(key, label)| {
        [
            Span::styled(format!(" {key}"), ACCENT),
            Span::raw(format!(" {label} ")),
        ]
    });
    frame.render_widget(spans.collect::<Line>(), area);
}

fn offered(app: &App) -> Vec<(&'static str, &'static str)> {
    let mut keys: Vec<(&str, &str)> = Vec::new();
    for binding in BINDINGS
        .iter()
        .filter(|binding| binding.is_on(app.page) && !binding.label.is_empty())
    {
        let is_distracting =
            binding.intent == Intent::Plan && matches!(app.page, Page::Findings | Page::Changes);
        let free = binding
            .keys
            .iter()
            .find(|key| keys.iter().all(|(taken, _)| taken != *key));
        keys.extend(
            free.filter(|_| !is_distracting && app.offers(binding.intent))
                .map(|key| (*key, binding.label)),
        );
    }
    keys
}

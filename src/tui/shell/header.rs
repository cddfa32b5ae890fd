//! The lines above a page: which stack and state this is, and which step.

use std::collections::BTreeSet;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::key_trail::KeyTrail;
use crate::migration::Refresh;
use crate::plan::counted;
use crate::tui::keymap::PageId;
use crate::tui::pages::PageSet;
use crate::tui::site_text::{SEPARATOR, SiteSummary};
use crate::tui::stack::OpenStack;
use crate::tui::widgets::fit;
use crate::tui::widgets::theme::{ACCENT, BOLD, DIM, REVERSED};
use crate::version::Release;

const PROGRAM: &str = " tfuplift  ";
const BACK: &str = "0 Estate ‹";
const SHORT_BACK: &str = "0 ‹";
const LEAST_KEY_TRAIL: usize = 8;
const MOST_KEY_TRAIL: usize = 18;

/// The first line, and a second where the state's place does not fit into that.
pub fn title(stack: &OpenStack, width: usize) -> Vec<Line<'static>> {
    let target = version(stack, stack.target());
    let versions = match stack.today() {
        Some(today) => format!("{} → {target} ", version(stack, today)),
        None => format!("{target} "),
    };
    let room = width.saturating_sub(PROGRAM.width() + 2 + versions.width());
    let (first, second) = fitted(stack, room, width - 2);
    let first = fit::padded(&fit::cut_start(&first, room), room + 2);
    let first = vec![
        Span::styled(PROGRAM, ACCENT),
        first.into(),
        Span::styled(versions, BOLD),
    ];
    let second = second.map(|text| Line::raw(format!(" {text}")));
    [first.into()].into_iter().chain(second).collect()
}

/// What stands on each line, given their room.
fn fitted(stack: &OpenStack, room: usize, second_room: usize) -> (String, Option<String>) {
    let mut first = names(stack, room);
    if stack.overview().is_some() || stack.sites.is_empty() {
        return (first.join(SEPARATOR), None);
    }
    let sites = SiteSummary::of(stack.sites.values(), &stack.cleaner);
    let joined = |parts: &[&[String]]| parts.concat().join(SEPARATOR);
    let places = [sites.places(second_room)];
    let whole = joined(&[&first, &places, &sites.cloud]);
    if whole.width() <= room {
        return (whole, None);
    }
    let mut cloud = sites.cloud.clone();
    // What the first line has room for leaves more of the place.
    while joined(&[&places, &cloud]).width() > second_room
        && !cloud.is_empty()
        && joined(&[&first, &cloud[..1]]).width() <= room
    {
        first.push(cloud.remove(0));
    }
    let left = second_room.saturating_sub(joined(&[&[String::new()], &cloud]).width());
    let second = joined(&[&[sites.places(left.max(second_room / 2))], &cloud]);
    (
        first.join(SEPARATOR),
        Some(fit::cut_end(&second, second_room)),
    )
}

fn version(stack: &OpenStack, release: Release) -> String {
    match stack.binary(release) {
        Some(binary) if binary.release == Release::Tofu => format!("tofu {}", binary.version),
        Some(binary) => binary.version.to_string(),
        None if stack.binaries.is_some() => format!("{release} missing"),
        None => release.to_string(),
    }
}

/// The folders and the workspaces, and the backends until the states have been read.
fn names(stack: &OpenStack, room: usize) -> Vec<String> {
    let listed = |names: &[String]| stack.cleaner.name(&names.join(", "));
    let mut names = vec![stack.cleaner.name(&stack.name)];
    let Some(analysis) = stack
        .analysis
        .as_ref()
        .filter(|_| stack.overview().is_none())
    else {
        return names;
    };
    let workspaces = stack.workspaces();
    // A part is named by its id, which has the workspace.
    if !stack.is_part() && workspaces.iter().any(|name| name != "default") {
        names.push(if listed(&workspaces).width() > room / 2 {
            counted(workspaces.len(), "workspace")
        } else {
            listed(&workspaces)
        });
    }
    if stack.sites.is_empty() {
        let backends = analysis
            .stacks
            .iter()
            .map(|one| one.backend_kind.to_string());
        names.push(listed(&Vec::from_iter(BTreeSet::from_iter(backends))));
    }
    names
}

pub fn draw_pages(
    pages: &PageSet,
    keys: &KeyTrail,
    stack: &OpenStack,
    frame: &mut Frame,
    area: Rect,
) {
    let width = usize::from(area.width);
    let mode = if stack.is_read_only {
        Span::styled("READ-ONLY", DIM.patch(REVERSED))
    } else if stack.options.refresh == Refresh::Skipped {
        Span::styled("no refresh", DIM)
    } else {
        Span::default()
    };
    let mut line = match pages.shown.number() {
        Some(_) => steps(pages.shown),
        None => pages.current().heading(),
    };
    if stack.is_part() {
        let is_crowded = line.width() + BACK.width() + mode.width() + 3 > width;
        let back = if is_crowded { SHORT_BACK } else { BACK };
        line.spans.insert(0, Span::styled(back, DIM));
    }
    line.spans.insert(0, Span::raw(" "));
    let corner = if keys.is_empty() {
        mode
    } else {
        let room = width
            .saturating_sub(line.width() + 4)
            .clamp(LEAST_KEY_TRAIL, MOST_KEY_TRAIL);
        let keys = fit::cut_start(&stack.cleaner.name(&keys.text()), room);
        Span::styled(format!(" {keys} "), BOLD.patch(REVERSED))
    };
    frame.render_widget(line, area);
    if corner.width() > 0 {
        let spans = vec![Span::raw(" "), corner, Span::raw(" ")];
        frame.render_widget(Line::from(spans).right_aligned(), area);
    }
}

fn steps(shown: PageId) -> Line<'static> {
    let mut line = Line::default();
    for (number, page) in (1..).zip(PageId::STEPS) {
        line.push_span(if page == shown {
            Span::styled(format!("[{number} {page}]"), ACCENT.patch(REVERSED))
        } else {
            Span::raw(format!(" {number} {page} "))
        });
    }
    line
}

//! The two lines above a page: which stack this is, and which step.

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
use crate::tui::stack::OpenStack;
use crate::tui::widgets::fit;
use crate::tui::widgets::theme::{self, ACCENT, BOLD, DIM, REVERSED};
use crate::version::Release;

const PROGRAM: &str = " tfuplift  ";
const KEY_TRAIL_WIDTH: usize = 18;

pub fn draw_title(stack: &OpenStack, frame: &mut Frame, area: Rect) {
    let width = usize::from(area.width);
    let target = version(stack, stack.target());
    let versions = match stack.today() {
        Some(today) => format!("{} → {target} ", version(stack, today)),
        None => format!("{target} "),
    };
    let room = width.saturating_sub(PROGRAM.width() + 2 + versions.width());
    let facts = fit::cut_start(&facts(stack, width), room);
    frame.render_widget(
        Line::from(vec![Span::styled(PROGRAM, ACCENT), Span::raw(facts)]),
        area,
    );
    frame.render_widget(
        Line::from(Span::styled(versions, BOLD)).right_aligned(),
        area,
    );
}

fn version(stack: &OpenStack, release: Release) -> String {
    match stack.binary(release) {
        Some(binary) if binary.release == Release::Tofu => format!("tofu {}", binary.version),
        Some(binary) => binary.version.to_string(),
        None if stack.binaries.is_some() => format!("{release} missing"),
        None => release.to_string(),
    }
}

/// The folders, the workspaces and the backends.
fn facts(stack: &OpenStack, width: usize) -> String {
    let listed = |names: BTreeSet<String>| stack.cleaner.name(&Vec::from_iter(names).join(", "));
    let mut facts = vec![stack.cleaner.name(&stack.name)];
    if let Some(analysis) = &stack.analysis
        && stack.overview().is_none()
    {
        let workspaces = analysis
            .deployments()
            // A part is named by its id, which has the workspace.
            .filter(|_| !stack.is_part())
            .map(|deployment| deployment.id.workspace.clone());
        let workspaces = listed(workspaces.collect());
        if workspaces.width() > width / 4 {
            facts.push(counted(analysis.deployments().count(), "workspace"));
        } else if !workspaces.is_empty() {
            facts.push(workspaces);
        }
        let backends = analysis
            .stacks
            .iter()
            .map(|stack| stack.backend_kind.to_string());
        facts.push(listed(backends.collect()));
    }
    facts.join(" · ")
}

pub fn draw_pages(
    pages: &PageSet,
    keys: &KeyTrail,
    stack: &OpenStack,
    frame: &mut Frame,
    area: Rect,
) {
    let mut line = match pages.shown.number() {
        Some(_) => steps(pages.shown, stack),
        None => pages.current().heading(),
    };
    line.spans.insert(0, Span::raw(" "));
    frame.render_widget(line, area);
    let corner = if !keys.is_empty() {
        let keys = fit::cut_start(&stack.cleaner.name(&keys.text()), KEY_TRAIL_WIDTH);
        Span::styled(format!(" {keys} "), BOLD.patch(REVERSED))
    } else if stack.is_read_only {
        theme::badge("read-only", DIM)
    } else if stack.options.refresh == Refresh::Skipped {
        Span::styled("no refresh", DIM)
    } else {
        return;
    };
    let spans = vec![Span::raw(" "), corner, Span::raw(" ")];
    frame.render_widget(Line::from(spans).right_aligned(), area);
}

fn steps(shown: PageId, stack: &OpenStack) -> Line<'static> {
    let mut line = Line::default();
    if stack.is_part() {
        line.push_span(Span::styled("0 Estate ‹", DIM));
    }
    for (number, page) in (1..).zip(PageId::STEPS) {
        line.push_span(if page == shown {
            Span::styled(format!("[{number} {page}]"), ACCENT.patch(REVERSED))
        } else {
            Span::raw(format!(" {number} {page} "))
        });
    }
    line
}

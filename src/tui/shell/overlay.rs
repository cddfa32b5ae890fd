//! What covers a page: the keys, the commands, a row's details, an error.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Span;
use ratatui::widgets::Clear;

use super::command_log;
use crate::tui::command::{Command, OverlayKind};
use crate::tui::keymap::{Dialog, DialogIntent, Intent, Key, KeyHint, Motion, PageId};
use crate::tui::pages::{Details, PageSet};
use crate::tui::stack::{OpenStack, Problem, SuggestedAction};
use crate::tui::widgets::rows::Scroll;
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::{ACCENT, ALARM, DIM};
use crate::tui::widgets::{fit, pane};

const KEYS_WIDTH: usize = 13;

pub struct Overlay {
    kind: OverlayKind,
    scroll: Scroll,
}

/// What a key does to an overlay.
pub enum OverlayResponse {
    Scroll(Motion),
    Close(Vec<Command>),
    /// The key is meant for the page.
    CloseAndPassOn,
}

impl Overlay {
    pub fn new(kind: OverlayKind) -> Self {
        let scroll = match kind {
            OverlayKind::CommandLog => Scroll::END,
            _ => Scroll::default(),
        };
        Self { kind, scroll }
    }

    /// Commands are there to be copied, and only without the mouse does the terminal's own selection work.
    pub fn wants_mouse(&self) -> bool {
        !matches!(
            self.kind,
            OverlayKind::CommandLog | OverlayKind::CommandsToCopy
        )
    }

    pub fn is_problem(&self) -> bool {
        self.kind == OverlayKind::Problem
    }

    pub fn go(&mut self, motion: Motion) {
        self.scroll.go(motion);
    }

    /// Any key that does not scroll closes it.
    pub fn press(&self, key: &Key, page: PageId, stack: &OpenStack) -> OverlayResponse {
        let intent = key.intents(page).last();
        if let Some(Intent::Move(motion)) = intent {
            return OverlayResponse::Scroll(motion);
        }
        if let Some(problem) = self.problem(stack) {
            return press_on_problem(key, problem);
        }
        match intent {
            Some(Intent::GoToPage(_) | Intent::Cancel | Intent::Interrupt) => {
                OverlayResponse::CloseAndPassOn
            }
            _ => OverlayResponse::Close(Vec::new()),
        }
    }

    pub fn key_hints(&self, stack: &OpenStack) -> Vec<KeyHint> {
        if let Some(problem) = self.problem(stack) {
            return problem_key_hints(problem);
        }
        let up = KeyHint::on_page(Intent::Move(Motion::Up));
        let down = KeyHint::on_page(Intent::Move(Motion::Down));
        vec![
            up.and(down).labelled("scroll"),
            KeyHint::in_dialog(Dialog::Overlay, DialogIntent::Close),
        ]
    }

    pub fn draw(&mut self, pages: &PageSet, stack: &OpenStack, frame: &mut Frame, body: Rect) {
        let Details { title, text } = match self.kind {
            OverlayKind::Help => help(pages.shown),
            OverlayKind::Details => pages.current().details(stack),
            OverlayKind::Problem => problem_details(stack),
            OverlayKind::CommandsToCopy => {
                let commands = pages.current().commands(stack);
                command_log::draw_to_copy(&commands, &mut self.scroll, frame, body);
                return;
            }
            OverlayKind::CommandLog => {
                command_log::draw(stack, &mut self.scroll, frame, body);
                return;
            }
        };
        frame.buffer_mut().set_style(body, DIM);
        let (area, border) = if self.kind == OverlayKind::Problem {
            let height = text.height(pane::dialog_text_width(body));
            (pane::dialog(body, height.saturating_add(2)), ALARM)
        } else {
            (body, ACCENT)
        };
        frame.render_widget(Clear, area);
        let inside = pane::framed_in(frame, area, &title, border);
        text.draw_scrolled(frame, inside, &mut self.scroll);
    }

    /// The problem that this overlay shows.
    fn problem<'a>(&self, stack: &'a OpenStack) -> Option<&'a Problem> {
        match self.kind {
            OverlayKind::Problem => stack.problem.as_ref(),
            _ => None,
        }
    }
}

/// The page's keys work here too, since one of them is usually the remedy.
fn press_on_problem(key: &Key, problem: &Problem) -> OverlayResponse {
    OverlayResponse::Close(match key.intent_in(Dialog::Problem) {
        Some(DialogIntent::EditCause) if let Some(place) = &problem.place => {
            vec![Command::Edit(place.clone())]
        }
        Some(_) => Vec::new(),
        None => return OverlayResponse::CloseAndPassOn,
    })
}

fn problem_key_hints(problem: &Problem) -> Vec<KeyHint> {
    let own = |intent| KeyHint::in_dialog(Dialog::Problem, intent);
    let mut hints = match problem.suggested {
        SuggestedAction::FinishCommit => {
            return vec![
                KeyHint::on_page(Intent::FinishCommit),
                own(DialogIntent::Close),
            ];
        }
        SuggestedAction::SetCredentials => {
            vec![KeyHint::on_page(Intent::SetEnvironment).labelled("credentials")]
        }
        SuggestedAction::SetBackend => {
            vec![KeyHint::on_page(Intent::SetBackend).labelled("backend setting")]
        }
        SuggestedAction::ChooseBinary => {
            vec![KeyHint::on_page(Intent::GoToPage(PageId::Terraform)).labelled("binaries")]
        }
        SuggestedAction::Retry => Vec::new(),
    };
    if problem.place.is_some() {
        hints.push(own(DialogIntent::EditCause));
    }
    hints.push(KeyHint::on_page(Intent::Reload).labelled("try again"));
    hints.push(KeyHint::on_page(Intent::Commands));
    hints.push(own(DialogIntent::Close));
    hints
}

fn problem_details(stack: &OpenStack) -> Details {
    let mut text = Text::default();
    if let Some(problem) = &stack.problem {
        text.plain(stack.cleaner.lines(&problem.message));
        for hint in &problem.hints {
            text.styled(stack.cleaner.lines(hint), ACCENT);
        }
    }
    let title = match stack.problem.as_ref().map(|problem| problem.suggested) {
        Some(SuggestedAction::FinishCommit) => "Interrupted commit",
        _ => "That did not work",
    };
    Details {
        title: title.into(),
        text,
    }
}

fn help(page: PageId) -> Details {
    let mut text = Text::default();
    let bindings = page.bindings();
    let (general, own): (Vec<_>, Vec<_>) = bindings.partition(|binding| binding.places.is_empty());
    for (title, bindings) in [("Here", own), ("Anywhere", general)] {
        text.section(title);
        for binding in bindings {
            let keys = fit::padded(&binding.key_names().join(" "), KEYS_WIDTH);
            text.hanging(
                vec![Span::styled(keys, ACCENT), Span::raw(binding.help)],
                KEYS_WIDTH,
            );
        }
    }
    let title = match page.number() {
        Some(number) => format!("Keys in step {number}, {page}"),
        None => format!("Keys on the {page}"),
    };
    Details { title, text }
}

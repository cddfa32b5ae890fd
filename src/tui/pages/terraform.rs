//! Step 3: the binaries, the providers and the route.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use super::page::Page;
use super::providers::{self, WhichVersion, providers_and_route};
use super::route::why_files_change;
use crate::terraform::{Binary, Request};
use crate::tui::command::{Command, Form, Offer, Question, offer_command, offered};
use crate::tui::keymap::{Intent, Motion};
use crate::tui::stack::{News, OpenStack, Refusal, StackRequest};
use crate::tui::widgets::rows::{ListEntry, Rows};
use crate::tui::widgets::text::draw_message;
use crate::tui::widgets::theme::{ACCENT, ALARM, BOLD, DIM, PLAIN};
use crate::tui::widgets::{fit, pane};
use crate::version::Release;

const ROLE_WIDTH: usize = 8;
const NAME_WIDTH: usize = 19;
const ORIGIN_WIDTH: usize = 13;

#[derive(Default)]
pub struct TerraformPage {
    rows: Rows<BinaryRow>,
}

enum BinaryRow {
    Found(Binary),
    /// Needed, but missing or too old.
    Missing(Release),
}

struct WhatToInstall;

impl Page for TerraformPage {
    fn offer<'a>(&'a mut self, intent: Intent, stack: &'a OpenStack) -> Offer<'a> {
        match intent {
            Intent::Choose => {
                stack.check_can_decide()?;
                offered(|| match self.rows.selected() {
                    Some(BinaryRow::Found(binary)) => {
                        vec![StackRequest::UseBinary(binary.clone()).into()]
                    }
                    Some(BinaryRow::Missing(release)) if stack.jobs.is_idle() => {
                        vec![StackRequest::Install(Request::series(*release)).into()]
                    }
                    _ => Vec::new(),
                })
            }
            Intent::Install => {
                stack.check_idle()?;
                stack.check_can_decide()?;
                offer_command(Command::ask(WhatToInstall))
            }
            Intent::UpgradeProviders => {
                providers::check_can_upgrade(stack)?;
                offer_command(providers::toggle_all(stack))
            }
            Intent::ChooseProvider => {
                providers::check_can_upgrade(stack)?;
                offer_command(Command::ask(WhichVersion))
            }
            _ => Err(Refusal::Silent),
        }
    }

    fn go(&mut self, motion: Motion) {
        self.rows.go(motion);
    }

    fn hear(&mut self, news: &News, stack: &OpenStack) -> Vec<Command> {
        if matches!(news, News::BinariesFound | News::Analysed(_)) {
            self.rows.replace(binary_rows(stack));
        }
        Vec::new()
    }

    /// Puts the cursor on the first missing binary, or else on the target's.
    fn enter(&mut self, stack: &OpenStack) -> Vec<Command> {
        let target = stack.binary(stack.target());
        self.rows.go_to(|row| match row {
            BinaryRow::Missing(_) => true,
            BinaryRow::Found(binary) => Some(binary) == target,
        });
        Vec::new()
    }

    fn guidance(&self, _stack: &OpenStack) -> Span<'static> {
        if self
            .rows
            .shown()
            .any(|row| matches!(row, BinaryRow::Missing(_)))
        {
            "A binary is missing. Press enter on it to install it.".into()
        } else {
            "Press 4 to plan on a copy. Choosing a later binary makes it the target.".into()
        }
    }

    fn draw(&mut self, stack: &OpenStack, frame: &mut Frame, area: Rect) {
        let height = (self.rows.len().max(2) as u16 + 2).min(area.height / 2);
        let [list_area, mut details_area] =
            Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area);
        let inside = pane::framed(frame, list_area, "Binaries");
        self.rows.fit(inside.height.into());
        if !self.rows.is_empty() {
            let lines = self
                .rows
                .window()
                .map(|row| row.line(stack, inside.width.into()));
            pane::list(frame, inside, lines, self.rows.extent());
        } else if stack.jobs.is_idle() {
            draw_message(frame, inside, "None was found. Press i to install one.");
        } else {
            draw_message(frame, inside, "Looking…");
        }
        if area.width >= pane::WIDE
            && let Some(text) = stack.analysis.as_deref().and_then(why_files_change)
        {
            let [left, right] = pane::halves(details_area);
            let inside = pane::framed(frame, right, "Why the files change");
            text.draw(frame, inside, "step 1 lists all");
            details_area = left;
        }
        let inside = pane::framed(frame, details_area, "Providers and route");
        if let Some(analysis) = &stack.analysis {
            providers_and_route(analysis, &stack.cleaner).draw(
                frame,
                inside,
                "step 5 has the whole route",
            );
        }
    }
}

impl Question for WhatToInstall {
    fn form(&self, _typed: &str, _stack: &OpenStack) -> Form {
        Form::dialog(
            "Install",
            "Such as 0.11.14, 0.12, 1.15, tofu or aws@2.70.0.",
        )
    }

    fn check(&self, answer: &str, _stack: &OpenStack) -> Result<(), String> {
        match answer.parse::<Request>() {
            Ok(_) => Ok(()),
            Err(error) => Err(error.to_string()),
        }
    }

    fn answer(&self, answer: &str, _stack: &OpenStack) -> Vec<Command> {
        match answer.parse() {
            Ok(request) => vec![StackRequest::Install(request).into()],
            Err(_) => Vec::new(),
        }
    }
}

/// The missing binaries first.
fn binary_rows(stack: &OpenStack) -> Vec<ListEntry<BinaryRow>> {
    let Some(binaries) = &stack.binaries else {
        return Vec::new();
    };
    let mut rows = Vec::new();
    if let Some(analysis) = &stack.analysis {
        for release in analysis.needed_releases() {
            if binaries.pusher(release).is_err() {
                rows.push(BinaryRow::Missing(release));
            }
        }
    }
    rows.extend(binaries.all().into_iter().map(BinaryRow::Found));
    rows.into_iter()
        .map(|row| ListEntry::new(row, ""))
        .collect()
}

impl BinaryRow {
    fn role(&self, stack: &OpenStack) -> Option<&'static str> {
        let release = match self {
            Self::Missing(release) => *release,
            Self::Found(binary) if stack.binary(binary.release) == Some(binary) => binary.release,
            Self::Found(_) => return None,
        };
        if release == stack.target() {
            Some("target")
        } else if Some(release) == stack.today() {
            Some("today")
        } else {
            None
        }
    }

    fn line(&self, stack: &OpenStack, width: usize) -> Line<'static> {
        let role = self.role(stack);
        let role_column = Span::styled(fit::padded(role.unwrap_or_default(), ROLE_WIDTH), ACCENT);
        match self {
            Self::Missing(release) => Line::from(vec![
                role_column,
                Span::styled(
                    format!("{release} is missing or too old; enter installs it"),
                    ALARM,
                ),
            ]),
            Self::Found(binary) => {
                let name_style = if role.is_some() { BOLD } else { PLAIN };
                let path_width = width.saturating_sub(ROLE_WIDTH + NAME_WIDTH + ORIGIN_WIDTH);
                Line::from(vec![
                    role_column,
                    Span::styled(format!("{binary:NAME_WIDTH$}"), name_style),
                    Span::raw(format!("{:ORIGIN_WIDTH$}", binary.origin)),
                    Span::styled(
                        fit::cut_start(&stack.cleaner.path(&binary.path), path_width),
                        DIM,
                    ),
                ])
            }
        }
    }
}

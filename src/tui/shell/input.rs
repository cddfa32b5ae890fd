//! Sends each key, paste and turn of the wheel to the prompt, the overlay or the page.

use crossterm::event::{Event, KeyEventKind, MouseEventKind};

use super::overlay::OverlayResponse;
use super::prompt::PromptResponse;
use super::{Shell, global_keys};
use crate::tui::command::Command;
use crate::tui::keymap::{Intent, Key, Motion};
use crate::tui::stack::Refusal;

const LINES_PER_NOTCH: usize = 3;

impl Shell {
    /// `has_more` tells that further input came at the same moment.
    pub(super) fn input(&mut self, event: &Event, has_more: bool) {
        match event {
            // The later lines of a paste must not act as keys.
            Event::Key(key)
                if has_more
                    && Key::of(key).ends_line()
                    && let Some(prompt) = self.prompt.as_mut().filter(|one| one.takes_lines()) =>
            {
                let commands = prompt.insert("\n", &self.stack);
                self.run_all(commands);
            }
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                self.press(&Key::of(key), event)
            }
            Event::Mouse(mouse) if self.prompt.is_none() => {
                let motion = match mouse.kind {
                    MouseEventKind::ScrollDown => Motion::Down,
                    MouseEventKind::ScrollUp => Motion::Up,
                    _ => return,
                };
                for _ in 0..LINES_PER_NOTCH {
                    self.run(Command::Move(motion));
                }
            }
            Event::Paste(text) => {
                if let Some(prompt) = &mut self.prompt {
                    let commands = prompt.paste(text, &self.stack);
                    self.run_all(commands);
                }
            }
            _ => {}
        }
    }

    fn press(&mut self, key: &Key, event: &Event) {
        if self.is_hidden {
            let mut intents = key.intents(self.pages.shown);
            if intents.any(|intent| matches!(intent, Intent::Quit | Intent::Interrupt)) {
                self.run(Command::Quit);
            }
            return;
        }
        if self.appearance.shows_keys {
            match &self.prompt {
                Some(prompt) if prompt.conceals(key, &self.stack) => self.key_trail.add_concealed(),
                _ => self.key_trail.add(key),
            }
        }
        self.notice = None;
        self.is_untouched = false;
        if let Some(prompt) = &mut self.prompt {
            match prompt.press(key, event, &self.stack) {
                PromptResponse::Stay(commands) => self.run_all(commands),
                PromptResponse::Close(commands) => {
                    self.prompt = None;
                    self.run_all(commands);
                }
            }
        } else if let Some(overlay) = &self.overlay {
            match overlay.press(key, self.pages.shown, &self.stack) {
                OverlayResponse::Scroll(motion) => self.run(Command::Move(motion)),
                OverlayResponse::Close(commands) => {
                    self.overlay = None;
                    self.run_all(commands);
                }
                OverlayResponse::CloseAndPassOn => {
                    self.overlay = None;
                    self.press_on_page(key);
                }
            }
        } else {
            self.press_on_page(key);
        }
    }

    /// Acts on the first of the key's intents that is offered. If none is, tells why the first is refused.
    fn press_on_page(&mut self, key: &Key) {
        let mut first_refusal = None;
        for intent in key.intents(self.pages.shown) {
            let (pages, stack) = (&mut self.pages, &self.stack);
            let done = global_keys::offer(intent, pages, stack).map(|action| action());
            match done {
                Ok(commands) => {
                    self.run_all(commands);
                    return;
                }
                Err(refusal) => first_refusal = first_refusal.or(Some(refusal)),
            }
        }
        if let Some(Refusal::Because(reason)) = first_refusal {
            self.notice = Some(reason);
        }
    }
}

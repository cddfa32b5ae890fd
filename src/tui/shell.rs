//! The frame around the pages. It sends each key to the prompt, the overlay or the page, carries out their commands,
//! and passes on the open stack's news.

mod command_log;
mod footer;
mod global_keys;
mod header;
mod key_trail;
mod overlay;
mod prompt;
mod status;

use std::io;

use crossterm::event::{Event, KeyEventKind, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Size};
use ratatui::style::Color;
use ratatui::widgets::{Paragraph, Wrap};

use self::key_trail::KeyTrail;
use self::overlay::{Overlay, OverlayResponse};
use self::prompt::{Prompt, PromptResponse};
use super::command::{Command, OverlayKind};
use super::keymap::{Intent, Key, Motion, PageId};
use super::pages::PageSet;
use super::questions::RunbookQuestion;
use super::stack::{self, News, OpenStack, Refusal, SourceLine, StackRequest};
use super::work::{Reply, Work};
use crate::migration::PlanKind;

const SMALLEST: Size = Size::new(80, 24);
const LINES_PER_NOTCH: usize = 3;

pub struct Shell {
    stack: OpenStack,
    pages: PageSet,
    overlay: Option<Overlay>,
    prompt: Option<Prompt>,
    /// Stands in for the guidance until the next key.
    notice: Option<String>,
    key_trail: KeyTrail,
    appearance: Appearance,
    /// The terminal is too small to show anything, so keys must not act unseen.
    is_hidden: bool,
    place_to_edit: Option<SourceLine>,
    ending: Option<Ending>,
}

pub struct Appearance {
    pub has_colour: bool,
    pub shows_keys: bool,
}

pub enum Message {
    Input(Vec<Event>),
    Signal,
    /// The editor has ended.
    Edited(io::Result<()>),
    Worker(Reply),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Quit,
    Crashed,
}

impl Shell {
    pub fn new(stack: OpenStack, appearance: Appearance) -> Self {
        let mut shell = Self {
            stack,
            pages: PageSet::new(),
            overlay: None,
            prompt: None,
            notice: None,
            key_trail: KeyTrail::default(),
            appearance,
            is_hidden: false,
            place_to_edit: None,
            ending: None,
        };
        shell.pass_on_news();
        shell.stack.start_next_job();
        shell
    }

    pub fn take_work(&mut self) -> Vec<Work> {
        self.stack.jobs.take_work()
    }

    pub fn take_place_to_edit(&mut self) -> Option<SourceLine> {
        self.place_to_edit.take()
    }

    /// Why the program ends, once it is to end and no job is left to wait for.
    pub fn ending(&self) -> Option<Ending> {
        if self.stack.jobs.is_idle() {
            self.ending
        } else {
            None
        }
    }

    pub fn into_stack(self) -> OpenStack {
        self.stack
    }

    /// Whether the screen changes without any message.
    pub fn is_animated(&self) -> bool {
        !self.stack.jobs.is_idle() || !self.key_trail.is_empty()
    }

    pub fn wants_mouse(&self) -> bool {
        self.overlay.as_ref().is_none_or(Overlay::wants_mouse)
    }

    pub fn receive(&mut self, message: Message) {
        match message {
            Message::Input(events) => {
                for event in &events {
                    self.input(event);
                }
            }
            Message::Signal => self.run(Command::Quit),
            Message::Edited(Ok(())) => self.request(StackRequest::Reload),
            Message::Edited(Err(error)) => self.notice = Some(error.to_string()),
            Message::Worker(reply) => {
                stack::take_reply(&mut self.stack, reply);
                self.pass_on_news();
            }
        }
        if self.ending.is_none() {
            self.stack.start_next_job();
        }
    }

    fn input(&mut self, event: &Event) {
        match event {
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
                Some(prompt) if prompt.conceals(key) => self.key_trail.add_concealed(),
                _ => self.key_trail.add(key),
            }
        }
        self.notice = None;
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
            let done =
                global_keys::offer(intent, &mut self.pages, &self.stack).map(|action| action());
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

    fn run_all(&mut self, commands: Vec<Command>) {
        for command in commands {
            self.run(command);
        }
    }

    fn run(&mut self, command: Command) {
        match command {
            Command::Request(request) => self.request(request),
            Command::PlanAgain => {
                self.request(StackRequest::Reload);
                self.request(StackRequest::Plan(PlanKind::Migrated));
                self.pages.shown = PageId::Plan;
            }
            Command::AskUnlessBusy(_) if self.prompt.is_some() => {}
            Command::Ask(question) | Command::AskUnlessBusy(question) => {
                self.prompt = Some(Prompt::new(question, &self.stack));
            }
            Command::Tell(notice) => self.notice = Some(notice),
            Command::Open(kind) => self.overlay = Some(Overlay::new(kind)),
            Command::TurnTo(page) => {
                self.pages.shown = page;
                let commands = self.pages.current_mut().enter(&self.stack);
                self.run_all(commands);
            }
            Command::Move(motion) => match &mut self.overlay {
                Some(overlay) => overlay.go(motion),
                None => self.pages.current_mut().go(motion),
            },
            Command::SetFilter(filter) => self.pages.current_mut().set_filter(&filter),
            Command::Edit(place) => self.place_to_edit = Some(place),
            Command::Quit => {
                self.ending.get_or_insert(Ending::Quit);
                self.request(StackRequest::Cancel);
            }
        }
    }

    fn request(&mut self, request: StackRequest) {
        if let Err(Refusal::Because(reason)) = request.apply_to(&mut self.stack) {
            self.notice = Some(reason);
        }
        self.pass_on_news();
    }

    fn pass_on_news(&mut self) {
        for news in self.stack.take_news() {
            self.hear(&news);
            if let Some(prompt) = &mut self.prompt {
                prompt.hear(&news);
            }
            let commands = self.pages.hear(&news, &self.stack);
            self.run_all(commands);
        }
    }

    fn hear(&mut self, news: &News) {
        match news {
            News::Notice(notice) => self.notice = Some(notice.clone()),
            News::Rehearsed | News::Committed => self.notice = None,
            News::StartedOver => self.pages.shown = PageId::Findings,
            News::Failed => self.run(Command::Open(OverlayKind::Problem)),
            News::RunbookRefused(name) => {
                let question = RunbookQuestion { name: name.clone() };
                self.run(Command::AskUnlessBusy(Box::new(question)));
            }
            News::Crashed => self.ending = Some(Ending::Crashed),
            _ => {}
        }
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        self.key_trail.forget_old_keys();
        let area = frame.area();
        self.is_hidden = area.width < SMALLEST.width || area.height < SMALLEST.height;
        if self.is_hidden {
            let text = format!(
                "tfuplift needs a terminal of {SMALLEST}; this one is {}. Enlarge it, or press q to quit.",
                area.as_size()
            );
            frame.render_widget(Paragraph::new(text).wrap(Wrap { trim: true }), area);
            return;
        }
        let line = Constraint::Length(1);
        let [title_line, pages_line, body, status_line, footer_line] =
            Layout::vertical([line, line, Constraint::Fill(1), line, line]).areas(area);
        let stack = &self.stack;
        self.pages.current_mut().draw(stack, frame, body);
        header::draw_title(stack, frame, title_line);
        header::draw_pages(self.pages.shown, &self.key_trail, stack, frame, pages_line);
        let hints = match (&self.prompt, &self.overlay) {
            (Some(prompt), _) => prompt.key_hints(),
            (None, Some(overlay)) => overlay.key_hints(stack),
            (None, None) => footer::offered_keys(&mut self.pages, stack),
        };
        footer::draw(hints, frame, footer_line);
        if let Some(overlay) = &mut self.overlay {
            overlay.draw(&self.pages, stack, frame, body);
        }
        let page = self.pages.current();
        match &mut self.prompt {
            Some(prompt) => prompt.draw(page, stack, frame, body, status_line),
            None => status::draw(self.notice.as_deref(), page, stack, frame, status_line),
        }
        if !self.appearance.has_colour {
            for cell in &mut frame.buffer_mut().content {
                cell.set_fg(Color::Reset).set_bg(Color::Reset);
            }
        }
    }
}
